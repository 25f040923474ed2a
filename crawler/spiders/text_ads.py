from crawler.items import Listed
from crawler.spiders.details import DetailReader, DetailSpider
from crawler.spiders.listing import Output
from learner.pages.dom import Page
from learner.pages.offers import learn_template
from learner.pages.records import Record


class TextAdsSpider(DetailSpider):
    """Finds free-text ads, on the listing itself or behind its links."""

    name = "text_ads"
    source = "text"

    def handle(self, start_url: str, page: Page, records: list[Record]) -> Output:
        for item, record in self.new_items(start_url, page, records):
            yield from self.follow(item, record)

    def detail_reader(self, first: list[Listed]) -> DetailReader:
        template = learn_template([item.page for item in first if item.page])

        def read(item: Listed) -> None:
            assert item.page
            item.text = template.apply(item.page).text or item.text

        return read
