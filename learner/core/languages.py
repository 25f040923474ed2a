"""The language of an ad, and what it settles: its small words, its numbers and the roots of its words."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import Any

from learner.core.common import FOLDER, any_of, language, language_codes
from learner.core.folding import fold
from learner.core.locales import ENGLISH
from learner.core.memo import Memo
from learner.core.numbers import number_pattern, read_number, tidy
from learner.core.tokens import DIGITS, Token, splitter

WORDS = "words.txt"
COMMON_WORDS = 10_000
# How common a word is, by the rank under which it stands.
BANDS = {"top 300": 300, "top 3000": 3000, "top 10000": COMMON_WORDS}
RARE = "rare"
# The first is for what is no word. A rank's band is the number of limits that it reaches.
BAND_NAMES, BAND_LIMITS = ("", *BANDS, RARE), (0, *BANDS.values())
EVERYDAY = BANDS["top 3000"]
GLANCE = 200  # The characters of an ad that show its language,
MIN_SIGNS = 2  # and the different words among them that must.
MIN_ROOT = 3


class Language:
    def __init__(self, code: str) -> None:
        self.code, self._data = code, language(code)
        self.number_words = {fold(word): number for word, number in self._data["numbers"].items()}
        self.inflects = bool(self._data.get("stemmer"))
        self.declines_names = bool(self._data.get("declines_names"))
        scales = self._data.get("scales", {}) if code != ENGLISH else {}
        # "tkm" multiplies by its "t", and leaves the unit.
        self._scaled = [
            (word.removesuffix(unit := scale.partition(" ")[2]), unit, scale) for word, scale in scales.items()
        ]
        self._scales = {word: int(scale.split()[0]) for word, _, scale in self._scaled}
        self.words = Memo[str, frozenset[str]](lambda kind: frozenset(map(fold, self.spellings(kind)))).__getitem__

    def spellings(self, kind: str) -> list[str]:
        return list(self._data["words"].get(kind, ()))

    @cached_property
    def pieces_of(self) -> Callable[[str], list[str]]:
        endings = [rf"{word}(?={unit})" if unit else rf"{word}\b\.?" for word, unit, _ in self._scaled]
        return splitter(number_pattern(any_of(endings) if endings else ""))

    @cached_property
    def rank(self) -> dict[str, int]:
        """Of each common word's key."""
        keys = _commonest(self.code, COMMON_WORDS)
        return dict(zip(keys, range(len(keys)), strict=True))

    def is_among(self, commonest: int, key: str) -> bool:
        return self.rank.get(key, commonest) < commonest

    def band(self, key: str) -> str:
        return BAND_NAMES[bisect_right(BAND_LIMITS, self.rank.get(key, COMMON_WORDS))]

    def token(self, piece: str) -> Token:
        token = Token(piece)
        if self.code == ENGLISH:
            return token
        if token.shape != DIGITS:
            token.number = self.number_words.get(token.key)
        elif (scaled := _SCALED(token.text.lower())) and scaled[2] in self._scales:
            number = read_number(scaled[1])
            token.number = None if number is None else tidy(number * self._scales[scaled[2]])
        return token

    def tokenise(self, text: str) -> list[Token]:
        return list(map(self._token_of, self.pieces_of(text)))

    @cached_property
    def _token_of(self) -> Callable[[str], Token]:
        return Memo(self.token).__getitem__

    def roots(self, word: str) -> list[str]:
        """Two forms of a word share one of these. A stemmer alone parts "Brochów" from "Brochowie"."""
        key = fold(word)
        return [
            root for root in (fold(self._stem(word.lower())), key, key[:-1] * (len(key) > 6)) if root[MIN_ROOT - 1 :]
        ]

    @cached_property
    def _stem(self) -> Callable[[str], str]:
        from Stemmer import Stemmer

        stem: Callable[[str], str] = Stemmer(self._data["stemmer"]).stemWord
        return stem


_SCALED = re.compile(r"(.*\d) ?([^\W\d]+)\.?").fullmatch


def _commonest(code: str, count: int) -> list[str]:
    return (FOLDER / "languages" / code / WORDS).read_text(encoding="utf-8").split(maxsplit=count)[:count]


@cache
def everyday_words() -> frozenset[str]:
    """Those of any language."""
    return frozenset().union(*(_commonest(code, EVERYDAY) for code in prose_languages()))


@cache
def spoken(code: str) -> Language:
    return Language(code)


@cache
def prose_languages() -> list[str]:
    """English first."""
    found = (code for code in language_codes() if (FOLDER / "languages" / code / "prose.toml").is_file())
    return sorted(found, key=lambda code: code != ENGLISH)


def language_of(text: str, usual: str = ENGLISH) -> str:
    """The `usual` one, unless the text's first words are plainly of another."""
    words = text[:GLANCE].lower().replace(",", " ").split()
    if len(foreign_to(usual).intersection(words)) < MIN_SIGNS:
        return usual
    signs = _signs()
    votes = Counter(code for word in dict.fromkeys(words) for code in signs.get(word, ()))
    rival = max((usual, *votes), key=votes.__getitem__)
    # A few words may be loans, so the common words have their say too.
    keys = set(map(fold, words))
    return max((usual, rival), key=lambda code: votes[code] + sum(spoken(code).is_among(EVERYDAY, key) for key in keys))


@cache
def foreign_to(code: str) -> frozenset[str]:
    """Not "parking" or "villa", which are common in this language too; but other languages' function words are."""
    small = frozenset().union(*(spoken(other).spellings("function") for other in prose_languages()))
    theirs = (word for word, codes in _signs().items() if code not in codes)
    return frozenset(word for word in theirs if word in small or word not in spoken(code).rank)


@cache
def _signs() -> dict[str, list[str]]:
    """The languages whose data hold each word."""
    signs: dict[str, list[str]] = {}
    for code in prose_languages():
        data = language(code)
        for word in set(_texts([data["words"], data["fields"], list(data.get("scales", ()))])):
            signs.setdefault(word, []).append(code)
    english = spoken(ENGLISH)
    for word, codes in signs.items():
        if ENGLISH not in codes and english.is_among(BANDS["top 300"], word):
            codes.append(ENGLISH)
    return signs


def _texts(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    else:
        for member in data.values() if isinstance(data, dict) else data:
            yield from _texts(member)
