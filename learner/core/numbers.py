"""Numbers as people write them: 120k, 184,XXX, 135.000, 2,50,000, 1.234,56, 1.8m, 25 1/2, two."""

import re
import unicodedata
from datetime import date

from learner.core.common import MULTIPLIERS, NUMBER_WORDS, any_of, language

Number = int | float
Value = str | Number
MAX_DIGITS = 15  # A longer run is an identifier, and would not survive a float.

_CENTS = r"(?:[.,][0-9]{1,2})?"
_GROUPED = rf"[1-9][0-9]{{0,2}}(?:,[0-9]{{2}}(?=,[0-9]{{3}}))?(?:[.,'’][0-9]{{3}}){{1,4}}{_CENTS}"
_GROUPED += r"(?:(?![0-9])|(?=[1-9][0-9]{0,2},[0-9]{3}))"  # Another such number may be glued on.
# Spaces group digits only where nothing suggests two numbers side by side, or a phone number.
_SPACED = (
    rf"(?<![^\W_])(?<![0-9]\+)[1-9][0-9]{{0,2}}(?:,?[ \xa0\u202f\u2009][0-9]{{3}}){{1,3}}{_CENTS}"
    r"(?![0-9]|[-.,' ][0-9]{3}|[kK]\b|[,]?[xX]{3})"
)
_MASKED = r"[0-9]{1,3}(?:[., ]?[xX*]{3}|[.,][oO]{3}|[.,]?[0-9](?:[xX]{2}|[oO]{2})(?![A-Za-z]))"
_PLAIN = r"[0-9]+(?:\.[0-9]+|,[0-9]{1,2}(?![0-9]))?"
# A capitalised word after a space is more likely a name ("2004 Grand Cherokee") than a multiplier.
_NAMES = "|".join(sorted((word for word in MULTIPLIERS if len(word) > 1), key=len, reverse=True))
_FALSE = any_of(language("en")["patterns"]["false_multipliers"])
_THOUSAND = r" ?[kK](?![^\W\d_A-Zk]|\.[kK]\b|[A-JL-Z](?![a-z]))"
_MULTIPLIER = rf"{_THOUSAND}|[mM](?![^\W_]| ?²)|(?i: ?(?!{_FALSE})(?:{_NAMES}))\b"
_FRACTION = r"(?:[ -](?:1/2|[13]/4|[1357]/8)(?![0-9/])| ?[¼½¾])"
# Two digits with a cross between them are one code, even with a long number glued on.
_CROSSED = r"[1-9][xX][1-9](?![0-9](?![0-9]|[.,][0-9]{3}|[kK]))"
_WITH_FRACTION = re.compile(rf"([0-9]{{1,3}})({_FRACTION})")

_PLAIN_DIGITS = str.maketrans("xo*.,'’", "000    ")
_TWO_MARKS = re.compile(r",[0-9]{3}\.[0-9]{3}$|\.[0-9]{3},[0-9]{3}$").search
_PARTS = re.compile(r"(?P<digits>[0-9][0-9.,'’\s]*?[xo*]*)\s?(?P<multiplier>[a-np-wyz][a-z]*)?")


def number_pattern(multipliers: str = "") -> str:
    """With another language's `multipliers`, if it is given any."""
    multiplier = rf"(?i: ?{multipliers})|{_THOUSAND}" if multipliers else _MULTIPLIER
    return rf"{_CROSSED}|[0-9]{{1,3}}{_FRACTION}|(?:{_MASKED}|{_GROUPED}|{_SPACED}|{_PLAIN})(?:{multiplier})?"


NUMBER = number_pattern()


def read_number(text: str) -> Number | None:
    """The value of one number token. The last separator is a decimal point unless three digits follow it."""
    if len(text) <= MAX_DIGITS and text.isascii() and text.isdigit():
        return int(text)
    text = text.lower()
    if mixed := _WITH_FRACTION.fullmatch(text):
        above, below = re.findall(r"\d", unicodedata.normalize("NFKC", mixed[2]))
        return int(mixed[1]) + int(above) / int(below)
    if not (parts := _PARTS.fullmatch(text)):
        return NUMBER_WORDS.get(text)
    multiplier = MULTIPLIERS.get(parts["multiplier"], 1)
    *groups, last = parts["digits"].translate(_PLAIN_DIGITS).split()
    # Nobody writes "1.250m" for 1,250 million, or "0.125" for 125, or groups thousands with two different marks.
    small = len(groups) == 1 and "." in text and (multiplier > 1000 or groups[0][0] == "0" or len(groups[0]) > 3)
    if groups and (len(last) != 3 or small or _TWO_MARKS(text)):
        whole, fraction = "".join(groups), last
    else:
        whole, fraction = "".join(groups) + last, "0"
    if len(whole) > MAX_DIGITS:
        return None
    # In "165,000k miles" the writer has said "thousand" twice.
    return tidy(float(f"{whole}.{fraction}") * (1 if groups and multiplier == 1000 and len(whole) > 4 else multiplier))


def tidy(number: Number) -> Number:
    """A whole number as an int, without the noise of float arithmetic."""
    number = round(number, 6)
    return int(number) if number == int(number) else number


def unmistakable(decimal: str) -> str:
    """Exactly three decimals would read as thousands, so they get a fourth."""
    return decimal + "0" * (len(decimal.partition(".")[2]) == 3)


def full_year(two_digits: Number) -> Number:
    """The latest year that ends in these digits and is no later than next year."""
    latest = date.today().year + 1
    return latest - (latest - two_digits) % 100
