"""Reads one site's crawled records, and keeps what had to be repaired."""

from functools import cached_property
from weakref import WeakKeyDictionary

from crawler.addresses import site_of
from crawler.items import Listed
from crawler.job import Job
from crawler.store.queries import stored_texts
from learner.columns import Columns
from learner.frames.fields import Units
from learner.pages.dom import Page
from learner.pages.wrappers.spots import plain
from learner.site_reading import DetailReader, Facts, Records, SiteReader


class SiteMatcher:
    def __init__(self, job: Job, start_url: str) -> None:
        self.job, self.start_url = job, start_url
        self._columns: tuple[set[str], Columns] | None = None
        self._details: DetailReader | None = None
        self._rows: WeakKeyDictionary[Page, Records] = WeakKeyDictionary()

    @cached_property
    def site(self) -> SiteReader:
        """Made at the first record, since a crawl may create its knowledge base on the way."""
        return SiteReader(self.job.kb, self.start_url)

    def read(self, item: Listed, prose: list[Units]) -> list[Units]:
        """`prose` is what the frames found in the item's text."""
        cells = None if item.cells is None else self._read_cells(item, item.cells)
        facts = self._detail_reader(item).facts(item.page, cells) if item.page else Facts({}, cells or {}, ())
        wrapped = self._wrapped_card(item) | facts.wrapped
        return Facts(wrapped, facts.stated, {*facts.reserved, *self.site.selectors}).over(prose)

    def _read_cells(self, item: Listed, cells: dict[str, str]) -> Units:
        kb = self.job.kb
        # A site's columns are worked out once, and again only if a page brings new ones.
        if not self._columns or not self._columns[0].issuperset(cells):
            headers = {header for row in item.table for header in row}
            self._columns = headers, Columns(kb.fields, item.table, kb.model.knowledge)
        return self._columns[1].read(cells)

    def _wrapped_card(self, item: Listed) -> Units:
        """What wrappers and selectors find in the record's place on its listing page."""
        if not item.listing or not (self.site.sites or self.site.selectors):
            return {}
        if item.listing not in self._rows:
            self._rows[item.listing] = self.site.taught_rows(item.listing) or self.site.selected_rows(item.listing)
        rows = self._rows[item.listing]
        if linked := [units for link, units in rows if link == item.url and not item.linkless]:
            return linked[0]
        text = plain(item.text) if not item.page else ""
        shown = [units for _, units in rows if all(plain(unit.text) in text for unit in units.values())]
        return max(shown, key=lambda units: sum(len(unit.text) for unit in units.values()), default={})

    def _detail_reader(self, item: Listed) -> DetailReader:
        if self._details is None:
            assert item.page
            job, host, kind = self.job, site_of(self.start_url), f"wrappers {self.job.kb.name} {self.start_url}"
            sample, ids = item.sample or [item.page], list(item.sample_ids or [item.id])
            memory = job.store.recall(host, kind) or {}
            stored = stored_texts(job.table, ids) if memory else {}
            self._details = DetailReader(self.site, sample, [stored.get(each, {}) for each in ids], memory)
            settled, health = self._details.settled, job.health[self.start_url]
            health.notes += settled.notes
            health.failures.update(settled.failures)
            if settled.memory != memory:
                job.store.remember(host, kind, settled.memory)
        return self._details
