"""What markup says of an element's job: furniture of the site, or the label of a value."""

import re
from enum import IntFlag, auto
from functools import lru_cache

from learner.core.common import markup
from learner.pages.page import Element

COLONS = (":", "：")
MAX_LABEL = 32  # Characters.
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
# Tags that exist to name a value, and the bold type that may.
NAME_TAGS, BOLD_TAGS = frozenset({"dt", "th", "label"}), frozenset({"b", "strong"})


class Furniture(IntFlag):
    """The kinds of thing that surround a page's content. `kb/common/markup.toml` has the names of each."""

    NONE = 0
    NAVIGATION = auto()
    TRAIL = auto()
    FOOTER = auto()
    SIDEBAR = auto()
    OVERLAY = auto()
    PROMPT = auto()
    SHARING = auto()
    COMMENTS = auto()
    RELATED = auto()
    HEADER = auto()
    FORM = auto()


FURNITURE_TAGS = {
    "nav": Furniture.NAVIGATION,
    "menu": Furniture.NAVIGATION,
    "footer": Furniture.FOOTER,
    "aside": Furniture.SIDEBAR,
    "dialog": Furniture.OVERLAY,
    "header": Furniture.HEADER,
    "form": Furniture.FORM,
}
# These are furniture whatever they hold.
MARGIN_TAGS = frozenset({"nav", "footer", "aside"})
_NAMED = {
    kind: re.compile(rf"(?<![a-z]){markup(str(kind.name).lower(), 'furniture')}(?![a-z])").search
    for kind in Furniture
    if kind not in Furniture.HEADER | Furniture.FORM
}
_STATES = re.compile(rf"(?<![a-z]){markup('states')}[-_]\S+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LABEL_CLASS = re.compile(markup("label"), re.IGNORECASE).search
_BUTTON_CLASS = re.compile(rf"(?<![a-z]){markup('button')}(?![a-z])", re.IGNORECASE).search
# The colon is none of an address or a time.
_LABELLED = re.compile(rf"([^\W\d_][^:：\n]{{0,{MAX_LABEL}}}?) ?[:：](?!//|\d\d\b(?![.,]\d))\s*(.*)", re.DOTALL)


def as_words(names: str) -> str:
    """Class names in lower case, with "sideBar" as "side-bar"."""
    return _CAMEL_HUMP.sub("-", names).lower()


@lru_cache(maxsize=1 << 14)
def furniture_of(tag: str, names: str = "") -> Furniture:
    """By an element's tag, and by `names` from its class, id and role."""
    words = _STATES.sub("", as_words(names))
    return Furniture(sum(kind for kind, named in _NAMED.items() if named(words))) | FURNITURE_TAGS.get(tag, 0)


@lru_cache(maxsize=1 << 12)
def is_button(classes: str) -> bool:
    """Also what is there for screen readers alone."""
    return bool(_BUTTON_CLASS(classes))


def is_label(text: str, tag: str = "", classes: str = "") -> bool:
    """Whether a text is marked as the name of what follows: by a colon, or by its element's tag or class."""
    return text.endswith(COLONS) or tag in NAME_TAGS or bool(classes and _LABEL_CLASS(classes))


def split_label(text: str) -> tuple[str, str] | None:
    """The name and the value of "Colour: red". The value is empty if nothing follows the colon."""
    found = _LABELLED.fullmatch(text) if ":" in text or "：" in text else None
    return (found[1], found[2]) if found else None


def names_of(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')} {element.get('role', '')}"
