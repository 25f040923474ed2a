"""Which of a page's repetitions is its list of records, if any is."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from statistics import median

from learner.pages.list_signals import MOST, NEARLY_ALL, SAMPLE, Signals, weight
from learner.pages.lists import AD_MARK, Candidate, candidates_in
from learner.pages.outline import Block, Node, Outline, likeness
from learner.pages.pager import says_next
from learner.pages.record_links import own_hrefs
from learner.pages.surroundings import Surroundings

LINKLESS = "linkless "  # Opens the layout of a list whose records have no detail pages.
MAX_WEIGHED = 24  # Only the heaviest candidates are looked at closely.
COVERS = 0.7  # The share of a list's text that inner blocks must hold, to be the records instead.
STRAY_ALIKE = 0.5  # The likeness at which a block elsewhere on the page is one more record.
MIN_CARD_KINDS = 5  # With fewer kinds of element, too much else on a page looks like a record.
BARE_LINKS_SHARE = 0.3  # Of the page's content, for a list of nothing but worded links to be more than a menu.
FEW, MANY = 5, 12  # Records. A box of similar ads seldom has more than MANY.
CAPTION_SIZE = 200  # What any listing may say beside its records.


def main_list(outline: Outline, layout: str | None, is_paged: Callable[[], bool]) -> Candidate | None:
    """A list in the given `layout` needs no further proof, and may have a single record."""
    around, candidates = Surroundings(outline), candidates_in(outline, singles=False)
    found = None
    if layout:
        found = _familiar(around, candidates, layout) or _familiar(around, candidates_in(outline, singles=True), layout)
    if not found and (best := _best(around, candidates)) and _is_what_the_page_is_for(around, best, is_paged):
        found = best.candidate
    return found and _completed(around, found)


def _familiar(around: Surroundings, candidates: list[Candidate], layout: str) -> Candidate | None:
    where = layout.removeprefix(LINKLESS)
    same = [each for each in candidates if where.endswith(f"{each.parent.kind} {each.how}") and each.layout == where]
    found = [Signals(around, _outside_furniture(around, each)) for each in same if not _is_notice(around.outline, each)]
    found = [each for each in found if not each.are_beside_the_point() and (each.linked or where != layout)]
    return max(found, key=lambda each: each.size).candidate if found else None


def _outside_furniture(around: Surroundings, candidate: Candidate) -> Candidate:
    """A menu can have the very markup of the list."""
    kept = [block for block in candidate.blocks if not around.is_furniture(block.parent)]
    if candidate.cells or len(kept) in (0, len(candidate.blocks)):
        return candidate
    return replace(candidate, parent=kept[0].parent, blocks=kept)


def _is_notice(outline: Outline, candidate: Candidate) -> bool:
    """A line such as "Nothing found" often stands where the records would."""
    block, *others = candidate.blocks
    if others or block.link_end > block.link_start or block.end - block.start > 2:
        return False
    return not re.search(r"[1-9]", text := outline.text(block)) and len(text) < CAPTION_SIZE / 2


def _best(around: Surroundings, candidates: list[Candidate]) -> Signals | None:
    weights = [(weight(around.outline, each), each) for each in candidates if len(each.blocks) > 1 or each.header]
    heaviest = sorted(weights, key=lambda pair: -pair[0])[:MAX_WEIGHED]
    best, top_score = None, 0.0
    for ceiling, candidate in heaviest:
        if ceiling <= top_score:
            break
        signals = Signals(around, _outside_furniture(around, candidate))
        if (score := signals.score()) > top_score and signals.read_as_records():
            best, top_score = signals, score
    while best and (inner := _inner_list(around, best, [candidate for _, candidate in heaviest])):
        best = inner
    return best


def _inner_list(around: Surroundings, outer: Signals, candidates: list[Candidate]) -> Signals | None:
    """The records, where `outer` is only the rows of their grid, or the sections that they stand in."""
    if outer.candidate.header:
        return None
    spans = outer.blocks
    starts = [span.start for span in spans]
    for candidate in (each for each in candidates if len(each.blocks) > len(spans)):
        inside = [b for b in candidate.blocks if (at := bisect_right(starts, b.start)) and b.end <= spans[at - 1].end]
        if len(inside) > len(spans) and sum(map(around.outline.size, inside)) >= COVERS * outer.size:
            inner = Signals(around, candidate)
            if _stand_alone(inner, outer) and inner.read_as_records():
                return inner
    return None


def _stand_alone(inner: Signals, outer: Signals) -> bool:
    """Whether each inner block is a whole record. Neighbours that share a link are the parts of one."""
    if inner.candidate.header:
        return not outer.linked or inner.linked > NEARLY_ALL
    if inner.linked > NEARLY_ALL and inner.regular > MOST:
        hrefs = own_hrefs(inner.outline, inner.blocks[:SAMPLE])
        return len(set(hrefs)) > NEARLY_ALL * len(hrefs)
    is_plain = inner.parts < 2 and outer.candidate.how.endswith("blocks") and inner.candidate.how != "hr"
    return not outer.linked and not is_plain and inner.marked > NEARLY_ALL and inner.regular > NEARLY_ALL


def _is_what_the_page_is_for(around: Surroundings, found: Signals, is_paged: Callable[[], bool]) -> bool:
    """A detail page has lists too, but has more to say beside them, and says it first."""
    first, count = found.blocks[0], len(found.blocks)
    before = sum(map(len, around.lead_in(first)))

    def after() -> int:
        return sum(map(len, around.prose(found.blocks[-1].end, len(around.outline.texts))))

    if found.are_linked_cards:
        leads = before < found.size * (1 if count >= 2 * FEW else 0.5) + CAPTION_SIZE
        is_main = leads and (count > MANY or not around.follows_an_offer(first))
        is_main = is_main and (
            count >= FEW or after() < found.size * (10 if found.even > NEARLY_ALL else 1) + CAPTION_SIZE
        )
    elif found.candidate.header or found.candidate.how == "hr":
        is_main = before + after() < 2 * found.size + CAPTION_SIZE and not around.follows_an_offer(first)
    else:
        is_main = before + after() < 0.5 * found.size + CAPTION_SIZE / 3 and not around.follows_an_offer(first)
    if found.parts < 2 and found.marked < MOST and found.linked:
        is_main = is_main and found.size > BARE_LINKS_SHARE * around.content_size()
    if count < FEW and not found.linked and not found.candidate.header and around.title:
        is_main = is_main and not AD_MARK(around.outline.text(around.title))  # "2015 Ford Focus", then its paragraphs.
    return is_main or (count >= FEW and (found.linked >= MOST or found.marked >= MOST) and is_paged())


def _completed(around: Surroundings, found: Candidate) -> Candidate:
    """The whole list, in the page's order."""
    if found.cells:
        rows = sorted(zip(found.blocks, found.cells, strict=True), key=lambda row: row[0].start)
        return replace(found, blocks=[block for block, _ in rows], cells=[cells for _, cells in rows])
    blocks, nodes = found.blocks, [block for block in found.blocks if isinstance(block, Node)]
    if len(nodes) == len(blocks):
        blocks = list(_with_strays(around, nodes))
    blocks = [block for block in blocks if block.end - block.start > 2 or not _is_pager(around.outline, block)]
    return replace(found, blocks=sorted(blocks, key=lambda block: block.start))


def _is_pager(outline: Outline, block: Block) -> bool:
    return any(says_next(outline.text(link)) for link in outline.links_in(block)) and (
        outline.link_size(block) > MOST * outline.size(block)
    )


def _with_strays(around: Surroundings, nodes: list[Node]) -> list[Node]:
    """Drops banners and side boxes, and adds blocks of the same make from other containers, such as promoted ads."""
    outline = around.outline
    firsts = {node.parent: node for node in reversed(nodes)}
    boxes = {box for box, first in firsts.items() if not _is_elsewhere(around, first)} or set(firsts)
    nodes = [node for node in nodes if node.parent in boxes]
    shapes = [shape for shape, _ in Counter(node.shape for node in nodes).most_common(3)]
    usual = median(node.end - node.start for node in nodes)
    if usual < 3 or shapes[0].bit_count() < MIN_CARD_KINDS:
        return nodes

    def alike(node: Node) -> float:
        return max(likeness(node.shape, shape) for shape in shapes)

    tag, kinds = nodes[0].tag, {node.kind for node in nodes}
    if len(nodes) >= SAMPLE:
        common, _ = Counter(node.kind for node in nodes).most_common(1)[0]
        nodes = [n for n in nodes if (n.kind == common or alike(n) >= STRAY_ALIKE) and not _is_box(n, usual)] or nodes
    taken = bytearray(len(outline.texts))
    for node in nodes:
        taken[node.start : node.end] = b"\1" * (node.end - node.start)
    for node in reversed(outline.nodes):
        if node.tag != tag or not 2 <= node.end - node.start <= 3 * usual or taken[node.start]:
            continue
        is_kin = (node.kind in kinds and node.kind != tag) or node.parent in boxes
        if alike(node) < (STRAY_ALIKE if is_kin else NEARLY_ALL) or any(taken[node.start : node.end]):
            continue
        if not _is_box(node, usual) and not _is_elsewhere(around, _first_of_its_kind(node)):
            nodes.append(node)
            taken[node.start : node.end] = b"\1" * (node.end - node.start)
    return nodes


def _first_of_its_kind(node: Node) -> Node:
    return next((child for child in node.parent.children[:SAMPLE] if child.kind == node.kind), node)


def _is_elsewhere(around: Surroundings, first: Node) -> bool:
    return around.is_furniture(first.parent) or around.opens_similar_box(first)


def _is_box(node: Node, usual_texts: float) -> bool:
    """A box of several records has the shape of one, but is larger and made of blocks alike."""
    if node.end - node.start < 1.5 * usual_texts:
        return False
    while len(large := [child for child in node.children if 2 * (child.end - child.start) >= usual_texts]) == 1:
        node = large[0]
    return len(large) > 1 and likeness(large[0].shape, large[-1].shape) > COVERS
