"""Fits the signals' weights to ads whose answers are known, or taken on trust."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from learner.frames.candidates import Signal
from learner.frames.signals import Weights

ITERATIONS = 80
SMALLEST = 0.02  # Weights below this change nothing, and would swell the knowledge base.
Vector = NDArray[np.float64]


@dataclass(slots=True)
class Question:
    """One field of one ad: each candidate's signals, and whether it is right."""

    field: str
    signals: list[list[Signal]]
    right: list[bool]


def fit(
    questions: Iterable[Question], prior: Weights, spread: Mapping[str, float], kin: Collection[str] = ()
) -> Weights:
    """What to add to `prior` to make the right answers most likely.

    `spread` says how far each signal's weights may move; signals not in it stay. The fields in `kin` learn part of
    each weight together, since what ends one company's name ends another's.
    """
    columns: dict[tuple[str | None, str, str], int] = defaultdict(lambda: len(columns))
    right: list[bool] = []
    indices, row_ends, offsets, starts = [], [0], [], []
    for question in questions:
        owners = (question.field, None) if question.field in kin else (question.field,)
        tables = prior.get(question.field, {})
        starts.append(len(right))
        right += [not any(question.right), *question.right]
        for signals in [[], *question.signals]:
            indices += [columns[owner, *signal] for signal in signals if signal[0] in spread for owner in owners]
            row_ends.append(len(indices))
            offsets.append(sum(tables[name].get(word, 0.0) for name, word in signals if name in tables))
    if not columns:
        return {}
    scale = np.array([spread[name] for _, name, _ in columns])
    matrix = csr_matrix((scale[indices], indices, row_ends), shape=(len(right), len(columns)))
    moved = scale * _most_likely(matrix, np.array(offsets), np.array(right), np.array(starts))
    weights: Weights = defaultdict(lambda: defaultdict(lambda: defaultdict(float)))
    for (owner, name, word), weight in zip(columns, moved.tolist(), strict=True):
        for field in sorted(kin) if owner is None else [owner]:
            weights[field][name][word] += weight
    return {
        field: {
            name: {w: round(x, 2) for w, x in table.items() if abs(x) >= SMALLEST} for name, table in tables.items()
        }
        for field, tables in weights.items()
    }


def _most_likely(matrix: csr_matrix, offsets: Vector, right: NDArray[np.bool_], starts: NDArray[np.int_]) -> Vector:
    """A softmax over each question's rows, with a unit Gaussian prior on the weights."""
    sizes, transposed = np.diff([*starts, len(right)]), matrix.T.tocsr()

    def softmax(scores: Vector) -> tuple[float, Vector]:
        top = np.maximum.reduceat(scores, starts)
        odds = np.exp(scores - np.repeat(top, sizes))
        totals = np.add.reduceat(odds, starts)
        return float(np.sum(top + np.log(totals))), odds / np.repeat(totals, sizes)

    def loss(weights: Vector) -> tuple[float, Vector]:
        scores = offsets + matrix @ weights
        (of_all, believed), (of_right, wanted) = softmax(scores), softmax(np.where(right, scores, -np.inf))
        return of_all - of_right + float(np.sum(weights**2)) / 2, transposed @ (believed - wanted) + weights

    options = {"maxiter": ITERATIONS, "maxcor": 5}
    found: Vector = minimize(loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", options=options).x
    return found
