"""What new reviews add to a knowledge base, measured only on ads that the scored model has not learned from."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from learner.core.folding import plain
from learner.core.hashing import digest
from learner.core.progress import Progress
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.evaluation import Evaluation, Tally, evaluate
from learner.learn.learning import learn

# Each fold costs a whole learning run, and the user is waiting.
FOLDS = 3
# A smaller loss of F1, or fewer further mistakes, may be chance.
CLEAR_LOSS, CLEAR_MISTAKES = 0.03, 3


@dataclass
class Comparison:
    ads: int
    folds: int
    before: Evaluation
    after: Evaluation

    @property
    def is_clearly_worse(self) -> bool:
        before, after = self.before.total, self.after.total
        return before.f1 - after.f1 >= CLEAR_LOSS and _mistakes(after) - _mistakes(before) >= CLEAR_MISTAKES


def _mistakes(tally: Tally) -> int:
    return tally.given + tally.wanted - 2 * tally.right


def compare(kb: KnowledgeBase, ads: Sequence[Document], progress: Progress) -> Comparison | None:
    """Before: a model taught none of `ads`. After: cross-validation over them. None with too few ads to split."""
    wordings = sorted({_wording(ad) for ad in ads})
    if (count := min(FOLDS, len(wordings))) < 2:
        return None
    taught = list(kb.taught().values())
    comparison = Comparison(len(ads), count, Evaluation(), Evaluation())
    trials = [(comparison.before, wordings), *((comparison.after, wordings[fold::count]) for fold in range(count))]
    for number, (score, held_out) in enumerate(trials):
        progress(
            f"Scoring fold {number} of {count}" if number else "Scoring without the new reviews", number / len(trials)
        )
        _held_out(kb, taught, ads, set(held_out), score)
    return comparison


def _held_out(
    kb: KnowledgeBase, taught: list[Document], ads: Sequence[Document], wordings: set[str], score: Evaluation
) -> None:
    training = [example for example in taught if example.text is None or _wording(example) not in wordings]
    with TemporaryDirectory(prefix="framecrawl-") as folder:
        copy = Path(folder, kb.name)
        shutil.copytree(kb.path, copy, ignore=shutil.ignore_patterns("learned*", "taught*", ".*"))
        trial = KnowledgeBase(copy)
        learn(trial, training)
        evaluate(trial, [ad for ad in ads if _wording(ad) in wordings], score)


def _wording(ad: Document) -> str:
    """An ad that was posted twice must not stand on both sides of a split."""
    return digest(plain(ad.text or ""))
