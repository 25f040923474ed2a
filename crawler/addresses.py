"""Sites, scope and record identity, all from URLs."""

import re
from urllib.parse import parse_qsl, urlencode, urlsplit

from w3lib.url import canonicalize_url

from learner.documents import digest

_TRACKING = re.compile(
    r"(?i)utm_\w+|[a-z]{1,2}clid|msclkid|mc_[ce]id|_ga|_gl|(?:php|j)?sess(?:ion)?_?id|ref|referr?er|trk|tracking_?id"
)
_LOGIN = re.compile(r"^(\w+://)[^/?#]*@")
_SESSION_IN_PATH = re.compile(r"(?i);jsessionid=[^/]*")


def site_of(url: str) -> str:
    """Host and port."""
    return urlsplit(url).netloc.rpartition("@")[2].lower()


def scope_of(url: str) -> str | None:
    """Pages with the same scope are on one site, with or without "www". None for anything but a web page."""
    if urlsplit(url).scheme not in ("http", "https"):
        return None
    return re.sub(r"^www\.|:(?:80|443)$", "", site_of(url))


def without_login(url: str) -> str:
    return _LOGIN.sub(r"\1", url) if "@" in url else url


def canonical(url: str) -> str:
    """Path and query, without what varies between visits to one page."""
    parts = urlsplit(canonicalize_url(url))
    query = parse_qsl(parts.query, keep_blank_values=True, errors="surrogateescape")
    # Some sites do name the ad itself "ref"; then it holds a number.
    kept = [(k, v) for k, v in query if not _TRACKING.fullmatch(k) or (k.lower() == "ref" and re.search(r"\d{2}", v))]
    return f"{scope_of(url)}{_SESSION_IN_PATH.sub('', parts.path)}?{urlencode(kept, errors='surrogateescape')}"


def record_id(site: str, link: str | None, content: object) -> str:
    """A record goes by its detail link, or by its content if it has none."""
    return digest(site, "link", canonical(link)) if link else digest(site, "content", content)


def id_of_part(ad_id: str, place: int) -> str:
    """An ad that offers several things has a record for each; the first keeps the ad's own id."""
    return f"{ad_id}-{place}" if place else ad_id


def ad_and_place(record_id: str) -> tuple[str, int]:
    """Undoes `id_of_part`."""
    ad_id, _, place = record_id.partition("-")
    return ad_id, int(place or 0)
