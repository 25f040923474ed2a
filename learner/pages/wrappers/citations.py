"""Wrappers for values that share their text with others, as in "A. Berg and B. Chen. Tide maps. In Proc., 2020".

Three marks fit many cuts of such a text. So each cut that gives the marks is tried on the whole page, and the one
wins whose values look most like them.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from learner.core.common import any_of, language, wording
from learner.core.errors import UserError
from learner.core.folding import plain
from learner.pages.page import Page
from learner.pages.wrappers.repeated import generalise
from learner.pages.wrappers.spots import PageText, Spot, block_of, lineage
from learner.pages.wrappers.wrapper import Wrapper

_AND, _HONORIFICS = wording("and"), language("en")["patterns"]["honorifics"]
# A full stop that does not end an initial.
_STOP = r"(?<![\s.-][^\W\d_])(?<!^[^\W\d_])" + "".join(rf"(?<!\b{word})" for word in _HONORIFICS) + r"\.\s"
_YEAR = r"\b(?:19|20)\d\d[a-z]?\b"
_LINES = ("^", r"^.*\n", r"^(?:.*\n){2}", r"^(?:.*\n){3}")
_STARTS = (
    "",
    r"[^\n:：]{1,40}[:：]",
    rf".*?{_STOP}",
    r".*?\.\s",
    rf".*?{_YEAR}\)?[.,:]?",
    r".*?[\"“‘]",
    r".*?[:：]",
    rf".*?(?:^|\s){wording('bylines')}\s",
    r".*[\"”’][.,]?",
    r"[\s.,;:–—-]+",
)
_ENDS = ("$^", _STOP, r"[.?!]\s", rf"\(?{_YEAR}", r"[\"“”‘]", r"[:：]", r"\s[(\[]", r"\s[-–—]\s", r",\s")
_JOINS = rf"[;，；、|·•]|\s/\s|(?:^|\s)(?:{_AND}|&)\s|\b{wording('and_others')}\b\.?"
_NOTES = r"\([^()]*\)?|\[[^\[\]]*\]?|[*∗†‡§¶#^+✉\d¹²³]+|(?<=\w\w)\.\s*$"
_COMMAS = (
    ",",
    # Not the comma of "Berg, A. K." or, before another separator, of "Berg, Ann".
    rf",(?!\s*(?:[^\W\d_]\.[\s-]*)+(?:[,;&(*]|{_AND}\s|$))(?!\s*[^\W\d_]\.?\s*$)",
    rf",(?!\s*[^\s,]+\s*(?:$|;|\s{_AND}\s))",
)
_SPLITS = ("", *(f"{comma}|{_JOINS}|{_NOTES}" for comma in _COMMAS), f"{_JOINS}|{_NOTES}")
_HONORIFIC = re.compile(rf"^{any_of(_HONORIFICS)}\.")
_IN_NO_NAME = re.compile(rf"[\d:：;()\[\]\"“”*&\n]|\w{{3}}\.\s|\s{_AND}\s")
LONGEST_NAME = 5
# A wrong value costs more than a right one gains, so that a cut does not reach for more at the price of junk.
WRONG = -2
# What a rival must gain over the plain wrapper: a little, or half as much again if no mark shows that it is a list.
LEAST_GAIN, UNSEEN_LIST_GAIN = 1, 0.5


def concept_wrappers(
    page: Page, marks: Mapping[str, Sequence[str]], start: Mapping[str, Wrapper] = {}
) -> dict[str, Wrapper]:
    """Each concept's wrapper in `start`, else the one that `generalise` gives, unless a rival does better.

    Shorter values go first: they are the easier to tell, and then show where a longer one has gone too far.
    """
    text, wrappers, taken = PageText(page), {}, set[str]()
    everyone = [mark for each in marks.values() for mark in each]
    for concept in sorted(marks, key=lambda concept: (max(map(len, marks[concept])), concept)):
        try:
            plainest = start.get(concept) or generalise(page, marks[concept])
        except UserError as error:
            raise UserError(f"{concept}: {error}") from None
        taken |= {mark for mark in everyone if mark not in marks[concept]}
        wrappers[concept] = _best(text, plainest, marks[concept], everyone, taken - set(marks[concept]))
        taken |= {match.text for match in wrappers[concept].matches(page)}
    return dict(sorted(wrappers.items()))


def _best(text: PageText, plainest: Wrapper, marks: Sequence[str], everyone: Sequence[str], taken: set[str]) -> Wrapper:
    is_like, wanted = cache(_likeness(marks, taken, bool(plainest.pattern))), set(map(plain, marks))

    def merit(wrapper: Wrapper, texts: list[str]) -> int:
        return sum(1 if is_like(value) else WRONG for each in texts for value in wrapper.values_in(each))

    def texts_of(xpath: str) -> list[str]:
        return [match.text for match in Wrapper(xpath).nodes(text.page.root)]

    plain_merit = merit(plainest, texts_of(plainest.xpath))
    best, best_merit = plainest, plain_merit + LEAST_GAIN
    for xpath in dict.fromkeys([plainest.xpath, *_paths(text, plainest, marks, everyone)]):
        texts = texts_of(xpath)
        keys = list(map(plain, texts))
        holding = {key: [each for each, its in zip(texts, keys, strict=True) if key in its][:3] for key in wanted}
        for wrapper in _cuts(xpath, splits=_SPLITS if plainest.split or _are_names(marks) else ("",)):
            if all(any(key in map(plain, wrapper.values_in(t)) for t in held) for key, held in holding.items()):
                shown = any(len(wrapper.values_in(t)) > 1 for held in holding.values() for t in held)
                floor = 0 if shown or not wrapper.split else plain_merit + UNSEEN_LIST_GAIN * abs(plain_merit)
                if (its_merit := merit(wrapper, texts)) > max(best_merit, floor):
                    best, best_merit = wrapper, its_merit
    return best


def _cuts(xpath: str, splits: Sequence[str]) -> Iterator[Wrapper]:
    """Simplest first, as the first of equals wins."""
    for line, start, end, split in product(_LINES, _STARTS, _ENDS, splits):
        ending = "" if end == _ENDS[0] else f"{end}|"
        yield Wrapper(xpath, rf"{line}{start}(.+?)(?:{ending}\.?\n|\.?$)" if ending else f"{line}{start}(.+)", split)


def _paths(text: PageText, plainest: Wrapper, marks: Sequence[str], everyone: Sequence[str]) -> Iterator[str]:
    """To the marks' blocks, in which markup on single names does not count, and to their bare text nodes."""
    page = text.page
    matched = {match.element for match in plainest.nodes(page.root)}
    spots = [min(text.find(mark), key=lambda spot: matched.isdisjoint(lineage(spot.element))) for mark in marks]
    blocks = list(dict.fromkeys(block_of(spot.element) for spot in spots))
    # All the marks may stand in one record. Those of other concepts show more records like it.
    others = [block_of(spot.element) for mark in everyone if mark not in marks for spot in text.find(mark)[:1]]
    if not set(blocks).isdisjoint(others):
        blocks = list(dict.fromkeys(blocks + [other for other in others if other.tag == blocks[0].tag]))
    path = generalise(page, blocks, lists=False).xpath
    yield path
    for step in dict.fromkeys(_step_within(spot) for spot in spots):
        yield " | ".join(f"{each}/{step}" for each in path.split(" | "))


def _step_within(spot: Spot) -> str:
    """From the block to the mark's element or text node, by the kinds of element that come before it."""
    block = block_of(spot.element)
    if spot.element is not block:
        inline = lineage(spot.element)[len(lineage(block))]
        return str(inline.tag)
    after = spot.node.after if spot.node else None
    if after is None:
        return "text()[1]"
    before = [after, *after.itersiblings(preceding=True)][: 2 if after.tag == "br" else 1]
    return "text()" + "".join(f"[preceding-sibling::*[{n}][name()='{e.tag!s}']]" for n, e in enumerate(before, 1))


def _are_names(values: Sequence[str]) -> bool:
    """Few words, of which the first and the last are not in lower case, and no digit or sentence mark."""
    return all(
        len(words := value.split()) <= LONGEST_NAME
        and (not words[0][0].islower() or "," in value)
        and not words[-1][0].islower()
        and sum(word[0].islower() for word in words) <= 2
        and not _IN_NO_NAME.search(_HONORIFIC.sub("", value))
        for value in values
    )


def _likeness(marks: Sequence[str], taken: set[str], are_cut: bool) -> Callable[[str], bool]:
    """Whether a value could stand beside the marks. `taken` are values of other concepts."""
    shortest, longest = min(map(len, marks)), max(map(len, marks))
    fewest_words = min(2, *(len(mark.split()) for mark in marks))
    names, has_commas = _are_names(marks), any("," in mark for mark in marks)
    # A value that has an element to itself may hold any sentence.
    has_stops = not are_cut or any(re.search(_STOP, mark) for mark in marks)

    def is_like(value: str) -> bool:
        if value in marks:
            return True
        words = value.split()
        if "\n" in value or len(words) < fewest_words or not shortest / 4 <= len(value) <= 4 * longest:
            return False
        if names:
            commas_fit = value.count(",") == 1 if has_commas else "," not in value or len(words) == 2
            return value not in taken and _are_names([value]) and commas_fit
        return (has_stops or not re.search(_STOP, value)) and not any(other in value for other in taken)

    return is_like
