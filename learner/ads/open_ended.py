"""Open-ended fields, such as company names and times: any span may be the value, so its edges propose it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from math import log

import numpy as np

from learner.ads.batch import TokenBatch
from learner.ads.candidates import CandidateTable, spans_table
from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts
from learner.ads.forms import Form, Forms
from learner.core.arrays import Flags, Floats, Ints
from learner.core.common import FUNCTION_WORDS
from learner.core.fields import Field
from learner.core.memo import Memo
from learner.core.tokens import BREAK, DELIMITER, DIGITS, Token, is_currency

SPANS_KEPT = 40
MAX_TOKENS = 24
SIZES = np.arange(1, MAX_TOKENS + 1)
PRIOR_USES = 4  # A word seen fewer times than this says less than the average word does.
WRAP_COLUMNS = range(45, 81)


def unwrap(text: str) -> str:
    """Undo hard wrapping, which cuts names in two. Offsets stay as they were."""
    lines = text.split("\n")
    wrapped = sum(len(line) in WRAP_COLUMNS for line in lines) >= 2 and max(map(len, lines)) <= WRAP_COLUMNS[-1] + 10
    if not wrapped:
        return text
    is_indented = any(line.startswith("  ") for line in lines[1:])
    ends = [" " if _is_soft(line, following, is_indented) else "\n" for line, following in pairwise(lines)]
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def _is_soft(line: str, following: str, is_indented: bool) -> bool:
    """Whether the line ended only because the next word would not fit. "Place: ..." starts a line of its own."""
    # Where paragraphs are indented, or a sentence plainly goes on, a shorter line is full too.
    goes_on = is_indented or (line[-1:].islower() and following[:1].islower())
    full = len(line) >= (25 if goes_on else WRAP_COLUMNS[0])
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
        self._inner = odds("inner", "gaps") if counts["inner"] else None
        near = [sum(counts["length"][str(n + d)] for d in (-1, 0, 0, 1)) for n in SIZES.tolist()]
        self._length = np.log((np.array(near) + 0.2) / total)

    def propose(self, words: list[str], gaps: list[str], is_whole: Flags) -> tuple[Ints, Ints]:
        """The starts and ends of the likeliest spans. `is_whole` says which may be one, by start and size."""

        def each(odds: Memo[str, float], keys: list[str]) -> Floats:
            return np.fromiter(map(odds.__getitem__, keys), float, len(keys))

        def at_gaps(gap: Memo[str, float], before: Memo[str, float], after: Memo[str, float]) -> Floats:
            # The classes at an edge are seen far more often than its words, so they are trusted more.
            return 2 * each(gap, gaps) + np.roll(each(before, words), 1) + each(after, words)

        starts, sizes = np.nonzero(is_whole)
        ends = starts + SIZES[sizes]
        scores = at_gaps(*self._start)[starts] + at_gaps(*self._end)[ends] + self._length[sizes]
        if self._inner is not None:
            crossed = np.cumsum(np.minimum(0, each(self._inner, gaps)))
            scores += crossed[ends - 1] - crossed[starts]
        best = np.argsort(-scores, kind="stable")[:SPANS_KEPT]
        return starts[best], ends[best]


def propose_spans(batch: TokenBatch, fields: Sequence[OpenEndedSpans]) -> CandidateTable:
    found = [np.zeros((3, 0), np.int64)]
    for boundary, end_of_ad in pairwise(batch.openings.tolist()):
        tokens = batch.tokens(at := boundary + 1, end_of_ad)
        views, is_whole = edge_views(tokens), _whole_spans(tokens)
        for field in fields:
            starts, ends = field.propose(*views, is_whole)
            found.append(np.stack([np.full(len(starts), field.form), at + starts, at + ends]))
    return spans_table(batch, *np.concatenate(found, axis=1))


def _whole_spans(tokens: list[Token]) -> Flags:
    """By start and size, whether a span keeps to one line, and has whole words at its edges."""
    solid = np.array([*map(_can_be_edge, tokens), False])
    parted = np.array([not _inside_word(tokens, at) for at in range(len(solid))])
    line = np.cumsum([*(token.shape == BREAK for token in tokens), True])
    last = np.minimum(np.arange(len(tokens))[:, None] + SIZES - 1, len(tokens))
    return (solid & parted)[:-1, None] & (solid & np.roll(parted, -1))[last] & (line[last] == line[:-1, None])


def _can_be_edge(token: Token) -> bool:
    return token.text[:1].isalnum() or is_currency(token.text) or token.text == "%"


def _inside_word(tokens: list[Token], at: int) -> bool:
    if not 0 < at < len(tokens) or not tokens[at].glued:
        return False
    left, right = tokens[at - 1], tokens[at]
    return left.text.isalpha() and right.text.isalpha() and DIGITS not in (left.shape, right.shape)
