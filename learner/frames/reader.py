"""Reads an ad: candidates are proposed, their signals are weighed, and the fields are chosen together."""

from dataclasses import dataclass
from itertools import accumulate, repeat
from operator import attrgetter

from learner.errors import UserError
from learner.frames.candidates import Candidate, Form
from learner.frames.choice import choose, competes
from learner.frames.fields import NO, Unit, Units
from learner.frames.grouping import Chosen, heading, split
from learner.frames.language import Value
from learner.frames.negation import is_denied
from learner.frames.proposer import Ad, Proposer
from learner.frames.signals import Weights, add_weights, names_of, observe, spelled_out
from learner.text.tokens import Token, join

MAX_CHARACTERS = 1_000_000
_piece = attrgetter("piece")
Table = dict[str, float]


@dataclass
class Verdict:
    """A candidate and what became of it. `reasons` are its signals with their weights, heaviest first."""

    field: str
    value: Value
    text: str
    frame: str
    certainty: float
    outcome: str
    reasons: list[tuple[str, float]]


class Reader:
    def __init__(self, proposer: Proposer, layers: list[Weights]) -> None:
        self.proposer, self._weights = proposer, add_weights(*layers)
        self._tables: dict[Form, tuple[float, list[Table], list[Table]]] = {}

    def read(self, text: str) -> list[Units]:
        """The knowledge units of each thing that the text advertises."""
        ad = self._weighed_text(text)
        offsets = [0, *accumulate(map(len, map(_piece, ad.tokens)))]

        def units(at: int, chosen: Chosen) -> Units:
            return {field.name: _unit(c, ad, at, text, offsets) for field, c in chosen.items()}

        parts = split(ad, lambda start, end: choose(self.weighed(ad.tokens[start:end]).candidates))
        if not parts:
            return [units(0, choose(ad.candidates))]
        shared = heading([chosen for _, chosen in parts])
        return [units(0, {shared.form.field: shared} if shared else {}) | units(*part) for part in parts]

    def explain(self, text: str) -> list[Verdict]:
        ad = self._weighed_text(text)
        chosen, verdicts = choose(ad.candidates), []
        for c, observed in zip(ad.candidates, observe(ad), strict=True):
            name = c.form.field.name
            tables = {} if c.form.own else self._weights.get(name, {})
            weights = [(f"{s} {word}".strip(), tables.get(s, {}).get(word, 0)) for s, word in spelled_out(c, observed)]
            reasons = sorted(((signal, round(w, 2)) for signal, w in weights if w), key=lambda r: -abs(r[1]))
            matched = join(ad.tokens[c.left : c.right])
            verdicts.append(
                Verdict(name, _value(c, ad, 0), matched, c.form.source, c.certainty, _outcome(c, chosen), reasons)
            )
        return verdicts

    def weighed(self, tokens: list[Token]) -> Ad:
        ad, zeros, get = self.proposer.propose(tokens), repeat(0.0), dict.get
        for c, (signals, windows) in zip(ad.candidates, observe(ad), strict=True):
            score, single, wide = self._tables.get(c.form) or self._tables_for(c)
            score += sum(map(get, single, signals, zeros))
            for table, window in zip(wide, windows, strict=False):
                for word in window:
                    if word in table:
                        score += table[word]
            c.score = score
        return ad

    def _weighed_text(self, text: str) -> Ad:
        if len(text) > MAX_CHARACTERS:
            raise UserError(
                f"a text of {len(text):,} characters is too long for an ad; the limit is {MAX_CHARACTERS:,}"
            )
        return self.weighed(self.proposer.tokenise(text))

    def _tables_for(self, c: Candidate) -> tuple[float, list[Table], list[Table]]:
        tables = self._weights.get(c.form.field.name, {})
        fixed = sum(tables.get(signal, {}).get(word, 0.0) for signal, word in c.form.signals)
        single, wide = ([tables.get(name, {}) for name in names] for names in names_of(c))
        found = self._tables[c.form] = fixed, single, wide
        return found


def _unit(c: Candidate, ad: Ad, at: int, text: str, offsets: list[int]) -> Unit:
    """`at` is where the candidate's part of the ad begins."""
    start, end = offsets[at + c.left + 1] - len(ad.tokens[at + c.left].text), offsets[at + c.right]
    return Unit(_value(c, ad, at), text[start:end], c.form.source, c.certainty, (start, end), c.form.measures)


def _value(c: Candidate, ad: Ad, at: int) -> Value:
    """Text comes out as displayed, unless a hand-written frame says otherwise."""
    field = c.form.field
    if c.form.own:
        return c.value
    if field.type == "text":
        return join(ad.tokens[at + c.start : at + c.end])
    return NO if field.is_flag and is_denied(ad.words, at + c.left, at + c.right) else c.value


def _outcome(c: Candidate, chosen: Chosen) -> str:
    winner = chosen.get(c.form.field)
    if winner and winner.meaning == c.meaning:
        return "chosen" if winner is c else "agrees"
    if rival := next((field for field, other in chosen.items() if other is not winner and competes(c, other)), None):
        return f"serves as {rival.name}"
    return "lost to a rival" if winner else "too uncertain"
