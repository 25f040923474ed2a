"""What an alert says. It is plain text, which Apprise escapes for each service."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote

import msgspec

from crawler.store.display import key_values, picture_of, title_of
from crawler.store.layout import Row, TableLayout
from crawler.store.timeline import Stage, price_of

MAX_SINGLE = 3  # More ads than these come as a digest.
MAX_DIGESTS = 10  # To one address after one crawl. The last counts the ads that found no room.
MAX_VALUES_LETTERS = 300
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
# Chat services act on these even in plain text: a mention, and a link under other words.
_ACTIVE = re.compile(r"(?<!\w)@(?=\w)|@(?=everyone|here)|<(?=[!@#]|\w+:)|\](?=\()")


class Alert(msgspec.Struct):
    """`kind` is new, cheaper, priced, gone or test."""

    kind: str
    title: str
    lines: list[str]
    price: Stage

    @property
    def text(self) -> str:
        return "\n".join([f"{self.kind.capitalize()}: {self.title}", *self.lines])


class Message(NamedTuple):
    """It tells of the next `size` alerts."""

    title: str
    body: str
    size: int


def alert_of(kind: str, layout: TableLayout, row: Row, was: Stage | None = None, twins: Sequence[Row] = ()) -> Alert:
    price, listed = price_of(row, layout), [twin for twin in twins if not twin["gone_at"]]
    lines = [
        _inert(f"{price}, was {was}" if was else str(price)),
        _inert(" · ".join(key_values(layout, row))[:MAX_VALUES_LETTERS]),
        _link(row["url"]),
        *(f"Also at {_link(twin['url'])} {_inert(str(price_of(twin, layout)))}".strip() for twin in listed),
        f"Picture: {_link(picture)}" if (picture := picture_of(row)) else "",
    ]
    return Alert(kind, _inert(title_of(row)), list(filter(None, lines)), price)


def messages(watch: str, alerts: Sequence[Alert], room: int) -> Iterator[Message]:
    """`room` is how many bytes the service takes in one body."""
    if len(alerts) <= MAX_SINGLE:
        yield from (Message(f"{watch}: {alert.title}", alert.text, 1) for alert in alerts)
        return
    parts, free = list[list[str]](), 0
    for alert in alerts:
        size = len(alert.text.encode()) + 2
        if size > free:
            if len(parts) == MAX_DIGESTS:
                break
            parts.append([])
            free = room
        parts[-1].append(alert.text)
        free -= size
    for number, texts in enumerate(parts, 1):
        left = len(alerts) - sum(map(len, parts)) if number == len(parts) else 0
        title = f"{watch}: {len(alerts):,} ads" + f" ({number} of {len(parts)})" * (len(parts) > 1)
        more = [f"And {left:,} more, which `scrapy find` lists."] if left else []
        yield Message(title, "\n\n".join(texts + more), len(texts) + left)


def _inert(text: str) -> str:
    return _ACTIVE.sub("\\g<0>\u200b", _UNPRINTABLE.sub(" ", text))


def _link(url: str) -> str:
    return _ACTIVE.sub(lambda found: quote(found[0]), quote(url, safe="%/:=&?~#+!$,;'@()*[]"))
