"""Folds another database into this one. A site may have been crawled now on one node and now on another."""

from dataclasses import dataclass
from typing import Any

from crawler.samples import is_sample
from crawler.store.database import Store, Table
from crawler.store.edits import fold_edits
from crawler.store.gone import Evidence, mark_gone
from crawler.store.identity import ad_and_place, id_of_part, key_of_row
from crawler.store.layout import Row
from crawler.store.links import link_pending, note_marks
from crawler.store.memory import recall_model
from crawler.store.queries import HEALTHY, changes_of
from crawler.store.revisions import as_read, given_values, revise, with_corrections
from learner.core.hashing import digest


@dataclass
class _Account:
    """One database's account of a record."""

    row: Row
    changes: list[Row]


def merge(target: Store, source: Store) -> dict[str, int]:
    """Returns how many records of each domain were added or updated. If cut short, it is simply run again."""
    merged = {}
    # One snapshot, though a crawl may be writing the source.
    with source.db.atomic():
        for domain in source.domains():
            theirs = source.table(domain)
            ours = target.prepare(domain, (), also=theirs.layout.fields)
            merged[domain] = sum(_merge_rows(ours, theirs, rows) for rows in theirs.batches())
            _merge_runs(ours, theirs)
            link_pending(ours)
        for shared, condition in {"site_memory": "true", "pages": "kind is not null"}.items():
            rows = source.query(f"select * from {shared} where {condition}")
            target.insert(shared, [row for row in rows if not is_sample(row["site"])], "ignore")
    return merged


def _merge_rows(ours: Table, theirs: Table, rows: list[Row]) -> int:
    renamed = {}
    for field in theirs.layout.fields:
        mine = ours.layout.stored[field.name]
        renamed[field.column] = mine.column
        renamed |= {column: mine.measures[kind] for kind, column in field.measures.items()}
    # A user may have added columns of their own.
    renamed = {column: renamed.get(column, column) for column in theirs.layout.types}
    blank = dict.fromkeys(ours.layout.types)
    rows = [blank | {renamed[column]: row[column] for column in renamed} for row in rows if not is_sample(row["site"])]
    added, log, updated = [], [], []
    with ours.store.writing():
        wanted = [name for row in rows for name in {row["id"], key_of_row(row)}]
        stored = ours.known_as(wanted)
        by_id, by_key = {row["id"]: row for row in stored}, {key_of_row(row): row for row in stored}
        for row in rows:
            namesake, alike = by_id.get(row["id"]), by_key.get(key_of_row(row))
            if alike and _holds_all_of(alike, row):
                continue
            changes = [change | {"field": renamed[change["field"]]} for change in changes_of(theirs, row["id"])]
            if namesake and namesake is not alike and _listed_apart(theirs, row, namesake):
                ad_id, place = ad_and_place(key_of_row(row))
                row |= {"id": id_of_part(digest(ad_id, row["first_seen"]), place), "alias": key_of_row(row)}
                namesake = None
            if not (old := namesake or alike):
                added.append(row)
                log += _log(ours, row["id"], changes)
                continue
            if alike and alike is not old:
                # The source has since found that this record was an edit of the other.
                ours.delete([alike["id"]])
            before = _Account(old, changes_of(ours, old["id"]))
            after = _combined(ours, before, _Account(row, changes))
            if after != before:
                ours.update(old["id"], after.row, old)
                ours.store.execute("delete from changes where domain = ? and record_id = ?", ours.name, old["id"])
                log += _log(ours, old["id"], after.changes)
                updated.append(after.row)
        ours.store.insert(ours.name, added)
        ours.store.insert("changes", log, "replace")
        note_marks(ours, added + updated)
    return len(added) + len(updated)


def _holds_all_of(ours: Row, theirs: Row) -> bool:
    """The quick answer for a record that was merged before, and not crawled since."""
    is_same = all(ours[column] == theirs[column] for column in ("id", "first_seen", "last_seen", "reviewed_at"))
    return is_same and bool(ours["gone_at"] or not theirs["gone_at"])


def _listed_apart(theirs: Table, row: Row, namesake: Row) -> bool:
    """Whether the source holds as two ads what one id would make into one."""
    others = theirs.where("id = ?1 or alias = ?1", key_of_row(namesake))
    return any(other["id"] != row["id"] and key_of_row(other) == key_of_row(namesake) for other in others)


def _log(table: Table, record_id: str, changes: list[Row]) -> list[Row]:
    return [change | {"domain": table.name, "record_id": record_id} for change in changes]


def _combined(table: Table, ours: _Account, theirs: _Account) -> _Account:
    layout = table.layout
    older, newer = (ours, theirs) if ours.row["last_seen"] < theirs.row["last_seen"] else (theirs, ours)
    carried, unlogged = revise(layout, older.row, as_read(layout, newer.row))
    reviews = sorted((carried, newer.row), key=lambda row: row["reviewed_at"] or "")
    if not unlogged and (older.row["reviewed_at"] or "") > (newer.row["reviewed_at"] or ""):
        reviews = [newer.row, carried | {"reviewed_at": older.row["reviewed_at"]}]
    row = with_corrections(layout, as_read(layout, newer.row), given_values(reviews[0]) | given_values(reviews[1]))
    row |= {
        "id": ours.row["id"],
        "alias": None if key_of_row(newer.row) == ours.row["id"] else key_of_row(newer.row),
        "first_seen": min(ours.row["first_seen"], theirs.row["first_seen"]),
        "first_crawl": min(ours.row, theirs.row, key=lambda row: row["first_seen"])["first_crawl"],
        "reviewed_at": reviews[1]["reviewed_at"],
    }
    if older.row["last_seen"] == newer.row["last_seen"]:
        row["gone_at"] = newer.row["gone_at"] or older.row["gone_at"]
    columns = {change["field"] for change in ours.changes + theirs.changes} | {column for column, *_ in unlogged}
    changes = [change for column in columns for change in _timeline(column, ours, theirs, newer)]
    return _Account(row, sorted(changes, key=lambda change: (change["at"], change["field"])))


def _timeline(column: str, ours: _Account, theirs: _Account, newer: _Account) -> list[Row]:
    """Both logs as one. A change that both saw counts once, and one that fell between them is added."""
    events: list[tuple[str, int, int, Any, Any]] = []
    first, logged, last = 1, 0, 2
    for side, sighting in enumerate((ours, theirs)):
        changes = [change for change in sighting.changes if change["field"] == column]
        events += [(change["at"], logged, side, change["old"], change["new"]) for change in changes]
        initial = changes[0]["old"] if changes else sighting.row[column]
        events.append((sighting.row["first_seen"], first, side, None, initial))
        if sighting is newer:
            events.append((sighting.row["last_seen"], last, side, None, sighting.row[column]))
    timeline, value, since, witnesses = [], None, "", set[int]()
    for at, kind, side, old, new in sorted(events, key=lambda event: event[:3]):
        # Within one database, a value that moved with no entry in the log was relearned or corrected.
        unseen = bool(witnesses) and side not in witnesses
        if (unseen and new == value) or at == since:
            witnesses.add(side)
            continue
        if unseen or kind == logged:
            timeline.append({"field": column, "old": value if unseen else old, "new": new, "at": at})
        value, since, witnesses = new, at, {side}
    return timeline


def _merge_runs(ours: Table, theirs: Table) -> None:
    """A healthy run on one node also tells what became of the ads that another node had seen."""
    store = ours.store
    runs = theirs.store.query("select * from runs where domain = ? order by started_at", theirs.name)
    with store.writing():
        finished = store.query(
            "select start_url, started_at from runs where domain = ? and finished_at > ''", ours.name
        )
        known = {(run["start_url"], run["started_at"]) for run in finished}
        runs = [
            run for run in runs if (run["start_url"], run["started_at"]) not in known and not is_sample(run["site"])
        ]
        store.insert("runs", [run | {"domain": ours.name} for run in runs], "replace")
        for url, since in {run["start_url"]: run["started_at"] for run in reversed(runs)}.items():
            later = f"domain = ? and start_url = ? and started_at >= ? and {HEALTHY} order by started_at"
            for run in store.query(f"select * from runs where {later}", ours.name, url, since):
                fold_edits(ours, url, run["started_at"], lambda row: row, recall_model(ours, url).counters)
                mark_gone(ours, url, run["source"], run["started_at"], Evidence(run["reach"]))
