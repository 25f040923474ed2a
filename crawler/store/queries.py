"""What `status` and the review page read. Each query runs on an index, so it stays quick on a large table."""

import json
import re

from sqlite_utils.db import quote_identifier as quote

from crawler.store.database import AMONG, Table
from crawler.store.layout import Row

HEALTHY = "complete and trouble is null"
_PAGE = "limit ? offset ?"


def least_certain(table: Table, limit: int = 50, offset: int = 0) -> list[Row]:
    """Listed records that the user has not reviewed."""
    return table.where(f"reviewed_at is null and gone_at is null order by certainty {_PAGE}", limit, offset)


def new(table: Table, since: str, limit: int = 50, offset: int = 0) -> list[Row]:
    return table.where(f"first_seen >= ? order by first_seen desc {_PAGE}", since, limit, offset)


def gone(table: Table, since: str, limit: int = 50, offset: int = 0) -> list[Row]:
    return table.where(f"gone_at >= ? order by gone_at desc {_PAGE}", since, limit, offset)


def cheaper(table: Table, since: str, limit: int = 50, offset: int = 0) -> list[Row]:
    """Listed records that cost less than at `since`, latest cut first. Each has a `drop`: field, old, new, at."""
    sql, parameters = _drops(table, since)
    drops = table.store.query(f"{sql} order by cut.at desc {_PAGE}", *parameters, limit, offset)
    rows = {row["id"]: row for row in table.where(f"id {AMONG}", [drop["id"] for drop in drops])}
    return [rows[drop["id"]] | {"drop": drop} for drop in drops if drop["id"] in rows]


KINDS = {"new": new, "cheaper": cheaper, "gone": gone}


def counts(table: Table, since: str) -> dict[str, int]:
    """How many records are listed now, and how many are new, cheaper and gone."""
    count, (drops, parameters) = f"select count(*) as n from {table.sql_name}", _drops(table, since)
    asked = {
        "listed": (f"select ({count}) - ({count} where gone_at is not null) as n", []),
        "new": (f"{count} where first_seen >= ?", [since]),
        "cheaper": (f"select count(*) as n from ({drops})", parameters),
        "gone": (f"{count} where gone_at >= ?", [since]),
    }
    return {name: table.store.query(sql, *given)[0]["n"] for name, (sql, given) in asked.items()}


def search(table: Table, words: str, limit: int = 50, offset: int = 0) -> list[Row]:
    """Records whose text has all the words, newest first. Nothing typed is query syntax."""
    if not (phrases := " ".join(f'"{word}"' for word in re.findall(r"[^\s\"\0]*\w[^\s\"\0]*", words))):
        return []
    index = quote(f"{table.name}_fts")
    found = f"select rowid from {index} where {index} match ? order by rowid desc {_PAGE}"
    return table.where(f"rowid in ({found}) order by rowid desc", phrases, limit, offset)


def changes_of(table: Table, record_id: str) -> list[Row]:
    sql = "select field, old, new, at from changes where domain = ? and record_id = ? order by +at, field"
    return table.store.query(sql, table.name, record_id)


def linked_to(table: Table, record_id: str) -> list[Row]:
    """The same thing on other sites."""
    return table.where("id in (select other_id from links where domain = ? and record_id = ?)", table.name, record_id)


def runs(table: Table, limit: int = 5) -> dict[str, list[Row]]:
    """The last runs of each start URL, latest first."""
    starts = table.store.query("select distinct start_url from runs where domain = ? order by 1", table.name)
    return {row["start_url"]: runs_of(table, row["start_url"], limit) for row in starts}


def runs_of(table: Table, start_url: str, limit: int, condition: str = "true") -> list[Row]:
    sql = f"select * from runs where domain = ? and start_url = ? and {condition} order by started_at desc limit ?"
    found = table.store.query(sql, table.name, start_url, limit)
    return [run | {name: json.loads(run[name]) for name in ("coverage", "notes")} for run in found]


def _drops(table: Table, since: str) -> tuple[str, list[str]]:
    """Each record's last cut. A price that changed its currency or period is not comparable."""
    if not (price := table.layout.price):
        return "select * from (select '' as id, '' as at) as cut where false", []
    same = "from changes as other where other.domain = cut.domain and other.record_id = cut.record_id"
    column, now = price.column, f"record.{quote(price.column)}"
    first = f"(select old {same} and field = cut.field and +at >= ?2 and old is not null order by +at limit 1)"
    measures = ", ".join(f"?{place}" for place, _ in enumerate(price.measures, 4))
    sql = f"""select record.id, cut.field, {first} as old, {now} as new, cut.at
        from changes as cut indexed by changes_downward cross join {table.sql_name} as record on id = cut.record_id
        where cut.domain = ?1 and cut.at >= ?2 and cut.field = ?3 and cut.new < cut.old and record.gone_at is null
        and {now} < {first}
        and not exists (select 1 {same} and field = cut.field and at > cut.at and +new < +old)
        and not exists (select 1 {same} and field in ({measures}) and +at >= ?2)"""
    return sql, [table.name, since, column, *price.measures.values()]
