"""The tokens of many ads, end to end, as columns."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, compress, count, islice, repeat
from operator import attrgetter, is_not
from typing import TypeVar

import numpy as np

from learner.ads.corpus_counts import CorpusCounts
from learner.core.arrays import Flags, Ints, IntTable, Numbering, column
from learner.core.languages import BAND_LIMITS, COMMON_WORDS, Language, language_of, spoken
from learner.core.memo import Memo
from learner.core.tokens import BREAK, DELIMITER, DIGITS, LOWER, TAG, TITLE, UPPER, Token, is_currency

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
DASHES = frozenset("-–—~")
MAX_AMOUNT = 1e12
_PARTS = attrgetter("text", "key", "word", "shape", "glued", "number")


def hundredths(numbers: Iterable[float]) -> Ints:
    return np.rint(100 * np.fromiter(numbers, float).clip(-MAX_AMOUNT, MAX_AMOUNT)).astype(np.int64)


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
        self._numbers: dict[str, defaultdict[str, int]] = {}

    def numbered(self, texts: Sequence[str], codes: Sequence[str]) -> Ints:
        """The pieces of all the texts, each in its language and after a boundary."""
        found, ads = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for code in dict.fromkeys(codes):
            is_own = column(code.__eq__, codes)
            found.append(self._numbered(compress(texts, is_own), spoken(code)))
            ads.append(np.flatnonzero(is_own)[np.cumsum(found[-1] == 0) - 1])
        return np.concatenate(found)[np.argsort(np.concatenate(ads), kind="stable")]

    def _numbered(self, texts: Iterable[str], language: Language) -> Ints:
        # No token is empty, so the empty piece can stand for the boundary.
        numbers = self._numbers.setdefault(language.code, defaultdict(None, {"": 0}))
        numbers.default_factory, known = count(len(self.tokens)).__next__, len(numbers)
        pieces = chain.from_iterable(chain(("",), language.pieces_of(text)) for text in texts)
        ids = column(numbers.__getitem__, pieces)
        if new := list(islice(reversed(numbers), len(numbers) - known)):
            self._add(new[::-1], language)
        return ids

    def _add(self, pieces: list[str], language: Language) -> None:
        """A column at a time, which spares most of the calls that a piece at a time would take."""
        tokens = list(map(self._read, pieces, repeat(language)))
        self.tokens += tokens
        texts, keys, words, shapes, glued, numbers = zip(*map(_PARTS, tokens), strict=True)
        shape = column(SHAPES.__getitem__, shapes)
        is_word, is_delimiter = shape <= IS_UPPER, shape == SHAPES[DELIMITER]
        roles = column(_roles_in(language).get, map(str.lower, texts), repeat(0))
        roles |= IS_NUMBER * column(is_not, numbers, repeat(None))
        roles[is_word] |= ORDINARY * column(self.corpus.is_ordinary, compress(keys, is_word), repeat(language))
        roles[is_delimiter] |= column(_roles_of_mark, compress(texts, is_delimiter))
        ranks = column(language.rank.get, keys, repeat(COMMON_WORDS))
        bands = is_word * np.searchsorted(BAND_LIMITS, ranks, side="right")
        key, word = self.names.ids(chain.from_iterable(zip(keys, words, strict=True))).reshape(-1, 2).T
        amounts = hundredths([number or 0 for number in numbers])
        self.rows.extend([word, key, column(self._symbol_of, tokens), column(len, pieces), column(len, texts), amounts])
        self.looks.extend([shape, column(int, glued), bands, roles])


@cache
def _roles_in(language: Language) -> dict[str, int]:
    roles: dict[str, int] = {}
    for role, kind in _LISTED_ROLES.items():
        for word in language.spellings(kind):
            roles[word] = roles.get(word, 0) | role
    return roles


def _roles_of_mark(text: str) -> int:
    return SIGN * is_currency(text) | RANGE_LINK * (text in DASHES)


class TokenBatch:
    """A boundary token stands before each ad, at `openings`.

    `word` and `key` are numbers in `names`, and `band` in `BAND_NAMES`. `amount` is a number in hundredths.
    """

    def __init__(self, texts: Sequence[str], vocabulary: Vocabulary) -> None:
        self.vocabulary, self.names = vocabulary, vocabulary.names
        self.languages = list(map(language_of, texts, repeat(vocabulary.corpus.language)))
        self.ids: Ints = np.append(vocabulary.numbered(texts, self.languages), [0] * MARGIN)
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
