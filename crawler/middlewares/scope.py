from ipaddress import ip_address
from urllib.parse import urlsplit

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response

from crawler.component import Component
from crawler.run.access import Access
from crawler.run.failures import off_site
from learner.core.urls import site_of


class ScopeMiddleware(Component):
    """Refuses what is no web page of a start site. Redirects pass through here again, so they are held too."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._given_cookies: set[str] = set()

    def process_request(self, request: Request) -> None:
        if not (run := self.run):
            return
        if run.recorder.failed:
            raise CloseSpider("write_failed")
        # A redirect arrives with the headers of the request before it, which may have been another site's.
        for name in request.meta.pop("own_headers", ()):
            request.headers.pop(name, None)
        scope, is_robots = site_of(request.url), request.meta.get("is_robotstxt_request")
        if is_robots and (earlier := request.meta.get("redirect_urls")):
            # RFC 9309: the rules count for the site that was asked, wherever it keeps them.
            if not scope or (_is_local(request.url) and not _is_local(earlier[0])):
                raise IgnoreRequest(off_site(request.url))
        elif scope in run.scopes:
            request.meta["download_slot"] = scope
        else:
            raise IgnoreRequest(off_site(request.url))
        if access := run.accesses.get(scope):
            self._let_in(request, scope, access)

    def process_response(self, request: Request, response: Response) -> Response:
        if request.cookies:
            self._given_cookies.add(urlsplit(request.url).netloc)
        return response

    def _let_in(self, request: Request, site: str, access: Access) -> None:
        if request.meta.pop("own_proxy", None):
            del request.meta["proxy"]
        if access.proxy:
            request.meta.update(proxy=access.proxy, own_proxy=True)
        # Hosts that differ only in their port would share a jar.
        request.meta["cookiejar"] = site
        if not (access.headers or access.cookies) or not access.is_safe_for(request.url):
            return
        request.headers.update(access.headers)
        request.meta["own_headers"] = list(access.headers)
        # Only until they are in the jar, since the site may renew them.
        if access.cookies and urlsplit(request.url).netloc not in self._given_cookies:
            request.cookies = [{"name": name, "value": value, "path": "/"} for name, value in access.cookies.items()]


def _is_local(url: str) -> bool:
    """Whether the address itself shows that it is on no public host."""
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        return not ip_address(host).is_global
    except ValueError:
        last = host.rpartition(".")[2]
        return last == host or not last[:1].isalpha() or last in ("localhost", "local", "internal")
