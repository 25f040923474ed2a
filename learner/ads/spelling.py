"""Reads misspelt and glued words as the known word that they stand for."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy

from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts
from learner.core.abbreviations import is_child
from learner.core.memo import Memo
from learner.core.tokens import WORD_SHAPES, Token

MIN_LENGTH = 6  # Shorter words are one slip away from too many others.
MIN_ABBREVIATION, MAX_LENGTH = 3, 30
RARER = 20  # A word that ads use often is a misspelling only of one that they use this many times more.
_VOWELS = frozenset("aeiou")


class Speller:
    def __init__(
        self, targets: Iterable[str], corpus: CorpusCounts, marks: Iterable[str], is_listed: Callable[[str], bool]
    ) -> None:
        """Of two `targets` equally near, the earlier is taken.

        `marks` are the words after numbers, which writers abbreviate at will.
        """
        self._known, self._ordinary = corpus.counts[ANY_FIELD]["uses"], corpus.ordinary
        self._marks = sorted(marks, key=lambda mark: (len(mark), mark))
        self._targets = dict.fromkeys(word for word in targets if len(word) >= MIN_LENGTH - 1 and word.isalpha())
        # One slip leaves the head or the tail of a word whole, which rules most words out at once.
        self._ends = {end for word in self._targets for end in _ends(word)}
        self._is_listed, self._meant = is_listed, Memo(self._word_meant)
        self._by_deletion: dict[str, str] = {}
        for word in self._targets:
            for shorter in _with_deletions(word):
                self._by_deletion.setdefault(shorter, word)

    def corrected(self, token: Token) -> Token:
        key = token.key
        if token.shape not in WORD_SHAPES or key in self._ordinary or not (word := self._meant[key]):
            return token
        fixed = copy(token)
        fixed.key = word
        return fixed

    def _word_meant(self, key: str) -> str | None:
        if not MIN_ABBREVIATION <= len(key) <= MAX_LENGTH or self._is_listed(key):
            return None
        word = next(filter(None, self._readings(key)), None)
        return word if word and self._known.get(key, 0) * RARER <= self._known.get(word, 0) else None

    def _readings(self, key: str) -> Iterator[str | None]:
        if _VOWELS.isdisjoint(key[2:]):
            yield from (mark for mark in self._marks if mark[0] == key[0] and is_child(key.removesuffix("s"), mark))
        if len(key) >= MIN_LENGTH and not self._ends.isdisjoint(_ends(key)):
            yield from map(self._by_deletion.get, _with_deletions(key))
        # A site that loses its line breaks turns "done" and "manual" into "donemanual".
        for size in range(MIN_LENGTH, len(key) - 2):
            for word, rest in ((key[:size], key[size:]), (key[-size:], key[:-size])):
                if word in self._targets and rest in self._known:
                    yield word


def _ends(word: str) -> tuple[str, str]:
    return word[:3], f"{word[0]}-{word[-3:]}"


def _with_deletions(word: str) -> list[str]:
    """Two words within one slip share one of these. The first letter is trusted."""
    return [word, *(word[:i] + word[i + 1 :] for i in range(1, len(word)))]
