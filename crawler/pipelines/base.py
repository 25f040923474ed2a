from typing import TYPE_CHECKING, cast

from crawler.component import Component
from crawler.job import Job

if TYPE_CHECKING:
    from crawler.spiders.listing import ListingSpider


class Pipeline(Component):
    @property
    def job(self) -> Job:
        return cast("ListingSpider", self.crawler.spider).job
