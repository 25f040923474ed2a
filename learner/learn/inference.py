"""Works out fields and their types where `domain.toml` does not declare them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from learner.core.cells import is_placeholder
from learner.core.fields import Cells, Field, FieldType
from learner.core.folding import plain
from learner.core.tokens import DIGITS, WORD_SHAPES, key_of, tokenise
from learner.inputs.documents import Document
from learner.pages.listing.cards import TITLE
from learner.pages.series.learning import MANY_PAGES
from learner.read.ad import Ad

MOSTLY = 0.8
MAX_CHOICES = 30


def fields_from_labels(documents: Iterable[Document]) -> list[Field]:
    """A label is typed by its JSON type."""
    is_number: dict[str, list[bool]] = {}
    for labels in (labels for document in documents for labels in document.labels):
        for name, label in labels.items():
            is_number.setdefault(name, []).extend([] if label is None else [not isinstance(label, str)])
    return [Field(name, "number" if seen and all(seen) else "text") for name, seen in sorted(is_number.items())]


def fields_from_columns(documents: Iterable[Document]) -> list[Field]:
    """A column is typed by its content."""
    columns: dict[str, tuple[str, list[str]]] = {}
    for document in documents:
        for header, cell in (document.cells or {}).items():
            if not is_placeholder(cell):
                name = (
                    re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold()).strip("_")
                    or "column"
                )
                columns.setdefault(name, (header, []))[1].append(cell)
    return [Field(name, _type_of(cells), [header]) for name, (header, cells) in columns.items()]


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


def _type_of(cells: Sequence[str]) -> FieldType:
    if sum(map(_is_amount, cells)) >= MOSTLY * len(cells):
        return "number"
    distinct = len(set(map(key_of, cells)))
    return "choice" if distinct <= min(MAX_CHOICES, len(cells) / 5) else "text"


def _is_amount(cell: str) -> bool:
    """One number, perhaps after a sign and before a unit. "007" and "COMP 101" are codes."""
    tokens = tokenise(cell)
    numbers = [token for token in tokens if token.shape == DIGITS]
    if len(numbers) != 1 or len(tokens) > 5 or numbers[0].number is None or re.match(r"0\d", numbers[0].text):
        return False
    return tokens[0].shape not in WORD_SHAPES and sum(token.shape in WORD_SHAPES for token in tokens) <= 2
