"""The weights of the signals, and their sum for each candidate."""

from collections.abc import Sequence

import numpy as np

from learner.frames.arrays import Floats, Names
from learner.frames.candidates import Candidates
from learner.frames.fields import Field
from learner.frames.signals import Observation

# Weights by field, signal and what the signal showed, in log-odds.
Weights = dict[str, dict[str, dict[str, float]]]


def add_weights(*layers: Weights, scale: float = 1.0) -> Weights:
    total: Weights = {}
    for layer in layers:
        for field, tables in layer.items():
            for signal, table in tables.items():
                summed = total.setdefault(field, {}).setdefault(signal, {})
                summed.update({word: summed.get(word, 0.0) + scale * weight for word, weight in table.items()})
    return total


class Scales:
    """For each signal, a table of weights by field and word."""

    def __init__(self, fields: Sequence[Field], weights: Weights, names: Names) -> None:
        # Sorted, so that words get the same numbers, and a fit the same rounding errors, in every process.
        entries = [
            (signal, number, names.ids(sorted(table)), [table[word] for word in sorted(table)])
            for number, field in enumerate(fields)
            for signal, table in sorted(weights.get(field.name, {}).items())
        ]
        # Words first met later have no weight; they all read the last column.
        self._unknown = len(names)
        self._tables = {signal: np.zeros((len(fields), self._unknown + 1)) for signal in {e[0] for e in entries}}
        for signal, number, words, values in entries:
            self._tables[signal][number, words] = values

    def weigh(self, c: Candidates, seen: Observation) -> Floats:
        if seen.signal not in self._tables:
            return np.zeros(len(seen.rows))
        return self._tables[seen.signal][c.field[seen.rows], np.minimum(seen.words, self._unknown)]

    def scores(self, c: Candidates, observations: list[Observation]) -> Floats:
        scores = np.zeros(len(c))
        for seen in observations:
            scores += np.bincount(seen.rows, self.weigh(c, seen), len(c))
        return scores
