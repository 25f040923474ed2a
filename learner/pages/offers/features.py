"""What one page says about where its title and description are, given the lines that its site repeats."""

import re
from collections import defaultdict
from collections.abc import Set
from itertools import accumulate

from learner.core.common import wording
from learner.core.folding import plain
from learner.pages.offers.lines import Block, Line, Lines
from learner.pages.page import raw_text

HEADING_RANKS = {"h1": 1.0, "h2": 0.7, "h3": 0.5, "h4": 0.3, "h5": 0.2, "h6": 0.2}
LEAST_TITLE_SCORE = 0.12
# In characters: a line this long is a paragraph, not a label, a fact or a prompt.
PARAGRAPH = 110
# The first characters of a line weigh little, so that a heap of labels and dates does not outweigh a few sentences.
LABEL, LABEL_WEIGHT = 30, 0.2
# What a line of furniture costs the block around it, in characters of prose.
FURNITURE_COST = 20
# A repeated or marginal paragraph may be a seller's standard text or a folded description.
DOUBTFUL_WEIGHT = 0.15
BEFORE_TITLE_WEIGHT = 0.3
MUCH_PROSE = 400
LEAST_TEASERS = 2
_AGE, _VIEWS = wording("age"), wording("views")
# "Updated kitchen" and "Listed at $900" are facts: a date must follow, or nothing.
_POSTED = rf"{wording('posted')}\b(?! by\b)(?:\W*|[^\d$£€]{{0,20}}(?:\d|{_AGE})[^$£€]{{0,30}})"
_COUNTER = rf".{{0,25}}\d ?{_VIEWS}\b.{{0,15}}|{_VIEWS}\W+\d[\d,. ]*\w*"
_BOOKKEEPING = re.compile(rf"{_POSTED}|{_COUNTER}|\W*{_AGE}[\W\d]*|{wording('bookkeeping')}")


def is_bookkeeping(text: str) -> bool:
    return len(text) < 2 * LABEL and bool(_BOOKKEEPING.fullmatch(text.lower()))


def title_scores(view: Lines, shared: Set[str]) -> dict[int, float]:
    """By line. A title is a heading, is echoed by the window's title, differs between pages, and comes early."""
    echoes = [plain(title) for title in window_titles(view) if title not in shared]
    longest = max(map(len, echoes), default=0)
    scores = {}
    for index, line in enumerate(view.lines):
        rank = heading_rank(line)
        if not rank and (line.linked or len(line.text) > 2 * longest or line.text in shared):
            continue
        letters = plain(line.text)
        score = rank + max((_echo(letters, echo) for echo in echoes), default=0)
        score *= (0.3 if line.text in shared else 1) * (1 - 0.4 * index / len(view.lines))
        if score >= LEAST_TITLE_SCORE:
            scores[index] = score * (0.6 if _in_margin(line.block) else 1) * (0.8 if line.linked else 1)
    return scores


def window_titles(view: Lines) -> list[str]:
    root = view.page.root
    titles = [
        root.findtext("head/title"),
        *(meta.get("content") for meta in root.iterfind("head/meta[@property='og:title']")),
    ]
    return [" ".join(title.split()) for title in titles if title and title.strip()]


def heading_rank(line: Line) -> float:
    return HEADING_RANKS.get(line.block.tag, 0)


def _echo(line: str, window: str) -> float:
    """How much of the window's title the line is. Sites add their name to it, mostly at the end."""
    if len(line) < 3 or not window:
        return 0
    if line in window:
        return len(line) / len(window) + (0.3 if window.startswith(line) else 0.1)
    opening = window[: max(12, len(window) // 3)]
    return 0.5 if line.startswith(opening) else 0


def _in_margin(block: Block) -> bool:
    return any(outer.marginal for outer in block.lineage())


def margins(view: Lines, anchors: list[Block]) -> bytearray:
    """Marks the lines in marginal blocks and in teasers for other pages. A block around an anchor is neither."""
    spared = {block for anchor in anchors for block in anchor.lineage()}
    marks = bytearray(len(view.lines))
    marginal = [
        block
        for block in view.blocks
        if block.marginal or (block.suspect and _prose(view.lines[block.start : block.end]) < MUCH_PROSE)
    ]
    for block in marginal + _teasers(view):
        if block not in spared:
            marks[block.start : block.end] = b"\1" * (block.end - block.start)
    return marks


def _prose(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines if len(line.text) > 2 * LABEL and not line.linked)


def _teasers(view: Lines) -> list[Block]:
    """Sibling blocks of one kind, each of which opens with a link and says a little more."""
    lines = view.lines
    groups: dict[tuple[Block | None, int], list[Block]] = defaultdict(list)
    for block in view.blocks:
        if block.end - block.start > 1 and block.tag != "p":
            groups[block.parent, block.path].append(block)
    found = []
    for group in groups.values():
        if len(group) >= LEAST_TEASERS:
            cards = [block for block in group if _opens_with_link(block, lines)]
            if len(cards) >= max(LEAST_TEASERS, 0.7 * len(group)):
                found += cards
    return found


def _opens_with_link(block: Block, lines: list[Line]) -> bool:
    if lines[block.start].linked or any(
        line.linked and heading_rank(line) for line in lines[block.start : block.start + 3]
    ):
        return sum(len(line.text) for line in lines[block.start : block.end]) < 8 * PARAGRAPH
    # A card may be one empty link laid over its text.
    return (
        block.tag in ("li", "article")
        and any(
            not raw_text(link).strip() or link.find("span") is not None for link in block.element.iterfind("*/a[@href]")
        )
        and any(heading_rank(line) for line in lines[block.start : block.start + 2])
    )


def description_scores(view: Lines, shared: Set[str], title: int | None) -> dict[Block, float]:
    """By block: the prose that it holds, less its furniture. Only blocks that come out ahead are given."""
    marginal = margins(view, [] if title is None else [view.lines[title].block])
    for block in view.blocks:
        if block.tag == "aside" and not (title is not None and block.start <= title < block.end):
            marginal[block.start : block.end] = b"\1" * (block.end - block.start)
    lines, first = view.lines, 0 if title is None else title + 1
    weights = [weight(line, line.text in shared, marginal[index]) for index, line in enumerate(lines)]
    seen = set()
    for index in range(first, len(lines)):
        if weights[index] > 0:
            # Sites send a second copy of the description for small screens.
            weights[index] *= lines[index].text not in seen
            seen.add(lines[index].text)
    if max(weights[first:], default=0) < LABEL:
        # With no sentence of its own, the ad may be a seller's standard text.
        for index in range(first, len(lines)):
            if not weights[index] and len(lines[index].text) >= PARAGRAPH and not marginal[index]:
                weights[index] = DOUBTFUL_WEIGHT * len(lines[index].text)
    if title is not None:
        weights[: title + 1] = [min(weight, weight * BEFORE_TITLE_WEIGHT) for weight in weights[:title]] + [0]
    sums = [0, *accumulate(weights)]
    scores: dict[Block, float] = {}
    for block in view.blocks:
        start = title if title is not None and block.start <= title < block.end else block.start
        if (score := sums[block.end] - sums[start]) > 1e-6:
            holder = block
            while holder.parent and not _can_be_description(holder):
                holder = holder.parent
            scores[holder] = max(score, scores.get(holder, 0))
    return scores


def weight(line: Line, shared: bool, marginal: int) -> float:
    size = len(line.text)
    if line.linked:
        return -FURNITURE_COST
    if marginal:
        return -FURNITURE_COST if size < PARAGRAPH else 0 if shared else DOUBTFUL_WEIGHT * size
    if shared:
        return 0 if size >= PARAGRAPH or heading_rank(line) or _is_plain(line.block) else -FURNITURE_COST
    if is_bookkeeping(line.text):
        return 0
    if line.block.tag == "li":
        return size - (1 - LABEL_WEIGHT) * min(size, LABEL / 2)
    return LABEL_WEIGHT * size if size < LABEL else size - (1 - LABEL_WEIGHT) * LABEL


def _is_plain(block: Block) -> bool:
    """Sellers write bare paragraphs and lists, where a site names its own."""
    in_bare_list = block.tag == "li" and block.parent is not None and not block.parent.named
    return not block.named and (block.tag == "p" or in_bare_list)


def _can_be_description(block: Block) -> bool:
    """A bare paragraph or list is part of a description, and the next ad may have more such parts."""
    if block.tag in ("p", "ul", "ol"):
        return block.named
    return block.tag not in HEADING_RANKS and block.tag != "li"
