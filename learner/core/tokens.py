"""Text to tokens. A token keeps the blanks before it, so the pieces add up to the text and give spans for free."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from learner.core.common import NUMBER_WORDS, english
from learner.core.errors import UnreadableError
from learner.core.folding import IDEOGRAPHS, fold
from learner.core.memo import Memo
from learner.core.numbers import NUMBER, Number, read_number

MAX_CHARACTERS = 1_000_000

_UPPER = "A-ZÀ-ÖØ-ÞЀ-ЯҐ" + "".join(filter(str.isupper, map(chr, range(0x100, 0x180))))
_LOWER = rf"(?:[^\W\d_²³{_UPPER}{IDEOGRAPHS}]|[\u0300-\u036f])"  # An accent may follow its letter.
# A change of case ends a word, which parts "seatsManual" where a site lost its line breaks.
_WORD = rf"[{_UPPER}]?{_LOWER}+|[{_UPPER}]+s?(?!{_LOWER})"
_TAG = r"</?[A-Za-z][^<>\n]{0,200}>"
_FULL_WIDTH = re.compile("[\uff01-\uff5e]+")  # Each has a plain twin, so spans stay true.
_ZEROS = str.maketrans("123456789", "0" * 9)
_PLAIN_NAME = re.compile(r"(?:[A-Za-z][a-z]*+(?: |$))++").fullmatch

LOWER, TITLE, UPPER, DIGITS, DELIMITER, TAG, BREAK = "a", "Aa", "A", "0", ".", "<>", "¶"
WORD_SHAPES = frozenset({LOWER, TITLE, UPPER})
# What may stand inside a name ("F-150", "B'wick", "Town and Country") without changing it.
JOINERS = frozenset("-‐–/'’.&") | english("name_joiners")


class Token:
    """`key` is what matching compares; `word` is how the token counts as context, where numbers go by shape."""

    __slots__ = ("glued", "key", "number", "piece", "shape", "text", "word")

    def __init__(self, piece: str) -> None:
        self.piece = piece
        self.text = text = piece.strip()
        self.glued = piece[0] == text[:1]
        self.key = self.word = key = text.lower() if text.isascii() else fold(text) or text
        self.number: Number | None = NUMBER_WORDS.get(key)
        if not text:
            self.shape = self.key = self.word = BREAK
        elif (first := text[0]).isalpha():
            self.shape = LOWER if not first.isupper() else UPPER if text[:2].isupper() else TITLE
        elif "0" <= first <= "9":
            self.shape, self.number, self.word = DIGITS, read_number(text), key.translate(_ZEROS)
        elif len(text) > 1:
            self.shape = TAG
            self.key = self.word = re.split(r"[\s>]|(?<=\w)/", key)[0] + ">"
        else:
            self.shape = DELIMITER

    def __repr__(self) -> str:
        return f"Token({self.piece!r})"


_token_of = Memo(Token, 50_000).__getitem__


def check_length(text: str, where: str = "") -> None:
    if len(text) > MAX_CHARACTERS:
        raise UnreadableError(
            f"{where}a text of {len(text):,} characters is too long for an ad; the limit is {MAX_CHARACTERS:,}"
        )


@cache
def splitter(number: str) -> Callable[[str], list[str]]:
    """Cuts a text into pieces, given the pattern of a number."""
    # The first choice is only a short cut for the commonest pieces.
    find = re.compile(
        rf" ?+(?:[A-Za-z][a-z]++(?![^\x00-\x39\x3b-\x7f])|[!-/:]|[A-Z]++(?=[ -/]))|[^\S\n]*+(?:https?://[!-~]{{1,500}}|{_WORD}|(?=[0-9])(?:{number})|\n(?:\s*\n)?|{_TAG}|\S)"
    ).findall

    def pieces(text: str) -> list[str]:
        if not text.isascii():
            text = _FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
        return find(text.rstrip())

    return pieces


pieces_of = splitter(NUMBER)


def tokenise(text: str) -> list[Token]:
    return list(map(_token_of, pieces_of(text)))


def join(tokens: list[Token]) -> str:
    """The tokens as displayed, on one line."""
    return " ".join("".join([token.piece for token in tokens]).split())


def key_parts(text: str) -> list[str]:
    """The keys that make up a name. Joiners drop out, unless the name is nothing else."""
    if _PLAIN_NAME(text) and JOINERS.isdisjoint(words := text.lower().split()):  # Most of a long list needs no tokens.
        return words
    keys = [token.key for token in tokenise(text) if token.shape != BREAK]
    return [key for key in keys if key not in JOINERS] or keys


@lru_cache(maxsize=20_000)
def key_of(text: str) -> str:
    """One form for "Land Cruiser", "LANDCRUISER" and "land-cruiser"."""
    return "".join(key_parts(text))


def is_currency(text: str) -> bool:
    return len(text) == 1 and unicodedata.category(text) == "Sc"
