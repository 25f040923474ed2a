"""What all spiders share: the start sites, their pagers and their failures."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, ClassVar

from scrapy import Request, Spider
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from crawler.addresses import canonical, record_id, scope_of, site_of
from crawler.items import Listed
from crawler.job import Job, open_job
from learner.domain import Source
from learner.pages.dom import Page
from learner.pages.pager import next_page
from learner.pages.records import Record, find_records

Output = Iterator[Listed | Request]


class ListingSpider(Spider):
    source: ClassVar[Source]
    default_kb: ClassVar[str | None] = None

    def __init__(self, job: Job | None = None, **arguments: Any) -> None:
        super().__init__()
        self.job = job or self.open_job(**arguments)
        self.scopes = {scope_of(site.url) for site in self.job.sites}
        self._visited: set[tuple[str, str]] = set()
        self._seen: set[str] = set()

    @classmethod
    def open_job(cls, kb: str | None = None, start: str | None = None, db: str | None = None, **_: Any) -> Job:
        return open_job(cls.source, kb or cls.default_kb, start, db)

    async def start(self) -> AsyncIterator[Request]:
        for site in self.job.sites:
            for request in self._listing(site.url, site.url, None):
                yield request

    def handle(self, start_url: str, page: Page, records: list[Record]) -> Output:
        """What to yield for the records of one listing page."""
        raise NotImplementedError

    def listing_ended(self, start_url: str) -> Output:
        """What to yield once no further listing page will come."""
        yield from ()

    def parse_listing(self, response: Response, start_url: str, layout: str | None) -> Output:
        following: list[Request] = []
        if page := self.page_of(response, start_url):
            records = find_records(page, layout)
            yield from self.handle(start_url, page, records)
            if records and (url := next_page(page)) and scope_of(url) in self.scopes:
                following = list(self._listing(url, start_url, records[0].layout))
        yield from following or self.listing_ended(start_url)

    def listing_failed(self, failure: Failure) -> Output:
        yield from self.listing_ended(self.note_failure(failure))

    def page_of(self, response: Response, start_url: str) -> Page | None:
        health = self.job.health[start_url]
        if not isinstance(response, TextResponse):
            health.failures["not a web page"] += 1
            return None
        health.pages += 1
        return Page(response.text, response.url)

    def note_failure(self, failure: Failure) -> str:
        """Count the failure against its site, and give that site's start URL."""
        start_url: str = failure.request.cb_kwargs["start_url"]  # type: ignore[attr-defined]
        self.job.health[start_url].failures[_cause(failure.value)] += 1
        return start_url

    def new_items(self, start_url: str, page: Page, records: list[Record]) -> Iterator[tuple[Listed, Record]]:
        """An item for each record that this run has not met yet."""
        site = site_of(start_url)
        for record in records:
            identity = record_id(site, record.link, record.cells or record.text)
            if identity not in self._seen:
                self._seen.add(identity)
                url = record.link or page.url or start_url
                item = Listed(identity, self.source, site, start_url, url, record.text)
                item.listing, item.linkless = page, not record.link
                yield item, record

    def _listing(self, url: str, start_url: str, layout: str | None) -> Iterator[Request]:
        if (visit := (start_url, canonical(url))) not in self._visited:
            self._visited.add(visit)
            arguments = {"start_url": start_url, "layout": layout}
            yield Request(url, self.parse_listing, errback=self.listing_failed, cb_kwargs=arguments, dont_filter=True)


def _cause(error: BaseException | None) -> str:
    if isinstance(error, HttpError):
        return f"HTTP {error.response.status}"
    if isinstance(error, IgnoreRequest):
        return str(error)
    return f"unreachable: {' '.join(str(error).split()) or type(error).__name__}"
