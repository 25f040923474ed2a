"""The ads' pictures: the one remote thing that the page may load."""

import re
from urllib.parse import urlsplit

from flask import current_app, request

from crawler.store.display import picture_of
from crawler.store.layout import Row

COOKIE = "pictures"
# A name that ends in letters, which no way of writing an IP address does.
_PUBLIC_NAME = re.compile(r"(?:[a-z0-9][a-z0-9-]*\.)+(?:[a-z]{2,}|xn--[a-z0-9-]+)")
_LOCAL_ENDINGS = ("localhost", "local", "localdomain", "internal", "intranet", "private", "lan", "home", "corp", "arpa")


def are_allowed() -> bool:
    return bool(current_app.config["PICTURES"])


def are_on() -> bool:
    return are_allowed() and request.cookies.get(COOKIE) != "off"


def address_of(row: Row) -> str | None:
    """Over https at the usual port, from a public name. It is rebuilt, so that a browser reads it as we do."""
    parts = urlsplit(picture_of(row) or "")
    host = re.sub(r":(?:80|443)$", "", parts.netloc.lower())
    if not _PUBLIC_NAME.fullmatch(host) or host.rpartition(".")[2] in _LOCAL_ENDINGS:
        return None
    return parts._replace(scheme="https", netloc=host).geturl()


def origins_of(addresses: list[str]) -> list[str]:
    """For the page's policy. It names only these, so no redirect leads elsewhere."""
    return sorted({f"https://{urlsplit(address).netloc}" for address in addresses})
