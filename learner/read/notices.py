"""Tells an ad's own page from a notice that has come in its place."""

import re
from collections import Counter, defaultdict
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from zlib import crc32

from msgspec import Struct

from learner.core.folding import has_digit
from learner.core.phrases import said_in, spaced
from learner.pages.listing.cards import TITLE
from learner.pages.page import Page, raw_text
from learner.read.ad import Ad

STILL_ITS_PAGE = 0.4  # The share of its pairs of words that an ad keeps through any edit.
USUAL, LEAST_PAGES = 0.6, 3  # What this share of a site's pages do is its habit.
SAME_FOR_MANY = 3  # Ads with the very same page.
OUTAGE_SHARE, OUTAGE_PAGES = 0.15, 2  # More listed ads with one notice than are sold in a day.
TITLE_WORDS = 8
TELLING_WORDS = 8  # A page with fewer besides its title is known by that.
MAX_REMEMBERED = 50
_NUMBERS = re.compile(r"\d+")


class PageVerdict(Enum):
    AD = auto()
    ENDED = auto()
    OUTAGE = auto()
    UNCLEAR = auto()  # Not the ad, and it does not say why.


class NoticeMemory(Struct, omit_defaults=True):
    # Whether the site's pages repeat the titles of their cards.
    shows_titles: bool = False
    # Phrases of an ad's end that its ordinary pages have too.
    usual_phrases: set[str] = set()
    # The fingerprints of pages that stood in for ads which then left.
    farewells: list[int] = []
    # By ad, that of an unclear page. If it is there again the next night, the ad has been rewritten.
    doubted: dict[str, int] = {}


class Shown:
    """What a page shows. `has_moved` says that its link led to another address."""

    def __init__(self, page: Page, has_moved: bool = False) -> None:
        self.page, self.has_moved = page, has_moved
        self.text = spaced(raw_text(page.root, " "))
        self.fingerprint = crc32(self.text.encode(errors="replace"))

    @cached_property
    def headings(self) -> str:
        found = self.page.root.iter("title", "h1", "h2")
        return spaced(" ".join(raw_text(heading, " ") for heading in found))

    def keeps(self, words: str) -> bool:
        """Whether much of an earlier text is still there. Its figures may all have changed."""
        earlier, now = (_NUMBERS.sub("0", text).split() for text in (spaced(words), self.text))
        pairs = set(pairwise(earlier))
        return len(pairs.intersection(pairwise(now))) >= STILL_ITS_PAGE * len(pairs) or set(earlier) <= set(now)


class Notices:
    """One run's view of a site's pages. Each is `noted` as it comes, and judged once others have been too."""

    def __init__(self, memory: NoticeMemory) -> None:
        self.memory = memory
        self._doubted, memory.doubted = memory.doubted, {}
        self._listed = self._moved = self._with_title = self._titled = self._sampled = 0
        self._copies, self._notices, self._phrases = Counter[int](), Counter[int](), Counter[str]()
        self._unclear: dict[int, list[str]] = defaultdict(list)

    def note(self, shown: Shown, ad: Ad, is_listed: bool) -> None:
        self._copies[shown.fingerprint] += 1
        if not is_listed:
            return
        self._listed += 1
        if self._copies[shown.fingerprint] > 1:
            return
        self._moved += shown.has_moved
        if title := _title(ad):
            self._with_title += 1
            self._titled += title in shown.text
            if self._with_title >= LEAST_PAGES:
                self.memory.shows_titles = self._titled >= USUAL * self._with_title
        if self._sampled < 2 * LEAST_PAGES:
            self._sampled += 1
            self._phrases.update(said_in(shown.text, "ended"))
            usual = {phrase for phrase, n in self._phrases.items() if n >= max(LEAST_PAGES, USUAL * self._sampled)}
            self.memory.usual_phrases |= usual

    def judge(self, key: str, shown: Shown, ad: Ad, earlier: Ad | None, is_listed: bool) -> PageVerdict:
        # On some sites every link is a redirect.
        shown.has_moved &= self._moved < USUAL * self._listed or not self._listed
        known = earlier.page.words if earlier and earlier.page else ""
        own = spaced(f"{known} {ad.card.text}")
        if self._is_the_ad(shown, ad, known, own):
            # Many a site keeps the page of a sold ad, under a banner.
            return PageVerdict.ENDED if not is_listed and self._says(shown.text, "ended", own) else PageVerdict.AD
        self._notices[shown.fingerprint] += is_listed
        if self._says(shown.text, "ended", own):
            return PageVerdict.ENDED
        if self._says(shown.text, "outage", own):
            return PageVerdict.OUTAGE
        if shown.fingerprint in self.memory.farewells:
            return PageVerdict.ENDED
        if is_listed and not shown.has_moved and self._copies[shown.fingerprint] == 1:
            if self._doubted.get(key) == shown.fingerprint and (
                _title(ad) in shown.text or not self.memory.shows_titles
            ):
                return PageVerdict.AD
            self.memory.doubted[key] = shown.fingerprint
        if not is_listed:
            self._unclear[shown.fingerprint].append(key)
        return PageVerdict.UNCLEAR

    def farewells(self) -> list[str]:
        """The unlisted ads with an unclear notice, unless so many listed ones have it that the site is failing."""
        keys = []
        for fingerprint, unlisted in self._unclear.items():
            if self._notices[fingerprint] < max(OUTAGE_PAGES, OUTAGE_SHARE * self._listed):
                keys += unlisted
                if len(unlisted) > 1 and not self._notices[fingerprint]:
                    self.memory.farewells = [*self.memory.farewells, fingerprint][-MAX_REMEMBERED:]
        return keys

    def _is_the_ad(self, shown: Shown, ad: Ad, known: str, own: str) -> bool:
        title = _title(ad)
        has_title = bool(title) and title in shown.text
        if shown.has_moved and title and title in spaced(known) and title not in shown.headings:
            return False
        body = spaced(known).replace(title, " ") if title else known
        is_brief = len(body.split()) < TELLING_WORDS and bool(title) and title in spaced(known)
        if len(body.split()) > 1 and shown.keeps(body) and (has_title or not is_brief):
            return True
        if self._says(shown.text if known else shown.headings, "ended", own):
            return False
        if known:
            # The seller may have written it anew. Then the page still agrees with the card.
            figures = (spaced(cell) for name, cell in ad.card.cells.items() if name != TITLE and has_digit(cell))
            agrees = has_title and any(figure in shown.text for figure in figures)
            is_bare = has_title if is_brief else len(body.split()) <= 1
            return (agrees or is_bare) and not self._says(shown.text, "outage", own)
        if has_title:
            return title in shown.headings or not shown.has_moved
        if self._says(shown.headings, "outage", own) or self._copies[shown.fingerprint] >= SAME_FOR_MANY:
            return False
        if shown.fingerprint in self.memory.farewells or self._notices[shown.fingerprint]:
            return False
        return not (title and self.memory.shows_titles) or shown.keeps(title)

    def _says(self, text: str, kind: str, own: str) -> bool:
        """In words that are neither the ad's own nor on all of the site's pages."""
        return any(phrase not in own for phrase in said_in(text, kind) - self.memory.usual_phrases)


def _title(ad: Ad) -> str:
    """Its first words, but for one that the card may have cut short."""
    title = ad.card.cells.get(TITLE, "")
    words = spaced(title).split()
    return " ".join(words[: -1 if title.endswith(("…", "...")) else None][:TITLE_WORDS])
