"""The SQLite store."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from crawler.samples import sample_hosts
from crawler.store.schema import Layout, migrations
from learner.errors import UserError
from learner.frames.fields import Field

DEFAULT_PATH = "framecrawl.db"
BUSY_SECONDS = 60


class Store:
    def __init__(self, path: str | Path) -> None:
        self.path = path
        with self._explained():
            self.db = Database(sqlite3.connect(path, timeout=BUSY_SECONDS))
            self.db.enable_wal()
            migrations.apply(self.db)

    def prepare(self, domain: str, fields: Sequence[Field]) -> None:
        """Create the domain's table, or add the columns that it lacks."""
        types, table = Layout(fields).types, self.db.table(domain)
        with self._explained(), self.db.atomic():
            if not table.exists():
                table.create(types, pk="id")
            for column in [column for column in types if column not in table.columns_dict]:
                table.add_column(column, types[column])
            table.create_index(["site"], if_not_exists=True)

    def save(self, domain: str, rows: list[dict[str, Any]]) -> None:
        now, table = datetime.now(UTC).isoformat(timespec="seconds"), self.db.table(domain)
        with self._explained(), self.db.atomic():
            table.insert_all(({"id": row["id"], "first_seen": now} for row in rows), ignore=True)
            table.upsert_all((row | {"last_seen": now} for row in rows), pk="id")

    def forget_samples(self, domain: str) -> None:
        hosts = sorted(sample_hosts())
        with self._explained(), self.db.atomic():
            self.db.table(domain).delete_where(f"site in ({', '.join('?' * len(hosts))})", hosts)

    def recall(self, site: str, kind: str) -> Any:
        """What an earlier crawl worked out about a site, or None."""
        with self._explained():
            found = self.db.execute(
                "select value from site_memory where site = ? and kind = ?", [site, kind]
            ).fetchone()
        return json.loads(found[0]) if found else None

    def remember(self, site: str, kind: str, value: Any) -> None:
        with self._explained(), self.db.atomic():
            self.db.table("site_memory").insert({"site": site, "kind": kind, "value": json.dumps(value)}, replace=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise UserError(f"cannot write the database {self.path}: {error}") from None
