"""The pieces that XPath is written from."""

import re
from collections.abc import Iterator

from learner.core.common import markup
from learner.core.folding import has_digit
from learner.pages.page import CONTROLS, Element

# Attributes that say what an element means, and so outlive a restyling.
MEANINGFUL = ("itemprop", "property", "data-testid", "data-test", "data-qa", "data-cy", "data-field", "data-label")
_DESCRIPTIVE = ("name", "rel", "headers", "role", "title", "aria-label")
# Record ids, and the hashes that build tools make up.
_GENERATED = re.compile(rf"\d{{4}}|^{markup('generated')}-|(?:\d+[a-zA-Z]+){{2}}\d")
_NAME = re.compile(r"[a-zA-Z][\w-]*", re.ASCII)
MAX_ATTRIBUTE = 80


def literal(text: str) -> str:
    text = CONTROLS.sub("", text)
    if "'" not in text:
        return f"'{text}'"
    return f'"{text}"' if '"' not in text else "concat('" + text.replace("'", "', \"'\", '") + "')"


def normalised(raw: str) -> str:
    """What `normalize-space()` gives: unlike Python, it keeps a no-break space."""
    return re.sub(r"[ \t\r\n]+", " ", raw).strip(" ")


def tag_of(element: Element) -> str:
    """A tag such as `o:p` is no XPath name."""
    tag = str(element.tag)
    return tag if _NAME.fullmatch(tag) else f"*[name()={literal(tag)}]"


def position(element: Element) -> int:
    return 1 + sum(sibling.tag == element.tag for sibling in element.itersiblings(preceding=True))


def is_stable(value: str) -> bool:
    return len(value) <= MAX_ATTRIBUTE and not _GENERATED.search(value)


def classes(element: Element) -> list[str]:
    return [name for name in (element.get("class") or "").split() if not _GENERATED.search(name)]


def conditions(element: Element) -> Iterator[tuple[str, float]]:
    """Predicates on the element's stable attributes, each with the risk that it fails on another page."""
    for attributes, risk in ((MEANINGFUL, 0.0), (("id",), 0.2), (_DESCRIPTIVE, 0.7)):
        for name in attributes:
            if (value := element.get(name)) and is_stable(value):
                yield f"[@{name}={literal(value)}]", risk + 0.3 * bool(has_digit(value))
    names, whole = classes(element), element.get("class") or ""
    if names == [whole]:
        yield f"[@class={literal(whole)}]", 0.4
    elif names:
        if len(names) == len(whole.split()) and len(whole) <= MAX_ATTRIBUTE:
            yield f"[@class={literal(whole)}]", 0.5 + 0.1 * len(names)
        for name in sorted(names, key=len, reverse=True)[:3]:
            yield f"[contains(@class, {literal(name)})]", 0.65 + 0.3 * bool(has_digit(name))
    if element.tag == "a" and (
        kind := re.match(r"(?:tel|mailto):|(?:\w+://[^/]+)?/[a-z_-]+[/?]", element.get("href", ""))
    ):
        yield f"[starts-with(@href, {literal(kind[0])})]", 0.3 if kind[0].endswith(":") else 1.0
