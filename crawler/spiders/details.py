"""Follows records to their detail pages, and holds the first few back until the site's template can be learned."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError
from twisted.python.failure import Failure

from crawler.items import Listed
from crawler.run.failures import FORBIDDEN
from crawler.spiders.listing import ListingSpider, Output
from learner.core.urls import site_of
from learner.pages.listing.records import Record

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
    template_pages = TEMPLATE_PAGES

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._details: dict[str, _Details] = defaultdict(_Details)

    def detail_reader(self, first: list[Listed]) -> DetailReader:
        """Called once a site, with its first items that have a `page`."""
        raise NotImplementedError

    def follow(self, item: Listed, record: Record) -> Output:
        """A request for the record's detail page, or the item as it is if there is none on this site."""
        if not record.link or site_of(record.link) not in self.scopes:
            yield item
            return
        self._details[item.start_url].awaited += 1
        yield self.request(
            item.url, "detail", self.parse_detail, self.detail_failed, start_url=item.start_url, item=item
        )

    def listing_ended(self, start_url: str) -> Output:
        self._details[start_url].listing_ended = True
        yield from self._release(start_url)

    def parse_detail(self, response: Response, start_url: str, item: Listed) -> Output:
        if item.cells and not isinstance(response, TextResponse):
            yield from self._without_page(item, "some links lead to no web page")
            return
        details = self._details[start_url]
        details.awaited -= 1
        with self.blaming(start_url):
            page = self.page_of(response, start_url)
            if not details.reader:
                # A page that cannot be parsed is refused here, alone, and not with the whole sample.
                _ = page.root
            item.page = page
            details.held.append(item)
        if not item.page:
            self.run.recorder.add_unread(item.id)
        yield from self._release(start_url)

    def detail_failed(self, failure: Failure) -> Output:
        item, error = failure.request.cb_kwargs["item"], failure.value  # type: ignore[attr-defined]
        if item.cells and str(error) == FORBIDDEN:
            yield from self._without_page(item, "robots.txt forbids some detail pages")
            return
        is_dead = isinstance(error, HttpError) and error.response.status in (404, 410)
        self.note_failure(failure, dead_link=is_dead)
        if is_dead and item.cells and not self.run.table.get(item.id):
            yield from self._from_card(item)
        else:
            self.run.recorder.add_unread(item.id)
            self._details[item.start_url].awaited -= 1
            yield from self._release(item.start_url)

    def _without_page(self, item: Listed, reason: str) -> Output:
        """A table row whose page will never be readable is a record all the same."""
        health = self.run.health[item.start_url]
        health.awaited -= 1
        if reason not in health.notes:
            health.notes.append(reason)
        yield from self._from_card(item)

    def _from_card(self, item: Listed) -> Output:
        self._details[item.start_url].awaited -= 1
        yield item
        yield from self._release(item.start_url)

    def _release(self, start_url: str) -> Iterator[Listed]:
        details = self._details[start_url]
        more_to_come = details.awaited or not details.listing_ended
        if not details.held or (not details.reader and len(details.held) < self.template_pages and more_to_come):
            return
        held, details.held = details.held, []
        if not details.reader:
            sample, ids = [item.page for item in held if item.page], [item.id for item in held]
            for item in held:
                item.sample, item.sample_ids = sample, ids
            with self.blaming(start_url):
                details.reader = self.detail_reader(held)
        for item in held:
            with self.blaming(start_url):
                if details.reader is not None:
                    details.reader(item)
                    yield item
