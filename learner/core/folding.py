"""The forms in which two texts count as the same."""

import re
import unicodedata
from typing import Literal

from learner.core.numbers import Value, tidy

has_digit = re.compile(r"\d").search
has_alphanumeric = re.compile(r"[^\W_]").search
NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
# Chinese and Japanese, which have no spaces between words.
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_ASCII_MARKS = bytes(code for code in range(128) if not chr(code).isalnum())
_AS_SPACES = bytes.maketrans(_ASCII_MARKS, b" " * len(_ASCII_MARKS))
_OTHER_MARKS = re.compile(r"[^\x00-\x7f\w]")


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def plain(value: Value, form: Literal["NFKD", "NFKC"] = "NFKD") -> str:
    """A text's letters and digits alone, without case. Accents go too, except in the `form` NFKC."""
    if not isinstance(value, str):
        return str(tidy(value))
    if value.isascii():
        return value.lower().encode().translate(None, _ASCII_MARKS).decode()
    return NOT_ALPHANUMERIC.sub("", unicodedata.normalize(form, value).casefold())


def words_of(text: str) -> list[str]:
    return runs_of_letters(fold(text))


def runs_of_letters(text: str) -> list[str]:
    """And of digits. A table for the common marks is several times faster than a pattern for all."""
    text = text.encode(errors="replace").translate(_AS_SPACES).decode()
    return (text if text.isascii() else _OTHER_MARKS.sub(" ", text)).split()
