"""Writes records, and keeps their history."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from crawler.store.database import AMONG, Table, timestamp
from crawler.store.identity import ad_and_place, id_of_part, key_of_row
from crawler.store.layout import AD, KEPT, LOOKED_AT, NOTED, PAGE_AT, Row, ad_of, evidence_of
from crawler.store.links import note_marks
from crawler.store.prices import with_announced_cut
from crawler.store.revisions import as_read, given_values, revise, take, with_corrections
from learner.core.errors import UserError
from learner.core.fields import Source, Unit
from learner.core.hashing import digest
from learner.core.numbers import Value

# Gives a stored row as today's knowledge base reads its content.
Reread = Callable[[Row], Row]


def save(table: Table, rows: list[Row], seen_at: str, reread: Reread | None = None) -> None:
    """Store crawled rows, in one transaction with their changes. Of two readings of an ad, the later one stands."""
    # A crawl may gain fields between one row and the next.
    blank = dict.fromkeys((*(column for field in table.layout.fields for column in field.columns), *NOTED))
    crawled = {row["id"]: blank | row for row in rows}
    with table.store.writing():
        stored = table.known_as(list(crawled))
        known, by_id = defaultdict[str, dict[str, Row]](dict), {old["id"]: old for old in stored}
        for old in stored:
            known[key_of_row(old)][old["id"]] = old
        added, revised, seen = [], [], defaultdict[tuple[str | None, ...], list[str]](list)
        for key, row in crawled.items():
            # An ad has two rows if it was stored while "www." still made another site.
            for old in known[key].values():
                if _is_outdated(row, old):
                    seen[tuple(old[column] for column in NOTED)].append(old["id"])
                    continue
                seen[tuple(row[column] for column in NOTED)].append(old["id"])
                again = row | {column: old[column] for column in ("id", "first_crawl", *NOTED)}
                if any(old[column] != value for column, value in again.items()):
                    # A run that started first may still be the last to read an ad.
                    at = (
                        seen_at
                        if seen_at >= old["last_seen"]
                        else max(row[PAGE_AT] or "", row[LOOKED_AT] or "", old["last_seen"])
                    )
                    revised.append(replace(table, old, again, at, reread))
            if not known[key] and not (key in by_id and _is_outdated(row, by_id[key])):
                # An edited linkless record keeps the id of its first content, which may now be listed again.
                ad_id, place = ad_and_place(key)
                identity = {"id": id_of_part(digest(ad_id, seen_at), place), "alias": key} if key in by_id else {}
                added.append(row | dict.fromkeys(KEPT) | {"first_seen": seen_at, "last_seen": seen_at} | identity)
        table.store.insert(table.name, added)
        for noted, ids in seen.items():
            _mark_seen(table, ids, seen_at, noted)
        note_marks(table, added + revised)


def replace(table: Table, old: Row, new: Row, at: str, reread: Reread | None = None) -> Row:
    """Write a later reading over a stored row, and log what the site changed."""
    baseline = None
    if reread and (old["text"], old[AD]) != (new["text"], new[AD]):
        baseline = as_read(table.layout, old)
        # Most edits move only a counter or a token in the link, and reading one ad alone is slow.
        if any(baseline[column] != new[column] for field in table.layout.fields for column in field.columns):
            baseline = reread(baseline)
        if announced := with_announced_cut(table.layout, baseline, new):
            new = reread(announced)
    revised, changes = revise(table.layout, old, new, baseline)
    table.update(old["id"], revised, old)
    entry = {"domain": table.name, "record_id": old["id"], "at": at}
    logged = [entry | {"field": column, "old": was, "new": now} for column, was, now in changes]
    table.store.insert("changes", logged, "replace")
    return revised


def _is_outdated(row: Row, stored: Row) -> bool:
    """Whether another run has since read the ad: its card, or its page if the cards agree."""
    now, was = ([each[column] or "" for column in (PAGE_AT, LOOKED_AT)] for each in (row, stored))
    if not row[LOOKED_AT] or (now[0] >= was[0] and now[1] >= was[1]):
        return False
    return now < was if ad_of(row).card.text == ad_of(stored).card.text else now[1] < was[1]


def _mark_seen(table: Table, ids: list[str], at: str, noted: tuple[str | None, ...]) -> None:
    update, notes = f"update {table.sql_name} set", ", ".join(f"{column} = ?" for column in NOTED)
    table.store.execute(f"{update} last_seen = max(last_seen, ?), {notes} where id {AMONG}", at, *noted, ids)
    table.store.execute(f"{update} gone_at = null where id {AMONG} and +gone_at <= max(?, ?)", ids, at, noted[0] or "")


def correct(table: Table, record_id: str, values: Mapping[str, Unit | Value | None]) -> Row:
    """Keep the user's values, by field, and mark the record reviewed. None is "not stated".

    To accept a value, give it as it stands. A `Unit` also sets the span and the currency, period or unit.
    """
    with table.store.writing():
        if not (old := table.get(record_id)):
            raise UserError(f"no record {record_id!r} in {table.name}")
        given = given_values(old)
        for name, value in values.items():
            if not (field := table.layout.stored.get(name)):
                raise UserError(f"{table.name} has no field {name!r}")
            current = take(old, field)
            if value is None:
                given[name] = {"value": None, "measures": {}, "evidence": None}
            elif value == current["value"]:
                given[name] = current | {"evidence": current["evidence"] and current["evidence"] | {"certainty": 1.0}}
            else:
                unit = value if isinstance(value, Unit) else Unit(value, str(value), "corrected", 1.0)
                measures = unit.measures if isinstance(value, Unit) else current["measures"]
                given[name] = {
                    "value": unit.value,
                    "measures": measures,
                    "evidence": evidence_of(unit) | {"source": Source.CORRECTION},
                }
        row = with_corrections(table.layout, as_read(table.layout, old), given) | {"reviewed_at": timestamp()}
        table.update(record_id, row, old)
    return row
