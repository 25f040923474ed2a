"""Which values a table holds. The slow answers are kept until the database changes."""

from pathlib import Path
from time import monotonic
from typing import Any

from sqlite_utils.db import quote_identifier as quote

from crawler.store.database import Table
from crawler.store.layout import Row
from crawler.store.schema import FILTERED

SLOW_SECONDS = 0.01
MAX_ANSWERS = 64
_answers: dict[tuple[str, str], tuple[object, list[Row]]] = {}


def remembered(table: Table, sql: str, *parameters: Any) -> list[Row]:
    """Like `Store.query`. The caller leaves the rows as they are."""
    key, stamp = (str(table.store.path), f"{sql} {parameters!r}"), _stamp(table)
    if (known := _answers.get(key)) and known[0] == stamp:
        return known[1]
    started, rows = monotonic(), table.store.query(sql, *parameters)
    if stamp and monotonic() - started > SLOW_SECONDS and not table.store.db.conn.in_transaction:
        if len(_answers) >= MAX_ANSWERS:
            _answers.clear()
        _answers[key] = stamp, rows
    return rows


def values_of(table: Table, column: str) -> list[str]:
    sql = f"select distinct {quote(column)} as value from {table.sql_name} where {FILTERED}"
    return [row["value"] for row in remembered(table, sql) if isinstance(row["value"], str)]


def _stamp(table: Table) -> list[tuple[int, int]]:
    """Merely opening the database makes an empty log beside it. One in memory has no stamp."""
    stamps = []
    for suffix in ("", "-wal"):
        try:
            status = Path(f"{table.store.path}{suffix}").stat()
        except FileNotFoundError:
            continue
        stamps += [(status.st_size, status.st_mtime_ns)] if status.st_size else []
    return stamps
