"""Follows records to their detail pages, and holds the first few back until the site's template can be learned."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.addresses import scope_of
from crawler.items import Listed
from crawler.spiders.listing import ListingSpider, Output
from learner.pages.records import Record

TEMPLATE_PAGES = 12
# Completes an item from its `page`.
DetailReader = Callable[[Listed], None]


@dataclass
class _Details:
    """One site's detail pages on their way."""

    awaited: int = 0
    listing_ended: bool = False
    held: list[Listed] = field(default_factory=list)
    reader: DetailReader | None = None


class DetailSpider(ListingSpider):
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._details: dict[str, _Details] = defaultdict(_Details)

    def detail_reader(self, first: list[Listed]) -> DetailReader:
        """Called once a site, with its first items that have a `page`."""
        raise NotImplementedError

    def follow(self, item: Listed, record: Record) -> Output:
        """A request for the record's detail page, or the item as it is if there is none on this site."""
        if not record.link or scope_of(record.link) not in self.scopes:
            yield item
            return
        self._details[item.start_url].awaited += 1
        arguments = {"start_url": item.start_url, "item": item}
        yield Request(
            record.link,
            self.parse_detail,
            errback=self.detail_failed,
            cb_kwargs=arguments,
            dont_filter=True,
            priority=1,
        )

    def listing_ended(self, start_url: str) -> Output:
        self._details[start_url].listing_ended = True
        yield from self._release(start_url)

    def parse_detail(self, response: Response, start_url: str, item: Listed) -> Output:
        self._details[start_url].awaited -= 1
        if page := self.page_of(response, start_url):
            item.page = page
            self._details[start_url].held.append(item)
        yield from self._release(start_url)

    def detail_failed(self, failure: Failure) -> Output:
        start_url = self.note_failure(failure)
        self._details[start_url].awaited -= 1
        yield from self._release(start_url)

    def _release(self, start_url: str) -> Iterator[Listed]:
        details = self._details[start_url]
        more_to_come = details.awaited or not details.listing_ended
        if not details.held or (not details.reader and len(details.held) < TEMPLATE_PAGES and more_to_come):
            return
        if not details.reader:
            sample = [item.page for item in details.held if item.page]
            for item in details.held:
                item.sample = sample
            details.reader = self.detail_reader(details.held)
        held, details.held = details.held, []
        for item in held:
            details.reader(item)
            yield item
