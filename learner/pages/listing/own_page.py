"""Signs that a page's main list is only a part of one ad's page.

A listing may show one of them by chance, so they count only where nobody has said that the page is a listing.
"""

from collections.abc import Callable, Sequence

from learner.pages.listing.features import CAPTION_SIZE, MOST, NEARLY_ALL, ListFeatures
from learner.pages.listing.links import is_one_of
from learner.pages.listing.main_list import FEW, LONGEST_BOX
from learner.pages.listing.repetitions import Repetition
from learner.pages.listing.surroundings import Surroundings


def is_part_of_an_ad(
    around: Surroundings, candidate: Repetition, url: str, links: Sequence[str], is_paged: Callable[[], bool]
) -> bool:
    count = len(candidate.blocks)
    if count > LONGEST_BOX or around.stated_hits() == count:
        return False
    found = ListFeatures(around, candidate)
    if found.beside < CAPTION_SIZE:
        return False
    # An ad's page has "next" links too, so a pager does not speak for blocks that look so little like ads.
    if count < 2 * FEW and (_are_sections(found) or _are_bare_links(found)):
        return True
    return (is_one_of(url, links) or _is_small_table(found) or _follow_the_subject(around, found)) and not is_paged()


def _are_sections(found: ListFeatures) -> bool:
    is_uneven = max(found.even, found.regular) < NEARLY_ALL
    return is_uneven and max(found.linked, found.priced) < MOST and not found.candidate.header


def _are_bare_links(found: ListFeatures) -> bool:
    return found.parts < 2 and found.linked >= MOST > found.marked and found.is_outweighed


def _is_small_table(found: ListFeatures) -> bool:
    """Such as a product's editions, or its sellers."""
    return found.candidate.how in ("rows", "tr blocks") and len(found.blocks) <= FEW and found.is_outweighed


def _follow_the_subject(around: Surroundings, found: ListFeatures) -> bool:
    """Reviews under a thing's facts, or what else is "nearby" under its description."""
    first = found.blocks[0]
    if not around.is_under_title(first) or found.before < CAPTION_SIZE:
        return False
    return around.opens_others(first) or found.is_unpriced_under_facts
