"""Which column of a table holds which field, by header and by content."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import NamedTuple

from learner.core.abbreviations import root
from learner.core.cells import is_placeholder, marks_beside, read_cell, values_spelled
from learner.core.common import FUNCTION_WORDS, any_of, english
from learner.core.fields import Cells, Field, Source, Unit, Units
from learner.core.hashing import digest
from learner.core.memo import Memo
from learner.core.tokens import DIGITS, WORD_SHAPES, key_of, key_parts, tokenise
from learner.frames.names import names_in
from learner.frames.ranges import is_calendar
from learner.kb.model import Knowledge
from learner.pages.listing.cards import STRUCK, TITLE

SAMPLE_ROWS = 200
ALIAS, OWN_NAME, PARTIAL = 3.0, 2.5, 1.0  # How well a header names a field.
READABLE = 0.5  # Share of a named column's cells that must be of the field's type.
RECOGNISED = 0.6  # Share of an unnamed column's cells that must be known values, or carry the field's unit.
FLAGGED = 0.05  # A yes/no field hides in a column of features, which mostly lists other things.
OFF_SCALE = 20  # A column this many times off the field's quartiles measures something else.
STRAY_WORD = 0.1  # "5 Seats" in a column of "4 Doors" is a slipped cell.

SURE = 0.9  # Share of an unnamed column's cells that must speak for the field, for the column to teach it.
CLEAR_LEAD = 0.3  # By which such a column must beat the next one.
COVERAGE, BARE = 1.0, 0.5  # The worth of being in every row, and of holding the value alone.
RARE = 0.2  # In a smaller share of the cards, an unnamed word is a badge.
SMALL_CHANGE = 5  # Money this many times under the usual is more likely a fee or an instalment.
GLANCE = 12
NAME_WORDS = 3
_RATE = re.compile(
    rf"(?i)(?:/ ?|(?<![a-z]){any_of(english('per'))}[-_ ]?)([^\W\d_]+)"
).search  # "Price/m²" is not the price.
_YEAR = re.compile(r"(?:[^\W\d]{2,3}\.? )?(?:\d\d? ?[/.-] ?)?\d{4}").fullmatch  # "2019", "03/2019", "EZ 03/2019".


@dataclass
class _Column:
    """A header's cells in the sample, by row, and those of them that state something."""

    header: str
    by_row: dict[int, str]
    cells: list[str]

    def contradicts(self, other: "_Column") -> bool:
        return any(other.by_row.get(row, cell) != cell for row, cell in self.by_row.items())


class _Fit(NamedTuple):
    field: Field
    column: _Column
    score: float
    is_named: bool
    is_plain: bool


class Columns:
    """Reads the rows of one table, one site's cards, or the facts on its pages. `of` maps field names to headers.

    `named` are the fields whose header says so, and `sure` also those whose cells leave no doubt. With `sure_only`,
    the others are left unread, as they must be for learning.
    """

    def __init__(
        self,
        fields: Sequence[Field],
        rows: Sequence[Cells],
        knowledge: Knowledge,
        source: Source = Source.CARD,
        *,
        sure_only: bool = False,
    ) -> None:
        sample = rows[:: max(1, len(rows) // SAMPLE_ROWS)]
        columns = _columns_of(sample)
        fits = [fit for field in fields for column in columns if (fit := _fit(field, column, len(sample), knowledge))]
        fits.sort(key=lambda fit: -fit.score)
        self.source, self.title = source, TITLE
        self.of: dict[str, str] = {}
        self.taken, self.named, self.sure = set[str](), set[str](), set[str]()
        # The headers whose cells say nothing but their field. A flag hides among other features.
        self.spent = set[str]()
        self._readers: list[tuple[str, str, Memo[str, Unit | None]]] = []
        self._usual_words: list[list[str]] = []
        filled: dict[str, set[int]] = defaultdict(set)
        for fit in fits:
            name, header, rows_filled = fit.field.name, fit.column.header, filled[fit.field.name]
            # Cards of another make keep the field in another cell, which never stands beside the first.
            is_open = not rows_filled or (fit.is_plain and rows_filled.isdisjoint(fit.column.by_row))
            if is_open and header not in self.taken:
                self.taken.add(header)
                self.spent.update([header] * (not fit.field.is_flag))
                rows_filled.update(fit.column.by_row)
                if (is_sure := _is_sure(fit, fits)) or not sure_only:
                    self.of.setdefault(name, header)
                    self.sure.update([name] * is_sure)
                    self.named.update([name] * fit.is_named)
                    self._readers.append((name, header, self._cell_reader(fit, knowledge)))

    @cached_property
    def key(self) -> str:
        """The same for two samples that are read alike."""
        readers = [(*reader[:2], words) for reader, words in zip(self._readers, self._usual_words, strict=True)]
        return f"{self.source} {digest(sorted(readers), self.title, sorted(self.sure), sorted(self.named))}"

    def read(self, row: Cells) -> Units:
        return {name: unit for name, header, read in self._readers if (unit := read[row.get(header, "")])}

    def has_cell(self, field: str, row: Cells) -> bool:
        return any(name == field and header in row for name, header, _ in self._readers)

    def _cell_reader(self, fit: _Fit, knowledge: Knowledge) -> Memo[str, Unit | None]:
        field, cells, source = fit.field, fit.column.cells, self.source
        words = Counter(_foreign_word(field, cell) for cell in cells)
        usual = {"", *(word for word, count in words.items() if count > STRAY_WORD * len(cells))}
        self._usual_words.append(sorted(usual))
        frame, known = (
            f"{'pair' if source is Source.FACTS else 'column'} {fit.column.header}",
            knowledge.values.get(field.name),
        )
        return Memo(
            lambda cell: read_cell(field, cell, frame, known, source) if _foreign_word(field, cell) in usual else None
        )


def _columns_of(rows: Sequence[Cells]) -> list[_Column]:
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for number, row in enumerate(rows):
        for header, cell in row.items():
            found[header][number] = cell
    columns = (_Column(h, by_row, [c for c in by_row.values() if not is_placeholder(c)]) for h, by_row in found.items())
    return [column for column in columns if column.cells]


def _is_sure(fit: _Fit, fits: list[_Fit]) -> bool:
    """The header names the field, or the cells plainly do and no other column comes close."""
    rivals = (other.score for other in fits if other.field is fit.field and other.column.contradicts(fit.column))
    return fit.is_named or (fit.is_plain and fit.score - max(rivals, default=0) >= CLEAR_LEAD)


def _foreign_word(field: Field, cell: str) -> str:
    """The word after a lone number, if it is none of the field's own."""
    tokens = tokenise(cell) if field.type == "number" else []
    if len(tokens) == 2 and tokens[0].shape == DIGITS and tokens[1].shape in WORD_SHAPES:
        return "" if marks_beside(field, tokens, 0) else root(tokens[1].key)
    return ""


def _fit(field: Field, column: _Column, rows: int, knowledge: Knowledge) -> _Fit | None:
    """None where the column is not the field. Variety breaks ties, since a constant column says little."""
    header, cells = column.header, column.cells
    named = header_match(field, header)
    if not named and field.type != "number" and len(column.by_row) < RARE * rows:
        return None
    # Most columns are plainly not most fields, and a few cells show it.
    if STRUCK in header or not (named or field.is_flag or _recognised_in(field, cells[:GLANCE], knowledge)):
        return None
    units = [unit for cell in cells if (unit := read_cell(field, cell))]
    if not units or (named < ALIAS and _off_scale(field, units, knowledge)):
        return None
    readable, recognised = len(units) / len(cells), _recognised(field, units, knowledge) / len(cells)
    by_header = named and readable >= READABLE and (named > PARTIAL or not field.is_open or recognised >= 0.2)
    by_content = recognised >= (FLAGGED if field.is_flag else RECOGNISED)
    is_doubted = named < OWN_NAME and _is_something_else(field, header, cells)
    if not (by_header or by_content) or (is_doubted and not named):
        return None
    variety = len({unit.value for unit in units}) / len(cells)
    bare = sum(_is_bare(field, unit.text) for unit in units) / len(cells)
    score = (0 if is_doubted else named) + recognised + BARE * bare + COVERAGE * len(cells) / rows + variety / 10
    usual = knowledge.ranges.get(field.name)
    if field.currency and usual and median(float(unit.value) for unit in units) < usual.lower / SMALL_CHANGE:
        score -= BARE
    is_plain = field.is_flag or (recognised >= SURE and (bare >= SURE or field.type != "number"))
    is_plain = not is_doubted and (is_plain or (bool(by_header) and bare >= READABLE))
    return _Fit(field, column, score, named >= OWN_NAME, is_plain)


def _recognised_in(field: Field, cells: list[str], knowledge: Knowledge) -> int:
    return _recognised(field, [unit for cell in cells if (unit := read_cell(field, cell))], knowledge)


def _is_something_else(field: Field, header: str, cells: list[str]) -> bool:
    """Whether the header, or most cells, have a word that the field rules out, as a price does "deposit"."""
    if field.type != "number":
        return False
    ruled_out = {key_of(word) for word in (*field.not_after, *field.not_before)} - FUNCTION_WORDS
    ruled_out -= field.measure_of.keys()
    if field.currency and (rate := _RATE(header)) and key_of(rate[1]) not in field.measure_of:
        return True
    if not ruled_out.isdisjoint(key_parts(header.replace("_", " "))):
        return True
    return 2 * sum(not ruled_out.isdisjoint(key_parts(cell)) for cell in cells) > len(cells)


def _is_bare(field: Field, cell: str) -> bool:
    """Whether the cell holds nothing but a value: a number with its marks, or a short name."""
    if field.type != "number":
        return len(cell.split()) <= NAME_WORDS
    words = [token.key for token in tokenise(cell) if token.shape in WORD_SHAPES]
    return "".join(words) in field.measure_of or all(word in field.measure_of for word in words)


def header_match(field: Field, header: str) -> float:
    words = [root(part) for part in key_parts(header.replace("_", " "))]
    best = 0.0
    for alias in (field.name, *field.headers):
        wanted = [root(part) for part in key_parts(alias.replace("_", " "))]
        if root("".join(wanted)) == root("".join(words)):
            best = max(best, ALIAS if alias in field.headers else OWN_NAME)
        elif any(words[i : i + len(wanted)] == wanted for i in range(len(words))):
            best = max(best, PARTIAL)
    return best


def _off_scale(field: Field, units: list[Unit], knowledge: Knowledge) -> bool:
    """Money is exempt: currencies and rents differ by more than any such factor."""
    usual = knowledge.ranges.get(field.name)
    if not usual or field.currency:
        return False
    middle = median(float(unit.value) for unit in units)
    if is_calendar(usual.low, usual.high):
        return not is_calendar(int(middle), int(middle))
    return not usual.lower / OFF_SCALE - 1 <= middle <= usual.upper * OFF_SCALE


def _recognised(field: Field, units: list[Unit], knowledge: Knowledge) -> int:
    """How many cells speak for the field without a header."""
    if field.is_flag:
        return sum(key_of(unit.text) not in field.choices for unit in units)
    if field.choices:
        # Prose is for frames to read, and only a header can say that "pic" is short for "pickup".
        return sum(len(u.text.split()) <= NAME_WORDS + 1 and bool(values_spelled(field, u.text)) for u in units)
    if field.is_open:
        known = knowledge.values.get(field.name, {})
        short = (unit for unit in units if len(unit.text.split()) <= 2 * NAME_WORDS)
        names = (name for unit in short if not unit.text[0].isdigit() for name in names_in(field, unit.text)[:1])
        return sum(key_of(name) in known or (field.base_name and key_of(name.split()[0]) in known) for name in names)
    usual = knowledge.ranges.get(field.name)
    if usual and is_calendar(usual.low, usual.high):
        return sum(bool(_YEAR(unit.text)) and is_calendar(int(unit.value), int(unit.value)) for unit in units)
    return sum(_carries_mark(field, unit.text) for unit in units)


def _carries_mark(field: Field, cell: str) -> bool:
    tokens = tokenise(cell)
    numbers = [at for at, token in enumerate(tokens) if token.number is not None]
    return len(numbers) == 1 and len(tokens) <= 6 and bool(marks_beside(field, tokens, numbers[0]))
