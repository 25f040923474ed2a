"""One header's cells in a sample of rows, and what can be seen of them whatever field they hold."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import accumulate
from statistics import fmean, median

from learner.core.cells import MAX_NAME_PARTS, is_placeholder
from learner.core.common import FUNCTION_WORDS, table
from learner.core.fields import Cells
from learner.core.folding import has_digit
from learner.core.languages import spoken
from learner.core.locales import ENGLISH
from learner.core.places import size_of_place
from learner.core.tokens import key_parts
from learner.pages.listing.cards import STRUCK, TITLE
from learner.pages.listing.record import UNSEEN

COMMON_WORDS = 3000
MOST = 0.7
GLANCE = 24  # Rows whose cells are read to choose the columns.
# A cell may hold a place and a date, or an employer and a place.
_HALVES = re.compile(r"\s[-–—|•·]\s").split
_PLACE_PARTS = re.compile(r"\s*[,;/|()•·]\s*|\s[-–]\s").split
_POSTCODE = re.compile(
    r"(?<![\d.,])(?!(?:19|20)\d\d\b)\d{4,6}\b(?![.,]\d)|\b[A-Z]{1,2}\d[A-Z\d]?(?: \d[A-Z]{2})?$"
).search
_ADDRESS = re.compile(r"(?:https?:)?//\S+|\S*/\S*/\S*|\S+\.(?:jpe?g|png|webp)\S*").fullmatch
_CODE = re.compile(r"[^\s\u0e00-\uffff]*[\d_{][^\s]*|[a-z]+(?:-[a-z]+)+").fullmatch
_MUTE = re.compile(r"(?!\d{4}$)[-\d.:TZ+]+|(?=.*\d)[\w/=.-]{16,}|yes|no").fullmatch
_WORDS = re.compile(r"[^\W\d_]{2,}").findall
_LEGAL_FORMS = frozenset(table("markup")["names"]["legal_forms"])


@dataclass(eq=False)
class Column:
    """`by_row` has the cells of the whole sample, and `glance` some that state something.

    With a `half`, 0 or -1, they are what stands before or after a dash or a dot in the header's cells.
    """

    header: str
    by_row: dict[int, str]
    glance: dict[int, str]
    coverage: float
    half: int | None = None
    # Among a card's cells, counted from its title. Data has no order.
    place: float = 0
    # The other columns that say the same, and the share of its cells that the card shows in any.
    echoes: list["Column"] = field(default_factory=list)
    shown: float = 1
    # Its rows are an API's or a script's, which spell out addresses as no card does.
    is_data: bool = False
    # The short text that always stands before its cells, and the one after: either may be its label.
    labels: tuple[str, str] = ("", "")

    @cached_property
    def is_unseen(self) -> bool:
        return self.header.startswith(UNSEEN)

    @cached_property
    def cells(self) -> list[str]:
        return list(self.glance.values())

    @cached_property
    def runs(self) -> set[str]:
        return set().union(*(runs_in(cell.replace("_", " ")) for cell in set(self.cells)))

    @cached_property
    def variety(self) -> float:
        return (len(set(self.cells)) - 1) / max(1, len(self.cells) - 1)

    @cached_property
    def words(self) -> float:
        return median(cell.count(" ") + 1 for cell in self.cells)

    @cached_property
    def letter_words(self) -> float:
        return median(len(_WORDS(cell)) for cell in self.cells)

    @cached_property
    def with_digits(self) -> float:
        return fmean([bool(has_digit(cell)) for cell in self.cells])

    @cached_property
    def addresses(self) -> float:
        return fmean([bool(_ADDRESS(cell)) for cell in self.cells])

    @cached_property
    def is_mute(self) -> bool:
        """Bare numbers, ids and times, which only a name could make a value of. A year is known without."""
        return all(map(_MUTE, self.cells))

    @cached_property
    def is_worded(self) -> bool:
        """Not ids, numbers or addresses."""
        worded = sum(bool(_WORDS(cell)) and not _CODE(cell) for cell in self.cells)
        return 2 * worded > len(self.cells) and self.addresses < 0.5

    @property
    def is_address(self) -> bool:
        shares = self.wording
        return max(shares["all places"], min(shares["with a postcode"], shares["with a town"])) >= MOST

    @cached_property
    def wording(self) -> dict[str, float]:
        """Shares of its cells."""
        words = [_WORDS(cell) for cell in self.cells]
        places = list(map(_places_in, self.cells))
        return {
            "with digits": self.with_digits,
            "digits": fmean([sum(map(str.isdigit, cell)) / len(cell) for cell in self.cells]) * 3,
            "a letter or three": fmean([len(cell) <= 3 for cell in self.cells]),
            "opens with a digit": fmean([cell[0].isdigit() for cell in self.cells]),
            "with a postcode": fmean([bool(_POSTCODE(cell)) for cell in self.cells]),
            "with a comma": fmean([", " in cell for cell in self.cells]),
            "capitalised": fmean([sum(w[0].isupper() for w in each) / max(1, len(each)) for each in words]),
            "a sentence": fmean([not FUNCTION_WORDS.isdisjoint(each) for each in words]),
            "cut short": fmean([cell.endswith(("…", "...")) for cell in self.cells]),
            "with a legal form": fmean(
                [not _LEGAL_FORMS.isdisjoint(_WORDS(cell.lower().replace(".", ""))) for cell in self.cells]
            ),
            "with a place": fmean([any(each) for each in places]),
            "with a town": fmean([bool({"town", "city"} & set(each)) for each in places]),
            "all places": fmean([fmean(bool(_size_of(p)) for p in _PLACE_PARTS(cell[:150], 5)) for cell in self.cells]),
        }


def is_common_word(word: str) -> bool:
    return spoken(ENGLISH).is_among(COMMON_WORDS, word.lower())


# Each field in turn looks into a row's title.
keys_in = lru_cache(maxsize=64)(key_parts)


@lru_cache(maxsize=64)
def runs_in(text: str) -> frozenset[str]:
    """The keys of all the names and marks that it may hold."""
    keys = keys_in(text)
    return frozenset(run for at in range(len(keys)) for run in accumulate(keys[at : at + MAX_NAME_PARTS]))


def half_of(cell: str, half: int | None) -> str:
    return cell if half is None else _HALVES(cell)[half]


def columns_of(rows: Sequence[Cells]) -> list[Column]:
    found: dict[str, dict[int, str]] = defaultdict(dict)
    places: dict[str, list[int]] = defaultdict(list)
    for number, row in enumerate(rows):
        title = list(row).index(TITLE) if TITLE in row else 0
        for place, (header, cell) in enumerate(row.items()):
            found[header][number] = cell
            places[header].append(place - title)
    columns = []
    step = -(-len(rows) // GLANCE)
    for header, by_row in found.items():
        stated = [row for row, cell in by_row.items() if not _says_nothing(cell)]
        glanced = stated if len(stated) <= GLANCE else [row for row in stated if row % step == 0] or stated[:GLANCE]
        if not stated or STRUCK in header:
            continue
        is_halved = not header.startswith(UNSEEN) and 2 * sum(len(_HALVES(by_row[r])) > 1 for r in glanced) > len(
            glanced
        )
        for half in (None, 0, -1) if is_halved else (None,):
            glance = {row: text for row in glanced if (text := half_of(by_row[row], half))}
            columns.append(Column(header, by_row, glance, len(stated) / len(rows), half, median(places[header])))
    columns = [column for column in columns if column.glance]
    is_data = any(_ADDRESS(cell) for row in rows[:3] for name, cell in row.items() if not name.startswith(UNSEEN))
    for column in columns:
        column.is_data = is_data
    _find_echoes(columns, rows)
    _find_labels(columns, rows)
    return columns


def _says_nothing(cell: str) -> bool:
    return len(cell) < 30 and not cell.isdigit() and is_placeholder(cell)


def _find_echoes(columns: list[Column], rows: Sequence[Cells]) -> None:
    """A value that is both on the card and in its data gives the card's cell the data's name."""
    unseen = [column for column in columns if column.is_unseen and column.is_worded]
    seen = [column for column in columns if not column.is_unseen and column.is_worded]
    texts = (
        [" ".join(c for name, c in row.items() if not name.startswith(UNSEEN)).lower() for row in rows]
        if unseen
        else []
    )
    for column in unseen:
        column.shown = fmean([cell.lower() in texts[row] for row, cell in column.glance.items()])
        for other in seen if column.shown else ():
            pairs = [
                (cell.lower(), half_of(other.by_row.get(row, ""), other.half).lower())
                for row, cell in column.glance.items()
            ]
            pairs = [pair for pair in pairs if pair[1]]
            if 2 * sum(cell in whole and 4 * len(cell) > len(whole) for cell, whole in pairs) > len(pairs):
                column.echoes.append(other)
                other.echoes.append(column)


def _find_labels(columns: list[Column], rows: Sequence[Cells]) -> None:
    constant = {c.header: c.cells[0] for c in columns if not c.variety and c.words <= 4 and not c.with_digits}
    for column in columns:
        if not column.is_unseen and len(rows) > 2:
            names = list(rows[next(iter(column.glance))])
            at = names.index(column.header)
            before, after = (names[at + step] if 0 <= at + step < len(names) else "" for step in (-1, 1))
            column.labels = constant.get(before, ""), "" if after.startswith(UNSEEN) else constant.get(after, "")


def _places_in(cell: str) -> list[str]:
    """For each part of the cell, the size of the place that it is, opens with or ends in."""
    sizes = []
    for part in _PLACE_PARTS(cell, 5) if len(cell) < 150 else ():
        if words := [word for word in part.split() if not has_digit(word)]:
            edges = (words[0], words[-1]) if 1 < len(words) < 4 else ()
            sizes.append(next(filter(None, map(_size_of, (" ".join(words), *edges))), ""))
    return sizes or [""]


def _size_of(name: str) -> str:
    """Somewhere a village is called "Time" or "Sale"."""
    size = size_of_place(name)
    return "" if size not in ("", "city") and is_common_word(name) else size
