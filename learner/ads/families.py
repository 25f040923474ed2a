"""Names that are a family and some parts, as "Galaxy S7 Edge" is. No list holds them all, but it shows their words."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from learner.ads.batch import IS_DIGITS, TokenBatch
from learner.ads.candidates import Candidates, CandidateTable, spans_table
from learner.ads.corpus_counts import CorpusCounts
from learner.ads.forms import Form, Forms
from learner.core.arrays import Flags, Ints
from learner.core.fields import Field

FAMILY_FEATURES = ("opens with", "ends with", "holds", "stops at")
MAX_WORDS = 4
FOREIGN_USES = 2
HYPHENS = frozenset("-‐")
# What a word may be. Those that can go on with a name come first, the likeliest first.
PART, CODE, NUMBER, ODD_CODE, FAMILY, RARE, FOREIGN, ORDINARY, TAKEN, NOTHING = ROLES = (
    *("part", "code", "number", "odd code", "family", "rare word"),
    *("another field's word", "ordinary word", "another field's value", "no word"),
)
_SEGMENT = re.compile(r"[^\W\d]{3,}|[^\W_]*").match


def shape_of(word: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d", "0", word))


def first_segment(word: str) -> str:
    """ "iphone" of "iphone6", and "i5" of "i5-2520m"."""
    return _SEGMENT(word)[0]  # type: ignore[index]


class _Words:
    """A batch's tokens as whole words, where "T480" and "CF-53" are one each."""

    def __init__(self, c: Candidates, number: int, leads: Flags) -> None:
        self.batch = batch = c.batch
        solid = batch.shape <= IS_DIGITS
        inner = batch.among(HYPHENS)[batch.key] & batch.glued & np.roll(batch.glued & solid, -1) & np.roll(solid, 1)
        self.solid: Flags = solid | inner
        self.goes_on: Flags = batch.glued & self.solid & np.roll(self.solid, 1)
        self.taken = c.covered(c.plausible & (c.field != number) & batch.is_number[c.start])
        self.after_name = np.zeros(len(batch), bool)
        self.after_name[c.right[leads[c.field] & c.plausible]] = True

    def end_of(self, at: int) -> int:
        end = at + 1
        while self.goes_on[end] and end - at < 3 * MAX_WORDS:
            end += 1
        return end

    def text(self, start: int, end: int) -> str:
        return "".join(self.batch.names.of(self.batch.key[start:end]))


class Families:
    def __init__(self, number: int, fields: Sequence[Field], corpus: CorpusCounts, forms: Forms) -> None:
        field = fields[number]
        # A laptop's brand leads its model, and not its processor.
        families = [other for other in fields if corpus.kind(other) == "family"]
        is_led = field is max(families, key=lambda other: len(corpus.companions[other.name]))
        self._leads = np.array([is_led and corpus.kind(other) in ("brand", "") and other.is_open for other in fields])
        self._number, self._counts = number, corpus.counts[field.name]
        self._form = forms.add(Form(field, f"{field.name}: family and parts"))
        self._beginnings = frozenset(word[:size] for word in self._counts["family"] for size in range(1, len(word) + 1))

    def propose(self, found: Candidates) -> CandidateTable:
        batch, words, spans = found.batch, _Words(found, self._number, self._leads), []
        may_open = (batch.among(self._beginnings)[batch.key] & ~words.goes_on) | words.after_name
        for start in np.flatnonzero(may_open).tolist():
            for count, (role, end) in enumerate(self._from(words, start)):
                if count == 0 and not (role == FAMILY or words.after_name[start]):
                    break
                if count == MAX_WORDS or ROLES.index(role) > ROLES.index(FOREIGN):
                    break
                spans.append((self._form, start, end))
        return spans_table(batch, *np.array(spans, np.int64).reshape(-1, 3).T)

    def observe(self, c: Candidates) -> Iterator[tuple[str, Ints, Ints]]:
        rows, words, shown = np.flatnonzero(c.field == self._number), _Words(c, self._number, self._leads), []
        for start, end in zip(c.start[rows].tolist(), c.end[rows].tolist(), strict=True):
            roles, stop = [], "inside a word"
            for role, word_end in self._from(words, start):
                if word_end > end:
                    stop = stop if words.goes_on[end] else role
                    break
                roles.append(role)
            opening, *rest = roles or [NOTHING]
            shown.append(
                (
                    opening + " after its companion" * bool(words.after_name[start]),
                    rest[-1] if rest else f"lone {opening}",
                    max(rest[:-1], key=ROLES.index, default=""),
                    stop,
                )
            )
        for feature, seen in zip(FAMILY_FEATURES, zip(*shown, strict=True), strict=False):
            yield feature, rows, c.batch.names.ids(seen)

    def _from(self, words: _Words, at: int) -> Iterator[tuple[str, int]]:
        """The role and the end of each word from here on."""
        start = at
        while True:
            end = words.end_of(at)
            yield self._role(words, at, end, at == start), end
            at = end

    def _role(self, words: _Words, at: int, end: int, is_first: bool) -> str:
        counts, batch = self._counts, words.batch
        if not words.solid[at]:
            return NOTHING
        if words.taken[at]:
            return TAKEN
        word = words.text(at, end)
        segment = first_segment(word)
        if segment in counts["family"] and (is_first or segment not in counts["part"]):
            return FAMILY
        if counts["foreign"][segment] >= max(FOREIGN_USES, counts["part"][segment] + 1) and not word.isdigit():
            return FOREIGN
        if word.isalpha():
            return PART if word in counts["part"] else ORDINARY if _is_ordinary(batch, at, end) else RARE
        return NUMBER if word.isdigit() else CODE if shape_of(word) in counts["code"] else ODD_CODE


def _is_ordinary(batch: TokenBatch, at: int, end: int) -> bool:
    return end == at + 1 and bool(batch.is_ordinary[at] or batch.is_function[at])
