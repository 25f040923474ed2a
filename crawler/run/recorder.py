"""Writes a run to the database: its rows in batches, and at its end each site's health and what is gone."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

from crawler.run.searches import OtherSearches
from crawler.run.site import RowItem, SiteRun
from crawler.store import history, pages
from crawler.store.database import BATCH, Table, timestamp
from crawler.store.edits import fold_edits
from crawler.store.gone import PART, mark_gone
from crawler.store.layout import UNLISTED_AT, Row
from crawler.store.links import link_pending
from crawler.store.memory import remember_model, remember_sample
from crawler.store.rereading import Rereader
from learner.core.errors import UserError
from learner.kb.folder import KnowledgeBase

logger = logging.getLogger(__name__)
FLUSH_SECONDS = 30  # The most that a killed run of a slow site loses.
FLUSH_BYTES = 8_000_000


class Recorder:
    """A failed write is noted among the run's problems, and sets `failed`."""

    def __init__(self, kb: KnowledgeBase, table: Table, sites: list[SiteRun], problems: list[str]) -> None:
        self.started_at, self.failed = timestamp(), False
        self._table, self._store, self._problems = table, table.store, problems
        self._sites = {site.url: site for site in sites}
        self._rows: list[Row] = []
        self._pages: list[pages.KeptPage] = []
        self._bytes, self._flushed = 0, monotonic()
        self._saved_samples: set[tuple[str, str]] = set()
        self._reread = Rereader(kb, table)
        self.others = OtherSearches(table, sites, kb)

    def begin(self) -> None:
        """A run that is killed stays on record, as one that never finished."""
        self._store.insert("runs", list(map(self._run, self._sites.values())), "replace")

    def add_row(self, item: RowItem) -> None:
        row = item | item.kept
        health = self._sites[row["start_url"]].health
        if row.get(UNLISTED_AT):
            health.unlisted += 1
        else:
            health.records += 1
            health.filled.update(row["evidence"].keys())
        self._rows.append(row)
        self._flush_if_due(len(row["text"]))

    def add_page(self, page: pages.KeptPage) -> None:
        self._pages.append(page)
        self._flush_if_due(len(page.body))

    def flush(self) -> None:
        rows, kept = self._rows, self._pages
        self._rows, self._pages, self._bytes = [], [], 0
        with self._writing(), self._store.writing():
            for site in self._sites.values():
                self._remember(site)
            history.save(self._table, rows, self.started_at, self._reread)
            pages.keep(self._store, kept)
        self._flushed = monotonic()

    def finish(self, ran_out: bool) -> None:
        self.flush()
        with self._writing():
            ended = ran_out and not self.failed
            trusted = [
                url for url, site in self._sites.items() if self._finish_site(site, ended and not site.health.awaited)
            ]
            if ended:
                with self._store.writing():
                    self.others.settle(self.started_at, trusted)
            link_pending(self._table)
            pages.forget_old(self._store)

    def _remember(self, site: SiteRun) -> None:
        """Before its rows, which are read again by its samples and were read by its repairs."""
        reader = site.reader
        for key, rows in reader.columns.samples.items():
            if (site.url, key) not in self._saved_samples:
                self._saved_samples.add((site.url, key))
                remember_sample(self._table, site.key, key, rows)
        if reader.has_learned:
            reader.has_learned = False
            remember_model(self._table, site.url, reader.model)

    def _finish_site(self, site: SiteRun, ended: bool) -> bool:
        """Returns whether its listing is to be believed."""
        table, health = self._table, site.health
        health.notes += site.reader.notes
        for failure in site.reader.failures:
            health.fail_page(failure)
        is_trusted = ended and health.judge(list(table.layout.column_of), site.earlier, len(site.seen), site.shortfall)
        trouble = health.trouble() or (None if ended else next(iter(self._problems), None))
        reach = site.reach if ended and health.is_walked else None
        if reach == PART:
            health.notes.append(part := site.walk.part_seen(len(site.seen)) or "")
            if not any(run["reach"] == PART for run in site.earlier):
                logger.warning("warning: %s: %s", site.key, part)
        outcome = {"finished_at": timestamp(), "complete": ended and not health.failures, "trouble": trouble}
        with self._store.writing():
            if is_trusted:
                fold_edits(table, site.url, self.started_at, self._reread, site.reader.model.counters)
                if gone := mark_gone(table, site.url, site.kind, self.started_at, site.evidence()):
                    health.notes.append(f"{gone} gone")
            remember_model(table, site.url, site.reader.model)
            self._store.insert("runs", [self._run(site) | outcome | {"reach": reach}], "replace")
        return is_trusted

    def _run(self, site: SiteRun) -> Row:
        return {
            "domain": self._table.name,
            "start_url": site.url,
            "started_at": self.started_at,
            "site": site.key,
            "source": site.kind,
            "pages": site.health.pages,
            "records": len(site.seen),
            "coverage": site.health.coverage(self._table.layout.column_of),
            "complete": False,
            "notes": site.health.notes,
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
            self._problems.append(str(error))
