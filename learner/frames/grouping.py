"""One paragraph that advertises several things: where to cut it, and what its parts share."""

from collections.abc import Callable
from itertools import pairwise

from learner.frames.candidates import Candidate
from learner.frames.fields import Field
from learner.frames.proposer import Ad
from learner.text.english import LINKING_WORDS
from learner.text.tokens import BREAK

Chosen = dict[Field, Candidate]
# Reads the tokens from one place up to another as an ad of their own.
PartReader = Callable[[int, int], Chosen]

CUTS = frozenset({*".;,|•/", BREAK})
MAX_PARTS = 50
MAX_OFFER = 60  # Tokens. A longer stretch is one thing described at length, with the prices of its extras.
MAX_CUTS = 12  # Tried between two prices; further apart, they are not neighbours in a list.
LEAD_IN = 2  # Words such as "Also lovely" before a part's first unit.
SURE = 0.7
MIN_UNITS = 3  # A price, and two more things about what it buys.


def split(ad: Ad, read: PartReader) -> list[tuple[int, Chosen]]:
    """The parts with their first tokens, or nothing for an ad of one thing.

    Each part has a price of its own, opens with a unit, and differs from the one before in more than price.
    A car that is only mentioned, as in "would swap for a 2010 Ranger worth $9,000", does none of that.
    """
    prices = [c for c in ad.candidates if c.form.field.currency and c.form.plausible and c.score > 0]
    if not 2 <= len(prices) <= MAX_PARTS:
        return []
    parts: list[tuple[int, Chosen]] = []
    start = 0
    limits = [*(price.left for price in prices[2:]), len(ad.tokens)]
    for (price, following), limit in zip(pairwise(prices), limits, strict=True):
        cuts = _cuts(ad, price, following) if following.left - start <= 2 * MAX_OFFER else []
        options = [(cut, read(start, cut), read(cut, min(limit, cut + MAX_OFFER))) for cut in cuts]
        options = [(cut, first, second) for cut, first, second in options if _are_two_offers(first, second)]
        if options:
            start_of_next, first, _ = max(options, key=lambda o: (len(o[1]) + len(o[2]), _strength(ad, o[0])))
            parts.append((start, first))
            start = start_of_next
    return [*parts, (start, read(start, len(ad.tokens)))] if parts else []


def _cuts(ad: Ad, price: Candidate, following: Candidate) -> list[int]:
    openings = [c.left for c in ad.candidates if price.right <= c.left <= following.left and c.score > -1]
    cuts = set()
    for opening in openings:
        for at in range(opening, max(price.right, opening - LEAD_IN - 1) - 1, -1):
            if at == price.right or ad.words[at - 1] in CUTS or ad.words[at - 1] in LINKING_WORDS:
                cuts.add(at)
                break
            if ad.words[at - 1] in ("for", "to", "than", "of", "my"):
                break
    return sorted(cuts) if len(cuts) <= MAX_CUTS else []


def _strength(ad: Ad, cut: int) -> int:
    return {BREAK: 3, ";": 2, ".": 2, "|": 2, "•": 2}.get(ad.words[cut - 1], ad.words[cut - 1] in LINKING_WORDS)


def _are_two_offers(first: Chosen, second: Chosen) -> bool:
    if min(len(first), len(second)) < MIN_UNITS or not all(any(f.currency for f in part) for part in (first, second)):
        return False
    if min(c.left for c in second.values()) > LEAD_IN or any(
        c.certainty < SURE for part in (first, second) for f, c in part.items() if f.currency
    ):
        return False
    differing = [field for field in first.keys() & second.keys() if first[field].meaning != second[field].meaning]
    return any(field.currency for field in differing) and any(not field.currency for field in differing)


def heading(parts: list[Chosen]) -> Candidate | None:
    """A name that opens the paragraph and holds for all of it, as the suburb does in "KEW 2 br flat ... 3 br house"."""
    opener = min(parts[0].values(), key=lambda c: c.left)
    if not opener.form.field.is_open or opener.left > 0 or any(opener.form.field in part for part in parts[1:]):
        return None
    others = (c for part in parts[1:] for c in part.values() if c.form.field.is_open)
    return opener if all(opener.meaning in (c.form.companions or ()) for c in others) else None
