"""The tokens of many ads, end to end, as columns."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import TypeVar

import numpy as np

from learner.core.arrays import Flags, Ints, IntTable, Numbering
from learner.core.memo import Memo
from learner.core.tokens import BREAK, DELIMITER, DIGITS, LOWER, TAG, TITLE, UPPER, Token, pieces_of

T = TypeVar("T")
# The word shapes come first, so that `shape <= IS_UPPER` means a word.
SHAPES = {shape: code for code, shape in enumerate((LOWER, TITLE, UPPER, DIGITS, DELIMITER, TAG, BREAK))}
IS_LOWER, IS_TITLE, IS_UPPER, IS_DIGITS, *_, IS_BREAK = SHAPES.values()
MARGIN = 16  # Boundaries after the last ad, so that looking ahead or back never leaves the columns.


def in_batches(items: Iterable[T], size_of: Callable[[T], int], size: int) -> Iterator[list[T]]:
    batch, filled = [], 0
    for item in items:
        batch.append(item)
        if (filled := filled + size_of(item) + 1) >= size:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch


class Vocabulary(dict[str, int]):
    """Numbers each piece of text on first sight, and keeps its columns. Number 0 is the boundary between two ads."""

    def __init__(self, names: Numbering, read: Callable[[str], Token], symbol_of: Callable[[Token], int]) -> None:
        super().__init__({"": 0})
        self.names, self._read, self._symbol_of = names, read, symbol_of
        self.tokens, self.rows = [Token("\n")], IntTable(7)
        self.rows.append((names[BREAK], names[BREAK], IS_BREAK, 0, 0, 0, 0))
        self.ids_of = Memo[frozenset[str], Ints](lambda words: names.ids(sorted(words)))

    def __missing__(self, piece: str) -> int:
        token, names = self._read(piece), self.names
        number = self[piece] = len(self.tokens)
        self.tokens.append(token)
        sizes = len(piece), len(token.text)
        self.rows.append(
            (names[token.word], names[token.key], SHAPES[token.shape], token.glued, self._symbol_of(token), *sizes)
        )
        return number


class TokenBatch:
    """A boundary token stands before each ad, at `openings`. `word` and `key` are numbers in `names`."""

    def __init__(self, texts: Sequence[str], vocabulary: Vocabulary) -> None:
        self.vocabulary, self.names = vocabulary, vocabulary.names
        # No token is empty, so the empty piece can stand for a boundary.
        pieces = chain.from_iterable(chain.from_iterable(zip(repeat([""]), map(pieces_of, texts))))
        self.ids: Ints = np.fromiter(map(vocabulary.__getitem__, chain(pieces, repeat("", MARGIN))), np.int64)
        self.word, self.key, self.shape, glued, self.symbol, self._width, self.size = vocabulary.rows.columns(self.ids)
        self.glued: Flags = glued == 1
        self.openings: Ints = np.flatnonzero(self.ids == 0)[: len(texts) + 1]
        self.ad: Ints = np.cumsum(self.ids == 0) - 1
        self.ad_count = len(texts)

    def __len__(self) -> int:
        return len(self.ids)

    def among(self, words: frozenset[str]) -> Flags:
        """For each number in `names`, whether it is one of `words`. Index it with `word` or `key`."""
        ids = self.vocabulary.ids_of[words]
        table = np.zeros(len(self.names), bool)
        table[ids] = True
        return table

    def known_in(self, collection: Collection[str], places: Ints) -> Flags:
        """Whether the keys at these places are in a collection too large to number."""
        return np.fromiter(map(collection.__contains__, self.names.of(self.key[places])), bool, len(places))

    def tokens(self, start: int, end: int) -> list[Token]:
        return list(map(self.vocabulary.tokens.__getitem__, self.ids[start:end].tolist()))

    def span(self, start: Ints, end: Ints) -> tuple[list[int], list[int]]:
        """Where the tokens from `start` up to `end` lie in the text of their ad."""
        origin = self._ends[self.openings[self.ad[start]]]
        return (self._ends[start] - self.size[start] - origin).tolist(), (self._ends[end - 1] - origin).tolist()

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self._width)
