"""Reads one site's pages, for `extract` and for crawls alike.

Each field takes the first of: the user's selector, a taught wrapper, a name and value on the page, a wrapper
transferred from other sites, and the offer's text.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from learner.core.cells import read_cell
from learner.core.errors import UserError
from learner.core.fields import Field, Unit, Units
from learner.core.urls import site_of
from learner.kb.folder import KnowledgeBase
from learner.kb.taught_sites import DETAIL, LISTING, Taught, Wrappers, load_sites
from learner.pages.offers import OfferTemplate, learn_template
from learner.pages.page import Page
from learner.pages.series import Series, learn_series
from learner.pages.wrappers.profiles import Profile
from learner.pages.wrappers.repair import Stored
from learner.pages.wrappers.rows import read_rows
from learner.pages.wrappers.wrapper import Wrapper, first_value
from learner.read.columns import Columns
from learner.read.wrappers import CheckedWrappers, Memory, checked, checked_listing, taught_for, transferred

# Each record's link and units.
Records = list[tuple[str | None, Units]]
_NO_PLACEHOLDER = re.compile(r"\d|[^\W_].{15}").search


class SiteReader:
    """What the knowledge base and `domain.toml` say of one site."""

    def __init__(self, kb: KnowledgeBase, url: str) -> None:
        """`url` is any address on the site, or the name of a site without one."""
        self.kb, self.site = kb, _site_of(url)
        self.sites = load_sites(kb.model.files)
        self.fields = {each.name: each for each in kb.fields}
        # Of several entries for one host, the one with this very URL has the last word.
        entries = sorted((e for e in kb.domain.sites if _site_of(e.url) == self.site), key=lambda e: e.url == url)
        self.selectors = {n: [self._selector(n, text)] for entry in entries for n, text in entry.selectors.items()}
        self.unselected = [each for each in kb.fields if each.name not in self.selectors]

    def _selector(self, name: str, text: str) -> Wrapper:
        where = f"{self.kb.path}/domain.toml: the selector of {name} for {self.site}"
        if name not in self.fields:
            raise UserError(f"{where} names no field; there are {', '.join(self.fields)}")
        try:
            return Wrapper.from_selector(text)
        except UserError as error:
            raise UserError(f"{where}: {error}") from None

    def taught(self, kind: str, page: Page) -> Taught | None:
        return taught_for(self.sites, self.site, kind, page)

    def listing_wrappers(
        self, page: Page, stored: Mapping[str, Mapping[str, str]] | None = None, memory: Memory | None = None
    ) -> CheckedWrappers:
        taught = self.taught(LISTING, page)
        return (
            checked_listing(taught, self.unselected, page, stored or {}, memory or {}) if taught else CheckedWrappers()
        )

    def rows(self, page: Page, wrappers: Wrappers) -> Records:
        """The records that these wrappers and the user's selectors find on a listing page."""
        return [(row.link, self.typed(row.values)) for row in read_rows(page, wrappers | self.selectors) if row.values]

    def typed(self, values: Mapping[str, tuple[str, Wrapper]]) -> Units:
        known, units = self.kb.model.knowledge.values, Units()
        for name, (text, wrapper) in values.items():
            source = f"{'selector' if name in self.selectors else 'wrapper'} {wrapper.xpath}"
            field = self.fields[name]
            if field.type == "text" and not field.choices and _NO_PLACEHOLDER(text):
                # Titles and codes seldom recur, so tokenising them would only fill the tokeniser's caches.
                units[name] = Unit(text := " ".join(text.split()), text, source, 1.0)
            elif unit := read_cell(field, text, source, known.get(name)):
                units[name] = unit
        return units

    @cached_property
    def open_fields(self) -> list[Field]:
        """Those that the knowledge base knows from more than labelled pages, and so can read without a wrapper."""
        from_pages = {name for kinds in self.sites.values() for taught in kinds.values() for name in taught.profiles}
        return [each for each in self.kb.fields if each.name in self.framed or each.name not in from_pages]

    @cached_property
    def framed(self) -> set[str]:
        return {frame.field for frame in (*self.kb.model.frames, *self.kb.own_frames)}


class Facts(NamedTuple):
    """What a detail page states outside its prose. Fields in `reserved` are their wrappers' alone."""

    wrapped: Units
    stated: Units
    reserved: Collection[str]

    def over(self, prose: list[Units]) -> list[Units]:
        """The page's records, given those that its text offers."""
        first, *others = prose or [{}]
        automatic = {name: unit for name, unit in (first | self.stated).items() if name not in self.reserved}
        # A page with a table of facts is about one thing, whatever else its text mentions.
        return [automatic | self.wrapped, *([] if self.wrapped or len(self.stated) > 1 else others)]


class DetailReader:
    """Reads detail pages like those in `sample`. `settled` tells what had to be repaired."""

    def __init__(
        self, site: SiteReader, sample: Sequence[Page], stored: Stored = (), memory: Memory | None = None
    ) -> None:
        self.site, self._sample = site, sample
        fields = site.unselected
        taught = site.taught(DETAIL, sample[0])
        self.settled = (
            checked(site.sites, taught, fields, sample, stored, memory or {}) if taught else CheckedWrappers()
        )
        self._profiles = taught.profiles if taught else {}
        self._guessed = {} if taught else transferred(site.sites, fields, sample)
        self._wrappers = self.settled.wrappers | site.selectors
        self._open = [each for each in site.open_fields if each.name not in self._wrappers]
        self._reads_text = any(each.name in site.framed for each in self._open)

    def facts(self, page: Page, cells: Units | None = None) -> Facts:
        """`cells` stand in for the page's names and values, where those have been read already."""
        wrapped = self._found(self._wrappers, page)
        if cells is None:
            cells = self._pairs(page) if self._open else {}
        return Facts(wrapped, self._found(self._guessed, page) | cells, self._wrappers.keys())

    def text(self, page: Page) -> str:
        """The offer, if any field is left for the frames to find in it."""
        return self._template.read(page).text if self._reads_text else ""

    def _found(self, wrappers: Wrappers, page: Page) -> Units:
        values = {}
        for name, alternatives in wrappers.items():
            if value := first_value(alternatives, page):
                # A counted position gives a neighbour's value on a page that lacks a row.
                is_doubtful = name not in self.site.selectors and (value[1].counts or value[1] is not alternatives[0])
                if not is_doubtful or self._profiles.get(name, Profile([])).likeness.admits(value[0]):
                    values[name] = value
        return self.site.typed(values)

    def _pairs(self, page: Page) -> Units:
        units = self._pair_columns.read(self._series.read(page)) if self._pair_columns.of else {}
        return {name: replace(unit, source=unit.source.replace("column", "pair", 1)) for name, unit in units.items()}

    @cached_property
    def _series(self) -> Series:
        return learn_series(list(self._sample))

    @cached_property
    def _pair_columns(self) -> Columns:
        rows = [self._series.read(page) for page in self._sample]
        return Columns(self._open, rows, self.site.kb.model.knowledge)

    @cached_property
    def _template(self) -> OfferTemplate:
        return learn_template(self._sample)


def read_prose(kb: KnowledgeBase, texts: Sequence[str]) -> list[list[Units]]:
    """Many at once, which costs the frames far less. No text gives no records."""
    filled = [text for text in texts if text]
    readings = iter(kb.reader.read_many(filled) if filled else [])
    return [next(readings) if text else [] for text in texts]


def _site_of(url: str) -> str:
    return site_of(url) or url


def overlaid(records: Records, rows: Records) -> Records:
    """`records` with the units of the same record in `rows`, which win. They meet by link, else by position."""
    by_link = dict(rows)
    if len(by_link) == len(rows) and any(link in by_link for link, _ in records if link):
        return [(link, units | by_link.get(link, {})) for link, units in records]
    if len(records) == len(rows):
        return [(link, units | row) for (link, units), (_, row) in zip(records, rows, strict=True)]
    return records
