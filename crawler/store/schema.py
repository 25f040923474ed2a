"""The database's tables, and how a record becomes a row. docs/database.md describes the columns."""

import re
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database, Migrations

from crawler.items import Listed
from learner.frames.fields import Field, Units

LEADING = ("id", "source", "site", "start_url", "url")
TRAILING = ("text", "html", "evidence")
TIMES = ("first_seen", "last_seen", "gone_at")
# SQLite answers to the row id's names in every table.
RESERVED = frozenset((*LEADING, *TRAILING, *TIMES, "rowid", "oid"))

migrations = Migrations("framecrawl")


@migrations()
def create_site_memory(db: Database) -> None:
    db.table("site_memory").create({"site": str, "kind": str, "value": str}, pk=("site", "kind"))


class Layout:
    """The columns of one domain's table."""

    def __init__(self, fields: Sequence[Field]) -> None:
        self.column_of: dict[str, str] = {}
        self._measures: list[tuple[str, str, str]] = []
        self.types: dict[str, str] = dict.fromkeys(LEADING, "TEXT")
        for field in fields:
            column = self.column_of[field.name] = self._add(field.name, "INTEGER" if field.type == "number" else "TEXT")
            self._measures += [(field.name, kind, self._add(f"{column}_{kind}", "TEXT")) for kind in field.measures]
        self.types |= dict.fromkeys(TRAILING + TIMES, "TEXT")

    def _add(self, name: str, kind: str) -> str:
        column = re.sub(r"[\W_]+", "_", name.casefold()).strip("_") or "field"
        while column in RESERVED or column in self.types:
            column += "_field"
        self.types[column] = kind
        return column

    def row(self, item: Listed, units: Units) -> dict[str, Any]:
        row: dict[str, Any] = dict.fromkeys(column for column in self.types if column not in TIMES)
        row |= {column: getattr(item, column) for column in (*LEADING, "text", "html")}
        row |= {self.column_of[name]: unit.value for name, unit in units.items()}
        row |= {column: units[name].measures.get(kind) for name, kind, column in self._measures if name in units}
        row["evidence"] = {name: unit.evidence() for name, unit in units.items()}
        return row
