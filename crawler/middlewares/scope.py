from scrapy import Request
from scrapy.exceptions import CloseSpider, IgnoreRequest

from crawler.component import Component
from crawler.run.failures import off_site
from learner.core.urls import site_of


class ScopeMiddleware(Component):
    """Refuses what is no web page of a start site. Redirects pass through here again, so they are held too."""

    def process_request(self, request: Request) -> None:
        if not (run := self.run):
            return
        if run.recorder.failed:
            raise CloseSpider("write_failed")
        if (scope := site_of(request.url)) not in run.scopes:
            raise IgnoreRequest(off_site(request.url))
        request.meta["download_slot"] = scope
        if login := run.logins.get(scope):
            scheme, header = login
            if request.url.startswith((f"{scheme}:", "https:")):
                request.headers["Authorization"] = header
