"""Reads misspelt, glued and inflected words as the known word that they stand for."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from learner.ads.corpus_counts import ANY_FIELD, CorpusCounts
from learner.core.abbreviations import is_child
from learner.core.folding import fold
from learner.core.languages import EVERYDAY, Language, everyday_words, spoken
from learner.core.memo import Memo
from learner.core.tokens import LOWER, WORD_SHAPES, Token

MIN_LENGTH = 6  # Shorter words are one slip away from too many others.
MIN_ABBREVIATION, MAX_LENGTH = 3, 30
MIN_INFLECTED, HEAD, LONGEST_ENDING = 4, 3, 2
RARER = 20  # A word that ads use often is a misspelling only of one that they use this many times more.
_VOWELS = frozenset("aeiou")


class Speller:
    def __init__(
        self,
        targets: Iterable[str],
        corpus: CorpusCounts,
        marks: Iterable[str],
        is_listed: Callable[[str], bool],
        inflected: Callable[[str], Iterable[str]],
    ) -> None:
        """Of two `targets` equally near, the earlier is taken.

        `marks` are the words after numbers, which writers abbreviate at will. `inflected` gives a language's words
        whose other forms are read as they are; those with a capital are names, whose other forms must have one too.
        """
        self._known, self._ordinary = corpus.counts[ANY_FIELD]["uses"], corpus.ordinary
        self._marks: dict[str, list[str]] = {}
        for mark in sorted(marks, key=lambda mark: (len(mark), mark)):
            self._marks.setdefault(mark[0], []).append(mark)
        self._targets = dict.fromkeys(word for word in targets if len(word) >= MIN_LENGTH - 1 and word.isalpha())
        # One slip leaves the head or the tail of a word whole, which rules most words out at once.
        self._ends = {end for word in self._targets for end in _ends(word)}
        self._is_listed, self._meant = is_listed, Memo(self._word_meant)
        # A stemmer is slow, so it is given only the words that begin as one in an ad does.
        by_head = Memo[str, dict[str, list[str]]](lambda code: _by_head(inflected(code)))
        self._by_root = Memo[tuple[str, str], dict[str, str]](
            lambda key: _by_root(by_head[key[0]].get(key[1], []), spoken(key[0]))
        )
        self._by_deletion: dict[str, str] = {}
        for word in self._targets:
            for shorter in _with_deletions(word):
                self._by_deletion.setdefault(shorter, word)

    def read(self, piece: str, language: Language) -> Token:
        token = language.token(piece)
        if token.shape not in WORD_SHAPES or self._is_listed(key := token.key):
            return token
        if base := language.inflects and self._base_form(token, language):
            token.key = token.word = base
        elif key not in self._ordinary and key not in language.rank:
            token.key = self._meant[key] or key
        return token

    def _base_form(self, token: Token, language: Language) -> str | None:
        by_root = self._by_root[language.code, token.key[:HEAD]]
        if len(token.key) < MIN_INFLECTED or not by_root:
            return None
        for word in filter(None, map(by_root.get, (token.key, *language.roots(token.text)))):
            may_be_name = (
                token.shape != LOWER and token.key not in self._ordinary and not language.is_among(EVERYDAY, token.key)
            )
            if abs(len(word) - len(token.key)) <= LONGEST_ENDING and (word.islower() or may_be_name):
                return fold(word)
        return None

    def _word_meant(self, key: str) -> str | None:
        if not MIN_ABBREVIATION <= len(key) <= MAX_LENGTH or not (word := self._reading(key)):
            return None
        is_slip = self._known.get(key, 0) * RARER <= self._known.get(word, 0)
        # A short ad may not show its language.
        return word if is_slip and key not in everyday_words() else None

    def _reading(self, key: str) -> str | None:
        for mark in self._marks.get(key[0], ()) if _VOWELS.isdisjoint(key[2:]) else ():
            if is_child(key.removesuffix("s"), mark):
                return mark
        is_near = len(key) >= MIN_LENGTH and not self._ends.isdisjoint(_ends(key))
        if is_near and (word := next(filter(None, map(self._by_deletion.get, _with_deletions(key))), None)):
            return word
        # A site that loses its line breaks turns "done" and "manual" into "donemanual".
        for size in range(MIN_LENGTH, len(key) - 2):
            for word, rest in ((key[:size], key[size:]), (key[-size:], key[:-size])):
                if word in self._targets and rest in self._known:
                    return word
        return None


def _by_head(words: Iterable[str]) -> dict[str, list[str]]:
    found = defaultdict(list)
    for word in filter(str.isalpha, dict.fromkeys(words)):
        found[fold(word[:HEAD])].append(word)
    return found


def _by_root(words: list[str], language: Language) -> dict[str, str]:
    """A word stands for itself, and otherwise the first with a root takes it."""
    found = {fold(word): word for word in reversed(words)}
    for word in words:
        for root in language.roots(word):
            found.setdefault(root, word)
    return found


def _ends(word: str) -> tuple[str, str]:
    return word[:3], f"{word[0]}-{word[-3:]}"


def _with_deletions(word: str) -> list[str]:
    """Two words within one slip share one of these. The first letter is trusted."""
    return [word, *(word[:i] + word[i + 1 :] for i in range(1, len(word)))]
