"""The linear model laid out as arrays, which score a whole batch of candidates at once."""

from collections.abc import Sequence

import numpy as np

from learner.ads.candidates import Candidates
from learner.ads.features import Observation
from learner.core.arrays import Floats, Numbering
from learner.core.fields import Field
from learner.core.weights import Weights


class WeightTables:
    """For each feature, a table of weights by field and word."""

    def __init__(self, fields: Sequence[Field], weights: Weights, names: Numbering) -> None:
        # Sorted, so that words get the same numbers, and a fit the same rounding errors, in every process.
        entries = [
            (feature, number, names.ids(sorted(table)), [table[word] for word in sorted(table)])
            for number, field in enumerate(fields)
            for feature, table in sorted(weights.get(field.name, {}).items())
        ]
        # Words first met later have no weight; they all read the last column.
        self._unknown = len(names)
        self._tables = {feature: np.zeros((len(fields), self._unknown + 1)) for feature in {e[0] for e in entries}}
        for feature, number, words, values in entries:
            self._tables[feature][number, words] = values

    def _weigh(self, c: Candidates, seen: Observation) -> Floats:
        if seen.feature not in self._tables:
            return np.zeros(len(seen.rows))
        fields = c.field if seen.rows is c.everyone else c.field[seen.rows]
        return self._tables[seen.feature].take(fields * (self._unknown + 1) + np.minimum(seen.words, self._unknown))

    def scores(self, c: Candidates, observations: list[Observation]) -> Floats:
        scores = np.zeros(len(c))
        for seen in observations:
            weights = self._weigh(c, seen)
            scores += weights if seen.rows is c.everyone else np.bincount(seen.rows, weights, len(c))
        return scores
