"""Candidates: the places in a batch of ads that might state a field's value."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from learner.ads.batch import TokenBatch
from learner.ads.forms import LONGEST, Forms
from learner.core.arrays import Flags, Ints, expand_ranges, firsts, pair
from learner.core.tokens import JOINERS
from learner.frames.ranges import LARGEST_COUNT

# A column is one candidate, and these are the rows.
CandidateTable = Ints
FORM, VALUE, MEANING, LEFT, START, END, RIGHT = range(7)


class Candidates:
    """In the order of the text. The value lies in tokens `start` to `end`, and the whole match in `left` to `right`.

    `value` and `meaning` are numbers in the batch's names. Candidates with one meaning are one answer.
    """

    def __init__(self, batch: TokenBatch, forms: Forms, tables: Sequence[CandidateTable]) -> None:
        table = np.concatenate(tables, axis=1)
        field, rank = forms.ranks.columns(table[FORM])
        # Of a field's candidates on the same tokens, the one of highest rank is kept.
        places = pair(table[START], field * LONGEST + table[END] - table[START])
        order = np.argsort(places, kind="stable")
        is_first, rank = firsts(places[order]), rank[order]
        place = np.cumsum(is_first) - 1
        highest = np.flatnonzero(rank == np.maximum.reduceat(rank, np.flatnonzero(is_first))[place])
        kept = order[highest[firsts(place[highest])]]
        self.batch, self.forms, self.table = batch, forms, table.take(kept, axis=1)
        self.form, self.value, self.meaning, self.left, self.start, self.end, self.right = self.table
        self.field: Ints = field[kept]
        self.plausible, self.own, self.stated, self.open_ended, self.has_companion = forms.flags.columns(self.form)
        self.ad: Ints = batch.ad[self.start]
        self.everyone: Ints = np.arange(len(kept))
        # Rivals for one field of one ad share a group.
        self.group: Ints = self.ad * forms.field_count + self.field

    @property
    def is_bare_count(self) -> Flags:
        """A small whole number with nothing beside it to say what it counts."""
        amount = self.batch.amount[self.start]
        return (
            ~self.plausible & self.batch.is_number[self.start] & (amount <= 100 * LARGEST_COUNT) & (amount % 100 == 0)
        )

    def covered(self, rows: Ints | Flags) -> Flags:
        """For each token, whether the match of one of these candidates holds it."""
        found = np.zeros(len(self.batch), bool)
        found[expand_ranges(self.left[rows], self.right[rows] - self.left[rows])[0]] = True
        return found

    def __len__(self) -> int:
        return len(self.form)


def spans_table(batch: TokenBatch, forms: Ints, starts: Ints, ends: Ints) -> CandidateTable:
    """Candidates whose value is whatever their tokens say."""
    names, sizes = batch.names, ends - starts
    spelled = iter(names.of(batch.key[expand_ranges(starts, sizes)[0]]))
    parts = [list(islice(spelled, size)) for size in sizes.tolist()]
    meanings = names.ids(["".join([key for key in keys if key not in JOINERS]) for keys in parts])
    return np.stack([forms, names.ids(map("".join, parts)), meanings, starts, starts, ends, ends])
