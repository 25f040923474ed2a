"""The typed value of a text that is known to belong to a field, such as a table cell."""

import re
from collections.abc import Iterator, Mapping

from learner.core.abbreviations import is_child, root
from learner.core.common import FUNCTION_WORDS, NEGATORS, english, wording
from learner.core.fields import NO, YES, Field, Source, Unit
from learner.core.numbers import Value
from learner.core.tokens import BREAK, DIGITS, JOINERS, UPPER, Token, is_currency, key_of, tokenise

MAX_NAME_PARTS = 4  # Tokens in the longest dictionary entry that is looked for inside a cell.
RANGE_WIDTH = 5
PLACEHOLDERS = english("placeholders") | {""}
PER = english("per") | {"/"}
_SQUARE = re.compile(wording("square")).match
_MONTH_AND_YEAR = re.compile(r"\D*(?:0?[1-9]|1[0-2]) ?[/.-] ?((?:19|20)\d\d)\D*").fullmatch
_ALPHANUMERIC = re.compile(r"[^\W_]").search


def is_placeholder(text: str) -> bool:
    return not _ALPHANUMERIC(text) or key_of(text) in PLACEHOLDERS


def read_cell(
    field: Field, text: str, frame: str = "", known: Mapping[str, str] | None = None, source: Source = Source.CARD
) -> Unit | None:
    """None where the cell states no single value. `known` gives the canonical form of a learned choice, by key."""
    text = " ".join(text.split())
    key = key_of(text)
    if key not in field.value_of and is_placeholder(text):
        return None
    measures: dict[str, str] = {}
    value: Value | None
    if field.type == "number":
        value, measures = _amount(field, text)
    elif field.choices:
        value = _choice(field, text)
    elif field.type == "choice":
        value = field.value_of.get(key) or (known or {}).get(key, text)
    else:
        value = text
    return None if value is None else Unit(value, text, frame, 1.0, None, measures, source)


def marks_beside(field: Field, tokens: list[Token], at: int) -> dict[str, str]:
    """The currency, period, unit or mark that stands directly before or after the number at `at`."""
    found: dict[str, str] = {}
    after = [token.key for token in tokens[at + 1 : at + 6]]
    no_cents = len(after) > 1 and after[0] in ".," and after[1] in JOINERS  # As in "12.500,- €".
    after = [key for key in after[no_cents:] if key not in JOINERS and key != "+"]
    before = [token.key for token in tokens[max(0, at - 2) : at] if token.key not in JOINERS]
    while after:
        size = next((n for n in range(len(after), 0, -1) if "".join(after[:n]) in field.measure_of), 0)
        if not size:
            break
        found.setdefault(*field.measure_of["".join(after[:size])])
        after = after[size:]
    if before and field.measure_of.get(before[-1], ("",))[0] == "currency":
        found["currency"] = field.measure_of[before[-1]][1]
    elif field.currency and (signs := [key for key in before[-1:] + after[:1] if is_currency(key)]):
        found.setdefault("currency", signs[0])
    return found


def _amount(field: Field, text: str) -> tuple[Value | None, dict[str, str]]:
    if not field.measure_of and (dated := _MONTH_AND_YEAR(text)):
        return int(dated[1]), {}
    tokens = tokenise(text)
    # In "3 + 1" the second number is an extra, not a rival.
    places = [i for i, t in enumerate(tokens) if t.number is not None and (not i or tokens[i - 1].key != "+")]
    places = [
        at for at in places if not (field.currency and (_is_other_rate(field, tokens, at) or _in_range(tokens, at)))
    ]
    readings = [(tokens[at].number, marks_beside(field, tokens, at)) for at in places]
    in_digits = [reading for reading, at in zip(readings, places, strict=True) if tokens[at].shape == DIGITS]
    readings = [reading for reading in readings if reading[1]] or (readings if len(tokens) == 1 else in_digits)
    if not readings:
        return _choice(field, text), {}
    number, marks = readings[0]
    if any(other != number and other_marks == marks for other, other_marks in readings) or (
        field.currency and not number  # Sites write 0 where the seller gave no price.
    ):
        return None, {}
    return number, {kind: name for kind, name in marks.items() if kind != "mark"}


def _in_range(tokens: list[Token], at: int) -> bool:
    """Either end of "300.000 - 400.000 €". In "$1200 - 2br" the numbers are too far apart to be one."""
    number = tokens[at].number or 0
    across = (at + 2 * step for step in (-1, 1) if 0 <= at + 2 * step < len(tokens) and tokens[at + step].key in "-–")
    return any(number / RANGE_WIDTH < (tokens[other].number or 0) < number * RANGE_WIDTH for other in across)


def _is_other_rate(field: Field, tokens: list[Token], at: int) -> bool:
    """Money for each of something that is none of the field's periods: "4.651 €/m²", or a car's "$240/mo"."""
    after = [token.key for token in tokens[at + 1 : at + 5] if not is_currency(token.key)]
    after = after[1:] if after and field.measure_of.get(after[0], ("",))[0] == "currency" else after
    if len(after) < 2 or after[0] not in PER or not after[1].isalpha():
        return False
    # A field with periods may meet one in another language, but an area is no period.
    return after[1] not in field.measure_of and (not field.period or after[2:3] == ["2"] or bool(_SQUARE(after[1])))


def _choice(field: Field, text: str) -> Value | None:
    """The one dictionary value that the cell is, holds or abbreviates."""
    key, values = key_of(text), values_spelled(field, text)
    if not values and len(key) > 2 and not field.is_flag:
        values = {v for known, v in field.value_of.items() if root(known) == root(key)}
        values = values or {v for name in field.choices if is_child(key, v := name)}
    return values.pop() if len(values) == 1 else None


def values_spelled(field: Field, text: str) -> set[Value]:
    """The dictionary values that the cell is or holds, letter for letter."""
    key = key_of(text)
    return {field.value_of[key]} if key in field.value_of else set(_values_inside(field, text))


def _values_inside(field: Field, text: str) -> Iterator[Value]:
    tokens = [token for token in tokenise(text) if token.key not in JOINERS and token.shape != BREAK]
    keys = [token.key for token in tokens]
    at = 0
    while at < len(keys):
        size = next((n for n in range(MAX_NAME_PARTS, 0, -1) if "".join(keys[at : at + n]) in field.value_of), 0)
        key = "".join(keys[at : at + size])
        if size == 1 and key in FUNCTION_WORDS and tokens[at].shape != UPPER:
            size = 0  # "AT" and "a/t" may be values, but "at" in a phrase is not.
        if size and key not in field.choices.keys() & {YES, NO} and not (at and keys[at - 1] in NEGATORS):
            yield field.value_of[key]
        at += size or 1
