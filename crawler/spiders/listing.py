"""The spiders only navigate: from each start URL along its pager, and from each card to its page."""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, ClassVar, Self

from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.settings import BaseSettings
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure
from w3lib.url import safe_url_string

from crawler.logs import censor
from crawler.run import failures, rendering
from crawler.run.own_pages import LinkFault, Met
from crawler.run.run import Run, open_run
from crawler.run.site import RowItem, SiteRun
from crawler.run.walk import Step, Way
from crawler.store.database import timestamp
from learner.core.decoding import decode_page
from learner.core.errors import UserError
from learner.core.urls import site_of, without_login
from learner.kb.domain import SiteKind
from learner.pages.kinds import Kind, kind_of
from learner.pages.page import Page, without_fragment
from learner.read.ad import Ad

Output = Iterator[RowItem | Request]
PROMOTED = 3  # A last page with so few ads may have none that did not stand on top already.
DAY_SECONDS = 86_400
_RAN_OUT = ("finished", "robotstxt_denied")


class ListingSpider(Spider):
    kind: ClassVar[SiteKind]
    default_kb: ClassVar[str | None] = None
    _has_listeners: bool

    def __init__(self, run: Run | None = None, **arguments: Any) -> None:
        super().__init__()
        self.run = run or self.open_run(**arguments)

    @classmethod
    def open_run(cls, kb: str | None = None, start: str | None = None, db: str | None = None, **_: Any) -> Run:
        return open_run(cls.kind, kb or cls.default_kb, start, db)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if rendered := [site.url for site in spider.run.sites.values() if site.entry.render]:
            rendering.enable(crawler.settings, rendered, spider.run.accesses)
        censor(spider.run.without_secrets)
        if crawler.settings["JOBDIR"]:
            # The database is the job's state. A stored queue would hold ads that tonight's listing has not shown.
            crawler.settings.set("JOBDIR", None, "cmdline")
            for site in spider.run.sites.values():
                site.resume()
        spider._has_listeners = _wants_items(crawler.settings)
        if not any(crawler.settings.getint(name) for name in ("DEPTH_LIMIT", "DEPTH_PRIORITY")):
            crawler.settings["SPIDER_MIDDLEWARES"]["scrapy.spidermiddlewares.depth.DepthMiddleware"] = None
        crawler.signals.connect(spider._item_failed, signals.item_error)
        crawler.signals.connect(spider._callback_failed, signals.spider_error)
        return spider

    async def start(self) -> AsyncIterator[Request]:
        for site in self.run.sites.values():
            for request in self._listing(site, site.walk.start):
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

    def parse_listing(self, response: Response, start_url: str, step: Step) -> Output:
        site, requests = self.run.sites[start_url], list[Request]()
        site.health.awaited -= 1
        with site.health.blaming():
            try:
                page = self._page_of(response, site)
                turned = (Page(site.secrets.hidden(html), page.url) for html in rendering.turned_pages(response.meta))
                ads = [ad for each in (*turned, page) for ad in site.ads_on(each)]
            except UserError:
                if step.way is not Way.GUESS:
                    raise
                page, ads = Page(""), []
            if step.way is Way.GUESS and not _brings_new_ads(site, ads):
                steps = site.walk.after_failure(step, is_empty=not ads)
            else:
                if not ads and step.way is Way.LINK and (cause := _why_empty(page, site)):
                    raise UserError(cause)
                _encode_links(ads, response)
                ads = site.moved_up(ads) if step.way is Way.RETURN else ads
                before = len(site.seen)
                for met in site.unmet(ads, page, _asked_at(response)):
                    requests += self._ad(site, met)
                new = len(site.seen) - before
                is_barren = not new and not 0 < len(ads) <= PROMOTED and page.syntax != "sitemap"
                site.health.barren_pages += is_barren and step.way is Way.LINK
                steps = site.walk.after(step, page, [ad.card.text for ad in ads], new, len(site.seen))
                site.health.says_empty |= site.walk.totals == [0]
            for following in steps:
                requests += self._listing(site, following._replace(url=_encoded(following.url, response)))
        yield from requests
        yield from self._then(site)

    def parse_detail(self, response: Response, start_url: str, met: Met) -> Output:
        site, page = self.run.sites[start_url], None
        site.health.awaited -= 1
        if not isinstance(response, TextResponse) and (_says_plenty(met) or not met.is_listed):
            site.health.note("some links lead to no web page")
        else:
            with site.health.blaming_a_page():
                page = self._page_of(response, site)
        if page:
            site.pages.take(met._replace(page_at=_asked_at(response)), page)
        else:
            site.add(met)
        yield from self._then(site)

    def failed(self, failure: Failure) -> Output:
        """An ad whose page cannot be had is stored from its card."""
        arguments, error = failure.request.cb_kwargs, failure.value  # type: ignore[attr-defined]
        site, met, step = self.run.sites[arguments["start_url"]], arguments.get("met"), arguments.get("step")
        site.health.awaited -= 1
        cause = site.secrets.hidden(failures.cause_of(error, self.settings.getint("DOWNLOAD_MAXSIZE")))
        is_missing = isinstance(error, HttpError) and error.response.status in (404, 410)
        if met and is_missing:
            site.pages.note(met, LinkFault.MISSING)
        elif met and not met.is_listed:
            pass  # Its silence is no alarm.
        elif met and _says_plenty(met) and cause == failures.FORBIDDEN:
            site.health.note("robots.txt forbids some detail pages")
        elif met:
            site.health.fail_page(cause)
        elif step.way is Way.RETURN or (step.way is Way.NUMBER and is_missing) or _is_wrong_guess(step, error):
            for following in site.walk.after_failure(step, is_missing):
                yield from self._listing(site, following)
        elif not self.run.recorder.failed:
            site.health.failures[cause] += 1
        if met:
            site.add(met)
        yield from self._then(site)

    def _then(self, site: SiteRun) -> Output:
        """What is due now that a response has been dealt with."""
        touched = {site.url: site}
        for step in site.second_look() if not site.health.awaited else ():
            yield from self._listing(site, step)
        for each, met in list(self.run.left_over(site.key)) if not site.health.awaited else ():
            touched[each.url] = each
            yield from self._ad(each, met)
        for each in touched.values():
            for row in self.run.rows(each, gather=not self._has_listeners):
                if self._has_listeners:
                    yield row
                else:
                    self.run.recorder.add_row(row)

    def _ad(self, site: SiteRun, met: Met) -> list[Request]:
        # Only a browser can follow a script's route.
        is_reachable = site.entry.render or without_fragment(met.url) == met.url.partition("#")[0]
        if met.is_due and is_reachable and site_of(met.url) in self.run.scopes:
            return [self._request(site, met.url, self.parse_detail, "detail", met=met)]
        site.add(met)
        return []

    def _listing(self, site: SiteRun, step: Step) -> list[Request]:
        limit = self.settings.getint("MAX_LISTING_PAGES")
        if site_of(step.url) not in self.run.scopes or not site.walk.is_untried(step):
            return []
        if 0 < limit < len(site.walk.visited) and step.way is not Way.GUESS:
            raise UserError(f"the pager goes on past the limit of {limit} pages (MAX_LISTING_PAGES)")
        return [self._request(site, step.url, self.parse_listing, "listing", step=step)]

    def _request(self, site: SiteRun, url: str, parse: Callable[..., Output], kind: str, **subject: Any) -> Request:
        meta: dict[str, Any] = {"kind": kind, "download_slot": site_of(url)}
        if site.entry.render:
            unfold = "step" in subject and subject["step"].way is Way.LINK and not site.entry.pages
            meta |= rendering.request_meta(url, self.run.accesses[site.key], self.settings, unfold=unfold)
        site.health.awaited += 1
        # Detail pages go first, so that few ads wait in memory.
        arguments, priority = {"start_url": site.url, **subject}, int(kind == "detail")
        url = site.secrets.revealed(url) if site_of(url) == site.key else url
        return Request(
            url, parse, errback=self.failed, cb_kwargs=arguments, meta=meta, dont_filter=True, priority=priority
        )

    def _page_of(self, response: Response, site: SiteRun) -> Page:
        if not isinstance(response, TextResponse):
            raise UserError("not a web page")
        if site.entry.render:
            # The browser follows redirects and builds the page by itself.
            if site_of(response.url) not in self.run.scopes:
                raise UserError(failures.off_site(response.url))
            if 0 < (max_size := self.settings.getint("DOWNLOAD_MAXSIZE")) < len(response.body):
                raise UserError(failures.too_large(max_size))
        site.health.pages += 1
        html = response.text if site.entry.render else _text_of(response)
        return Page(site.secrets.hidden(html), site.secrets.hidden(without_login(response.url)))

    def _item_failed(self, item: RowItem, failure: Failure) -> None:
        self._blame(item["start_url"], failure.value)

    def _callback_failed(self, failure: Failure, response: Response | Failure) -> None:
        self._blame(response.request.cb_kwargs["start_url"], failure.value)  # type: ignore[union-attr]

    def _blame(self, start_url: str, error: BaseException | None) -> None:
        cause = str(error) if isinstance(error, UserError) else f"a fault in framecrawl ({type(error).__name__})"
        self.run.sites[start_url].health.failures[cause] += 1


def _wants_items(settings: BaseSettings) -> bool:
    """Whether anything but the database does. If not, rows wait for each other, and skip Scrapy's item machinery."""
    kinds = map(settings.getdict, ("ITEM_PIPELINES", "SPIDER_MIDDLEWARES", "EXTENSIONS"))
    added = [part for kind in kinds for part, order in kind.items() if order is not None]
    is_extended = added != ["crawler.pipelines.store.StorePipeline"]
    return is_extended or any(settings[name] for name in ("FEEDS", "CLOSESPIDER_ITEMCOUNT"))


def _asked_at(response: Response) -> str:
    """A slow answer shows the site as it was when it was asked."""
    return timestamp(response.meta.get("download_latency", 0) / DAY_SECONDS)


def _text_of(response: TextResponse) -> str:
    return decode_page(response.body, (response.headers.get("Content-Type") or b"").decode("latin-1"))


def _encoded(url: str, response: Response) -> str:
    """As a browser sends it: a query goes in the charset of the page that it stands on."""
    charset = getattr(response, "encoding", "utf-8")
    return url if url.isascii() or charset.startswith("utf") else safe_url_string(url, charset)


def _encode_links(ads: list[Ad], response: Response) -> None:
    for ad in ads:
        ad.link = ad.link and _encoded(ad.link, response)


def _brings_new_ads(site: SiteRun, ads: list[Ad]) -> bool:
    """And not just the first page again, with other promoted ads, or other places and tokens in its links."""
    return 2 * sum(key not in site.seen for key in site.known.keys_of(ads, adding=False)) > len(ads)


def _is_wrong_guess(step: Step, error: BaseException | None) -> bool:
    return step.way is Way.GUESS and (isinstance(error, HttpError) or str(error) == failures.FORBIDDEN)


def _says_plenty(met: Met) -> bool:
    """Whether the card is more than a title, so that a page which can never be read is no alarm."""
    return len(met.ad.card.cells) > 1


def _why_empty(page: Page, site: SiteRun) -> str | None:
    cause = failures.WHY_EMPTY.get(kind := kind_of(page))
    site.health.says_empty |= kind is Kind.EMPTY_SEARCH
    if cause == failures.NEEDS_SCRIPTS and site.seen:
        return None
    if cause == failures.NEEDS_SCRIPTS and site.entry.render:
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
