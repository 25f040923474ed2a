"""Finds the candidates in a batch of ads: the frames' matches, then names that are in no list."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain

import numpy as np

from learner.ads.amendments import mixed
from learner.ads.batch import IS_UPPER, MAX_AMOUNT, TokenBatch, Vocabulary, hundredths
from learner.ads.brands import OpeningNames
from learner.ads.candidates import Candidates, CandidateTable
from learner.ads.cooccurrence import Cooccurrence
from learner.ads.corpus_counts import CorpusCounts
from learner.ads.dictionary import barred_words, read_in_prose, words_in
from learner.ads.families import Families
from learner.ads.forms import Forms
from learner.ads.gazetteer import GazetteerNames
from learner.ads.open_ended import OpenEndedSpans, propose_spans, unwrap
from learner.ads.spelling import Speller
from learner.ads.unlisted import UnlistedNames
from learner.core.arrays import Flags, Ints, IntTable, Numbering, column, is_among, look_up, look_up_small, pair, unpair
from learner.core.fields import Field
from learner.core.languages import prose_languages, spoken
from learner.core.memo import Memo
from learner.core.numbers import Value
from learner.core.tokens import key_of
from learner.frames.language import Frame, ValueList
from learner.frames.matcher import Ending, Matcher
from learner.frames.ranges import CALENDAR, Range

SPELLED_NAMES = 1000  # The commonest names of a field, whose misspellings are recognised.
EXCEPTION_REACH = 8  # Tokens on either side of a match that its exceptions are shown.
# How a value is found: from the ending alone, with one token, from the text round it, or as a token's own number.
FIXED, BY_TOKEN, IN_PLACE, NUMBER = range(4)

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
        self._endings, self._checks = IntTable(7), IntTable(3)
        self._value_of, self._number_of, self._meaning_of = Memo(self._value), Memo(self._number), Memo(self._meaning)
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
        self._barred = Memo[str, dict[str, frozenset[str]]](
            lambda code: {f.name: barred_words(f, code) for f in self._declared}
        )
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
        if new := self._matcher.endings[len(self._endings) :]:
            self._add(new)
        start, low, high = self._checks.columns(endings)
        amounts = batch.amount[at + start]
        at, endings = (each[(low <= amounts) & (amounts <= high)] for each in (at, endings))
        form, start, end, length, values, way, has_exceptions = self._endings.columns(endings)
        start, end = at + start, at + end
        # Nearly every value follows from the ending and at most one token, so it is worked out once and remembered.
        values[way == NUMBER] = look_up_small(self._number_of, batch.ids[start[way == NUMBER]])
        values[way == BY_TOKEN] = look_up(self._value_of, pair(endings, batch.ids[start])[way == BY_TOKEN])
        suspect, rows = way == IN_PLACE, np.flatnonzero(has_exceptions)
        edges = np.stack([at[rows], at[rows] + length[rows]])
        suspect[rows] |= is_among(pair(batch.key[edges - 1], batch.key[edges]), self._exception_pairs).any(axis=0)
        for row in np.flatnonzero(suspect).tolist():
            first = max(0, int(at[row]) - EXCEPTION_REACH)
            tokens = batch.tokens(first, at[row] + length[row] + EXCEPTION_REACH)
            values[row] = self._numbered(
                ending := self._matcher.endings[endings[row]], ending.value(tokens, at[row] - first)
            )
        languages = column(prose_languages().index, batch.languages)[batch.ad[at]]
        kept = (values > 0) & (look_up_small(self._is_allowed, form * len(prose_languages()) + languages) == 1)
        marked = np.flatnonzero(at + length > end)
        kept[marked] &= ~_has_false_mark(batch, end[marked], (at + length - 1)[marked])
        meanings, rows = look_up_small(self._meaning_of, values), np.flatnonzero(kept)
        return np.stack([each[rows] for each in (form, values, meanings, at, start, end, at + length)])

    def _add(self, endings: list[Ending]) -> None:
        checks = []
        for ending in endings:
            way = NUMBER if (bounds := ending.bounds) else min(ending.depends_on, IN_PLACE)
            value = self._numbered(ending, ending.value_alone(self._vocabulary.tokens[0])) if way == FIXED else 0
            form = self.forms.add_ending(ending)
            self._endings.append((form, ending.start, ending.end, ending.length, value, way, ending.has_exceptions))
            checks.append((ending.start, *(bounds or (0, MAX_AMOUNT))))
        starts, lows, highs = zip(*checks, strict=True)
        self._checks.extend([np.array(starts), hundredths(lows), hundredths(highs)])

    def _number(self, token: int) -> int:
        number = self._vocabulary.tokens[token].number
        return 0 if number is None else self.names[number]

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
        number, language = divmod(key, len(prose_languages()))
        form, barred = self.forms[number], self._barred[prose_languages()[language]]
        return barred[form.field.name].isdisjoint(form.worded)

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
    return in_word | next_sign | next_label
