"""The rows that a filter finds, in order: those that are listed, or else those that are gone."""

from collections.abc import Iterator

from sqlite_utils.db import quote_identifier as quote

from crawler.store.database import AMONG, BATCH
from crawler.store.filters.census import remembered
from crawler.store.filters.conditions import Finder, Sql, joined
from crawler.store.layout import Row
from crawler.store.queries import twins_of
from crawler.store.schema import FILTERED


class Results:
    def __init__(self, finder: Finder, text: str, sort: str = "", gone: bool = False) -> None:
        self.table = finder.table
        self._condition = joined(
            "and", [Sql(f"{FILTERED} and +gone_at is {'not ' * gone}null"), finder.condition(text)]
        )
        order = finder.order(sort)
        self._order = Sql(f"order by {order.text}, +rowid desc", order.parameters)

    def count(self) -> int:
        sql = f"select count(*) as n from {self.table.sql_name} where {self._condition.text}"
        return int(remembered(self.table, sql, *self._condition.parameters)[0]["n"])

    def newest(self, columns: list[str], limit: int) -> list[Row]:
        sql = f"select {', '.join(map(quote, columns))} from {self.table.sql_name} where {self._condition.text}"
        return self.table.store.query(f"{sql} order by first_seen desc limit ?", *self._condition.parameters, limit)

    def rows(self, limit: int = -1, offset: int = 0) -> Iterator[Row]:
        """Only the rows' places are sorted, since the rows themselves are wide."""
        condition, order = self._condition, self._order
        sql = f"select rowid from {self.table.sql_name} where {condition.text} {order.text} limit ? offset ?"
        found = self.table.store.query(sql, *condition.parameters, *order.parameters, limit, offset)
        places = [row["rowid"] for row in found]
        for start in range(0, len(places), BATCH):
            yield from self.table.where(f"rowid {AMONG} {order.text}", places[start : start + BATCH], *order.parameters)

    def folded(self, rows: list[Row]) -> list[Row]:
        """Each row with its `twins`. One whose twin comes earlier in the results is shown there, and left out here."""
        twins = twins_of(self.table, [row["id"] for row in rows])
        ids = [*twins, *(twin["id"] for others in twins.values() for twin in others)]
        condition, order = self._condition, self._order
        sql = f"select id from {self.table.sql_name} where id {AMONG} and {condition.text} {order.text}"
        found = self.table.store.query(sql, ids, *condition.parameters, *order.parameters) if ids else []
        rank = {row["id"]: place for place, row in enumerate(found)}
        return [
            row | {"twins": twins.get(row["id"], [])}
            for row in rows
            if not any(rank.get(twin["id"], len(rank)) < rank.get(row["id"], 0) for twin in twins.get(row["id"], []))
        ]
