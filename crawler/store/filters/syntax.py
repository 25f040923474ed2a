"""A filter's text to its terms."""

import re
from dataclasses import dataclass

from learner.core.errors import UserError

MAX_LETTERS, MAX_VALUES = 4000, 200
WORDS = "text"  # The name under which a bare word searches.
_SPELLED = {"==": "=", "<>": "!=", "≠": "!=", "=<": "<=", "≤": "<=", "=>": ">=", "≥": ">="}
_OPERATOR = r"<=|>=|!=|==|<>|=<|=>|[=<>≠≤≥]"
_QUOTED = r"""["“„][^"“”]*["”“]|'[^']*'(?![^\s,])"""
# A comma parts two values, unless it groups digits.
_VALUE = rf"""{_QUOTED}|(?:[^\s,"“”„=<>≠≤≥!]|!(?!=)|(?<=\d),(?=(?:\d\d,)?\d{{3}}(?!\d)))+"""
_NEXT_TERM = rf"[^\s=<>!]+\s*(?:{_OPERATOR})"
_COMPARISON = re.compile(rf"(?P<name>\w[\w.-]*)(?P<spaced>\s+)?(?P<operator>{_OPERATOR})")
_VALUES = re.compile(rf"(?:{_VALUE})(?:,\s*(?!{_NEXT_TERM})(?:{_VALUE}))*,?")
_SPACE_BEFORE_VALUE = re.compile(rf"\s++(?!{_NEXT_TERM})")
_SPACE = re.compile(r"[\s,]*")


@dataclass(frozen=True)
class FilterTerm:
    """No `values` means "not stated". `text` is the term as typed, from character `place` on."""

    name: str
    operator: str
    values: tuple[str, ...]
    text: str
    place: int

    def mistake(self, problem: str) -> UserError:
        return _mistake(self.text, self.place, problem)


def parse(text: str) -> list[FilterTerm]:
    if len(text) > MAX_LETTERS:
        raise UserError(f"the filter has {len(text):,} characters; the limit is {MAX_LETTERS:,}")
    text = re.sub(r"[\0\ud800-\udfff]", " ", text)
    terms, at = [], _after(_SPACE, text, 0)
    while at < len(text):
        terms.append(_term(text, at))
        at = _after(_SPACE, text, at + len(terms[-1].text))
    if (count := sum(len(term.values) or 1 for term in terms)) > MAX_VALUES:
        raise UserError(f"the filter has {count} values; the limit is {MAX_VALUES}")
    return terms


def quoted(value: str) -> str:
    """The value as a filter takes it."""
    return value if re.fullmatch(r"[^\s,\"“”„'=<>≠≤≥!]+", value) else f'''"{re.sub('["“”]', " ", value)}"'''


def _term(text: str, start: int) -> FilterTerm:
    if comparison := _COMPARISON.match(text, start):
        name, at = comparison["name"], comparison.end()
        operator = _SPELLED.get(comparison["operator"], comparison["operator"])
        # "price= towbar" is two terms, while "price = 8000" and "price< 8000" are one.
        if comparison["spaced"] or operator not in ("=", "!="):
            at = _after(_SPACE_BEFORE_VALUE, text, at)
    else:
        is_negated = bool(re.match(r"-\S", text[start : start + 2]))
        name, operator, at = WORDS, "!=" if is_negated else "=", start + is_negated
    end = _after(_VALUES, text, at)
    if text[end : end + 1].strip() and not text[at:end].endswith(","):
        problem = "a quote is left open" if text[end] in '"“”„' else f"{text[end]} is out of place"
        raise _mistake(text[start:].split()[0], end, f"{problem}; a term is a word, or like price<8000")
    values = tuple(_unquoted(value) for value in re.findall(_VALUE, text[at:end]))
    return FilterTerm(name, operator, tuple(filter(None, values)), text[start:end], start)


def _unquoted(value: str) -> str:
    return value[1:-1].strip() if re.fullmatch(_QUOTED, value) else value


def _after(pattern: re.Pattern[str], text: str, at: int) -> int:
    return found.end() if (found := pattern.match(text, at)) else at


def _mistake(typed: str, place: int, problem: str) -> UserError:
    return UserError(f"in the filter at character {place + 1}, {typed}: {problem}")
