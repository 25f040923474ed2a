"""Reads ads: candidates are proposed, their features are weighed, and the fields are chosen together."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from learner.ads.amendments import as_range, not_on_offer, upper_ends
from learner.ads.batch import in_batches
from learner.ads.candidates import Candidates
from learner.ads.choice import Choice, choose, threshold
from learner.ads.corpus_counts import CorpusCounts
from learner.ads.features import Observation, Observer
from learner.ads.grouping import MAX_PARTS, Paragraph, share_heading, split
from learner.ads.negation import denied
from learner.ads.proposer import Proposer
from learner.ads.scoring import WeightTables
from learner.core.arrays import Flags, Floats, Ints, distinct, firsts, is_among, pair, unpair
from learner.core.fields import NO, Field, Unit, Units
from learner.core.locales import ENGLISH
from learner.core.numbers import Value
from learner.core.tokens import check_length, key_of
from learner.core.weights import Weights

# Characters read together: enough to spread the cost of a call. Open-ended fields take far more memory for each.
BATCH, OPEN_ENDED_BATCH = 800_000, 40_000
MAX_REMEMBERED = 200_000  # Words and values, at about 400 bytes each.


@dataclass
class Verdict:
    """A candidate and what became of it. `reasons` are its features with their weights, heaviest first."""

    field: str
    value: Value
    text: str
    frame: str
    certainty: float
    outcome: str
    reasons: list[tuple[str, float]]


@dataclass
class Weighed:
    candidates: Candidates
    observations: list[Observation]
    scores: Floats
    choice: Choice
    not_on_offer: Ints

    def agreeing(self) -> Flags:
        """Whether each candidate means the value that was chosen for its field."""
        c, winners = self.candidates, self.choice.winners
        return is_among(pair(c.group, c.meaning), pair(c.group[winners], c.meaning[winners]))


class TextReader:
    """A call has a fixed cost of about a millisecond, so read many texts at once where there are many."""

    def __init__(self, proposer: Proposer, weights: Weights, corpus: CorpusCounts) -> None:
        self.proposer, self._corpus = proposer, corpus
        self._weights, self._tables = weights, WeightTables(proposer.fields, weights, proposer.names)
        self._observer = Observer(proposer)
        self._fields = {field.name: field for field in proposer.fields}
        self._is_open = np.array([field.is_open for field in proposer.fields], bool)
        self._names = {field.name for field in proposer.fields if field.is_open}
        self._thresholds = np.array([threshold(f, corpus.is_open_ended(f)) for f in proposer.fields])
        open_ended = any(map(corpus.is_open_ended, proposer.fields))
        self._batch_size = OPEN_ENDED_BATCH if open_ended else BATCH
        self._upper_of = {f.lower_end: f.name for f in proposer.fields if f.lower_end and f.in_prose}
        self._has_upper = np.array([field.name in self._upper_of for field in proposer.fields], bool)
        self._inflected = {field.name for field in proposer.fields if corpus.kind(field) in ("place", "word")}
        self._is_flag = np.array([field.is_flag for field in proposer.fields], bool)
        self._is_money = np.array([bool(field.currency) for field in proposer.fields], bool)

    @property
    def is_full(self) -> bool:
        return self.proposer.remembered > MAX_REMEMBERED

    def read(self, text: str) -> list[Units]:
        """The knowledge units of each thing that the text advertises."""
        return self.read_many([text])[0]

    def read_many(self, texts: Sequence[str]) -> list[list[Units]]:
        return [records for batch in in_batches(texts, len, self._batch_size) for records in self._read_batch(batch)]

    def _read_batch(self, texts: Sequence[str]) -> list[list[Units]]:
        weighed = self.weigh(texts)
        found = [[units] for units in self._chosen(texts, weighed)]
        paragraphs = self._paragraphs(texts, weighed)
        split(list(paragraphs.values()), lambda parts: self._chosen(parts, self.weigh(parts)), self._fields)
        for ad, paragraph in paragraphs.items():
            if paragraph.parts:
                share_heading(paragraph.parts, self._fields, self._corpus.companions)
                found[ad] = paragraph.parts
        return found

    def explain(self, text: str) -> list[Verdict]:
        weighed = self.weigh([text])
        c = weighed.candidates
        features: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for seen in weighed.observations:
            for row, word in zip(seen.rows.tolist(), c.batch.names.of(seen.words), strict=True):
                features[row] += [] if c.own[row] else [(seen.feature, word)]
        return [
            Verdict(
                *(name, unit.value, unit.text, unit.frame, unit.certainty, self._outcome(weighed, row)),
                [(reason, round(weight, 2)) for reason, weight in self._weights.explain(name, features[row])],
            )
            for row, (_, name, unit) in enumerate(self._units([text], weighed, np.arange(len(c))))
        ]

    def weigh(self, texts: Sequence[str], hidden: Sequence[Collection[tuple[str, str]]] = ()) -> Weighed:
        check_length(max(texts, key=len, default=""))
        candidates = self.proposer.propose(texts, hidden)
        observations = self._observer.observe(candidates)
        scores = self._tables.scores(candidates, observations)
        choice = choose(candidates, scores, self.proposer.cooccurrence, self._is_open, self._thresholds)
        is_withdrawn = not_on_offer(candidates, choice.winners, texts, self.proposer.fields)
        choice.winners, withdrawn = choice.winners[~is_withdrawn], choice.winners[is_withdrawn]
        return Weighed(candidates, observations, scores, choice, withdrawn)

    def _chosen(self, texts: Sequence[str], weighed: Weighed) -> list[Units]:
        found: list[Units] = [{} for _ in texts]
        for ad, name, unit in self._units(texts, weighed, weighed.choice.winners):
            found[ad][name] = unit
        c, winners = weighed.candidates, weighed.choice.winners
        rows = winners[self._has_upper[c.field[winners]]]
        for row, at in zip(rows.tolist(), upper_ends(c.batch, c.start[rows], c.right[rows]).tolist(), strict=True):
            if at:
                units, field = found[ad := c.ad[row]], self.proposer.fields[c.field[row]]
                ends = as_range(c.batch, at, field, units[field.name], texts[ad])
                units[field.name], units[self._upper_of[field.name]] = ends
        return found

    def _units(self, texts: Sequence[str], weighed: Weighed, rows: Ints) -> list[tuple[int, str, Unit]]:
        c, batch, units = weighed.candidates, weighed.candidates.batch, []
        columns = zip(
            *(c.ad[rows].tolist(), c.form[rows].tolist(), batch.names.of(c.value[rows])),
            weighed.choice.certainty[rows].tolist(),
            zip(*batch.span(c.left[rows], c.right[rows]), strict=True),
            *batch.span(c.start[rows], c.end[rows]),
            denied(c, rows, self._is_flag[c.field[rows]] & ~c.own[rows]).tolist(),
            strict=True,
        )
        for ad, number, value, certainty, span, start, end, is_denied in columns:
            form, text = c.forms[number], texts[ad]
            field, measures = form.field, form.measures
            # Text comes out as displayed, unless a hand-written frame says otherwise.
            if field.name in self._names and form.own is None and (field.type == "text" or not form.certainty):
                shown = " ".join(text[start:end].split())
                is_inflected = (
                    form.rows and field.name in self._inflected and shown != value and key_of(shown) != key_of(value)
                )
                value = value if is_inflected else shown
            elif field.currency and span[0] and text[span[0] - 1].isupper():
                measures = measures | _prefixed_currency(field, text, span[0])
            elif is_denied:
                value = NO
            units.append((ad, field.name, Unit(value, text[span[0] : span[1]], form.frame, certainty, span, measures)))
        return units

    def _paragraphs(self, texts: Sequence[str], weighed: Weighed) -> dict[int, Paragraph]:
        """The ads with several likely prices, and rival values for some other field too."""
        c = weighed.candidates
        likely, is_money = c.plausible & (weighed.scores > 0), self._is_money[c.field]
        prices, others = np.flatnonzero(likely & is_money), np.flatnonzero(~is_money & (weighed.scores > -1))
        counts = np.bincount(c.ad[prices], minlength=len(texts))
        others = others[counts[c.ad[others]] > 1]
        answers = distinct(pair(c.group[others], c.meaning[others]))
        groups, _ = unpair(answers)
        varied = groups[~firsts(groups)] // len(self._fields)  # The ads in which a field has a second answer.
        rows = np.flatnonzero(is_among(c.ad, varied) & (counts[c.ad] <= MAX_PARTS) & (weighed.scores > -1))
        rows = rows[np.argsort(c.left[rows], kind="stable")]
        paragraphs = {ad: Paragraph(texts[ad]) for ad in distinct(c.ad[rows]).tolist()}
        for row, start, end in zip(rows.tolist(), *c.batch.span(c.left[rows], c.right[rows]), strict=True):
            paragraphs[c.ad[row]].openings.append(start)
            paragraphs[c.ad[row]].prices += [(start, end)] if likely[row] and is_money[row] else []
        return paragraphs

    def _outcome(self, weighed: Weighed, row: int) -> str:
        c, choice = weighed.candidates, weighed.choice
        if row in weighed.not_on_offer:
            return "not on offer"
        if choice.yielded_to[row] >= 0:
            return f"serves as {self.proposer.fields[c.field[choice.yielded_to[row]]].name}"
        for winner in choice.winners[c.field[choice.winners] == c.field[row]]:
            return "chosen" if winner == row else "agrees" if c.meaning[winner] == c.meaning[row] else "lost to a rival"
        return "too uncertain"


def _prefixed_currency(field: Field, text: str, at: int) -> dict[str, str]:
    """That of "NZ$950", where the match begins at the sign."""
    sign = re.search(r"\b[A-Z]{1,2}.$", text[max(0, at - 3) : at + 1])
    kind, name = field.in_languages([ENGLISH]).measure_of.get(key_of(sign[0]) if sign else "", ("", ""))
    return {kind: name} if kind == "currency" else {}
