"""Removes a site's template from its detail pages, and keeps the offer."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from learner.pages.dom import BLOCKS, FURNITURE, Element, Page, path_of, text_of

SHARED = 0.8  # A block on this share of a site's pages is template.


@dataclass
class Offer:
    text: str


@dataclass
class Template:
    shared: frozenset[tuple[str, str]]

    def apply(self, page: Page) -> Offer:
        return Offer("\n".join(text for path, text in _blocks(page) if (path, text) not in self.shared))


def learn_template(pages: Sequence[Page]) -> Template:
    seen = Counter(block for page in pages for block in set(_blocks(page)))
    return Template(frozenset(block for block, count in seen.items() if count >= max(2, SHARED * len(pages))))


def _blocks(page: Page) -> Iterator[tuple[str, str]]:
    """The outermost elements with text of their own, or with no block inside."""
    pending: list[Element] = [page.body]
    while pending:
        element = pending.pop()
        if element.tag in FURNITURE:
            continue
        has_own_text = any(text and text.strip() for text in (element.text, *(child.tail for child in element)))
        if not has_own_text and any(child.tag in BLOCKS for child in element):
            pending += reversed(element)
        elif text := text_of(element):
            yield path_of(element), text
