"""Sites with `render = true` are fetched by Chromium, through scrapy-playwright."""

import os
import shutil
import string
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from scrapy.settings import BaseSettings

from crawler.run.access import Access
from learner.core.errors import UserError
from learner.core.urls import site_of, without_login
from learner.pages.listing.pager import next_page
from learner.pages.listing.reach import label_of, script_pager
from learner.pages.page import Page as Source

if TYPE_CHECKING:
    from playwright.async_api import Page, Request

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET_WITHIN_MS = 10_000  # A page that polls its server never falls quiet.
OPEN_PAGES = 4
AFTER_SCROLL_MS = 1500
REWORDED_LINES = 2  # A caption and the button. Where more are lost, the list has been replaced.
STILL_MS = 300  # For which a page that has changed must stay as it is.
_HOST_CHARS = string.ascii_lowercase + string.digits + ".-_"
_TEXT = "document.body.innerText"
_CLICK = """([tag, label]) => [...document.querySelectorAll(tag)].findLast(control =>
    [control.textContent, control.value, control.ariaLabel].some(text => text?.trim().split(/\\s+/).join(" ") === label)
)?.click()"""


def find_browser() -> str:
    if not find_spec("scrapy_playwright"):
        raise UserError('render = true needs an extra: pip install "framecrawl[render]"')
    if not (browser := next(filter(None, map(shutil.which, BROWSERS)), None)):
        raise UserError("render = true needs Chromium, and there is none on PATH")
    return browser


def enable(settings: BaseSettings, start_urls: list[str], accesses: Mapping[str, Access]) -> None:
    handler = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
    proxies = [access.proxy for url in start_urls if (access := accesses[site_of(url)]).proxy]
    rules = _resolver_rules([*start_urls, *proxies], settings.getlist("RENDER_HOSTS"))
    launch = {
        "executable_path": find_browser(),
        "args": [f"--host-resolver-rules={rules}", "--no-proxy-server"],
        # Chromium has no sandbox for root.
        "chromium_sandbox": os.name != "posix" or os.geteuid() != 0,
    }
    browsing = {
        "DOWNLOAD_HANDLERS": settings.getdict("DOWNLOAD_HANDLERS") | {"http": handler, "https": handler},
        "PLAYWRIGHT_LAUNCH_OPTIONS": launch | settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS"),
        "PLAYWRIGHT_ABORT_REQUEST": _is_needless,
        "PLAYWRIGHT_PROCESS_REQUEST_HEADERS": lambda **request: _headers(accesses, **request),
        "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": OPEN_PAGES,
        "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": settings.getfloat("DOWNLOAD_TIMEOUT") * 1000,
    }
    settings.setdict(browsing, "cmdline")


def request_meta(url: str, access: Access, settings: BaseSettings, *, unfold: bool) -> dict[str, Any]:
    """With `unfold`, the page's "more" or "next" is clicked for as long as that shows something new."""
    from scrapy_playwright.page import PageMethod

    parts = urlsplit(url)
    cookies = [
        {"name": name, "value": value, "url": f"{access.scheme}://{parts.netloc}/"}
        for name, value in access.cookies.items()
    ]
    context: dict[str, Any] = {
        "user_agent": settings["USER_AGENT"],
        "service_workers": "block",
        "accept_downloads": False,
        "storage_state": {"cookies": cookies},
    }
    if access.proxy:
        context["proxy"] = _proxy(access.proxy, (*_hosts(url), *settings.getlist("RENDER_HOSTS")))
    methods = [PageMethod(_settle)]
    if unfold:
        methods.append(PageMethod(_unfold, settings.getfloat("DOWNLOAD_DELAY"), settings.getint("MAX_LISTING_PAGES")))
    return {
        "playwright": True,
        "playwright_context": site_of(url),
        "playwright_context_kwargs": context,
        "playwright_page_methods": methods,
    }


def turned_pages(meta: Mapping[str, Any]) -> list[str]:
    """The HTML of the pages that a click on "next" replaced, before the one that the response holds."""
    return [html for method in meta.get("playwright_page_methods", ()) for html in method.result or ()]


async def _headers(accesses: Mapping[str, Access], *, playwright_request: "Request", **_: Any) -> dict[str, str]:
    """A site's own scripts get its login too."""
    headers, access = await playwright_request.all_headers(), accesses.get(site_of(playwright_request.url))
    own = access.headers if access and access.is_safe_for(playwright_request.url) else {}
    return headers | {name.lower(): value for name, value in own.items()}


def _hosts(url: str) -> tuple[str, str]:
    host = (urlsplit(url).hostname or "").removeprefix("www.").encode("idna").decode()
    return host, f"www.{host}"


def _resolver_rules(urls: Iterable[str], more_hosts: list[str]) -> str:
    """No other host resolves. Unlike Playwright's routes, this holds redirects and web sockets too."""
    rules = []
    for url in urls:
        ports = [port] if (port := urlsplit(url).port) else [80, 443]
        rules += [f"MAP {name}:{port} {name}:{port}" for name in _hosts(url) for port in ports]
    excluded = [f"EXCLUDE {host}" for host in more_hosts]
    return ", ".join([*rules, "MAP * ~NOTFOUND", *excluded])


@cache
def _proxy(url: str, hosts: tuple[str, ...]) -> dict[str, str]:
    """A proxy would resolve any name, so all but these hosts bypass it. Chromium has no "not" to say that with."""
    endings = {host[start:] for host in hosts for start in range(len(host) + 1)}
    unfinished = [ending for ending in endings if "*" not in ending and f"*{ending}" not in endings]
    others = [f"*{char}{ending}" for ending in unfinished for char in _HOST_CHARS if char + ending not in endings]
    shorter = [ending for ending in unfinished if ending[:1].isalnum() and ending not in hosts]
    parts = urlsplit(url)
    login = {"username": unquote(parts.username or ""), "password": unquote(parts.password or "")}
    return {"server": without_login(url), "bypass": ",".join([*others, *shorter, "::/0"]), **login}


def _is_needless(request: "Request") -> bool:
    return request.resource_type in ("image", "media", "font")


async def _settle(page: "Page") -> None:
    from playwright.async_api import TimeoutError as BrowserTimeoutError

    with suppress(BrowserTimeoutError):
        await page.wait_for_load_state("networkidle", timeout=QUIET_WITHIN_MS)


async def _unfold(page: "Page", delay: float, most: int) -> list[str]:
    """Clicks, or else scrolls. Returns what the page showed before each click that did not just lengthen it."""
    turned, met = list[str](), set[int]()
    for _ in range(most or sys.maxsize):
        html, text = await page.content(), await page.evaluate(_TEXT)
        source = Source(html, page.url)
        if hash(text) in met or next_page(source):
            break
        met.add(hash(text))
        if (control := script_pager(source)) is not None:
            await page.wait_for_timeout(1000 * delay)
            await page.evaluate(_CLICK, [control.tag, label_of(control)])
        elif not await page.evaluate("() => (scrollTo(0, document.body.scrollHeight), scrollY > 0)"):
            break
        now = await _next_text(page, text, AFTER_SCROLL_MS if control is None else QUIET_WITHIN_MS)
        lost = set(text.splitlines()) - set(now.splitlines())
        if len(lost) > REWORDED_LINES:
            turned.append(html)
        elif control is None and len(now) <= len(text):  # A clock or a ticker is no further page.
            break
    return turned


async def _next_text(page: "Page", text: str, within_ms: int) -> str:
    """The page's text once it has changed, is no spinner any more, and has come to rest."""
    now = text
    for _ in range(within_ms // STILL_MS):
        await page.wait_for_timeout(STILL_MS)
        before, now = now, await page.evaluate(_TEXT)
        if now == before and len(set(now.splitlines()) - set(text.splitlines())) > 1:
            break
    return now
