"""Fits the features' weights to ads whose answers are known, or taken on trust."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csr_matrix, hstack

from learner.ads.candidates import Candidates
from learner.ads.features import Observation
from learner.core.arrays import Flags, Floats
from learner.core.fields import Field
from learner.core.softmax import most_likely
from learner.core.weights import Weights

ITERATIONS = 80
SMALLEST = 0.02  # Weights below this change nothing, and would swell the knowledge base.


def fit(
    fields: Sequence[Field],
    c: Candidates,
    observations: Sequence[Observation],
    *,
    asked: Flags,
    right: Flags,
    scores: Floats,
    deviations: Mapping[str, float],
    together: bool = False,
) -> Weights:
    """What to add to the weights that gave `scores`, to make the `right` ones of the `asked` candidates most likely.

    Where none of a field's candidates is right, the answer is "not stated". `deviations` say how far each feature's
    weights may move; others stay. Fields fitted `together` share part of each weight, since what ends one company's
    name ends another's.
    """
    rows = np.flatnonzero(asked)
    if not len(rows):
        return Weights()
    row_of = np.cumsum(asked) - 1
    keys: list[tuple[str, int, int]] = []
    blocks, vocabulary = [], len(c.batch.names)
    for feature, deviation in deviations.items():
        seen = [o for o in observations if o.feature == feature]
        at, words = (
            np.concatenate([rows[:0], *columns]) for columns in ([o.rows for o in seen], [o.words for o in seen])
        )
        kept = asked[at] & (words > 0)
        at, words = at[kept], words[kept]
        # The shared part belongs to the field after the last.
        for owners in (c.field[at], len(fields))[: 1 + together]:
            found, columns = np.unique(owners * vocabulary + words, return_inverse=True)
            blocks.append(
                csr_matrix((np.full(len(at), deviation), (row_of[at], columns)), shape=(len(rows), len(found)))
            )
            keys += [(feature, key // vocabulary, key % vocabulary) for key in found.tolist()]
    _, groups = np.unique(c.group[rows], return_inverse=True)
    moves = most_likely(hstack(blocks, format="csr"), scores[rows], right[rows], groups, ITERATIONS)
    weights = Weights()
    sharing = np.unique(c.field[rows]).tolist()
    for (feature, owner, word), move in zip(keys, moves.tolist(), strict=True):
        for number in sharing if owner == len(fields) else [owner]:
            weights.add(fields[number].name, feature, str(c.batch.names.values_by_id[word]), move * deviations[feature])
    kept = Weights()
    for name, feature, shown, weight in weights.entries():
        if abs(weight) >= SMALLEST:
            kept.add(name, feature, shown, round(weight, 2))
    return kept
