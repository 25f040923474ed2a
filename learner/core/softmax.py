"""Fits a linear model to choices among rival candidates."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_matrix

from learner.core.arrays import Flags, Floats, Ints, odds_of

Bounds = list[tuple[float | None, float | None]] | None


def most_likely(
    matrix: csr_matrix, offsets: Floats, right: Flags, groups: Ints, iterations: int, bounds: Bounds = None
) -> Floats:
    """A softmax over each group's rows and "not stated", with a unit Gaussian prior on the weights."""
    unstated = np.bincount(groups, right) == 0

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = odds_of(offsets + matrix @ weights)
        of_all, of_right = 1 + np.bincount(groups, odds), unstated + np.bincount(groups, odds * right)
        surprise = np.sum(np.log(of_all / of_right)) + np.sum(weights**2) / 2
        return float(surprise), matrix.T @ (odds / of_all[groups] - odds * right / of_right[groups]) + weights

    options = {"maxiter": iterations, "maxcor": 5}
    found: Floats = minimize(
        loss, np.zeros(matrix.shape[1]), jac=True, method="L-BFGS-B", bounds=bounds, options=options
    ).x
    return found
