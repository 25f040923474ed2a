"""Values and times as a person reads them."""

import shlex
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from crawler.store.display import shown, title_of
from learner.core.urls import site_of

_SECONDS_IN = {"day": 86400, "hour": 3600, "minute": 60}


def ago(at: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(at)).total_seconds()
    unit = next((unit for unit, size in _SECONDS_IN.items() if seconds >= size), None)
    return f"{counted(int(seconds // _SECONDS_IN[unit]), unit)} ago" if unit else "just now"


def day(at: str) -> str:
    return datetime.fromisoformat(at).astimezone().strftime("%d %b %Y").lstrip("0")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


FILTERS: dict[str, Callable[..., Any]] = {
    "ago": ago,
    "counted": counted,
    "day": day,
    "grouped": "{:,}".format,
    "site": site_of,
    "percent": "{:.0%}".format,
    "quoted": lambda path: shlex.quote(str(path)),
    "shown": shown,
    "title_of": title_of,
    "words": lambda name: name.replace("_", " "),
}
