from scrapy import Request
from scrapy.exceptions import CloseSpider, IgnoreRequest

from crawler.addresses import scope_of
from crawler.failures import off_site
from crawler.middlewares.base import Middleware


class ScopeMiddleware(Middleware):
    """Refuses what is no web page of a start site. Redirects pass through here again, so they are held too."""

    def process_request(self, request: Request) -> None:
        if not (job := self.job):
            return
        if job.recorder.failed:
            raise CloseSpider("write_failed")
        if (scope := scope_of(request.url)) not in job.scopes:
            raise IgnoreRequest(off_site(request.url))
        request.meta["download_slot"] = scope
        if login := job.logins.get(scope):
            scheme, header = login
            if request.url.startswith((f"{scheme}:", "https:")):
                request.headers["Authorization"] = header
