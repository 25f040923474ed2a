"""The tokens of many ads, end to end, as columns."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import TypeVar

import numpy as np

from learner.ads.corpus_counts import CorpusCounts
from learner.core.arrays import Flags, Ints, IntTable, Numbering
from learner.core.languages import BANDS, RARE, Language, language_of, spoken
from learner.core.memo import Memo
from learner.core.tokens import BREAK, DELIMITER, DIGITS, LOWER, TAG, TITLE, UPPER, WORD_SHAPES, Token, is_currency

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


ROLES = [1 << bit for bit in range(9)]
FUNCTION, PREPOSITION, ARTICLE, PART_LINK, RANGE_LINK, ORDINARY, SIGN, IS_NUMBER, HEDGE = ROLES
_LISTED_ROLES = {
    FUNCTION: "function",
    PREPOSITION: "prepositions",
    ARTICLE: "articles",
    PART_LINK: "part_links",
    RANGE_LINK: "range_links",
    HEDGE: "hedges",
}
BAND_NAMES = ("", *BANDS, RARE)
_BAND_NUMBERS = {band: number for number, band in enumerate(BAND_NAMES)}
DASHES = frozenset("-–—~")
MAX_AMOUNT = 1e12


def hundredths(number: float) -> int:
    return round(100 * max(-MAX_AMOUNT, min(number, MAX_AMOUNT)))


class Vocabulary:
    """Numbers each piece of text on first sight in each language, and keeps its columns.

    Number 0 is the boundary between two ads.
    """

    def __init__(
        self,
        names: Numbering,
        corpus: CorpusCounts,
        read: Callable[[str, Language], Token],
        symbol_of: Callable[[Token], int],
    ) -> None:
        self.names, self.corpus, self._read, self._symbol_of = names, corpus, read, symbol_of
        self.tokens, self.rows, self.looks = [Token("\n")], IntTable(6), IntTable(4, np.int16)
        self.rows.append((names[BREAK], names[BREAK], 0, 0, 0, 0))
        self.looks.append((IS_BREAK, 0, 0, 0))
        self.ids_of = Memo[frozenset[str], Ints](lambda words: names.ids(sorted(words)))
        self.of_language = Memo[str, _Pieces](lambda code: _Pieces(self, spoken(code)))

    def add(self, piece: str, language: Language, roles: int) -> int:
        token, names = self._read(piece, language), self.names
        self.tokens.append(token)
        amount = band = 0
        if token.number is not None:
            roles, amount = roles | IS_NUMBER, hundredths(token.number)
        if token.shape in WORD_SHAPES:
            roles |= ORDINARY * self.corpus.is_ordinary(token.key, language)
            band = _BAND_NUMBERS[language.band(token.key)]
        elif token.shape == DELIMITER:
            roles |= SIGN * is_currency(token.text) | RANGE_LINK * (token.text in DASHES)
        key = names[token.key]
        word = key if token.word is token.key else names[token.word]
        self.rows.append((word, key, self._symbol_of(token), len(piece), len(token.text), amount))
        self.looks.append((SHAPES[token.shape], token.glued, band, roles))
        return len(self.tokens) - 1


class _Pieces(dict[str, int]):
    """One language's part of a vocabulary."""

    def __init__(self, vocabulary: Vocabulary, language: Language) -> None:
        super().__init__({"": 0})
        self._vocabulary, self._language = vocabulary, language
        self._roles: dict[str, int] = {}
        for role, kind in _LISTED_ROLES.items():
            for word in language.spellings(kind):
                self._roles[word] = self._roles.get(word, 0) | role

    def __missing__(self, piece: str) -> int:
        number = self[piece] = self._vocabulary.add(piece, self._language, self._roles.get(piece.strip().lower(), 0))
        return number

    def numbered(self, text: str) -> Iterator[int]:
        # No token is empty, so the empty piece can stand for the boundary.
        return map(self.__getitem__, chain(("",), self._language.pieces_of(text)))


class TokenBatch:
    """A boundary token stands before each ad, at `openings`.

    `word` and `key` are numbers in `names`, and `band` in `BAND_NAMES`. `amount` is a number in hundredths.
    """

    def __init__(self, texts: Sequence[str], vocabulary: Vocabulary) -> None:
        self.vocabulary, self.names = vocabulary, vocabulary.names
        self.languages = list(map(language_of, texts, repeat(vocabulary.corpus.language)))
        ads = map(_Pieces.numbered, map(vocabulary.of_language.__getitem__, self.languages), texts)
        self.ids: Ints = np.fromiter(chain(chain.from_iterable(ads), repeat(0, MARGIN)), np.int64)
        self.word, self.key, self.symbol, self._width, self.size, self.amount = vocabulary.rows.columns(self.ids)
        self.shape, glued, self.band, roles = vocabulary.looks.columns(self.ids)
        self.glued: Flags = glued == 1
        flags = [roles & role > 0 for role in ROLES]
        self.is_function, self.is_preposition, self.is_article, self.is_part_link, self.is_range_link = flags[:5]
        self.is_ordinary, self.is_sign, self.is_number, self.is_hedge = flags[5:]
        self.openings: Ints = np.flatnonzero(self.ids == 0)[: len(texts) + 1]
        self.ad: Ints = np.repeat(np.arange(len(self.openings)), np.diff(self.openings, append=len(self.ids)))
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
    def is_capital(self) -> Flags:
        """Whether each token is a word with a capital, and no function word."""
        return ((self.shape == IS_TITLE) | (self.shape == IS_UPPER)) & ~self.is_function

    @cached_property
    def title_ends(self) -> Ints:
        """Where each ad's first line ends."""
        breaks = np.flatnonzero(self.shape == IS_BREAK)
        return breaks[np.searchsorted(breaks, self.openings[:-1], side="right")]

    @cached_property
    def _ends(self) -> Ints:
        return np.cumsum(self._width)
