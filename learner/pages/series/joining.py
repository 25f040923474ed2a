"""A record's cells from both its card and its detail page."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence, Set

from learner.core.folding import plain
from learner.pages.page import Page
from learner.pages.sampling import SAMPLE_PAGES
from learner.pages.series.learning import MANY_PAGES, learn_series
from learner.pages.series.template import Series, with_structured_data
from learner.pages.series.texts import Texts

TITLE = "title"
FIRST_ROWS, MAX_ROWS = 50, 300  # Of `Joiner.table`.

Cells = dict[str, str]


class Joiner:
    """Reads one site's detail pages in a crawl, starting from the `series` of earlier crawls.

    `table` holds the first rows, and each later one that brought a new name. `remember` is told of all that is learned.
    """

    def __init__(self, series: Series, first: Sequence[Page], remember: Callable[[Series], None]) -> None:
        self._series, self._remember = series, remember
        self._strangers: list[Page] = []
        self._names: set[str] = set()
        self.shown_names: set[str] = set()
        self.table: list[Cells] = []
        # A few pages would add only what chance makes them share.
        if len(first) >= MANY_PAGES or len(first) > series.pages:
            self._learn(first)

    def join(self, card: Cells, page: Page) -> Cells:
        """Nothing if the page is not of the series, as a "not found" notice is not."""
        detail = with_structured_data(self._shown(page), page)
        if not detail and self._series.names_anything:
            return {}
        cells = join_cells(card, detail)
        if len(self.table) < (FIRST_ROWS if self._names.issuperset(cells) else MAX_ROWS):
            self.table.append(cells)
            self._names.update(cells)
        return cells

    def _shown(self, page: Page) -> Cells:
        """Pages in which the series finds nothing may have a template of their own."""
        texts = Texts(page)
        shown = self._series.shown(texts)
        if not shown and len(self._strangers) < SAMPLE_PAGES:
            self._strangers.append(page)
            self._learn(self._strangers)
            shown = self._series.shown(texts)
        if len(self.table) < FIRST_ROWS:
            self.shown_names.update(shown)
        return shown

    def _learn(self, pages: Sequence[Page]) -> None:
        self._series.absorb(learn_series(pages))
        self._remember(self._series)


def join_cells(card: Cells, detail: Cells) -> Cells:
    """Where both have a name, the card's cell stands, unless the card cut it short."""
    cells, spelling = dict(card), {plain(name): name for name in card}
    for name, value in detail.items():
        name = spelling.get(plain(name), name)
        if name not in cells or cells[name].endswith(("…", "...")):
            cells[name] = value
    return cells


def proposed_columns(rows: Sequence[Mapping[str, str]], shown: Set[str]) -> list[str]:
    """The names that deserve a field: not one page's own, and not a repetition of another under a name from markup."""
    counts = Counter(name for row in rows for name in row)
    usual = [name for name, count in counts.items() if count > 1 or len(rows) < MANY_PAGES]
    stated = set(map(plain, shown)) | {TITLE}
    kept = [name for name in usual if plain(name) in stated or not shown]
    for name in usual:
        if name not in kept and not any(_repeats(rows, name, other) for other in kept):
            kept.append(name)
    return [name for name in usual if name in kept]


def _repeats(rows: Sequence[Mapping[str, str]], name: str, other: str) -> bool:
    return all(plain(row[name]) == plain(row.get(other, "")) for row in rows if name in row)
