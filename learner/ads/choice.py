"""Chooses each ad's values together, from its weighed candidates."""

from dataclasses import dataclass

import numpy as np

from learner.ads.candidates import Candidates
from learner.ads.cooccurrence import Cooccurrence
from learner.core.arrays import Flags, Floats, Ints, expand_ranges, firsts, is_among, odds_of, pair
from learner.core.fields import Field

# A value is given when it is about as likely right as not. That is also where F1 peaks.
THRESHOLD = 0.45
HOPELESS = -9.0  # A score whose odds change no certainty.
OPEN_ENDED_THRESHOLD = 0.3  # Certainty is spread over spans that differ in one word.


@dataclass
class Choice:
    """`winners` are candidates, by ad and field. `yielded_to` is the winner that took a candidate's words, or -1."""

    winners: Ints
    certainty: Floats
    yielded_to: Ints


def threshold(field: Field, open_ended: bool) -> float:
    return field.min_certainty or (OPEN_ENDED_THRESHOLD if open_ended else THRESHOLD)


def choose(c: Candidates, scores: Floats, cooccurrence: Cooccurrence, is_open: Flags, thresholds: Floats) -> Choice:
    """Where two fields want the same words, the one with most to lose keeps them, and the other chooses again."""
    group = c.group
    choice = Choice(group[:0], np.zeros(len(c)), np.full(len(c), -1))
    odds, stakes = odds_of(scores), np.zeros(len(c))
    own = np.flatnonzero(c.own)
    # A hand-written frame silences the learned ones of its field, and keeps its own certainty.
    rows = np.flatnonzero(c.own | (~is_among(group, group[own]) & (scores > HOPELESS)))
    while len(rows):
        _share_certainty(c, rows, group, odds, choice.certainty, stakes)
        choice.certainty[own], stakes[own] = [c.forms[form].own for form in c.form[own].tolist()], np.inf
        rows = rows[(choice.certainty[rows] >= thresholds[c.field[rows]]) | c.own[rows]]
        tie_break = np.where(c.own[rows], pair(c.left[rows], len(c.batch) - c.right[rows]), -scores[rows])
        rows = rows[np.lexsort((tie_break, -choice.certainty[rows], group[rows]))]
        winners = np.concatenate([choice.winners, rows[firsts(group[rows])]])
        winners = winners[np.argsort(group[winners])]
        losers, takers = _clashes(c, winners, stakes, cooccurrence, is_open)
        choice.winners = winners[~is_among(winners, losers)]
        taker_of = np.full(c.batch.ad_count * len(is_open), -1)
        taker_of[group[losers]] = takers
        rows = np.flatnonzero((taker_of[group] >= 0) & (choice.yielded_to < 0) & (scores > HOPELESS))
        barred = _compete(c, rows, taker_of[group[rows]], cooccurrence, is_open)
        choice.yielded_to[rows[barred]], choice.certainty[rows[barred]] = taker_of[group[rows[barred]]], 0
        rows = rows[~barred]
    return choice


def _share_certainty(c: Candidates, rows: Ints, group: Ints, odds: Floats, certainty: Floats, stakes: Floats) -> None:
    """Rivals share one certainty with "not stated", and mentions of the same value pool theirs."""
    _, answer = np.unique(pair(group[rows], c.meaning[rows]), return_inverse=True)
    pooled = np.bincount(answer, odds[rows])[answer]
    total = 1 + np.bincount(group[rows], odds[rows])[group[rows]]
    certainty[rows], stakes[rows] = pooled / total, pooled / np.maximum(1, total - pooled)


def _clashes(
    c: Candidates, winners: Ints, stakes: Floats, cooccurrence: Cooccurrence, is_open: Flags
) -> tuple[Ints, Ints]:
    """The winners that must give way, and the winners that they give way to."""
    ads, after = c.ad[winners], np.arange(1, len(winners) + 1)
    others, owners = expand_ranges(after, np.searchsorted(ads, ads, side="right") - after)
    first, second = winners[owners], winners[others]
    weaker = stakes[first] < stakes[second]
    losers, takers = np.where(weaker, first, second), np.where(weaker, second, first)
    clash = _compete(c, losers, takers, cooccurrence, is_open)
    losers, takers = losers[clash], takers[clash]
    is_final = ~is_among(takers, losers)
    return losers[is_final], takers[is_final]


def _compete(c: Candidates, rows: Ints, others: Ints, cooccurrence: Cooccurrence, is_open: Flags) -> Flags:
    """One span serves one field, and so does one name. Two dictionary words, or a make within its model, may share."""
    overlap = (c.start[rows] < c.end[others]) & (c.start[others] < c.end[rows]) & ~(c.stated[rows] & c.stated[others])
    overlap |= (c.meaning[rows] == c.meaning[others]) & is_open[c.field[rows]]
    return overlap & ~cooccurrence.may_overlap(c, rows, others, overlap) & ~c.own[rows]
