"""Sites with `render = true` are fetched by Chromium, through scrapy-playwright."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings

from learner.core.errors import UserError

if TYPE_CHECKING:
    from playwright.async_api import Page, Request

BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET_WITHIN_MS = 10_000  # A page that polls its server never falls quiet.
OPEN_PAGES = 4


def find_browser() -> str:
    if not find_spec("scrapy_playwright"):
        raise UserError('render = true needs an extra: pip install "framecrawl[render]"')
    if not (browser := next(filter(None, map(shutil.which, BROWSERS)), None)):
        raise UserError("render = true needs Chromium, and there is none on PATH")
    return browser


def enable(settings: BaseSettings, start_urls: Iterable[str]) -> None:
    handler = "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"
    rules = _resolver_rules(start_urls, settings.getlist("RENDER_HOSTS"))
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
        "PLAYWRIGHT_MAX_PAGES_PER_CONTEXT": OPEN_PAGES,
        "PLAYWRIGHT_DEFAULT_NAVIGATION_TIMEOUT": settings.getfloat("DOWNLOAD_TIMEOUT") * 1000,
    }
    settings.setdict(browsing, "cmdline")


def request_meta(user_agent: str) -> dict[str, Any]:
    from scrapy_playwright.page import PageMethod

    context = {"user_agent": user_agent, "service_workers": "block", "accept_downloads": False}
    return {"playwright": True, "playwright_context_kwargs": context, "playwright_page_methods": [PageMethod(_settle)]}


def _resolver_rules(start_urls: Iterable[str], more_hosts: list[str]) -> str:
    """No other host resolves. Unlike Playwright's routes, this holds redirects and web sockets too."""
    rules = []
    for parts in map(urlsplit, start_urls):
        host = (parts.hostname or "").removeprefix("www.").encode("idna").decode()
        ports = [parts.port] if parts.port else [80, 443]
        rules += [f"MAP {name}:{port} {name}:{port}" for name in (host, f"www.{host}") for port in ports]
    excluded = [f"EXCLUDE {host}" for host in more_hosts]
    return ", ".join([*rules, "MAP * ~NOTFOUND", *excluded])


def _is_needless(request: "Request") -> bool:
    return request.resource_type in ("image", "media", "font")


async def _settle(page: "Page") -> None:
    from playwright.async_api import TimeoutError as BrowserTimeoutError

    with suppress(BrowserTimeoutError):
        await page.wait_for_load_state("networkidle", timeout=QUIET_WITHIN_MS)
