"""What the layouts find: pairs that may be attributes, until the series has been compared."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from learner.core.folding import has_alphanumeric
from learner.pages.markup import COLONS

MAX_NAME = 60
MAX_NAME_WORDS = 8

# How the page shows that a text is a name: by a colon after it, a colon inside one text, a tag that exists for names,
# a heading, or only by where it stands: before its value, after it, above it, or joined with it in one text.
Sign = Literal["colon", "inline", "tag", "heading", "before", "after", "above", "joined"]
MARKED: frozenset[Sign] = frozenset({"colon", "inline", "tag"})

_LETTER = re.compile(r"[^\W\d_]")


class Pair(NamedTuple):
    """`slot` is the place of the name in the template. The pair covers the texts from `start` up to `end`."""

    name: str
    value: str
    sign: Sign
    slot: str
    start: int
    end: int


@lru_cache(maxsize=1 << 14)
def as_name(text: str) -> str:
    """The text without the marks around it, or nothing if it is too long or has no letter."""
    name = text.lstrip(" .,;|•·-–—*/)").rstrip(" |*" + "".join(COLONS))
    fits = len(name) <= MAX_NAME and name.count(" ") < MAX_NAME_WORDS and _LETTER.search(name)
    return name if fits and name.count("(") == name.count(")") else ""


def is_figure(text: str) -> bool:
    return text.lstrip("$€£¥.+- ")[:1].isdigit()


def has_content(text: str) -> bool:
    return bool(has_alphanumeric(text)) or text in ("✓", "✔", "✗", "✘") or text.startswith(tuple("★$€£¥"))
