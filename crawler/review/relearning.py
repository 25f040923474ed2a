"""Relearning from the reviews, in the background, with the score before and after."""

import logging
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import Lock, Thread

from sqlite_utils.db import quote_identifier as quote

from crawler.review.scoring import Comparison, compare
from crawler.store.database import AMONG, Store, Table
from crawler.store.display import shown
from crawler.store.layout import Row
from crawler.store.rereading import reextract
from learner.core.errors import UserError
from learner.core.hashing import digest
from learner.core.progress import Progress
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.learning import learn

# The kind of memory that lists the reviews that an earlier comparison has scored.
SCORED = "scored reviews"
LAST_RUN = "last relearning"
MAX_LISTED = 200


@dataclass
class ChangedRow:
    """`values` has each field that differs, with what it was and what it is."""

    id: str
    text: str
    values: list[tuple[str, str, str]]


@dataclass
class RelearnStatus:
    stage: str = "Starting"
    done: float = 0.0
    finished: bool = False
    comparison: Comparison | None = None
    # It scored clearly worse, so nothing was kept.
    held_back: bool = False
    changed: int = 0
    rows: list[ChangedRow] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    error: str | None = None

    def part(self, start: float, end: float, stage: str | None = None) -> Progress:
        def report(own_stage: str, done: float) -> None:
            self.stage, self.done = stage or own_stage, start + (end - start) * done

        return report


class Relearning:
    def __init__(self, kb: Path, db: Path) -> None:
        self.kb, self.db = kb, db
        self.run: RelearnStatus | None = None
        self._starting = Lock()

    def start(self, *, even_if_worse: bool = False) -> None:
        with self._starting:
            if self.run is None or self.run.finished:
                self.run = RelearnStatus()
                Thread(target=self._guarded, args=[self.run, even_if_worse], daemon=True).start()

    def latest(self, table: Table) -> RelearnStatus | None:
        """The run under way, else the last one, even from before the page was started."""
        return self.run or table.store.recall(table.name, LAST_RUN, RelearnStatus)

    def _guarded(self, run: RelearnStatus, even_if_worse: bool) -> None:
        try:
            with closing(Store(self.db, must_exist=True)) as store:
                _relearn(kb := KnowledgeBase(self.kb), store, run, even_if_worse)
                store.remember(kb.name, LAST_RUN, replace(run, finished=True))
        except (UserError, OSError) as error:
            run.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("relearning failed")
            run.error = "Relearning failed. The terminal that runs the page has the details."
        finally:
            run.finished = True


def _relearn(kb: KnowledgeBase, store: Store, run: RelearnStatus, even_if_worse: bool) -> None:
    reviews = {
        _mark(example): example
        for example in kb.taught().values()
        if example.identity and example.text and example.fields
    }
    scored = set(store.recall(kb.name, SCORED, list[str]) or [])
    fresh = [example for mark, example in reviews.items() if mark not in scored]
    run.comparison = compare(kb, fresh, run.part(0, 0.7))
    if run.comparison and run.comparison.is_clearly_worse and not even_if_worse:
        run.held_back = True
        return
    run.notes = learn(kb, progress=run.part(0.7, 0.85, "Learning from all reviews")).notes
    table = store.prepare(kb.name, kb.fields, kb.path)
    columns = [quote(column) for each in table.layout.fields for column in each.columns]
    store.execute(f"create temp table earlier as select id, {', '.join(columns)} from {table.sql_name}")
    run.changed = reextract(store, kb, run.part(0.85, 1, "Reading the stored ads again"))
    run.rows = _changed_rows(table, columns)
    if run.comparison:
        store.remember(kb.name, SCORED, sorted(reviews))


def _changed_rows(table: Table, columns: list[str]) -> list[ChangedRow]:
    """The first of those that differ from the table `earlier`."""
    differs = " or ".join(f"was.{column} is not now.{column}" for column in columns)
    sql = f"select was.* from temp.earlier as was join {table.sql_name} as now using (id) where {differs} limit ?"
    earlier: dict[str, Row] = {row["id"]: row | {"evidence": {}} for row in table.store.query(sql, MAX_LISTED)}
    changed = []
    for row in table.where(f"id {AMONG}", list(earlier)):
        values = ((each.name, shown(earlier[row["id"]], each), shown(row, each)) for each in table.layout.fields)
        changed.append(ChangedRow(row["id"], (row["text"] or "")[:200], [v for v in values if v[1] != v[2]]))
    return changed


def _mark(review: Document) -> str:
    return digest(review.identity, review.text, review.fields)
