"""What all spiders share: the start sites, their pagers and their failures."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Self

from itemadapter import ItemAdapter
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from twisted.python.failure import Failure

from crawler.items import Listed
from crawler.run import failures, rendering
from crawler.run.run import Run, open_run
from crawler.store.identity import record_id
from learner.core.errors import UserError
from learner.core.urls import canonical, site_of, without_login
from learner.kb.domain import SiteKind
from learner.pages.listing.pager import next_page
from learner.pages.listing.records import Record, find_records
from learner.pages.page import Page

Output = Iterator[Listed | Request]
# Past its last page, many a pager repeats that page under ever higher numbers.
REPEATED_PAGES = 5
_RAN_OUT = ("finished", "robotstxt_denied")


class ListingSpider(Spider):
    source: ClassVar[SiteKind]
    default_kb: ClassVar[str | None] = None

    def __init__(self, run: Run | None = None, **arguments: Any) -> None:
        super().__init__()
        self.run = run or self.open_run(**arguments)
        self.scopes = self.run.scopes
        self._rendered = {site.url for site in self.run.sites if site.render}
        # By start URL: its listing pages, its ads, and how many pages in a row have brought no new one.
        self._visited: dict[str, set[str]] = defaultdict(set)
        self._seen: dict[str, set[str]] = defaultdict(set)
        self._repeats: Counter[str] = Counter()

    @classmethod
    def open_run(cls, kb: str | None = None, start: str | None = None, db: str | None = None, **_: Any) -> Run:
        return open_run(cls.source, kb or cls.default_kb, start, db)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if spider._rendered:
            rendering.enable(crawler.settings, spider._rendered)
        crawler.signals.connect(spider._item_failed, signals.item_error)
        crawler.signals.connect(spider._callback_failed, signals.spider_error)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        for site in self.run.sites:
            for request in self._listing(site.url, site.url, None):
                yield request

    def closed(self, reason: str) -> None:
        health = self.run.health
        # A limit that the user set is no failure, though the crawl is not complete.
        limited = reason.startswith("closespider_") or (reason in _RAN_OUT and self.settings.getint("DEPTH_LIMIT"))
        if reason not in _RAN_OUT and not limited and not self.run.recorder.failed:
            health.problems.append("the crawl was interrupted")
        for site in health.values():
            if limited and (site.awaited or reason not in _RAN_OUT):
                site.notes.append("stopped at a limit, so nothing is marked gone")
            elif site.awaited and reason in _RAN_OUT:
                site.failures["a link was dropped unfetched"] += site.awaited
        self.run.recorder.finish(reason in _RAN_OUT)

    def handle(self, start_url: str, page: Page, records: list[Record]) -> Output:
        """What to yield for the records of one listing page."""
        raise NotImplementedError

    def listing_ended(self, start_url: str) -> Output:
        """What to yield once no further listing page will come."""
        yield from ()

    def parse_listing(self, response: Response, start_url: str, layout: str | None) -> Output:
        following: list[Request] = []
        with self.blaming(start_url):
            page = self.page_of(response, start_url)
            records = find_records(page, layout)
            if not records and (cause := self._why_empty(page, start_url)):
                raise UserError(cause)
            known = len(self._seen[start_url])
            yield from self.handle(start_url, page, records)
            barren = len(self._seen[start_url]) == known
            self.run.health[start_url].barren_pages += barren
            self._repeats[start_url] = self._repeats[start_url] + 1 if barren else 0
            # A page without records does not end a listing that goes on after it.
            layout = records[0].layout if records else layout
            if layout and self._repeats[start_url] < REPEATED_PAGES and (url := next_page(page)):
                following = list(self._listing(without_login(url), start_url, layout))
        yield from following or self.listing_ended(start_url)

    def listing_failed(self, failure: Failure) -> Output:
        yield from self.listing_ended(self.note_failure(failure))

    def request(self, url: str, kind: str, parse: Callable[..., Output], failed: Any, **arguments: Any) -> Request:
        """Its callback begins with `page_of`, and its errback with `note_failure`. `kind` is listing or detail."""
        meta = {"kind": kind, "download_slot": site_of(url)}
        if arguments["start_url"] in self._rendered:
            meta |= rendering.request_meta(self.settings["USER_AGENT"])
        self.run.health[arguments["start_url"]].awaited += 1
        # Detail pages go first, so that few ads wait in memory.
        priority = int(kind == "detail")
        return Request(url, parse, errback=failed, cb_kwargs=arguments, meta=meta, dont_filter=True, priority=priority)

    def page_of(self, response: Response, start_url: str) -> Page:
        health, max_size = self.run.health[start_url], self.settings.getint("DOWNLOAD_MAXSIZE")
        health.awaited -= 1
        if not isinstance(response, TextResponse):
            raise UserError("not a web page")
        if start_url in self._rendered:
            # The browser follows redirects and builds the page by itself.
            if site_of(response.url) not in self.scopes:
                raise UserError(failures.off_site(response.url))
            if 0 < max_size < len(response.body):
                raise UserError(failures.too_large(max_size))
        health.pages += 1
        return Page(response.text, without_login(response.url))

    def note_failure(self, failure: Failure, *, dead_link: bool = False) -> str:
        """Count the failure against its site, and give that site's start URL."""
        start_url: str = failure.request.cb_kwargs["start_url"]  # type: ignore[attr-defined]
        health = self.run.health[start_url]
        health.awaited -= 1
        if dead_link:
            health.dead_links += 1
        elif not self.run.recorder.failed:
            health.failures[failures.cause_of(failure.value, self.settings.getint("DOWNLOAD_MAXSIZE"))] += 1
        return start_url

    @contextmanager
    def blaming(self, start_url: str) -> Iterator[None]:
        """A page that is refused counts against its site, and the crawl goes on."""
        try:
            yield
        except UserError as error:
            self._blame(start_url, error)

    def new_items(self, start_url: str, page: Page, records: list[Record]) -> Iterator[tuple[Listed, Record]]:
        """An item for each record that this run has not met yet."""
        site, seen = site_of(start_url), self._seen[start_url]
        others = [ids for url, ids in self._seen.items() if url != start_url and site_of(url) == site]
        for record in records:
            link = record.link and without_login(record.link)
            identity = record_id(site, link, record.cells if record.tabular else record.text)
            if identity in seen:
                continue
            seen.add(identity)
            if any(identity in ids for ids in others):
                self.run.health[start_url].shared += 1
                continue
            item = Listed(identity, self.source, site, start_url, link or page.url or start_url, record.text)
            item.listing, item.neighbours, item.linkless = page, records, not link
            yield item, record

    def _listing(self, url: str, start_url: str, layout: str | None) -> Iterator[Request]:
        visited, limit = self._visited[start_url], self.settings.getint("MAX_LISTING_PAGES")
        if site_of(url) not in self.scopes or canonical(url) in visited:
            return
        if 0 < limit <= len(visited):
            raise UserError(f"the pager goes on past the limit of {limit} pages (MAX_LISTING_PAGES)")
        visited.add(canonical(url))
        yield self.request(url, "listing", self.parse_listing, self.listing_failed, start_url=start_url, layout=layout)

    def _why_empty(self, page: Page, start_url: str) -> str | None:
        cause = failures.why_empty(page)
        if cause == failures.NEEDS_SCRIPTS and self._seen[start_url]:
            return None
        if cause == failures.NEEDS_SCRIPTS and start_url in self._rendered:
            return "empty in the browser too: if its scripts or data come from other hosts, list them in RENDER_HOSTS"
        return cause

    def _item_failed(self, item: Any, failure: Failure) -> None:
        self._blame(ItemAdapter(item)["start_url"], failure.value)

    def _callback_failed(self, failure: Failure, response: Response | Failure) -> None:
        self._blame(response.request.cb_kwargs["start_url"], failure.value)  # type: ignore[union-attr]

    def _blame(self, start_url: str, error: BaseException | None) -> None:
        cause = str(error) if isinstance(error, UserError) else f"a fault in framecrawl ({type(error).__name__})"
        self.run.health[start_url].failures[cause] += 1
