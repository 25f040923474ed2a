"""The one linear model. A score is in log-odds: a candidate that scores 0 is as likely right as not."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Self

from learner.core.common import FOLDER
from learner.core.tsv import read_tsv, write_tsv

# A feature shows a word, which has a weight of its own, or a number, by which its one weight is multiplied.
Features = Mapping[str, str | float]
# Rival candidates, each with whether it is right. Where none is, the answer is "not stated".
Rivals = Sequence[tuple[Features, bool]]


class Weights(dict[str, dict[str, dict[str, float]]]):
    """By field or other group of candidates, by feature, and by the word that it shows, or "" if it shows a number."""

    def explain(self, group: str, features: Iterable[tuple[str, str | float]]) -> list[tuple[str, float]]:
        """What each feature adds to the score, heaviest first."""
        tables, parts = self.get(group, {}), []
        for name, shown in features:
            word, times = (shown, 1.0) if isinstance(shown, str) else ("", shown)
            if times and name in tables and (weight := tables[name].get(word)):
                parts.append((f"{name} {word}".rstrip(), weight * times))
        return sorted(parts, key=lambda part: -abs(part[1]))

    def score(self, group: str, features: Features) -> float:
        return sum(weight for _, weight in self.explain(group, features.items()))

    def add(self, group: str, feature: str, word: str, weight: float) -> None:
        table = self.setdefault(group, {}).setdefault(feature, {})
        table[word] = table.get(word, 0.0) + weight

    def entries(self) -> list[tuple[str, str, str, float]]:
        return [(g, name, *entry) for g, tables in self.items() for name, t in tables.items() for entry in t.items()]

    def as_tsv(self) -> str:
        return write_tsv((*key, round(weight, 2)) for *key, weight in self.entries() if round(weight, 2))

    @classmethod
    def from_tsv(cls, text: str) -> Self:
        weights = cls()
        for group, feature, word, weight in read_tsv(text):
            weights.setdefault(group, {}).setdefault(feature, {})[word] = float(weight)
        return weights

    @classmethod
    def sum_of(cls, *layers: "Weights", scale: float = 1.0) -> Self:
        total = cls()
        for layer in layers:
            for group, feature, word, weight in layer.entries():
                total.add(group, feature, word, scale * weight)
        return total

    @classmethod
    def fit(cls, group: str, choices: Sequence[Rivals], deviation: float) -> Self:
        """The weights that make the right candidates most likely, given a Gaussian prior of this `deviation`."""
        # Numpy and scipy are slow to import, and scoring needs neither.
        import numpy as np
        from scipy.sparse import csr_matrix

        from learner.core.softmax import most_likely

        candidates = [(number, *candidate) for number, rivals in enumerate(choices) for candidate in rivals]
        column_of: dict[tuple[str, str], int] = {}
        rows, columns, values = [], [], []
        for row, (_, features, _) in enumerate(candidates):
            for name, shown in features.items():
                word, times = (shown, 1.0) if isinstance(shown, str) else ("", shown)
                rows.append(row)
                columns.append(column_of.setdefault((name, word), len(column_of)))
                values.append(times * deviation)
        matrix = csr_matrix((values, (rows, columns)), shape=(len(candidates), len(column_of)))
        groups, right = np.array([each[0] for each in candidates]), np.array([each[2] for each in candidates])
        weights = cls()
        for key, move in zip(column_of, most_likely(matrix, np.zeros(len(right)), right, groups, 500), strict=True):
            weights.add(group, *key, float(move) * deviation)
        return weights


@cache
def shared_weights(name: str) -> Weights:
    """One of those that `make kb` fits for all domains."""
    return Weights.from_tsv((FOLDER / "weights" / f"{name}.tsv").read_text(encoding="utf-8"))
