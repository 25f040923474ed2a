"""What speaks for or against a candidate. Each feature shows a word, and the knowledge base holds a weight for it."""

from collections.abc import Iterator
from math import log10
from typing import NamedTuple

import numpy as np

from learner.ads.amendments import upper_ends
from learner.ads.batch import IS_DIGITS, IS_LOWER, IS_TITLE, IS_UPPER, SHAPES, TokenBatch
from learner.ads.candidates import Candidates
from learner.ads.families import FAMILY_FEATURES
from learner.ads.forms import FORM_FEATURES
from learner.ads.proposer import Proposer
from learner.ads.span_features import observe_spans
from learner.core.arrays import Flags, Ints, expand_ranges, look_up_small
from learner.core.languages import BAND_NAMES
from learner.core.memo import Memo
from learner.core.numbers import Number
from learner.core.tokens import BREAK

FEATURES = (
    *("size", "shape", "last", "edges", "overlap", "place", "companion", "follows", "precedes"),
    *("left", "label", "past comma", "right", "next", "governor", "before", "after"),
    *("common", "value", "range", "magnitude", *FAMILY_FEATURES),
)
CLAUSE_ENDS = frozenset({*".,;!?|•*", BREAK})
SENTENCE_ENDS = CLAUSE_ENDS - {","}
FILLERS = frozenset(":-=~#*_(")  # Looked past for the word to the left, as in "Price: 800", like "the" and "about".
SEPARATORS = frozenset({*",|•", BREAK})
DIGIT_JOINERS = frozenset("-/:")
BEFORE, AFTER, GOVERNS, MAX_FILLERS = 4, 3, 10, 3
OPENING, FAR_DOWN = 3, 60  # Tokens into an ad.
NOBODY = -1
WORD = "word"
APART, IN_NAME, IN_CODE = range(3)  # How two neighbouring tokens are bound.


class Observation(NamedTuple):
    """A feature showed these words, as numbers in the batch's names, for these candidates. 0 is no word."""

    feature: str
    rows: Ints
    words: Ints


def size_of(number: Number) -> str:
    """Small counts one by one, the rest in half orders of magnitude."""
    return str(number) if number < 10 else f"1e{int(2 * log10(number)) / 2}"


class Observer:
    def __init__(self, proposer: Proposer) -> None:
        self._proposer, self._names = proposer, proposer.names
        names, ids = proposer.names, proposer.names.ids
        self._size_of = Memo[int, int](lambda n: names[size_of(names.values_by_id[n])])  # type: ignore[arg-type]
        self._exactly = Memo[int, int](lambda n: names[str(names.values_by_id[n])])
        self._bare = Memo[int, int](lambda n: names[f"bare {names.values_by_id[n]}"])
        self._counts, self._shapes = ids(map(str, range(10))), ids([*SHAPES, "misspelt"])
        self._bands = ids(BAND_NAMES)
        self._fields = ids([*(field.name for field in proposer.fields), ""])
        # Indexed by the bond on the left, then by that on the right.
        self._bonds = ids("" if a == b == "-" else a + b for a in "-NG" for b in "-NG").reshape(3, 3)
        # Indexed by the part of the ad, then by whether the field had a candidate before.
        parts = ("opening", "title", "body", "far down")
        self._places = ids(part + later for part in parts for later in ("", " later")).reshape(-1, 2)

    def observe(self, c: Candidates) -> list[Observation]:
        of_forms = zip(FORM_FEATURES, c.forms.features.columns(c.form), strict=True)
        seen = [Observation(feature, c.everyone, words) for feature, words in of_forms]
        if not c.open_ended.all():
            rows = np.flatnonzero(~c.open_ended) if c.open_ended.any() else c.everyone
            seen += [
                Observation(f, rows, words if rows is c.everyone else words[rows]) for f, words in self._in_place(c)
            ]
        others = [
            self._of_numbers(c),
            observe_spans(c, self._proposer.endings),
            *(each.observe(c) for each in self._proposer.families),
        ]
        return seen + [Observation(*observation) for observations in others for observation in observations]

    def _of_numbers(self, c: Candidates) -> Iterator[tuple[str, Ints, Ints]]:
        batch, rows = c.batch, np.flatnonzero(self._proposer.is_number[c.field])
        yield "size", rows, look_up_small(self._size_of, c.value[rows])
        # Ads are full of small numbers, so one alone says nothing by being a usual value.
        yield "value", rows, look_up_small(self._exactly, c.value[rows]) * ~c.is_bare_count[rows]
        upper, is_upper = upper_ends(batch, c.start[rows], c.right[rows]), np.zeros(len(batch), bool)
        is_upper[upper] = True
        yield "range", rows, self._first_of({"lower end": upper > 0, "upper end": is_upper[c.start[rows]]}, "")
        # The whole is larger than its parts, and a price than its deposit.
        rows = rows[c.plausible[rows]]
        group, amount = c.group[rows], batch.amount[c.start[rows]]
        most, least = np.zeros((2, batch.ad_count * c.forms.field_count), np.int64)
        np.maximum.at(most, group, amount)
        np.minimum.at(least, group, amount - most[group])
        ranks = {"alone": least[group] == 0, "largest": amount == most[group], "near largest": 2 * amount > most[group]}
        yield "magnitude", rows, self._first_of(ranks, "small")

    def _in_place(self, c: Candidates) -> Iterator[tuple[str, Ints]]:
        batch, word, is_name = c.batch, c.batch.word, ~self._proposer.is_number[c.field]
        filler = batch.among(FILLERS)[word] | batch.is_article | batch.is_hedge
        left = c.left
        for _ in range(MAX_FILLERS):
            left = left - filler[left - 1]
        ending, starting = _at_edges(c)
        previous, following = ending[left], starting[c.right]
        following = np.where((following < 0) & filler[c.right], starting[c.right + 1], following)
        # A table's row, or an address, has a mark between companions.
        parts = batch.among(SEPARATORS)[word] & (batch.ids > 0)
        across = (
            np.where(parts[left - 1], ending[left - 1], previous),
            np.where(parts[c.right], starting[c.right + 1], following),
        )
        yield from self._looks(c, is_name)
        bonds = _bonds(batch)
        yield "edges", self._bonds[bonds[c.left] * (previous == NOBODY), bonds[c.right] * (following == NOBODY)]
        yield "overlap", self._overlap(c)
        yield "place", self._place(c, left)
        yield "companion", self._companion_place(c, is_name, *across)
        field_of = np.append(c.field, NOBODY)
        yield "follows", self._fields[field_of[previous]]
        yield "precedes", self._fields[field_of[following]]
        yield "left", word[left - 1]
        # In "2 bedrooms, 65 m²" the word before the comma belongs to the number before it.
        is_spent = ~np.append(is_name, True)[across[0]]
        yield "past comma", word[left - 2] * ((word[left - 1] == self._names[","]) & ~is_spent)
        yield "label", word[left - 1] * ((word[left] == self._names[":"]) & (left < c.left))
        right = _next_word(c)
        yield "right", word[right]
        is_word = (batch.shape[right] == IS_LOWER) & ~batch.is_function[right] & (following == NOBODY)
        yield "next", self._names[WORD] * (is_word & ~is_name)
        yield "governor", _governor(batch, left) * is_name
        ends_clause = batch.among(CLAUSE_ENDS)
        yield from (("before", words) for words in _window(word, ends_clause, left - 1, -1, BEFORE))
        yield from (("after", words) for words in _window(word, ends_clause, right, 1, AFTER))

    def _looks(self, c: Candidates, is_name: Flags) -> Iterator[tuple[str, Ints]]:
        """A name's length and letter case; a number's way of writing."""
        batch, length, bare = c.batch, c.end - c.start, ~is_name & ~c.plausible
        first, shape = batch.word[c.start], batch.shape[c.start]
        misspelt = (first != batch.key[c.start]) & (shape != IS_DIGITS)
        shapes = np.where(is_name, self._shapes[np.where(misspelt, -1, shape)], first)
        shapes[bare] = look_up_small(self._bare, first[bare])
        yield "size", self._counts[np.minimum(length, 9)] * is_name
        yield "common", self._bands[batch.band[c.start] * (length == 1)]
        yield "shape", shapes
        yield "last", batch.word[c.end - 1] * (length > 1)

    def _overlap(self, c: Candidates) -> Ints:
        """How a candidate lies to the longest plausible one on its first token, or else its last."""
        rows, covering = np.flatnonzero(c.plausible), np.full(len(c.batch), NOBODY)
        rows = rows[np.argsort((c.right - c.left)[rows], kind="stable")]
        places, owners = expand_ranges(c.left[rows], (c.right - c.left)[rows])
        covering[places] = rows[owners]
        everyone, other = c.everyone, np.where(covering[c.start] >= 0, covering[c.start], covering[c.end - 1])
        rival = (other >= 0) & (other != everyone)
        holds = (c.left[other] >= c.left) & (c.right[other] <= c.right)
        equal = (c.left[other] == c.left) & (c.right[other] == c.right)
        rival &= ~self._proposer.cooccurrence.may_overlap(c, everyone, other, rival & (equal | ~holds))
        rival[other[rival & equal & c.plausible]] = True  # Of two equals, neither is the first.
        is_own = c.field[other] == c.field
        return self._first_of(
            {"": ~rival, "equal": equal, "extends own": holds & is_own, "extends other": holds, "inside own": is_own},
            "inside other",
        )

    def _first_of(self, conditions: dict[str, Flags], otherwise: str) -> Ints:
        """For each candidate, the first word whose condition holds."""
        return np.select(list(conditions.values()), list(self._names.ids(conditions)), self._names[otherwise])

    def _place(self, c: Candidates, left: Ints) -> Ints:
        """Where in the ad a candidate stands, and whether a plausible one of its field came before."""
        opening, title_end = c.batch.openings[c.ad], c.batch.title_ends[c.ad]
        group, rows = c.group, np.flatnonzero(c.plausible)[::-1]
        first = np.full(c.batch.ad_count * c.forms.field_count, len(c.batch))
        first[group[rows]] = c.start[rows]
        in_opening, in_title, in_body = left - opening < OPENING, left < title_end, left - opening <= FAR_DOWN
        part, is_later = np.select([in_opening, in_title, in_body], [0, 1, 2], 3), first[group] < c.start
        return self._places[part, is_later.astype(int)]

    def _companion_place(self, c: Candidates, is_name: Flags, previous: Ints, following: Ints) -> Ints:
        cooccurrence, everyone, meaning_of = self._proposer.cooccurrence, np.arange(len(c)), np.append(c.meaning, 0)
        beside = cooccurrence.accompanied(c, everyone, meaning_of[previous])
        beside |= cooccurrence.accompanied(c, everyone, meaning_of[following])
        present = cooccurrence.present(c, is_name)
        return self._first_of({"": ~c.has_companion, "beside": beside, "present": present}, "absent")


def _at_edges(c: Candidates) -> tuple[Ints, Ints]:
    """The plausible candidates that end before each token, and that start at it."""
    rows = np.flatnonzero(c.plausible)
    ending, starting = np.full((2, len(c.batch)), NOBODY)
    ending[c.right[rows]], starting[c.left[rows]] = rows, rows
    return ending, starting


def _next_word(c: Candidates) -> Ints:
    """Where the word that follows stands; at a boundary if it labels the next value, or opens a code."""
    batch, at = c.batch, c.right
    is_word = batch.shape[at] <= IS_UPPER
    runs_on = is_word & (batch.size[at] == 1) & batch.glued[at + 1]
    is_apart = (is_word & (batch.word[at + 1] == batch.names[":"])) | (runs_on & batch.is_number[at + 1])
    # A change of case parts "GHz" in two, of which the second tells more.
    return np.where(is_apart, batch.openings[c.ad], at + (runs_on & (batch.shape[at + 1] <= IS_UPPER)))


def _bonds(batch: TokenBatch) -> Ints:
    """Whether a capitalised name or a code runs on across the gap before each token."""
    first, second, glued = np.roll(batch.shape, 1), batch.shape, batch.glued
    # A capitalised word or a second number glued on is a lost line break, not part of a code.
    lost_break = (second == IS_TITLE) | ((first <= IS_UPPER) & np.roll(batch.size > 3, 1) & (second != IS_LOWER))
    lost_break |= (first == IS_DIGITS) & (second == IS_DIGITS)
    code = glued & (first <= IS_DIGITS) & (second <= IS_DIGITS) & ~lost_break
    # So are digits joined by a mark, as in a phone number, a date or "F-800".
    mark = np.flatnonzero(batch.among(DIGIT_JOINERS)[batch.word] & glued)
    letter = (first[mark] == IS_UPPER) & (batch.size[mark - 1] == 1)
    mark = mark[(letter | (first[mark] == IS_DIGITS)) & (second[mark + 1] == IS_DIGITS) & glued[mark + 1]]
    code[mark] = code[mark + 1] = True
    name = ~glued & (first == IS_TITLE) & (second == IS_TITLE)
    return code * np.int8(IN_CODE) + name * np.int8(IN_NAME)


def _governor(batch: TokenBatch, left: Ints) -> Ints:
    """The nearest preposition before, in the same sentence: "to" for each name in "close to Kew, Hawthorn and ..."."""
    places = np.flatnonzero(batch.among(SENTENCE_ENDS)[batch.word] | batch.is_preposition)
    nearest = places[np.searchsorted(places, left) - 1]
    return np.where(batch.is_preposition[nearest] & (left - nearest <= GOVERNS), batch.word[nearest], 0)


def _window(word: Ints, ends_clause: Flags, at: Ints, step: int, size: int) -> Iterator[Ints]:
    """The words from `at` onward, as far as the clause goes."""
    inside = np.ones(len(at), bool)
    for distance in range(size):
        words = word[at + step * distance]
        inside = inside & ~ends_clause[words]
        yield words * inside
