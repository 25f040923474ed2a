"""The columns of a domain's table, and how a record becomes a row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from learner.core.fields import Field, Unit, Units
from learner.read.ad import Ad

Row = dict[str, Any]

LEADING = ("id", "source", "site", "start_url", "url")
AD = "_ad"  # No field's column starts so.
CONTENT = ("text", "html", "cells", AD)
# What the store adds to a crawled row.
KEPT = ("first_seen", "last_seen", "gone_at", "reviewed_at", "corrections", "alias")
# What crawls note of it: when its card was last read, when its page was, and since when its listing has not shown it.
LOOKED_AT, PAGE_AT, UNLISTED_AT = NOTED = ("_looked_at", "_page_at", "_unlisted_at")
JSON_COLUMNS = ("cells", "evidence", "corrections")
_TRAILING = (
    dict.fromkeys((*CONTENT, "evidence"), "TEXT")
    | {"certainty": "REAL", "linkless": "INTEGER"}
    | dict.fromkeys((*KEPT, *NOTED), "TEXT")
    | {"first_crawl": "INTEGER"}
)
# SQLite answers to the row id's names in every table.
RESERVED = frozenset((*LEADING, *_TRAILING, "rowid", "oid"))
MAX_NAME = 60
IN_COLUMN = "…"
_ENCODER, _DECODER = msgspec.json.Encoder(), msgspec.json.Decoder(Ad)
MAX_INTEGER = 2**63


@dataclass
class StoredField:
    """`measures` gives the columns of the currency, period and unit."""

    name: str
    column: str
    number: bool
    measures: dict[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [self.column, *self.measures.values()]

    @property
    def is_money(self) -> bool:
        return "currency" in self.measures


class TableLayout:
    """A field that is `stored` already keeps its column, whatever is added or reordered around it."""

    def __init__(self, fields: Sequence[Field] = (), stored: Iterable[StoredField] = ()) -> None:
        self.stored = {kept.name: kept for kept in stored}
        self._taken = {column for kept in self.stored.values() for column in kept.columns}
        self.fields = [self.adopt(f.name, f.type == "number", f.measures) for f in fields] or [*self.stored.values()]
        self.column_of = {kept.name: kept.column for kept in self.fields}

    def adopt(self, name: str, number: bool, measures: Iterable[str]) -> StoredField:
        kept = self.stored[name] = self.stored.get(name) or StoredField(name, self._free_column(name), number)
        kept.number = number
        for kind in measures:
            kept.measures[kind] = kept.measures.get(kind) or self._free_column(f"{kept.column}_{kind}")
        return kept

    @property
    def price(self) -> StoredField | None:
        return next((kept for kept in self.fields if kept.is_money), None)

    @property
    def types(self) -> dict[str, str]:
        types = dict.fromkeys(LEADING, "TEXT")
        for kept in self.stored.values():
            types |= dict.fromkeys(kept.columns, "TEXT") | {kept.column: "INTEGER" if kept.number else "TEXT"}
        return types | _TRAILING

    def reading(self, units: Units) -> Row:
        """The columns that the knowledge base decides."""
        row: Row = {}
        for kept in self.fields:
            unit = units.get(kept.name)
            row[kept.column] = unit and _storable(unit.value, kept.number)
            for kind, column in kept.measures.items():
                row[column] = unit and unit.measures.get(kind)
        row["evidence"] = {name: evidence_of(unit) for name, unit in units.items()}
        row["certainty"] = least_certainty(row["evidence"])
        return row

    def _free_column(self, name: str) -> str:
        column = re.sub(r"[\W_]+", "_", name.casefold()).strip("_")[:MAX_NAME] or "field"
        while column in RESERVED or column in self._taken:
            column += "_field"
        self._taken.add(column)
        return column


def content_of(ad: Ad) -> Row:
    """The columns that hold the ad. Its text and HTML, the bulk of it, stand in their own columns alone."""
    if ad.page and ad.page.text:
        rest = replace(ad, html=None, page=replace(ad.page, text=IN_COLUMN))
    else:
        rest = replace(ad, html=None, card=replace(ad.card, text=IN_COLUMN))
    encoded = _ENCODER.encode(rest).decode()
    return {"text": ad.text, "html": ad.html, "cells": ad.cells or None, AD: encoded, "linkless": int(not ad.link)}


def ad_of(row: Row) -> Ad:
    """Undoes `content_of`."""
    ad = _DECODER.decode(row[AD])
    (ad.page if ad.page and ad.page.text else ad.card).text, ad.html = row["text"] or "", row["html"]
    return ad


def evidence_of(unit: Unit) -> dict[str, Any]:
    """As JSON gives it back, so that an unchanged row compares equal."""
    return unit.evidence() | {"span": unit.span and list(unit.span)}


def least_certainty(evidence: dict[str, Any]) -> float:
    """A record from which nothing was read is the least certain of all."""
    return min((float(found["certainty"]) for found in evidence.values()), default=0.0)


def _storable(value: Any, number: bool) -> Any:
    """The value as SQLite will give it back."""
    if isinstance(value, str):
        return value
    return (value if abs(value) < MAX_INTEGER else float(value)) if number else str(value)
