"""Conditional requests. Spiders see an unchanged page as if it had been downloaded again."""

import zlib
from collections import Counter
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse

from crawler.component import Component
from crawler.store.database import timestamp
from crawler.store.pages import KeptPage, trusted_copy, with_validators
from learner.core.urls import site_of

# How many pages of each start URL are kept for the user to mark, even if they cannot be asked for conditionally.
TO_MARK = {"listing": 1, "detail": 3}
SETTLED_SECONDS = 2  # `Last-Modified` counts whole seconds, so it would hide a second edit this soon after the first.


class ConditionalMiddleware(Component):
    """Always asks the site: a cache that answers by itself lets prices go stale."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._kept: Counter[tuple[str, str]] = Counter()

    @cached_property
    def _askable(self) -> set[str]:
        return with_validators(self.run.store, self.run.scopes) if self.run else set()

    def process_request(self, request: Request) -> None:
        if not self.run or "kind" not in request.meta or request.meta.get("playwright"):
            return
        # A redirect arrives with the headers of the request before it.
        if request.meta.pop("copy", None):
            request.headers.pop("If-None-Match", None)
            request.headers.pop("If-Modified-Since", None)
        url = self.run.sites[request.cb_kwargs["start_url"]].secrets.hidden(request.url)
        if url in self._askable and (copy := trusted_copy(self.run.store, url)) and (copy.etag or copy.modified):
            request.meta["copy"] = copy
            request.headers["If-None-Match" if copy.etag else "If-Modified-Since"] = copy.etag or copy.modified

    def process_response(self, request: Request, response: Response) -> Response:
        copy: KeptPage | None = request.meta.get("copy")
        if response.status == 304 and copy:
            return HtmlResponse(request.url, headers={"Content-Type": copy.content_type}, body=copy.content)
        if self.run and response.status == 200 and "kind" in request.meta and isinstance(response, TextResponse):
            etag, modified, kind = _header(response, "ETag"), _settled_date(response), self._kind_to_mark(request)
            if kind or copy or ((etag or modified) and not request.meta.get("playwright")):
                secrets = self.run.sites[request.cb_kwargs["start_url"]].secrets
                url, body = secrets.hidden(request.url), zlib.compress(secrets.hidden(response.body), 1)
                content_type = _header(response, "Content-Type") or "text/html"
                page = KeptPage(url, site_of(url), kind, etag, modified, content_type, timestamp(), body)
                self.run.recorder.add_page(page)
        return response

    def _kind_to_mark(self, request: Request) -> str | None:
        kind: str = request.meta["kind"]
        key = request.cb_kwargs["start_url"], kind
        self._kept[key] += 1
        return kind if self._kept[key] <= TO_MARK[kind] else None


def _header(response: Response, name: str) -> str | None:
    return (response.headers.get(name) or b"").decode("latin-1") or None


def _settled_date(response: Response) -> str | None:
    if not (modified := _header(response, "Last-Modified")):
        return None
    edited, sent = parsedate_tz(modified), parsedate_tz(_header(response, "Date") or "")
    return modified if edited and sent and mktime_tz(sent) - mktime_tz(edited) >= SETTLED_SECONDS else None
