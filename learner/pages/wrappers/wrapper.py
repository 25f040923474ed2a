"""A wrapper, and what it finds on a page."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from lxml import etree

from learner.core.errors import UserError
from learner.pages.outline import text_of
from learner.pages.page import Element, Page

# What parts a value from its neighbours. A hyphen counts only beside a space, since "-5" is a number.
_EDGE = " \n:：|,，;；·•›»>/、"
# A condition on an attribute or on the text.
_TEST = r"\[(?:@[\w-]+=|normalize-space\(\)=|(?:contains|starts-with)\([^,']+, )'(?P<literal>[^']*)'\)?\]"
# A path whose first step has one.
_ANCHOR = re.compile(rf"//(?P<tag>\w+)(?P<text>/text\(\))?(?P<test>{_TEST})(?P<rest>(?:/[^|]*)?)")
_QUOTED = r"""'[^']*'|"[^"]*\""""
_TESTED_DESCENDANTS = re.compile(rf"({_QUOTED})|//(?=\w+{_TEST}(?:/|$))")
_FORWARD = re.compile(rf"(?:/(?:\.\.|[\w*@:-]*(?:\(\))?)|{_TEST}|\[\d+\]|\[normalize-space\(\)\])++").fullmatch


class Match(NamedTuple):
    """`element` holds `text`, perhaps among other text."""

    text: str
    element: Element


@dataclass(frozen=True)
class Wrapper:
    """`xpath` selects nodes, the first group of `pattern` cuts their text, and `split` parts that into values."""

    xpath: str
    pattern: str = ""
    split: str = ""

    @classmethod
    def from_selector(cls, selector: str) -> "Wrapper":
        """From a user's XPath or CSS, where `::text` and `::attr()` work as in Scrapy."""
        from cssselect import SelectorError
        from parsel import css2xpath

        is_xpath = re.match(r"\s*(?:\.{0,2}/|\(|[\w-]+\()", selector)
        try:
            return cls(selector if is_xpath else css2xpath(selector)).checked()
        except SelectorError as error:
            raise UserError(f"{selector!r} is neither XPath nor CSS: {error}") from None

    def checked(self) -> "Wrapper":
        try:
            self._select(etree.Element("html"))
            re.compile(self.pattern)
            re.compile(self.split)
        except (etree.XPathError, re.error, TypeError, ValueError) as error:
            raise UserError(f"cannot use {' '.join(map(str, self.as_table().values()))!r}: {error}") from None
        return self

    def as_table(self) -> dict[str, str]:
        """`Wrapper(**table)` reads it back."""
        return {name: text for name, text in asdict(self).items() if text}

    def matches(self, page: Page) -> list[Match]:
        """Every value on the page, in document order."""
        return list(self.within(page.root))

    def first(self, scope: Element) -> Match | None:
        """libxml2 tests every element unless it is asked for the first, so the first anchor is tried alone."""
        quick = self._from_first_anchor
        return (quick and next(quick.within(scope), None)) or next(self.within(scope), None)

    def within(self, scope: Element) -> Iterator[Match]:
        for text, element in self.nodes(scope):
            for value in self.values_in(text):
                yield Match(value, element)

    def nodes(self, scope: Element) -> Iterator[Match]:
        """The whole text of each selected node."""
        found: Any = self._select(scope)
        for node in found if isinstance(found, list) else [found]:
            if isinstance(node, Element):
                yield Match(text_of(node), node)
                continue
            holder = node.getparent() if hasattr(node, "getparent") else None
            if holder is not None and node.is_tail:
                holder = holder.getparent()
            text = f"{node:.15g}" if isinstance(node, float) else str(node)
            yield Match(" ".join(text.split()), scope if holder is None else holder)

    def values_in(self, text: str) -> list[str]:
        if self.pattern:
            found = re.search(self.pattern, text)
            text = (found[1 if found.re.groups else 0] or "") if found else ""
        parts = re.split(self.split, text) if self.split else [text]
        return [value for part in parts if (value := trim(part or ""))]

    @cached_property
    def has_label(self) -> bool:
        return bool(re.search(r"normalize-space\(\)[=,]|contains\(\.,", self.xpath))

    @cached_property
    def counts(self) -> bool:
        """Whether it picks an element by its position among others like it."""
        return bool(re.search(r"\[(?!1\])\d+\]|last\(\)", self.xpath))

    @cached_property
    def looks_ahead(self) -> bool:
        """Whether what follows a node may decide that it matches, as with `last()`. An unfamiliar path may."""
        return not _FORWARD(self.xpath)

    @cached_property
    def needs(self) -> str:
        """A word without which a page's source cannot match."""
        anchor = _ANCHOR.fullmatch(self.xpath)
        # Only text can be split by markup, and a label that was learned stood in one piece.
        return max(re.findall(r"[A-Za-z0-9_]+", anchor["literal"]), key=len, default="") if anchor else ""

    @cached_property
    def _from_first_anchor(self) -> "Wrapper | None":
        if not (anchor := _ANCHOR.fullmatch(self.xpath)):
            return None
        step = f"[text(){anchor['test']}][1]/text(){anchor['test']}" if anchor["text"] else f"{anchor['test']}[1]"
        return replace(self, xpath=f"/descendant::{anchor['tag']}{step}{anchor['rest']}")

    @cached_property
    def _select(self) -> etree.XPath:
        """Before a condition, libxml2 takes "//" for two steps, which is several times slower."""
        return etree.XPath(_TESTED_DESCENDANTS.sub(lambda found: found[1] or "/descendant::", self.xpath))


def first_value(wrappers: Iterable[Wrapper], page: Page) -> tuple[str, Wrapper] | None:
    """The page's one value, with the first of the wrappers that finds it."""
    for wrapper in wrappers:
        if wrapper.needs in page.html and (match := wrapper.first(page.root)):
            return match.text, wrapper
    return None


def trim(text: str) -> str:
    """Without the separators at its ends. A final slash stays, as in a URL."""
    text = text.lstrip(_EDGE).rstrip(_EDGE.replace("/", "")).removesuffix(" /")
    return (
        text.removeprefix("- ").removeprefix("– ").removesuffix(" -").removesuffix(" –").strip("-– " * (len(text) < 2))
    )
