"""A site's language, country and currency, and what they settle about its numbers. Babel is imported only at need."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from learner.core.common import any_of, language, language_codes
from learner.core.errors import UserError
from learner.core.numbers import tidy

ENGLISH = "en"
_ALIASES = {"nb": "no", "nn": "no", "ua": "uk"}
_NAME = re.compile(r"(?P<language>[a-z]{2,3})?(?:[-_](?P<country>[a-z]{2})?(?:[-_](?P<currency>[a-z]{3}))?)?", re.I)


class Locale(NamedTuple):
    """Any part may be unknown. `currency` is the one in which the site gives a price that names none."""

    language: str = ""
    country: str = ""
    currency: str = ""

    def __str__(self) -> str:
        return "_".join(self).rstrip("_")

    @property
    def languages(self) -> tuple[str, ...]:
        """Those whose words are looked for. Markup is in English on any site."""
        if not self.language:
            return ENGLISH, *(code for code in language_codes() if code != ENGLISH and "fields" in language(code))
        return tuple(dict.fromkeys([ENGLISH, self.language]))

    def settled(self, sign: str) -> str:
        """The ISO 4217 code that a sign means here, else the sign."""
        return _settled(self, sign)

    def with_plain_numbers(self, text: str) -> str:
        """The text with "1,2 млн" as "1200000", and with a dinar's three decimals told from thousands."""
        scales, scaled = _scales(self.language)
        text = scaled.sub(lambda found: _multiplied(found[1], scales[found[2].lower()]), text)
        if self.currency and (thousandths := _thousandths(self)):
            text = thousandths.sub(lambda found: as_decimal(float(re.sub(r"\D", "", found[1]) + f".{found[2]}")), text)
        return text


@lru_cache(maxsize=1024)
def parse_locale(name: str) -> Locale:
    """From "de", "de_AT", "de-AT" or "de_AT_EUR". A country implies its currency."""
    if not (parts := _NAME.fullmatch(name.strip())):
        raise UserError(f'{name!r} is no locale: write a language and a country, such as "de_AT"')
    spoken, country = (parts["language"] or "").lower(), (parts["country"] or "").upper()
    return Locale(_ALIASES.get(spoken, spoken), country, (parts["currency"] or currency_of(country)).upper())


@cache
def currency_of(country: str) -> str:
    if not country:
        return ""
    from babel.numbers import get_territory_currencies

    return next(iter(get_territory_currencies(country)), "")


def as_decimal(number: float) -> str:
    """Never with exactly three decimals, which would read as thousands."""
    text = f"{tidy(number):f}".rstrip("0").rstrip(".")
    return text + "0" * (len(text.partition(".")[2]) == 3)


@lru_cache(maxsize=1024)
def _settled(locale: Locale, sign: str) -> str:
    if len(sign) == 3 and sign.isupper():
        return sign
    if locale.currency and sign.casefold() in _signs_of(locale.currency):
        return locale.currency
    words = language(ENGLISH)
    return str((words["signs"] | (words["foreign_signs"] if locale.currency else {})).get(sign, sign))


@cache
def _signs_of(currency: str) -> set[str]:
    """As the countries that use it write it, in their own language and in English."""
    from babel import Locale as BabelLocale
    from babel import UnknownLocaleError

    signs = set()
    for spoken in ("und", ENGLISH):
        try:  # A national currency's code opens with its country's.
            sign = BabelLocale.parse(f"{spoken}_{currency[:2]}").currency_symbols.get(currency, "")
        except (UnknownLocaleError, ValueError):
            continue
        signs |= {sign.casefold().rstrip("."), *re.findall(r"[$£¥]", sign.replace("￥", "¥"))}
    return signs | ({"rs"} if "₹" in signs else set())


@cache
def _scales(code: str) -> tuple[dict[str, str], re.Pattern[str]]:
    scales: dict[str, str] = language(ENGLISH)["scales"] | language(code).get("scales", {})
    words = any_of(sorted(map(re.escape, scales), key=len, reverse=True))
    number = r"(?<![\d.,])(\d{1,3}(?:\s\d{3})+|\d+(?:[.,]\d+)?)"
    return scales, re.compile(rf"{number}\s?({words})(?![^\W\d_])\.?", re.IGNORECASE)


def _multiplied(number: str, scale: str) -> str:
    factor, _, unit = scale.partition(" ")
    return f"{as_decimal(float(re.sub(r'[^0-9.]', '', number.replace(',', '.'))) * int(factor))} {unit}"


@cache
def _thousandths(locale: Locale) -> re.Pattern[str] | None:
    from babel import UnknownLocaleError
    from babel.numbers import get_currency_precision, get_decimal_symbol

    if get_currency_precision(locale.currency) != 3:
        return None
    try:
        mark = get_decimal_symbol(f"{locale.language or ENGLISH}_{locale.country}".rstrip("_"))
    except (UnknownLocaleError, ValueError):
        mark = "."
    return re.compile(
        rf"(?<![\d.,])(\d+(?:(?!{re.escape(mark)})[\s.,]\d{{3}})*){re.escape(mark)}(\d{{3}})(?![\d.,]\d|\d)"
    )
