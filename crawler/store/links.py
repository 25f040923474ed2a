"""Links twins: the records that offer one thing on different sites. Every row stays as it is.

Records that share a mark are compared, and two are linked if each is like no other record of the other's site.
"""

from collections import Counter
from hashlib import blake2b
from itertools import combinations

from crawler.store.database import AMONG, BATCH, Table
from crawler.store.layout import Row
from crawler.store.likeness import likeness, marks_of
from crawler.store.queries import twins_of

MARKING = 2  # The version of `marks_of`.
MAX_SHARING = 20  # More records than anyone tracks sites: a dealer's boilerplate, or a common thing.


def note_marks(table: Table, rows: list[Row]) -> None:
    marks = [
        {"mark": _hashed(mark), "domain": table.name, "record_id": row["id"], "pending": 1}
        for row in rows
        for mark in marks_of(table.layout, row)
    ]
    table.store.insert("link_marks", marks, "ignore")


def link_pending(table: Table) -> None:
    """Settles the marks noted since the last call, by this run or by one that was killed."""
    store, pending = table.store, "from link_marks indexed by link_marks_pending where domain = ? and pending"
    _renew_marks(table)
    compared = set[frozenset[str]]()
    while marks := [row["mark"] for row in store.query(f"select mark {pending} limit {BATCH}", table.name)]:
        with store.writing():
            shared = store.query(
                f"""select group_concat(record_id) as ids from link_marks where mark {AMONG} and domain = ?
                group by mark having count(*) between 2 and {MAX_SHARING}""",
                marks,
                table.name,
            )
            for ids in sorted({frozenset(group["ids"].split(",")) for group in shared} - compared, key=sorted):
                compared.add(ids)
                if len(store.query(f"select distinct site from {table.sql_name} where id {AMONG}", list(ids))) > 1:
                    _link(table, table.where(f"id {AMONG} and +gone_at is null", list(ids)))
            store.execute(f"update link_marks set pending = 0 where mark {AMONG} and +domain = ?", marks, table.name)


def _renew_marks(table: Table) -> None:
    """Once, for the rows that were marked in another way, or new twins would never meet them."""
    store, key = table.store, f"marks {table.name}"
    if store.recall("", key, int) != MARKING:
        with store.writing():
            store.execute("delete from link_marks where domain = ? and not pending", table.name)
            unmarked = "gone_at is null and id not in (select record_id from link_marks where domain = ?)"
            for rows in table.batches(unmarked, table.name):
                note_marks(table, rows)
            store.remember("", key, MARKING)


def _link(table: Table, rows: list[Row]) -> None:
    alike = [
        (*pair, reason)
        for one, other in combinations(rows, 2)
        if one["site"] != other["site"] and (reason := likeness(table.layout, one, other))
        for pair in ((one, other), (other, one))
    ]
    if not alike:
        return
    pairs = {(one["id"], other["site"], other["id"]) for one, other, _ in alike}
    for record_id, twins in twins_of(table, [row["id"] for row in rows]).items():
        pairs |= {(record_id, twin["site"], twin["id"]) for twin in twins if not twin["gone_at"]}
    suitors = Counter(pair[:2] for pair in pairs)
    links = [
        {"domain": table.name, "record_id": one["id"], "other_id": other["id"], "reason": reason}
        for one, other, reason in alike
        if suitors[one["id"], other["site"]] == suitors[other["id"], one["site"]] == 1
    ]
    table.store.insert("links", links, "ignore")


def _hashed(mark: str) -> int:
    return int.from_bytes(blake2b(mark.encode(), digest_size=7).digest())
