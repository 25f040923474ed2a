"""Saved pages of one template to ads, whether they are listings or the ads' own pages."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from math import ceil
from statistics import median_low
from typing import NamedTuple

from learner.kb.folder import KnowledgeBase
from learner.kb.taught_sites import DETAIL, LISTING
from learner.pages.kinds import kind_of
from learner.pages.listing.layout import ListLayout
from learner.pages.listing.pager import next_page
from learner.pages.listing.record import PHOTO, UNSEEN, Record
from learner.pages.listing.records import find_records
from learner.pages.page import Page
from learner.pages.series.learning import MANY_PAGES
from learner.pages.series.texts import Texts
from learner.pages.shapes import Shape, likeness, shape_of
from learner.read.ad import Ad, Sighting
from learner.read.column_fits import CAPTIONS
from learner.read.reader import read
from learner.read.site_columns import SiteColumns
from learner.read.site_reader import SiteReader
from learner.read.wrappers import fits

logger = logging.getLogger(__name__)
TELLING_ADS = 30  # Enough of a page's records to tell whether it is a listing.
TELLING_FACTS, LEAST_FACTS = 3, 2
TELLING_PAGES = 5  # A list that is the main one on so many pages in a row is no box.
TWINS = 0.8  # The likeness in shape of two ads' pages, which a listing on the same template does not reach.
MAX_BOX = 4000  # Characters in records with a photo.
BOXED = 1 / 3  # So many pages with a list as a mere box, for each that it leads, show that it is one on all.


class PageAds(NamedTuple):
    ads: list[Ad]
    columns: SiteColumns


class TemplateReader:
    """Listing and detail pages may share a template, so each page is asked which it is.

    The answer depends on the sample and the page alone, so it is the same in whichever process reads the page.
    """

    def __init__(self, kb: KnowledgeBase, name: str, sample: list[Page]) -> None:
        self._site = site = SiteReader(kb, name)
        # Each listing is read by a reader of its own, until one in the sample has set the layout and the columns.
        self._of_listings: SiteReader | None = None
        self._reported: set[str] = set()
        # By a list's place, whether it is only a box on the ads' own pages.
        self._boxes: dict[str, bool] = {}
        self._places: dict[int, str] = {}
        self._listed = {_mark(sample[0]): self._listing(sample[0], sample)}
        taught = site.taught(DETAIL, sample[0])
        # Where taught wrappers work, they tell a detail page for far less than a search for records costs.
        self._telling = len(taught.wrappers) // 2 + 1 if taught and fits(taught, sample[0]) else None
        if not self._telling or self._listed[_mark(sample[0])]:
            self._listed |= {_mark(page): self._listing(page, sample) for page in sample[1:]}
        details = [page for page in sample if not self._listed.get(_mark(page))]
        self._template = site.study(details) if details else None
        self._shapes: list[Shape] = []
        rows = self._template.sample.rows if self._template and self._template.sample else []
        # So many facts tell an ad's page.
        self._facts = min(TELLING_FACTS, max(LEAST_FACTS, median_low(map(len, rows or [{}]))))
        listings = [page for page in sample if page not in details]
        if 2 * len(details) > len(sample) and all(map(self._has_own_facts, listings)):
            self._boxes |= {self._main_place(page): True for page in listings}
            self._listed, self._of_listings = dict.fromkeys(self._listed), None
            self._shapes = [shape_of(page) for page in details] if len(sample) >= MANY_PAGES else []
        self._report(site)

    def __call__(self, page: Page) -> PageAds:
        site, template, mark = self._site, self._template, _mark(page) if self._listed else 0
        ad = None
        if mark not in self._listed and template and (self._telling or self._has_twin(page)):
            ad = site.completed(Ad(), page, template)
            seen = ad.page or Sighting()
            hits = sum(bool(hit.text) for hit in seen.hits.values())
            if hits >= self._telling if self._telling else len(seen.cells) >= self._facts:
                return PageAds([ad], site.columns)
        if listing := self._listed.pop(mark) if mark in self._listed else self._listing(page):
            return listing
        if not template:
            site = SiteReader(site.kb, site.site)
            template = site.study([page])
            self._report(site)
        ad = ad or site.completed(Ad(), page, template)
        seen = ad.page or Sighting()
        has_facts = len(seen.cells) >= TELLING_FACTS and site.model.series.pages > 1
        is_plainly_an_ad = has_facts or any(hit.text for hit in seen.hits.values())
        return PageAds([ad] if is_plainly_an_ad or kind_of(page).may_be_an_ad else [], site.columns)

    def _has_twin(self, page: Page) -> bool:
        shape = shape_of(page) if self._shapes else frozenset()
        return any(likeness(shape, other) >= TWINS for other in self._shapes)

    def _has_own_facts(self, page: Page) -> bool:
        """Whether a page that passed for a listing shows, beside its list, what the ads' own pages do."""
        listing = self._listed[_mark(page)]
        if not listing or self._site.taught(LISTING, page) or next_page(page):
            return False
        listed = "\n".join(ad.card.text for ad in listing.ads)
        facts = self._site.model.series.shown(Texts(page)).values()
        return sum(fact not in listed for fact in facts) >= self._facts

    def _is_box(self, layout: ListLayout, length: int, page: Page, sample: Sequence[Page]) -> bool:
        """A list is judged by what else its page says, so a box of other ads may win on a page that says little."""
        if layout.where not in self._boxes and not self._of_listings and len(sample) > 1 and not next_page(page):
            always_leads = all(self._main_place(each) == layout.where for each in sample[:TELLING_PAGES])
            others = [] if always_leads else [each for each in sample if self._main_place(each) != layout.where]
            # A short search is small beside its page too, but a box is about as long on every page.
            least = max(2, length // 2)
            boxed = (each for each in others if _place_of(find_records(each, layout)[least:]) == layout.where)
            needed = max(2, ceil((len(sample) - len(others)) * BOXED))
            self._boxes[layout.where] = len(list(islice(boxed, needed))) == needed
        return self._boxes.get(layout.where, False)

    def _main_place(self, page: Page) -> str:
        if _mark(page) not in self._places:
            self._places[_mark(page)] = _place_of(find_records(page))
        return self._places[_mark(page)]

    def _listing(self, page: Page, sample: Sequence[Page] = ()) -> PageAds | None:
        site = self._of_listings or SiteReader(self._site.kb, self._site.site)
        taught = site.taught(DETAIL, page)
        if not site.taught(LISTING, page):
            place = self._places.get(_mark(page)) if sample and not self._of_listings and not site.selectors else None
            if place == "" or self._boxes.get(place or "") or (taught and fits(taught, page)):
                return None
        records, wrappers = site.listed(page, is_listing=False)
        if sample and not self._of_listings:
            self._places[_mark(page)] = _place_of(records)
        may_be_box = records and not wrappers and sum(len(r.text) for r in records if PHOTO in r.data) < MAX_BOX
        if may_be_box and (layout := records[0].layout) and self._is_box(layout, len(records), page, sample):
            return None
        ads = site.ads(page, records, wrappers)
        wrapped = sum(any(hit.text for n, hit in ad.card.hits.items() if n in wrappers) for ad in ads)
        if not ads or (wrapped < 2 and taught and fits(taught, page)) or not (wrapped or _are_ads(ads, site)):
            site.notes, site.failures = [], []
            return None
        self._report(site)
        if sample and records and not self._of_listings:
            site.model.layout, self._of_listings = records[0].layout, site
        page.forget_tree()  # A sample's pages are all held at once.
        return PageAds(ads, site.columns)

    def _report(self, site: SiteReader) -> None:
        for message in site.notes + site.failures:
            if message not in self._reported:
                self._reported.add(message)
                logger.warning("%s: %s", site.site or "these pages", message)


def _place_of(records: list[Record]) -> str:
    return records[0].layout.where if records and records[0].layout else ""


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
