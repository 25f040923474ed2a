"""The typed value of a text that is known to belong to a field, such as a table cell."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from learner.core.abbreviations import is_child, root
from learner.core.common import FUNCTION_WORDS, NEGATORS, english, language, language_codes, wording
from learner.core.fields import NO, YES, Field, Source, Unit
from learner.core.folding import has_alphanumeric
from learner.core.numbers import Number, Value
from learner.core.tokens import BREAK, DIGITS, JOINERS, UPPER, Token, is_currency, key_of, key_parts, tokenise

MAX_NAME_PARTS = 4  # Tokens in the longest dictionary entry that is looked for inside a cell.
RANGE_WIDTH = 5
DASHES = frozenset("-‐–—−~")
_SQUARES = frozenset({"m2", "м2", "ft2", "cm3"})
PLACEHOLDERS = english("placeholders") | {""}
PER = english("per") | {"/"}
_SQUARE = re.compile(wording("square")).match
_DATE = re.compile(
    r"\D*(?:\d\d? ?[/.-] ?){1,2}((?:19|20)\d\d)\D*|((?:19|20)\d\d)[/-]\d\d?(?:[/-]\d\d?(?:T.*)?)?"
).fullmatch
_NEGATIVE = re.compile(r"(?:[-−–][$€£¥]?|[$€£¥] ?[-−])[0-9]").match
_NO_PLACEHOLDER = re.compile(r"\d|[^\W_].{23}").search


class Amount(NamedTuple):
    """A lone number is a `low`. `marks` are what stands beside it, by kind."""

    low: Number | None
    high: Number | None
    marks: dict[str, str]

    @property
    def measures(self) -> dict[str, str]:
        return {kind: name for kind, name in self.marks.items() if kind != "mark"}

    def end_for(self, field: Field) -> Number | None:
        return self.high if field.lower_end and self.high is not None else self.low


def is_placeholder(text: str) -> bool:
    return not has_alphanumeric(text) or key_of(text) in PLACEHOLDERS


def read_cell(
    field: Field, text: str, frame: str = "", known: Mapping[str, str] | None = None, source: Source = Source.CARD
) -> Unit | None:
    """None where the cell states no single value. `known` gives the canonical form of a learned choice, by key.

    Of a range, a field takes the lower end, and its `_max` field the upper.
    """
    text = " ".join(text.split())
    if field.type == "text" and not field.choices and _NO_PLACEHOLDER(text):
        # Titles and codes seldom recur, so tokenising them would only fill the tokeniser's caches.
        return Unit(text, text, frame, 1.0, source=source)
    key = key_of(text)
    if key not in field.value_of and is_placeholder(text):
        return None
    measures: dict[str, str] = {}
    value: Value | None
    if field.type == "number":
        found = amount_in(field, text)
        value, measures = (found.end_for(field), found.measures) if found else (_choice(field, text), {})
    elif field.choices:
        value = _choice(field, text.replace("_", " "))
    elif field.type == "choice":
        value = field.value_of.get(key) or (known or {}).get(key, text)
    else:
        value = text
    return None if value is None else Unit(value, text, frame, 1.0, None, measures, source)


def marks_beside(field: Field, tokens: list[Token], at: int) -> dict[str, str]:
    """The currency, period, unit or mark that stands directly before or after the number at `at`."""
    found: dict[str, str] = {}
    after = [token.key for token in tokens[at + 1 : at + 7]]
    no_cents = len(after) > 1 and after[0] in ".,:" and after[1] in JOINERS  # As in "12.500,- €".
    after = [key for key in after[no_cents:] if key not in JOINERS and key != "+"]
    while after:
        size = next((n for n in range(len(after), 0, -1) if "".join(after[:n]) in field.measure_of), 0)
        if not size:
            break
        found.setdefault(*field.measure_of["".join(after[:size])])
        after = after[size:]
    if not field.currency:
        return found
    before = [token for token in tokens[max(0, at - 3) : at] if token.key not in JOINERS]
    keys = [token.key for token in before]
    # "R$" and "US $" are one sign, but "Model S $" is not.
    is_split = len(before) > 1 and (before[-1].glued or len(keys[-2]) > 1)
    signs = ["".join(keys[-size:]) for size in ((3, 2, 1) if is_split else (1,))]
    if sign := next((sign for sign in signs if field.measure_of.get(sign, ("",))[0] == "currency"), None):
        # A code after the number says which dollar it is.
        if not (is_currency(sign) and found.get("currency", "").isalpha()):
            found["currency"] = field.measure_of[sign][1]
    elif signs := [key for key in keys[-1:] + after[:1] if is_currency(key)]:
        found.setdefault("currency", signs[0])
    return found


def amount_in(field: Field, text: str) -> Amount | None:
    """The one number or range that the text states. One with a mark of the field's goes before any without."""
    if not field.measures and (dated := _DATE(text)):
        return Amount(int(dated[1] or dated[2]), None, {})
    tokens = tokenise(text)
    found = list(_amounts(field, tokens))
    plain = [each for each, token in found if token.shape == DIGITS or len(tokens) == 1]
    if not (amounts := [each for each, _ in found if each.marks] or plain):
        return None
    first = amounts[0]
    if any(other[:2] != first[:2] and other.marks == first.marks for other in amounts):
        return Amount(None, None, {})
    if first.low and first.high is None and first is found[0][0] and _NEGATIVE(text):
        return first._replace(low=-first.low)
    # Sites write 0 where the seller gave no price.
    return first._replace(low=first.low or None) if field.currency else first


def _amounts(field: Field, tokens: list[Token]) -> Iterator[tuple[Amount, Token]]:
    # In "3 + 1" the second number is an extra, not a rival. In "m2" it is a part of the unit.
    places = [
        at
        for at, token in enumerate(tokens)
        if token.number is not None
        and not (at and (tokens[at - 1].key == "+" or (token.glued and tokens[at - 1].key + token.key in _SQUARES)))
    ]
    upper = -1
    for at, following in zip(places, [*places[1:], 0], strict=False):
        if at <= upper or (tokens[at + 1 : at + 2] and tokens[at + 1].key == "%" and "%" not in field.measure_of):
            continue
        low, high, marks = tokens[at].number, None, marks_beside(field, tokens, at)
        if following and (ends := _range(field, tokens, at, following)):
            upper, (low, high) = following, ends
            marks = marks_beside(field, tokens, following) | marks
        elif field.unit and not marks and (last := _end_of_series(tokens, at)) > at:
            upper, marks = last, marks_beside(field, tokens, last)
        elif field.currency and _word_before(field, tokens, at) in _range_words("up_to"):
            low, high = None, low
        if field.currency:
            is_other = _is_other_rate(field, tokens, max(at, upper))
        else:
            # Money is no measure, nor is a price for each unit.
            near = [token.key for token in tokens[max(0, at - 1) : at + 2]]
            is_other = bool(field.unit) and any(map(is_currency, near)) and (not marks or near[-1] == "/")
        if not is_other:
            yield Amount(low, high, marks), tokens[at]


def _range(field: Field, tokens: list[Token], start: int, end: int) -> tuple[Number, Number] | None:
    """ "300.000 - 400.000 €" or "50 to 70k". In "$1200 - 2br" the numbers are too far apart to be one."""
    between = [t.key for t in tokens[start + 1 : end] if not is_currency(t.key) and t.key not in ",./"]
    links = [key for key in between if joins_range(key)]
    rest = [key for key in between if key not in links and key not in field.measure_of and len(key) > 2]
    low, high = tokens[start].number or 0, tokens[end].number or 0
    if not links or rest or not field.measure_of or tokens[start].shape != DIGITS:
        return None
    if tokens[end].text[-1].isalpha() and tokens[start].text[-1].isdigit():
        low = next((low * scale for scale in (1000, 1000**2) if low * scale <= high < RANGE_WIDTH * low * scale), low)
    return (low, high) if low <= high <= RANGE_WIDTH * low else None


def _end_of_series(tokens: list[Token], at: int) -> int:
    """In "45/30/9 m²" and "127 + 15 m²" the first is the main figure, and the unit is that of all."""
    while at + 2 < len(tokens) and tokens[at + 1].key in "/+" and tokens[at + 2].shape == DIGITS:
        at += 2
    return at


def _word_before(field: Field, tokens: list[Token], at: int) -> str:
    keys = (token.key for token in reversed(tokens[max(0, at - 3) : at]))
    return next((key for key in keys if not is_currency(key) and key not in field.measure_of), "")


@cache
def _range_words(kind: str) -> frozenset[str]:
    return frozenset(word for code in language_codes() for word in language(code).get("ranges", {}).get(kind, ()))


def joins_range(text: str) -> bool:
    return text in DASHES or key_of(text) in _range_words("between")


def _is_other_rate(field: Field, tokens: list[Token], at: int) -> bool:
    """Money for each of something that is none of the field's periods: "4.651 €/m²", or a car's "$240/mo"."""
    after = [token.key for token in tokens[at + 1 : at + 5] if not is_currency(token.key)]
    after = after[1:] if after and field.measure_of.get(after[0], ("",))[0] == "currency" else after
    if after and after[0] in _periods() and not any(map(str.isalnum, after[1:])):  # "199 € monthly"
        after = ["/", *after]
    if len(after) < 2 or after[0] not in PER or not after[1].isalpha():
        return False
    # A field with periods may meet one in another language, but an area is no period.
    is_other = not field.period or after[2:3] == ["2"] or bool(_SQUARE(after[1]))
    is_other = is_other or (after[1] in _periods() and _periods()[after[1]] not in field.period)
    return is_other and after[1] not in field.measure_of


def period_named(text: str) -> str | None:
    return _periods().get(key_of(text))


@cache
def _periods() -> dict[str, str]:
    tables = (language(code).get("measures", {}).get("period", {}) for code in language_codes())
    return {key_of(text): period for each in tables for period, texts in each.items() for text in texts}


def opens_with_period(text: str) -> bool:
    """In any language: "per month (PCP)", or "/ Monat"."""
    return not _periods().keys().isdisjoint(accumulate(key_parts(text)[:3]))


def _choice(field: Field, text: str) -> Value | None:
    """The one dictionary value that the cell is, holds or abbreviates."""
    key, values = key_of(text), values_spelled(field, text)
    if not values and len(key) > 2 and not field.is_flag:
        values = {v for known, v in field.value_of.items() if root(known) == root(key)}
        values = values or {v for name in field.choices if is_child(key, v := name)}
    # Two together may be a third, as electric and petrol are a hybrid.
    return values.pop() if len(values) == 1 else field.value_of.get(key_of(" ".join(sorted(map(str, values)))))


def values_spelled(field: Field, text: str) -> set[Value]:
    """The dictionary values that the cell is or holds, letter for letter."""
    key = key_of(text)
    return {field.value_of[key]} if key in field.value_of else set(_values_inside(field, text))


def _values_inside(field: Field, text: str) -> Iterator[Value]:
    tokens = [token for token in tokenise(text) if token.key not in JOINERS and token.shape != BREAK]
    keys = [token.key for token in tokens]
    at = 0
    while at < len(keys):
        size, key = 0, ""
        for length, run in enumerate(accumulate(keys[at : at + MAX_NAME_PARTS]), 1):
            if run in field.value_of:
                size, key = length, run
        if size == 1 and key in FUNCTION_WORDS and tokens[at].shape != UPPER:
            size = 0  # "AT" and "a/t" may be values, but "at" in a phrase is not.
        if size and key not in field.choices.keys() & {YES, NO} and not (at and keys[at - 1] in NEGATORS):
            yield field.value_of[key]
        at += size or 1
