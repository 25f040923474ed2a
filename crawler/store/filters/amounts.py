"""A number in a filter, with the currency, period or unit typed beside it."""

import re

from crawler.store.filters.measures import unit_sizes
from crawler.store.filters.syntax import FilterTerm
from crawler.store.layout import StoredField
from learner.core.common import english
from learner.core.fields import Field
from learner.core.folding import fold
from learner.core.locales import signs_of
from learner.core.numbers import NUMBER, Number, read_number
from learner.core.tokens import is_currency, key_of

_DIGITS = re.compile(r"\d(?:[\d.,'’ ]*\d)?")
_NUMBER = re.compile(NUMBER)


def read_amount(
    term: FilterTerm, text: str, field: Field, stored: StoredField, used: dict[str, list[str]]
) -> tuple[Number, dict[str, str]]:
    """`used` gives the measures that the rows have, by kind."""
    if isinstance(named := field.value_of.get(key_of(text)), int | float):
        return named, {}
    if not (digits := _DIGITS.search(text)):
        raise term.mistake(f"{field.name} takes a number, not {text!r}")
    before, multiplied = text[: digits.start()].strip(), _NUMBER.match(text, digits.start())
    # In "12m" and "80kw" the letter may open a unit, and multiply nothing.
    for end in (digits.end(), digits.end() + 1, multiplied.end() if multiplied else digits.end()):
        number = read_number(text[digits.start() : end]) if _NUMBER.fullmatch(text, digits.start(), end) else None
        signed = _measures(before.strip("-"), field, stored, used)
        trailing = _measures(text[end:], field, stored, used)
        if number is not None and signed is not None and trailing is not None:
            return -number if "-" in before else number, signed | trailing
    known = [name for kind in stored.measures for name in used[kind] or field.measures.get(kind, {})]
    hint = f"a number, alone or with one of {', '.join(known)}" if known else "a plain number"
    raise term.mistake(f"cannot read {text!r}; {field.name} takes {hint}")


def _measures(text: str, field: Field, stored: StoredField, used: dict[str, list[str]]) -> dict[str, str] | None:
    """None unless the whole text names measures, as "€/month" does."""
    if not (text := text.strip(" /")):
        return {}
    for end in range(len(text), 0, -1):
        found = next(({kind: name} for kind in stored.measures if (name := _name(text[:end], kind, field, used))), None)
        if found and (rest := _measures(text[end:], field, stored, used)) is not None and not rest.keys() & found:
            return found | rest
    return None


def _name(word: str, kind: str, field: Field, used: dict[str, list[str]]) -> str | None:
    lower = word.casefold()
    if same := [name for name in used[kind] if name.casefold() == lower]:
        return same[0]
    if kind == "currency" and len(word) == 3 and word.isalpha():
        from babel.numbers import is_currency as is_listed

        if is_listed(word.upper()):
            return word.upper()
    if kind == "currency" and (is_currency(word) or any(lower in signs_of(code) for code in used[kind])):
        return word
    if (known := field.measure_of.get(key_of(word))) and known[0] == kind:
        return known[1]
    name = "".join(part for part in fold(word).split() if part not in english("per"))
    own = {each.casefold() for each in (*used[kind], *field.measures.get(kind, {}))}
    is_convertible = any(name in sizes and (kind == "period" or own & sizes.keys()) for sizes in unit_sizes(kind))
    return name if kind != "currency" and is_convertible else None
