"""What every method gives: the lines that it kept, as text or as HTML."""

from dataclasses import dataclass
from html import escape

import nh3

from learner.pages.offers.lines import Line
from learner.pages.page import Element, Page, raw_text

_CELLS = ("td", "th")
_CLEANER = nh3.Cleaner(
    tags=nh3.ALLOWED_TAGS | {"section", "tfoot", "address"},
    attributes={"a": {"href"}, "td": {"colspan", "rowspan"}, "th": {"colspan", "rowspan"}},
    url_schemes={"http", "https", "mailto", "tel"},
)


@dataclass
class Offer:
    page: Page
    lines: list[Line]

    @property
    def text(self) -> str:
        return "\n".join([line.text for line in self.lines])

    @property
    def html(self) -> str:
        """The text inside the elements that held it, sanitised. It runs nothing and loads nothing."""
        written: list[str] = []
        opened: list[Element] = []
        depth_of: dict[Element, int] = {}
        top = self._top()
        previous = None
        for line in self.lines:
            needs_break, previous = line.block is previous, line.block
            for holder, text in line.pieces:
                entered = []
                element: Element | None = holder
                while element is not None and element is not top and element not in depth_of:
                    entered.append(element)
                    element = element.getparent()
                while len(opened) > (0 if element is None else depth_of.get(element, 0)):
                    del depth_of[opened[-1]]
                    written.append(f"</{opened.pop().tag!s}>")
                written.append("<br>" if needs_break else " " * text.startswith(" "))
                needs_break = False
                for element in reversed(entered):
                    opened.append(element)
                    depth_of[element] = len(opened)
                    written.append(self._start_tag(element))
                written.append(escape(text.removeprefix(" "), quote=False))
        return _CLEANER.clean("".join(written)).strip()

    def _top(self) -> Element | None:
        """The innermost block around all lines whose contents can stand alone."""
        block = self.lines[0].block if self.lines else None
        while block and block.parent:
            stands_alone = block.tag in ("div", "section", "article", "main")
            if stands_alone and all(block.holds(line.block) for line in self.lines):
                break
            block = block.parent
        return block.element if block else None

    def _start_tag(self, element: Element) -> str:
        tag, before, attributes = element.tag, "", {}
        if tag == "a" and (href := self.page.link(element.get("href"))):
            attributes["href"] = href
        elif tag in _CELLS:
            attributes = {name: value for name in ("colspan", "rowspan") if (value := element.get(name))}
            # Empty cells keep the later ones under their headers.
            for cell in element.itersiblings(*_CELLS, preceding=True):
                if raw_text(cell).strip():
                    break
                before += "<td></td>"
        return before + f"<{tag!s}" + "".join(f' {name}="{escape(value)}"' for name, value in attributes.items()) + ">"
