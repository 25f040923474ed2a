"""Reads one site's crawled records, and keeps what had to be repaired."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from weakref import WeakKeyDictionary

from crawler.items import Listed
from crawler.run.run import Run
from crawler.store.identity import record_id
from crawler.store.queries import stored_texts
from learner.core.fields import Units
from learner.core.folding import plain
from learner.core.urls import site_of
from learner.kb.taught_sites import DETAIL, LISTING, Wrappers
from learner.pages.page import Page
from learner.read.columns import Columns
from learner.read.listing_reading import RecordReader, RecordReaders
from learner.read.site_reading import DetailReader, Facts, Records, SiteReader, read_prose
from learner.read.wrappers import CheckedWrappers, Memory


@dataclass
class _Listing:
    """What a listing page says of its records: through wrappers, and by link through its cards' sure cells."""

    rows: Records
    cards: dict[str | None, Units] | None = None


class SiteMatcher:
    def __init__(self, run: Run, start_url: str) -> None:
        self._run, self._start_url, self._host = run, start_url, site_of(start_url)
        self._records = RecordReaders(run.kb)
        self._details: DetailReader | None = None
        self._listing_wrappers: Wrappers | None = None
        self._listings: WeakKeyDictionary[Page, _Listing] = WeakKeyDictionary()

    @cached_property
    def _site(self) -> SiteReader:
        """Made at the first record, since a crawl may create its knowledge base on the way."""
        return SiteReader(self._run.kb, self._start_url)

    def read_many(self, items: Sequence[Listed]) -> list[list[Units]]:
        return [self._completed(*pair) for pair in zip(items, self._automatic(items), strict=True)]

    def _automatic(self, items: Sequence[Listed]) -> Iterator[list[Units]]:
        for reader, run in groupby(items, self._record_reader):
            if reader:
                yield from reader.read_many([(item.cells or {}, item.text) for item in run])
            else:
                yield from read_prose(self._run.kb, [item.text if self._site.framed else "" for item in run])

    def _record_reader(self, item: Listed) -> RecordReader | None:
        return None if item.cells is None else self._records.covering(item.cells, item.table)

    def _completed(self, item: Listed, automatic: list[Units]) -> list[Units]:
        facts = Facts({}, {}, ())
        if item.page and item.cells is None:
            facts = self._detail_reader(item).facts(item.page)
            facts = facts._replace(stated=self._card(item) | facts.stated)
        elif item.page:
            facts = self._detail_reader(item).facts(item.page, automatic[0])
        reserved = {*facts.reserved, *self._site.selectors}
        return Facts(self._wrapped_card(item) | facts.wrapped, facts.stated, reserved).over(automatic)

    def _card(self, item: Listed) -> Units:
        if not item.listing:
            return {}
        listing, kb = self._listing(item, item.listing), self._run.kb
        if listing.cards is None:
            records = item.neighbours
            columns = Columns(kb.fields, [record.cells for record in records], kb.model.knowledge, sure_only=True)
            listing.cards = {record.link: columns.read(record.cells) for record in records}
        return {
            name: replace(unit, source=f"card {unit.source}") for name, unit in listing.cards.get(item.url, {}).items()
        }

    def _wrapped_card(self, item: Listed) -> Units:
        """What wrappers and selectors find in the record's place on its listing page."""
        if not item.listing or not (rows := self._listing(item, item.listing).rows):
            return {}
        if len(linked := [units for link, units in rows if link == item.url and not item.linkless]) == 1:
            return linked[0]
        text = "" if item.page else plain(item.text)
        shown = [units for _, units in rows if all(plain(unit.text) in text for unit in units.values())]
        return max(shown, key=lambda units: sum(len(unit.text) for unit in units.values()), default={})

    def _listing(self, item: Listed, page: Page) -> _Listing:
        if self._listing_wrappers is None:
            memory = self._recall(LISTING)
            links = [record.link for record in item.neighbours if record.link] if memory else []
            stored = dict(zip(links, self._stored([record_id(self._host, link, None) for link in links]), strict=True))
            settled = self._site.listing_wrappers(page, stored, memory)
            self._keep(LISTING, settled, memory)
            self._listing_wrappers = settled.wrappers
        if page not in self._listings:
            self._listings[page] = _Listing(self._site.rows(page, self._listing_wrappers))
        return self._listings[page]

    def _detail_reader(self, item: Listed) -> DetailReader:
        if self._details is None:
            assert item.page
            memory = self._recall(DETAIL)
            stored = self._stored(item.sample_ids or [item.id]) if memory else []
            self._details = DetailReader(self._site, item.sample or [item.page], stored, memory)
            self._keep(DETAIL, self._details.settled, memory)
        return self._details

    def _stored(self, ids: Sequence[str]) -> list[dict[str, str]]:
        found = stored_texts(self._run.table, list(ids)) if ids else {}
        return [found.get(each, {}) for each in ids]

    def _recall(self, kind: str) -> Memory:
        return self._run.store.recall(self._host, self._memory_name(kind)) or {}

    def _keep(self, kind: str, settled: CheckedWrappers, recalled: Memory) -> None:
        health = self._run.health[self._start_url]
        health.notes += settled.notes
        health.failures.update(settled.failures)
        if settled.memory != recalled:
            self._run.store.remember(self._host, self._memory_name(kind), settled.memory)

    def _memory_name(self, kind: str) -> str:
        return f"{kind} wrappers {self._run.kb.name} {self._start_url}"
