"""Which site an address belongs to, and which page it names."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from w3lib.url import canonicalize_url, safe_url_string

from learner.core.common import markup

_TRACKING = re.compile(markup("tracking", "addresses"), re.IGNORECASE)
serials_in = re.compile(r"\d{6,}").findall  # Longer than a year, a category's number or most postcodes.
_LOGIN = re.compile(r"^(\w+://)[^/?#]*@")
_PLAIN_HOST = re.compile(r"https?://([\w.:-]+)/", re.ASCII).match
_PLAIN = re.compile(r"https?://[^/?#]+(/[\w/-]*(?:\.\w+)?)", re.ASCII).fullmatch  # It has one spelling only.

# An address, by the names of its parts: "/0 of 2" for the first of two steps, "?id", ";sid" and "#".
Parts = dict[str, str]
SITE = "site"


def site_of(url: str | None) -> str:
    """The one key of a site: its host and port, without "www" or a usual port. Empty for what is no web page."""
    if plain := _PLAIN_HOST(url or ""):
        return site_key(plain[1])
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return ""
    return site_key(parts.netloc) if parts.scheme in ("http", "https") else ""


@lru_cache(maxsize=4096)
def site_key(host: str) -> str:
    host = re.sub(r"^www\.|:(?:80|443)$", "", host.rpartition("@")[2].lower())
    if host.isascii():
        return host
    with suppress(ValueError):  # As it goes on the wire.
        return urlsplit(safe_url_string(f"http://{host}/")).netloc
    return host


def without_login(url: str) -> str:
    return _LOGIN.sub(r"\1", url) if "@" in url else url


def is_home(url: str) -> bool:
    parts = urlsplit(url)
    return parts.path in ("", "/") and not parts.query and not parts.fragment


def parts_of(url: str) -> Parts:
    """The site, each step of the path, each parameter, and a script's route."""
    if plain := _PLAIN(url):
        path, query = plain[1], ""
    else:
        try:
            _, _, path, query, _ = urlsplit(canonicalize_url(url))
        except ValueError:  # Such as a port that is no number. Pages do hold such links.
            return {SITE: site_of(url), "/0 of 1": url}
    parts, steps = {SITE: site_of(url)}, path.split("/")[1:]
    for place, step in enumerate(steps):
        parts[f"/{place} of {len(steps)}"], *inner = step.split(";")
        for name, _, value in (each.partition("=") for each in inner) if inner else ():
            parts[f";{name}"] = value
    for name, value in parse_qsl(query, keep_blank_values=True, errors="surrogateescape") if query else ():
        parts[f"?{name}"] = f"{parts[f'?{name}']},{value}" if f"?{name}" in parts else value
    if (route := url.partition("#")[2]).startswith(("/", "!/")) and route.strip("!/"):
        parts["#"] = route
    return parts


@lru_cache(maxsize=4096)
def usually_tracks(name: str) -> bool:
    """A first guess about a part of an address, which a site's own links may overrule."""
    return name[0] in "?;" and bool(_TRACKING.fullmatch(name[1:]))


def address(parts: Parts, varies: Callable[[str], bool] = usually_tracks) -> str:
    """One spelling for all the links that differ only in the parts that vary."""
    kept = [(name, value) for name, value in parts.items() if not varies(name)]
    path = "".join(f"/{value}" if name[0] == "/" else f"{name}={value}" for name, value in kept if name[0] in "/;")
    pairs = [(name[1:], value) for name, value in kept if name[0] == "?"]
    query = urlencode(pairs, errors="surrogateescape") if pairs else ""
    return f"{parts[SITE]}{path}?{query}{parts.get('#', '')}"


def canonical(url: str) -> str:
    """Path and query, without what usually varies between visits to one page."""
    return address(parts_of(url))
