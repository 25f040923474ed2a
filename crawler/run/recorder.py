"""Writes a run to the database: its rows in batches, and at its end each site's health and what is gone."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from crawler.run.health import USUAL_RUNS, SiteHealth
from crawler.store import history, pages
from crawler.store.database import BATCH, timestamp
from crawler.store.edits import fold_edits
from crawler.store.layout import Row
from crawler.store.links import link_pending
from crawler.store.queries import runs_of
from crawler.store.rereading import Rereader
from learner.core.errors import UserError

if TYPE_CHECKING:
    from crawler.run.run import Run

FLUSH_SECONDS = 30  # The most that a killed run of a slow site loses.
FLUSH_BYTES = 8_000_000


class Recorder:
    """A failed write is noted among the run's problems, and sets `failed`."""

    def __init__(self, run: "Run") -> None:
        self.run, self.started_at, self.failed = run, timestamp(), False
        self._rows: list[Row] = []
        self._pages: list[pages.KeptPage] = []
        self._unread: list[str] = []
        self._bytes, self._flushed = 0, monotonic()
        self._reread = Rereader(run.kb, lambda: run.table)

    def begin(self) -> None:
        """A run that is killed stays on record, as one that never finished."""
        self.run.store.insert("runs", [self._run(url, health) for url, health in self.run.health.items()], "replace")

    def add_row(self, row: Row) -> None:
        health = self.run.health[row["start_url"]]
        health.records += 1
        health.filled.update(row["evidence"].keys())
        self._rows.append(row)
        self._flush_if_due(len(row["text"]))

    def add_page(self, page: pages.KeptPage) -> None:
        self._pages.append(page)
        self._flush_if_due(len(page.body))

    def add_unread(self, ad_id: str) -> None:
        """An ad that is listed, though its own page failed."""
        self._unread.append(ad_id)

    def flush(self) -> None:
        rows, kept, unread = self._rows, self._pages, self._unread
        self._rows, self._pages, self._unread, self._bytes = [], [], [], 0
        with self._writing(), self.run.store.writing():
            history.save(self.run.table, rows, self.started_at, self._reread)
            pages.keep(self.run.store, kept)
            for ad_id in unread:
                history.mark_ad_seen(self.run.table, ad_id, self.started_at)
        self._flushed = monotonic()

    def finish(self, ran_out: bool) -> None:
        """`ran_out` says that the crawl ended because nothing was left to fetch."""
        self.flush()
        with self._writing():
            for url, health in self.run.health.items():
                self._finish_site(url, health, ran_out and not self.failed and not health.awaited)
            link_pending(self.run.table)
            pages.forget_old(self.run.store)

    def _finish_site(self, url: str, health: SiteHealth, ended: bool) -> None:
        run, table = self.run, self.run.table
        if ended:
            earlier = runs_of(table, url, USUAL_RUNS, f"complete and source = '{run.source}'")
            health.judge(list(run.layout.column_of), earlier)
        trouble = health.trouble() or (None if ended else next(iter(run.health.problems), None))
        outcome = {"finished_at": timestamp(), "complete": ended and not health.failures, "trouble": trouble}
        with run.store.writing():
            if ended and not trouble:
                fold_edits(table, url, self.started_at, self._reread)
                if gone := history.mark_gone(table, url, run.source, self.started_at):
                    health.notes.append(f"{gone} gone")
            run.store.insert("runs", [self._run(url, health) | outcome], "replace")

    def _run(self, url: str, health: SiteHealth) -> Row:
        return {
            "domain": self.run.table.name,
            "start_url": url,
            "started_at": self.started_at,
            "site": health.site,
            "source": self.run.source,
            "pages": health.pages,
            "records": health.listed,
            "coverage": health.coverage(self.run.layout.column_of),
            "complete": False,
            "notes": health.notes,
        }

    def _flush_if_due(self, added_bytes: int) -> None:
        self._bytes += added_bytes
        if len(self._rows) >= BATCH or self._bytes > FLUSH_BYTES or monotonic() - self._flushed > FLUSH_SECONDS:
            self.flush()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.failed = True
            if not isinstance(error, UserError):
                raise
            self.run.health.problems.append(str(error))
