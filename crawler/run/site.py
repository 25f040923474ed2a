"""One start URL's state in a run: what has been met, and which ads wait for the reader."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec.structs import replace

from crawler.run.health import USUAL_RUNS, SiteHealth
from crawler.run.known import KnownAds
from crawler.run.own_pages import PROPOSAL_PAGES, Met, OwnPages
from crawler.run.rota import Rota
from crawler.run.walk import FULL_PAGE, Step, Walk
from crawler.store.database import Table, timestamp
from crawler.store.gone import PART, WHOLE, Evidence
from crawler.store.identity import IS_FIRST, KEY, id_of_part
from crawler.store.layout import AD, LOOKED_AT, PAGE_AT, UNLISTED_AT, Row, ad_of, content_of
from crawler.store.memory import recall_model, stored_columns
from crawler.store.queries import runs_of
from learner.core.hashing import digest
from learner.core.secrets import Secrets
from learner.core.tokens import check_length
from learner.core.urls import site_of, without_login
from learner.kb.domain import Site
from learner.kb.folder import KnowledgeBase
from learner.kb.rejections import REJECTED
from learner.pages.kinds import Kind, kind_of
from learner.pages.listing.reach import stated_total
from learner.pages.page import Page
from learner.read.ad import Ad
from learner.read.reader import read
from learner.read.site_reader import SiteReader

FEW_RECORDS = 4
STOCK_RUNS = 3  # A listing that fails half way every night has shown its stock by then.
_HAS_FRAME = re.compile(r"(?i)<(?:!doctype|html|head|body)\b").search
_FIGURES = re.compile(r"\d+")


class RowItem(Row):
    """What a spider yields, and feeds export. `kept` are the columns that only the database gets."""

    kept: Row


class SiteRun:
    """`sites` are the ads known of each site, which this start URL shares with the run's others."""

    def __init__(
        self, site: Site, kb: KnowledgeBase, table: Table, sites: dict[str, KnownAds], secrets: Secrets
    ) -> None:
        self.entry, self.url, self.key, self.kind = site, site.url, site_of(site.url), site.kind
        self.kb, self.table, self.health, self.secrets = kb, table, SiteHealth(self.key), secrets
        model = recall_model(table, site.url)
        self.reader = SiteReader(kb, site.url, model, self._stored_texts)
        self.reader.columns = stored_columns(table, kb, self.key)
        self.known = sites.setdefault(self.key, KnownAds(table, self.key, model.links))
        model.links = self.known.rule
        if model.read_by[0] != (wrappers := self._digest_of_wrappers()):
            model.read_by = wrappers, timestamp()
        self.walk = Walk(site, model, secrets)
        self.pages = OwnPages(self.reader, self.known, self.health, self.walk.visited, self.add)
        self.rota = Rota(table, site.url, model.counters, model.read_by[1])
        # The last runs that walked the listing to its end.
        self.earlier = runs_of(table, site.url, USUAL_RUNS, f"(complete or reach > '') and source = '{self.kind}'")
        self.is_stock = not self.earlier and len(runs_of(table, site.url, STOCK_RUNS, "records")) < STOCK_RUNS
        self.seen: set[str] = set()  # The keys of the ads that the listing showed.
        # Listed ads whose rows are another start URL's, and stay so if it lists them too.
        self.lent: list[Met] = []
        self.ready: list[Met] = []
        self.has_asked_after_unlisted = False
        self._has_looked_again = False
        self._wordings: set[int] = set()  # Of the linkless ads met.
        self.read_at = 0.0

    def resume(self) -> None:
        """Spares the pages that the runs since the last finished one have read."""
        runs = runs_of(self.table, self.url, USUAL_RUNS)[1:]
        self.rota.fresh_since = min(
            (run["started_at"] for run in takewhile(lambda run: not run["reach"], runs)), default=""
        )

    def ads_on(self, page: Page) -> list[Ad]:
        model = self.reader.model
        is_first, usual = not self.seen, model.layout
        # Each night's first page is read afresh, in case of a redesign. A few records cannot speak for themselves.
        model.layout = None if is_first else usual
        records, wrappers = self.reader.listed(page)
        if not records and not is_first and not _HAS_FRAME(page.html):  # Bare cards, as a "more" button gets them.
            model.layout = None
            records, wrappers = self.reader.listed(page)
        model.layout = usual
        if is_first and usual and len(records) < FEW_RECORDS and not (records and records[0].layout == usual):
            familiar = self.reader.listed(page)
            if familiar[0] or kind_of(page) is Kind.EMPTY_SEARCH or stated_total(page, [], 0) == 0:
                records, wrappers = familiar
        model.layout = records[0].layout if records else usual
        readable = []
        for record in records:
            with self.health.blaming_a_page():
                check_length(record.text)
                readable.append(record)
        ads = self.reader.ads(page, readable, wrappers)
        for ad in ads:
            ad.link = ad.link and without_login(ad.link)
        return ads

    def unmet(self, ads: list[Ad], page: Page, looked_at: str = "") -> list[Met]:
        """Those that this start URL is to store, of the ads that it has not met in this run."""
        fresh: dict[str, Ad] = {}
        for key, ad in zip(self.known.keys_of(ads), ads, strict=True):
            if key not in self.seen:
                fresh.setdefault(key, ad)
        self.seen.update(fresh)
        self._wordings.update(_wording(ad) for ad in fresh.values() if not ad.link)
        rows, own = self.known.rows([key for key, ad in fresh.items() if ad.link]), []
        for key, ad in fresh.items():
            met = Met(key, ad.link or page.url or self.url, ad, looked_at or timestamp(), row := rows.get(key))
            if key in self.known.taken:
                continue
            if row and row["start_url"] != self.url and not row["gone_at"] and not row[UNLISTED_AT]:
                self.lent.append(met)
            else:
                own.append(met)
        return self.take_on(own)

    def second_look(self) -> list[Step]:
        """Where a missing ad has no page, or one that gave no answer last time, the listing is asked again."""
        if self._has_looked_again or not self.health.is_walked or self.walk.is_counted(len(self.seen)):
            return []
        self._has_looked_again = True
        last_run = self.earlier[0]["started_at"] if self.earlier else ""
        silent = self._stored(self.url, f"(linkless or (last_seen < ? and {UNLISTED_AT} is null))", last_run)
        is_missed = self.reach == WHOLE and any(key not in self.seen for key in silent)
        return self.walk.second_look() if is_missed else []

    def moved_up(self, ads: list[Ad]) -> list[Ad]:
        """Of a page that is read again. A linkless ad whose counter has ticked since must not pass for another."""
        last = max((n for n, ad in enumerate(ads) if not ad.link and _wording(ad) in self._wordings), default=-1)
        stored = self.known.rows(keys := self.known.keys_of(ads[: last + 1], adding=False))
        return [ad for n, ad in enumerate(ads) if n > last or ad.link or keys[n] in stored]

    def take_on(self, listed: list[Met]) -> list[Met]:
        """Each is told whether its page is due. One whose page would tell nothing new gets the stored one."""
        self.known.taken.update(met.id for met in listed)
        settled, taken = self.rota.settled([(met.ad, met.row) for met in listed if met.row]), []
        for met in listed:
            if met.row and met.row["id"] in settled:
                earlier = ad_of(met.row)
                taken.append(met._replace(ad=met.ad.with_page(earlier.page, earlier.html), is_due=False))
            else:
                taken.append(met._replace(is_due=bool(met.ad.link) and not self._is_complete(met.ad)))
        self.pages.due += sum(met.is_due for met in taken)
        return taken

    def unlisted(self, start_url: str) -> Iterator[Met]:
        """The stored ads of a start URL that tonight has not met, and whose pages are to be asked."""
        is_expected = start_url != self.url or self.reach == PART
        missing = [key for key in self._stored(start_url, "not linkless") if key not in self.known.taken]
        for key, row in self.known.rows(missing).items():
            if key not in self.seen and self.rota.is_due_unlisted(row, is_expected):
                ad = replace(ad_of(row), page=None, html=None, card_before=None)
                yield Met(key, row["url"], ad, timestamp(), row, is_listed=False, is_due=True)

    @property
    def reach(self) -> str:
        return PART if self.walk.part_seen(len(self.seen)) else WHOLE

    @property
    def shortfall(self) -> str | None:
        """Why the listing is not to be believed. If it has all that the site states, no page of it is missing."""
        return self.health.shortfall(len(self.seen), self.earlier, self.walk.is_counted(len(self.seen)))

    def evidence(self) -> Evidence:
        is_level = len(self.seen) >= FULL_PAGE and all(run["records"] == len(self.seen) for run in self.earlier)
        ended = self.pages.trusted_ends(is_whole=self.reach == WHOLE)
        is_counted, spared = self.walk.is_counted(len(self.seen)), self.seen | self.known.taken
        return Evidence(self.reach, is_counted, is_level, self.walk.may_be_capped, ended, spared)

    def add(self, met: Met) -> None:
        """An ad that has all that it will get tonight."""
        with self.health.blaming_a_page():
            check_length(met.ad.text)
            # An ad of which nothing is known yet waits for its page.
            if met.ad.page or (met.is_listed and (met.row or met.ad.card.text or met.ad.card.cells)):
                self.ready.append(met)

    @property
    def can_propose_fields(self) -> bool:
        """Cards alone will do where most have no page to wait for."""
        with_page = sum(met.ad.page is not None for met in self.ready)
        is_plenty = len(self.ready) >= PROPOSAL_PAGES and 2 * len(self.ready) > len(self.seen)
        return bool(self.ready) and (with_page >= PROPOSAL_PAGES or is_plenty or not self.health.awaited)

    def rows(self) -> Iterator[RowItem]:
        """Reads the ads that are ready."""
        ready, self.ready = self.ready, []
        ads = [met.ad.after(ad_of(met.row)) if met.row and not met.ad.page else met.ad for met in ready]
        for met, ad, records in zip(ready, ads, read(ads, self.reader.columns), strict=True):
            content, stored = content_of(ad), met.row or {}
            kept = {
                AD: content.pop(AD),
                LOOKED_AT: met.looked_at,
                PAGE_AT: met.page_at if met.page_at and met.ad.page else stored.get(PAGE_AT),
                UNLISTED_AT: None if met.is_listed else stored[UNLISTED_AT] or met.looked_at,
                "first_crawl": int(self.is_stock),
            }
            for place, units in enumerate(records):
                row = RowItem(id=id_of_part(met.id, place), source=self.kind, site=self.key, start_url=self.url)
                row.update(url=met.url, **self.table.layout.reading(units), **content)
                row.kept = kept
                yield row

    def _stored(self, start_url: str, condition: str, *parameters: str) -> Iterator[str]:
        """The keys of the ads that are not gone."""
        listed = f"start_url = ? and gone_at is null and source = ? and {condition} and {IS_FIRST}"
        sql = f"select {KEY} from {self.table.sql_name} where {listed}"
        return (key for (key,) in self.table.store.db.execute(sql, [start_url, self.kind, *parameters]))

    def _is_complete(self, ad: Ad) -> bool:
        """Whether it is a table row with every field, of a site where no selector might need its page."""
        if not ad.card.is_table_row or not self.kb.fields or self.reader.selectors:
            return False
        return len(self.reader.columns[ad.card.columns].read(ad.card.cells)) == len(self.kb.fields)

    def _digest_of_wrappers(self) -> str:
        taught = self.kb.taught_sites.get(self.key, {})
        wrappers = {kind: each.wrappers for kind, each in taught.items()} | {"": self.reader.selectors}
        tables = {
            kind: {n: [w.as_table() for w in some] for n, some in each.items()} for kind, each in wrappers.items()
        }
        return digest(tables, str(self.kb.model.files.get(REJECTED)))

    def _stored_texts(self, links: Sequence[str]) -> list[dict[str, str]]:
        stored = self.known.rows(keys := [self.known.key_at(link) or "" for link in links])
        return [{n: e["text"] for n, e in stored[key]["evidence"].items()} if key in stored else {} for key in keys]


def _wording(ad: Ad) -> int:
    return hash(_FIGURES.sub("", ad.card.text))
