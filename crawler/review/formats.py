"""Values and times as a person reads them."""

import shlex
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any

from crawler.store.layout import Row, StoredField
from crawler.store.revisions import take
from learner.core.numbers import Value
from learner.core.urls import site_of

_SECONDS_IN = {"day": 86400, "hour": 3600, "minute": 60}


def amount(value: Value | None, measures: Mapping[str, str | None]) -> str:
    """Only a number that can have a currency or a unit is grouped, so a year is not."""
    if value is None or isinstance(value, str) or not measures:
        return "" if value is None else str(value)
    currency, unit, period = (measures.get(kind) or "" for kind in ("currency", "unit", "period"))
    return f"{currency}{' ' * currency.isalpha()}{value:,}{unit and f' {unit}'}{period and f' / {period}'}"


def shown(row: Row, field: StoredField, value: Value | None = None) -> str:
    """The row's value of the field, or another `value` in the row's currency."""
    reading = take(row, field)
    return amount(reading["value"] if value is None else value, reading["measures"])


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
    "words": lambda name: name.replace("_", " "),
}
