"""Finds the candidates in a batch of ads: the frames' matches, then names that are in no list."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain

import numpy as np

from learner.ads.amendments import mixed
from learner.ads.batch import IS_UPPER, TokenBatch, Vocabulary
from learner.ads.brands import OpeningNames
from learner.ads.candidates import MEANING, VALUE, Candidates, CandidateTable
from learner.ads.cooccurrence import Cooccurrence
from learner.ads.corpus_counts import CorpusCounts
from learner.ads.dictionary import barred_words, read_in_prose, words_in
from learner.ads.families import Families
from learner.ads.forms import Forms
from learner.ads.gazetteer import GazetteerNames
from learner.ads.open_ended import OpenEndedSpans, propose_spans, unwrap
from learner.ads.spelling import Speller
from learner.ads.unlisted import UnlistedNames
from learner.core.arrays import Flags, Ints, IntTable, Numbering, is_among, look_up, pair, unpair
from learner.core.fields import Field
from learner.core.languages import spoken
from learner.core.memo import Memo
from learner.core.numbers import Value
from learner.core.tokens import key_of
from learner.frames.language import Frame, ValueList
from learner.frames.matcher import Ending, Matcher
from learner.frames.ranges import CALENDAR, Range

SPELLED_NAMES = 1000  # The commonest names of a field, whose misspellings are recognised.
EXCEPTION_REACH = 8  # Tokens on either side of a match that its exceptions are shown.

Proposing = UnlistedNames | GazetteerNames | OpeningNames | Families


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
        self._declared, self._corpus, self._lists = fields, corpus, lists
        self.fields = fields = [corpus.with_spellings(field) for field in fields]
        self.names = Numbering()
        self.forms = Forms(fields, ranges, corpus, own, self.names)
        self.cooccurrence = Cooccurrence(fields, corpus, self.names)
        self.is_number = np.array([field.type == "number" for field in fields], bool)
        self._number_fields = {field.name for field in fields if field.type == "number"}
        declared = {field.name for field in read_in_prose(fields)}
        self._matcher = matcher = Matcher([*own, *(frame for frame in frames if frame.field in declared)], lists)
        self._endings, self._value_of, self._meaning_of = IntTable(6), Memo(self._value), Memo(self._meaning)
        self._exception_pairs = pair(
            *self.names.ids(chain.from_iterable(sorted(matcher.exception_pairs))).reshape(-1, 2).T
        )
        self._spans = [OpenEndedSpans(f, corpus, self.forms) for f in fields if corpus.is_open_ended(f)]
        listed = [field for field in fields if field.is_open and field.in_prose and not corpus.is_open_ended(field)]
        unlisted = [
            UnlistedNames(f, corpus, matcher.name_parts(f.name), self.forms)
            for f in listed
            if f.type == "text" and corpus.kind(f) != "family"
        ]
        self.families = [
            Families(n, fields, corpus, self.forms)
            for n, f in enumerate(fields)
            if f in listed and corpus.kind(f) == "family"
        ]
        places = [GazetteerNames(f, self.forms, self.names) for f in listed if corpus.kind(f) == "place"]
        brands = [OpeningNames(f, self.forms) for f in listed if corpus.kind(f) == "brand"]
        self._beyond_lists: list[Proposing] = [*unlisted, *places, *brands, *self.families]
        endings = sorted((n, word, f.name) for f in fields for word, n in corpus.counts[f.name]["ending"].items())
        self.endings = {word: name for _, word, name in endings}
        self._mixtures = {n: m for n, f in enumerate(fields) for m in corpus.counts[f.name]["mixture"]}
        self._barred = Memo[str, list[frozenset[str]]](lambda code: [barred_words(f, code) for f in self._declared])
        self._is_allowed = Memo(self._allowed)
        local = [field.in_languages([corpus.language]) for field in self._declared]
        targets = [key for field in local for key in (*field.value_of, *field.measure_of)]
        for counts in (corpus.counts[field.name]["listed"] for field in listed):
            targets += sorted(nlargest(SPELLED_NAMES, counts, counts.__getitem__))
        marks = [key for field in local for key in field.short_marks]
        self._speller = Speller(targets, corpus, marks, matcher.knows, self._inflected)
        self._vocabulary = Vocabulary(self.names, corpus, self._speller.read, matcher.symbol)

    @property
    def remembered(self) -> int:
        return len(self._vocabulary.tokens) + len(self.names) + len(self._matcher.endings)

    def propose(self, texts: Sequence[str], hidden: Sequence[Collection[tuple[str, str]]] = ()) -> Candidates:
        """For each text, `hidden` may name values, by field and key, to treat as if they were in no list."""
        batch = TokenBatch(list(map(unwrap, texts)) if self._spans else texts, self._vocabulary)
        found = Candidates(batch, self.forms, [self._matches(batch)])
        table = found.table
        if hidden:
            forms = map(self.forms.__getitem__, found.form.tolist())
            entries = zip(found.ad.tolist(), forms, self.names.of(found.meaning), strict=True)
            # A frame that matches by shape would find the value without a list.
            table = table[
                :, ~np.array([f.is_listed and (f.field.name, key) in hidden[ad] for ad, f, key in entries], bool)
            ]
            found = Candidates(batch, self.forms, [table])
        for number, mixture in self._mixtures.items():
            found = Candidates(batch, self.forms, [table := mixed(found, number, mixture)])
        others = [names.propose(found) for names in self._beyond_lists]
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
        table = np.stack([form, values, values, at, start, end, at + length])
        languages = self.names.ids(batch.languages)[batch.ad[at]]
        keys, same = np.unique(pair(languages, form), return_inverse=True)
        cut_short = _has_false_mark(batch, end, at + length - 1)
        table = table[:, (values > 0) & ~cut_short & (look_up(self._is_allowed, keys)[same] == 1)]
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

    def _allowed(self, key: int) -> int:
        """Whether a form's words state its field in an ad of this language."""
        language, number = unpair(key)
        form, barred = self.forms[number], self._barred[str(self.names.values_by_id[language])]
        return barred[self.fields.index(form.field)].isdisjoint(form.worded)

    def _inflected(self, code: str) -> Iterator[str]:
        for field in self._declared:
            # Where only number and gender change a word, its other forms may mean something else.
            settings = () if spoken(code).declines_names else ("choices", "synonyms", "marks")
            yield from map(str.lower, words_in(field, code, settings))
        for field in (f for f in self._declared if self._corpus.kind(f) == "place" and spoken(code).declines_names):
            rows = self._corpus.counts[field.name]["listed"]
            names = sorted(self._lists.get(field.name, {}).items(), key=lambda name: -rows[name[0].replace(" ", "")])
            yield from " ".join([*(name for _, name in names), *sorted(rows)]).replace("-", " ").title().split()


def _has_false_mark(batch: TokenBatch, end: Ints, last: Ints) -> Flags:
    """Whether the last token of a match, which comes after its value, belongs to what follows."""
    runs_on, is_letter = batch.glued[last + 1], (batch.size[last] == 1) & (batch.shape[last] <= IS_UPPER)
    # A change of case parts "GHz" in two.
    in_word = is_letter & runs_on & (batch.shape[last + 1] <= IS_UPPER) & (batch.size[last + 1] <= 2)
    in_word |= is_letter & runs_on & batch.is_number[last + 1] & ~batch.glued[last]  # "ProBook 445 G9".
    # "Unit 704 $1900", and "in 2007 km: 174000".
    next_sign = batch.is_sign[last] & runs_on & batch.is_number[last + 1] & ~((last == end) & batch.glued[last])
    is_year = (batch.amount[end - 1] >= 100 * CALENDAR[0]) & (batch.amount[end - 1] <= 100 * CALENDAR[1])
    next_label = is_year & (batch.key[last + 1] == batch.names[":"]) & batch.is_number[last + 2]
    return (last >= end) & (in_word | next_sign | next_label)
