"""Reads stored ads again with today's knowledge base, without a crawl."""

from collections import defaultdict
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

from crawler.store.database import AMONG, Store, Table
from crawler.store.identity import ad_and_place, id_of_part
from crawler.store.layout import AD, Row, ad_of
from crawler.store.links import link_pending, note_marks
from crawler.store.memory import stored_columns
from crawler.store.revisions import given_values, with_corrections
from learner.core.fields import Units
from learner.core.progress import Progress
from learner.kb.folder import KnowledgeBase
from learner.read.reader import read

KEPT_SITES = 64


class Rereader:
    def __init__(self, kb: KnowledgeBase, table: Table) -> None:
        self._table = table
        self._columns = lru_cache(KEPT_SITES)(lambda site: stored_columns(table, kb, site))

    def __call__(self, row: Row) -> Row:
        records, place = self.records_in([row])[row["id"]], ad_and_place(row["id"])[1]
        return row | self._table.layout.reading(records[place]) if place < len(records) else row

    def records_in(self, rows: list[Row]) -> dict[str, list[Units]]:
        """By id, the units of each record in the row's ad."""
        found: dict[str, list[Units]] = {}
        for site, group in groupby(sorted(rows, key=itemgetter("site")), itemgetter("site")):
            ads = {row["id"]: ad_of(row) for row in group}
            found |= dict(zip(ads, read(list(ads.values()), self._columns(site)), strict=True))
        return found


def reextract(store: Store, kb: KnowledgeBase, progress: Progress = lambda *_: None) -> int:
    """Returns how many records now have other values. Corrections stay, and nothing counts as the site's change."""
    store.table(kb.name)
    table = store.prepare(kb.name, kb.fields, kb.path)
    reread, altered = Rereader(kb, table), 0
    parts = defaultdict(list)
    for part in store.query(f"select id from {table.sql_name} where instr(id, '-')"):
        parts[ad_and_place(part["id"])[0]].append(part["id"])
    done, total = 0, store.query(f"select count(*) as n from {table.sql_name}")[0]["n"]
    for rows in table.batches("instr(id, '-') = 0"):
        # Reading is the slow part, so it is done before other writers are held off.
        readings, contents = reread.records_in(rows), {row["id"]: (row["text"], row[AD]) for row in rows}
        with store.writing():
            for first in table.where(f"id {AMONG}", list(readings)):
                if contents[first["id"]] == (first["text"], first[AD]):
                    others = table.where(f"id {AMONG}", parts[first["id"]]) if first["id"] in parts else []
                    altered += _rewrite(table, [first, *others], readings[first["id"]])
        done += len(rows)
        progress("reading stored ads", done / total)
    link_pending(table)
    return altered


def _rewrite(table: Table, rows: list[Row], records: list[Units]) -> int:
    """The ad may now be read as more records, or fewer."""
    layout, first, stored, altered = table.layout, rows[0], {row["id"]: row for row in rows}, []
    for place, units in enumerate(records):
        if old := stored.pop(record_id := id_of_part(first["id"], place), None):
            given = given_values(old)
            row = with_corrections(layout, old | layout.reading(units), given)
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
