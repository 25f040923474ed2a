"""Open-ended fields, such as companions names and times: any span may be the value, so its edges propose it."""

import re
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import pairwise
from math import log

import numpy as np

from learner.ads.batch import TokenBatch
from learner.ads.candidates import CandidateTable, spans_table
from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts
from learner.ads.forms import Form, Forms
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import Field
from learner.core.memo import Memo
from learner.core.tokens import BREAK, DELIMITER, DIGITS, Token, is_currency

EDGES_KEPT = 20
SPANS_KEPT = 64
MAX_TOKENS = 24
PRIOR_USES = 4  # A word seen fewer times than this says less than the average word does.
WRAP_COLUMNS = range(45, 81)


def unwrap(text: str) -> str:
    """Undo hard wrapping, which cuts names in two. Offsets stay as they were."""
    lines = text.split("\n")
    wrapped = sum(len(line) in WRAP_COLUMNS for line in lines) >= 2 and max(map(len, lines)) <= WRAP_COLUMNS[-1] + 10
    if not wrapped:
        return text
    ends = [" " if _is_soft(line, following) else "\n" for line, following in pairwise(lines)]
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def _is_soft(line: str, following: str) -> bool:
    """Whether the line ended only because the next word would not fit. "Place: ..." starts a line of its own."""
    full = len(line) >= 25 and (len(line) >= WRAP_COLUMNS[0] or (line[-1].islower() and following[:1].islower()))
    return full and bool(following) and not re.match(r"[\s*•-]|[\w ]{1,20}:\s", following)


def class_of(token: Token) -> str:
    """Function words and marks stand for themselves, other words and numbers for their shape."""
    if token.key in FUNCTION_WORDS or token.shape == DELIMITER:
        return token.key if token.shape != "Aa" else token.text
    return re.sub(r"0[0.,]*", "0", token.word) if token.shape == DIGITS else token.shape


classes_of = Memo(class_of).__getitem__
_word_of = Memo[Token, str](lambda token: class_of(token) if token.shape == DIGITS else token.word).__getitem__


def edge_views(tokens: list[Token]) -> tuple[list[str], list[str]]:
    """The words, and for each gap before, between and after the tokens, the classes on its two sides."""
    classes = [BREAK, *map(classes_of, tokens), BREAK]
    gaps = [f"{a} {b}" for a, b in pairwise(classes)]
    return [*map(_word_of, tokens), BREAK], gaps


class OpenEndedSpans:
    def __init__(self, field: Field, corpus: CorpusCounts, forms: Forms) -> None:
        self.form = forms.add(Form(field, f"{field.name}: by context", open_ended=True))
        counts, everywhere = corpus.counts[field.name], corpus.counts[ANY_FIELD]
        total = counts["length"].total()
        rate = total / max(1, everywhere["labelled"].total())

        def odds(kind: str, among: str) -> Memo[str, float]:
            hits, uses = counts[kind], everywhere[among]
            return Memo(lambda key: log((hits[key] / rate + PRIOR_USES) / (uses[key] + PRIOR_USES)))

        self._start = odds("start", "gaps"), odds("opens", "labelled"), odds("first", "labelled")
        self._end = odds("end", "gaps"), odds("last", "labelled"), odds("closes", "labelled")
        near = [sum(counts["length"][str(n + d)] for d in (-1, 0, 0, 1)) for n in range(MAX_TOKENS + 1)]
        self._length = [log((n + 0.2) / total) for n in near]

    def propose(self, tokens: list[Token], words: list[str], gaps: list[str]) -> Iterator[tuple[int, int]]:
        def best(odds: tuple[Memo[str, float], ...], places: list[int]) -> list[tuple[float, int]]:
            gap, before, after = odds
            # The classes at an edge are seen far more often than its words, so they are trusted more.
            return nlargest(
                EDGES_KEPT, ((2 * gap[gaps[i]] + before[words[i - 1]] + after[words[i]], -i) for i in places)
            )

        solid = [i for i, token in enumerate(tokens) if _can_be_edge(token)]
        starts = best(self._start, [i for i in solid if not _inside_word(tokens, i)])
        ends = best(self._end, [i + 1 for i in solid if not _inside_word(tokens, i + 1)])
        spans = [
            (opening + closing + 2 * self._length[start - end], -start, -end)
            for opening, start in starts
            for closing, end in ends
            if 0 < start - end <= MAX_TOKENS and BREAK not in words[-start:-end]
        ]
        return ((start, end) for _, start, end in nlargest(SPANS_KEPT, spans))


def propose_spans(batch: TokenBatch, fields: Sequence[OpenEndedSpans]) -> CandidateTable:
    found = []
    for boundary, end_of_ad in pairwise(batch.openings.tolist()):
        tokens = batch.tokens(at := boundary + 1, end_of_ad)
        views = edge_views(tokens)
        found += [(f.form, at + start, at + end) for f in fields for start, end in f.propose(tokens, *views)]
    return spans_table(batch, *np.array(found, np.int64).reshape(-1, 3).T)


def _can_be_edge(token: Token) -> bool:
    return token.text[:1].isalnum() or is_currency(token.text) or token.text == "%"


def _inside_word(tokens: list[Token], at: int) -> bool:
    if not 0 < at < len(tokens) or not tokens[at].glued:
        return False
    left, right = tokens[at - 1], tokens[at]
    return left.text.isalpha() and right.text.isalpha() and DIGITS not in (left.shape, right.shape)
