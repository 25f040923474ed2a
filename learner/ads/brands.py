"""Proposes brands that are in no list: the names near the head of an ad."""

import numpy as np

from learner.ads.candidates import Candidates, CandidateTable, spans_table
from learner.ads.forms import Form, Forms
from learner.core.arrays import is_among, pair
from learner.core.fields import Field

OPENING = 8  # Tokens.


class OpeningNames:
    def __init__(self, field: Field, forms: Forms) -> None:
        kinds = ("", "said again")
        self._forms = np.array([forms.add(Form(field, f"{field.name}: opening name", kind=kind)) for kind in kinds])

    def propose(self, found: Candidates) -> CandidateTable:
        batch = found.batch
        is_name = batch.is_capital & ~batch.is_ordinary & (batch.size > 2) & ~found.covered(found.plausible)
        names = np.flatnonzero(is_name)
        is_early = names - batch.openings[batch.ad[names]] <= OPENING
        at, later = names[is_early & ~is_name[names - 1]], names[~is_early]
        two = at[is_name[at + 1]]
        starts, ends = np.concatenate([at, two]), np.concatenate([at + 1, two + 2])
        again = is_among(pair(batch.ad[starts], batch.key[ends - 1]), pair(batch.ad[later], batch.key[later]))
        return spans_table(batch, self._forms[again.astype(int)], starts, ends)
