"""Proposes the places that an ad opens with, wherever in the world they are."""

import numpy as np

from learner.ads.candidates import Candidates, CandidateTable, spans_table
from learner.ads.forms import Form, Forms
from learner.core.arrays import Numbering, look_up, pair, unpair
from learner.core.fields import Field
from learner.core.memo import Memo
from learner.core.places import SIZES, size_of_place

OPENING = 24  # Tokens. Further on, a name in no list is seldom where the thing is.


class GazetteerNames:
    def __init__(self, field: Field, forms: Forms, names: Numbering) -> None:
        self._names, self._form_of = names, Memo(self._form)
        self._forms = {
            size: forms.add(Form(field, f"{field.name}: gazetteer", rank=1, known_as=size)) for size in SIZES
        }

    def propose(self, found: Candidates) -> CandidateTable:
        batch = found.batch
        at = np.flatnonzero(batch.is_capital & (batch.size > 3))
        at = at[at - batch.openings[batch.ad[at]] <= OPENING]
        one, two = (
            at[~batch.is_ordinary[at]],
            at[batch.is_capital[at + 1] & ~(batch.is_ordinary[at] & batch.is_ordinary[at + 1])],
        )
        starts, ends = np.concatenate([one, two]), np.concatenate([one + 1, two + 2])
        forms = look_up(self._form_of, pair(batch.key[starts], batch.key[starts + 1] * (ends - starts == 2)))
        return spans_table(batch, *np.stack([forms, starts, ends])[:, forms >= 0])

    def _form(self, keys: int) -> int:
        name = "".join(str(self._names.values_by_id[key]) for key in unpair(keys))
        return self._forms.get(size_of_place(name), -1)
