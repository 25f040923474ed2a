"""The pattern functions, and the generalisation tree that orders them."""

from collections.abc import Callable
from dataclasses import dataclass

from learner.core.tokens import BREAK, DELIMITER, DIGITS, TAG, UPPER, WORD_SHAPES, Token

IN_DB = "match_string_in_db"
MAX_RUN = 12  # Tokens in one open-ended item. It keeps matching linear in the length of the text.


@dataclass(frozen=True)
class PatternFunction:
    """An item starts with a token that `fits`, ends with one too, and has only `inside` tokens between.

    `certainty` and `parent` place the function in the generalisation tree.
    """

    style: str
    certainty: float
    parent: str | None
    fits: Callable[[Token], bool]
    inside: Callable[[Token, Token], bool] | None = None


def _is_word(token: Token) -> bool:
    return token.shape in WORD_SHAPES


def _is_capital(token: Token) -> bool:
    return token.shape == UPPER


def _is_inner_mark(token: Token) -> bool:
    return token.glued and token.key in "/'’"


def _word_of(letters: Callable[[Token], bool]) -> Callable[[Token, Token], bool]:
    """A word goes on over "/" and "'", as in "p/week"."""
    return lambda last, token: _is_inner_mark(token) or (_is_inner_mark(last) and token.glued and letters(token))


def _phrase_of(letters: Callable[[Token], bool]) -> Callable[[Token, Token], bool]:
    return lambda _, token: _is_inner_mark(token) or letters(token)


def _is_in_line(token: Token) -> bool:
    return token.shape != BREAK


FUNCTIONS = {
    "any_string": PatternFunction("string", 0.0, None, _is_in_line, lambda _, token: _is_in_line(token)),
    "any_tag": PatternFunction("tag", 0.6, "any_string", lambda token: token.shape == TAG),
    "any_phrase": PatternFunction("phrase", 0.2, "any_string", _is_word, _phrase_of(_is_word)),
    "any_word": PatternFunction("word", 0.3, "any_phrase", _is_word, _word_of(_is_word)),
    "any_phrase_in_capital": PatternFunction("phrase", 0.35, "any_phrase", _is_capital, _phrase_of(_is_capital)),
    "any_word_in_capital": PatternFunction("word", 0.4, "any_word", _is_capital, _word_of(_is_capital)),
    "any_number": PatternFunction("number", 0.8, "any_string", lambda token: token.number is not None),
    "any_digit": PatternFunction("digit", 0.85, "any_number", lambda t: t.shape == DIGITS and len(t.text) == 1),
    "any_char": PatternFunction("character", 0.6, "any_string", lambda token: len(token.text) == 1),
    "any_delimiter": PatternFunction("character", 0.7, "any_char", lambda token: token.shape == DELIMITER),
}
STYLES = frozenset(function.style for function in FUNCTIONS.values())


def common_type(first: str, second: str) -> str:
    """The lowest pattern function that covers both."""
    if {first, second} == {"any_word_in_capital", "any_phrase_in_capital"}:
        return "any_phrase_in_capital"
    return next(name for name in _ancestry(first) if name in _ancestry(second))


def _ancestry(name: str | None) -> list[str]:
    return [name, *_ancestry(FUNCTIONS[name].parent)] if name else []
