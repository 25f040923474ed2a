"""Whether an ad denies a feature that it names."""

from learner.text.english import NEGATORS

# What may stand between a denial and its feature: "does not have a/c", "no heat or a/c".
_BRIDGES = frozenset({"have", "has", "got", "a", "an", "any", "working", "come", "with", "fitted", "-"})
_DENIALS = frozenset({"no", "none", "nil"})
REACH = 5


def is_denied(before: list[str], after: list[str]) -> bool:
    """From the `REACH` words on either side of the feature."""
    before = list(before)
    while before and before[-1] in _BRIDGES:
        before.pop()
    if before[-1:] in (["or"], ["nor"]):
        before = before[:-2]
    if before and (before[-1] in NEGATORS or before[-2:] in (["'", "t"], ["’", "t"])):
        return True
    # "a/c: no" denies it, but not "a/c - no rust".
    return after[0] in ":-=?" and after[1] in _DENIALS and not after[2].isalpha()
