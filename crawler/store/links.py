"""Links the records that offer one thing on different sites. Every row stays as it is.

A mark is something that two different things rarely share. Records are linked when each is the only one on its
site with that mark, and no value of theirs disagrees.
"""

import re
from collections import defaultdict
from hashlib import blake2b
from itertools import permutations

from crawler.store.database import AMONG, BATCH, Table
from crawler.store.layout import Row, TableLayout
from learner.core.folding import plain

MIN_LETTERS = 80  # A shorter text, such as "2012 Kia Rio, auto, $5,000", can be written twice by chance.
LARGE = 100  # Counts of doors or rooms tell little apart.
MIN_LARGE_NUMBERS = 3  # As a year, a price and a distance.
MIN_AGREEING = {"text": 1, "numbers": 4, "identifier": 3}
MAX_SHARING = 20  # More records than anyone tracks sites: a dealer's boilerplate, or a common thing.
# A street address, or a code such as a vehicle's serial number.
_IDENTIFIER = re.compile(r"\d\S*(?: [^\W\d]\S*){2,}|(?=.*\d{4})(?=.*[^\W\d])\w{10,}$")


def note_marks(table: Table, rows: list[Row]) -> None:
    marks = [
        {"mark": mark, "domain": table.name, "record_id": row["id"], "pending": 1}
        for row in rows
        for mark in _marks(table.layout, row)
    ]
    table.store.insert("link_marks", marks, "ignore")


def link_pending(table: Table) -> None:
    """Settles the marks noted since the last call, by this run or by one that was killed."""
    store, pending = table.store, "from link_marks indexed by link_marks_pending where domain = ? and pending"
    while marks := [row["mark"] for row in store.query(f"select mark {pending} limit {BATCH}", table.name)]:
        with store.writing():
            shared = store.query(
                f"""select mark, group_concat(record_id) as ids from link_marks where mark {AMONG} and domain = ?
                group by mark having count(*) between 2 and {MAX_SHARING}""",
                marks,
                table.name,
            )
            for group in shared:
                _link(table, group["mark"], table.where(f"id {AMONG} and +gone_at is null", group["ids"].split(",")))
            store.execute(f"update link_marks set pending = 0 where mark {AMONG} and +domain = ?", marks, table.name)


def _link(table: Table, mark: int, rows: list[Row]) -> None:
    by_site, reason = defaultdict(list), None
    for row in rows:
        # The mark may date from before an edit.
        if found := _marks(table.layout, row).get(mark):
            by_site[row["site"]].append(row)
            reason = found
    alone = [found[0] for found in by_site.values() if len(found) == 1]
    links = [
        {"domain": table.name, "record_id": one["id"], "other_id": other["id"], "reason": f"same {reason}"}
        for one, other in permutations(alone, 2)
        if reason and _agreeing(table.layout, one, other) >= MIN_AGREEING[reason]
    ]
    table.store.insert("links", links, "ignore")


def _marks(layout: TableLayout, row: Row) -> dict[int, str]:
    found, large = [], []
    for field in layout.fields:
        value = row.get(field.column)
        if isinstance(value, str):
            if _IDENTIFIER.match(value):
                found.append((f"{field.name} {plain(value)}", "identifier"))
        elif value and value >= LARGE:
            large.append(f"{field.name} {value:.0f}")
    if len(large) >= MIN_LARGE_NUMBERS:
        found.append((" ".join(sorted(large)), "numbers"))
    if len(text := "".join((row["text"] or "").casefold().split())) >= MIN_LETTERS:
        found.append((text, "text"))
    return {int.from_bytes(blake2b(key.encode(), digest_size=7).digest()): reason for key, reason in found}


def _agreeing(layout: TableLayout, one: Row, other: Row) -> int:
    """How many fields both state, or 0 if any of them differs."""
    columns = [column for field in layout.fields for column in field.columns]
    both = {column for column in columns if one[column] is not None and other[column] is not None}
    if any(one[column] != other[column] and not _same_words(one[column], other[column]) for column in both):
        return 0
    return sum(field.column in both for field in layout.fields)


def _same_words(one: object, other: object) -> bool:
    return isinstance(one, str) and isinstance(other, str) and plain(one) == plain(other) != ""
