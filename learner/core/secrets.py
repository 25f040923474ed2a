"""The secrets in a start URL. They go to their site, and all that is stored or logged has a stand-in for each."""

import re
from collections.abc import Iterator
from typing import AnyStr
from urllib.parse import quote, quote_plus, unquote

from learner.core.hashing import digest
from learner.core.urls import site_of, without_login

STAND_IN = "hidden-"
_PARAMETER = re.compile(r"(?<=[?&;])([^=&;?#]+)=([^&;#]+)")
_NAMES_A_SECRET = re.compile(r"(?i)token|secret|passw|pwd|credential|api.?key|^(?:jwt|pass|auth)$").search
_MAY_NAME_A_SECRET = re.compile(r"(?i)auth(?!or\b)|sess|signature|key$|^si[gd]$").search  # Or "sortKey=price".
_TOKEN = re.compile(r"(?=.*[A-Za-z])(?=.*[A-Za-z0-9]{12})[\w.~%=+-]{16,}").fullmatch
# No ad has such a word by chance, so it is hidden wherever it stands. Any other, only after its parameter's name.
_IS_UNMISTAKABLE = re.compile(r"(?=.*\d)(?=.*[A-Za-z]).{12,}|[^\W_]{20,}").fullmatch


class Secrets:
    """Those of one site."""

    def __init__(self, url: str = "") -> None:
        self._stand_ins: dict[str, str] = {}
        self._secrets: dict[str, str] = {}
        self.add_written(url)

    def add_written(self, url: str) -> None:
        """Two searches may differ in nothing else, so each value has its own stand-in."""
        for name, value in _parameters(url):
            if _is_named_secret(name, value) or (_TOKEN(value) and len(re.findall(r"\d+", value)) > 2):
                self.add(value, digest(value)[:6], name)

    def add(self, value: str, label: str, parameter: str = "") -> None:
        head = "" if _IS_UNMISTAKABLE(value) else f"{parameter}="
        if head != "=":
            self._secrets[stand_in := head + STAND_IN + label] = head + value
            spellings = (value, unquote(value), quote(unquote(value), safe=""), quote_plus(unquote(value)))
            self._stand_ins |= {head + each: stand_in for each in spellings}

    def hidden(self, text: AnyStr) -> AnyStr:
        if not self._stand_ins:
            return text
        if isinstance(text, bytes):
            return self.hidden(text.decode("latin-1")).encode("latin-1")
        return _replaced(text, self._stand_ins)

    def revealed(self, url: str) -> str:
        return _replaced(url, self._secrets) if self._secrets else url


def stored_url(url: str) -> str:
    """A start URL as the database knows it."""
    return Secrets(url).hidden(without_login(url))


def with_variables(url: str) -> str:
    """A variable stands for each secret, since knowledge bases are passed on. An opaque search id stays."""
    for name, value in _parameters(url):
        if _is_named_secret(name, value):
            variable = re.sub(r"\W", "_", f"framecrawl {site_of(url)} {name}", flags=re.ASCII).upper()
            url = _replaced(url, {f"{name}={value}": f"{name}=${{{variable}}}"})
    return url


def _parameters(url: str) -> Iterator[tuple[str, str]]:
    """Those whose values are written out."""
    return (pair for pair in _PARAMETER.findall(url) if "{" not in pair[1] and not pair[1].startswith(STAND_IN))


def _is_named_secret(name: str, value: str) -> bool:
    return bool(_NAMES_A_SECRET(name) or (_MAY_NAME_A_SECRET(name) and _IS_UNMISTAKABLE(value)))


def _replaced(text: str, by: dict[str, str]) -> str:
    """Whole words only, though one may follow an escape such as "%3D"."""
    if not (present := sorted((each for each in by if each in text), key=len, reverse=True)):
        return text
    words = "|".join(map(re.escape, present))
    return re.sub(rf"(?:(?<!\w)|(?<=%\w\w)|(?<=\\u\w{{4}}))(?:{words})(?![\w-])", lambda found: by[found[0]], text)
