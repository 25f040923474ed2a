"""Names, in a few words, why a page could not be had."""

from scrapy import exceptions
from scrapy.http import Response, TextResponse
from scrapy.spidermiddlewares.httperror import HttpError

from learner.core.errors import UserError
from learner.core.urls import site_of
from learner.pages.kinds import CHALLENGES, WALL_MARKS, Kind, is_challenge
from learner.pages.outline import text_of
from learner.pages.page import Page

FORBIDDEN = "Forbidden by robots.txt"  # In Scrapy's words.
BOT_WALL = "behind a bot wall, which framecrawl does not try to pass"
NEEDS_SCRIPTS = "empty without JavaScript: set render = true on this site in domain.toml"
HEAD_BYTES = 16_384
WHY_EMPTY = {Kind.WALL: BOT_WALL, Kind.SHELL: NEEDS_SCRIPTS, Kind.BLANK: "a listing page is blank"}
_NETWORK = {
    exceptions.DownloadConnectionRefusedError: "unreachable: connection refused",
    exceptions.CannotResolveHostError: "unreachable: no such host",
    exceptions.DownloadTimeoutError: "unreachable: timed out",
    exceptions.ResponseDataLossError: "the page was cut short",
    exceptions.DecompressionError: "the page could not be decompressed",
}
_STATUSES = {401: " (it needs a login)", 403: " (refused, perhaps by a bot wall)", 429: " (rate limited)"}


def cause_of(error: BaseException | None, max_size: int) -> str:
    """The same fault gives the same words on every page, so that it is counted and reported once."""
    if isinstance(error, HttpError):
        return f"HTTP {error.response.status}{_STATUSES.get(error.response.status, '')}"
    if known := next((cause for kind, cause in _NETWORK.items() if isinstance(error, kind)), None):
        return known
    # Scrapy and the browser tell these apart in their messages alone.
    message = " ".join(str(error).partition("\n")[0].split())
    if "max size" in message or "DOWNLOAD_MAXSIZE" in message:
        return too_large(max_size)
    if "max redirections" in message:
        return "a redirect loop"
    if isinstance(error, exceptions.IgnoreRequest | UserError):
        return message
    if "certificate" in message.lower() or "VerificationError" in message:
        return "unreachable: its certificate is not valid"
    return f"unreachable: {message.partition(' at http')[0][:200] or type(error).__name__}"


def too_large(max_size: int) -> str:
    return f"a page is larger than the limit of {max_size / 2**20:g} MB (DOWNLOAD_MAXSIZE)"


def off_site(url: str) -> str:
    return f"led off the site, to {site_of(url) or 'no web page'}"


def is_bot_wall(response: Response) -> bool:
    if b"Cf-Mitigated" in response.headers or b"X-Amzn-Waf-Action" in response.headers:
        return True
    if not isinstance(response, TextResponse):
        return False
    head = response.body[:HEAD_BYTES].decode("latin-1").lower()
    if response.status in (403, 429, 503) and WALL_MARKS.search(head):
        return True
    if not any(words in head for words in CHALLENGES):
        return False
    return is_challenge(text_of(Page(response.text).root).lower())
