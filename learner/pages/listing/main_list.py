"""Which of a page's repetitions is its list of records, if any is."""

import re
from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace

from learner.pages.listing.features import CAPTION_SIZE, FULL_SIZE, MOST, NEARLY_ALL, RICH, SAMPLE, ListFeatures, weight
from learner.pages.listing.layout import ListLayout
from learner.pages.listing.links import own_hrefs
from learner.pages.listing.members import completed
from learner.pages.listing.repetitions import AD_MARK, Repetition, candidates_in
from learner.pages.listing.surroundings import PRICE, Surroundings
from learner.pages.outline import Outline

MAX_WEIGHED = 24  # Only the heaviest candidates are looked at closely.
COVERS = 0.7  # The share of a list's text that inner blocks must hold, to be the records instead.
BARE_LINKS_SHARE = 0.4  # Of the page's content, for a list of nothing but worded links to be more than a menu.
FEW, MANY, LONGEST_BOX = 5, 12, 24  # Records. A box of similar ads seldom has more than MANY.


def main_list(around: Surroundings, layout: ListLayout | None, is_paged: Callable[[], bool]) -> Repetition | None:
    """A list in the given `layout` needs no further proof, and may have a single record."""
    found = None
    if layout:
        found = _familiar(around, layout, singles=False) or _familiar(around, layout, singles=True)
    if not found:
        found = _best(around, candidates_in(around.outline, singles=False), is_paged)
        # Where the known list has run out, a mere list of links is some menu.
        if found and layout and found.parts < RICH - 1 and found.linked and not found.candidate.header:
            return None
    if found and around.follows_nothing_found(found.blocks[0]) and not is_paged():
        return None
    return completed(around, found.candidate) if found else None if layout else _lone_card(around)


def _familiar(around: Surroundings, layout: ListLayout, singles: bool) -> ListFeatures | None:
    outline, where = around.outline, layout.where
    candidates = candidates_in(outline, singles, where)
    same = (each for each in candidates if where.endswith(f"{each.parent.kind} {each.how}") and each.where == where)
    found = (
        ListFeatures(around, _outside_furniture(around, each))
        for each in same
        if layout.fits(outline, each.blocks) and not _is_notice(outline, each)
    )
    kept = (each for each in found if not each.are_beside_the_point() and (each.linked or not layout.is_linked))
    return max(kept, key=lambda each: each.size, default=None)


def _outside_furniture(around: Surroundings, candidate: Repetition) -> Repetition:
    """A menu can have the very markup of the list."""
    kept = [block for block in candidate.blocks if not around.is_furniture(block.parent)]
    if candidate.cells or len(kept) in (0, len(candidate.blocks)):
        return candidate
    return replace(candidate, parent=kept[0].parent, blocks=kept)


def _is_notice(outline: Outline, candidate: Repetition) -> bool:
    """A line such as "Nothing found" often stands where the records would."""
    block, *others = candidate.blocks
    if others or block.link_end > block.link_start or block.end - block.start > 2:
        return False
    return not re.search(r"[1-9]", text := outline.text(block)) and len(text) < CAPTION_SIZE / 2


def weighed(outline: Outline, candidates: list[Repetition]) -> list[tuple[float, Repetition]]:
    """Those worth a close look, heaviest first."""
    weights = [(weight(outline, each), each) for each in candidates if len(each.blocks) > 1 or each.header]
    return sorted(weights, key=lambda pair: -pair[0])[:MAX_WEIGHED]


def _best(around: Surroundings, candidates: list[Repetition], is_paged: Callable[[], bool]) -> ListFeatures | None:
    heaviest = weighed(around.outline, candidates)
    if counted := _counted(around, [candidate for _, candidate in heaviest]):
        return counted
    best, top_score, refused = None, 0.0, 0.0
    for ceiling, candidate in heaviest:
        if ceiling <= top_score:
            break
        features = ListFeatures(around, _outside_furniture(around, candidate))
        if (score := features.score()) <= top_score or not features.read_as_records():
            continue
        while inner := _inner_list(around, features, [candidate for _, candidate in heaviest]):
            features = inner
        if _is_what_the_page_is_for(around, features, is_paged) or _is_main_when_whole(around, features, is_paged):
            best, top_score = features, score
        else:
            refused = max(refused, score)
    # If a far weightier list is not what the page is for, neither is this one.
    return best if top_score > refused / 2 else None


def _counted(around: Surroundings, candidates: list[Repetition]) -> ListFeatures | None:
    """A search's few hits, which a box of popular ads may well outweigh."""
    hits = around.stated_hits()
    same = (ListFeatures(around, each) for each in candidates if hits and hits <= MANY and len(each.blocks) == hits)
    return next((each for each in same if each.are_linked_cards and each.marked == 1 and each.read_as_records()), None)


def _inner_list(around: Surroundings, outer: ListFeatures, candidates: list[Repetition]) -> ListFeatures | None:
    """The records, where `outer` is only the rows of their grid, or the sections that they stand in."""
    if outer.candidate.header:
        return None
    spans = outer.blocks
    starts = [span.start for span in spans]
    for candidate in candidates:
        if len(candidate.blocks) <= len(spans) or sum(map(around.outline.size, candidate.blocks)) < COVERS * outer.size:
            continue
        inside = [b for b in candidate.blocks if (at := bisect_right(starts, b.start)) and b.end <= spans[at - 1].end]
        if len(inside) > len(spans) and sum(map(around.outline.size, inside)) >= COVERS * outer.size:
            inner = ListFeatures(around, candidate)
            if _stand_alone(inner, outer) and inner.read_as_records():
                return inner
    return None


def _stand_alone(inner: ListFeatures, outer: ListFeatures) -> bool:
    """Whether each inner block is a whole record. Neighbours that share a link are the parts of one."""
    if inner.candidate.header:
        return not outer.linked or inner.linked > NEARLY_ALL
    if inner.linked > NEARLY_ALL and inner.regular > MOST:
        hrefs = own_hrefs(inner.outline, inner.blocks[:SAMPLE])
        return len(set(hrefs)) > NEARLY_ALL * len(hrefs)
    is_plain = inner.parts < 2 and outer.candidate.how.endswith("blocks") and inner.candidate.how != "hr"
    return not outer.linked and not is_plain and inner.marked > NEARLY_ALL and inner.regular > NEARLY_ALL


def _is_main_when_whole(around: Surroundings, found: ListFeatures, is_paged: Callable[[], bool]) -> bool:
    """What stands before a list may be its own first section."""
    if not found.are_linked_cards:
        return False
    whole = ListFeatures(around, completed(around, found.candidate))
    return whole.blocks[0].start < found.blocks[0].start and _is_what_the_page_is_for(around, whole, is_paged)


def _lone_card(around: Surroundings) -> Repetition | None:
    """A search's one hit: under the page's title, a box with a linked heading and the page's only amounts."""
    outline, title = around.outline, around.title
    headings = [each for each in around.linked_headings() if title and each.start >= title.end]
    headings = [each for each in headings if not around.is_furniture(each)]
    if not title or len(headings) != 1:
        return None
    card = headings[0]
    is_counted = "1" in outline.text(title).split()
    while not around.holds_title(card.parent) and not (card.end - card.start > 2 and card.tag in ("article", "li")):
        card = card.parent
    while (
        len(card.children) == 1
        and card.tag not in ("article", "li")
        and card.children[0].end == card.end > card.start + 1
    ):
        card = card.children[0]
    rest = around.prose(title.end, card.start) + around.prose(card.end, len(outline.texts))
    is_alone = sum(map(len, rest)) < CAPTION_SIZE and not any(map(PRICE, rest)) and not around.opens_similar_box(card)
    # An ad's own page may have one linked heading too, far down.
    is_small = outline.size(card) <= 2 * FULL_SIZE and headings[0].start - card.start <= RICH
    is_ad = (
        is_small
        and card.end - card.start > 1
        and (is_counted or PRICE(outline.text(card)))
        and own_hrefs(outline, [card])[0]
    )
    return Repetition(f"{card.tag} blocks", card.parent, [card]) if is_alone and is_ad else None


def _is_what_the_page_is_for(around: Surroundings, found: ListFeatures, is_paged: Callable[[], bool]) -> bool:
    """A detail page has lists too, but has more to say beside them, and says it first."""
    first, count = found.blocks[0], len(found.blocks)
    between = around.outline.offsets[found.blocks[-1].end] - around.outline.offsets[first.start] - found.size
    is_round_title = around.title and first.end <= around.title.start < found.blocks[-1].start
    if count < FEW and (is_round_title or (between > found.size and not found.are_linked_cards)):
        return False  # The page's head and its foot.
    if found.are_linked_cards:
        is_uniform = found.even > NEARLY_ALL and found.parts >= RICH
        leads = found.before < found.size * (1 if count >= 2 * FEW else 0.5) + CAPTION_SIZE * (2 if is_uniform else 1)
        is_main = leads and (count > MANY or not around.follows_an_offer(first))
        is_main = is_main and (count >= FEW or is_uniform or found.after < found.size + CAPTION_SIZE)
    elif found.candidate.how == "tr blocks" and found.linked > NEARLY_ALL and count >= 2 * FEW:
        is_main = found.beside < 2 * found.size and not around.follows_an_offer(first)
    elif found.candidate.header or found.candidate.how == "hr":
        is_main = not found.is_outweighed and not around.follows_an_offer(first)
    else:
        is_main = found.beside < 0.5 * found.size + CAPTION_SIZE / 3 and not around.follows_an_offer(first)
    if found.parts < 2 and found.marked < MOST and found.linked:
        is_main = is_main and found.size > BARE_LINKS_SHARE * around.content_size()
    if count < FEW and not found.linked and not found.candidate.header and around.title:
        is_main = is_main and not AD_MARK(around.outline.text(around.title))  # "2015 Ford Focus", then its paragraphs.
    is_main = is_main and not (count <= LONGEST_BOX and around.follows_an_ad(first))
    is_main = is_main and not _are_parts_of_an_ad(found)
    may_be_paged = (
        count >= FEW and not found.in_furniture and found.even > MOST and max(found.linked, found.marked) >= MOST
    )
    return is_main or (may_be_paged and is_paged())


def _are_parts_of_an_ad(found: ListFeatures) -> bool:
    """Under a title and its facts, blocks with no links or prices of their own are its paragraphs or its details."""
    if found.linked > MOST or found.parts >= RICH:
        return False
    is_table_of_ads = found.candidate.header and found.marked > MOST
    return not is_table_of_ads and found.is_unpriced_under_facts
