"""What a page is, if it has no records."""

import re
from contextlib import closing
from enum import Enum, auto

from learner.core.common import english, markup, wording
from learner.pages.embedded.subject import offers_one_thing
from learner.pages.listing.outline import ListOutline
from learner.pages.listing.surroundings import MAX_NOTICE, PRICE, Surroundings, says_nothing_found
from learner.pages.outline import text_of
from learner.pages.page import Page

# A challenge, or the shell of a script-built page, shows little besides its notice.
NOTICE_LETTERS = 800
SHELL_LETTERS = 200
WALL_LETTERS = 2500
LEAD = 12  # Texts from the title on, among which an ad's page has its price.
CHALLENGES = english("challenges")
# An ordinary page may hold these too, in a contact form, so they count only on a refusal or a nearly empty page.
WALL_MARKS = re.compile(markup("wall"))
_ASKS_FOR_SCRIPTS = re.compile(wording("asks_for_scripts"))
_EMPTY_LIST = re.compile(r"\[\s*\]")
_REFUSAL = re.compile(wording("refusal"))
_EMPTY_MOUNT = re.compile(
    rf"<(div|main|ul|tbody|section)\s[^<>]{{0,200}}\bid=[^<>]{{1,200}}>\s*(?:{wording('loading')}\W{{0,3}})?</\1>"
)


class Kind(Enum):
    ONE_AD = auto()
    EMPTY_SEARCH = auto()
    WALL = auto()
    SHELL = auto()  # It needs a browser.
    BLANK = auto()
    # Nothing on it says which. It may be an ad's page.
    UNKNOWN = auto()

    @property
    def may_be_an_ad(self) -> bool:
        return self in (Kind.ONE_AD, Kind.UNKNOWN)


def kind_of(page: Page) -> Kind:
    if page.syntax != "html":
        # An API's answer without even an empty list is an error.
        return Kind.BLANK if page.syntax == "json" and not _EMPTY_LIST.search(page.html) else Kind.EMPTY_SEARCH
    if offers_one_thing(page):
        return Kind.ONE_AD
    shown, source = text_of(page.root).lower(), page.html.lower()
    if is_challenge(shown) or (len(shown) < WALL_LETTERS and WALL_MARKS.search(source) and _refuses(page, shown)):
        return Kind.WALL
    outline = ListOutline(page.body)
    with closing(outline):
        around = Surroundings(outline)
        # What stands before the title is the site's own, such as the suggestions of a search box.
        content = around.prose(around.title.start if around.title else 0, len(outline.texts))
    notice = next((at for at, text in enumerate(content) if says_nothing_found(text)), None)
    if any(map(PRICE, content[: min(LEAD, len(content) if notice is None else notice)])):
        return Kind.ONE_AD
    if notice is not None:
        return Kind.EMPTY_SEARCH
    is_awaiting = _ASKS_FOR_SCRIPTS.search(source) or _EMPTY_MOUNT.search(source)
    says_little = max(map(len, content), default=0) < MAX_NOTICE and not any(map(PRICE, content))
    says_little = says_little and sum(map(len, content)) < NOTICE_LETTERS
    if "<script" in source and says_little and (len(shown) < SHELL_LETTERS or is_awaiting):
        return Kind.SHELL
    return Kind.UNKNOWN if shown else Kind.BLANK


def _refuses(page: Page, shown: str) -> bool:
    heads = (text_of(each).lower() for each in page.root.iter("title", "h1", "h2"))
    return len(shown) < SHELL_LETTERS or any(map(_REFUSAL.search, heads))


def is_challenge(shown: str) -> bool:
    """Given a page's text in lower case."""
    return len(shown) < NOTICE_LETTERS and any(words in shown for words in CHALLENGES)
