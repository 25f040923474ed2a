"""The phrases by which sites speak of an ad's fate, from every language's `history.toml`."""

import re
from functools import cache

from learner.core.common import language, language_codes
from learner.core.folding import IDEOGRAPHS, runs_of_letters

_APART = re.compile(f"([{IDEOGRAPHS}])").split


def spaced(text: str) -> str:
    """Its words in lower case, with single spaces. A character of an unspaced script is a word."""
    return " ".join(runs_of_letters((text if text.isascii() else " ".join(_APART(text))).casefold()))


@cache
def phrases(kind: str) -> tuple[str, ...]:
    found = (language(code).get("history", {}).get(kind, ()) for code in language_codes())
    return tuple(dict.fromkeys(spaced(phrase) for each in found for phrase in each))


def said_in(words: str, kind: str) -> set[str]:
    """Those phrases of this kind that a `spaced` text holds."""
    return set(filter(words.__contains__, phrases(kind)))
