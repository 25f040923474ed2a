"""Fits the signals' weights to ads whose answers are known, or taken on trust."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, hstack

from learner.frames.arrays import Flags, Floats, Ints
from learner.frames.candidates import Candidates
from learner.frames.choice import MAX_SCORE
from learner.frames.fields import Field
from learner.frames.signals import Observation
from learner.frames.weights import Weights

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
    spread: Mapping[str, float],
    together: bool = False,
) -> Weights:
    """What to add to the weights that gave `scores`, to make the `right` ones of the `asked` candidates most likely.

    Where none of a field's candidates is right, the answer is "not stated". `spread` says how far each signal's
    weights may move; others stay. Fields fitted `together` share part of each weight, since what ends one company's
    name ends another's.
    """
    rows = np.flatnonzero(asked)
    if not len(rows):
        return {}
    row_of = np.cumsum(asked) - 1
    keys: list[tuple[str, int, int]] = []
    blocks, vocabulary = [], len(c.batch.names)
    for signal, reach in spread.items():
        seen = [o for o in observations if o.signal == signal]
        at, words = (
            np.concatenate([rows[:0], *columns]) for columns in ([o.rows for o in seen], [o.words for o in seen])
        )
        kept = asked[at] & (words > 0)
        at, words = at[kept], words[kept]
        # The shared part belongs to the field after the last.
        for owners in (c.field[at], len(fields))[: 1 + together]:
            found, columns = np.unique(owners * vocabulary + words, return_inverse=True)
            blocks.append(csr_matrix((np.full(len(at), reach), (row_of[at], columns)), shape=(len(rows), len(found))))
            keys += [(signal, key // vocabulary, key % vocabulary) for key in found.tolist()]
    _, groups = np.unique(c.ad[rows] * len(fields) + c.field[rows], return_inverse=True)
    moves = _most_likely(hstack(blocks, format="csr"), scores[rows], right[rows], groups)
    weights: Weights = defaultdict(lambda: defaultdict(lambda: defaultdict(float)))
    sharing = np.unique(c.field[rows]).tolist()
    for (signal, owner, word), move in zip(keys, moves.tolist(), strict=True):
        for number in sharing if owner == len(fields) else [owner]:
            weights[fields[number].name][signal][str(c.batch.names.values_by_id[word])] += move * spread[signal]
    return {
        name: {
            signal: {w: round(x, 2) for w, x in table.items() if abs(x) >= SMALLEST} for signal, table in tables.items()
        }
        for name, tables in weights.items()
    }


def _most_likely(matrix: csr_matrix, offsets: Floats, right: Flags, groups: Ints) -> Floats:
    """A softmax over each group's rows and "not stated", with a unit Gaussian prior on the weights."""
    unstated = np.bincount(groups, right) == 0

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = np.exp(np.clip(offsets + matrix @ weights, -MAX_SCORE, MAX_SCORE))
        of_all, of_right = 1 + np.bincount(groups, odds), unstated + np.bincount(groups, odds * right)
        surprise = np.sum(np.log(of_all / of_right)) + np.sum(weights**2) / 2
        return float(surprise), matrix.T @ (odds / of_all[groups] - odds * right / of_right[groups]) + weights

    options = {"maxiter": ITERATIONS, "maxcor": 5}
    found: Floats = minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", options=options).x
    return found
