"""Reads an ad: frames propose candidates, their signals are weighed, and the best of each field is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat
from math import exp

from learner.frames.candidates import Candidate, Proposer, shown
from learner.frames.fields import Field, Unit, Units
from learner.frames.language import Value
from learner.frames.signals import SIGNALS, WINDOWS, Weights, observe
from learner.text.tokens import Token, join, tokenise

THRESHOLD = 0.5


@dataclass
class Verdict:
    """A candidate and what became of it. `reasons` are the signals that weighed most."""

    field: str
    value: Value
    text: str
    frame: str
    certainty: float
    outcome: str
    reasons: list[tuple[str, float]]


class Reader:
    def __init__(self, fields: Sequence[Field], proposer: Proposer, weights: Weights) -> None:
        self.proposer = proposer
        self._tables = {f: [weights.get(f.name, {}).get(name, {}) for name in SIGNALS + WINDOWS] for f in fields}

    def read(self, text: str) -> list[Units]:
        """The knowledge units of each record that the text advertises."""
        tokens = tokenise(text)
        ends = [0, *accumulate(len(token.piece) for token in tokens)]
        units = {}
        for name, c in _choose(self._weighed(tokens)).items():
            span = (ends[c.left + 1] - len(tokens[c.left].text), ends[c.right])
            units[name] = Unit(
                shown(c, tokens), text[slice(*span)], c.form.frame.name, c.certainty, span, c.form.measures
            )
        return [units]

    def explain(self, text: str) -> list[Verdict]:
        tokens = tokenise(text)
        candidates = self._weighed(tokens)
        chosen, verdicts = _choose(candidates), []
        for c, (signals, *windows) in zip(candidates, observe(tokens, candidates), strict=True):
            name, tables = c.form.field.name, dict(zip(SIGNALS + WINDOWS, self._tables[c.form.field], strict=True))
            seen = [*zip(SIGNALS, signals, strict=True)]
            seen += [(window, word) for window, words in zip(WINDOWS, windows, strict=True) for word in words]
            reasons = [(f"{signal} {word}", tables[signal][word]) for signal, word in seen if word in tables[signal]]
            outcome = "chosen" if chosen.get(name) is c else "lost to a rival" if name in chosen else "too uncertain"
            matched = join(tokens[c.left : c.right])
            reasons.sort(key=lambda reason: -abs(reason[1]))
            verdicts.append(Verdict(name, shown(c, tokens), matched, c.form.frame.name, c.certainty, outcome, reasons))
        return verdicts

    def _weighed(self, tokens: list[Token]) -> list[Candidate]:
        candidates, zeros = self.proposer.propose(tokens), repeat(0.0)
        for c, (signals, before, after) in zip(candidates, observe(tokens, candidates), strict=True):
            if not c.form.own:
                tables = self._tables[c.form.field]
                c.score = sum(map(dict.get, tables, signals, zeros))
                c.score += sum(map(tables[-2].get, before, zeros)) + sum(map(tables[-1].get, after, zeros))
                c.certainty = 1 / (1 + exp(-c.score))
        return candidates


def _choose(candidates: list[Candidate]) -> dict[str, Candidate]:
    chosen: dict[str, Candidate] = {}
    for c in sorted(candidates, key=lambda c: (not c.form.own, -c.certainty, c.left, -c.right)):
        if c.form.own or c.certainty > THRESHOLD:
            chosen.setdefault(c.form.field.name, c)
    return chosen
