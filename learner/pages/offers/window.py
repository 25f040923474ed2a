"""The stretch of a page's source that holds the offer, so that the rest need not be parsed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import islice

from learner.pages.offers.lines import Block
from learner.pages.page import Element, Page

MOST_TRIES = 12


@dataclass(frozen=True)
class Window:
    """Each edge is an attribute that the source spells just once, or empty for the page's own edge."""

    opening: str = ""
    # Start tags that put the parser where it would be at the opening.
    context: str = ""
    # The path of the block at the opening.
    top: int | None = None
    closing: str = ""
    # The path of the block at the closing. Reading ends there, whether or not the page was cut.
    stop: int | None = None

    def cut(self, page: Page) -> Page | None:
        html = page.html
        start = _tag_start(html, self.opening) if self.opening else 0
        closing = html.find(self.closing, max(start, 0)) if self.closing else len(html)
        if start < 0 or closing < 0 or not (self.opening or self.closing):
            return None
        return Page(self.context + html[start : html.find(">", closing) + 1 or None], page.url)


def find_window(pages: Sequence[Page], top: Block, later: Iterable[Block]) -> Window:
    """Opens at `top` or a block around it, and closes at the first of the `later` blocks that can be found."""
    opening = context = ""
    block = top
    # Links are resolved against the base, which stands in the head.
    while block.parent and pages[0].root.find("head/base") is None:
        if opening := _landmark(block, pages):
            context = "".join(map(_start_tag, reversed(list(block.element.iterancestors()))))
            break
        block = block.parent
    path = block.path if opening else None
    for block in islice(later, MOST_TRIES):
        if closing := _landmark(block, pages):
            return Window(opening, context, path, closing, block.path)
    return Window(opening, context, path)


def _start_tag(element: Element) -> str:
    classes, identifier = (escape(element.get(name, "")) for name in ("class", "id"))
    return f'<{element.tag!s} class="{classes}" id="{identifier}">'


def _landmark(block: Block, pages: Sequence[Page]) -> str:
    spellings = (
        f"{name}={quote}{value}{quote}"
        for name in ("id", "class")
        if (value := block.element.get(name))
        for quote in "\"'"
    )
    return next((text for text in spellings if all(_tag_start(page.html, text) >= 0 for page in pages)), "")


def _tag_start(html: str, landmark: str) -> int:
    """-1 unless the landmark occurs once."""
    at = html.find(landmark)
    return html.rfind("<", 0, at) if at >= 0 and html.find(landmark, at + 1) < 0 else -1
