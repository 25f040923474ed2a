"""Proposes names that are in no list, where they stand beside the words that listed ones do."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from learner.frames.background import ANY_FIELD, Background
from learner.frames.candidates import Candidate, Form, span_candidate
from learner.frames.fields import Field
from learner.text.english import FUNCTION_WORDS
from learner.text.tokens import DIGITS, JOINERS, TITLE, WORD_SHAPES, Token

MAX_WORDS = 3
MIN_SIGHTINGS = 4
MIN_SHARE = 0.02  # Of the field's confident matches, an edge word stands beside this share,
MIN_PRECISION = 0.03  # and of the word's own uses, this share is beside a match.


class UnlistedNames:
    def __init__(self, field: Field, background: Background, name_parts: Collection[str]) -> None:
        self.form = Form(field, f"{field.name}: unlisted", [("frame", f"{field.name}: unlisted")])
        self._plain_form = replace(self.form, signals=[*self.form.signals, ("kind", "begins ordinary")])
        self._ordinary, self._name_parts = background.ordinary, name_parts
        counts, uses = background.counts[field.name], background.counts[ANY_FIELD]["studied"]
        self.openers, self.closers = (
            frozenset(
                word
                for word, n in counts[kind].items()
                if n >= max(MIN_SIGHTINGS, MIN_SHARE * counts[kind].total(), MIN_PRECISION * uses[word])
                and word[0].isalpha()
                and (kind == "opens" or word not in FUNCTION_WORDS)
            )
            for kind in ("opens", "closes")
        )
        self.openers |= {cue for cue in field.cues if cue.isalpha()}
        # A model follows its make; a make, which has many models, follows nothing.
        companions = background.companions[field.name]
        led = sum(map(len, companions.values())) < 3 * len(companions)
        self._leaders = frozenset().union(*companions.values()) if led else frozenset()

    def propose(self, tokens: list[Token], words: list[str], found: list[Candidate]) -> Iterator[Candidate]:
        field = self.form.field
        starts = [
            c.right for c in found if c.meaning in self._leaders and c.form.plausible and c.form.field is not field
        ]
        if not self.openers.isdisjoint(words):
            starts += [at for at, word in enumerate(words, 1) if word in self.openers]
        ends = [] if self.closers.isdisjoint(words) else [at for at, word in enumerate(words) if word in self.closers]
        spans = {span for start in starts for span in self._from(tokens, start)}
        spans.update(span for end in ends for span in self._up_to(tokens, end))
        if spans:
            spans.difference_update((c.start, c.end) for c in found if c.form.field is field or c.form.plausible)
            for start, end in sorted(spans):
                plain = tokens[start].key in self._ordinary and tokens[start].key not in self._name_parts
                yield span_candidate(self._plain_form if plain else self.form, tokens, start, end)

    def _from(self, tokens: list[Token], start: int) -> Iterator[tuple[int, int]]:
        if start + 1 < len(tokens) and tokens[start].key == "the":
            start += 1
        words, distinctive = 0, False
        for at in range(start, min(len(tokens), start + 3 * MAX_WORDS)):
            token = tokens[at]
            if token.glued and token.key in JOINERS and token.key not in "./" and at > start:
                continue
            words += not token.glued or at == start
            if words > MAX_WORDS or not self._is_name_part(token, tokens, at):
                return
            distinctive = distinctive or token.key not in self._ordinary
            if (distinctive or (words > 1 and token.key in self._name_parts)) and not _glued_on(tokens, at + 1):
                yield start, at + 1

    def _up_to(self, tokens: list[Token], end: int) -> Iterator[tuple[int, int]]:
        for start in range(end - 1, max(-1, end - MAX_WORDS - 1), -1):
            if tokens[start].shape == DIGITS or not self._is_name_part(tokens[start], tokens, start):
                return
            if tokens[start].key not in self._ordinary or tokens[start].key in self._name_parts:
                yield start, end

    def _is_name_part(self, token: Token, tokens: list[Token], at: int) -> bool:
        if token.shape == DIGITS:  # As in "S15".
            return (
                self.form.field.base_name
                and token.text.isdigit()
                and (token.glued or _glued_on(tokens, at + 1) or token.key in self._name_parts)
            )
        if token.shape not in WORD_SHAPES or token.key in FUNCTION_WORDS:
            return False
        return token.key not in self._ordinary or (token.shape == TITLE and not self.form.field.base_name)


def _glued_on(tokens: list[Token], at: int) -> bool:
    """Whether the token goes on with a code, as "15" does in "S15". A new word after a lost line break does not."""
    if at >= len(tokens) or not tokens[at].glued:
        return False
    return tokens[at].shape == DIGITS or (tokens[at].shape in WORD_SHAPES and len(tokens[at].key) < 3)
