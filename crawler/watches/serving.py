"""A domain's watches: saving and removing them, and serving them after a crawl."""

import re
from contextlib import suppress
from pathlib import Path

import msgspec

from crawler.store.database import AMONG, Store, Table, timestamp
from crawler.store.filters.conditions import Finder
from crawler.store.filters.results import Results
from crawler.store.timeline import Stage
from crawler.watches.delivery import addresses, target_of
from crawler.watches.events import Judge
from crawler.watches.messages import Alert, alert_of, messages
from crawler.watches.saved import Watch, WatchFile
from learner.core.errors import UserError
from learner.kb.folder import KnowledgeBase

OPEN_DAYS = 7  # An event is dated by the start of its run, and no run lasts longer than this.
MAX_NAME = 60
_MINE = "domain = ? and watch = ?"


class _Progress(msgspec.Struct):
    """Events before `since` are settled. `assumed` is what the bare numbers of this `filter` were first taken for."""

    since: str
    filter: str
    assumed: dict[str, str] = {}


class Watching:
    def __init__(self, table: Table, kb: KnowledgeBase, db: str | Path | None = None) -> None:
        self.table, self._store, self._kb = table, table.store, kb
        self.file = WatchFile(db or table.store.path)

    @classmethod
    def of(cls, kb: KnowledgeBase, store: Store | None, db: str | Path) -> "Watching":
        """Before the domain's first crawl, an empty table stands in, by which a filter can be checked."""
        if store and kb.name in store.domains():
            return cls(store.table(kb.name), kb, db)
        return cls(Store(":memory:").prepare(kb.name, kb.fields), kb, db)

    def watches(self) -> dict[str, Watch]:
        return self.file.read().get(self.table.name, {})

    def save(self, name: str, watch: Watch) -> list[str]:
        """It takes the place of one with this name, and tells of events from now on. Returns notes for the user."""
        if not re.fullmatch(rf"\w[^\0-\x1f=<>]{{0,{MAX_NAME - 1}}}", name):
            raise UserError(f"a watch needs a name of up to {MAX_NAME} characters before its filter, such as first-car")
        finder = Finder(self.table, self._kb)
        finder.condition(watch.filter)
        for url in watch.notify:
            target_of(url or " ")
        known = self._recall(name) if name in self.watches() else None
        self.file.save(self.table.name, name, watch)
        self._remember(name, _Progress(known.since if known else timestamp(), watch.filter, finder.assumed))
        return finder.notes

    def remove(self, name: str) -> None:
        self.file.remove(self.table.name, name)
        self._store.execute(f"delete from alerts where {_MINE}", self.table.name, name)
        self._store.remember("", self._key(name), None)

    def results(self, name: str, watch: Watch) -> Results:
        return Results(Finder(self.table, self._kb, self._progress(name, watch, "").assumed), watch.filter)

    def pending(self, name: str) -> int:
        sql = f"select count(*) as n from alerts where {_MINE} and pending"
        return int(self._store.query(sql, self.table.name, name)[0]["n"])

    def test(self, name: str) -> None:
        """Sends the newest match, to show what an alert will look like."""
        watch = self.file.named(self.table.name, name)
        alerts = [alert_of("test", self.table.layout, row) for row in self.results(name, watch).rows(1)]
        for target in map(target_of, addresses(watch.notify)):
            for message in messages(
                name, alerts or [Alert("test", "no ad matches yet", [], Stage("", None, {}))], target.room
            ):
                target.send(message)

    def begin(self, started_at: str) -> None:
        """A watch that was written by hand starts with this run. A faulty file is reported after the crawl."""
        with suppress(UserError), self._store.writing():
            for name, watch in self.watches().items():
                self._remember(name, self._progress(name, watch, started_at))

    def serve(self) -> list[str]:
        """Returns what went wrong, a line each. Whatever was not delivered stays for the next run."""
        problems: list[str] = []
        try:
            if self.watches():
                with self.file.locked():
                    for name, watch in self.watches().items():
                        problems += [f"watch {name}: {problem}" for problem in self._serve(name, watch)]
        except (UserError, OSError) as error:
            problems.append(str(error))
        return problems

    def _serve(self, name: str, watch: Watch) -> list[str]:
        problems = []
        try:
            self._judge(name, watch)
        except UserError as error:
            problems.append(str(error))
        failures = []
        for url in addresses(watch.notify) if self.pending(name) else ():
            try:
                self._deliver(name, url)
            except UserError as error:
                failures.append(str(error))
        if failures:
            return [*problems, f"{'; '.join(failures)}. The next crawl tries again"]
        self._store.execute(f"update alerts set pending = 0 where {_MINE} and pending", self.table.name, name)
        return problems

    def _judge(self, name: str, watch: Watch) -> None:
        progress = self._progress(name, watch, timestamp())
        finder = Finder(self.table, self._kb, progress.assumed)
        with self._store.writing():
            condition = finder.condition(watch.filter)
            Judge(self.table, name, condition).judge(progress.since, watch.gone)
            since = max(progress.since, timestamp(OPEN_DAYS))
            self._remember(name, _Progress(since, watch.filter, finder.assumed))
            forget = f"delete from alerts where {_MINE} and message is null and at < ?"
            self._store.execute(forget, self.table.name, name, since)

    def _deliver(self, name: str, url: str) -> None:
        """A message is noted only once it is sent, so a kill may repeat one, but loses none."""
        target = target_of(url)
        sql = f"select rowid, message from alerts where {_MINE} and pending and not instr(sent_to, ?) order by rowid"
        due = self._store.query(sql, self.table.name, name, f" {target.key}")
        for message in messages(name, [msgspec.json.decode(row["message"], type=Alert) for row in due], target.room):
            target.send(message)
            sent, due = [row["rowid"] for row in due[: message.size]], due[message.size :]
            self._store.execute(f"update alerts set sent_to = sent_to || ? where rowid {AMONG}", f" {target.key}", sent)

    def _progress(self, name: str, watch: Watch, start: str) -> _Progress:
        known = self._recall(name) or _Progress(start, watch.filter)
        return known if known.filter == watch.filter else _Progress(known.since, watch.filter)

    def _recall(self, name: str) -> _Progress | None:
        return self._store.recall("", self._key(name), _Progress)

    def _remember(self, name: str, progress: _Progress) -> None:
        self._store.remember("", self._key(name), progress)

    def _key(self, name: str) -> str:
        return f"watch {self.table.name} {name}"
