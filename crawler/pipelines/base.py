from typing import TYPE_CHECKING, cast

from crawler.component import Component
from crawler.run.run import Run

if TYPE_CHECKING:
    from crawler.spiders.listing import ListingSpider


class Pipeline(Component):
    @property
    def run(self) -> Run:
        return cast("ListingSpider", self.crawler.spider).run
