"""Reads stored ads again with today's knowledge base, without a crawl."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from crawler.store.database import AMONG, Store, Table
from crawler.store.identity import ad_and_place, id_of_part
from crawler.store.layout import Row, least_certainty
from crawler.store.links import link_pending, note_marks
from crawler.store.revisions import as_read, given_values, put, take, with_corrections
from learner.core.fields import Units
from learner.kb.folder import KnowledgeBase
from learner.read.columns import SAMPLE_ROWS
from learner.read.listing_reading import RecordReader

KEPT_READERS = 64


class Rereader:
    """`table` is asked for anew each time, since a crawl may add columns."""

    def __init__(self, kb: KnowledgeBase, table: Callable[[], Table]) -> None:
        self.kb, self._table = kb, table
        self._record_reader = lru_cache(KEPT_READERS)(self._new_record_reader)

    def __call__(self, row: Row) -> Row:
        records, place = self.records_in([row])[0], ad_and_place(row["id"])[1]
        return self.with_units(row, records[place]) if place < len(records) else row

    def records_in(self, rows: list[Row]) -> list[list[Units]]:
        """The units of each record in each row's ad."""
        tables: dict[tuple[str, str, str] | None, list[Row]] = defaultdict(list)
        for row in rows:
            tables[(row["site"], row["start_url"], row["last_seen"]) if row["cells"] else None].append(row)
        found: dict[str, list[Units]] = {}
        for crawl, group in tables.items():
            reader = self._record_reader(crawl, len(self.kb.fields))
            readings = reader.read_many([(row["cells"] or {}, row["text"]) for row in group])
            found |= {row["id"]: reading or [{}] for row, reading in zip(group, readings, strict=True)}
        # A page with facts of its own is about one thing, whatever else its text mentions.
        return [found[row["id"]][: 1 if any(map(_is_from_page, row["evidence"].values())) else None] for row in rows]

    def with_units(self, row: Row, units: Units) -> Row:
        layout = self._table().layout
        read = row | layout.reading(units)
        for field in layout.fields:
            if (found := row["evidence"].get(field.name)) and _is_from_page(found):
                put(read, field, take(row, field))
        return read | {"certainty": least_certainty(read["evidence"])}

    def _new_record_reader(self, crawl: tuple[str, str, str] | None, field_count: int) -> RecordReader:
        """Sites rename their columns, so a row's are worked out from the rows that were last seen with it."""
        if not crawl:
            return RecordReader(self.kb, [])
        sample = f"site = ? and start_url = ? and cells is not null and last_seen {{}} ? limit {SAMPLE_ROWS}"
        together, later = ([row["cells"] for row in self._table().where(sample.format(op), *crawl)] for op in "=>")
        headers = {header for cells in together for header in cells}
        alike = [cells for cells in later if not headers or headers == cells.keys()]
        return RecordReader(self.kb, (together + alike)[:SAMPLE_ROWS])


def _is_from_page(evidence: Row) -> bool:
    """What a wrapper read has to stay, since the page that it read is not stored."""
    return not evidence["span"] and not evidence["frame"].startswith("column ")


def reextract(store: Store, kb: KnowledgeBase, progress: Callable[[str, float], None] = lambda *_: None) -> int:
    """Returns how many records now have other values. Corrections stay, and nothing counts as the site's change."""
    store.table(kb.name)
    table = store.prepare(kb.name, kb.fields, kb.path)
    reread, altered = Rereader(kb, lambda: table), 0
    parts = defaultdict(list)
    for part in store.query(f"select id from {table.sql_name} where instr(id, '-')"):
        parts[ad_and_place(part["id"])[0]].append(part["id"])
    done, total = 0, store.query(f"select count(*) as n from {table.sql_name}")[0]["n"]
    for rows in table.batches("instr(id, '-') = 0"):
        # Reading is the slow part, so it is done before other writers are held off.
        found = reread.records_in([as_read(table.layout, row) for row in rows])
        readings = {row["id"]: (row["text"], row["cells"], units) for row, units in zip(rows, found, strict=True)}
        with store.writing():
            for first in table.where(f"id {AMONG}", list(readings)):
                *content, records = readings[first["id"]]
                if content == [first["text"], first["cells"]]:
                    others = table.where(f"id {AMONG}", parts[first["id"]]) if first["id"] in parts else []
                    altered += _rewrite(table, reread, [first, *others], records)
        done += len(rows)
        progress("reading stored ads", done / total)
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
