"""Which values go together, as a model and its make do."""

from collections.abc import Sequence

import numpy as np

from learner.ads.candidates import Candidates
from learner.ads.corpus_counts import CorpusCounts
from learner.core.arrays import Flags, Ints, Numbering, distinct, expand_ranges, is_in_sorted, pair, unpair
from learner.core.fields import Field


class Cooccurrence:
    def __init__(self, fields: Sequence[Field], corpus: CorpusCounts, names: Numbering) -> None:
        companions = [entry for field in fields for entry in corpus.companions[field.name].items()]
        keys = names.ids(each for key, others in companions for other in sorted(others) for each in (key, other))
        self._pairs = np.sort(np.append(pair(keys[::2], keys[1::2]), -1))
        self.alike: Flags = np.array([[b.name in corpus.counts[a.name]["shares"] for b in fields] for a in fields])
        # Companions that are no field's value, such as a suburb's city, are looked for among the words.
        listed = [corpus.counts[field.name]["listed"] for field in fields]
        everyone = set().union(*(others for _, others in companions))
        self._words = frozenset(key for key in everyone if not any(key in keys for keys in listed))

    def may_overlap(self, c: Candidates, rows: Ints, others: Ints, asked: Flags) -> Flags:
        """Of those `asked`: a make within its model, or the values of two columns that tables fill with like words."""
        return self.accompanied(c, rows, c.meaning[others] * asked) | (
            asked & self.alike[c.field[rows], c.field[others]]
        )

    def accompanied(self, c: Candidates, rows: Ints, meanings: Ints) -> Flags:
        """Whether each of these candidates goes with the meaning beside it."""
        found = np.zeros(len(rows), bool)
        asked = np.flatnonzero(c.has_companion[rows] & (meanings > 0) & (meanings != c.meaning[rows]))
        found[asked] = is_in_sorted(pair(c.meaning[rows[asked]], meanings[asked]), self._pairs)
        return found

    def present(self, c: Candidates, is_name: Flags) -> Flags:
        """Whether a companion of each candidate stands anywhere in its ad."""
        batch, names = c.batch, c.plausible & is_name
        places = np.flatnonzero(batch.among(self._words)[batch.key])
        mentions = distinct(
            np.concatenate([pair(c.ad[names], c.meaning[names]), pair(batch.ad[places], batch.key[places])])
        )
        rows = np.flatnonzero(c.has_companion)
        _, first, same = np.unique(pair(c.ad[rows], c.meaning[rows]), return_index=True, return_inverse=True)
        ads = c.ad[rows[first]]
        starts, ends = (np.searchsorted(mentions, pair(edge, 0 * ads)) for edge in (ads, ads + 1))
        others, owners = expand_ranges(starts, ends - starts)
        found = np.bincount(owners, self.accompanied(c, rows[first[owners]], unpair(mentions[others])[1]), len(ads))
        present = np.zeros(len(c), bool)
        present[rows] = found[same] > 0
        return present
