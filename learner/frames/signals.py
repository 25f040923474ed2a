"""What speaks for or against a candidate. Each signal is a word, and the knowledge base holds a weight for it."""

from collections import Counter
from collections.abc import Iterator
from math import log10

from learner.frames.candidates import Candidate
from learner.text.numbers import Number
from learner.text.tokens import BREAK, Token

SIGNALS = ("frame", "words", "size", "overlap", "place", "left", "right")
WINDOWS = ("before", "after")
BEFORE, AFTER = 4, 2

# Weights by field, signal and what the signal showed.
Weights = dict[str, dict[str, dict[str, float]]]
Observed = tuple[tuple[str, ...], list[str], list[str]]


def size_of(number: Number) -> str:
    """Small counts one by one, the rest in half orders of magnitude."""
    return str(number) if number < 10 else f"1e{int(2 * log10(number)) / 2}"


def observe(tokens: list[Token], candidates: list[Candidate]) -> Iterator[Observed]:
    """For each candidate: its `SIGNALS`, and the words of its `WINDOWS`."""
    words = [*(token.word for token in tokens), BREAK]
    title_end = words.index(BREAK)
    claims = Counter(i for c in candidates if c.form.anchored for i in range(c.left, c.right))
    for c in candidates:
        signals = (
            c.form.frame.name,
            c.form.key,
            size_of(c.value) if not isinstance(c.value, str) else str(c.end - c.start),
            "claimed" if claims[c.start] > c.form.anchored else "free",
            "title" if c.start < title_end else "body",
            words[c.left - 1],
            words[c.right],
        )
        yield signals, words[max(0, c.left - BEFORE) : c.left], words[c.right : c.right + AFTER]
