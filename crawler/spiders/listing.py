"""The spiders only navigate: from each start URL along its pager, and from each card to its page."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, ClassVar, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from crawler.run import failures, rendering
from crawler.run.run import Run, open_run
from crawler.run.site import Met, RowItem, SiteRun
from learner.core.errors import UserError
from learner.core.urls import canonical, site_of, without_login
from learner.kb.domain import SiteKind
from learner.pages.listing.pager import next_page
from learner.pages.page import Page

Output = Iterator[RowItem | Request]
# Past its last page, many a pager repeats that page under ever higher numbers.
REPEATED_PAGES = 5
_RAN_OUT = ("finished", "robotstxt_denied")


class ListingSpider(Spider):
    kind: ClassVar[SiteKind]
    default_kb: ClassVar[str | None] = None
    _gathers: bool

    def __init__(self, run: Run | None = None, **arguments: Any) -> None:
        super().__init__()
        self.run = run or self.open_run(**arguments)

    @classmethod
    def open_run(cls, kb: str | None = None, start: str | None = None, db: str | None = None, **_: Any) -> Run:
        return open_run(cls.kind, kb or cls.default_kb, start, db)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if rendered := [site.url for site in spider.run.sites.values() if site.render]:
            rendering.enable(crawler.settings, rendered)
        # An ad that still waits when a crawl is cut short reaches the database, but would miss a feed.
        spider._gathers = not crawler.settings.getdict("FEEDS") and not crawler.settings.getint("CLOSESPIDER_ITEMCOUNT")
        crawler.signals.connect(spider._item_failed, signals.item_error)
        crawler.signals.connect(spider._callback_failed, signals.spider_error)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        for site in self.run.sites.values():
            for request in self._listing(site, site.url):
                yield request

    def closed(self, reason: str) -> None:
        # A limit that the user set is no failure, though the crawl is not complete.
        limited = reason.startswith("closespider_") or (reason in _RAN_OUT and self.settings.getint("DEPTH_LIMIT"))
        if reason not in _RAN_OUT and not limited and not self.run.recorder.failed:
            self.run.problems.append("the crawl was interrupted")
        for health in (site.health for site in self.run.sites.values()):
            if limited and (health.awaited or reason not in _RAN_OUT):
                health.notes.append("stopped at a limit, so nothing is marked gone")
            elif health.awaited and reason in _RAN_OUT:
                health.failures["a link was dropped unfetched"] += health.awaited
        self.run.finish(reason in _RAN_OUT)

    def parse_listing(self, response: Response, start_url: str) -> Output:
        site, requests = self.run.sites[start_url], list[Request]()
        with site.blaming():
            page = self._page_of(response, site)
            if not (ads := site.ads_on(page)) and (cause := _why_empty(page, site)):
                raise UserError(cause)
            others = [other for other in self.run.sites.values() if other.key == site.key and other is not site]
            for met in site.unmet(ads, page, others):
                if met.ad.link and site_of(met.url) in self.run.scopes and not site.is_complete(met.ad):
                    requests.append(self._request(site, met.url, self.parse_detail, met=met))
                else:
                    site.add(met)
            # A page without records does not end a listing that goes on after it.
            if site.seen and site.barren_pages < REPEATED_PAGES and (url := next_page(page)):
                requests += self._listing(site, without_login(url))
        yield from requests
        yield from self.run.rows(site, self._gathers)

    def parse_detail(self, response: Response, start_url: str, met: Met) -> Output:
        site, page = self.run.sites[start_url], None
        if isinstance(response, TextResponse) or not _says_plenty(met):
            with site.blaming():
                fetched = self._page_of(response, site)
                # A page that cannot be parsed is refused here, alone, and not with its template's whole sample.
                page = fetched if fetched.root is not None else None
        else:
            site.health.awaited -= 1
            site.health.note("some links lead to no web page")
        site.add(met, page)
        yield from self.run.rows(site, self._gathers)

    def failed(self, failure: Failure) -> Output:
        """An ad whose page cannot be had is stored from its card."""
        arguments, error = failure.request.cb_kwargs, failure.value  # type: ignore[attr-defined]
        site, met = self.run.sites[arguments["start_url"]], arguments.get("met")
        site.health.awaited -= 1
        if met and isinstance(error, HttpError) and error.response.status in (404, 410):
            site.health.dead_links += 1
        elif met and _says_plenty(met) and str(error) == failures.FORBIDDEN:
            site.health.note("robots.txt forbids some detail pages")
        elif not self.run.recorder.failed:
            site.health.failures[failures.cause_of(error, self.settings.getint("DOWNLOAD_MAXSIZE"))] += 1
        if met:
            site.add(met)
        yield from self.run.rows(site, self._gathers)

    def _listing(self, site: SiteRun, url: str) -> list[Request]:
        limit = self.settings.getint("MAX_LISTING_PAGES")
        if site_of(url) not in self.run.scopes or canonical(url) in site.visited:
            return []
        if 0 < limit <= len(site.visited):
            raise UserError(f"the pager goes on past the limit of {limit} pages (MAX_LISTING_PAGES)")
        site.visited.add(canonical(url))
        return [self._request(site, url, self.parse_listing)]

    def _request(self, site: SiteRun, url: str, parse: Callable[..., Output], **met: Met) -> Request:
        meta = {"kind": "detail" if met else "listing", "download_slot": site_of(url)}
        if site.render:
            meta |= rendering.request_meta(self.settings["USER_AGENT"])
        site.health.awaited += 1
        # Detail pages go first, so that few ads wait in memory.
        arguments, priority = {"start_url": site.url, **met}, len(met)
        return Request(
            url, parse, errback=self.failed, cb_kwargs=arguments, meta=meta, dont_filter=True, priority=priority
        )

    def _page_of(self, response: Response, site: SiteRun) -> Page:
        site.health.awaited -= 1
        if not isinstance(response, TextResponse):
            raise UserError("not a web page")
        if site.render:
            # The browser follows redirects and builds the page by itself.
            if site_of(response.url) not in self.run.scopes:
                raise UserError(failures.off_site(response.url))
            if 0 < (max_size := self.settings.getint("DOWNLOAD_MAXSIZE")) < len(response.body):
                raise UserError(failures.too_large(max_size))
        site.health.pages += 1
        return Page(response.text, without_login(response.url))

    def _item_failed(self, item: RowItem, failure: Failure) -> None:
        self._blame(item["start_url"], failure.value)

    def _callback_failed(self, failure: Failure, response: Response | Failure) -> None:
        self._blame(response.request.cb_kwargs["start_url"], failure.value)  # type: ignore[union-attr]

    def _blame(self, start_url: str, error: BaseException | None) -> None:
        cause = str(error) if isinstance(error, UserError) else f"a fault in framecrawl ({type(error).__name__})"
        self.run.sites[start_url].health.failures[cause] += 1


def _says_plenty(met: Met) -> bool:
    """Whether the card is more than a title, so that a page which can never be read is no alarm."""
    return len(met.ad.card.cells) > 1


def _why_empty(page: Page, site: SiteRun) -> str | None:
    cause = failures.why_empty(page)
    if cause == failures.NEEDS_SCRIPTS and site.seen:
        return None
    if cause == failures.NEEDS_SCRIPTS and site.render:
        return "empty in the browser too: if its scripts or data come from other hosts, list them in RENDER_HOSTS"
    return cause


class TextAdsSpider(ListingSpider):
    name, kind = "text_ads", "text"


class TabularSpider(ListingSpider):
    """Its rows also teach the knowledge base."""

    name, kind = "tabular", "tabular"


class TabularCarsSpider(TabularSpider):
    name, default_kb = "tabular_cars", "kb/cars"


class TabularRealEstateSpider(TabularSpider):
    name, default_kb = "tabular_realestate", "kb/realestate"
