import time

import pytest

from crawler.review.relearning import Relearning
from learner.core.folding import plain
from learner.core.hashing import digest
from learner.inputs.documents import Document
from learner.kb.folder import KnowledgeBase
from learner.learn.learning import teach


def finished(relearning, **options):
    relearning.start(**options)
    while not relearning.run.finished:
        time.sleep(0.05)
    assert relearning.run.error is None
    return relearning.run


@pytest.mark.usefixtures("small_kb")
def test_a_model_that_scores_clearly_worse_is_kept_only_when_asked(workspace, store_ads):
    store_ads({"ad": "2016 Toyota Corolla, $15,490"})
    kb = KnowledgeBase(workspace.path / "kb/cars")
    # Two folds deny what the ads plainly say, and so teach the third wrongly.
    right = {"make": "Toyota", "model": "Corolla", "year": 2016, "price": 15490}
    ads = sorted((f"2016 Toyota Corolla, $15,490, lot {letter}" for letter in "abcdef"), key=lambda t: digest(plain(t)))
    labels = [right if n % 3 == 0 else dict.fromkeys(right) for n in range(len(ads))]
    teach(kb, [Document(n, text, fields=labels[n], identity=str(n)) for n, text in enumerate(ads)])
    weights, relearning = kb.path / "learned/frames.txt", Relearning(kb.path, workspace.path / "framecrawl.db")
    before = weights.stat().st_mtime_ns

    assert finished(relearning).held_back
    assert weights.stat().st_mtime_ns == before
    assert not finished(relearning, even_if_worse=True).held_back
    assert weights.stat().st_mtime_ns != before
