"""One start URL's state in a run: what has been met, which pages wait for their template, which ads for the reader."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from crawler.run.health import SiteHealth
from crawler.store.database import Table
from crawler.store.identity import id_of_part, record_id
from crawler.store.layout import AD, Row, ad_of, content_of
from crawler.store.memory import recall_model, stored_columns
from learner.core.errors import UserError
from learner.core.tokens import check_length
from learner.core.urls import site_of, without_login
from learner.kb.domain import Site
from learner.kb.folder import KnowledgeBase
from learner.pages.page import Page
from learner.pages.shapes import Shapes
from learner.read.ad import Ad
from learner.read.reader import read
from learner.read.site_reader import SAMPLE_PAGES, DetailTemplate, SiteReader

PROPOSAL_PAGES = 40  # A new domain's fields are proposed only once, so from enough pages to meet the optional rows.


class Met(NamedTuple):
    """An ad on a listing page. `url` is its link, else that page."""

    id: str
    url: str
    ad: Ad


class RowItem(Row):
    """What a spider yields, and feeds export. `kept` are the columns that only the database gets."""

    kept: Row


class SiteRun:
    def __init__(self, site: Site, kb: KnowledgeBase, table: Table) -> None:
        self.url, self.key, self.render, self.kind = site.url, site_of(site.url), site.render, site.kind
        self.kb, self.table, self.health = kb, table, SiteHealth(site_of(site.url))
        self.reader = SiteReader(kb, site.url, recall_model(table, site.url), self._stored_texts)
        self.reader.model.layout, self.reader.columns = None, stored_columns(table, kb, self.key)
        # Listing pages and ads met, and how many pages in a row have brought no new ad.
        self.visited, self.seen, self.barren_pages = set[str](), set[str](), 0
        self.ready: list[Met] = []
        self._shapes = Shapes()
        self._templates: dict[int, DetailTemplate] = {}
        self._held: dict[int, list[tuple[Met, Page]]] = defaultdict(list)

    def ads_on(self, page: Page) -> list[Ad]:
        records, wrappers = self.reader.listed(page)
        self.reader.model.layout = records[0].layout if records else self.reader.model.layout
        return self.reader.ads(page, records, wrappers)

    def unmet(self, ads: list[Ad], page: Page, others: Sequence["SiteRun"]) -> list[Met]:
        """Those that neither this start URL nor any of the site's `others` has met in this run."""
        known, found = len(self.seen), []
        for ad in ads:
            ad.link = ad.link and without_login(ad.link)
            identity = record_id(self.key, ad.link, ad.card.cells if ad.card.is_table_row else ad.card.text)
            if identity not in self.seen:
                if any(identity in other.seen for other in others):
                    self.health.shared += 1
                else:
                    found.append(Met(identity, ad.link or page.url or self.url, ad))
                self.seen.add(identity)
        is_barren = len(self.seen) == known
        self.health.barren_pages += is_barren
        self.barren_pages = self.barren_pages + 1 if is_barren else 0
        return found

    def is_complete(self, ad: Ad) -> bool:
        """Whether it is a table row with every field, of a site where no selector might need its page."""
        if not ad.card.is_table_row or not self.kb.fields or self.reader.selectors:
            return False
        return len(self.reader.columns[ad.card.columns].read(ad.card.cells)) == len(self.kb.fields)

    def add(self, met: Met, page: Page | None = None) -> None:
        """A template's first pages are held back until there are enough to learn it from."""
        if page is None:
            with self.blaming():
                check_length(met.ad.text)
                self.ready.append(met)
        elif template := self._templates.get(number := self._shapes.place(page)):
            self._complete(met, page, template)
        else:
            self._held[number].append((met, page))
            if len(self._held[number]) >= (SAMPLE_PAGES if self.kb.fields else PROPOSAL_PAGES):
                self._study(number)

    def release(self) -> None:
        """Once no more pages will come. Wrappers are checked on the first template, so that is the commonest."""
        for number in sorted(self._held, key=lambda number: -len(self._held[number])):
            self._study(number)

    @property
    def can_propose_fields(self) -> bool:
        """Cards alone will do where most have no page to wait for."""
        with_page = sum(met.ad.page is not None for met in self.ready)
        is_plenty = len(self.ready) >= PROPOSAL_PAGES and 2 * len(self.ready) > len(self.seen)
        return bool(self.ready) and (with_page >= PROPOSAL_PAGES or is_plenty or not self.health.awaited)

    def rows(self) -> Iterator[RowItem]:
        """Reads the ads that are ready."""
        ready, self.ready = self.ready, []
        stored = self._stored([met.id for met in ready if met.ad.link])
        ads = [met.ad.after(ad_of(stored[met.id])) if met.id in stored else met.ad for met in ready]
        for met, ad, records in zip(ready, ads, read(ads, self.reader.columns), strict=True):
            content = content_of(ad)
            kept = {AD: content.pop(AD)}
            for place, units in enumerate(records):
                row = RowItem(id=id_of_part(met.id, place), source=self.kind, site=self.key, start_url=self.url)
                row.update(url=met.url, **self.table.layout.reading(units), **content)
                row.kept = kept
                yield row

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """A page that is refused counts against its site, and the crawl goes on."""
        try:
            yield
        except UserError as error:
            self.health.failures[str(error)] += 1

    def _study(self, number: int) -> None:
        held = self._held.pop(number)
        template = self.reader.study([page for _, page in held], [met.url for met, _ in held])
        self._templates[number] = template
        for met, page in held:
            self._complete(met, page, template)

    def _complete(self, met: Met, page: Page, template: DetailTemplate) -> None:
        with self.blaming():
            met = met._replace(ad=self.reader.completed(met.ad, page, template))
        self.add(met)

    def _stored(self, keys: list[str]) -> dict[str, Row]:
        return {row["alias"] or row["id"]: row for row in self.table.known_as(keys)} if keys else {}

    def _stored_texts(self, links: Sequence[str]) -> list[dict[str, str]]:
        stored = self._stored(keys := [record_id(self.key, link, None) for link in links])
        return [{n: e["text"] for n, e in stored[key]["evidence"].items()} if key in stored else {} for key in keys]
