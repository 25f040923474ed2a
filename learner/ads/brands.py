"""Proposes brands that are in no list: the names near the head of an ad."""

import numpy as np

from learner.ads.batch import IS_TITLE, IS_UPPER
from learner.ads.candidates import Candidates, CandidateTable, spans_table
from learner.ads.forms import Form, Forms
from learner.core.arrays import expand_ranges
from learner.core.fields import Field

OPENING = 8  # Tokens.


class OpeningNames:
    def __init__(self, field: Field, forms: Forms) -> None:
        self._form = forms.add(Form(field, f"{field.name}: opening name"))

    def propose(self, found: Candidates) -> CandidateTable:
        batch = found.batch
        is_name = (batch.shape == IS_TITLE) | (batch.shape == IS_UPPER)
        is_name &= ~batch.is_ordinary & ~batch.is_function & (batch.size > 2)
        known = found.plausible
        is_name[expand_ranges(found.left[known], (found.right - found.left)[known])[0]] = False
        at = np.flatnonzero(is_name)
        at = at[(at - batch.openings[batch.ad[at]] <= OPENING) & ~is_name[at - 1]]
        two = at[is_name[at + 1]]
        starts, ends = np.concatenate([at, two]), np.concatenate([at + 1, two + 2])
        return spans_table(batch, np.full(len(starts), self._form), starts, ends)
