"""Proposes names that are in no list, where they stand beside the words that listed ones do."""

from collections.abc import Collection, Iterator

import numpy as np

from learner.ads.batch import IS_DIGITS, IS_LOWER, IS_TITLE, IS_UPPER, TokenBatch
from learner.ads.candidates import Candidates, CandidateTable, spans_table
from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts
from learner.ads.forms import Form, Forms
from learner.core.arrays import Flags, Ints, distinct, is_among, pair, unpair
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import Field
from learner.core.tokens import JOINERS, key_of

MAX_WORDS, MAX_TOKENS = 3, 7
MIN_SIGHTINGS = 4
LED = "follows a companion"
MIN_SHARE = 0.02  # Of the field's listed names in ads, an edge word stands beside this share,
MIN_PRECISION = 0.03  # and of the word's own uses, this share is beside such a name.
INNER_MARKS = JOINERS - {".", "/"} - FUNCTION_WORDS
PASSED_OVER = frozenset(",-")  # Between an opening word and the name, as an article is.


class UnlistedNames:
    def __init__(self, field: Field, corpus: CorpusCounts, name_parts: Collection[str], forms: Forms) -> None:
        self._field, self._name_parts = field, name_parts
        kinds = ("", "begins ordinary", "unlisted digits")
        frame = f"{field.name}: unlisted"
        self._forms = np.array(
            [[forms.add(Form(field, frame, kind=kind, known_as=led)) for led in ("", LED)] for kind in kinds]
        )
        counts, uses = corpus.counts[field.name], corpus.counts[ANY_FIELD]["studied"]

        def edge_words(beside: dict[str, int]) -> frozenset[str]:
            floor = max(MIN_SIGHTINGS, MIN_SHARE * sum(beside.values()))
            return frozenset(w for w, n in beside.items() if n >= max(floor, MIN_PRECISION * uses[w]) and w.isalpha())

        self._openers = edge_words(counts["opens"]).union(map(key_of, (*field.cues, *field.headers)))
        # "Avenue" stands beside a suburb, and is no part of one.
        self._beside = frozenset(map(key_of, (*field.cues, *field.not_before))) - FUNCTION_WORDS
        self._closers = edge_words(counts["closes"]).union(field.marks).difference(FUNCTION_WORDS, field.not_before)
        # A model follows its make; a make, which has many models, follows nothing.
        companions = corpus.companions[field.name].values()
        led = sum(map(len, companions)) < 3 * len(companions)
        self._leaders: frozenset[str] = frozenset().union(*companions) if led else frozenset()

    def propose(self, found: Candidates) -> CandidateTable:
        batch = found.batch
        leaders = found.plausible & batch.among(self._leaders)[found.meaning] & found.has_companion
        led = found.right[leaders] + batch.among(PASSED_OVER)[batch.word[found.right[leaders]]]
        starts = np.concatenate([found.right[leaders], np.flatnonzero(batch.among(self._openers)[batch.word]) + 1])
        starts += (batch.is_article[starts] & ~_opens_name(batch, starts)) | batch.among(PASSED_OVER)[
            batch.word[starts]
        ]
        ends = np.flatnonzero(batch.among(self._closers)[batch.word])
        spans = np.concatenate([starts[:0], *self._from(batch, starts), *self._up_to(batch, ends)])
        if self._field.base_name:
            after = led[(batch.shape[led] == IS_DIGITS) & (batch.size[led] == 3) & ~_goes_on(batch, led + 1)]
            spans = np.concatenate([spans, pair(after, after + 1)])
        spans = distinct(np.concatenate([spans, _repeats(batch, spans)]))
        spans = spans[~is_among(spans, pair(found.start, found.end)[found.plausible])]
        starts, ends = unpair(spans)
        kinds = np.where((batch.shape[starts] == IS_DIGITS) & (ends - starts == 1), 2, self._is_plain(batch, starts))
        return spans_table(batch, self._forms[kinds, is_among(starts, led).astype(int)], starts, ends)

    def _from(self, batch: TokenBatch, starts: Ints) -> Iterator[Ints]:
        """Each name that begins at one of `starts`, a token longer at each step."""
        inner = batch.among(INNER_MARKS)
        words, distinctive = np.zeros(len(starts), int), np.zeros(len(starts), bool)
        for step in range(MAX_TOKENS):
            at = starts + step
            joins = batch.glued[at] & inner[batch.key[at]] & (step > 0)
            words += ~batch.glued[at] | (step == 0)
            alive = (joins | self._is_name_part(batch, at)) & (words <= MAX_WORDS)
            if step and self._field.base_name:  # What follows a code is its trim.
                alive &= batch.glued[at] | ~batch.is_number[at - 1]
            starts, at, joins, words, distinctive = (
                column[alive] for column in (starts, at, joins, words, distinctive)
            )
            if not len(starts):
                return
            distinctive |= ~joins & (~batch.is_ordinary[at] | _goes_on(batch, at + 1))
            named, doubtful = distinctive.copy(), ~distinctive & (words > 1)
            named[doubtful] = batch.known_in(self._name_parts, at[doubtful])
            yield pair(starts, at + 1)[named & ~joins & ~_goes_on(batch, at + 1)]

    def _up_to(self, batch: TokenBatch, ends: Ints) -> Iterator[Ints]:
        for words in range(1, MAX_WORDS + 1):
            ends = ends[self._is_name_part(batch, ends - words) & (batch.shape[ends - words] != IS_DIGITS)]
            yield pair(ends - words, ends)[~self._is_plain(batch, ends - words)]

    def _is_plain(self, batch: TokenBatch, at: Ints) -> Flags:
        return batch.is_ordinary[at] & ~_goes_on(batch, at + 1) & ~batch.known_in(self._name_parts, at)

    def _is_name_part(self, batch: TokenBatch, at: Ints) -> Flags:
        shape, rare = batch.shape[at], ~batch.is_ordinary[at]
        word = (shape <= IS_UPPER) & (~batch.is_function[at] | _opens_name(batch, at))
        word &= ~batch.among(self._beside)[batch.key[at]]
        if not self._field.base_name:
            return word & ((shape == IS_TITLE) | (rare & (shape == IS_UPPER) & (batch.size[at] > 1)))
        # Product names are often codes, such as "S15" or "3008".
        goes_on = _goes_on(batch, at + 1)
        code = batch.glued[at] | goes_on | batch.known_in(self._name_parts, at)
        letter = (shape <= IS_UPPER) & (batch.size[at] == 1) & goes_on
        return (word & rare) | letter | ((shape == IS_DIGITS) & (batch.size[at] <= 4) & code)


def _opens_name(batch: TokenBatch, at: Ints) -> Flags:
    """An article with a capital in mid-sentence, as in "à La Palasse"."""
    return batch.is_article[at] & (batch.shape[at] == IS_TITLE) & (batch.shape[at - 1] == IS_LOWER)


def _goes_on(batch: TokenBatch, at: Ints) -> Flags:
    """Whether the token goes on with a code, as "15" does in "S15". A new word after a lost line break does not."""
    shape = batch.shape[at]
    return batch.glued[at] & ((shape == IS_DIGITS) | ((shape <= IS_UPPER) & (batch.size[at] < 3)))


def _repeats(batch: TokenBatch, spans: Ints) -> Ints:
    """The first mention in its ad of each of these names. A title gives a name no context, but vouches for it."""
    starts, ends = unpair(spans)
    sizes = ends - starts
    begins_name = np.zeros(len(batch.names), bool)
    begins_name[batch.key[starts]] = True
    places = np.flatnonzero(begins_name[batch.key])
    mentions, first = np.unique(pair(batch.ad[places], batch.key[places]), return_index=True)
    others = places[first[np.searchsorted(mentions, pair(batch.ad[starts], batch.key[starts]))]]
    same = batch.key[others + sizes - 1] == batch.key[starts + sizes - 1]
    return pair(others, others + sizes)[same]
