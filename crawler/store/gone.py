"""Marks what is gone. That a listing lacks an ad is not enough: it may have slipped between pages, or past a cap."""

from collections.abc import Collection
from dataclasses import dataclass

from crawler.store.database import AMONG, Table, timestamp
from crawler.store.identity import KEY, ad_and_place, key_of_row
from crawler.store.layout import UNLISTED_AT, Row

WHOLE, PART = "whole", "part"  # A run's `reach`.
UNLISTED_DAYS = 14  # Some sites keep the pages of sold ads for ever.
SILENT_DAYS = 30  # Without any sign of life, on a site that shows only a part.
ABANDONED_DAYS = 45  # Longer than the gap between monthly crawls.


@dataclass
class Evidence:
    """What a run found out, besides which ads it stored. Ads go by their keys."""

    reach: str | None = WHOLE
    # Whether it met exactly as many ads as the site says there are.
    is_counted: bool = False
    # Whether the listing's length never varies, as under a cap.
    is_level: bool = False
    may_be_capped: bool = False
    ended: Collection[str] = ()
    # Listed, but left to another start URL or refused.
    spared: Collection[str] = ()


def mark_gone(table: Table, start_url: str, source: str, started_at: str, evidence: Evidence) -> int:
    """Only for a run that walked its listing to the end."""
    listed = f"from {table.sql_name} where start_url = ?1 and gone_at is null and source = ?2"
    doubtful = f"(last_seen < ?3 or {UNLISTED_AT} is not null) and last_seen <= ?3"
    columns = f"id, {KEY} as key, first_seen, -rowid as place, last_seen, {UNLISTED_AT} as unlisted_at"
    rows = table.store.query(f"select {columns} {listed} and {doubtful}", start_url, source, started_at)
    before = (
        "select max(started_at) as at from runs where domain = ? and start_url = ? and started_at < ? and reach = ?"
    )
    missed_at = table.store.query(before, table.name, start_url, started_at, WHOLE)[0]["at"] or ""
    is_cut_off = evidence.reach == PART or evidence.may_be_capped
    hides_ads = is_cut_off or sum(row["unlisted_at"] is not None for row in rows) > 1
    # A listing of one length pushes out its oldest ads. Those of one night were stored in its order.
    oldest = f"select first_seen, -rowid as place {listed} and last_seen >= ?3 order by 1, 2 limit 1"
    edge = table.store.query(oldest, start_url, source, started_at) if rows and evidence.is_level else []
    wholes = [ad_and_place(row["key"])[0] for row in rows if ad_and_place(row["key"])[1]]
    read = {key_of_row(row) for row in table.known_as(wholes) if row["last_seen"] >= started_at}
    long_unlisted, long_silent = timestamp(UNLISTED_DAYS), timestamp(SILENT_DAYS)

    def is_gone(row: Row) -> bool:
        ad = ad_and_place(row["key"])[0]
        if ad in evidence.ended or (ad in read and row["last_seen"] < started_at):
            return True
        if ad in evidence.spared:
            return False
        if row["last_seen"] < started_at and (evidence.is_counted or row["last_seen"] < long_silent):
            return True
        if since := row["unlisted_at"]:  # Its page was alive when last asked.
            is_overdue = since < long_unlisted and not is_cut_off and not evidence.is_level
            return is_overdue or (evidence.is_counted and since < started_at)
        is_pushed_out = any((row["first_seen"], row["place"]) < tuple(last.values()) for last in edge)
        return not hides_ads and not is_pushed_out and bool(row["last_seen"] < missed_at)

    return _mark(table, f"id {AMONG}", started_at, [row["id"] for row in rows if is_gone(row)])


def settle_orphans(table: Table, start_url: str, source: str, started_at: str, ended: Collection[str] | None) -> int:
    """The ads of a start URL that is no longer crawled: those that have `ended`, or all that tonight did not meet."""
    left = "start_url = ? and source = ? and last_seen < ?"
    if ended is None:
        return _mark(table, left, started_at, start_url, source, started_at)
    rows = table.store.query(
        f"select id, {KEY} as key from {table.sql_name} where {left} and gone_at is null", start_url, source, started_at
    )
    return _mark(table, f"id {AMONG}", started_at, [row["id"] for row in rows if ad_and_place(row["key"])[0] in ended])


def _mark(table: Table, condition: str, at: str, *parameters: object) -> int:
    sql = f"update {table.sql_name} set gone_at = ? where gone_at is null and {condition}"
    return table.store.execute(sql, at, *parameters)
