"""Typed records from pages, whether listings or detail pages."""

import logging
from collections.abc import Callable, Iterator
from functools import partial

from learner.documents import Document
from learner.extracted import Extracted
from learner.kb import KnowledgeBase
from learner.listing_reading import read_listing
from learner.pages.dom import Page
from learner.pages.sampling import read_by_site
from learner.site_reading import DetailReader, Records, SiteReader, overlaid
from learner.site_wrappers import working
from learner.taught_sites import DETAIL

logger = logging.getLogger(__name__)
SAMPLE_PAGES = 12


def extract_pages(kb: KnowledgeBase, documents: Iterator[Document]) -> Iterator[Extracted]:
    for document, records in read_by_site(documents, partial(_reader, kb), sample=SAMPLE_PAGES, by_template=True):
        for link, units in records:
            yield Extracted(document.id, link or document.url, units)


def _reader(kb: KnowledgeBase, name: str, sample: list[Page]) -> Callable[[Page], Records]:
    """Listing and detail pages may share a template, so each page is asked which it is, unless none sampled lists."""
    site = SiteReader(kb, name)
    known = {page: _listed(site, page) for page in sample}
    details = [page for page in sample if not known[page]]
    has_listings = len(details) < len(sample) or len(sample) < SAMPLE_PAGES
    reader = _detail_reader(site, details) if details else None

    def read(page: Page) -> Records:
        nonlocal reader
        if records := known.pop(page) if page in known else has_listings and _listed(site, page):
            return records
        reader = reader or _detail_reader(site, [page])
        return [(None, units) for units in reader.read(page)]

    return read


def _listed(site: SiteReader, page: Page) -> Records:
    """Nothing for a detail page."""
    rows = site.taught_rows(page)
    taught = site.taught(DETAIL, page)
    if taught and len(rows) < 2 and 2 * working(taught, page) > len(taught.wrappers):
        return []
    if rows and not site.open_fields:
        return rows
    records = read_listing(site.kb, page)
    if rows:
        automatic = overlaid([(link, {}) for link, _ in rows], records)
        return overlaid(automatic, rows)
    # A list in which the knowledge base finds nothing is a part of the page, such as its reviews.
    if site.sites and not any(units for _, units in records):
        return []
    if selected := records and site.selectors and site.selected_rows(page):
        unselected = [(link, {n: u for n, u in units.items() if n not in site.selectors}) for link, units in records]
        return overlaid(unselected, selected)
    return records


def _detail_reader(site: SiteReader, sample: list[Page]) -> DetailReader:
    reader = DetailReader(site, sample)
    for message in reader.settled.notes + reader.settled.failures:
        logger.warning("%s: %s", site.site or "these pages", message)
    return reader
