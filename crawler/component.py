from typing import Self

from scrapy.crawler import Crawler


class Component:
    """A part that Scrapy builds for each crawl."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
