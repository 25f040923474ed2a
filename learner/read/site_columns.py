"""The columns by which a site's cards and facts are read."""

from collections.abc import Callable, Sequence

from learner.core.fields import Cells, Source
from learner.core.hashing import digest
from learner.kb.folder import KnowledgeBase
from learner.pages.listing.cards import TITLE
from learner.read.columns import SAMPLE_ROWS, Columns

TITLE_SAMPLE = 10


class SiteColumns(dict[str, Columns]):
    """A site's columns by key. Each is worked out from a sample of rows, so that relearning can change it.

    `samples` are those met in this run. `recall` gives a stored one.
    """

    def __init__(self, kb: KnowledgeBase, recall: Callable[[str], list[Cells] | None] = lambda key: None) -> None:
        self.kb, self._recall = kb, recall
        self.samples: dict[str, list[Cells]] = {}

    def key_for(self, rows: Sequence[Cells], source: Source) -> str:
        sample = list(rows[:: max(1, len(rows) // SAMPLE_ROWS)])
        columns = self._worked_out(sample, source)
        if not self.kb.fields:  # A new domain's first rows are read once they have given it fields.
            key = f"{source} {digest(sorted({name for row in sample for name in row}))}"
        else:
            self.setdefault(key := columns.key, columns)
        self.samples.setdefault(key, sample)
        return key

    def __missing__(self, key: str) -> Columns:
        rows = (self.samples.get(key) or self._recall(key) or []) if key else []
        columns = self[key] = self._worked_out(rows, Source(key.partition(" ")[0] or Source.CARD))
        return columns

    def _worked_out(self, rows: list[Cells], source: Source) -> Columns:
        kb = self.kb
        columns = Columns(kb.fields if source is Source.CARD else kb.readable_fields, rows, kb.model.knowledge, source)
        if source is Source.CARD and kb.framed:
            columns.title = self._title(rows[:TITLE_SAMPLE], columns)
        return columns

    def _title(self, rows: list[Cells], columns: Columns) -> str:
        """A card's title is named so. A table's is the free column that mostly states several missing fields."""
        gaps = {each.name for each in self.kb.fields} - columns.of.keys()
        free = [name for name in dict.fromkeys(name for row in rows for name in row) if name not in columns.taken]
        if any(TITLE in row for row in rows) or not free or not gaps:
            return TITLE

        def stated(name: str) -> int:
            cells = [cell for row in rows if " " in (cell := row.get(name, ""))]
            return sum(len(gaps & reading[0].keys()) for reading in self.kb.reader.read_many(cells))

        best = max(free, key=stated)
        return best if stated(best) > len(rows) else TITLE
