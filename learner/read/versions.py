"""Tells whether two texts are one ad on two nights: apart from its price, its counters and a few added words.

Two ads must never merge, so a word that is replaced, as "red" by "blue", needs a reason.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Indel

from learner.core.common import wording
from learner.core.folding import IDEOGRAPHS
from learner.core.numbers import NUMBER, Number, read_number
from learner.core.phrases import said_in
from learner.core.tokens import is_currency
from learner.pages.listing.cards import STRUCK
from learner.read.ad import Sighting

MAX_REWORDED = 0.25  # Share of an ad's words that may come or go, as "reduced" and "must sell" do.
MIN_WORDS = 3  # Besides the price. Fewer say nothing of which ad it is.
LONG_AD = 12  # Words that stay. With so many, those beside the price may be replaced by any.
MAX_COUNTER, MAX_ANNOUNCEMENT = 6, 14  # In words.
MAX_ALIKE = 50  # A word that more of the vanished ads have tells nothing.
RARE_WORDS, CANDIDATES = 16, 5
NEAR = 0.6  # The likeness at which two texts are probably one ad, and may show what counts.
COUNTS_IN, LEAST_PAIRS = 0.25, 2  # A counter moves in this share of the ads that have it, and in this many.
DEEPEST_CUT = 0.5
SAME_BREATH = 5  # Words between an old price and the new one.
PRICE, EDGE, CELL = "¤", "¶", "|"
_PIECES = re.compile(rf"((?=[0-9])(?:{NUMBER})|\d+)|([{IDEOGRAPHS}]|[^\W\d_{IDEOGRAPHS}]+)|([^\w\s.,:;!?()-])").finditer
_DATE = r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d?:\d\d"


class Money(NamedTuple):
    """`place` is among the words."""

    value: Number
    text: str
    place: int


@dataclass(eq=False)
class Version:
    """In `words`, each amount of money is `PRICE`, and the ad's age is left out."""

    words: list[str]
    amounts: list[Money]
    is_table_row: bool = False

    @property
    def prices(self) -> list[Number]:
        return [amount.value for amount in self.amounts]

    @property
    def says_enough(self) -> bool:
        return sum(word[0] not in (PRICE, CELL) for word in self.words) >= (1 if self.is_table_row else MIN_WORDS)


class _Edit(NamedTuple):
    """A run of words that differs, and where it stands in the old version."""

    removed: list[str]
    added: list[str]
    start: int
    end: int


def version_of(seen: Sighting, prices: Collection[object] = (), marks: Collection[str] = ()) -> Version:
    """A number is money if it is among `prices`, or stands beside a currency sign or one of the lower-case `marks`."""
    version = Version([], [], seen.is_table_row)
    cells = {name: cell for name, cell in seen.cells.items() if STRUCK not in name} if seen.is_table_row else {}
    for name, text in cells.items() or [("", seen.text)]:
        version.words += [CELL + name] * bool(name)
        pieces, taken = list(_PIECES(text if name else _age().sub(" ", text))), -1
        for at, piece in enumerate(pieces):
            if piece[2]:
                version.words.append(piece[2].casefold())
            elif piece[1]:
                value = read_number(piece[1])
                beside = [n for n in (at - 1, at + 1) if taken < n < len(pieces) and _is_mark(pieces, n, at, marks)]
                if value is not None and (beside or value in prices):
                    taken, (first, last) = max([at, *beside[:1]]), sorted([at, [*beside, at][0]])
                    written = piece.string[pieces[first].start() : pieces[last].end()]
                    version.amounts.append(Money(value, written, len(version.words)))
                    version.words.append(PRICE)
                else:
                    version.words.append(piece[1] if value is None else str(value))
    return version


def _is_mark(pieces: Sequence[re.Match[str]], at: int, number: int, marks: Collection[str]) -> bool:
    """A sign that is glued to the next number is that one's."""
    piece = pieces[at]
    is_the_next_ones = at > number and piece.string[piece.end() : piece.end() + 1].isdigit()
    return not is_the_next_ones and (is_currency(piece[0]) or (bool(marks) and piece[0].casefold() in marks))


@cache
def _age() -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{wording('age')}|{_DATE})\b")


def learn_counters(pairs: Sequence[tuple[Version, Version]], unchanged: Iterable[Version] = ()) -> set[str]:
    """The surroundings in which words change in many ads at once. Each pair is probably one ad."""
    moved: Counter[str] = Counter()
    for old, new in pairs:
        short = (edit for edit in _edits(old, new) if edit.removed and edit.added and _size(edit) <= MAX_COUNTER)
        moved.update({each for edit in short for side in _surroundings(old, edit.start, edit.end) for each in side})
    if not (frequent := {each for each, count in moved.items() if count >= LEAST_PAIRS}):
        return set()
    present: Counter[str] = Counter()
    for version in (*(old for old, _ in pairs), *unchanged):
        sides = (side for at in range(len(version.words) + 1) for side in _surroundings(version, at, at))
        present.update(each for side in sides for each in side if each in frequent)
    counting = {each for each in frequent if moved[each] >= COUNTS_IN * present[each]}
    # Where two words tell the place, one of them alone would tell too many.
    halves = {
        f"{each.split()[1]} _" if each.endswith("_") else f"_ {each.split()[1]}"
        for each in counting
        if each.count(" ") == 2
    }
    return counting - halves


def counts_in_column(name: str, counters: Collection[str]) -> bool:
    return _column(CELL + name) in counters


def is_unchanged(old: Version, new: Version, counters: Collection[str]) -> bool:
    """Apart from its counters."""
    return old.prices == new.prices and all(_is_counter(old, edit, counters) for edit in _edits(old, new))


def is_edit(old: Version, new: Version, counters: Collection[str], own_numbers: Collection[str] = ()) -> bool:
    """`own_numbers` may come and go, as those of the ad's links do."""
    prices = {*old.prices, *new.prices}
    expected = {str(each) for each in prices | {abs(a - b) for a in old.prices for b in new.prices}} | {*own_numbers}
    edits, reworded = _edits(old, new), 0
    kept = len(old.words) - sum(len(edit.removed) for edit in edits)
    for edit in edits:
        if _is_counter(old, edit, counters):
            continue
        removed, added = ([word for word in words if word not in expected] for words in edit[:2])
        numbers = [word for word in removed + added if word[0].isdigit()]
        if _touches_price(old, edit) and _size(edit) <= MAX_ANNOUNCEMENT and old.prices != new.prices:
            is_percentage = len(numbers) == 1 and len(numbers[0]) <= 2 and len(removed + added) > 1
            is_replaced = all(set(words) - {PRICE} for words in (removed, added))
            is_explained = kept >= LONG_AD or said_in(" ".join(removed + added), "cut")
            if (not numbers or is_percentage) and (not is_replaced or is_explained):
                continue
        if numbers or (removed and added) or (old.is_table_row and (removed or added)):
            return False
        reworded += len(removed + added)
    return reworded <= max(MAX_REWORDED * max(len(old.words), len(new.words)), MIN_WORDS)


def near_versions(olds: Sequence[Version], news: Sequence[Version]) -> Iterator[tuple[Version, list[Version]]]:
    """Each new version with the old ones that share most of its rarest words, the most alike first."""
    holders: dict[object, list[Version]] = defaultdict(list)
    for old in olds:
        for word in {*old.words, tuple(old.words)}:
            holders[word].append(old)
    for new in news:
        shared = (holders[word] for word in dict.fromkeys([tuple(new.words), *new.words]) if word in holders)
        rarest = sorted((each for each in shared if len(each) <= MAX_ALIKE), key=len)[:RARE_WORDS]
        voted = Counter(old for each in rarest for old in each).most_common(CANDIDATES)
        likeness = {old: Indel.normalized_similarity(old.words, new.words) for old, _ in voted}
        yield new, sorted(likeness, key=lambda old: -likeness[old])


def is_near(old: Version, new: Version) -> bool:
    """In its words, whatever their figures."""
    masked = ([_masked(word) for word in version.words] for version in (old, new))
    return Indel.normalized_similarity(*masked) >= NEAR


def cut_price(price: Number, old: Version, new: Version) -> list[Money]:
    """The amounts that may have replaced `price`, lowest first. The old one may still be named beside them."""
    named = [amount.place for amount in new.amounts if amount.value == price]
    return sorted(
        amount
        for amount in new.amounts
        if DEEPEST_CUT * price < amount.value < price
        and amount.value not in old.prices
        and (not named or any(abs(place - amount.place) <= SAME_BREATH for place in named))
    )


def _edits(old: Version, new: Version) -> list[_Edit]:
    blocks = [(0, 0, 0), *map(tuple, Indel.editops(old.words, new.words).as_matching_blocks())]
    return [
        _Edit(old.words[a + size : next_a], new.words[b + size : next_b], a + size, next_a)
        for (a, b, size), (next_a, next_b, _) in pairwise(blocks)
        if (a + size, b + size) != (next_a, next_b)
    ]


def _size(edit: _Edit) -> int:
    return max(len(edit.removed), len(edit.added))


def _touches_price(old: Version, edit: _Edit) -> bool:
    return PRICE in edit.added or PRICE in old.words[max(0, edit.start - 1) : edit.end + 1]


def _is_counter(old: Version, edit: _Edit, counters: Collection[str]) -> bool:
    fits = _size(edit) <= (MAX_ANNOUNCEMENT if _touches_price(old, edit) else MAX_COUNTER)
    return fits and any(each in counters for side in _surroundings(old, edit.start, edit.end) for each in side)


def _surroundings(version: Version, start: int, end: int) -> tuple[list[str], list[str]]:
    """The word and the two words before a place, and those after it. In a table only the column tells a place."""
    if version.is_table_row:
        column = next((word for word in reversed(version.words[:start]) if word[0] == CELL), EDGE)
        is_inside = not any(word[0] == CELL for word in version.words[start:end])
        is_first = version.words[start - 1 : start] == [column]
        return [_column(column)] * (is_inside and (is_first or start < end)), []
    before = [EDGE, EDGE, *map(_masked, version.words[max(0, start - 2) : start])][-2:]
    after = [*map(_masked, version.words[end : end + 2]), EDGE, EDGE][:2]
    return (
        [f"{before[1]} _", f"{before[0]} {before[1]} _"] if before[1].isalpha() else [],
        [f"_ {after[0]}", f"_ {after[0]} {after[1]}"] if after[0].isalpha() else [],
    )


def _column(word: str) -> str:
    return f"{''.join(word.split())} _"


def _masked(word: str) -> str:
    return "0" if word[0].isdigit() else word
