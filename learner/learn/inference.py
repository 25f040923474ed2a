"""Works out fields and their types where `domain.toml` does not declare them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import count

from learner.ads.amendments import PRICE
from learner.ads.dictionary import UNITS, attribute_of
from learner.core.cells import is_placeholder, read_cell
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import NO, YES, Cells, Field, FieldType
from learner.core.folding import plain
from learner.core.languages import prose_languages
from learner.core.numbers import NUMBER, Value
from learner.core.tokens import DIGITS, WORD_SHAPES, is_currency, key_of, tokenise
from learner.frames.induction import MULTIPLES
from learner.inputs.documents import Document
from learner.learn.naming import clean_name, header_words, is_stated_in_prose
from learner.learn.titles import BRAND, MODEL, YEAR, cells_in_titles
from learner.pages.listing.cards import TITLE
from learner.pages.series.learning import MANY_PAGES
from learner.read.ad import Ad

MOSTLY = 0.8
MAX_CHOICES = 30
STRAY = 0.03  # A word in a smaller share of a column's cells is no mark of it.
# A letter stands for a unit only where it is the unit's name.
UNIT_OF = {key_of(text): unit for unit, others in UNITS.items() for text in others if text[1:] or not text.isalpha()}
UNIT_OF |= {key_of(unit): unit for unit in UNITS}
_QUOTED_NUMBER = re.compile(rf"-?(?!0[0-9])(?=[0-9.,' ]+$)(?:{NUMBER})").fullmatch  # "007" is a code.


def fields_from_labels(documents: Iterable[Document]) -> list[Field]:
    """A field is a number if all its labels are, but for placeholders. A page's labels in quotes are text as shown."""
    kinds: dict[str, set[str]] = {}
    for document in documents:
        for name, label in (entry for labels in document.labels for entry in labels.items()):
            seen = kinds.setdefault(name, set())
            if isinstance(label, str) and not is_placeholder(label):
                seen.add("text" if not _QUOTED_NUMBER(label.strip()) else "shown" if document.html else "number")
            elif isinstance(label, int | float):
                seen.add("number")
    return [Field(name, "number" if seen - {"shown"} == {"number"} else "text") for name, seen in sorted(kinds.items())]


def with_typed_labels(documents: Iterable[Document], fields: Iterable[Field]) -> list[Document]:
    """A number field's label in quotes is read as a cell is, unless a page shows it so. "n/a" is "not stated"."""
    numbers = {each.name: each for each in fields if each.type == "number"}

    def typed(document: Document, name: str, label: Value | None) -> Value | None:
        if name not in numbers or not isinstance(label, str):
            return label
        unit = read_cell(numbers[name], label)
        return unit.value if unit and not document.html else None if is_placeholder(label) else label

    return [
        replace(each, fields={name: typed(each, name, label) for name, label in each.fields.items()})
        if each.fields
        else each
        for each in documents
    ]


def fields_from_columns(documents: Iterable[Document]) -> list[Field]:
    """A column's content gives its type, its units and its marks."""
    columns: dict[str, tuple[str, list[str]]] = {}
    is_crawled = False
    for document in documents:
        is_crawled |= bool(document.identity)
        for header, cell in (document.cells or {}).items():
            if not is_placeholder(cell):
                columns.setdefault("_".join(header_words(header)) or "column", (header, []))[1].append(cell)
    fields: dict[str, Field] = {}
    headers = [header for header, _ in columns.values()]
    for name, (header, cells) in columns.items():
        field = _described(name, header, cells)
        if is_crawled and (clean := clean_name(field, cells, headers)) != name:
            free = (f"{clean}_{n}" if n > 1 else clean for n in count(1))
            field = _described(next(n for n in free if n not in fields and n not in columns), header, cells)
        fields[field.name] = replace(field, in_prose=is_stated_in_prose(field, cells))
    in_titles = {name for row in cells_in_titles(columns.get(TITLE, ("", []))[1]) for name in row}
    covered = {header for field in fields.values() for header in (field.name, *attribute_of(field).get("headers", ()))}
    for field in (Field(BRAND, "choice"), Field(MODEL, base_name=True), Field(YEAR, "number")):
        if field.name in in_titles - covered:
            fields[field.name] = _with_attribute(field)
    if in_titles:
        fields[TITLE].in_prose = False
    return list(fields.values())


def _described(name: str, header: str, cells: Sequence[str]) -> Field:
    field = Field(name, _type_of(cells), [header])
    if {key_of(cell) for cell in cells} <= {YES, NO}:
        return replace(field, type="choice", choices={YES: [" ".join(header_words(header))], NO: []})
    field = _with_attribute(field)
    return _with_marks(field, cells) if field.type == "number" else field


def _with_attribute(field: Field) -> Field:
    known = attribute_of(field)
    if (known.get("type", "text") == "number") != (field.type == "number"):
        return field
    settings = {name: value for name, value in known.items() if name not in ("headers", "values", "units", "kind")}
    settings |= {"type": field.type} if "synonyms" not in known else {}
    return replace(field, unit={unit: UNITS[unit] for unit in known.get("units", ())}, **settings)


def _with_marks(field: Field, cells: Sequence[str]) -> Field:
    """The words beside the numbers, and a unit in the header."""
    beside: Counter[str] = Counter()
    for tokens in map(tokenise, cells):
        words = (
            token for token in tokens if token.shape in WORD_SHAPES or is_currency(token.text) or token.text in UNIT_OF
        )
        beside.update(dict.fromkeys((token.text for token in words), 1))
    usual = [text for text, n in beside.most_common() if n >= max(2, STRAY * len(cells))]
    in_header = re.findall(r"[(\[]([^)\]]+)", field.headers[0]) + re.findall(r" in (.+)", field.headers[0])
    marks, units, is_money = list(field.marks), dict(field.unit), bool(field.currency)
    for text in (*usual, *in_header):
        key = key_of(text)
        if unit := UNIT_OF.get(key):
            units[unit] = UNITS[unit]
        elif is_currency(key) or key in _currency_words():
            is_money = True
        elif key not in FUNCTION_WORDS and key not in map(key_of, marks):
            marks.append(text)
    if is_money:
        return replace(field, currency=attribute_of(Field(PRICE))["currency"])
    units |= {larger: UNITS[larger] for larger, (_, unit) in MULTIPLES.items() if unit in units}
    return replace(field, marks=marks, unit=units)


def proposed_cells(ads: Sequence[Ad]) -> list[Cells]:
    """The ads' cells whose names deserve a field: not one page's own, and not another's values under a second name."""
    rows = [ad.cells for ad in ads]
    counts = Counter(name for row in rows for name in row)
    on_pages = [plain(name) for ad in ads if ad.page for name in ad.page.cells]
    # Of two such names, one that the page shows goes before those from markup.
    rank = {name: place for place, name in enumerate(dict.fromkeys([TITLE, *on_pages]))}
    kept: list[str] = []
    for name in sorted(counts, key=lambda name: rank.get(plain(name), len(rank))):
        own = [row for row in rows if name in row]
        varies = bool(on_pages) and len({row[name] for row in own}) > 1
        repeats = varies and any(all(plain(row[name]) == plain(row.get(other, "")) for row in own) for other in kept)
        if not repeats and (counts[name] > 1 or len(rows) < MANY_PAGES):
            kept.append(name)
    return [{name: text for name, text in row.items() if name in kept} for row in rows]


@cache
def _currency_words() -> set[str]:
    money = Field(PRICE, "number", currency={"$": []}).in_languages(prose_languages()).measure_of
    return {key for key, (kind, _) in money.items() if kind == "currency" and len(key) > 1}


def _type_of(cells: Sequence[str]) -> FieldType:
    if sum(map(_is_amount, cells)) >= MOSTLY * len(cells):
        return "number"
    distinct = len(set(map(key_of, cells)))
    return "choice" if distinct <= min(MAX_CHOICES, len(cells) / 5) else "text"


def _is_amount(cell: str) -> bool:
    """One number, perhaps after a sign and before a unit and an extra. "007" and "COMP 101" are codes."""
    tokens = tokenise(re.split(" [+/] ", cell)[0])
    numbers = [token for token in tokens if token.shape == DIGITS]
    if len(numbers) != 1 or len(tokens) > 5 or numbers[0].number is None or re.match(r"0\d", numbers[0].text):
        return False
    is_code = tokens[0].shape in WORD_SHAPES and tokens[0].key not in _currency_words()
    return not is_code and sum(token.shape in WORD_SHAPES for token in tokens) <= 3
