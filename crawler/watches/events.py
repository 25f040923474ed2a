"""Which events a watch tells of.

Each event is judged once, and the verdict is kept in `alerts`. So nothing is told twice, and a row that comes to
match only because it is read otherwise tells nothing. A verdict with a message is pending until it is delivered.
"""

from collections import defaultdict

import msgspec

from crawler.store import queries
from crawler.store.database import AMONG, Table
from crawler.store.filters.conditions import Sql
from crawler.store.identity import ad_and_place
from crawler.store.layout import Row
from crawler.store.timeline import Stage, price_of, stages
from crawler.watches.messages import Alert, alert_of

NEW, REPRICED, GONE = "new", "repriced", "gone"


class Judge:
    def __init__(self, table: Table, watch: str, condition: Sql) -> None:
        self._table, self._store, self._watch, self._condition = table, table.store, watch, condition
        self._price = table.layout.price

    def judge(self, since: str, tells_gone: bool) -> None:
        """The caller holds a transaction."""
        events, mine = self._unjudged(since), {"domain": self._table.name, "watch": self._watch}
        self._store.insert("alerts", [mine | event for event in events], "ignore")
        by_record = defaultdict[str, dict[str, str]](dict)
        for event in (each for each in events if tells_gone or each["kind"] != GONE):
            by_record[event["record_id"]].setdefault(event["kind"], event["at"])
        rows = self._matching(list(by_record))
        twins = queries.twins_of(self._table, [row["id"] for row in rows])
        # Of twins, the cheapest speaks.
        for row in sorted(rows, key=self._cheapness):
            others, happened = twins.get(row["id"], []), by_record[row["id"]]
            kind = GONE if row["gone_at"] else NEW if NEW in happened else REPRICED
            if kind in happened and (alert := self._alert(kind, happened[kind], row, others, by_record)):
                verdict = {"record_id": row["id"], "kind": kind, "at": happened[kind], "pending": 1, "sent_to": ""}
                self._store.insert(
                    "alerts", [mine | verdict | {"message": msgspec.json.encode(alert).decode()}], "replace"
                )

    def _unjudged(self, since: str) -> list[Row]:
        table = self._table.sql_name
        # Until a run of its start URL ends, a new row may prove to be an edit of an old one.
        ended = "select start_url, max(finished_at) as at from runs where domain = ?2 group by start_url"
        new = queries.NEW.replace("?", "?1")
        sql = f"""with ended as materialized ({ended}) select * from (
            select id as record_id, '{NEW}' as kind, first_seen as at from {table} as record
                where {new} and first_seen <= (select at from ended where start_url = record.start_url)
            union all select record_id, '{REPRICED}', at from changes where domain = ?2 and at >= ?1 and field = ?4
            union all select id, '{GONE}', gone_at from {table} where gone_at >= ?1
            ) as event where not exists (select 1 from alerts where domain = ?2 and watch = ?3
                and record_id = event.record_id and kind = event.kind and at = event.at)
            order by at"""
        price = self._price and self._price.column
        return self._store.query(sql, since, self._table.name, self._watch, price)

    def _matching(self, ids: list[str]) -> list[Row]:
        return self._table.where(f"id {AMONG} and {self._condition.text}", ids, *self._condition.parameters)

    def _alert(
        self, kind: str, at: str, row: Row, twins: list[Row], tonight: dict[str, dict[str, str]]
    ) -> Alert | None:
        layout, listed = self._table.layout, [twin for twin in twins if not twin["gone_at"]]
        told = self._told([twin["id"] for twin in twins])
        if kind == GONE:
            is_over = not listed and not any(alert.kind == GONE for alert in told)
            return alert_of(GONE, layout, row) if is_over else None
        now, was = price_of(row, layout), None
        if kind == REPRICED:
            was = self._price_before(row, at)
            if now.value is None or (was and not now.is_below(was)):
                return None
        elif self._is_split_off(row):
            return None
        # The user knows of a twin that was told, or that matched before tonight. Only a lower price is news then.
        settled = [twin["id"] for twin in listed if not tonight.get(twin["id"])]
        known = [alert.price for alert in told if alert.kind != GONE]
        known += [price_of(twin, layout) for twin in self._matching(settled)] if settled else []
        if not all(now.is_below(price) for price in known):
            return None
        was = was or min(known, key=lambda price: price.value, default=None)
        return alert_of("cheaper" if was else NEW if kind == NEW else "priced", layout, row, was, twins)

    def _price_before(self, row: Row, at: str) -> Stage | None:
        """The last that was stated, since a price may pass through "on application"."""
        assert self._price
        history = stages(row, self._price, queries.changes_of(self._table, row["id"]))
        return next((stage for stage in reversed(history[:-1]) if stage.value is not None and stage.at < at), None)

    def _is_split_off(self, row: Row) -> bool:
        """Whether it is a further record of an old ad, which a relearned knowledge base now reads as several."""
        ad_id, place = ad_and_place(row["id"])
        return bool(place and (first := self._table.get(ad_id)) and first["first_seen"] < row["first_seen"])

    def _told(self, ids: list[str]) -> list[Alert]:
        sql = f"select message from alerts where domain = ? and watch = ? and record_id {AMONG} and message is not null"
        found = self._store.query(sql, self._table.name, self._watch, ids) if ids else []
        return [msgspec.json.decode(row["message"], type=Alert) for row in found]

    def _cheapness(self, row: Row) -> float:
        price = price_of(row, self._table.layout).value
        return price if isinstance(price, int | float) else float("inf")
