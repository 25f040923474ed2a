"""The forms in which two texts count as the same."""

import re
import unicodedata
from typing import Literal

from learner.core.numbers import Value, tidy

has_digit = re.compile(r"\d").search
has_alphanumeric = re.compile(r"[^\W_]").search
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))


def plain(value: Value, form: Literal["NFKD", "NFKC"] = "NFKD") -> str:
    """A text's letters and digits alone, without case. Accents go too, except in the `form` NFKC."""
    if not isinstance(value, str):
        return str(tidy(value))
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize(form, value).casefold())


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))
