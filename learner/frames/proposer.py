"""Finds an ad's candidates: the frames' matches, then names that are in no list."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain
from operator import attrgetter

from learner.frames.background import ANY_FIELD, Background
from learner.frames.candidates import Candidate, Form, Signal
from learner.frames.fields import Field
from learner.frames.language import Frame, ValueList
from learner.frames.matcher import Ending, Matcher
from learner.frames.open_ended import OpenEndedSpans, edge_views, unwrap
from learner.frames.ranges import Range, is_calendar
from learner.frames.spelling import Speller
from learner.frames.unlisted import UnlistedNames
from learner.text.english import FUNCTION_WORDS
from learner.text.tokens import BREAK, Memo, Token, key_of, pieces_of

SPELLED_NAMES = 1000  # The commonest names of a field, whose misspellings are recognised.
MIN_SIGHTINGS = 4
_word, _start = attrgetter("word"), attrgetter("start")


@dataclass(slots=True)
class Ad:
    """`words` has one more entry than `tokens`, a line break, which also serves as the word before the first."""

    tokens: list[Token]
    words: list[str]
    candidates: list[Candidate]


class Proposer:
    def __init__(
        self,
        fields: Sequence[Field],
        frames: Sequence[Frame],
        lists: Mapping[str, ValueList],
        ranges: Mapping[str, Range],
        background: Background,
        own: Sequence[Frame] = (),
    ) -> None:
        self.fields = {field.name: background.with_spellings(field) for field in fields}
        self._background, self._ranges, self._own = background, ranges, own
        self._matcher = Matcher([frame for frame in (*own, *frames) if frame.field in self.fields], lists)
        # A city has suburbs for company, and is itself a poor answer for a suburb.
        self._broad = {name: _common(background.companions[name].values()) for name in self.fields}
        self._forms = Memo(self._form)
        names = [field for field in self.fields.values() if field.is_open]
        self._spans = [OpenEndedSpans(field, background) for field in names if background.is_open_ended(field)]
        self._unlisted = [
            UnlistedNames(field, background, self._matcher.name_parts(field.name))
            for field in names
            if field.type == "text" and not background.is_open_ended(field)
        ]
        marks = [key for field in self.fields.values() for key in field.short_marks]
        self._speller = Speller(self._spelled_right(), background.counts[ANY_FIELD]["uses"], marks)
        self._token_of = Memo(self._token).__getitem__

    def tokenise(self, text: str) -> list[Token]:
        return list(map(self._token_of, pieces_of(unwrap(text) if self._spans else text)))

    def propose(self, tokens: list[Token], hidden: Collection[tuple[str, object]] = ()) -> Ad:
        """`hidden` values, by field name and meaning, are treated as if they were in no list."""
        words = list(map(_word, tokens))
        words.append(BREAK)
        candidates = self._matches(tokens)
        if hidden:
            candidates = [c for c in candidates if (c.form.field.name, c.meaning) not in hidden]
        for names in self._unlisted:
            candidates += list(names.propose(tokens, words, candidates))
        if self._spans:
            listed, views = {(c.form.field, c.start, c.end) for c in candidates}, edge_views(tokens)
            spans = (c for spans in self._spans for c in spans.propose(tokens, *views))
            candidates += [c for c in spans if (c.form.field, c.start, c.end) not in listed]
        candidates.sort(key=_start)
        return Ad(tokens, words, candidates)

    def _matches(self, tokens: list[Token]) -> list[Candidate]:
        """Where frames of a field read the same tokens, the most telling one stands."""
        best: dict[tuple[Field, int, int], Candidate] = {}
        forms = self._forms
        for at, ending in self._matcher.match(tokens):
            value = ending.value(tokens, at)
            if value is None:
                continue
            form = forms[ending]
            place = (form.field, at + ending.start, at + ending.end)
            if (place not in best or best[place].form.rank < form.rank) and not (
                form.own and form.field.type == "number" and isinstance(value, str)
            ):
                best[place] = Candidate(form, value, at, place[1], place[2], at + ending.length)
        return list(best.values())

    def _token(self, piece: str) -> Token:
        token = Token(piece)
        return token if self._matcher.knows(token.key) else self._speller.corrected(token)

    def _spelled_right(self) -> list[str]:
        words = [key for field in self.fields.values() for key in (*field.value_of, *field.measure_of)]
        for field in self.fields.values():
            counts = self._background.counts[field.name]["listed"]
            words += (
                []
                if self._background.is_open_ended(field)
                else nlargest(SPELLED_NAMES, sorted(counts), counts.__getitem__)
            )
        return words

    def _form(self, ending: Ending) -> Form:
        field, frame = self.fields[ending.frame.field], ending.frame
        literal = [item.key for item in ending.filled if item.key]
        kinds = [field.measure_of[key] for key in literal if key in field.measure_of]
        form = Form(field, frame.name, [("frame", frame.name)], own=frame in self._own)
        form.measures = {kind: name for kind, name in kinds if kind != "mark"}
        form.rank = (form.own, ending.certainty if form.own else bool(literal), ending.length)
        form.open_ended = self._background.is_open_ended(field)
        usual = self._ranges.get(field.name)
        form.plausible = bool(literal) or bool(usual and is_calendar(usual.low, usual.high) and frame.certainty > 0.5)
        if field.is_open and literal and len(frame.subframes) == 1:
            meaning = key_of(str(frame.subframes[0].value or ending.filled[0].listed))
            form.companions = self._background.companions[field.name].get(meaning)
            traits = self._traits(field, literal[0], meaning)
            form.signals += traits
            form.plausible = (
                not {("kind", "ordinary"), ("kind", "letters"), ("standing", "0")}.intersection(traits)
                and not literal[0].isdigit()
            )
        else:
            form.stated = len(frame.subframes) == 1 and bool(literal)
            form.signals += [("words", key) for key in literal]
            if form.stated:
                # "at" is no "a/t", and "pick up" is less often a "pickup".
                written = "function word" if literal[0] in FUNCTION_WORDS and ending.length == 1 else "word"
                form.key = f"{literal[0]}/{ending.length}"
                form.signals += [("kind", written), ("standing", self._standing(field, form.key))]
                form.plausible = written == "word"
        return form

    def _standing(self, field: Field, key: str) -> str:
        """In fifths, how often an ad that holds these words means them as the field's value."""
        counts = self._background.counts[field.name]
        seen = counts["seen"][key]
        return str(min(4, int(5 * counts["chosen"][key] / seen))) if seen >= MIN_SIGHTINGS else "unseen"

    def _traits(self, field: Field, key: str, meaning: str) -> list[Signal]:
        """How distinctive a listed name is, and how common in tables and ads."""
        counts = self._background.counts[field.name]
        standing = self._standing(field, meaning)
        if key.isdigit():
            kind, standing = "digits", "unseen"  # Only its company can tell what a number is.
        elif key in FUNCTION_WORDS or (key in self._background.ordinary and standing not in "34"):
            kind = "ordinary"
        elif meaning in self._broad[field.name]:
            kind = "broad"
        else:
            kind = "name" if len(key) > 2 and key.isalpha() else "letters" if key.isalpha() else "code"
        if self._background.is_open_ended(field):
            return [("kind", kind), ("words", key)]
        listed = counts["listed"][meaning]
        rows = "1" if listed < 2 else "few" if listed < 6 else "many"
        return [("kind", kind), ("standing", standing), ("rows", rows), ("words", key)]


def _common(companions: Iterable[set[str]]) -> set[str]:
    return {key for key, count in Counter(chain.from_iterable(companions)).items() if count >= MIN_SIGHTINGS}
