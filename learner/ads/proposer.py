"""Finds the candidates in a batch of ads: the frames' matches, then names that are in no list."""

from collections.abc import Collection, Mapping, Sequence
from heapq import nlargest
from itertools import chain

import numpy as np

from learner.ads.batch import TokenBatch, Vocabulary
from learner.ads.candidates import MEANING, VALUE, Candidates, CandidateTable
from learner.ads.cooccurrence import Cooccurrence
from learner.ads.corpus_counts import CorpusCounts
from learner.ads.forms import Forms
from learner.ads.open_ended import OpenEndedSpans, propose_spans, unwrap
from learner.ads.spelling import Speller
from learner.ads.unlisted import UnlistedNames
from learner.core.arrays import IntTable, Numbering, is_among, look_up, pair, unpair
from learner.core.fields import Field
from learner.core.memo import Memo
from learner.core.numbers import Value
from learner.core.tokens import Token, key_of
from learner.frames.language import Frame, ValueList
from learner.frames.matcher import Ending, Matcher
from learner.frames.ranges import Range

SPELLED_NAMES = 1000  # The commonest names of a field, whose misspellings are recognised.
EXCEPTION_REACH = 8  # Tokens on either side of a match that its exceptions are shown.


class Proposer:
    def __init__(
        self,
        fields: Sequence[Field],
        frames: Sequence[Frame],
        lists: Mapping[str, ValueList],
        ranges: Mapping[str, Range],
        corpus: CorpusCounts,
        own: Sequence[Frame] = (),
    ) -> None:
        self.fields = fields = [corpus.with_spellings(field) for field in fields]
        self.names = Numbering()
        self.forms = Forms(fields, ranges, corpus, own, self.names)
        self.cooccurrence = Cooccurrence(fields, corpus, self.names)
        self.is_number = np.array([field.type == "number" for field in fields], bool)
        self._number_fields = {field.name for field in fields if field.type == "number"}
        declared = {field.name for field in fields}
        self._matcher = matcher = Matcher([frame for frame in (*own, *frames) if frame.field in declared], lists)
        self._endings, self._value_of, self._meaning_of = IntTable(6), Memo(self._value), Memo(self._meaning)
        self._exception_pairs = pair(
            *self.names.ids(chain.from_iterable(sorted(matcher.exception_pairs))).reshape(-1, 2).T
        )
        self._spans = [OpenEndedSpans(f, corpus, self.forms) for f in fields if corpus.is_open_ended(f)]
        listed = [field for field in fields if field.is_open and not corpus.is_open_ended(field)]
        self._unlisted = [
            UnlistedNames(f, corpus, matcher.name_parts(f.name), self.forms) for f in listed if f.type == "text"
        ]
        targets = [key for field in fields for key in (*field.value_of, *field.measure_of)]
        for counts in (corpus.counts[field.name]["listed"] for field in listed):
            targets += sorted(nlargest(SPELLED_NAMES, counts, counts.__getitem__))
        marks = [key for field in fields for key in field.short_marks]
        self._speller = Speller(targets, corpus, marks, matcher.knows)
        self._vocabulary = Vocabulary(self.names, self._token, matcher.symbol)

    @property
    def remembered(self) -> int:
        return len(self._vocabulary) + len(self.names) + len(self._matcher.endings)

    def propose(self, texts: Sequence[str], hidden: Sequence[Collection[tuple[str, str]]] = ()) -> Candidates:
        """For each text, `hidden` may name values, by field and key, to treat as if they were in no list."""
        batch = TokenBatch(list(map(unwrap, texts)) if self._spans else texts, self._vocabulary)
        found = Candidates(batch, self.forms, [self._matches(batch)])
        table = found.table
        if hidden:
            entries = zip(found.ad.tolist(), found.field.tolist(), self.names.of(found.meaning), strict=True)
            table = table[:, np.array([(self.fields[f].name, key) not in hidden[ad] for ad, f, key in entries], bool)]
            found = Candidates(batch, self.forms, [table])
        others = [names.propose(found) for names in self._unlisted]
        others += [propose_spans(batch, self._spans)] if self._spans else []
        return Candidates(batch, self.forms, [table, *others]) if others else found

    def _matches(self, batch: TokenBatch) -> CandidateTable:
        at, endings = self._matcher.scan(batch.symbol)
        for ending in self._matcher.endings[len(self._endings) :]:
            form = self.forms.add_ending(ending)
            self._endings.append(
                (form, ending.start, ending.end, ending.length, ending.depends_on, ending.has_exceptions)
            )
        form, start, end, length, depends_on, has_exceptions = self._endings.columns(endings)
        start, end = at + start, at + end
        # Nearly every value follows from the ending and at most one token, so it is worked out once and remembered.
        values = np.zeros(len(at), np.int64)
        simple = depends_on <= 1
        values[simple] = look_up(self._value_of, pair(endings, batch.ids[start] * depends_on)[simple])
        edges = np.stack([at, at + length])
        suspect = is_among(pair(batch.key[edges - 1], batch.key[edges]), self._exception_pairs).any(axis=0)
        for row in np.flatnonzero(~simple | ((has_exceptions == 1) & suspect)).tolist():
            first = max(0, int(at[row]) - EXCEPTION_REACH)
            tokens = batch.tokens(first, at[row] + length[row] + EXCEPTION_REACH)
            values[row] = self._numbered(
                ending := self._matcher.endings[endings[row]], ending.value(tokens, at[row] - first)
            )
        table = np.stack([form, values, values, at, start, end, at + length])[:, values > 0]
        table[MEANING] = look_up(self._meaning_of, table[VALUE])
        return table

    def _value(self, key: int) -> int:
        number, token = unpair(key)
        ending = self._matcher.endings[number]
        return self._numbered(ending, ending.value_alone(self._vocabulary.tokens[token]))

    def _numbered(self, ending: Ending, value: Value | None) -> int:
        """Zero for no value, as when a hand-written frame gives text to a number field."""
        misfit = isinstance(value, str) and ending.frame.field in self._number_fields
        return 0 if value is None or misfit else self.names[value]

    def _meaning(self, number: int) -> int:
        value = self.names.values_by_id[number]
        return self.names[key_of(value)] if isinstance(value, str) else number

    def _token(self, piece: str) -> Token:
        return self._speller.corrected(Token(piece))
