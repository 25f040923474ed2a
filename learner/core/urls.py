"""Which site an address belongs to, and which page it names."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from w3lib.url import canonicalize_url

from learner.core.common import markup

_TRACKING = re.compile(markup("tracking", "addresses"), re.IGNORECASE)
_LOGIN = re.compile(r"^(\w+://)[^/?#]*@")
_SESSION_IN_PATH = re.compile(r"(?i);jsessionid=[^/]*")


def site_of(url: str | None) -> str:
    """The one key of a site: its host and port, without "www" or a usual port. Empty for what is no web page."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return ""
    return site_key(parts.netloc) if parts.scheme in ("http", "https") else ""


@lru_cache(maxsize=4096)
def site_key(host: str) -> str:
    return re.sub(r"^www\.|:(?:80|443)$", "", host.rpartition("@")[2].lower())


def without_login(url: str) -> str:
    return _LOGIN.sub(r"\1", url) if "@" in url else url


def canonical(url: str) -> str:
    """Path and query, without what varies between visits to one page."""
    parts = urlsplit(canonicalize_url(url))
    query = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    # Some sites do name the ad itself "ref"; then it holds a number.
    kept = [(k, v) for k, v in query if not _TRACKING.fullmatch(k) or (k.lower() == "ref" and re.search(r"\d{2}", v))]
    return f"{site_of(url)}{_SESSION_IN_PATH.sub('', parts.path)}?{urlencode(kept, errors='surrogateescape')}"
