"""Typed values from a listing page's records."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from learner.core.fields import Units
from learner.kb.folder import KnowledgeBase
from learner.pages.listing.cards import TITLE
from learner.pages.listing.records import find_records
from learner.pages.page import Page
from learner.read.columns import Cells, Columns

PROSE_WORDS = 6  # A cell of this many words is read as an ad's text.
TITLE_SAMPLE = 10


class RecordReader:
    """Types the records of one site. `rows` are the cells of a page of them."""

    def __init__(self, kb: KnowledgeBase, rows: Sequence[Cells]) -> None:
        self._kb = kb
        self.columns = Columns(kb.fields, rows, kb.model.knowledge)
        self._gaps = {field.name for field in kb.fields} - self.columns.of.keys()
        self._title = self._title_among(rows)

    def read(self, cells: Cells, text: str) -> list[Units]:
        return self.read_many([(cells, text)])[0]

    def read_many(self, records: Sequence[tuple[Cells, str]]) -> list[list[Units]]:
        """Cells are read through their columns. Frames fill the gaps from the title, then from any description."""
        passages = [self._passage(cells) if cells and self.columns.of else text for cells, text in records]
        readings = iter(self._kb.reader.read_many([passage for passage in passages if passage]))
        found: list[list[Units]] = [next(readings) if passage else [{}] for passage in passages]
        return [
            [self._joined(cells, text, reading[0])] if cells and self.columns.of else reading
            for (cells, text), reading in zip(records, found, strict=True)
        ]

    def _passage(self, cells: Cells) -> str:
        title = cells.get(self._title, "")
        free = (cell for name, cell in cells.items() if name not in self.columns.taken and name != self._title)
        prose = [cell for cell in free if cell.count(" ") + 1 >= PROSE_WORDS] if self._gaps else []
        return "\n".join([title, *prose]) if prose else title

    def _joined(self, cells: Cells, text: str, from_passage: Units) -> Units:
        units = self.columns.read(cells)
        for name, unit in from_passage.items():
            # Where the field's own cell says "on request", a number elsewhere is something else.
            in_title = unit.span is not None and unit.span[1] <= len(cells.get(self._title, ""))
            if name in self._gaps or (in_title and not self.columns.has_cell(name, cells)):
                at = text.find(unit.text)
                units[name] = replace(unit, span=(at, at + len(unit.text)) if at >= 0 else None)
        return units

    def _title_among(self, rows: Sequence[Cells]) -> str:
        """A card's title is named so. A table's is the free column that mostly states several missing fields."""
        sample = rows[:TITLE_SAMPLE]
        free = [
            name for name in dict.fromkeys(name for row in sample for name in row) if name not in self.columns.taken
        ]
        if any(TITLE in row for row in sample) or not free or not self._gaps:
            return TITLE

        def stated(name: str) -> int:
            cells = [cell for row in sample if " " in (cell := row.get(name, ""))]
            return sum(len(self._gaps & reading[0].keys()) for reading in self._kb.reader.read_many(cells))

        best = max(free, key=stated)
        return best if stated(best) > len(sample) else TITLE


class RecordReaders:
    """A site's columns are worked out once, and again only if a page brings new ones."""

    def __init__(self, kb: KnowledgeBase) -> None:
        self._kb, self._headers = kb, set[str]()
        self._reader: RecordReader | None = None

    def covering(self, headers: Iterable[str], rows: Sequence[Cells]) -> RecordReader:
        if not self._reader or not self._headers.issuperset(headers):
            self._headers, self._reader = {header for row in rows for header in row}, RecordReader(self._kb, rows)
        return self._reader


def read_listing(
    kb: KnowledgeBase, page: Page, of_cards: RecordReaders | None = None
) -> list[tuple[str | None, Units]]:
    """Each record's link and units. Empty if the page is no listing, as a detail page with "similar ads" is not.

    `of_cards` carries what earlier pages of the template showed. Two tables may name different columns alike.
    """
    records = find_records(page)
    if not records:
        return []
    rows, readers = (
        [record.cells for record in records],
        of_cards if of_cards and not records[0].tabular else RecordReaders(kb),
    )
    reader = readers.covering((header for row in rows for header in row), rows)
    readings = reader.read_many([(record.cells, record.text) for record in records])
    found = [(record.link, units) for record, reading in zip(records, readings, strict=True) for units in reading]
    # The ads of a listing state the same fields over and over; the paragraphs of one ad state each once.
    stated = Counter(name for _, units in found for name in units)
    is_listing = any(link for link, _ in found) or max(stated.values(), default=0) > len(records) / 2
    return found if is_listing else []
