"""The main list made whole: without the banners among its blocks, and with its records from other containers."""

from collections import Counter
from dataclasses import replace
from functools import cache
from statistics import median

from learner.pages.listing.features import EVEN, MOST, NEARLY_ALL, SAMPLE
from learner.pages.listing.links import site_part
from learner.pages.listing.outline import Region, likeness
from learner.pages.listing.pager import says_next
from learner.pages.listing.repetitions import Repetition
from learner.pages.listing.surroundings import Surroundings
from learner.pages.outline import Node, Outline

STRAY_ALIKE = 0.5  # The likeness at which a block elsewhere on the page is one more record.
MIN_CARD_KINDS = 5  # With fewer kinds of element, too much else on a page looks like a record.


def completed(around: Surroundings, found: Repetition) -> Repetition:
    """The whole list, in the page's order, without the ads from elsewhere that pad a short one."""
    if found.cells:
        rows = sorted(zip(found.blocks, found.cells, strict=True), key=lambda row: row[0].start)
        return replace(found, blocks=[block for block, _ in rows], cells=[cells for _, cells in rows])
    blocks, nodes = found.blocks, [block for block in found.blocks if isinstance(block, Node)]
    if len(nodes) == len(blocks):
        blocks = list(_members(around, nodes))
    blocks = [block for block in blocks if block.end - block.start > 2 or not _is_pager(around.outline, block)]
    blocks.sort(key=lambda block: block.start)
    ends = (hits for hits in range(1, len(blocks)) if around.opens_padding(blocks[hits - 1], blocks[hits], hits))
    return replace(found, blocks=blocks[: next(ends, None)])


def _is_pager(outline: Outline, block: Region) -> bool:
    return any(says_next(outline.text(link)) for link in outline.links_in(block)) and (
        outline.link_size(block) > MOST * outline.size(block)
    )


class _Card:
    """What the list's blocks have in common."""

    def __init__(self, outline: Outline, nodes: list[Node]) -> None:
        self._outline = outline
        self.shapes = [shape for shape, count in Counter(node.shape for node in nodes).most_common(3) if count > 1]
        self.shapes = self.shapes or [node.shape for node in nodes[:3]]
        self.texts = median(node.end - node.start for node in nodes)
        self.kind = Counter(node.kind for node in nodes).most_common(1)[0][0]
        sample = nodes[:: max(1, len(nodes) // SAMPLE)]
        parts = Counter(part for node in sample for part in set(map(site_part, outline.hrefs_in(node))))
        self._site_parts = {part for part, count in parts.items() if count >= MOST * len(sample)}

    def likeness(self, node: Node) -> float:
        return max(likeness(node.shape, shape) for shape in self.shapes)

    def links_elsewhere(self, node: Node) -> bool:
        return bool(self._site_parts) and self._site_parts.isdisjoint(map(site_part, self._outline.hrefs_in(node)))

    def is_banner(self, node: Node) -> bool:
        alike = self.likeness(node)
        # One that has about as many parts as the others is an ad, wherever it leads.
        is_foreign = self.links_elsewhere(node) and (
            alike < STRAY_ALIKE or node.end - node.start < NEARLY_ALL * self.texts
        )
        return alike < MOST and ((alike < STRAY_ALIKE and node.kind != self.kind) or is_foreign)

    def is_box(self, node: Node) -> bool:
        """A box of several records has the shape of one, but is larger and made of blocks alike."""
        if node.end - node.start < 1.5 * self.texts:
            return False
        while len(large := [child for child in node.children if 2 * (child.end - child.start) >= self.texts]) == 1:
            node = large[0]
        return len(large) > 1 and likeness(large[0].shape, large[-1].shape) > EVEN


def _members(around: Surroundings, nodes: list[Node]) -> list[Node]:
    firsts = {node.parent: node for node in reversed(nodes)}
    boxes = {box for box, first in firsts.items() if not _is_elsewhere(around, first)} or set(firsts)
    nodes = [node for node in nodes if node.parent in boxes]
    card = _Card(around.outline, nodes)
    if card.texts < 3 or card.shapes[0].bit_count() < MIN_CARD_KINDS:
        return nodes
    if len(nodes) >= SAMPLE:
        nodes = [node for node in nodes if not card.is_banner(node) and not card.is_box(node)] or nodes
    return nodes + _strays(around, card, nodes)


def _strays(around: Surroundings, card: _Card, members: list[Node]) -> list[Node]:
    """Blocks of the same make in other containers, such as promoted ads. A copy of the list for phones is not."""
    outline, tag, strays = around.outline, members[0].tag, []
    kinds, boxes = {node.kind for node in members} - {tag}, {node.parent for node in members}
    known = cache(lambda: {frozenset(outline.hrefs_in(node)) for node in members} - {frozenset()})
    taken = bytearray(len(outline.texts))
    for node in members:
        taken[node.start : node.end] = b"\1" * (node.end - node.start)
    for node in reversed([node for node in outline.nodes if node.tag == tag and node.end - node.start >= 2]):
        if taken[node.start] or node.end - node.start > 3 * card.texts:
            continue
        is_kin = node.kind in kinds or node.parent in boxes
        if card.likeness(node) < (STRAY_ALIKE if is_kin else NEARLY_ALL) or any(taken[node.start : node.end]):
            continue
        if card.is_box(node) or card.is_banner(node) or _is_elsewhere(around, _first_of_its_kind(node)):
            continue
        if frozenset(outline.hrefs_in(node)) not in known():
            strays.append(node)
            taken[node.start : node.end] = b"\1" * (node.end - node.start)
    return strays


def _first_of_its_kind(node: Node) -> Node:
    return next((child for child in node.parent.children[:SAMPLE] if child.kind == node.kind), node)


def _is_elsewhere(around: Surroundings, first: Node) -> bool:
    return around.is_furniture(first.parent) or around.opens_similar_box(first)
