"""Tells the templates of one site apart."""

import re

from learner.pages.page import Page

ALIKE = 0.45  # Pages of one template share at least this much of their shape, despite optional parts.
MAX_TEMPLATES = 30  # Past this, a page joins the nearest template.
FEW_CLASSES = 8  # Too few to go by, so the tags count too.

Shape = frozenset[str]
_CLASS = re.compile(r"""=(?<=class=)["']?+([A-Za-z_-]++)""")  # The search is fastest from the rarest character.
_TAG = re.compile(r"<([A-Za-z]\w*)")


def shape_of(page: Page) -> Shape:
    """The class names that a page uses, up to their first digit. Read from the source, so that no tree is built."""
    classes = frozenset(_CLASS.findall(page.html))
    return classes if len(classes) >= FEW_CLASSES else classes | {f"<{tag.lower()}" for tag in _TAG.findall(page.html)}


def likeness(one: Shape, other: Shape) -> float:
    shared = len(one & other)
    return shared / (len(one) + len(other) - shared) if one or other else 1.0


class Shapes:
    """The templates met so far on one site, each known by its first page."""

    def __init__(self) -> None:
        self._known: list[Shape] = []

    def place(self, page: Page) -> int:
        """The number of the page's template. An unfamiliar page starts a new one."""
        shape = shape_of(page)
        scores = [likeness(shape, known) for known in self._known]
        if max(scores, default=0) < ALIKE and len(scores) < MAX_TEMPLATES:
            self._known.append(shape)
            return len(scores)
        return scores.index(max(scores))
