from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from scrapy import Request
from scrapy.http import Response
from twisted.python.failure import Failure

from crawler.addresses import scope_of
from crawler.items import Listed
from crawler.spiders.listing import ListingSpider, Output
from learner.pages.dom import Page
from learner.pages.offers import Template, learn_template
from learner.pages.records import Record

TEMPLATE_PAGES = 12  # Detail pages that are held back to learn a site's template from.


@dataclass
class _Details:
    """One site's detail pages on their way."""

    awaited: int = 0
    listing_ended: bool = False
    held: list[tuple[Listed, Page]] = field(default_factory=list)
    template: Template | None = None


class TextAdsSpider(ListingSpider):
    """Finds free-text ads, on the listing itself or behind its links."""

    name = "text_ads"
    source = "text"

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._details: dict[str, _Details] = defaultdict(_Details)

    def handle(self, start_url: str, page: Page, records: list[Record]) -> Output:
        for item, record in self.new_items(start_url, page, records):
            if record.link and scope_of(record.link) in self.scopes:
                self._details[start_url].awaited += 1
                arguments = {"start_url": start_url, "item": item}
                yield Request(
                    record.link,
                    self.parse_ad,
                    errback=self.ad_failed,
                    cb_kwargs=arguments,
                    dont_filter=True,
                    priority=1,
                )
            else:
                yield item

    def listing_ended(self, start_url: str) -> Output:
        self._details[start_url].listing_ended = True
        yield from self._release(start_url)

    def parse_ad(self, response: Response, start_url: str, item: Listed) -> Output:
        self._details[start_url].awaited -= 1
        if page := self.page_of(response, start_url):
            self._details[start_url].held.append((item, page))
        yield from self._release(start_url)

    def ad_failed(self, failure: Failure) -> Output:
        start_url = self.note_failure(failure)
        self._details[start_url].awaited -= 1
        yield from self._release(start_url)

    def _release(self, start_url: str) -> Output:
        details = self._details[start_url]
        if not details.template:
            if len(details.held) < TEMPLATE_PAGES and (details.awaited or not details.listing_ended):
                return
            details.template = learn_template([page for _, page in details.held])
        held, details.held = details.held, []
        for item, page in held:
            item.text = details.template.apply(page).text or item.text
            yield item
