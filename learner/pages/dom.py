"""A page's tree, and its text as a browser lays it out."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from urllib.parse import urljoin, urlsplit

from lxml import etree
from parsel import Selector

Element = etree._Element

BLOCKS = frozenset(
    """address article aside blockquote br caption center dd details div dl dt fieldset figcaption figure footer form h1
    h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table tbody td tfoot th thead tr ul""".split()
)
UNSEEN = ("script", "style", "noscript", "template", "select", "svg", "iframe")
FURNITURE = frozenset({"nav", "footer", "aside"})
# libxml2 puts what follows these end tags out of reach.
_PAGE_ENDS = re.compile(r"</(?:html|body)\s*>", re.IGNORECASE)


class Page:
    def __init__(self, html: str, url: str | None = None) -> None:
        self.html, self.url = html, url

    @cached_property
    def root(self) -> Element:
        """The tree, without comments or what a reader never sees."""
        root: Element = Selector(text=_PAGE_ENDS.sub("", self.html) or " ", type="html").root
        etree.strip_elements(root, etree.Comment, etree.ProcessingInstruction, *UNSEEN, with_tail=False)
        return root

    @cached_property
    def body(self) -> Element:
        return next(self.root.iter("body"), self.root)

    @cached_property
    def _base(self) -> str | None:
        base = self.root.find("head/base[@href]")
        return None if base is None else base.get("href")

    def link(self, href: str | None) -> str | None:
        """The address that `href` leads to, if it is another web page."""
        href = (href or "").strip()
        try:
            url = urljoin(urljoin(self.url or "", self._base), href)
            return url if href and href[0] != "#" and urlsplit(url).scheme in ("http", "https", "") else None
        except ValueError:
            return None


def pieces_of(element: Element) -> Iterator[str]:
    """The element's text nodes, with a line break at each edge of a block."""
    for event, node in etree.iterwalk(element, events=("start", "end")):
        if node.tag in BLOCKS:
            yield "\n"
        if event == "start":
            yield node.text or "" if node.tag == "pre" else (node.text or "").replace("\n", " ")
        elif node is not element:
            yield (node.tail or "").replace("\n", " ")


def as_lines(pieces: Iterable[str]) -> str:
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(pieces).split("\n"))))


def text_of(element: Element) -> str:
    if not len(element) and element.tag != "pre":
        return " ".join((element.text or "").split())
    return as_lines(pieces_of(element))


def path_of(element: Element) -> str:
    """Tags and ids or classes from the root down. Elements in the same role on pages of one template share it."""
    steps = [element, *element.iterancestors()]
    return "/".join(f"{step.tag!s}.{(step.get('class') or '').partition(' ')[0]}" for step in reversed(steps))
