"""A card's texts as named cells. Names come from the card's own labels and markup, so they hold across pages."""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass

from learner.core.common import markup
from learner.core.memo import Memo
from learner.core.tokens import is_currency
from learner.pages.listing.outline import FORMATTING, Region
from learner.pages.markup import BOLD_TAGS, COLONS, HEADINGS, MAX_LABEL, is_label, split_label
from learner.pages.outline import AS_TEXT, LINE, Node, Outline

TITLE, TEXT, STRUCK = "title", "text", "struck out"
USUAL_LABEL = 0.4  # The share of cards that must show a word, for it to be a label without a colon.
MAX_ALIGNED = 12  # More cells of one name are a list, such as tags, and keep their order.
NAME_DEPTH = 6

_HAS_CONTENT = re.compile(r"[^\W_]").search
_DIGIT = re.compile(r"\d").search
_STARTS_AS_AMOUNT = re.compile(r"[~$£€¥₹]? ?\d").match
# A year before a name, or a count before two long words, opens a title: "2004 Camry", "2 Bedroom Flat".
# A postcode opens an address.
_OPENS_TITLE = r"(?:19|20)\d\d (?:[A-Z][a-z]{3}|[A-Z]\S* [A-Z])|\d [A-Z]\w{2,} [A-Z]\w{2}|\d{4,5} [A-Z][^\W\dA-Z]{3}"
_QUANTITY = re.compile(
    rf"(?!{_OPENS_TITLE})[~+(]?([^\w\s]?) ?\d[\d.,' ]*(?:[-–+] ?)?([^\d\s]*(?: [^\d\s]+)?)"
).fullmatch
_DIGIT_RUNS, _LETTER_RUNS = re.compile(r"\d+").sub, re.compile(r"[^\W\d]+").sub
_BARE_NUMBER = re.compile(r"\d[\d.,' ]*").fullmatch
_SEPARATORS = re.compile(r" [·•|] ").split
# Classes that say how an element looks, or that a build tool made up. Style sheets' own begin with a letter or two.
_STYLING = re.compile(rf"(?:{markup('styling')}|{markup('generated')})(?:$|[-_\d])|[a-z]{{1,2}}-|.*[\d:\[]").match
_HIGHLIGHTING = Memo(re.compile(markup("highlight")).search)
_STRUCK_CLASSES = Memo(re.compile(markup("struck"), re.IGNORECASE).search)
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


def card_cells(outline: Outline, blocks: Sequence[Region], titled: bool = True) -> list[dict[str, str]]:
    """Each block's cells, in reading order. With `titled`, its heading or first link is named `title`."""
    cards = [_parts(outline, block) for block in blocks]
    shown = Counter(text for card in cards for text in {part.text for part in card})
    usual = {text for text, count in shown.items() if count >= max(USUAL_LABEL * len(cards), min(2, len(cards)))}
    cards = [_named(outline, block, card, usual, titled) for block, card in zip(blocks, cards, strict=True)]
    _tell_apart(cards)
    return [{part.name: part.text for part in card} for card in cards]


def _parts(outline: Outline, block: Region) -> list[_Part]:
    parts: list[_Part] = []
    texts, gaps, owners = outline.texts, outline.gaps, outline.owners
    for at in range(block.start, block.end):
        text, owner = texts[at], owners[at]
        if parts and parts[-1].end == at and _continues(last := parts[-1], text, owner, gaps[at]):
            last.text, last.end = last.text + AS_TEXT[gaps[at]] + text, at + 1
            if owner is last.owner.parent:
                last.owner = owner
        elif (_HAS_CONTENT(text) or is_currency(text)) and not _is_button(owner):
            parts.append(_Part(text, owner, at, at + 1))
    return parts


def _is_button(owner: Node) -> bool:
    button = owner if owner.tag == "button" else owner.parent
    return button.tag == "button" and button.end - button.start < 3


def _continues(last: _Part, text: str, owner: Node, gap: int) -> bool:
    """Whether a text goes on from the part before: emphasis in a sentence, or a number's sign or unit."""
    if gap >= LINE or len(last.text) > 5000:
        return False
    if owner is last.owner or (owner.kind in FORMATTING and owner.parent is last.owner and owner.tag != "small"):
        return True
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
    if len(last.text) == 1 and is_currency(last.text):
        return text[0].isdigit()
    return len(text) <= 3 and not text[0].isdigit() and bool(_BARE_NUMBER(last.text)) and _is_unit(text)


def _around(node: Node, tags: Container[str]) -> Node | None:
    """The node, its parent or its grandparent, whichever has one of the tags."""
    for near in (node, node.parent, node.parent.parent):
        if near.tag in tags:
            return near
    return None


def _is_unit(text: str) -> bool:
    return bool(_HAS_CONTENT(text)) or is_currency(text[0])


def _named(outline: Outline, block: Region, parts: list[_Part], usual: set[str], titled: bool) -> list[_Part]:
    title = _title(outline, block, parts) if titled else None
    named: list[_Part] = []
    skip = False
    for part, after in zip(parts, [*parts[1:], None], strict=False):
        if skip:
            skip = False
        elif part is title:
            part.name, part.is_labelled = TITLE, True
            named.append(part)
        elif after and after is not title and (pair := _paired(part, after, usual)):
            named.append(pair)
            skip = True
        else:
            name = _markup_name(part.owner, block)
            for text in _facts_in(part.text):
                piece = _Part(text.strip("·•| "), part.owner, part.start, part.end, name)
                if len(text) < 80 and (found := split_label(text)) and found[1]:
                    (piece.name, piece.text), piece.is_labelled = found, True
                if piece.text:
                    named.append(piece)
    return named


def _facts_in(text: str) -> list[str]:
    """A row of facts, as in "2019 · 45,000 km · Diesel". One dot alone may just be a sentence's."""
    if "|" not in text and text.isascii():
        return [text]
    facts = _SEPARATORS(text)
    return facts if len(facts) > 2 and max(map(len, facts)) <= 2 * MAX_LABEL else [text]


def _title(outline: Outline, block: Region, parts: list[_Part]) -> _Part | None:
    for part in parts:
        if (_around(part.owner, HEADINGS) or "title" in part.owner.kind) and not _QUANTITY(part.text):
            return part
    linked = (part for part in parts if _around(part.owner, {"a"}) and "://" not in part.text)
    is_bold = len(parts) > 1 and parts[0].owner.tag in BOLD_TAGS and outline.gaps[parts[1].start] >= LINE
    bold = parts[0] if is_bold and not _QUANTITY(parts[0].text) and not parts[0].text.endswith(COLONS) else None
    return max((p for p in linked if not _QUANTITY(p.text)), key=lambda part: len(part.text), default=bold)


def _paired(first: _Part, second: _Part, usual: set[str]) -> _Part | None:
    """A label with its value as one part, if that is what the two are."""
    if len(first.text) > MAX_LABEL or second.text.endswith(COLONS):
        return None
    if not is_label(first.text, first.owner.tag):
        if first.text not in usual and second.text not in usual:
            return None
        box = first.owner
        while box.end < second.end:
            box = box.parent
        if box.start != first.start or box.end != second.end:
            return None
        if _BARE_NUMBER(first.text) and _is_usual_word(second, usual):
            first.text, first.name, first.is_labelled = f"{first.text} {second.text}", second.text, True
            return first
        is_marked = box.tag == "tr" or is_label(first.text, classes=first.owner.classes)
        if not _is_usual_word(first, usual) or not (is_marked or _STARTS_AS_AMOUNT(second.text)):
            return None
    second.name, second.is_labelled = first.text.rstrip(":： ") or TEXT, True
    return second


def _is_usual_word(part: _Part, usual: set[str]) -> bool:
    return part.text in usual and len(part.text) <= MAX_LABEL and not _DIGIT(part.text)


def _class_name(classes: str) -> str:
    """The first class that says what the element is, without the block's name and state of `card__price--low`."""
    for token in classes.split():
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
    crowded = set[str]()
    for card in cards:
        if len({part.name for part in card}) < len(card):
            crowded.update(name for name, parts in _by_name(card).items() if len(parts) > 1)
    for card in cards:
        for part in card:
            is_vague = part.name in crowded or part.name.startswith(TEXT)
            if is_vague and not part.is_labelled and len(part.text) < 30 and (quantity := _QUANTITY(part.text)):
                part.name = f"{part.name} {quantity[1] or quantity[2].lower().removesuffix('s') or 'number'}"
    columns: dict[str, list[list[_Part]]] = defaultdict(list)
    for card in cards:
        for name, parts in _by_name(card).items():
            columns[name].append(parts)
    for name, rows in columns.items():
        if (width := max(map(len, rows))) > 1:
            _number(name, rows, width)


def _by_name(card: list[_Part]) -> dict[str, list[_Part]]:
    found: dict[str, list[_Part]] = defaultdict(list)
    for part in card:
        found[part.name].append(part)
    return found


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
