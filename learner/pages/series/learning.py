"""Compares the pages of a series, and marks their texts as names or values."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from learner.inputs.documents import Document
from learner.inputs.files import Report, refuse
from learner.pages.markup import BOLD_TAGS, Furniture, furniture_of, is_label, names_of
from learner.pages.outline import LINE
from learner.pages.page import Page
from learner.pages.sampling import MAX_SITES, read_by_site
from learner.pages.series.pairs import MARKED, MAX_NAME, Pair, Sign
from learner.pages.series.template import Places, Series, beside, find_pairs, with_structured_data
from learner.pages.series.texts import Placed, Texts
from learner.pages.series.vertical import ONE_TEXT, is_name_tag

CONSTANT = 0.6  # The paper's threshold: the share of the pages with its tag pattern on which a name stands.
RECURRING = 0.25  # Enough for a name with a colon or a tag of its own.
REUSED = 0.6  # In a slot for names, this share of the texts are on other pages too. In free text, few are.
MAX_RARE_VALUE = 100  # Under a name that one page has, a longer text is a part of the description.
MAX_LONE_WORDS = 4  # Outside a column of names, more words are a notice.
MAX_LEAD_IN_WORDS = 3  # "Posted by" names what follows. A longer run of words is a sentence.
MANY_PAGES = 8  # From here on, a text that two pages share may be chance.


_MENUS = Furniture.NAVIGATION | Furniture.TRAIL | Furniture.FOOTER


@dataclass
class _Name:
    """One text in one slot, over the sample."""

    example: tuple[Texts, Pair]
    values: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))

    @property
    def pages(self) -> int:
        return len(self.values)

    @cached_property
    def varies(self) -> bool:
        return len(set(map(frozenset, self.values.values()))) > 1

    @cached_property
    def repeats(self) -> bool:
        """It has several values a page, as in a list of reviews or of similar offers."""
        return 2 * sum(len(values) > 1 for values in self.values.values()) > self.pages


def learn_series(pages: Sequence[Page]) -> Series:
    """The template of a site's detail pages. A single page has only its markup to go by."""
    return _learn([Texts(page) for page in pages])


def read_series(documents: Iterable[Document], report: Report = refuse) -> Iterator[tuple[Document, dict[str, str]]]:
    """Each page with its values by name, in input order. Each template of each site is learned from a sample.

    A page that cannot be parsed is reported and left out.
    """

    @lru_cache(MAX_SITES)
    def series_of(site: str) -> Series:
        return Series()

    def learn(site: str, pages: list[Page]) -> Callable[[Page], dict[str, str]]:
        sample, series = {page: Texts(page) for page in pages}, series_of(site)
        series.absorb(_learn(list(sample.values())))
        return lambda page: with_structured_data(
            series.shown(sample.pop(page) if page in sample else Texts(page)), page
        )

    return ((document, fields or {}) for document, fields in read_by_site(documents, learn, report, by_template=True))


def _learn(sample: list[Texts]) -> Series:
    sample = list(
        {tuple(page.texts): page for page in sample}.values()
    )  # A page saved twice would make every text constant.
    series = Series(len(sample), _constants(sample))
    patterns = {pattern for page in sample for pattern in _name_patterns(page, series.constants, len(sample))}
    found = [list(find_pairs(page, series.constants, Places(patterns, set(page.patterns)))) for page in sample]
    slots: dict[str, dict[str, _Name]] = defaultdict(dict)
    for number, (page, pairs) in enumerate(zip(sample, found, strict=True)):
        for pair in pairs:
            names = slots[pair.slot]
            if pair.name not in names:
                names[pair.name] = _Name((page, pair))
            names[pair.name].values[number].add(pair.value)
    for slot, names in slots.items():
        _mark_slot(series, slot, names)
    for page, pairs in zip(sample, found, strict=True):
        _mark_neighbours(series, page, pairs, slots)
    for slot, shares in series.names.items():
        for name in (name for name, share in shares.items() if share):
            _note_place(series, *slots[slot][name].example)
    return series


def _note_place(series: Series, page: Texts, pair: Pair) -> None:
    at = pair.start + (pair.sign == "after")
    if pair.sign in ("colon", "inline"):
        # The colon may open the text after the name.
        series.places.colons.update(page.patterns[at : at + 1 + (pair.sign == "colon")])
    elif pair.slot in series.open_slots or pair.sign in ("joined", "above", "tag"):
        series.places.patterns.add(page.patterns[at])
    else:
        series.places.texts.add(page.placed(at))


def _enough(pages: int) -> int:
    return 3 if pages >= MANY_PAGES else 2


def _constants(sample: list[Texts]) -> set[Placed]:
    """Counted among the pages that have the tag pattern, so that each template of a site keeps its own."""
    texts = Counter(placed for page in sample for placed in set(zip(page.patterns, page.texts, strict=True)))
    patterns = Counter(pattern for page in sample for pattern in set(page.patterns))
    least = _enough(len(sample))
    return {
        placed
        for placed, pages in texts.items()
        if pages >= least and pages >= CONSTANT * patterns[placed[0]] and len(placed[1]) <= MAX_NAME
    }


def _name_patterns(page: Texts, constants: set[Placed], pages: int) -> set[str]:
    """The tag patterns worth a closer look: those made for names, with an N next to a V, or with both in one text."""
    patterns = set(page.patterns)
    chosen = set(filter(is_name_tag, patterns))
    unlinked = {pattern for pattern in patterns if "/a/" not in f"{pattern}/"}
    if pages == 1:
        return chosen | unlinked
    marks = [placed in constants for placed in zip(page.patterns, page.texts, strict=True)]
    for at, pattern in enumerate(page.patterns):
        if pattern in chosen:
            continue
        if marks[at]:
            before_value = pattern in unlinked and not all(marks[at : at + 2])
            if before_value or (at and not marks[at - 1] and page.texts[at - 1][-1].isdigit()):
                chosen.add(pattern)
        elif pattern in unlinked and ONE_TEXT.fullmatch(page.texts[at]):
            chosen.add(pattern)
    return chosen


def _mark_slot(series: Series, slot: str, names: dict[str, _Name]) -> None:
    """Decide which of a slot's texts are names, and whether any other text there would be one."""
    page, pair = next(iter(names.values())).example
    single = {text: name for text, name in names.items() if not name.repeats}
    if series.pages > 1:
        slot_pages = len({number for name in names.values() for number in name.values})
        sure = _by_frequency(single, pair.sign, slot_pages, series.pages)
    else:
        sure = set(single) if _is_evident(page, pair, single) else set()
    sure = {text for text in sure if not _in_furniture(*names[text].example)}
    usual = {text for text, name in names.items() if name.pages >= max(2, CONSTANT * series.pages)}
    refused = usual | (names.keys() - single.keys() if sure else set())
    if shares := dict.fromkeys(sorted(refused), 0.0) | {
        text: names[text].pages / series.pages for text in sorted(sure)
    }:
        series.names[slot] = shares
    if pair.sign == "heading":
        # Headings serve as names in a row of short facts. Elsewhere they head sections of any kind.
        is_for_names = sum(len(names[text].example[1].value) <= MAX_NAME for text in sure) > max(1, len(sure) / 2)
    else:
        is_for_names = pair.sign != "joined" and (len(sure) > 1 or bool(sure & usual))
    if is_for_names:
        counts = [name.pages for name in names.values()]
        if pair.sign == "tag" or series.pages <= 2 or sum(n for n in counts if n > 1) >= REUSED * sum(counts):
            series.open_slots.add(slot)


def _by_frequency(names: dict[str, _Name], sign: Sign, slot_pages: int, pages: int) -> set[str]:
    """The paper's N: a text that many pages share, next to one that varies."""
    least = max(2, RECURRING * slot_pages) if sign in MARKED else max(_enough(pages), CONSTANT * slot_pages)
    if sign == "joined":
        least = max(_enough(pages), RECURRING * pages)
    elif sign in ("inline", "heading", "after"):
        least = max(least, RECURRING * pages)  # These forms also turn up in free text.
    frequent = {text for text, name in names.items() if name.pages >= least and name.varies}
    in_a_column = sum(name.pages > 1 and name.varies for name in names.values()) > 1
    return frequent if sign != "before" or in_a_column else {t for t in frequent if _is_set_off(*names[t].example)}


def _mark_neighbours(series: Series, page: Texts, pairs: list[Pair], slots: dict[str, dict[str, _Name]]) -> None:
    """A row among attributes is one too, though its value is constant or few pages have it."""
    sure, doubtful = set(), []
    for at, pair in enumerate(pairs):
        name = slots[pair.slot][pair.name]
        if series.names.get(pair.slot, {}).get(pair.name):
            if pair.sign not in ("heading", "joined") or pair.slot in series.open_slots:
                sure.add(at)
        elif not name.repeats and (pair.slot in series.open_slots or _may_be_a_row(pair, name)):
            doubtful.append(at)

    def belongs(known: Pair, other: Pair) -> bool:
        """A constant right after the attributes may also be the start of the footer."""
        names = slots[other.slot]
        return (
            names[other.name].varies
            or _in_one_block(page, known, other)
            or sum(name.varies for name in names.values()) > 1
        )

    for pair in (pairs[at] for at in beside(pairs, sure, doubtful, belongs)):
        name = slots[pair.slot][pair.name]
        if not _in_furniture(*name.example):
            series.names.setdefault(pair.slot, {})[pair.name] = name.pages / series.pages


def _in_one_block(page: Texts, *pairs: Pair) -> bool:
    """The two are rows of one list, table or element."""
    earlier, later = sorted(pairs, key=lambda pair: pair.start)
    join = min(page.joins[earlier.start + 1 : later.start + 1], default=page.depths[later.start])
    row = max(min(page.joins[pair.start + 1 : pair.end], default=page.depths[pair.start]) for pair in pairs)
    return join >= row - 1 or page.holder(later.start, join).tag in ("ul", "ol", "dl", "table", "tbody", "tr")


def _may_be_a_row(pair: Pair, name: _Name) -> bool:
    if name.pages == 1:
        return pair.sign in ("colon", "tag") and len(pair.value) <= MAX_RARE_VALUE
    page, example = name.example
    is_call_to_action = not name.varies and page.is_link(example.end - 1)
    return pair.sign in MARKED and not is_call_to_action


def _is_set_off(page: Texts, pair: Pair) -> bool:
    """Is a lone constant without a colon a label, rather than a text that merely stands before another?"""
    join = page.joins[pair.start + 1]
    is_alone = page.joins[pair.start] < join and page.joins[pair.end] < join
    if pair.name.count(" ") >= MAX_LONE_WORDS:
        return False
    if page.depths[pair.start] == join:
        return pair.name.count(" ") < MAX_LEAD_IN_WORDS and (is_alone or pair.name[0].isupper()) and len(pair.name) > 2
    if _is_set_as_label(page, pair):
        return is_alone or page.gaps[pair.start + 1] < LINE
    return is_alone and page.holder(pair.start, join).tag in ("tr", "li")


def _is_evident(page: Texts, pair: Pair, names: dict[str, _Name]) -> bool:
    """With no other page to compare, the markup alone must show that these are names."""
    if pair.sign in ("colon", "tag"):
        return True
    if len(names) < 2 or pair.sign not in ("inline", "before") or any(text[0].isdigit() for text in names):
        return False
    if pair.sign == "inline":
        return "title" not in pair.slot
    row = page.holder(pair.start, page.joins[pair.start + 1])
    return _is_set_as_label(page, pair) or (row.tag == "tr" and len(row) == 2)


def _is_set_as_label(page: Texts, pair: Pair) -> bool:
    owner = page.owners[pair.start]
    return owner.tag in BOLD_TAGS or is_label("", owner.tag, owner.element.get("class", ""))


def _in_furniture(page: Texts, pair: Pair) -> bool:
    """In a menu or footer. Around half of the page or more, such a name only tells of the page's design."""
    node = page.owners[pair.start]
    while (node := node.parent).depth > 1 and 2 * (node.end - node.start) < page.count:
        if furniture_of("", names_of(node.element)) & _MENUS:
            return True
    return False
