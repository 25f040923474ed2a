"""Which column of a table holds which field, by header and by content."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from learner.frames.cells import is_placeholder, marks_beside, read_cell
from learner.frames.fields import Field, Unit, Units
from learner.frames.names import names_in
from learner.frames.ranges import Range, is_calendar
from learner.text.abbreviations import root
from learner.text.tokens import DIGITS, WORD_SHAPES, Memo, key_of, key_parts, tokenise

SAMPLE_ROWS = 200
ALIAS, OWN_NAME, PARTIAL = 3.0, 2.5, 1.0  # How well a header names a field.
READABLE = 0.5  # Share of a named column's cells that must be of the field's type.
RECOGNISED = 0.6  # Share of an unnamed column's cells that must be known values, or carry the field's unit.
FLAGGED = 0.05  # A yes/no field hides in a column of features, which mostly lists other things.
OFF_SCALE = 20  # A column this many times off the field's quartiles measures something else.
STRAY_WORD = 0.1  # "5 Seats" in a column of "4 Doors" is a slipped cell.

Row = Mapping[str, str]


@dataclass
class Knowledge:
    """What is known of the fields' contents: ranges, and the values of names by key."""

    ranges: Mapping[str, Range]
    values: Mapping[str, Mapping[str, str]]


class Columns:
    """Reads the rows of one table. `of` maps field names to headers."""

    def __init__(self, fields: Sequence[Field], rows: Sequence[Row], knowledge: Knowledge) -> None:
        sample = rows[:: max(1, len(rows) // SAMPLE_ROWS)]
        headers = dict.fromkeys(header for row in sample for header in row)
        cells = {h: [row[h] for row in sample if not is_placeholder(row.get(h, ""))] for h in headers}
        scores = [(_score(f, h, cells[h], knowledge), f, h) for f in fields for h in headers if cells[h]]
        self.of: dict[str, str] = {}
        self._readers: list[tuple[str, str, Memo[str, Unit | None]]] = []
        for score, field, header in sorted(scores, key=lambda scored: -scored[0]):
            if score and field.name not in self.of and header not in self.of.values():
                self.of[field.name] = header
                self._readers.append((field.name, header, _cell_reader(field, header, cells[header], knowledge)))

    def read(self, row: Row) -> Units:
        return {name: unit for name, header, read in self._readers if (unit := read[row.get(header, "")])}


def _cell_reader(field: Field, header: str, cells: list[str], knowledge: Knowledge) -> Memo[str, Unit | None]:
    usual_words = Counter(_foreign_word(field, cell) for cell in cells)

    def read(cell: str) -> Unit | None:
        if (word := _foreign_word(field, cell)) and usual_words[word] <= STRAY_WORD * len(cells):
            return None
        return read_cell(field, cell, f"column {header}", knowledge.values.get(field.name))

    return Memo(read)


def _foreign_word(field: Field, cell: str) -> str:
    """The word after a lone number, if it is none of the field's own."""
    tokens = tokenise(cell) if field.type == "number" else []
    if len(tokens) == 2 and tokens[0].shape == DIGITS and tokens[1].shape in WORD_SHAPES:
        return "" if marks_beside(field, tokens, 0) else root(tokens[1].key)
    return ""


def _score(field: Field, header: str, cells: list[str], knowledge: Knowledge) -> float:
    """Zero where the column is not the field. Variety breaks ties, since a constant column says little."""
    named = header_match(field, header)
    units = [unit for cell in cells if (unit := read_cell(field, cell, header))]
    if not units or (named < ALIAS and _off_scale(field, units, knowledge)):
        return 0
    readable, recognised = len(units) / len(cells), _recognised(field, units, knowledge) / len(cells)
    variety = len({unit.value for unit in units}) / len(cells)
    by_header = named and readable >= READABLE and (named > PARTIAL or not field.is_open or recognised >= 0.2)
    by_content = recognised >= (FLAGGED if field.is_flag else RECOGNISED)
    return named + recognised + variety / 10 if by_header or by_content else 0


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
        return len(units)
    if field.is_open:
        known = knowledge.values.get(field.name, {})
        names = (name for unit in units if not unit.text[0].isdigit() for name in names_in(field, unit.text)[:1])
        return sum(key_of(name) in known or (field.base_name and key_of(name.split()[0]) in known) for name in names)
    usual = knowledge.ranges.get(field.name)
    if usual and is_calendar(usual.low, usual.high):
        return sum(unit.text.isdigit() and is_calendar(int(unit.value), int(unit.value)) for unit in units)
    return sum(_carries_mark(field, unit.text) for unit in units)


def _carries_mark(field: Field, cell: str) -> bool:
    tokens = tokenise(cell)
    numbers = [at for at, token in enumerate(tokens) if token.number is not None]
    return len(numbers) == 1 and len(tokens) <= 6 and bool(marks_beside(field, tokens, numbers[0]))
