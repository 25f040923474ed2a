"""A page's outline as lines, in which each block element is a range."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import accumulate, compress, count, pairwise
from operator import add

from learner.pages.markup import Furniture, furniture_of
from learner.pages.outline import AS_TEXT, LINE, NO_CONTENT, Outline, is_hidden
from learner.pages.page import Element, Page

# A text, after a space if one parts it from the last, with the element that holds it.
Piece = tuple[Element, str]

_MARGINAL = int(~(Furniture.NAVIGATION | Furniture.SHARING | Furniture.FORM | Furniture.SIDEBAR | Furniture.HEADER))
_TELLING = frozenset({"hidden", "style", "role"})
# These also name tabs and wrappers.
_SUSPECT = int(Furniture.NAVIGATION | Furniture.SHARING | Furniture.FORM)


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
    """The outline's texts from `start` to before `end`. `trimmed` is what is left of them, if words were taken out."""

    text: str
    block: Block
    linked: bool
    outline: Outline
    start: int
    end: int
    trimmed: list[Piece] | None = None

    @property
    def pieces(self) -> list[Piece]:
        texts, gaps, owners = self.outline.texts, self.outline.gaps, self.outline.owners
        whole = ((owners[at].element, " " * (0 < gaps[at] < LINE) + texts[at]) for at in range(self.start, self.end))
        return self.trimmed or list(whole)


class Lines:
    """Leaves out the blocks whose path is `skipped`, and ends at the path `stop`."""

    def __init__(self, page: Page, skipped: Container[int] = (), stop: int | None = None) -> None:
        outline = Outline(page.body, NO_CONTENT, skipped, stop)
        self.page, self.stopped, texts, gaps = page, outline.stopped, outline.texts, outline.gaps
        opens_line = list(map(LINE.__le__, gaps))
        lines_before = [0, *accumulate(opens_line)]
        # In document order, so a block comes after its parent.
        self.blocks = blocks = [Block(page.body, "body", 0, None, 0, lines_before[-1])]
        for node in outline.blocks[1:]:
            element, start, end = node.element, lines_before[node.start], lines_before[node.end]
            path, named, furniture = node.role
            marginal = furniture & _MARGINAL > 0
            if end > start and not _TELLING.isdisjoint(element.keys()):
                marginal = marginal or _is_set_aside(element)
            parent = blocks[node.parent.block]
            blocks.append(Block(element, node.tag, path, parent, start, end, named, marginal, furniture & _SUSPECT > 0))
        linked = [0] * len(texts)
        for link in outline.links:
            if link.element.get("href") is not None:
                linked[link.start : link.end] = map(len, texts[link.start : link.end])
        self.lines: list[Line] = []
        owners, spaced = outline.owners, list(map(add, map(AS_TEXT.__getitem__, gaps), texts))
        for start, end in pairwise([*compress(count(), opens_line), len(texts)]):
            if end == start + 1:
                text, is_linked = texts[start], linked[start] > 0
            else:
                text = "".join(spaced[start:end])[1:]
                is_linked = 2 * sum(linked[start:end]) > len(text)
            self.lines.append(Line(text, blocks[owners[start].block], is_linked, outline, start, end))


def _is_set_aside(element: Element) -> bool:
    """Hidden, or furniture by its own word."""
    role = element.get("role")
    return is_hidden(element) or bool(role and furniture_of("", role) & ~Furniture.SIDEBAR)
