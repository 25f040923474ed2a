"""Relearning from the reviews, in the background, with the score before and after."""

import logging
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock, Thread

from crawler.review.scoring import Comparison, compare
from crawler.store.database import Store
from crawler.store.rereading import reextract
from learner.core.errors import UserError
from learner.core.hashing import digest
from learner.core.progress import Progress
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.learning import learn

# The kind of memory that lists the reviews that an earlier comparison has scored.
SCORED = "scored reviews"


@dataclass
class RelearnStatus:
    stage: str = "Starting"
    done: float = 0.0
    finished: bool = False
    comparison: Comparison | None = None
    changed: int = 0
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

    def start(self) -> None:
        with self._starting:
            if self.run is None or self.run.finished:
                self.run = RelearnStatus()
                Thread(target=self._guarded, args=[self.run], daemon=True).start()

    def _guarded(self, run: RelearnStatus) -> None:
        try:
            with closing(Store(self.db, must_exist=True)) as store:
                _relearn(KnowledgeBase(self.kb), store, run)
        except (UserError, OSError) as error:
            run.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("relearning failed")
            run.error = "Relearning failed. The terminal that runs the page has the details."
        finally:
            run.finished = True


def _relearn(kb: KnowledgeBase, store: Store, run: RelearnStatus) -> None:
    reviews = {
        _mark(example): example
        for example in kb.taught().values()
        if example.identity and example.text and example.fields
    }
    scored = set(store.recall(kb.name, SCORED, list[str]) or [])
    fresh = [example for mark, example in reviews.items() if mark not in scored]
    run.comparison = compare(kb, fresh, run.part(0, 0.7))
    run.notes = learn(kb, progress=run.part(0.7, 0.85, "Learning from all reviews")).notes
    run.changed = reextract(store, kb, run.part(0.85, 1, "Reading the stored ads again"))
    if run.comparison:
        store.remember(kb.name, SCORED, sorted(reviews))


def _mark(review: Document) -> str:
    return digest(review.identity, review.text, review.fields)
