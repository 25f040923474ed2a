"""How one column's cells become one field's values."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from learner.core.abbreviations import root
from learner.core.cells import amount_in, marks_beside, read_cell, values_spelled
from learner.core.common import wording
from learner.core.fields import Field, Source, Unit
from learner.core.locales import Locale
from learner.core.memo import Memo
from learner.core.numbers import Value
from learner.core.tokens import DIGITS, WORD_SHAPES, tokenise
from learner.frames.ranges import is_calendar
from learner.read.column import Column, half_of, keys_in, runs_in
from learner.read.headers import header_match, measures_in

STRAY_WORD = 0.1  # "5 Seats" in a column of "4 Doors" is a slipped cell.
REMEMBERED = 5_000  # Cells of one column.
NAME_REACH = 6  # Words into a title at which a known name may start.
NAME_PARTS = 3
_CONDITION = re.compile(rf"^(?:{wording('condition')} )+", re.IGNORECASE).sub
_WORD = re.compile(r"[^\W\d]{3}").search
_YEARS = re.compile(r"(?<![\w.,$£€-])(?:19|20)\d\d(?![^\W_г]|[.,]\d| ?(?:cc|km|kg|mi)\b)", re.IGNORECASE).finditer


@dataclass(eq=False)
class ColumnReader:
    """With `is_inside`, the cells say more, as a title does, and only a marked or known value is taken from them."""

    field: Field
    column: Column
    locale: Locale
    source: Source
    known: Mapping[str, str]
    is_year: bool
    is_inside: bool = False
    # A column of ranges gives a `_max` field nothing where a cell holds one number.
    needs_range: bool = False

    def __call__(self, cell: str) -> Unit | None:
        return self._units[cell]

    @cached_property
    def _units(self) -> Memo[str, Unit | None]:
        return Memo(lambda cell: self._read(half_of(cell, self.column.half)) if cell else None, REMEMBERED)

    @property
    def habits(self) -> list[object]:
        """All that two readers of one field may differ in."""
        manner = [self.is_inside, self.needs_range, self.is_inside and self.is_year and self._year_opens]
        return [self.field.name, self.column.header, str(self.column.half), manner, sorted(self._usual_words)]

    def _read(self, text: str) -> Unit | None:
        field, text = self.field, " ".join(text.split())
        if self.is_inside and self._needed and runs_in(text).isdisjoint(self._needed):
            return None
        if field.type == "number":
            return self._year_in(text) if self.is_inside and self.is_year else self._number_in(text)
        if not self.is_inside:
            return read_cell(field, text, self._frame, self.known, self.source)
        values = values_spelled(field, text) if field.choices else self._name_in(text)
        return Unit(values.pop(), text, self._frame, 1.0, source=self.source) if len(values) == 1 else None

    @cached_property
    def _needed(self) -> frozenset[str]:
        """The words, one of which a longer cell must have to give a value, if there are such."""
        field = self.field
        if field.type != "number":
            return frozenset(field.value_of if field.choices else ())
        # Money may have any sign, and a multiplier may hide a unit, as in "120 tkm".
        return frozenset(() if self.is_year or field.currency else (*field.measure_of, *self.locale.scale_keys))

    def _number_in(self, text: str) -> Unit | None:
        plain = self.locale.with_plain_numbers(text)
        needs_mark = self.is_inside or (self._is_known_by_marks and bool(_WORD(plain)))
        if needs_mark or self.needs_range:
            found = amount_in(self.field, plain)
            if not found or (needs_mark and not found.marks) or (self.needs_range and found.high is None):
                return None
        if (word := _foreign_word(self.field, plain)) and word not in self._usual_words:
            return None
        unit = read_cell(self.field, plain, self._frame, None, self.source)
        return unit and replace(unit, text=text, measures=self._measures | unit.measures)

    @cached_property
    def _is_known_by_marks(self) -> bool:
        field = self.field
        return bool(field.measure_of) and not (
            self.is_year or field.synonyms or header_match(field, self.column.header)
        )

    @cached_property
    def _frame(self) -> str:
        return f"{'pair' if self.source is Source.FACTS else 'column'} {self.column.header}"

    @cached_property
    def _measures(self) -> dict[str, str]:
        usual = next(({"unit": unit} for unit in self.locale.bare_units if unit in self.field.unit), {})
        return usual | measures_in(self.field, self.column.header)

    @cached_property
    def _usual_words(self) -> set[str]:
        cells = list(self.column.by_row.values()) if self.field.type == "number" else []
        words = Counter(_foreign_word(self.field, self.locale.with_plain_numbers(cell)) for cell in cells)
        return {word for word, count in words.items() if word and count > STRAY_WORD * len(cells)}

    def _name_in(self, text: str) -> set[Value]:
        """The first known name, and the longest that starts there."""
        keys = keys_in(text[:100])
        for at in range(min(NAME_REACH, len(keys))):
            for run in reversed(list(accumulate(keys[at : at + NAME_PARTS]))):
                if (value := self.field.value_of.get(run) or self.known.get(run)) and not run.isdigit():
                    return {value}
        return set()

    @cached_property
    def _year_opens(self) -> bool:
        found = [years[0].start() == 0 for cell in self.column.cells if (years := list(_YEARS(_CONDITION("", cell))))]
        return 2 * sum(found) > len(found)

    def _year_in(self, text: str) -> Unit | None:
        """A model may be called 2008, so a year stands where it does in the other cells: first, or else last."""
        years = [year for year in _YEARS(_CONDITION("", text)) if is_calendar(int(year[0]), int(year[0]))]
        years = [year for year in years if year.start() < NAME_REACH][:1] if self._year_opens else years[-1:]
        return Unit(int(years[0][0]), text, self._frame, 1.0, source=self.source) if years else None


def _foreign_word(field: Field, cell: str) -> str:
    """The word after a lone number, if it is none of the field's own."""
    tokens = tokenise(cell) if len(cell) < 40 else []
    if len(tokens) == 2 and tokens[0].shape == DIGITS and tokens[1].shape in WORD_SHAPES:
        return "" if marks_beside(field, tokens, 0) else root(tokens[1].key)
    return ""
