"""Reads stored ads again with today's knowledge base, without a crawl."""

from collections import defaultdict
from collections.abc import Callable

from crawler.addresses import ad_and_place, id_of_part
from crawler.store.database import AMONG, Store, Table
from crawler.store.layout import Row, least_certainty
from crawler.store.links import link_pending, note_marks
from crawler.store.revisions import as_read, given_values, put, take, with_corrections
from learner.columns import SAMPLE_ROWS, Columns
from learner.frames.fields import Units
from learner.kb import KnowledgeBase


class Rereader:
    """`table` is asked for anew each time, since a crawl may add columns."""

    def __init__(self, kb: KnowledgeBase, table: Callable[[], Table]) -> None:
        self.kb, self._table = kb, table
        self._columns: dict[tuple[str, frozenset[str]], Columns] = {}

    def __call__(self, row: Row) -> Row:
        records, place = self.records_in(row), ad_and_place(row["id"])[1]
        return self.with_units(row, records[place]) if place < len(records) else row

    def records_in(self, row: Row) -> list[Units]:
        if row["cells"] is None:
            return self.kb.reader.read(row["text"]) or [{}]
        if (key := (row["start_url"], frozenset(field.name for field in self.kb.fields))) not in self._columns:
            condition = f"site = ? and start_url = ? and cells is not null limit {SAMPLE_ROWS}"
            rows = self._table().where(condition, row["site"], row["start_url"]) or [row]
            self._columns[key] = Columns(self.kb.fields, [found["cells"] for found in rows], self.kb.model.knowledge)
        return [self._columns[key].read(row["cells"])]

    def with_units(self, row: Row, units: Units) -> Row:
        """What a wrapper read stays, since the page that it read is not stored."""
        layout = self._table().layout
        read = row | layout.reading(units)
        for field in layout.fields:
            found = row["evidence"].get(field.name)
            if found and not found["span"] and not found["frame"].startswith("column "):
                put(read, field, take(row, field))
        return read | {"certainty": least_certainty(read["evidence"])}


def reextract(store: Store, kb: KnowledgeBase, progress: Callable[[str, float], None] = lambda *_: None) -> int:
    """Returns how many records now have other values. Corrections stay, and nothing counts as the site's change."""
    store.table(kb.name)
    table = store.prepare(kb.name, kb.fields, kb.path)
    reread, altered = Rereader(kb, lambda: table), 0
    ids = [row["id"] for row in store.query(f"select id from {table.sql_name} order by rowid")]
    parts = defaultdict(list)
    for record_id in ids:
        if (found := ad_and_place(record_id))[1]:
            parts[found[0]].append(record_id)
    done = 0
    for rows in table.batches("instr(id, '-') = 0"):
        # Reading is the slow part, so it is done before other writers are held off.
        readings = {row["id"]: (row["text"], row["cells"], reread.records_in(row)) for row in rows}
        with store.writing():
            for first in table.where(f"id {AMONG}", list(readings)):
                *content, records = readings[first["id"]]
                if content == [first["text"], first["cells"]]:
                    others = table.where(f"id {AMONG}", parts[first["id"]]) if first["id"] in parts else []
                    altered += _rewrite(table, reread, [first, *others], records)
        done += len(rows)
        progress("reading stored ads", done / len(ids))
    link_pending(table)
    return altered


def _rewrite(table: Table, reread: Rereader, rows: list[Row], records: list[Units]) -> int:
    """The ad may now be read as more records, or fewer."""
    layout, first, stored, altered = table.layout, rows[0], {row["id"]: row for row in rows}, []
    for place, units in enumerate(records):
        if old := stored.pop(record_id := id_of_part(first["id"], place), None):
            given = given_values(old)
            row = with_corrections(layout, reread.with_units(as_read(layout, old), units), given)
            table.update(record_id, row, old)
        else:
            alias = first["alias"] and id_of_part(first["alias"], place)
            row = first | layout.reading(units)
            row |= {"id": record_id, "alias": alias, "corrections": None, "reviewed_at": None}
            table.store.insert(table.name, [row])
        if not old or any(old[column] != row[column] for field in layout.fields for column in field.columns):
            altered.append(row)
    # A part that has left the ad, or that the user has vouched for, is history and stays.
    surplus = [row["id"] for row in stored.values() if row["text"] == first["text"] and not row["reviewed_at"]]
    if surplus:
        table.delete(surplus)
    note_marks(table, altered)
    return len(altered) + len(surplus)
