"""Whether two records offer one thing, and the marks by which such pairs are found."""

import re
from difflib import SequenceMatcher
from zlib import crc32

from crawler.store.display import IMAGE, TITLE
from crawler.store.layout import Row, StoredField, TableLayout, ad_of
from crawler.store.timeline import present, price_of
from learner.core.folding import IDEOGRAPHS, fold, plain

MIN_LETTERS = 80  # A shorter text, such as "2012 Kia Rio, auto, $5,000", can be written twice by chance.
MAX_WORDS = 600  # Of a text, that are compared.
PHRASE_WORDS, PHRASES = 4, 4
SHARED_OF_SHORTER, SHARED_OF_LONGER = 0.8, 0.4
LARGE = 100  # Counts of doors or rooms tell little apart.
# A number this large is seldom met twice by chance, unless it is rounded.
TELLING, EXACT, ROUGH = 10_000, 100, 5_000
# The lower price as a share of the higher. The weaker the other signs, the nearer they must be.
FAR, NEAR = 0.6, 0.9
MIN_AGREEING = 3  # Fields besides the price.
# A street address, or a code such as a vehicle's serial number.
_IDENTIFIER = re.compile(r"\d\S*(?: [^\W\d]\S*){2,}|(?=.*\d{4})(?=.*[^\W\d])\w{10,}$")
_LETTERS = re.compile(rf"[{IDEOGRAPHS}]|[^\W\d_]+")
_ONLY_WORDS = re.compile(r"(?:[^\W\d]\w*+\W*+)+").fullmatch
_WORDS = re.compile(rf"\d+(?:[,.'\s]\d{{3}}(?!\d))*|{_LETTERS.pattern}")


def marks_of(layout: TableLayout, row: Row) -> list[str]:
    """What twins are likely to share, and other records are not."""
    facts = _facts(layout)
    marks = [f"{field.name} {plain(row[field.column])}" for field in facts if _is_identifier(row.get(field.column))]
    large = [f"{field.name} {row[field.column]:.0f}" for field in facts if _is_large(row.get(field.column))]
    if len(large) > 1:
        # Round numbers are shared by too many in a large table, so they also count together with the price.
        marks += [numbers := " ".join(sorted(large)), f"{numbers} {price_of(row, layout).value}"]
    if len(text := row["text"] or "") >= MIN_LETTERS:
        # A MinHash sketch: texts that share most phrases share one of those with the least hashes.
        words = _LETTERS.findall(text[: 8 * MAX_WORDS].casefold())
        phrases = set(map(" ".join, zip(*(words[start:] for start in range(PHRASE_WORDS)), strict=False)))
        marks += [phrase.decode() for phrase in sorted(map(str.encode, phrases), key=crc32)[:PHRASES]]
    return marks


def likeness(layout: TableLayout, one: Row, other: Row) -> str | None:
    """What shows that they are one thing, if anything does."""
    stated = [field for field in _facts(layout) if None not in (one[field.column], other[field.column])]
    nearness = _nearness(layout, one, other)
    if nearness < FAR or not all(_agrees(field, one, other) for field in stated):
        return None
    values = [one[field.column] for field in stated]
    large = list(filter(_is_large, values))
    telling = [value for value in large if value >= TELLING]
    has_facts = len(stated) >= MIN_AGREEING
    if has_facts and len(large) > 1 and any(value % EXACT for value in telling):
        return "same numbers"
    are_priced = None not in (price_of(row, layout).value for row in (one, other))
    is_same_price = are_priced and nearness == 1
    # Where the prices differ, one more value has to stand in for them.
    is_near = are_priced and nearness >= NEAR and len(stated) > MIN_AGREEING
    if _has_other_details(one, other):
        return "same text" if _is_same_text(layout, one, other, is_backed=False) else None
    if len(large) > 1 and ((has_facts and is_same_price) or (is_near and any(value % ROUGH for value in telling))):
        return "same numbers"
    identifiers = list(filter(_is_identifier, values))
    if any(" " not in code for code in identifiers) and has_facts:
        return "same identifier"
    if identifiers and (is_near or (is_same_price and len(stated) + 1 >= MIN_AGREEING)):
        return "same identifier"
    is_backed = has_facts and (is_same_price or bool(telling))
    return "same text" if _is_same_text(layout, one, other, is_backed) else None


def _facts(layout: TableLayout) -> list[StoredField]:
    """Each site has its own titles and pictures, and may have its own price."""
    return [field for field in layout.fields if field.column not in (TITLE, IMAGE) and not field.is_money]


def _is_large(value: object) -> bool:
    return isinstance(value, int | float) and value >= LARGE


def _is_identifier(value: object) -> bool:
    return isinstance(value, str) and bool(_IDENTIFIER.match(value))


def _nearness(layout: TableLayout, one: Row, other: Row) -> float:
    first, second = price_of(one, layout), price_of(other, layout)
    if first.value is None or second.value is None or first.value == second.value:
        return float(first.value is None or second.value is None or first.is_comparable(second))
    if not first.is_comparable(second):
        return FAR
    return float(min(first.value, second.value) / (max(first.value, second.value) or 1))


def _agrees(field: StoredField, one: Row, other: Row) -> bool:
    first, second = present(one, field), present(other, field)
    if not field.number:
        return plain(first.value) == plain(second.value) or _is_within(first.value, second.value)
    return first.value == second.value and first.is_comparable(second)


def _has_other_details(one: Row, other: Row) -> bool:
    """Whether both name something that is no field, such as a colour, in other words."""
    first, second = _details(one), _details(other)
    return any(not _is_within(first[name], second[name]) for name in first.keys() & second.keys())


def _details(row: Row) -> dict[str, str]:
    """Those in words. A number or a date may be the site's own, as a count of views is."""
    ad, read = ad_of(row), {found["text"] for name, found in row["evidence"].items() if name != TITLE}
    cells = (ad.card.cells if ad.card.is_table_row else {}) | (ad.page.cells if ad.page else {})
    return {plain(name): text for name, text in cells.items() if text not in read and _ONLY_WORDS(text)}


def _is_within(one: str, other: str) -> bool:
    """Whether one has all the other's words, as "Berlin, Mitte" has those of "Berlin"."""
    fewer, more = sorted((set(_WORDS.findall(fold(text))) for text in (one, other)), key=len)
    return bool(fewer) and fewer <= more


def _is_same_text(layout: TableLayout, one: Row, other: Row, is_backed: bool) -> bool:
    """Words may be added or dropped. A dealer's template has words replaced, so then the facts must back it."""
    if not (ad_of(one).is_prose and ad_of(other).is_prose):
        return False
    prices = {f"{price:.0f}" for row in (one, other) if isinstance(price := price_of(row, layout).value, int | float)}
    first, second = (_words(layout, row, row["text"], prices) for row in (one, other))
    steps = SequenceMatcher(None, first, second, autojunk=False).get_opcodes()
    shared = [word for step, start, end, _, _ in steps if step == "equal" for word in first[start:end]]
    shorter, longer = sorted(map(len, (first, second)))
    if len(shared) < max(SHARED_OF_SHORTER * shorter, SHARED_OF_LONGER * longer) or len(" ".join(shared)) < MIN_LETTERS:
        return False
    replaced = [(first[a:b], second[c:d]) for step, a, b, c, d in steps if step == "replace"]
    if any(all(any(map(str.isdigit, words)) for words in pair) for pair in replaced):
        return False
    titles = [" ".join(_words(layout, row, row[TITLE], prices)) for row in (one, other) if row.get(TITLE)]
    return is_backed or (not replaced and (len(titles) < 2 or _is_within(*titles)))


def _words(layout: TableLayout, row: Row, text: str, prices: set[str]) -> list[str]:
    """Without the price of either ad, and with numbers as their digits."""
    if layout.price and (found := row["evidence"].get(layout.price.name)):
        text = text.replace(found["text"], " ")
    return [word for word in map(plain, _WORDS.findall(fold(text))[:MAX_WORDS]) if word not in prices]
