"""Where the offer sits in one template, as its pages vote."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from itertools import takewhile
from statistics import mode
from typing import Any

from learner.pages.offers.features import PARAGRAPH, description_scores, heading_rank, title_scores, window_titles
from learner.pages.offers.lines import Block, Lines
from learner.pages.offers.offer import Offer
from learner.pages.offers.selection import block_around, select
from learner.pages.offers.window import Window, find_window
from learner.pages.page import Page

# A line on this share of the pages is the site's, not the ad's.
SHARED = 0.6
# A wider block is the description only if it adds this much to the score of one inside it.
WIDENING = 1.04


@dataclass
class OfferLayout:
    """Where the offer sits in one template. Blocks are named by their paths."""

    title: int | None
    description: int | None
    pages: int
    shared: frozenset[str]
    # Which of the lines at the title's path is the title.
    title_place: int = 0
    # The site's own blocks inside the description.
    fixed: frozenset[int] = frozenset()
    # Blocks that never held any of the offer, and need not be read.
    skipped: frozenset[int] = frozenset()
    window: Window = field(default_factory=Window)
    # A word without which a page's source cannot have the description's block.
    needs: str = ""

    def match(self, page: Page) -> Offer | None:
        """Reads as little of the page as gives the same offer as all of it."""
        if self.needs not in page.html:
            return None
        stop = self.window.stop
        if not page.is_parsed and (part := self.window.cut(page)):
            view = Lines(part, self.skipped, stop)
            if view.stopped or stop is None:
                return self.read(view)
        return self.read(Lines(page, self.skipped, stop))

    def read(self, view: Lines) -> Offer | None:
        """The offer, unless the page has another layout."""
        titles = _lines_at(view, self.title)
        blocks = [block for block in view.blocks if block.path == self.description]
        if (self.description is not None and not blocks) or (self.title is not None and not titles):
            return None
        title = titles[min(self.title_place, len(titles) - 1)] if titles else None
        if len(blocks) > 1:
            weights = description_scores(view, self.shared, title)
            blocks.sort(key=lambda block: -weights.get(block, 0))
        return Offer(
            view.page,
            select(view, title, blocks[0] if blocks else None, self.shared, self.fixed, self.window.top),
        )


def _lines_at(view: Lines, path: int | None) -> list[int]:
    return [index for index, line in enumerate(view.lines) if line.block.path == path]


def learn_layouts(pages: Iterable[Lines], known: frozenset[str]) -> list[OfferLayout]:
    """A layout for each template among the pages. `known` are lines that the site is known to repeat."""
    views = list({tuple(line.text for line in view.lines): view for view in pages}.values())
    shared = known | _shared(views)
    layouts = []
    # Many ads have one title, so only a line on every page is taken for the site's name.
    for path, titles in _by_title(views, known | _shared(views, share=1)):
        common = shared | _shared(list(titles))
        while titles:
            layout, used = _learn_layout(path, titles, common)
            layouts.append(layout)
            titles = {view: title for view, title in titles.items() if view not in used}
    return layouts


def _shared(views: Sequence[Lines], share: float = SHARED) -> frozenset[str]:
    seen = Counter(text for o in views for text in {*(line.text for line in o.lines), *window_titles(o)})
    least = max(2, share * len(views))
    return frozenset(text for text, count in seen.items() if count >= least)


def _tightest(scores: dict[Any, float]) -> Any:
    """Of the best, the innermost. Blocks are in document order, so that is the last."""
    top = max(scores.values(), default=0)
    return next((key for key in reversed(scores) if scores[key] * WIDENING >= top), None)


def _by_title(views: list[Lines], shared: Set[str]) -> Iterable[tuple[int | None, dict[Lines, int | None]]]:
    """The pages vote on the title's path. Gives each winner with the pages that have it, and their title lines."""
    ballots: dict[Lines, dict[int, tuple[float, int]]] = {}
    for view in views:
        ranked = sorted(title_scores(view, shared).items(), key=lambda item: item[1])
        ballots[view] = {view.lines[i].block.path: (score / ranked[-1][1], i) for i, score in ranked}
    while any(ballots.values()):
        votes: dict[int, float] = defaultdict(float)
        for ballot in ballots.values():
            for path, (share, _) in ballot.items():
                votes[path] += share**4
        winner = max(votes, key=votes.__getitem__)
        yield winner, {o: ballots.pop(o)[winner][1] for o in list(ballots) if winner in ballots[o]}
    if ballots:
        yield None, dict.fromkeys(ballots)


def _learn_layout(
    title: int | None, titles: dict[Lines, int | None], shared: frozenset[str]
) -> tuple[OfferLayout, list[Lines]]:
    votes: dict[int, float] = defaultdict(float)
    depth: dict[int, int] = {}
    for view, line in titles.items():
        scores = description_scores(view, shared, line)
        if not scores and line is not None:
            # Ads may differ in their titles alone. What stands with the title is then the description.
            beside = view.lines[line].block.parent
            unshared = description_scores(view, frozenset(), line)
            scores = {
                block: score for block, score in unshared.items() if block.parent is beside and block.start == line + 1
            }
        top = max(scores.values(), default=0)
        for path, score in {block.path: scores[block] for block in sorted(scores, key=scores.__getitem__)}.items():
            votes[path] += score / top * min(1, top / PARAGRAPH)
        depth |= {block.path: _depth(block) for block in scores}
    description = _tightest({path: votes[path] for path in sorted(votes, key=depth.__getitem__)})
    used = [o for o in titles if any(block.path == description for block in o.blocks)] or list(titles)
    places = [_lines_at(view, title).index(line) for view in used if (line := titles[view]) is not None]
    layout = OfferLayout(title, description, len(used), shared, mode(places or [0]))
    if len(used) > 1 and description is not None:
        layout.needs = _needed_word(next(block for block in used[0].blocks if block.path == description))
        layout.fixed = _fixed(used, layout)
        offers = {view: layout.read(view) or Offer(view.page, []) for view in used}
        layout.skipped = _skipped(offers, layout)
        layout.window = _window(offers, layout)
    return layout, used


def _needed_word(description: Block) -> str:
    """From the id that is nearest in its path. One with a digit is no part of a path."""
    ids = (block.element.get("id", "") for block in description.lineage() if block.parent)
    return next((word for word in ids if re.fullmatch(r"[A-Za-z_-]+", word)), "")


def _depth(block: Block) -> int:
    return sum(1 for _ in block.element.iterancestors())


def _fixed(views: list[Lines], layout: OfferLayout) -> frozenset[int]:
    """Sellers write plain paragraphs. A named block that only ever holds stock phrases or links is the site's."""
    stock, own = Counter[int](), {layout.description}
    for view in views:
        seen = set()
        for block in (block for block in view.blocks if block.path == layout.description):
            for line in view.lines[block.start : block.end]:
                is_stock = line.text in layout.shared and len(line.text) < PARAGRAPH and not heading_rank(line)
                if (is_stock or line.linked) and _named_below(line.block, block):
                    seen.add(line.block.path)
                else:
                    own.add(line.block.path)
        stock.update(seen)
    return frozenset(path for path, count in stock.items() if count > 1 and path not in own)


def _named_below(block: Block, top: Block) -> bool:
    while block is not top and block.parent and not block.named:
        block = block.parent
    return block is not top


def _skipped(offers: dict[Lines, Offer], layout: OfferLayout) -> frozenset[int]:
    needed, filled = {0}, set[tuple[int, int]]()
    for view, offer in offers.items():
        descriptions = [block for block in view.blocks if block.path == layout.description]
        for leaf in {*descriptions, *(line.block for line in offer.lines)}:
            needed.update(list(takewhile(lambda path: path not in needed, (block.path for block in leaf.lineage()))))
        inside = {layout.description}
        for block in view.blocks:
            if block.parent and block.parent.path in inside and not (block.marginal and block.named):
                inside.add(block.path)
        # A lone empty block may be a price that these ads left out. One with blocks in it is a gallery or a form.
        used = [block if block.end > block.start else block.parent for block in view.blocks]
        filled.update({(b.path, b.parent.path) for b in used if b and b.parent and b.path not in inside})
    return frozenset(path for path, parent in filled if parent in needed and path not in needed)


def _window(offers: dict[Lines, Offer], layout: OfferLayout) -> Window:
    """Opens at the block around the offer. Closes at a block that follows the offer on every page."""
    too_early: set[int] = set()
    tops = []
    for view, offer in offers.items():
        anchors = [block for block in view.blocks if block.path in (layout.title, layout.description)]
        around, kept = block_around(anchors), set(offer.lines)
        first = min([around.start, *(line.block.start for line in kept)])
        tops.append(next(block for block in around.lineage() if block.start <= first))
        end = max([around.end, *(index + 1 for index, line in enumerate(view.lines) if line in kept)])
        too_early.update(block.path for block in view.blocks if block.start < end or block.end == end)
    later = (block for block in view.blocks if block.path in layout.skipped and block.path not in too_early)
    return find_window([view.page for view in offers], min(tops, key=_depth), later)
