"""The range of a number field, robust to wrong cells."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from math import asinh
from typing import NamedTuple

from learner.core.numbers import Number

TAIL = 0.002  # The share at each end of a large column that is not trusted.
FENCE = 5  # Interquartile ranges, on a log scale, beyond which a value is a slip of the keyboard.
FEW = 5  # With fewer examples there is no telling which one is odd.
CALENDAR = (1800, 2100)
LARGEST_COUNT = 20


class Range(NamedTuple):
    """The least and greatest values that are not outliers, with the quartiles between."""

    low: Number
    lower: Number
    upper: Number
    high: Number


def range_of(numbers: Counter[Number]) -> Range:
    values = sorted(numbers)
    ranks = list(accumulate(numbers[value] for value in values))
    if ranks[-1] < FEW:
        return Range(values[0], values[0], values[-1], values[-1])

    def quantile(share: float) -> Number:
        return values[bisect_left(ranks, share * ranks[-1])]

    lower, upper = asinh(quantile(0.25)), asinh(quantile(0.75))
    # Counts such as doors bunch on one value, so they get a fence of their own width.
    reach = FENCE * max(upper - lower, 0.3 if quantile(0.75) < CALENDAR[0] else 0.01)
    low, high = quantile(TAIL), quantile(1 - TAIL)
    kept = [value for value in values if low <= value <= high and lower - reach <= asinh(value) <= upper + reach]
    return Range(kept[0], quantile(0.25), quantile(0.75), kept[-1])


def is_calendar(low: Number, high: Number) -> bool:
    return CALENDAR[0] <= low <= high <= CALENDAR[1] and isinstance(low, int) and isinstance(high, int)


def with_margin(low: Number, high: Number) -> tuple[Number, Number]:
    """Bounds for a frame. Private ads are older, cheaper and odder than the dealers' tables that taught it."""
    if is_calendar(low, high):
        return low - 70, high + 5
    if high <= LARGEST_COUNT:
        return max(0, low - 1), 2 * high
    return low // 10, high * 10
