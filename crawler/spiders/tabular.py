from crawler.spiders.listing import ListingSpider, Output
from learner.pages.dom import Page
from learner.pages.records import Record


class TabularSpider(ListingSpider):
    """Harvests the rows of tabular sites, which the pipelines store and learn from."""

    name = "tabular"
    source = "tabular"

    def handle(self, start_url: str, page: Page, records: list[Record]) -> Output:
        records = [record for record in records if record.cells]
        table = [record.cells for record in records]
        for item, record in self.new_items(start_url, page, records):
            item.cells, item.table = record.cells, table
            yield item


class TabularCarsSpider(TabularSpider):
    name = "tabular_cars"
    default_kb = "kb/cars"


class TabularRealEstateSpider(TabularSpider):
    name = "tabular_realestate"
    default_kb = "kb/realestate"
