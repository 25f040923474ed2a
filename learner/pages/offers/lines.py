"""A page's outline as lines, in which each block element is a range."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from learner.pages.markup import Furniture, furniture_of
from learner.pages.outline import LINE, NO_CONTENT, Outline, is_hidden, role_names
from learner.pages.page import Element, Page

# A text, after a space if one parts it from the last, with the element that holds it.
Piece = tuple[Element, str]

_MARGINAL = Furniture.TRAIL | Furniture.FOOTER | Furniture.OVERLAY | Furniture.PROMPT
_MARGINAL |= Furniture.COMMENTS | Furniture.RELATED
# These also name tabs and wrappers.
_SUSPECT = Furniture.NAVIGATION | Furniture.SHARING | Furniture.FORM


@dataclass(slots=True, eq=False)
class Block:
    """Holds the lines from `start` to before `end`. Blocks in one role on pages of one template share a `path`."""

    element: Element
    tag: str
    path: int
    parent: "Block | None"
    start: int
    end: int = 0
    named: bool = False
    marginal: bool = False
    # Marginal too, unless it turns out to hold much prose.
    suspect: bool = False

    def lineage(self) -> Iterator["Block"]:
        """This block, then each one around it."""
        block: Block | None = self
        while block:
            yield block
            block = block.parent

    def holds(self, other: "Block") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(slots=True, eq=False)
class Line:
    text: str
    block: Block
    pieces: list[Piece]
    linked: bool


class Lines:
    """Leaves out the blocks whose path is `skipped`, and ends at the path `stop`."""

    def __init__(self, page: Page, skipped: Container[int] = (), stop: int | None = None) -> None:
        outline = Outline(page.body, NO_CONTENT, skipped, stop)
        self.page, self.stopped, texts, gaps, owners = (
            page,
            outline.stopped,
            outline.texts,
            outline.gaps,
            outline.owners,
        )
        starts = [at for at, gap in enumerate(gaps) if gap >= LINE]
        starts.append(len(texts))
        line_at = {at: number for number, at in enumerate(starts)}
        # In document order, so a block comes after its parent.
        self.blocks = blocks = [Block(page.body, "body", 0, None, 0, len(starts) - 1)]
        for node in outline.blocks[1:]:
            element, start, end = node.element, line_at[node.start], line_at[node.end]
            get = element.get
            named, marginal, suspect = _role(node.tag, get("class"), get("id"), get("role"))
            marginal = marginal or (end > start and is_hidden(element))
            parent = blocks[node.parent.block]
            blocks.append(Block(element, node.tag, node.path, parent, start, end, named, marginal, suspect))
        linked = [0] * len(texts)
        for link in outline.links:
            if link.element.get("href") is not None:
                linked[link.start : link.end] = map(len, texts[link.start : link.end])
        self.lines: list[Line] = []
        for start, end in pairwise(starts):
            owner, text, in_links = owners[start], texts[start], linked[start]
            pieces = [(owner.element, text)]
            if end > start + 1:
                pieces += [
                    (owners[at].element, " " + texts[at] if gaps[at] else texts[at]) for at in range(start + 1, end)
                ]
                text, in_links = "".join([piece for _, piece in pieces]), sum(linked[start:end])
            self.lines.append(Line(text, blocks[owner.block], pieces, 2 * in_links > len(text)))


@lru_cache(maxsize=1 << 14)
def _role(tag: str, classes: str | None, identifier: str | None, role: str | None) -> tuple[bool, bool, bool]:
    """Whether a block is named, marginal and suspect."""
    names = role_names(classes, identifier)
    kinds, is_announced = furniture_of(tag, " ".join(names)), bool(furniture_of("", role or "") & ~Furniture.SIDEBAR)
    return bool(classes or names[1]), is_announced or bool(kinds & _MARGINAL), bool(kinds & _SUSPECT)
