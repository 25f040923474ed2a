from typing import TYPE_CHECKING, Self, cast

from scrapy.crawler import Crawler

from crawler.job import Job

if TYPE_CHECKING:
    from crawler.spiders.listing import ListingSpider


class Pipeline:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def job(self) -> Job:
        return cast("ListingSpider", self.crawler.spider).job
