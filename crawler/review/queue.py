"""Which ads wait for review, and which have had it."""

from crawler.store.database import Table
from crawler.store.filters.conditions import Sql, condition_of
from crawler.store.identity import ad_and_place
from crawler.store.layout import Row
from crawler.store.queries import UNREVIEWED, least_certain
from learner.core.errors import UserError
from learner.kb.folder import KnowledgeBase


class ReviewQueue:
    """The listed, unreviewed ads that match a filter, least certain first. A filter with an `error` matches none."""

    def __init__(self, kb: KnowledgeBase, table: Table, wanted: str) -> None:
        self._table, self.error = table, ""
        try:
            self._wanted = condition_of(table, kb, wanted)
        except UserError as error:
            self._wanted, self.error = Sql("false"), str(error)

    @property
    def count(self) -> int:
        sql = f"select count(*) as n from {self._table.sql_name} where {UNREVIEWED} and {self._wanted.text}"
        return int(self._table.store.query(sql, *self._wanted.parameters)[0]["n"])

    def rows(self, limit: int, offset: int) -> list[Row]:
        return least_certain(self._table, limit, offset, self._wanted.text, *self._wanted.parameters)


def reviewed(table: Table, limit: int, offset: int) -> list[Row]:
    return table.where("reviewed_at is not null order by reviewed_at desc limit ? offset ?", limit, offset)


def parts_of(table: Table, record_id: str) -> list[str]:
    """The ids of all the records of the same ad, in order."""
    ad_id = ad_and_place(record_id)[0]
    found = table.store.query(f"select id from {table.sql_name} where id = ? or id glob ?", ad_id, f"{ad_id}-*")
    return sorted((row["id"] for row in found), key=lambda each: ad_and_place(each)[1])
