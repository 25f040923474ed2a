from crawler.items import Listed
from crawler.spiders.details import DetailReader, DetailSpider
from crawler.spiders.listing import Output
from learner.pages.listing.records import Record
from learner.pages.offers import OfferTemplate
from learner.pages.page import Page

MEMORY = "offer template"


class TextAdsSpider(DetailSpider):
    """Finds free-text ads, on the listing itself or behind its links."""

    name = "text_ads"
    source = "text"

    def handle(self, start_url: str, page: Page, records: list[Record]) -> Output:
        for item, record in self.new_items(start_url, page, records):
            yield from self.follow(item, record)

    def detail_reader(self, first: list[Listed]) -> DetailReader:
        # One host may have several start URLs, each with templates of its own.
        site, kind, store = first[0].site, f"{MEMORY} {first[0].start_url}", self.run.store
        pages = [item.page for item in first if item.page]
        template = OfferTemplate.from_json(store.recall(site, kind))
        remembered = template.layouts
        template.forget_redesigned(pages)
        template.learn(pages)

        def read(item: Listed) -> None:
            nonlocal remembered
            assert item.page
            offer = template.read(item.page)
            if offer.lines:
                item.text, item.html = offer.text, offer.html
            if template.layouts is not remembered:
                remembered = template.layouts
                store.remember(site, kind, template.as_json())

        return read
