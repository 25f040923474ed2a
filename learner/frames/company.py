"""Which values go together, as a model and its make do."""

from collections.abc import Sequence
from operator import contains

import numpy as np

from learner.frames.arrays import Flags, Ints, Names, distinct, pair, spread, unpair
from learner.frames.background import Background
from learner.frames.candidates import Candidates
from learner.frames.fields import Field
from learner.text.tokens import Memo


class Company:
    def __init__(self, fields: Sequence[Field], background: Background, names: Names) -> None:
        self._names, self._companions = names, [background.companions[field.name] for field in fields]
        self._company_of = Memo(self._company).__getitem__
        # Companions that are no field's value, such as a suburb's city, are looked for among the words.
        listed = [background.counts[field.name]["listed"] for field in fields]
        everyone = set().union(*(others for companions in self._companions for others in companions.values()))
        self._words = frozenset(key for key in everyone if not any(key in keys for keys in listed))

    def accompanied(self, c: Candidates, rows: Ints, meanings: Ints) -> Flags:
        """Whether each of these candidates goes with the meaning beside it."""
        found = np.zeros(len(rows), bool)
        asked = np.flatnonzero(c.has_company[rows] & (meanings > 0) & (meanings != c.meaning[rows]))
        companies = map(self._company_of, c.meaning[rows[asked]].tolist())
        found[asked] = np.fromiter(map(contains, companies, meanings[asked].tolist()), bool, len(asked))
        return found

    def present(self, c: Candidates, is_name: Flags) -> Flags:
        """Whether a companion of each candidate stands anywhere in its ad."""
        batch, names = c.batch, c.plausible & is_name
        places = np.flatnonzero(batch.among(self._words)[batch.key])
        mentions = distinct(
            np.concatenate([pair(c.ad[names], c.meaning[names]), pair(batch.ad[places], batch.key[places])])
        )
        rows = np.flatnonzero(c.has_company)
        _, first, same = np.unique(pair(c.ad[rows], c.meaning[rows]), return_index=True, return_inverse=True)
        ads = c.ad[rows[first]]
        starts, ends = np.searchsorted(mentions, ads << 32), np.searchsorted(mentions, ads + 1 << 32)
        others, owners = spread(starts, ends - starts)
        found = np.bincount(owners, self.accompanied(c, rows[first[owners]], unpair(mentions[others])[1]), len(ads))
        present = np.zeros(len(c), bool)
        present[rows] = found[same] > 0
        return present

    def _company(self, meaning: int) -> set[int]:
        key = str(self._names.values_by_id[meaning])
        return {self._names[other] for companions in self._companions for other in sorted(companions.get(key, ()))}
