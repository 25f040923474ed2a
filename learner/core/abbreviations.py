"""Word roots, and the frames paper's two abbreviation rules."""

import re
from functools import lru_cache

from learner.core.common import FUNCTION_WORDS, any_of, language
from learner.core.folding import fold

_LETTERS = re.compile(r"[^\W\d_]+").findall
_ENDINGS = re.compile(rf"(?<=\w\w){any_of(language('en')['patterns']['endings'])}$")


@lru_cache(maxsize=100_000)
def root(word: str) -> str:
    """The word without a common English ending, so that "Flats" meets "flat"."""
    return _ENDINGS.sub("", fold(word))


def is_child(short: str, long: str) -> bool:
    """Whether `short` starts as `long` does, takes its letters from `long` in order, and skips no word that counts."""
    words = _LETTERS(fold(long))
    few, many = "".join(_LETTERS(fold(short))), "".join(words)
    initials = "".join(word[0] for word in words if word not in FUNCTION_WORDS)
    return 0 < len(few) < len(many) and few[0] == many[0] and _in_order(few, many) and _in_order(initials, few)


def _in_order(letters: str, text: str) -> bool:
    remaining = iter(text)
    return all(letter in remaining for letter in letters)


def are_abbreviations(first: str, second: str) -> bool:
    """Whether one is a child of the other."""
    return is_child(first, second) or is_child(second, first)


def is_marked_short(text: str) -> bool:
    """Whether the writer showed that letters are missing, as in "B'wick", "B/Wick" and "Melb."."""
    return bool(re.search(r"^[^\W\d_]['’/][^\W\d_]|[^\W\d_]\.$", text))
