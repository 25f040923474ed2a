"""A value as the user typed it. Unlike a site's cell, all of it must be understood, or the user is asked."""

import re
from collections.abc import Sequence
from dataclasses import replace

from crawler.store.display import amount
from crawler.store.filters.measures import factor
from learner.core.cells import PER, period_named, read_cell
from learner.core.common import MULTIPLIERS, NEGATORS
from learner.core.errors import UserError
from learner.core.fields import NO, YES, Field, Source, Unit
from learner.core.locales import Locale
from learner.core.numbers import Number, full_year, tidy
from learner.core.tokens import DIGITS, JOINERS, Token, is_currency, join, tokenise
from learner.frames.ranges import CALENDAR, Range, is_calendar
from learner.kb.model import Knowledge

FRAME = "corrected"
MAX_TYPED = 2000
_FILLERS = JOINERS | PER | {",", "+"}


class UnclearError(UserError):
    """`offers` are plain spellings of what the user may have meant."""

    def __init__(self, message: str, offers: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.offers = list(offers)


def read_typed(field: Field, typed: str, knowledge: Knowledge, locale: Locale) -> Unit:
    if len(typed) > MAX_TYPED:
        raise UnclearError(f"A value has at most {MAX_TYPED:,} characters.")
    field, tokens = field.in_languages(locale.languages), tokenise(typed)
    if field.type == "number" and any(token.shape == DIGITS for token in tokens):
        return _amount(field, typed, knowledge.ranges.get(field.name), locale)
    if field.is_flag and tokens[0].key in NEGATORS and (denied := read_cell(field, join(tokens[1:]))):
        return Unit(NO if denied.value == YES else YES, typed, FRAME, 1.0, source=Source.CORRECTION)
    if unit := read_cell(field, typed, FRAME, knowledge.values.get(field.name)):
        return replace(unit, source=Source.CORRECTION)
    raise UnclearError(f"“{typed}” is not {_expected(field)}.")


def shown_unit(field: Field, unit: Unit) -> str:
    """As the page shows the value once it is stored."""
    return amount(unit.value, dict.fromkeys(field.measures) | unit.measures)


def _expected(field: Field) -> str:
    if field.choices:
        return f"one of {', '.join(field.choices)}"
    return "one number" if field.type == "number" else "a value; leave it empty if the ad states none"


def _amount(field: Field, typed: str, usual: Range | None, locale: Locale) -> Unit:
    tokens = tokenise(typed)
    at = next(at for at, token in enumerate(tokens) if token.shape == DIGITS)
    number, (measures, unknown) = tokens[at].number, _measures(field, tokens[:at] + tokens[at + 1 :])

    def offer(number: Number, **more: str) -> str:
        return shown_unit(field, Unit(number, typed, FRAME, 1.0, measures=measures | more))

    if "currency" in measures:
        measures["currency"] = locale.settled(measures["currency"])
    if number is None or any(token.shape == DIGITS for token in unknown):
        digits = re.sub(r"\D", "", typed)
        is_misgrouped = number is not None and re.fullmatch(r"\D*\d{1,6}[.,']\d{1,6}\D*", typed)
        raise UnclearError(f"“{typed}” is not one number.", [offer(int(digits))] if is_misgrouped else [])
    if signs := [token for token in tokens[:at] if token.key in "-–−"]:
        if not usual or usual.low >= 0:
            raise UnclearError(f"“{typed}” has a minus sign.", [offer(number)])
        number, unknown = -number, [token for token in unknown if token not in signs]
    if unknown:
        # A period that the field lacks, such as a rent's year, is offered in those that it has.
        named = period_named(join(unknown)) or join(unknown).lower()
        sizes = {period: factor("period", named, period) or 1 for period in field.period if "period" not in measures}
        periods = [offer(tidy(round(number * size, 2)), period=period) for period, size in sizes.items()]
        raise UnclearError(
            f"“{join(unknown)}” is no {' or '.join(field.measures) or 'word'} that {field.name} has.",
            [*periods, offer(number)],
        )
    if usual and is_calendar(usual.low, usual.high):
        number = _year(typed, number)
    elif usual and _may_be_thousands(number, tokens[at + 1 :], measures, usual):
        raise UnclearError(f"“{typed}” can be read two ways.", [offer(1000 * number), offer(number)])
    return Unit(number, typed, FRAME, 1.0, measures=measures, source=Source.CORRECTION)


def _measures(field: Field, tokens: list[Token]) -> tuple[dict[str, str], list[Token]]:
    """The currency, period and unit that the tokens name, and the tokens that name nothing, or a second one."""
    from babel.numbers import is_currency as is_currency_code

    found, unknown, at = dict[str, str](), list[Token](), 0
    while at < len(tokens):
        keys = {end: "".join(t.key for t in tokens[at:end] if t.key not in JOINERS) for end in range(at + 1, at + 6)}
        end = max((end for end, key in keys.items() if key in field.measure_of), default=at + 1)
        kind, name = field.measure_of.get(keys[end], ("", ""))
        if not kind and field.currency and (is_currency(code := tokens[at].text.upper()) or is_currency_code(code)):
            kind, name = "currency", code
        if kind == "currency" and kind in found and _names_one_currency(found[kind], name):
            found[kind] = max(name, found[kind], key=len)
        elif kind != "mark" and (found.setdefault(kind, name) != name if kind else tokens[at].key not in _FILLERS):
            unknown += tokens[at:end]
        at = end
    return found, unknown


def _names_one_currency(one: str, other: str) -> bool:
    """As in "CAD $": a code, and a sign that several currencies share."""
    sign, code = sorted((one, other), key=len)
    return is_currency(sign) and code.isalpha() and Locale().settled(sign) == sign


def _year(typed: str, number: Number) -> Number:
    year = full_year(number) if number < 100 else number
    if not is_calendar(year, year):
        raise UnclearError(f"“{typed}” is no year from {CALENDAR[0]} to {CALENDAR[1]}.")
    return year


def _may_be_thousands(number: Number, after: list[Token], measures: dict[str, str], usual: Range) -> bool:
    """The "k" of "140ks" may be a unit's first letter, or stand for thousands."""
    is_short_form = bool(after) and after[0].key != measures.get("unit", after[0].key)
    return is_short_form and MULTIPLIERS.get(after[0].key[0]) == 1000 and 0 < 1000 * number <= usual.high
