"""Fits a linear model to choices among rival candidates."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix, identity

from learner.core.arrays import Flags, Floats, Ints, odds_of

Bounds = list[tuple[float | None, float | None]] | None
SCALES = (1.0, 0.25, 0.5, 1.5, 2.5, 4.0)


def most_likely(
    matrix: csr_matrix,
    offsets: Floats,
    right: Flags,
    groups: Ints,
    iterations: int,
    bounds: Bounds = None,
    basis: csr_matrix | None = None,
) -> Floats:
    """A softmax over each group's rows and "not stated", with a unit Gaussian prior on the weights.

    A `basis` turns the weights into those of the matrix's columns, so that columns can share one.
    """
    spread = identity(matrix.shape[1], format="csr") if basis is None else basis

    def loss(weights: Floats) -> tuple[float, Floats]:
        surprise, slopes = _surprise(offsets + matrix @ (spread @ weights), right, groups)
        return surprise + float(np.sum(weights**2)) / 2, spread.T @ (matrix.T @ slopes) + weights

    options = {"maxiter": iterations, "maxcor": 5}
    found: Floats = minimize(
        loss, np.zeros(spread.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds, options=options
    ).x
    return found


def best_scale(
    matrix: csr_matrix, offsets: Floats, right: Flags, groups: Ints, iterations: int, basis: csr_matrix, folds: Ints
) -> float:
    """By cross-validation, the factor on `basis` with which each fold's rows are best foretold by the others."""

    def held_out(scaled: csr_matrix, fold: int) -> float:
        test, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        weights = most_likely(matrix[rest], offsets[rest], right[rest], groups[rest], iterations, basis=scaled)
        return _surprise(offsets[test] + matrix[test] @ (scaled @ weights), right[test], groups[test])[0]

    return min(SCALES, key=lambda scale: sum(held_out(scale * basis, fold) for fold in np.unique(folds).tolist()))


def _surprise(scores: Floats, right: Flags, groups: Ints) -> tuple[float, Floats]:
    """The negative log-likelihood, and its slope in each score."""
    odds, unstated = odds_of(scores), np.bincount(groups, right) == 0
    of_all, of_right = 1 + np.bincount(groups, odds), unstated + np.bincount(groups, odds * right)
    return float(np.sum(np.log(of_all / of_right))), odds / of_all[groups] - odds * right / of_right[groups]
