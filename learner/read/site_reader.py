"""One site's pages to ads, for crawls and `extract` alike."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from msgspec.structs import replace

from learner.core.errors import UserError
from learner.core.fields import Cells, Field, Source
from learner.core.folding import plain
from learner.core.locales import parse_locale
from learner.core.tokens import check_length
from learner.core.urls import site_of
from learner.kb.folder import KnowledgeBase
from learner.kb.taught_sites import DETAIL, LISTING, Taught, Wrappers
from learner.pages.listing.cards import TITLE
from learner.pages.listing.data_plan import DataPlan
from learner.pages.listing.embedded import is_embedded
from learner.pages.listing.record import PHOTO, UNSEEN, Record
from learner.pages.listing.records import find_records
from learner.pages.listing.unseen import own_captions
from learner.pages.locale import locale_of
from learner.pages.offers.template import OfferTemplate
from learner.pages.outline import text_of
from learner.pages.page import Page
from learner.pages.series.learning import MANY_PAGES, learn_series
from learner.pages.series.texts import Texts
from learner.pages.wrappers.opening import Opening
from learner.pages.wrappers.profiles import Profile
from learner.pages.wrappers.rows import WrappedRecord, read_rows
from learner.pages.wrappers.wrapper import Wrapper
from learner.read.ad import Ad, Hit, Sighting
from learner.read.deals import note_deals
from learner.read.headers import header_match
from learner.read.rejected import rejected_on_cards, rejected_on_page
from learner.read.site_columns import SiteColumns
from learner.read.site_model import SiteModel
from learner.read.wrappers import CheckedWrappers, check_details, check_listing, taught_for, transferred

SAMPLE_PAGES = 12  # Of one template.

# Given ads' links, the words from which each field's stored value was read.
History = Callable[[Sequence[str]], list[dict[str, str]]]


@dataclass
class _Sample:
    """The first rows of cards or of facts. Their columns read any later page that brings no new name."""

    rows: list[Cells]
    names: set[str]
    key: str
    is_headed: bool


@dataclass
class DetailTemplate:
    """How the detail pages of one template are read."""

    wrappers: Wrappers
    transferred: Wrappers
    profiles: Mapping[str, Profile]
    reads_facts: bool
    reads_text: bool
    sample: _Sample | None = None
    # A heading or a photo that different ads' pages share is the site's.
    usual: frozenset[str] = frozenset()
    # Set where wrappers are all that reads its pages.
    opening: Opening | None = None


class SiteReader:
    """`url` is any address on the site, or the name of a site without one.

    With a `history`, as in a crawl, wrappers are checked against it once, and an ad holds even what no field needs.
    `notes` and `failures` tell of wrappers that had to be repaired.
    """

    def __init__(
        self, kb: KnowledgeBase, url: str, model: SiteModel | None = None, history: History | None = None
    ) -> None:
        self.kb, self.site, self.model, self._history = kb, site_of(url) or url, model or SiteModel(), history
        self.columns, self.notes, self.failures = SiteColumns(kb), list[str](), list[str]()
        # Of several entries for one site, the one with this very URL has the last word.
        entries = sorted((e for e in kb.domain.sites if site_of(e.url) == self.site), key=lambda e: e.url == url)
        self.selectors = {n: [self._selector(n, text)] for entry in entries for n, text in entry.selectors.items()}
        self.model.locale = next((entry.locale for entry in reversed(entries) if entry.locale), self.model.locale)
        self.has_learned = False
        self._first_cards: _Sample | None = None
        self._data_plan = DataPlan()
        self._checked: dict[int, Wrappers] = {}

    @property
    def _unselected(self) -> list[Field]:
        return [each for each in self.kb.fields if each.name not in self.selectors]

    def taught(self, kind: str, page: Page) -> Taught | None:
        return taught_for(self.kb.taught_sites, self.site, kind, page)

    def listed(self, page: Page, *, is_listing: bool = True) -> tuple[list[Record], Wrappers]:
        """The records of what may be a listing page, and the wrappers that read it."""
        records = find_records(page, self.model.layout, data=self._data_plan, is_listing=is_listing)
        if records and not self.model.locale:
            self._locate(page, " ".join(record.text for record in records[:SAMPLE_PAGES]))
        if not (taught := self.taught(LISTING, page)):
            return records, {}
        links = [record.link for record in records if record.link]
        return records, self._wrappers(LISTING, taught, links, partial(check_listing, page, links))

    def ads(self, page: Page, records: list[Record], wrappers: Wrappers) -> list[Ad]:
        """An ad for each record, with what wrappers and selectors find in its place, or in a place of their own."""
        found = [row for row in read_rows(page, wrappers | self.selectors) if row.values]
        is_taught = any(row.values.keys() & wrappers.keys() for row in found)
        matched, strays = _matched(records, found)
        if is_taught and (len(found) > 1 or not records):
            if len(matched) < len(strays):  # The page's main list is not the one that was taught.
                records, matched, strays = [], {}, found
            matched |= dict(enumerate(strays, len(records)))
            records = records + [
                Record(" | ".join(text for text, _ in r.values.values()), None, r.link) for r in strays
            ]
        reserved = (wrappers if is_taught else {}) | self.selectors
        ads = self.cards(records)
        note_deals(self.kb.fields, page, ads)
        for number, ad in enumerate(ads if reserved else ()):
            ad.card.hits = self._hits(reserved, matched[number].values if number in matched else {})
        return rejected_on_cards(self.kb, ads)

    def cards(self, records: Sequence[Record]) -> list[Ad]:
        # An entry that is nothing but a link has its words for a title, unless all say the same.
        are_titles = len({record.text for record in records}) > len(records) / 2
        rows = [r.cells or ({TITLE: r.text} if are_titles and r.link and _is_title(r.text) else {}) for r in records]
        key, read = "", {PHOTO}
        if filled := [row | record.data for record, row in zip(records, rows, strict=True) if row]:
            is_headed = records[0].tabular and not is_embedded(records[0].layout)
            if not (first := self._first_cards):
                first = self._first_cards = self._sample(filled, Source.CARD, is_headed)
                if self.kb.fields:
                    self._data_plan = self._data_plan.narrowed(self.columns[first.key].headers)
            key = self._widened(first, filled, Source.CARD) if self._has_news(first, filled) else first.key
            read |= self.columns[key].headers
        # The rest of a site's data may be bulky, personal, and new at each visit.
        kept = ({name: text for name, text in record.data.items() if name in read} for record in records)
        return [
            Ad(Sighting(r.text, row, key if row else "", {}, r.tabular, data), link=r.link, locale=self.model.locale)
            for r, row, data in zip(records, rows, kept, strict=True)
        ]

    def study(self, pages: Sequence[Page], links: Sequence[str] = ()) -> DetailTemplate:
        """Learns from a few detail pages of one template. `links` are those of their ads."""
        kb, fields, model = self.kb, self._unselected, self.model
        wrappers, self.has_learned = {}, True
        if not model.locale:
            self._locate(pages[0], " ".join(text_of(each) for each in islice(pages[0].body.iter("h1", "p"), 20)))
        if taught := self.taught(DETAIL, pages[0]):
            wrappers = self._wrappers(DETAIL, taught, links, partial(check_details, kb.taught_sites, fields, pages))
        unwrapped = {each.name for each in kb.readable_fields} - wrappers.keys() - self.selectors.keys()
        template = DetailTemplate(
            wrappers | self.selectors,
            {} if taught else transferred(kb.taught_sites, fields, pages),
            taught.profiles if taught else {},
            reads_facts=bool(self._history or unwrapped),
            reads_text=bool(self._history or unwrapped & kb.framed),
        )
        if template.reads_facts:
            # A few pages would add only what chance makes them share, unless they are of a new template.
            if len(pages) >= min(MANY_PAGES, model.series.pages + 1) or not model.series.shown(Texts(pages[0])):
                model.series.absorb(learn_series(pages))
            template.sample = self._sample([model.series.read(page) for page in pages], Source.FACTS)
            shown = Counter(text for page in pages for text in own_captions(page).values())
            template.usual = frozenset(text for text, count in shown.items() if count > max(1, len(pages) // 2))
        if template.reads_text:
            offers = OfferTemplate(model.offers)
            offers.forget_redesigned(pages)
            offers.learn(pages)
            model.offers = offers.layouts
        elif not template.reads_facts and len(pages) >= SAMPLE_PAGES:
            template.opening = Opening(template.transferred | template.wrappers, pages[0])
        return template

    def completed(self, ad: Ad, page: Page, template: DetailTemplate) -> Ad:
        """The ad with what its own page shows."""
        seen, html = Sighting(hits=self.hits_on(page, template)), None
        if template.reads_facts:
            seen.data = {name: text for name, text in own_captions(page).items() if text not in template.usual}
        if (sample := template.sample) and (cells := self.model.series.read(page)):
            # Pages have all sorts of rare facts, so only one that may be a field's is worth new columns.
            is_new = any(map(self._names_a_field, cells.keys() - sample.names))
            seen.cells, seen.columns = cells, self._widened(sample, [cells], Source.FACTS) if is_new else sample.key
        if template.reads_text and (offer := OfferTemplate(self.model.offers).apply(page)).lines:
            seen.text, html = offer.text, offer.html if self._history else None
            check_length(seen.text)
        return replace(ad.with_page(seen, html), locale=self.model.locale)

    def hits_on(self, page: Page, template: DetailTemplate) -> dict[str, Hit]:
        wrappers, values = template.transferred | template.wrappers, {}
        for name, (text, wrapper) in (template.opening or Opening(wrappers)).values(page).items():
            # A counted position gives a neighbour's value on a page that lacks a row.
            is_doubtful = name not in self.selectors and (wrapper.counts or wrapper is not wrappers[name][0])
            if not is_doubtful or template.profiles.get(name, Profile([])).likeness.admits(text):
                values[name] = text, wrapper
        return self._hits(template.wrappers, values) | rejected_on_page(self.kb, page)

    def _hits(self, reserved: Wrappers, values: Mapping[str, tuple[str, Wrapper]]) -> dict[str, Hit]:
        """A `reserved` field is its wrapper's alone, so it has a hit even where that finds nothing."""
        hits = {}
        for name in (*reserved, *(name for name in values if name not in reserved)):
            text, wrapper = values.get(name) or ("", reserved[name][0])
            source = Source.SELECTOR if name in self.selectors else Source.WRAPPER
            hits[name] = Hit(source if name in reserved else Source.TRANSFER, f"{source} {wrapper.xpath}", text)
        return hits

    def _wrappers(self, kind: str, taught: Taught, links: Sequence[str], check: Callable[..., None]) -> Wrappers:
        if id(taught) in self._checked:
            return self._checked[id(taught)]
        repairs = self.model.repairs.get(kind, {})
        outcome = CheckedWrappers.recalled(taught, self._unselected, repairs)
        stored = self._history(links) if self._history and repairs else []
        check(outcome, taught, list(map(outcome.evidence, stored)))
        self.notes += outcome.notes
        self.failures += outcome.failures
        if self._history:
            self.has_learned = True
            self.model.repairs[kind], self._checked[id(taught)] = outcome.repairs, outcome.wrappers
        return outcome.wrappers

    def _locate(self, page: Page, text: str) -> None:
        self.model.locale, self.has_learned = str(locale_of(page, text)), True

    def _sample(self, rows: list[Cells], source: Source, is_headed: bool = True) -> _Sample:
        key = self.columns.key_for(rows, source, self.model.locale, is_headed=is_headed)
        return _Sample(rows, set(_names(rows)), key, is_headed)

    def _has_news(self, first: _Sample, rows: list[Cells]) -> bool:
        """Data has all sorts of rare keys, so only a new one that names a field is worth new columns."""
        new = set(_names(rows)) - first.names
        return any(not name.startswith(UNSEEN) or self._names_a_field(name) for name in new)

    def _names_a_field(self, name: str) -> bool:
        languages = parse_locale(self.model.locale).languages
        return any(header_match(each.in_languages(languages), name) for each in self.kb.fields)

    def _widened(self, first: _Sample, rows: list[Cells], source: Source) -> str:
        """The key for rows with new names. It depends on them and on the first rows alone, not on those between."""
        names = set(_names(rows))
        is_alike = 2 * len(names & first.names) >= min(len(names), len(first.names))
        return self._sample(first.rows * is_alike + rows, source, first.is_headed).key

    def _selector(self, name: str, text: str) -> Wrapper:
        where = f"{self.kb.path}/domain.toml: the selector of {name} for {self.site}"
        if name not in self.kb.field_named:
            raise UserError(f"{where} names no field; there are {', '.join(self.kb.field_named)}")
        try:
            return Wrapper.from_selector(text)
        except UserError as error:
            raise UserError(f"{where}: {error}") from None


def _is_title(text: str) -> bool:
    """One line, and no whole ad with its clauses."""
    return "\n" not in text and text.count(", ") < 3


def _names(rows: list[Cells]) -> Iterable[str]:
    return (name for row in rows for name in row)


def _matched(records: list[Record], rows: list[WrappedRecord]) -> tuple[dict[int, WrappedRecord], list[WrappedRecord]]:
    """Rows by the number of their record, and those that have none. They meet by link, by position or by words."""
    by_link = {record.link: number for number, record in enumerate(records) if record.link}
    if len(rows) == len(records) and by_link.keys().isdisjoint(row.link for row in rows):
        return dict(enumerate(rows)), []
    matched, strays = dict[int, WrappedRecord](), []
    texts = [plain(record.text) for record in records] if rows else []
    for row in sorted(rows, key=lambda row: row.link not in by_link):  # A link is surer than words.
        values = [plain(text) for text, _ in row.values.values()]
        likely = (n for n, text in enumerate(texts) if n not in matched and all(value in text for value in values))
        showing = (n for n in likely if row.is_shown_in(records[n].text))
        number = by_link.get(row.link or "")
        if number is None or number in matched:
            number = next(showing, None)
        if number is not None:
            matched[number] = row
        elif row.link not in by_link and (row.link or not any(r.link and row.is_shown_in(r.text) for r in records)):
            strays.append(row)  # Any other is a second value of a record, as where a card shows its price twice.
    return matched, strays
