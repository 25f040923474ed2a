"""Whether an ad denies a feature that it names."""

from learner.core.common import NEGATORS, english

# What may stand between a denial and its feature: "does not have a/c", "no heat or a/c".
_BRIDGES = english("denial_bridges") | {"-"}
_LINKS, _DENIALS, _ENDINGS = english("denial_links"), english("denials"), english("negating_endings")
REACH = 5


def is_denied(before: list[str], after: list[str]) -> bool:
    """From the `REACH` words on either side of the feature."""
    before = list(before)
    while before and before[-1] in _BRIDGES:
        before.pop()
    if before and before[-1] in _LINKS:
        before = before[:-2]
    if before and (before[-1] in NEGATORS or (before[-1] in _ENDINGS and before[-2:-1] in (["'"], ["’"]))):
        return True
    # "a/c: no" denies it, but not "a/c - no rust".
    return after[0] in ":-=?" and after[1] in _DENIALS and not after[2].isalpha()
