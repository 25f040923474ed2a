"""A site's language, country and currency, and what they settle about its numbers. Babel is imported only at need."""

import re
from contextlib import suppress
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from learner.core.common import any_of, language, language_codes
from learner.core.errors import UserError
from learner.core.numbers import tidy, unmistakable
from learner.core.tokens import key_of

ENGLISH = "en"
_ALIASES = {"nb": "no", "nn": "no", "ua": "uk"}
_UNIT_NAMES = {"km": "length-kilometer", "m2": "area-square-meter"}
_LENGTHS: tuple[Literal["short", "long"], ...] = ("short", "long")
_THOUSANDTHS = language(ENGLISH)["in_thousandths"]
_IN_THOUSANDTHS = re.compile(rf"(?<![A-Za-z]){any_of(_THOUSANDTHS)}\b").search
_NAME = re.compile(r"(?P<language>[a-z]{2,3})?(?:[-_](?P<country>[a-z]{2})?(?:[-_](?P<currency>[a-z]{3}))?)?", re.I)


class Locale(NamedTuple):
    """Any part may be unknown. `currency` is set where the site is known to give a bare price in it."""

    language: str = ""
    country: str = ""
    currency: str = ""

    def __str__(self) -> str:
        return "_".join(self).rstrip("_")

    @property
    def languages(self) -> tuple[str, ...]:
        """Those whose words are looked for. Markup is in English on any site."""
        if self.language not in language_codes():
            return tuple(dict.fromkeys([ENGLISH, *language_codes(), self.language or ENGLISH]))
        return tuple(dict.fromkeys([ENGLISH, self.language]))

    @property
    def bare_units(self) -> list[str]:
        """Those that go without saying. In English, none does."""
        if self.language in ("", ENGLISH):
            return []
        return list(language(self.language).get("bare_units") or language(ENGLISH)["bare_units"])

    @property
    def scale_keys(self) -> list[str]:
        return list(map(key_of, _scales(self.language)[0]))

    def settled(self, sign: str) -> str:
        """The ISO 4217 code that a sign means here, else the sign."""
        return _settled(self, sign)

    def with_plain_numbers(self, text: str) -> str:
        """The text with "1,2 млн" as "1200000", and with a dinar's three decimals told from thousands."""
        text = _scales(self.language)[1].sub(self._multiplied, text)
        if _IN_THOUSANDTHS(text) or self.currency in _THOUSANDTHS:
            text = _thousandths(self).sub(
                lambda found: as_decimal(float(re.sub(r"\D", "", found[1]) + f".{found[2]}")), text
            )
        return text

    def _multiplied(self, found: re.Match[str]) -> str:
        """A range's lower end has the upper one's scale. In "1 Cr 20 Lakh", the two add up."""
        scales = _scales(self.language)[0]
        factor, _, unit = scales[found["scale"].lower()].partition(" ")
        low, high = (self._number(found[end] or "0") * int(factor) for end in ("low", "number"))
        if found["rest"]:
            lesser, _, unit = scales[found["lesser"].lower()].partition(" ")
            if int(lesser) >= int(factor):
                return found[0]
            high += self._number(found["rest"]) * int(lesser)
        return f"{as_decimal(low)} - " * bool(found["low"]) + f"{as_decimal(high)} {unit}"

    def _number(self, digits: str) -> float:
        """Before three digits, only the locale tells a decimal mark from one that groups."""
        *groups, last = re.split(r"[\s.,]", digits)
        is_decimal = bool(groups) and (len(last) != 3 or digits[-4] == _decimal_mark(self))
        return float("".join(groups) + "." * is_decimal + last)


@lru_cache(maxsize=1024)
def parse_locale(name: str) -> Locale:
    """From "de", "de_AT", "de-AT" or "de_AT_EUR"."""
    if not (parts := _NAME.fullmatch(name.strip())):
        raise UserError(f'{name!r} is no locale: write a language and a country, such as "de_AT"')
    spoken, country = (parts["language"] or "").lower(), (parts["country"] or "").upper()
    return Locale(_ALIASES.get(spoken, spoken), country, (parts["currency"] or "").upper())


@cache
def currency_of(country: str) -> str:
    if not country:
        return ""
    from babel.numbers import get_territory_currencies

    return next(iter(get_territory_currencies(country)), "")


@cache
def standard_measures(code: str) -> dict[str, dict[str, list[str]]]:
    """For a language without a folder, Unicode's spellings of our units and of its main country's currency."""
    from babel import Locale as BabelLocale
    from babel import UnknownLocaleError
    from babel.units import format_unit

    try:
        locale = BabelLocale.parse(f"{code}_ZZ")
    except (UnknownLocaleError, ValueError):
        return {}
    forms = [(number, length) for number in (1, 3, 100) for length in _LENGTHS]
    units = {
        unit: sorted(
            {re.sub(r"\d+(?!$)|^\d+", "", format_unit(n, name, length, locale=locale)).strip() for n, length in forms}
        )
        for unit, name in _UNIT_NAMES.items()
    }
    money = currency_of(locale.territory or "")
    return {"unit": units, "currency": {money: [locale.currency_symbols.get(money, money)]} if money else {}}


def is_code(currency: str) -> bool:
    return bool(re.fullmatch("[A-Z]{3}", currency))


def as_decimal(number: float) -> str:
    """Never with exactly three decimals, which would read as thousands."""
    return unmistakable(f"{tidy(number):f}".rstrip("0").rstrip("."))


@lru_cache(maxsize=1024)
def _settled(locale: Locale, sign: str) -> str:
    if is_code(sign):
        return sign
    for own in (locale.currency, currency_of(locale.country)):
        if own and sign.casefold() in signs_of(own):
            return own
    words = language(ENGLISH)
    return str((words["signs"] | (words["foreign_signs"] if locale.currency or locale.country else {})).get(sign, sign))


@cache
def signs_of(currency: str) -> set[str]:
    """How an ISO 4217 currency is written at home and in English, in lower case."""
    if not is_code(currency):
        return set()
    from babel import Locale as BabelLocale
    from babel import UnknownLocaleError

    signs = {BabelLocale(ENGLISH).currency_symbols.get(currency, currency).casefold()}
    for spoken in ("und", ENGLISH):
        try:  # A national currency's code opens with its country's.
            sign = BabelLocale.parse(f"{spoken}_{currency[:2]}").currency_symbols.get(currency, "")
        except (UnknownLocaleError, ValueError):
            continue
        signs.add(sign.casefold().rstrip(".").replace("￥", "¥"))
    rupees = {"rs"} if "₹" in signs else set()
    return (signs | rupees | set(re.findall(r"[$£¥]", "".join(signs)))) - {""}


@cache
def _scales(code: str) -> tuple[dict[str, str], re.Pattern[str]]:
    scales: dict[str, str] = language(ENGLISH)["scales"] | language(code).get("scales", {})
    # A word may follow at once only in a script without spaces.
    words = any_of(sorted(map(re.escape, scales), key=len, reverse=True)) + r"(?:(?<=[\u3040-\ud7af])|(?![^\W\d_]))"
    number = r"(?<![\d.,])(?:\d{1,3}(?:[\s.,]\d{3})+(?:[.,]\d\d?)?|\d+(?:[.,]\d+)?)"
    return scales, re.compile(
        rf"(?:(?P<low>{number}) ?[-–~～] ?)?(?P<number>{number})\s?(?P<scale>{words})\.?"
        rf"(?: ?(?P<rest>{number})\s?(?P<lesser>{words})\.?)?",
        re.IGNORECASE,
    )


@cache
def _decimal_mark(locale: Locale) -> str:
    from babel import UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    spoken = locale.language or ENGLISH
    for name in (f"{spoken}_{locale.country}".rstrip("_"), spoken):
        with suppress(UnknownLocaleError, ValueError):
            return get_decimal_symbol(name)
    return "."


@cache
def _thousandths(locale: Locale) -> re.Pattern[str]:
    mark = re.escape(_decimal_mark(locale))
    return re.compile(rf"(?<![\d.,])(\d+(?:(?!{mark})[\s.,]\d{{3}})*){mark}(\d{{3}})(?![\d.,]\d|\d)")


@cache
def languages_of(country: str) -> tuple[str, ...]:
    from babel.languages import get_official_languages

    return tuple(parse_locale(code[:2]).language for code in get_official_languages(country, de_facto=True))
