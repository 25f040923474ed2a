"""What `status` and the review page read. Each query runs on an index, so it stays quick on a large table."""

import json
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from statistics import median

from sqlite_utils.db import quote_identifier as quote

from crawler.samples import is_sample
from crawler.store.database import AMONG, Table
from crawler.store.layout import Row

HEALTHY = "complete and trouble is null"
# A site's first crawl finds its stock, which is not news.
NEW = "first_seen >= ? and first_crawl is not 1"
UNREVIEWED = "reviewed_at is null and gone_at is null"
RUNS_FOR_PACE = 8
STALE_DAYS = 2, 35  # Never sooner, and never later.
_PAGE = "limit ? offset ?"


def least_certain(table: Table, limit: int = 50, offset: int = 0, condition: str = "true", *given: object) -> list[Row]:
    return table.where(f"{UNREVIEWED} and ({condition}) order by certainty {_PAGE}", *given, limit, offset)


def new(table: Table, since: str, limit: int = 50, offset: int = 0) -> list[Row]:
    return table.where(f"{NEW} order by first_seen desc {_PAGE}", since, limit, offset)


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
        "new": (f"{count} where {NEW}", [since]),
        "cheaper": (f"select count(*) as n from ({drops})", parameters),
        "gone": (f"{count} where gone_at >= ?", [since]),
    }
    return {name: table.store.query(sql, *given)[0]["n"] for name, (sql, given) in asked.items()}


def changes_of(table: Table, record_id: str) -> list[Row]:
    sql = "select field, old, new, at from changes where domain = ? and record_id = ? order by +at, field"
    return table.store.query(sql, table.name, record_id)


def linked_to(table: Table, record_id: str) -> list[Row]:
    """The same thing on other sites."""
    return twins_of(table, [record_id]).get(record_id, [])


def twins_of(table: Table, ids: list[str]) -> dict[str, list[Row]]:
    """`linked_to` for many records at once. Those without a twin are left out."""
    links = table.store.query(f"select * from links where domain = ? and record_id {AMONG}", table.name, ids)
    rows = {row["id"]: row for row in table.where(f"id {AMONG}", [link["other_id"] for link in links])}
    found: dict[str, list[Row]] = {}
    for link in links:
        if link["other_id"] in rows:
            found.setdefault(link["record_id"], []).append(rows[link["other_id"]])
    return found


def runs(table: Table, limit: int = 5) -> dict[str, list[Row]]:
    """The last runs of each start URL, latest first. If the next is long overdue, it is `stale` or `retired`."""
    found = {}
    for start in table.store.query("select distinct start_url from runs where domain = ? order by 1", table.name):
        history = runs_of(table, start["start_url"], max(limit, RUNS_FOR_PACE))
        sample = is_sample(history[0]["site"])
        stale = not sample and _is_stale(history[:RUNS_FOR_PACE])
        retired = stale and _is_retired(table, history[0])
        latest = {"stale": stale and not retired, "retired": retired}
        found[start["start_url"]] = [
            run | {name: flag and not place for name, flag in latest.items()} | {"sample": sample}
            for place, run in enumerate(history[:limit])
        ]
    return found


def runs_of(table: Table, start_url: str, limit: int, condition: str = "true") -> list[Row]:
    sql = f"select * from runs where domain = ? and start_url = ? and {condition} order by started_at desc limit ?"
    found = table.store.query(sql, table.name, start_url, limit)
    return [run | {name: json.loads(run[name]) for name in ("coverage", "notes")} for run in found]


def _drops(table: Table, since: str) -> tuple[str, list[str]]:
    """Each record's first price of the period, and its last cut. A price in another currency or period is no cut."""
    if not (price := table.layout.price):
        return "select * from (select '' as id, '' as at) as cut where false", []
    later = "from changes where domain = ?1 and record_id = record.id and +at >= first.at and field ="
    now = f"record.{quote(price.column)}"
    comparable = "".join(
        f" and ((select old {later} ?{place} order by +at limit 1) = record.{quote(column)}) is not false"
        for place, column in enumerate(price.measures.values(), 4)
    )
    sql = f"""select * from (select record.id, ?3 as field, first.old, {now} as new,
            (select max(+at) {later} ?3 and (+new < +old or old is null)) as at
        from (select record_id, min(at) as at, old from changes indexed by changes_by_time
            where domain = ?1 and at >= ?2 and field = ?3 and old is not null group by record_id) as first
        cross join {table.sql_name} as record on id = record_id
        where {now} < first.old and record.gone_at is null {comparable}) as cut where at is not null"""
    return sql, [table.name, since, price.column, *price.measures.values()]


def _is_retired(table: Table, run: Row) -> bool:
    """Whether other start URLs' crawls have settled all the ads that this one had, as they do once it is removed."""
    listed = f"select 1 from {table.sql_name} where start_url = ? and gone_at is null limit 1"
    return bool(run["records"]) and not table.store.query(listed, run["start_url"])


def _is_stale(history: list[Row]) -> bool:
    """Whether the latest run is far older than the runs were apart."""
    starts = [datetime.now(UTC), *(datetime.fromisoformat(run["started_at"]) for run in history)]
    age, *gaps = ((later - earlier) / timedelta(days=1) for later, earlier in pairwise(starts))
    return age > min(max(2 * median(gaps or [0]), STALE_DAYS[0]), STALE_DAYS[1])
