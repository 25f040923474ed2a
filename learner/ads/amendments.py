"""What an ad says beyond each field's best candidate: that it offers nothing, a mixture, or a range's upper end."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from learner.ads.batch import TokenBatch
from learner.ads.candidates import MEANING, VALUE, Candidates, CandidateTable
from learner.core.arrays import Flags, Ints, firsts, is_among
from learner.core.cells import RANGE_WIDTH, marks_beside
from learner.core.common import any_of
from learner.core.fields import Field, Unit
from learner.core.languages import BAND_NAMES, prose_languages, spoken
from learner.core.numbers import tidy
from learner.core.tokens import key_of

PRICE = "price"
REACH = 8  # Tokens within which two things are said together.


@cache
def _opens_as_wanted(code: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\W*{any_of(sorted(spoken(code).spellings('wanted')))}\b")


def not_on_offer(c: Candidates, winners: Ints, texts: Sequence[str], fields: Sequence[Field]) -> Flags:
    """Which winners are the price in an ad that wants the thing, or sells a part for it."""
    batch, ads = c.batch, c.ad[winners]
    is_price = np.array([field.concept == PRICE for field in fields], bool)[c.field[winners]]
    wanted = [ad for ad in ads[is_price].tolist() if _opens_as_wanted(batch.languages[ad]).match(texts[ad])]
    if any(field.base_name for field in fields):
        # "Wheels to suit 2012 Mazda 3": all that is said of the product comes after the link, in the title.
        said = winners[~is_price]
        said = said[np.argsort(c.left[said], kind="stable")]
        first = said[firsts(c.ad[said])]
        first = first[batch.is_part_link[c.left[first] - 1] & ~c.stated[first]]
        wanted += c.ad[first[c.left[first] < batch.title_ends[c.ad[first]]]].tolist()
    return is_price & is_among(ads, np.array(wanted, np.int64))


def mixture_of(field: Field, values: Sequence[str]) -> str | None:
    """The choice that stands for several of the others, as "Mixed Litter" does."""
    if field.type != "choice":
        return None
    words = frozenset().union(*(spoken(code).words("mixtures") for code in prose_languages()))
    return max((value for value in values if key_of(value.split()[0]) in words), key=len, default=None)


def mixed(c: Candidates, number: int, mixture: str) -> CandidateTable:
    """The candidates, where those of this field all mean the mixture if their ad names two values side by side."""
    table, names = c.table.copy(), c.batch.names
    own = c.field == number
    named = np.flatnonzero(own & (c.batch.band[c.start] != BAND_NAMES.index("top 300")))  # "She" may be anyone.
    named = named[np.array([c.forms[form].known_as == "dictionary word" for form in c.form[named].tolist()], bool)]
    first, second = named[:-1], named[1:]
    differ = (c.meaning[first] != c.meaning[second]) & (c.start[second] - c.start[first] <= REACH)
    rows = own & is_among(c.ad, c.ad[first[differ & (c.ad[first] == c.ad[second])]])
    table[VALUE, rows], table[MEANING, rows] = names[mixture], names[key_of(mixture)]
    return table


def upper_ends(batch: TokenBatch, starts: Ints, rights: Ints) -> Ints:
    """For each number, the token that ends the range which it opens, or 0."""
    at = rights + 1 + batch.is_sign[rights + 1]
    low, high = batch.amount[starts], batch.amount[at]
    # In "40-50k" the thousands are said once.
    fits = ((low < high) & (high <= RANGE_WIDTH * low)) | ((1000 * low < high) & (high <= 1000 * RANGE_WIDTH * low))
    return at * (batch.is_range_link[rights] & fits)


def as_range(batch: TokenBatch, at: int, field: Field, lower: Unit, text: str) -> tuple[Unit, Unit]:
    """Both ends, with the currency and period that either has. The upper stands at token `at`."""
    tokens = batch.tokens(at - 1, at + REACH)
    low, high = float(lower.value), tokens[1].number or 0
    beside = {kind: name for kind, name in marks_beside(field, tokens, 1).items() if kind != "mark"}
    lower = replace(lower, value=tidy(low * (1000 if high > 1000 * low else 1)), measures=beside | lower.measures)
    (start,), (end,) = batch.span(np.array([at]), np.array([at + 1]))
    return lower, replace(lower, value=high, text=text[start:end], span=(start, end))
