"""The columns by which a site's cards and facts are read."""

from collections.abc import Callable, Sequence

from learner.core.fields import Cells, Source
from learner.core.hashing import digest
from learner.core.locales import parse_locale
from learner.kb.folder import KnowledgeBase
from learner.pages.listing.cards import TITLE
from learner.read.columns import SAMPLE_ROWS, Columns

TITLE_SAMPLE = 10
BY_MARKUP = "cards"


class SiteColumns(dict[str, Columns]):
    """A site's columns by key. Each is worked out from a sample of rows, so that relearning can change it.

    `samples` are those met in this run. `recall` gives a stored one.
    """

    def __init__(self, kb: KnowledgeBase, recall: Callable[[str], list[Cells] | None] = lambda key: None) -> None:
        self.kb, self._recall = kb, recall
        self.samples: dict[str, list[Cells]] = {}

    def key_for(self, rows: Sequence[Cells], source: Source, locale: str = "", *, is_headed: bool = True) -> str:
        """It holds all that reading the sample again needs: the source, a digest, the locale and the headers' kind."""
        sample = list(rows[:: max(1, len(rows) // SAMPLE_ROWS)])
        columns = self._worked_out(sample, source, locale, is_headed)
        # A new domain's first rows are read once they have given it fields.
        name = columns.key if self.kb.fields else digest(sorted({name for row in sample for name in row}))
        key = f"{source} {name} {locale} {'' if is_headed else BY_MARKUP}".rstrip()
        if self.kb.fields:
            self.setdefault(key, columns)
        self.samples.setdefault(key, sample)
        return key

    def __missing__(self, key: str) -> Columns:
        rows = (self.samples.get(key) or self._recall(key) or []) if key else []
        source, _, locale, kind, *_ = *key.split(" "), "", "", ""
        columns = self[key] = self._worked_out(rows, Source(source or Source.CARD), locale, kind != BY_MARKUP)
        return columns

    def _worked_out(self, rows: list[Cells], source: Source, locale: str, is_headed: bool) -> Columns:
        kb = self.kb
        fields = kb.fields if source is Source.CARD else kb.readable_fields
        columns = Columns(fields, rows, kb.model.knowledge, source, parse_locale(locale), is_headed=is_headed)
        if source is Source.CARD and kb.framed and is_headed:
            columns.title = self._title(rows[:TITLE_SAMPLE], columns)
        return columns

    def _title(self, rows: list[Cells], columns: Columns) -> str:
        """A card's title is named so. A table's is the free column that mostly states several missing fields."""
        gaps = {each.name for each in self.kb.fields} - columns.of.keys()
        free = [name for name in dict.fromkeys(name for row in rows for name in row) if name not in columns.taken]
        if any(TITLE in row for row in rows) or not free or not gaps:
            return columns.title

        def stated(name: str) -> int:
            cells = [cell for row in rows if " " in (cell := row.get(name, ""))]
            return sum(len(gaps & reading[0].keys()) for reading in self.kb.reader.read_many(cells))

        best = max(free, key=stated)
        return best if stated(best) > len(rows) else columns.title
