"""Documents in, typed records out."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import Any, NamedTuple

from learner.ads.batch import in_batches
from learner.ads.reader import BATCH
from learner.core.fields import Field, Source, Units
from learner.core.numbers import Value
from learner.inputs.documents import Document
from learner.inputs.files import Report, refuse
from learner.kb.folder import KnowledgeBase
from learner.kb.taught_sites import DETAIL, LISTING
from learner.pages.kinds import kind_of
from learner.pages.listing.record import UNSEEN
from learner.pages.listing.records import table_row
from learner.pages.page import Page
from learner.pages.sampling import read_by_site
from learner.read.ad import Ad, Sighting
from learner.read.column_fits import CAPTIONS
from learner.read.columns import SAMPLE_ROWS
from learner.read.reader import read
from learner.read.site_columns import SiteColumns
from learner.read.site_reader import SAMPLE_PAGES, SiteReader
from learner.read.wrappers import fits

logger = logging.getLogger(__name__)
TELLING_ADS = 30  # Enough of a page's records to tell whether it is a listing.
TELLING_FACTS = 3
_name = attrgetter("name")


@dataclass(slots=True)
class Extracted:
    """One record. `id` repeats that of the document that it came from."""

    id: str | int
    url: str | None
    units: Units

    @property
    def fields(self) -> dict[str, Value]:
        return {name: unit.value for name, unit in self.units.items()}

    def as_line(self, fields: Sequence[Field]) -> dict[str, Any]:
        """Every field is there, null if empty."""
        values: dict[str, Value | None] = dict.fromkeys(map(_name, fields))
        evidence = {}
        for name, unit in self.units.items():
            values[name], evidence[name] = unit.value, unit.evidence()
        return {"id": self.id, "url": self.url, "fields": values, "evidence": evidence}


class PageAds(NamedTuple):
    ads: list[Ad]
    columns: SiteColumns


def extract(kb: KnowledgeBase, documents: Iterable[Document], report: Report = refuse) -> Iterator[Extracted]:
    """Streams the records of `documents`, in order."""
    for table, group in groupby(documents, table_of):
        if table is None:
            pages = read_by_site(group, partial(TemplateReader, kb), report, sample=SAMPLE_PAGES, by_template=True)
            yield from records_of(kb, pages)
        else:
            yield from records_of(kb, _table_rows(kb, group))


def table_of(document: Document) -> str | None:
    return None if document.cells is None else document.site or ""


def records_of(kb: KnowledgeBase, found: Iterable[tuple[Document, PageAds | None]]) -> Iterator[Extracted]:
    """A document without ads of its own is a plain text."""
    of_no_site = SiteColumns(kb)
    # A page's tree and source are let go before its ads wait for the batch to fill.
    entries = (
        (document.id, document.url, ad, page.columns if page else of_no_site)
        for document, page in found
        for ad in (page.ads if page else (Ad(Sighting(document.text or "")),))
    )
    for batch in in_batches(entries, _size, BATCH):
        for columns, group in groupby(batch, lambda entry: id(entry[3])):
            together = list(group)
            if columns == id(of_no_site):
                kb.require_frames()
            readings = read([entry[2] for entry in together], together[0][3])
            for (id_, url, ad, _), records in zip(together, readings, strict=True):
                for units in records:
                    yield Extracted(id_, ad.link or url, units)


def _size(entry: tuple[Any, Any, Ad, Any]) -> int:
    """Cells and hits take far more memory than their characters."""
    ad = entry[2]
    return len(ad.card.text) + (2000 + len(ad.text) if ad.page or ad.card.cells else 0)


def _table_rows(kb: KnowledgeBase, rows: Iterator[Document]) -> Iterator[tuple[Document, PageAds]]:
    first, columns = list(islice(rows, SAMPLE_ROWS)), SiteColumns(kb)
    key = columns.key_for([row.cells or {} for row in first], Source.CARD)
    for row in chain(first, rows):
        record = table_row(row.cells or {})
        yield row, PageAds([Ad(Sighting(record.text, record.cells, key, is_table_row=True))], columns)


class TemplateReader:
    """Listing and detail pages may share a template, so each page is asked which it is.

    The answer depends on the sample and the page alone, so it is the same in whichever process reads the page.
    """

    def __init__(self, kb: KnowledgeBase, name: str, sample: list[Page]) -> None:
        self._site = SiteReader(kb, name)
        # Each listing is read by a reader of its own, until one in the sample has set the layout and the columns.
        self._of_listings: SiteReader | None = None
        self._reported: set[str] = set()
        self._listed = {_mark(sample[0]): self._listing(sample[0])}
        taught = (site := self._site).taught(DETAIL, sample[0])
        # Where taught wrappers work, they tell a detail page for far less than a search for records costs.
        self._telling = len(taught.wrappers) // 2 + 1 if taught and fits(taught, sample[0]) else None
        if not self._telling or self._listed[_mark(sample[0])]:
            self._listed |= {_mark(page): self._listing(page) for page in sample[1:]}
        details = [page for page in sample if not self._listed.get(_mark(page))]
        self._template = site.study(details) if details else None
        self._report(site)

    def __call__(self, page: Page) -> PageAds:
        site, template, mark = self._site, self._template, _mark(page) if self._listed else 0
        if mark not in self._listed and template and self._telling:
            ad = site.completed(Ad(), page, template)
            if ad.page and sum(bool(hit.text) for hit in ad.page.hits.values()) >= self._telling:
                return PageAds([ad], site.columns)
        if listing := self._listed.pop(mark) if mark in self._listed else self._listing(page, is_sampled=False):
            return listing
        if not template:
            site = SiteReader(site.kb, site.site)
            template = site.study([page])
            self._report(site)
        ad = site.completed(Ad(), page, template)
        seen = ad.page or Sighting()
        has_facts = len(seen.cells) >= TELLING_FACTS and site.model.series.pages > 1
        is_plainly_an_ad = has_facts or any(hit.text for hit in seen.hits.values())
        return PageAds([ad] if is_plainly_an_ad or kind_of(page).may_be_an_ad else [], site.columns)

    def _listing(self, page: Page, is_sampled: bool = True) -> PageAds | None:
        site = self._of_listings or SiteReader(self._site.kb, self._site.site)
        taught = site.taught(DETAIL, page)
        if taught and not site.taught(LISTING, page) and fits(taught, page):
            return None
        records, wrappers = site.listed(page)
        ads = site.ads(page, records, wrappers)
        wrapped = sum(any(hit.text for n, hit in ad.card.hits.items() if n in wrappers) for ad in ads)
        if not ads or (wrapped < 2 and taught and fits(taught, page)) or not (wrapped or _are_ads(ads, site)):
            site.notes, site.failures = [], []
            return None
        self._report(site)
        if is_sampled and records and not self._of_listings:
            site.model.layout, self._of_listings = records[0].layout, site
        return PageAds(ads, site.columns)

    def _report(self, site: SiteReader) -> None:
        for message in site.notes + site.failures:
            if message not in self._reported:
                self._reported.add(message)
                logger.warning("%s: %s", site.site or "these pages", message)


def _mark(page: Page) -> int:
    return hash((page.url, page.html))


def _are_ads(ads: list[Ad], site: SiteReader) -> bool:
    """Whether a list is what the page is for, and no part of one ad, such as its paragraphs or its reviews."""
    is_linked = any(ad.link for ad in ads)
    if is_linked and not site.kb.taught_sites:
        return True
    # Something in any list, or in its markup, can pass for a title or a place.
    columns, captions = site.columns[ads[0].card.columns], {f.name for f in site.kb.fields if f.concept in CAPTIONS}
    guessed = (captions - columns.named) | {name for name, header in columns.of.items() if header.startswith(UNSEEN)}
    readings = [units.keys() - guessed for records in read(ads[:TELLING_ADS], site.columns) for units in records]
    if site.kb.taught_sites and all(len(units) < min(2, len(site.kb.fields)) for units in readings):
        return False
    # The ads of a listing state the same fields over and over; the paragraphs of one ad state each once.
    stated = Counter(name for units in readings for name in units)
    return is_linked or max(stated.values(), default=0) > len(ads[:TELLING_ADS]) / 2
