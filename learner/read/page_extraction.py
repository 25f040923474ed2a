"""Typed records from pages, whether listings or detail pages."""

import logging
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.kb.taught_sites import DETAIL
from learner.pages.page import Page
from learner.pages.sampling import read_by_site
from learner.read.extracted import Extracted
from learner.read.listing_reading import RecordReaders, read_listing
from learner.read.site_reading import DetailReader, Facts, Records, SiteReader, overlaid, read_prose
from learner.read.wrappers import CheckedWrappers, fits

logger = logging.getLogger(__name__)
SAMPLE_PAGES = 12
BATCH = 100  # Pages whose texts the frames read together.


class _Detail(NamedTuple):
    facts: Facts
    text: str


def extract_pages(kb: KnowledgeBase, documents: Iterator[Document]) -> Iterator[Extracted]:
    pages = read_by_site(documents, partial(_TemplateReader, kb), sample=SAMPLE_PAGES, by_template=True)
    readings = ((document.id, document.url, reading) for document, reading in pages)
    while batch := list(islice(readings, BATCH)):
        prose = read_prose(kb, [reading.text if isinstance(reading, _Detail) else "" for *_, reading in batch])
        for (id_, url, reading), offered in zip(batch, prose, strict=True):
            if isinstance(reading, _Detail):
                yield from (Extracted(id_, url, units) for units in reading.facts.over(offered))
            else:
                yield from (Extracted(id_, link or url, units) for link, units in reading)


class _TemplateReader:
    """Listing and detail pages may share a template, so each page is asked which it is."""

    def __init__(self, kb: KnowledgeBase, name: str, sample: list[Page]) -> None:
        self._site = SiteReader(kb, name)
        self._of_cards = RecordReaders(kb)
        self._reported: set[str] = set()
        self._records = {sample[0]: self._listed(sample[0])}
        taught = self._site.taught(DETAIL, sample[0])
        # Where taught wrappers work, they tell a detail page for far less than a search for records costs.
        self._telling = len(taught.wrappers) // 2 + 1 if taught and fits(taught, sample[0]) else None
        if not self._telling or self._records[sample[0]]:
            self._records |= {page: self._listed(page) for page in sample[1:]}
        details = [page for page in sample if not self._records.get(page)]
        self._details = self._detail_reader(details) if details else None

    def __call__(self, page: Page) -> Records | _Detail:
        records = self._records.pop(page, None)
        facts = self._details.facts(page) if self._details and self._telling and not records else None
        if records is None and not (facts and len(facts.wrapped) >= (self._telling or 0)):
            records = self._listed(page)
        if records:
            return records
        self._details = self._details or self._detail_reader([page])
        return _Detail(facts or self._details.facts(page), self._details.text(page))

    def _detail_reader(self, sample: list[Page]) -> DetailReader:
        reader = DetailReader(self._site, sample)
        self._report(reader.settled)
        return reader

    def _listed(self, page: Page) -> Records:
        """Nothing for a detail page."""
        site = self._site
        settled, taught = site.listing_wrappers(page), site.taught(DETAIL, page)
        rows = site.rows(page, settled.wrappers) if settled.wrappers else []
        if len(rows) < 2 and taught and fits(taught, page):
            return []
        records = (
            read_listing(site.kb, page, self._of_cards) if site.open_fields or not rows or settled.failures else []
        )
        # A list in which the knowledge base finds next to nothing is a part of the page, such as its reviews.
        if not rows and site.sites and not settled.wrappers and not _is_telling(records, site):
            return []
        if rows or records:
            self._report(settled)
        reserved = site.selectors.keys() | (settled.wrappers.keys() if rows else set())
        records = [(link, {n: unit for n, unit in units.items() if n not in reserved}) for link, units in records]
        if rows and (len(rows) > 1 or not records) and any(units.keys() - site.selectors.keys() for _, units in rows):
            return overlaid(overlaid([(link, {}) for link, _ in rows], records), rows)
        return overlaid(records, site.rows(page, {})) if records and site.selectors else records

    def _report(self, settled: CheckedWrappers) -> None:
        for message in settled.notes + settled.failures:
            if message not in self._reported:
                self._reported.add(message)
                logger.warning("%s: %s", self._site.site or "these pages", message)


def _is_telling(records: Records, site: SiteReader) -> bool:
    return any(len(units) >= min(2, len(site.fields)) for _, units in records)
