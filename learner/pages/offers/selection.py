"""Which lines make the offer, once its title and description are found."""

from collections.abc import Iterator, Set

from learner.pages.offers.facts import FactLines
from learner.pages.offers.features import LABEL, PARAGRAPH, is_bookkeeping, margins, weight
from learner.pages.offers.lines import Block, Line, Lines

# A seller or a price may stand just above the title.
LINES_ABOVE_TITLE = 2
# So few lines after the description are its buttons and notes, and a column of facts may still follow.
TRAILING_LINES = 6
# In characters of prose.
LEAST_SECTION = 100
# A site's safety notice is shorter than this, and an employer's standard text seldom is.
LEAST_STANDARD_SECTION = 400


def select(
    view: Lines, title: int | None, description: Block | None, shared: Set[str], fixed: Set[int], top: int | None
) -> list[Line]:
    """The title, then the description and the facts around it in page order.

    `fixed` are the paths of the site's own blocks inside the description. Nothing above the path `top` is looked at.
    """
    lines = view.lines
    heading = [] if title is None else [lines[title]]
    anchors = [line.block for line in heading] + ([description] if description else [])
    if not anchors:
        return []
    marginal = margins(view, anchors)
    first = start = end = 0 if title is None else title + 1
    kept: set[int] = set()
    if description:
        start, end = description.start, description.end
        if title is not None and start <= title < end and description is not lines[title].block:
            start = title + 1
        for part in (description, *_further_sections(view, description, first, shared, marginal)):
            kept.update(
                index
                for index in range(start if part is description else part.start, part.end)
                if not _is_the_sites(lines[index], part, marginal[index], shared, fixed)
            )
    facts, around = FactLines(lines, shared, marginal, anchors), block_around(anchors)
    opening = start if title is None else min(start, title + 1)
    beside = [
        *facts.boxed(_column_before(around, top), opening),
        *facts.leading(max(around.start, opening - 1 - LINES_ABOVE_TITLE) if heading else start, start),
        *facts.boxed(end, _wider(around, end + TRAILING_LINES).end),
    ]
    if heading and first < start and lines[first].linked and not marginal[first] and lines[first].text not in shared:
        # The byline, however long the seller's name.
        beside.append(first)
    said = {lines[index].text for index in kept if len(lines[index].text) > LABEL} | {line.text for line in heading}
    kept.update(index for index in beside if lines[index].text not in said)
    kept.update([index - 1 for index in kept if index and index - 1 not in kept and facts.labels(index - 1)])
    return heading + [lines[index] for index in sorted(kept) if index != title]


def _further_sections(
    view: Lines, description: Block, first: int, shared: Set[str], marginal: bytearray
) -> Iterator[Block]:
    """The description's neighbours that go on with it, such as benefits, or an employer's standard paragraphs."""
    while (parent := description.parent) and parent.parent and description.holds(parent):
        description = parent
    lines = view.lines
    said = {line.text for line in lines[description.start : description.end]}
    for block in [block for block in view.blocks if block.parent is parent and block is not description]:
        if block.start < first or block.tag == "aside":
            continue
        own = standard = 0.0
        for index, line in enumerate(lines[block.start : block.end], block.start):
            if line.text not in said:
                own += (score := weight(line, line.text in shared, marginal[index]))
                standard += len(line.text) if score == 0 and line.text in shared and not marginal[index] else 0
        introduces = block.end == description.start and parent is not None and parent.start >= first
        is_alike = block.named and block.path == description.path
        continues = block.start >= description.end and own >= (LABEL if is_alike else LEAST_SECTION)
        least_standard = LABEL if is_alike else PARAGRAPH if introduces else LEAST_STANDARD_SECTION
        if continues or (own >= 0 and standard >= least_standard):
            yield block


def _is_the_sites(line: Line, description: Block, marginal: int, shared: Set[str], fixed: Set[int]) -> bool:
    block = line.block
    if marginal:
        # A paragraph that is merely hidden is the part behind "read more".
        return len(line.text) < PARAGRAPH or line.linked or (block.named and not block.marginal)
    if block.path in fixed and (line.linked or line.text in shared):
        return True
    if block is description or not block.named:
        return False
    return (line.linked and line.text in shared) or is_bookkeeping(line.text)


def block_around(anchors: list[Block]) -> Block:
    block = anchors[0]
    while block.parent and not all(map(block.holds, anchors)):
        block = block.parent
    return block


def _column_before(block: Block, top: int | None) -> int:
    """The line at which the column beside the block starts, if one comes first."""
    for outer in block.lineage():
        if outer.parent and (outer.start < block.start or outer.path == top):
            return outer.start
    return block.start


def _wider(block: Block, end: int) -> Block:
    """The block, or if it stops by `end`, the next one out, where a side column may be."""
    while block.end <= end and block.parent and block.parent.parent:
        block = block.parent
    return block
