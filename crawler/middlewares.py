"""Downloader middlewares."""

from typing import Self, cast

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from crawler.addresses import scope_of, site_of
from crawler.samples import is_sample, sample_page


class OffSiteError(IgnoreRequest):
    pass


class ScopeMiddleware:
    """Refuses what is no web page of a start site. Redirects pass through here again, so they are held too."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def process_request(self, request: Request) -> None:
        scopes = cast(set[str] | None, getattr(self.crawler.spider, "scopes", None))
        if scopes is not None and scope_of(request.url) not in scopes:
            raise OffSiteError(f"led off the site, to {site_of(request.url) or 'no web page'}")


class SampleMiddleware:
    """Answers for the sample sites from the package, so that they need no network."""

    def process_request(self, request: Request) -> Response | None:
        if not is_sample(site_of(request.url)):
            return None
        body = sample_page(request.url)
        return HtmlResponse(request.url, status=200 if body else 404, body=body or b"", encoding="utf-8")
