"""Does as a site asks, where Scrapy does not: `Crawl-delay`, `Retry-After`, and keeping out."""

from email.utils import mktime_tz, parsedate_tz
from time import monotonic, time

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from crawler.component import Component
from crawler.run.failures import BOT_WALL, cause_of, is_bot_wall

MAX_WAIT = 300  # Seconds. A site that asks for more is left for the next run.
UNSTATED_WAIT = 5  # After a 429 that names no time.
LEAST_DELAY = 0.01  # A slot with no delay never looks at its clock.


class MannersMiddleware(Component):
    """Waits in the site's download slot, so that other sites go on meanwhile."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._delays: dict[str, float] = {}
        self._closed: dict[str, str] = {}
        # Why the last try at a site's robots.txt failed.
        self._unreached: dict[str, str] = {}
        crawler.signals.connect(self._read_robots, signals.robots_parsed)
        crawler.signals.connect(self._after_download, signals.response_downloaded)

    def process_request(self, request: Request) -> None:
        unknown_rules = None if request.meta.get("is_robotstxt_request") else self._unreached.get(_site(request))
        if cause := self._closed.get(_site(request)) or unknown_rules:
            raise IgnoreRequest(cause)

    def process_exception(self, request: Request, exception: Exception) -> None:
        """RFC 9309: while the rules are unknown, nothing is allowed."""
        if request.meta.get("is_robotstxt_request"):
            self._unreached[_site(request)] = cause_of(exception, self.crawler.settings.getint("DOWNLOAD_MAXSIZE"))

    def process_response(self, request: Request, response: Response) -> Response:
        # A refused robots.txt forbids nothing.
        if (response.status >= 500 or not request.meta.get("is_robotstxt_request")) and is_bot_wall(response):
            self._close(_site(request), BOT_WALL)
            raise IgnoreRequest(BOT_WALL)
        return response

    def _read_robots(self, robotparser: RobotParser, request: Request, response: Response) -> None:
        self._unreached.pop(_site(request), None)
        delay = robotparser.crawl_delay(self.crawler.settings["ROBOTSTXT_USER_AGENT"]) or 0
        if response.status >= 500:
            self._closed[_site(request)] = f"unreachable: HTTP {response.status} at robots.txt"
        elif delay > MAX_WAIT:
            self._closed[_site(request)] = f"robots.txt asks for {delay:g} s between pages; the limit is {MAX_WAIT}"
        elif delay:
            self._delays[_site(request)] = delay
            self.crawler.signals.connect(self._before_download, signals.request_reached_downloader)

    def _before_download(self, request: Request) -> None:
        self._pace(_site(request), 0)

    def _after_download(self, request: Request, response: Response) -> None:
        """Runs after AutoThrottle has set the slot's delay, and before the slot's next request leaves."""
        self._pace(_site(request), retry_after(response))

    def _close(self, site: str, cause: str) -> None:
        """Also to the requests that have passed here already, and wait in the site's slot."""
        self._closed[site] = cause
        slot = self.crawler.engine.downloader.slots.get(site)
        while slot and slot.queue:
            slot.queue.popleft()[1].errback(IgnoreRequest(cause))

    def _pace(self, site: str, wait: float) -> None:
        if wait > MAX_WAIT:
            self._close(site, f"rate limited: the site asks to come back in {wait:.0f} s")
        elif (wait or site in self._delays) and (slot := self.crawler.engine.downloader.slots.get(site)):
            slot.delay, slot.jitter = max(slot.delay, self._delays.get(site, LEAST_DELAY)), 0
            if wait:
                slot.lastseen = max(slot.lastseen, monotonic() + wait)


def retry_after(response: Response) -> float:
    """The seconds that the response asks us to wait."""
    if response.status not in (429, 503):
        return 0
    asked = (response.headers.get("Retry-After") or b"").decode("latin-1").strip()
    if asked.isdecimal():
        return float(asked)
    if date := parsedate_tz(asked):
        # The site's clock may be wrong, or ours.
        sent = parsedate_tz((response.headers.get("Date") or b"").decode("latin-1"))
        return max(0, mktime_tz(date) - (mktime_tz(sent) if sent else time()))
    return UNSTATED_WAIT if response.status == 429 else 0


def _site(request: Request) -> str:
    return str(request.meta.get("download_slot"))
