"""Proposes names that are in no list, where they stand beside the words that listed ones do."""

from collections.abc import Collection, Iterator

import numpy as np

from learner.ads.batch import IS_DIGITS, IS_TITLE, IS_UPPER, TokenBatch
from learner.ads.candidates import Candidates, CandidateTable, spans_table
from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts
from learner.ads.forms import Form, Forms
from learner.core.arrays import Flags, Ints, distinct, is_among, pair, unpair
from learner.core.common import FUNCTION_WORDS, english
from learner.core.fields import Field
from learner.core.tokens import JOINERS

MAX_WORDS, MAX_TOKENS = 3, 7
MIN_SIGHTINGS = 4
MIN_SHARE = 0.02  # Of the field's listed names in ads, an edge word stands beside this share,
MIN_PRECISION = 0.03  # and of the word's own uses, this share is beside such a name.
INNER_MARKS = JOINERS - {".", "/"} - FUNCTION_WORDS
PASSED_OVER = english("articles") | {","}  # Between an opening word and the name.


class UnlistedNames:
    def __init__(self, field: Field, corpus: CorpusCounts, name_parts: Collection[str], forms: Forms) -> None:
        self._field, self._ordinary, self._name_parts = field, corpus.ordinary, name_parts
        kinds = ("", "begins ordinary")
        self._forms = np.array([forms.add(Form(field, f"{field.name}: unlisted", kind=kind)) for kind in kinds])
        counts, uses = corpus.counts[field.name], corpus.counts[ANY_FIELD]["studied"]

        def edge_words(beside: dict[str, int]) -> frozenset[str]:
            floor = max(MIN_SIGHTINGS, MIN_SHARE * sum(beside.values()))
            return frozenset(w for w, n in beside.items() if n >= max(floor, MIN_PRECISION * uses[w]) and w.isalpha())

        self._openers = edge_words(counts["opens"]).union(field.cues)
        self._closers = edge_words(counts["closes"]).union(field.marks).difference(FUNCTION_WORDS, field.not_before)
        # A model follows its make; a make, which has many models, follows nothing.
        companions = corpus.companions[field.name].values()
        led = sum(map(len, companions)) < 3 * len(companions)
        self._leaders: frozenset[str] = frozenset().union(*companions) if led else frozenset()

    def propose(self, found: Candidates) -> CandidateTable:
        batch = found.batch
        leaders = found.plausible & batch.among(self._leaders)[found.meaning] & found.has_companion
        starts = np.concatenate([found.right[leaders], np.flatnonzero(batch.among(self._openers)[batch.word]) + 1])
        starts += batch.among(PASSED_OVER)[batch.word[starts]]
        ends = np.flatnonzero(batch.among(self._closers)[batch.word])
        spans = np.concatenate([starts[:0], *self._from(batch, starts), *self._up_to(batch, ends)])
        spans = distinct(np.concatenate([spans, _repeats(batch, spans)]))
        spans = spans[~is_among(spans, pair(found.start, found.end)[found.plausible])]
        starts, ends = unpair(spans)
        return spans_table(batch, self._forms[self._is_plain(batch, starts).astype(int)], starts, ends)

    def _from(self, batch: TokenBatch, starts: Ints) -> Iterator[Ints]:
        """Each name that begins at one of `starts`, a token longer at each step."""
        ordinary, inner = batch.among(self._ordinary), batch.among(INNER_MARKS)
        words, distinctive = np.zeros(len(starts), int), np.zeros(len(starts), bool)
        for step in range(MAX_TOKENS):
            at = starts + step
            joins = batch.glued[at] & inner[batch.key[at]] & (step > 0)
            words += ~batch.glued[at] | (step == 0)
            alive = (joins | self._is_name_part(batch, at)) & (words <= MAX_WORDS)
            starts, at, joins, words, distinctive = (
                column[alive] for column in (starts, at, joins, words, distinctive)
            )
            if not len(starts):
                return
            distinctive |= ~joins & ~ordinary[batch.key[at]]
            named, doubtful = distinctive.copy(), ~distinctive & (words > 1)
            named[doubtful] = batch.known_in(self._name_parts, at[doubtful])
            yield pair(starts, at + 1)[named & ~joins & ~_goes_on(batch, at + 1)]

    def _up_to(self, batch: TokenBatch, ends: Ints) -> Iterator[Ints]:
        for words in range(1, MAX_WORDS + 1):
            ends = ends[self._is_name_part(batch, ends - words) & (batch.shape[ends - words] != IS_DIGITS)]
            yield pair(ends - words, ends)[~self._is_plain(batch, ends - words)]

    def _is_plain(self, batch: TokenBatch, at: Ints) -> Flags:
        return batch.among(self._ordinary)[batch.key[at]] & ~batch.known_in(self._name_parts, at)

    def _is_name_part(self, batch: TokenBatch, at: Ints) -> Flags:
        shape, key = batch.shape[at], batch.key[at]
        word = (shape <= IS_UPPER) & ~batch.among(FUNCTION_WORDS)[key]
        rare = ~batch.among(self._ordinary)[key]
        if not self._field.base_name:
            return word & ((shape == IS_TITLE) | (rare & (shape == IS_UPPER) & (batch.size[at] > 1)))
        # Product names are often codes, such as "S15" or "3008".
        code = batch.glued[at] | _goes_on(batch, at + 1) | batch.known_in(self._name_parts, at)
        return (word & rare) | ((shape == IS_DIGITS) & (batch.size[at] <= 4) & code)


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
