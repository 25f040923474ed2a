from typing import Self, cast

from scrapy.crawler import Crawler

from crawler.run.run import Run


class Component:
    """A part that Scrapy builds for each crawl."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @property
    def run(self) -> Run | None:
        """None under a spider that is not ours, as in `scrapy fetch`."""
        return cast(Run | None, getattr(self.crawler.spider, "run", None))
