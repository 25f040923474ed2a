"""A card's texts as named cells. Names come from the card's own labels and markup, so they hold across pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from learner.core.cells import joins_range, opens_with_period
from learner.core.common import language, markup, wording
from learner.core.folding import has_alphanumeric, has_digit
from learner.core.memo import Memo
from learner.core.places import size_of_place
from learner.core.tokens import is_currency
from learner.pages.listing.layout import TextPlace
from learner.pages.listing.outline import FORMATTING, Region
from learner.pages.markup import BOLD_TAGS, COLONS, HEADINGS, MAX_LABEL, is_button, is_label, split_label
from learner.pages.outline import ABUTTING, LINE, Node, Outline

TITLE, TEXT, STRUCK = "title", "text", "struck out"
OFFERED_BY = "at or by"
USUAL_LABEL = 0.4  # The share of cards that must show a word, for it to be a label without a colon.
MAX_ALIGNED = 12  # More cells of one name are a list, such as tags, and keep their order.
NAME_DEPTH = 6
HEADING_DEPTH = 5
TITLE_SHARE = 0.75  # Of the longest linked texts' length, what earlier ones need to be the titles.

_STARTS_AS_AMOUNT = re.compile(r"[~$£€¥₹]? ?\d").match
# A year before a name, or a count before two long words, opens a title: "2004 Camry", "2 Bedroom Flat".
_OPENS_TITLE = r"\d+(?:st|nd|rd|th) [A-Z]|(?:19|20)\d\d (?:[A-Z][a-z]{3}|[A-Z]\S* [A-Z])|\d [A-Z]\w{2,} [A-Z]\w{2}"
_OPENS_ADDRESS = r"(?:\d{4,5}|\d{3} \d\d|\d\d-\d{3}|\d{4}-\d{3})(?: ?[A-Z]{2})? [^\W\da-zа-я][^\W\dA-Z]{3}"
_QUANTITY = re.compile(
    rf"(?!{_OPENS_TITLE}|{_OPENS_ADDRESS})[~+(]?([^\w\s]?) ?\d[\d.,' ]*(?:[-–+] ?)?([^\d\s]*(?: [^\d\s]+)?)"
).fullmatch
_DIGIT_RUNS, _LETTER_RUNS = re.compile(r"\d+").sub, re.compile(r"[^\W\d]+").sub
_PLAIN_AMOUNT = re.compile(r"[^\s\d]{0,3} ?\d[\d.,' ]*[^\s\d]{0,4}").fullmatch
_WHOLE_MONEY = re.compile(r"[^\s\d]{0,2}[$£€] ?\d+(?:[.,]\d{3})*").fullmatch
_CURRENCY_CODES = frozenset(language("en")["measures"]["currency"])
_OFFERED_BY = re.compile(rf"(?:^| ){wording('offered_by')}$").search
_BARE_NUMBER = re.compile(r"\d[\d.,' ]*").fullmatch
_SEPARATORS = re.compile(r" [·•|] ").split
# Classes that say how an element looks, or that a build tool made up. Style sheets' own begin with a letter or two.
_STYLING = re.compile(rf"(?:{markup('styling')}|{markup('generated')})(?:$|[-_\d])|[a-z]{{1,2}}-|.*[\d:\[]").match
# A CSS module's class has its file's name, its own, and a hash that changes with each build.
_IN_MODULE = re.compile(
    r"[A-Za-z-]*_{1,2}([A-Za-z][A-Za-z-]*)_{1,3}(?=[\w-]{5,8}$)(?=.*(?:\d|[A-Z].*[A-Z]|(?<=_)[A-Z])).*"
).fullmatch
_HIGHLIGHTING = Memo(re.compile(markup("highlight")).search)
_STRUCK_CLASSES = Memo(re.compile(markup("struck"), re.IGNORECASE).search)
_IS_CITY = Memo[str, bool](lambda text: size_of_place(text.partition(",")[0]) == "city")
STRIKING = frozenset({"del", "s", "strike"})


@dataclass(slots=True)
class _Part:
    """Text that a reader takes as one, from the text at `start` up to `end`."""

    text: str
    owner: Node
    start: int
    end: int
    name: str = ""
    is_labelled: bool = False


class Cards(NamedTuple):
    """Each block's cells, in reading order, and the place of the titles of those without a heading."""

    cells: list[dict[str, str]]
    title_place: TextPlace | None


def read_cards(
    outline: Outline, blocks: Sequence[Region], known: TextPlace | None = None, titled: bool = True
) -> Cards:
    """With `titled`, a card's heading or main linked text is named `title`. `known` is its place on earlier pages."""
    cards = [_parts(outline, block) for block in blocks]
    shown = Counter(text for card in cards for text in {part.text for part in card})
    usual = {text for text, count in shown.items() if count >= max(USUAL_LABEL * len(cards), min(2, len(cards)))}
    titles = [next(filter(_is_heading, card), None) if titled else None for card in cards]
    linked = {at: _linked_by_place(card) for at, card in enumerate(cards) if titled and not titles[at]}
    place = known if any(known in each for each in linked.values()) else _title_place(list(linked.values()))
    for at, places in linked.items():
        titles[at] = (place and places.get(place)) or _likeliest_title(outline, cards[at], places)
    cards = [_named(block, card, usual, title) for block, card, title in zip(blocks, cards, titles, strict=True)]
    _tell_apart(cards)
    return Cards([{part.name: part.text for part in card} for card in cards], place or known)


def _parts(outline: Outline, block: Region) -> list[_Part]:
    parts: list[_Part] = []
    texts, gaps, owners = outline.texts, outline.gaps, outline.owners
    for at in range(block.start, block.end):
        text, owner = texts[at], owners[at]
        if parts and parts[-1].end == at and _continues(last := parts[-1], text, owner, gaps[at]):
            # A style may set a badge apart from the words after it.
            is_apart = gaps[at] or (last.owner.classes and text[0].isupper() and last.text[-2:].isalpha())
            last.text, last.end = last.text + " " * bool(is_apart) + text, at + 1
            if owner is last.owner.parent:
                last.owner = owner
        elif parts and (text[0].isdigit() or text[1:2].isdigit()) and _ends_amount(parts, outline, at):
            continue
        elif (has_alphanumeric(text) or is_currency(text)) and (", " in text or not _is_button(owner)):
            parts.append(_Part(text, owner, at, at + 1))
    return parts


def _ends_amount(parts: list[_Part], outline: Outline, at: int) -> bool:
    """Adds the text to the part before, if it is that amount's cents or the upper end of its range."""
    text, owner = outline.texts[at], outline.owners[at]
    if not (first := next((p for p in parts[-2:] if p.end == at - 1 and p.owner.kind == owner.kind), None)):
        first, box = parts[-1], owner.parent
        is_last = (box.start, box.end, first.end) == (first.start, at + 1, at) and outline.gaps[at] <= ABUTTING
        if not (is_last and _WHOLE_MONEY(first.text) and len(text) == 2 and text.isdigit()):
            return False
        first.text += f".{text}" if "." not in first.text else f",{text}"
    elif _PLAIN_AMOUNT(first.text) and _PLAIN_AMOUNT(text) and joins_range(outline.texts[at - 1]):
        first.text += f" - {text}"
        if parts[-1] is not first:
            parts.pop()  # The word between the two ends.
    else:
        return False
    first.end = at + 1
    return True


def _is_button(owner: Node) -> bool:
    """Its words say nothing of the ad, unless they are an address that opens a map."""
    button = owner if owner.tag == "button" else owner.parent
    return button.tag == "button" and button.end - button.start < 3


def _continues(last: _Part, text: str, owner: Node, gap: int) -> bool:
    """Whether a text goes on from the part before: emphasis in a sentence, or a number's sign or unit."""
    if len(last.text) <= 3 and text[0].isdigit() and _is_sign(last.text):
        # On a line of its own, a currency may as well close the amount before it.
        return gap < LINE or (owner.parent.start == last.start and _BARE_NUMBER(text) is not None)
    if gap >= LINE or len(last.text) > 5000:
        return False
    if owner is last.owner or (owner.kind in FORMATTING and owner.parent is last.owner and owner.tag != "small"):
        return True
    if last.owner.classes and is_button(last.owner.classes):
        return False
    if last.owner.kind in FORMATTING and last.owner.parent is owner:
        in_title = owner.tag == "a" or owner.tag in HEADINGS or owner.parent.tag == "a"
        if in_title or last.owner.tag == "mark" or (text[0].islower() and not last.text.endswith(":")):
            return True
    is_one_heading = (heading := _around(owner, HEADINGS)) and heading is _around(last.owner, HEADINGS)
    if (
        is_one_heading
        and _around(owner, {"a"}) is _around(last.owner, {"a"})
        and not any(map(is_currency, text + last.text))
    ):
        return True
    if _HIGHLIGHTING[owner.classes] or _HIGHLIGHTING[last.owner.classes]:
        return owner.parent is last.owner or last.owner.parent is owner
    return len(text) <= 3 and not text[0].isdigit() and bool(_BARE_NUMBER(last.text)) and _is_unit(text)


def _is_sign(text: str) -> bool:
    return text in _CURRENCY_CODES or (is_currency(text[-1]) and not has_digit(text))


def _around(node: Node, tags: Container[str], depth: int = 3) -> Node | None:
    """The node, or a near one around it, with one of the tags."""
    for _ in range(depth):
        if node.tag in tags:
            return node
        node = node.parent
    return None


def _is_unit(text: str) -> bool:
    return bool(has_alphanumeric(text)) or is_currency(text[0])


def _named(block: Region, parts: list[_Part], usual: set[str], title: _Part | None) -> list[_Part]:
    named: list[_Part] = []
    skip = False
    for part, after in zip(parts, [*parts[1:], None], strict=False):
        if skip:
            skip = False
        elif part is title:
            part.name, part.is_labelled = TITLE, True
            named.append(part)
        elif after and (after.text[0].islower() or after.text[0] == "/") and _is_rate(part, after):
            name = _markup_name(part.owner, block)
            named.append(_Part(f"{part.text} {after.text}", part.owner, part.start, after.end, name))
            skip = True
        elif after and after is not title and (pair := _paired(part, after, usual)):
            named.append(pair)
            skip = True
        else:
            is_named = named and named[-1].end == part.start and part.owner.parent is named[-1].owner
            name = OFFERED_BY if is_named and _OFFERED_BY(named[-1].text) else _markup_name(part.owner, block)
            for text in _facts_in(part.text):
                piece = part if text is part.text else _Part(text, part.owner, part.start, part.end)
                piece.text, piece.name = text.strip("·•|, "), name
                if len(text) < 80 and (found := split_label(text)) and found[1]:
                    (piece.name, piece.text), piece.is_labelled = found, True
                if piece.text:
                    named.append(piece)
    return named


def _is_rate(amount: _Part, period: _Part) -> bool:
    """Without its "per month", an instalment would pass for a price."""
    is_priced = len(period.text) <= MAX_LABEL and _PLAIN_AMOUNT(amount.text) and not _BARE_NUMBER(amount.text)
    return bool(is_priced) and opens_with_period(period.text)


def _facts_in(text: str) -> list[str]:
    """A row of facts, as in "2019 · 45,000 km · Diesel". One dot alone may just be a sentence's."""
    if "|" not in text and text.isascii():
        return [text]
    facts = _SEPARATORS(text)
    return facts if len(facts) > 2 and max(map(len, facts)) <= 2 * MAX_LABEL else [text]


def _title_place(cards: list[dict[TextPlace, _Part]]) -> TextPlace | None:
    """The first with long and varied texts. An address is long too, but has commas."""
    texts: dict[TextPlace, set[str]] = defaultdict(set)
    for place, part in (each for card in cards for each in card.items()):
        texts[place].add(part.text)
    sizes = {place: sum(len(text) / (1 + (", " in text)) for text in each) for place, each in texts.items()}
    return next((place for place, size in sizes.items() if size >= TITLE_SHARE * max(sizes.values())), None)


def _likeliest_title(outline: Outline, card: list[_Part], linked: dict[TextPlace, _Part]) -> _Part | None:
    is_bold = len(card) > 1 and card[0].owner.tag in BOLD_TAGS and outline.gaps[card[1].start] >= LINE
    bold = card[0] if is_bold and not _QUANTITY(card[0].text) and not card[0].text.endswith(COLONS) else None
    return max(linked.values(), key=lambda part: len(part.text), default=bold)


def _is_heading(part: _Part) -> bool:
    is_marked = _around(part.owner, HEADINGS, HEADING_DEPTH) or "title" in part.owner.kind
    return bool(is_marked) and not _QUANTITY(part.text) and not is_button(part.owner.classes)


def _linked_by_place(card: list[_Part]) -> dict[TextPlace, _Part]:
    found, before = {}, Counter[str]()
    for part in card:
        if _around(part.owner, {"a"}) and "://" not in part.text and not _QUANTITY(part.text):
            found[part.owner.kind, before[part.owner.kind]] = part
            before[part.owner.kind] += 1
    return found


def _paired(first: _Part, second: _Part, usual: set[str]) -> _Part | None:
    """A label with its value as one part, if that is what the two are."""
    if len(first.text) > 2 * MAX_LABEL or second.text.endswith(COLONS):
        return None
    if not is_label(first.text, first.owner.tag) or len(first.text) > MAX_LABEL:
        if first.text not in usual and second.text not in usual:
            return None
        box = first.owner
        while box.end < second.end:
            box = box.parent
        if box.start != first.start or box.end != second.end:
            return None
        is_bare = _BARE_NUMBER(first.text)
        if _is_usual_word(second, usual) and (is_bare or (first.owner.tag, second.owner.tag) == ("dd", "dt")):
            if is_bare:
                first.text += f" {second.text}"
            first.name, first.is_labelled = second.text, True
            return first
        is_marked = box.tag == "tr" or is_label(first.text, classes=first.owner.classes)
        # Most ads of a search may be in one city, which is then no label of the date beside it.
        may_be_label = _STARTS_AS_AMOUNT(second.text) and first.text.count(" ") < 3 and not _IS_CITY[first.text]
        if not _is_usual_word(first, usual) or not (is_marked or may_be_label):
            return None
    second.name, second.is_labelled = first.text.rstrip(":： ") or TEXT, True
    return second


def _is_usual_word(part: _Part, usual: set[str]) -> bool:
    return part.text in usual and len(part.text) <= MAX_LABEL and not has_digit(part.text)


def _class_name(classes: str) -> str:
    """The first class that says what the element is: "price" of `card__price--low`, and of `Card_price__Xk3fa`."""
    for token in classes.split():
        if module := _IN_MODULE(token):
            name = module[1]
        else:
            name = token.partition("--")[0].rpartition("__")[2] if "__" in token else token
        if name and not _STYLING(name):
            return name.strip("-_")
    return ""


_CLASS_NAMES = Memo(_class_name)


def _markup_name(owner: Node, block: Region) -> str:
    """The nearest telling name. A made-up class is better than that of a container that holds other things."""
    node, fallback = owner, ""
    for _ in range(NAME_DEPTH):
        if (node.start <= block.start and node.end >= block.end) or (fallback and node.end - node.start > 2):
            break
        if node.tag in STRIKING or _STRUCK_CLASSES[node.classes]:
            return STRUCK
        get = node.element.get
        if name := get("itemprop") or get("data-testid") or _CLASS_NAMES[node.classes]:
            return name
        if not fallback and node.classes.strip():
            fallback = node.classes.split()[0]
        node = node.parent
    return fallback or (TEXT if owner is block or owner is block.parent else f"{TEXT} {owner.tag}")


def _tell_apart(cards: list[list[_Part]]) -> None:
    """Gives a card's parts of one name a name each, the same as in the other cards even where one is missing."""
    vague = _crowded(cards) | {name for name in {p.name for card in cards for p in card} if name.startswith(TEXT)}
    for part in [part for card in cards for part in card if part.name in vague]:
        if not part.is_labelled and len(part.text) < 30 and (quantity := _QUANTITY(part.text)):
            part.name = f"{part.name} {quantity[1] or quantity[2].lower().removesuffix('s') or 'number'}"
    columns = {name: defaultdict[int, list[_Part]](list) for name in _crowded(cards)}
    for number, card in enumerate(cards):
        for part in card:
            if part.name in columns:
                columns[part.name][number].append(part)
    for name, rows in columns.items():
        _number(name, list(rows.values()), max(map(len, rows.values())))


def _crowded(cards: list[list[_Part]]) -> set[str]:
    """The names that some card has more than once. Most cards have the same names as others."""
    namings = {tuple(map(attrgetter("name"), card)) for card in cards}
    return {name for names in namings for name, count in Counter(names).items() if count > 1}


def _number(name: str, rows: list[list[_Part]], width: int) -> None:
    """A short row's parts each take the place, among those left open to it, whose texts are most like its own."""
    full = [row for row in rows if len(row) == width]
    is_aligned = width <= MAX_ALIGNED and len(full) < len(rows)
    seen = [Counter(t for row in full for t in _traits(row[at])) for at in range(width if is_aligned else 0)]
    for row in rows:
        place = -1
        for done, part in enumerate(row):
            places = range(place + 1, width - len(row) + done + 1)
            if is_aligned and len(places) > 1:
                traits = _traits(part)
                place = max(places, key=lambda at: sum(seen[at][trait] for trait in traits))
            else:
                place += 1
            if place:
                part.name = f"{name} ({place + 1})"


def _traits(part: _Part) -> list[object]:
    text = part.text[:40]
    form = _LETTER_RUNS("a", _DIGIT_RUNS("0", text))
    return [text, ("form", form), ("digits", "0" in form), ("in", part.owner.kind), *text.lower().split()[:3]]
