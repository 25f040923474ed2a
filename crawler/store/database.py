"""The SQLite store: opening it, its transactions, and a domain's table."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import orjson
from sqlite_utils import Database
from sqlite_utils.db import quote_identifier as quote

from crawler.samples import sample_hosts
from crawler.store.layout import JSON_COLUMNS, Row, StoredField, TableLayout
from crawler.store.migrations import FORMAT, migrations
from crawler.store.schema import SHARED_TABLES, WATCH_TABLES, create_domain_table, index_values, retype_column
from learner.core.errors import UserError
from learner.core.fields import Field

T = TypeVar("T")
CACHE_KILOBYTES = 32_000
LEAST_SQLITE = (3, 35)  # For `drop column`.
BUSY_SECONDS = 120
BATCH = 500
_AS_JSON = (dict, list)
# Takes a JSON list as one parameter, however long the list is.
AMONG = "in (select value from json_each(?))"


def timestamp(days_ago: float = 0) -> str:
    return (datetime.now(UTC) - timedelta(days=days_ago)).isoformat(timespec="milliseconds")


class Store:
    """One connection, for one thread."""

    def __init__(self, path: str | Path, *, must_exist: bool = False, as_copy: bool = False) -> None:
        """With `as_copy`, an older database is upgraded in a temporary copy, as another machine may still write it."""
        self.path = path
        if sqlite3.sqlite_version_info < LEAST_SQLITE:
            least = ".".join(map(str, LEAST_SQLITE))
            raise UserError(f"framecrawl needs SQLite {least} or later, and this Python has {sqlite3.sqlite_version}")
        if must_exist and not Path(path).is_file():
            raise UserError(f"no database at {path}: run a crawl first, or name another file")
        with self._explained("open" if must_exist else "write"):
            is_read_only = must_exist and not os.access(Path(path).resolve().parent, os.W_OK)
            self.db = Database(_connect(path, is_read_only), execute_plugins=False)
            version = self.db.execute("pragma user_version").fetchone()[0]
            if version > FORMAT:
                raise UserError(f"{path} has format {version}, from a newer framecrawl; this one reads {FORMAT}")
            if version == 0 and must_exist:
                raise UserError(f"{path} is not a framecrawl database")
            if version < FORMAT and (as_copy or is_read_only):
                with closing(self.db.conn) as original:
                    self.db = Database(sqlite3.connect(""), execute_plugins=False)
                    original.backup(self.db.conn)
            # A backup comes back in another mode, in which a reader would hold up the crawl.
            if version < FORMAT or not must_exist:
                self._enable_wal()
            if version < FORMAT:
                self._migrate()
            # In WAL mode, a power cut can then cost the last batch, but never the file.
            self.db.execute("pragma synchronous = normal")
            # Ids are hashes, so each batch touches its indexes all over. With the default 2 MB, a long crawl slows.
            self.db.execute(f"pragma cache_size = -{CACHE_KILOBYTES}")

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction. It locks at once: one that reads first would fail, not wait, beside another writer."""
        with self._explained("write"):
            if self.db.conn.in_transaction:
                yield
                return
            self.db.execute("begin immediate")
            try:
                yield
                self.db.commit()
            finally:
                self.db.rollback()

    def query(self, sql: str, *parameters: Any) -> list[Row]:
        """A list stands for the parameter of `AMONG`."""
        with self._explained("read"):
            cursor = self.db.execute(sql, _encoded(parameters))
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, values, strict=True)) for values in cursor]

    def execute(self, sql: str, *parameters: Any) -> int:
        """Returns how many rows were changed."""
        with self.writing():
            return self.db.execute(sql, _encoded(parameters)).rowcount

    def insert(self, table: str, rows: Sequence[Row], conflict: str = "abort") -> None:
        """One statement takes many rows, since the search index flushes after each."""
        columns = list(set().union(*rows))
        head = f"insert or {conflict} into {quote(table)} ({', '.join(map(quote, columns))}) values "
        step = self.db.conn.getlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER) // (len(columns) or 1)
        for start in range(0, len(rows), step):
            some = rows[start : start + step]
            places = ", ".join([f"({', '.join('?' * len(columns))})"] * len(some))
            self.execute(head + places, *chain.from_iterable(map(row.get, columns) for row in some))

    def domains(self) -> dict[str, str | None]:
        """Each domain, with the folder of the knowledge base that it was last crawled with."""
        return {row["name"]: row["kb"] for row in self.query("select name, kb from domains order by name")}

    def table(self, domain: str) -> "Table":
        if not (stored := self._stored_fields(domain)) and domain not in self.domains():
            raise UserError(f"{self.path} holds no {domain!r} records; it has {', '.join(self.domains()) or 'none'}")
        return Table(self, domain, TableLayout(stored=stored))

    def prepare(
        self, domain: str, fields: Sequence[Field], kb: Path | None = None, also: Iterable[StoredField] = ()
    ) -> "Table":
        """Create the domain's table, or add the columns that it lacks. `also` are another database's fields."""
        with self.writing():
            table, known = self.db.table(domain), self.query("select * from domains where name = ?", domain)
            if domain.lower() in SHARED_TABLES | WATCH_TABLES or (table.exists() and not known):
                raise UserError(f"{self.path} has another table named {domain!r}: rename the knowledge base's folder")
            domain = known[0]["name"] if known else domain
            layout = TableLayout(fields, self._stored_fields(domain))
            for other in also:
                layout.adopt(other.name, layout.stored.get(other.name, other).number, other.measures)
            if not known:
                create_domain_table(self.db, domain, layout.types)
            present = {column.name: column.type for column in self.db.table(domain).columns}
            for column, kind in layout.types.items():
                if column not in present:
                    self.db.table(domain).add_column(column, kind)
                elif present[column] != kind:
                    retype_column(self.db, domain, column, kind)
            valued = [column for kept in layout.stored.values() if kept.name != "image" for column in kept.columns]
            index_values(self.db, domain, valued)
            folder = str(kb.resolve()) if kb else known[0]["kb"] if known else None
            described = [asdict(kept) for kept in layout.stored.values()]
            self.insert("domains", [{"name": domain, "kb": folder, "fields": described}], "replace")
        return Table(self, domain, layout)

    def recall(self, site: str, kind: str, shape: type[T]) -> T | None:
        """What an earlier crawl worked out about a site. What no longer has this `shape` is worked out again."""
        found = self.query("select value from site_memory where site = ? and kind = ?", site, kind)
        with suppress(msgspec.ValidationError):
            return msgspec.json.decode(found[0]["value"], type=shape) if found else None
        return None

    def remember(self, site: str, kind: str, value: Any) -> None:
        encoded = msgspec.json.encode(value, order="deterministic").decode()
        self.insert("site_memory", [{"site": site, "kind": kind, "value": encoded}], "replace")

    def _stored_fields(self, domain: str) -> list[StoredField]:
        found = self.query("select fields from domains where name = ?", domain)
        return [StoredField(**described) for row in found for described in json.loads(row["fields"])]

    def _enable_wal(self) -> None:
        # SQLite does not wait for the lock that this switch needs, and two first runs may start together.
        deadline = time.monotonic() + BUSY_SECONDS
        while True:
            try:
                self.db.enable_wal()
                break
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _migrate(self) -> None:
        with self.writing():
            migrations.apply(self.db)
            self.db.execute(f"pragma user_version = {FORMAT}")

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise UserError(f"cannot {action} the database {self.path}: {error}") from None


class Table:
    """A domain's records. Rows come with their JSON columns decoded."""

    def __init__(self, store: Store, name: str, layout: TableLayout) -> None:
        self.store, self.name, self.layout, self.sql_name = store, name, layout, quote(name)

    def where(self, condition: str, *parameters: Any) -> list[Row]:
        rows = self.store.query(f"select * from {self.sql_name} where {condition}", *parameters)
        for row in rows:
            row.update({column: orjson.loads(row[column]) for column in JSON_COLUMNS if row[column]})
        return rows

    def get(self, record_id: str) -> Row | None:
        return next(iter(self.where("id = ?", record_id)), None)

    def known_as(self, keys: list[str]) -> list[Row]:
        """The rows that have one of these for their id or their alias."""
        return self.where(f"id {AMONG} or alias {AMONG}", keys, keys)

    def batches(self, condition: str = "true", *parameters: Any) -> Iterator[list[Row]]:
        """Holds no read open between batches, so the caller may write."""
        cursor = self.store.db.execute(f"select rowid from {self.sql_name} where {condition}", parameters)
        places = sorted(place for (place,) in cursor)
        for start in range(0, len(places), BATCH):
            yield self.where(f"rowid {AMONG}", places[start : start + BATCH])

    def update(self, record_id: str, row: Row, old: Row) -> None:
        """Writes only what differs, which spares the indexes."""
        if columns := {column: value for column, value in row.items() if old[column] != value}:
            assignments = ", ".join(f"{quote(column)} = ?" for column in columns)
            self.store.execute(f"update {self.sql_name} set {assignments} where id = ?", *columns.values(), record_id)

    def delete(self, ids: list[str]) -> None:
        with self.store.writing():
            self.store.execute(f"delete from {self.sql_name} where id {AMONG}", ids)
            mine = f"domain = ? and record_id {AMONG}"
            partners = f"select other_id, record_id from links where {mine}"
            self.store.execute(
                f"delete from links where domain = ? and (record_id, other_id) in ({partners})", *[self.name] * 2, ids
            )
            for shared in ("changes", "links"):
                self.store.execute(f"delete from {shared} where {mine}", self.name, ids)

    def forget_samples(self) -> None:
        hosts = sorted(sample_hosts())
        with self.store.writing():
            self.delete([row["id"] for row in self.where(f"site {AMONG}", hosts)])
            self.store.execute(f"delete from runs where domain = ? and site {AMONG}", self.name, hosts)
            self.store.execute(f"delete from pages where kind is not null and site {AMONG}", hosts)
            self.store.execute(f"delete from site_memory where site {AMONG}", hosts)


def _connect(path: str | Path, is_read_only: bool) -> sqlite3.Connection:
    """Even a reader makes files beside the database. Where it cannot, and no writer has, it must do without."""
    if is_read_only and not Path(f"{path}-wal").exists():
        return sqlite3.connect(f"{Path(path).resolve().as_uri()}?immutable=1", uri=True)
    return sqlite3.connect(path, timeout=BUSY_SECONDS)


def _encoded(values: Iterable[Any]) -> list[Any]:
    return [orjson.dumps(value).decode() if isinstance(value, _AS_JSON) else value for value in values]
