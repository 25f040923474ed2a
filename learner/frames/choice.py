"""Chooses an ad's values together, from its weighed candidates."""

from math import exp, inf

from learner.frames.candidates import Candidate, by_field
from learner.frames.fields import Field
from learner.frames.language import Value

# A value is given when it is about as likely right as not. That is also where F1 peaks.
THRESHOLD = 0.45
OPEN_ENDED_THRESHOLD = 0.25  # Certainty is spread over spans that differ in one word.
MAX_SCORE = 50.0


def choose(candidates: list[Candidate]) -> dict[Field, Candidate]:
    """The field with most to lose goes first, and its words are then closed to the others."""
    groups = by_field(candidates)
    leaders = sorted(((*_leader(group), group) for group in groups.values()), key=lambda entry: -entry[1])
    chosen: dict[Field, Candidate] = {}
    for leader, _, group in leaders:
        if any(competes(leader, other) for other in chosen.values()):
            group = [c for c in group if not any(competes(c, other) for other in chosen.values())]
            if not group:
                continue
            leader, _ = _leader(group)
        if leader.form.own or leader.certainty >= (OPEN_ENDED_THRESHOLD if leader.form.open_ended else THRESHOLD):
            chosen[leader.form.field] = leader
    return chosen


def competes(c: Candidate, other: Candidate) -> bool:
    if c.meaning == other.meaning and c.form.field.is_open and not c.form.own:
        return True
    if c.start >= other.end or other.start >= c.end or c.form.own or c.accompanies(other):
        return False
    return not (c.form.stated and other.form.stated)


def _leader(group: list[Candidate]) -> tuple[Candidate, float]:
    """The best candidate, and its odds against all else.

    Rivals share one certainty with "not stated", and mentions of the same value pool theirs.
    """
    own = [c for c in group if c.form.own]
    if own:
        for c in own:
            c.certainty = c.form.rank[1]
        return min(own, key=lambda c: (-c.certainty, c.left, -c.right)), inf
    odds: dict[Value, float] = {}
    for c in group:
        odds[c.meaning] = odds.get(c.meaning, 0.0) + exp(c.score if c.score < MAX_SCORE else MAX_SCORE)
    total, leader = 1.0 + sum(odds.values()), group[0]
    for c in group:
        c.certainty = odds[c.meaning] / total
        if c.certainty > leader.certainty or (c.certainty == leader.certainty and c.score > leader.score):
            leader = c
    return leader, odds[leader.meaning] / max(1.0, total - odds[leader.meaning])
