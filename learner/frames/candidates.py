"""Candidates: the places in a batch of ads that might state a field's value."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from learner.frames.arrays import Ints, firsts, pair, spread
from learner.frames.batch import Batch
from learner.frames.forms import LONGEST, Forms
from learner.text.tokens import JOINERS

# Rows of form, value, meaning, left, start, end and right. A column is one candidate.
Table = Ints


class Candidates:
    """In the order of the text. The value lies in tokens `start` to `end`, and the whole match in `left` to `right`.

    `value` and `meaning` are numbers in the batch's names. Candidates with one meaning are one answer.
    """

    def __init__(self, batch: Batch, forms: Forms, tables: Sequence[Table]) -> None:
        table = np.concatenate(tables, axis=1)
        field, rank, *_ = traits = forms.traits.columns(table[0])
        places = pair(table[4], field * LONGEST + table[5] - table[4])
        order = np.lexsort((-rank, places))
        kept = order[firsts(places[order])]
        self.batch, self.forms, self.table = batch, forms, table[:, kept]
        self.form, self.value, self.meaning, self.left, self.start, self.end, self.right = self.table
        self.field: Ints = field[kept]
        self.plausible, self.own, self.stated, self.open_ended, self.has_company = traits[2:, kept] == 1
        self.ad: Ints = batch.ad[self.start]

    def __len__(self) -> int:
        return len(self.form)


def spans_table(batch: Batch, forms: Ints, starts: Ints, ends: Ints) -> Table:
    """Candidates whose value is whatever their tokens say."""
    names, sizes = batch.names, ends - starts
    spelled = iter(names.of(batch.key[spread(starts, sizes)[0]]))
    parts = [list(islice(spelled, size)) for size in sizes.tolist()]
    meanings = names.ids(["".join([key for key in keys if key not in JOINERS]) for keys in parts])
    return np.stack([forms, names.ids(map("".join, parts)), meanings, starts, starts, ends, ends])
