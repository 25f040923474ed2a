"""Whether an ad denies a feature that it names."""

import numpy as np

from learner.ads.candidates import Candidates
from learner.core.arrays import Flags, Ints
from learner.core.languages import Language, spoken

REACH = 5


def denied(c: Candidates, rows: Ints, asked: Flags) -> Flags:
    """Which of the rows that are `asked` about."""
    batch, found, rows = c.batch, asked.copy(), rows[asked]
    reach = np.arange(REACH)
    before, after = (
        map(batch.names.of, batch.word[at[:, None] + reach]) for at in (c.left[rows] - REACH, c.right[rows])
    )
    found[asked] = list(map(_is_denied, before, after, (spoken(batch.languages[ad]) for ad in c.ad[rows].tolist())))
    return found


def _is_denied(before: list[str], after: list[str], language: Language) -> bool:
    """From the `REACH` words on either side of the feature."""
    words = language.words
    # What may stand between a denial and its feature: "does not have a/c", "no heat or a/c".
    while before and (before[-1] in words("denial_bridges") or before[-1] == "-"):
        before.pop()
    if before and before[-1] in words("denial_links"):
        before = before[:-2]
    is_contracted = before[-2:-1] in (["'"], ["’"]) and before[-1] in words("negating_endings")
    if is_contracted or (before and before[-1] in words("negators")):
        return True
    # "a/c: no" denies it, but not "a/c - no rust".
    return after[0] in ":-=?" and after[1] in (words("denials") or words("negators")) and not after[2].isalpha()
