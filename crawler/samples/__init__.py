"""Small sample sites of our own writing: one folder a host, one file a page."""

from functools import cache
from importlib.resources import files
from urllib.parse import urlsplit


@cache
def sample_hosts() -> frozenset[str]:
    return frozenset(entry.name for entry in files(__name__).iterdir() if entry.name.endswith(".example"))


def is_sample(site: str) -> bool:
    return site in sample_hosts()


def sample_page(url: str) -> bytes | None:
    parts = urlsplit(url)
    wanted = parts.path.strip("/") or "index.html"
    return next((page.read_bytes() for page in (files(__name__) / parts.netloc).iterdir() if page.name == wanted), None)
