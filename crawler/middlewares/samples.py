from scrapy import Request
from scrapy.http import HtmlResponse, Response

from crawler.samples import is_sample, sample_page
from learner.core.urls import site_of


class SampleMiddleware:
    """Answers for the sample sites from the package, so that they need no network."""

    def process_request(self, request: Request) -> Response | None:
        if not is_sample(site_of(request.url)):
            return None
        body = sample_page(request.url)
        return HtmlResponse(request.url, status=200 if body else 404, body=body or b"", encoding="utf-8")
