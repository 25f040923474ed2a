"""Scores each set of ads with shared weights that were fitted without it, and shows how well certainty is calibrated.

python -m benchmarks.left_out CORPUS [SET ...]
"""

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from learner.ads.train.shared import fit_shared
from learner.api import Document, KnowledgeBase, evaluate, read_documents
from learner.core.folding import plain
from learner.kb.domain import Domain
from learner.kb.model import Model, load
from learner.learn.shipped.ad_weights import markets, samples_by_market
from learner.learn.shipped.bases import learned_base
from learner.learn.shipped.corpus import Corpus
from learner.learn.text import learn_text

KB = Path("kb")
BANDS = (0.0, 0.7, 0.9)


def certainties(kb: KnowledgeBase, ads: Sequence[Document]) -> Iterator[tuple[float, bool]]:
    """Of each value given, with whether it is right."""
    for ad, (units, *_) in zip(ads, kb.reader.read_many([ad.text or "" for ad in ads]), strict=True):
        yield from ((u.certainty, plain(u.value) in ad.accepted(n)) for n, u in units.items() if n in ad.fields)


def main(folder: Path, names: Sequence[str]) -> None:
    sets = markets(KB, corpus := Corpus(folder))
    samples = samples_by_market(sets)
    bands: dict[tuple[bool, float], list[tuple[float, bool]]] = defaultdict(list)
    print("| Set, left out | No labels | Its labels |\n|---|---|---|")
    for name in names or sets:
        shared = fit_shared([sample for other in sets if other != name for sample in samples[other]])
        train, dev = (list(read_documents([folder / "ads" / name / file])) for file in ("train.jsonl", "dev.jsonl"))
        market, scores = sets[name], []
        fields, base = market.fields, Model()
        # A new market starts from a shipped base, and so do open-ended fields. It is built without the set's labels.
        if market.base or market.open_ended:
            shipped = KB / (market.base or name)
            fields = KnowledgeBase(shipped).domain.fields
            base = load(learned_base(shipped, corpus, without=f"ads/{name}/train.jsonl"), name)
        for labels in ([], train):
            with TemporaryDirectory() as scratch:
                kb = KnowledgeBase(scratch, must_exist=False)
                model = learn_text(fields, base, [*market.taught, *labels], [], lambda stage, done: None, shared)
                kb.save(Domain(fields, []), [], model)
                scores.append(f"{100 * evaluate(kb := KnowledgeBase(scratch), dev).total.f1:.1f}")
                for certainty, is_right in certainties(kb, dev):
                    bands[bool(labels), BANDS[bisect_right(BANDS, certainty) - 1]].append((certainty, is_right))
        print(f"| {name} | {' | '.join(scores)} |", flush=True)
    print("\n| Labels | Certainty from | Values | Mean certainty | Right |\n|---|---|---|---|---|")
    for (has_labels, band), values in sorted(bands.items()):
        means = " | ".join(f"{mean(column):.2f}" for column in zip(*values, strict=True))
        print(f"| {'yes' if has_labels else 'no'} | {band} | {len(values)} | {means} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
