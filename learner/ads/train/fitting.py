"""Fits the features' weights to ads whose answers are known, or taken on trust."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix, hstack

from learner.ads.candidates import Candidates
from learner.ads.features import Observation
from learner.core.arrays import Flags, Floats, Ints, pair, unpair
from learner.core.fields import Field
from learner.core.softmax import best_scale, most_likely
from learner.core.weights import Weights

ITERATIONS = 80
# Fewer ads cannot judge a prior, and more candidates overrule any.
FOLDS, MIN_TUNED_ADS, MAX_TUNED_ROWS = 5, 10, 30_000
EVERY_FIELD = -1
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
    tuned: bool = False,
) -> Weights:
    """What to add to the weights that gave `scores`, to make the `right` ones of the `asked` candidates most likely.

    Where none of a field's candidates is right, the answer is "not stated". `deviations` say how far each feature's
    weights may move; others stay. Fields fitted `together` share part of each weight, since what ends one company's
    name ends another's. If `tuned`, cross-validation widens or narrows all the deviations.
    """
    rows = np.flatnonzero(asked)
    if not len(rows):
        return Weights()
    matrix, features, fields_of, words = _columns(c, observations, asked, list(deviations))
    widths, columns = np.array(list(deviations.values()))[features], np.arange(len(words))
    basis, keys = csr_matrix((widths, (columns, columns)), shape=(len(words),) * 2), [features, fields_of, words]
    if together:
        shared, column_of = np.unique(pair(features, words), return_inverse=True)
        basis = hstack([basis, csr_matrix((widths, (columns, column_of)))], format="csr")
        of_all = unpair(shared)[0], np.full(len(shared), EVERY_FIELD), unpair(shared)[1]
        keys = list(map(np.append, keys, of_all))
    choices = matrix, scores[rows], right[rows], np.unique(c.group[rows], return_inverse=True)[1]
    ads, ad_of = np.unique(c.ad[rows], return_inverse=True)
    can_tune = tuned and len(ads) >= MIN_TUNED_ADS and len(rows) <= MAX_TUNED_ROWS
    scale = best_scale(*choices, ITERATIONS // 2, basis, ad_of % FOLDS) if can_tune else 1.0
    moves = scale * most_likely(*choices, ITERATIONS, basis=scale * basis)
    weights, sharing, named = Weights(), np.unique(c.field[rows]).tolist(), list(deviations.items())
    for index, owner, word, move in zip(*(column.tolist() for column in (*keys, moves)), strict=True):
        (feature, deviation), shown = named[index], str(c.batch.names.values_by_id[word])
        for number in sharing if owner == EVERY_FIELD else [owner]:
            weights.add(fields[number].name, feature, shown, move * deviation)
    kept = Weights()
    for name, feature, shown, weight in weights.entries():
        if abs(weight) >= SMALLEST:
            kept.add(name, feature, shown, round(weight, 2))
    return kept


def _columns(
    c: Candidates, observations: Sequence[Observation], asked: Flags, features: Sequence[str]
) -> tuple[csr_matrix, Ints, Ints, Ints]:
    """What the `asked` candidates show; and each column's feature, field and word."""
    row_of, nothing = (np.cumsum(asked) - 1).astype(np.int32), np.zeros(0, np.int32)
    rows, counts, keys = [], [], []
    for number, feature in enumerate(features):
        seen = [o for o in observations if o.feature == feature]
        at, words = (np.concatenate([nothing, *part]) for part in ([o.rows for o in seen], [o.words for o in seen]))
        kept = asked[at] & (words > 0)
        shown = pair(c.field[at[kept]], words[kept])
        found, times = np.unique(shown, return_counts=True)
        rows.append(row_of[at[kept][np.argsort(shown, kind="stable")]])
        counts.append(times)
        keys.append(np.stack([np.full(len(found), number), *unpair(found)]))
    # By columns, since the matrix is then put together without a copy.
    starts, cells = np.cumsum(np.concatenate([[0], *counts]), dtype=np.int32), np.concatenate(rows)
    rows.clear()
    matrix = csc_matrix((np.ones(len(cells)), cells, starts), shape=(asked.sum(), len(starts) - 1))
    of_features, of_fields, of_words = np.concatenate(keys, axis=1)
    return matrix, of_features, of_fields, of_words
