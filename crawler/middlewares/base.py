from typing import Self, cast

from scrapy.crawler import Crawler

from crawler.job import Job


class Middleware:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def job(self) -> Job | None:
        """None under a spider that is not ours, as in `scrapy fetch`."""
        return cast(Job | None, getattr(self.crawler.spider, "job", None))
