"""The walk along one start URL's listing: by its links, else by a page number or an offset in its address."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple
from urllib.parse import urljoin

from crawler.run.access import with_secrets
from crawler.store.database import timestamp
from learner.core.secrets import Secrets
from learner.core.urls import canonical, site_of, without_login
from learner.kb.domain import Site
from learner.pages.listing.feeds import further_sitemaps
from learner.pages.listing.pager import next_page
from learner.pages.listing.reach import VALUE, Pager, guessed_pagers, offset_step, script_pager, stated_total
from learner.pages.page import Page
from learner.read.site_model import SiteModel

# Past its last page, many a pager repeats that page under ever higher numbers.
REPEATED_PAGES = 5
MAX_RETURNS = 10  # To a page from which the ads have since moved up.
SOUGHT_AGAIN_DAYS = 14
FULL_PAGE = 10  # Under a shorter list, a button that says "more" is hardly a pager.
SLOPPY = 0.05  # Stated totals are often a little off.
_SECOND = r"(?<=[=/-])(?:1|2|{})(?=$|[&/.])"


class Way(Enum):
    LINK = auto()
    NUMBER = auto()  # By a pager that is known to work. Past the end, the site may answer anything.
    GUESS = auto()
    RETURN = auto()


class Step(NamedTuple):
    url: str
    way: Way = Way.LINK
    pager: Pager | None = None
    value: int = 0


class Walk:
    def __init__(self, site: Site, model: SiteModel, secrets: Secrets) -> None:
        self._site, self._model = site, model
        url, pages = (without_login(secrets.hidden(with_secrets(each, site))) for each in (site.url, site.pages))
        self.start, self._template = Step(url), urljoin(url, pages)
        self.visited, self.totals = set[str](), list[int]()
        self._sizes: list[int] = []
        self._guesses: list[Pager] = []
        self._walked: list[str] = []
        self._first: tuple[Page, str] | None = None
        self._barren = self._returns = 0
        self._has_button = False

    def is_untried(self, step: Step) -> bool:
        address = canonical(step.url)
        is_new = step.way is Way.RETURN or address not in self.visited
        self.visited.add(address)
        return is_new

    def after(self, step: Step, page: Page, cards: Sequence[str], new: int, met: int) -> list[Step]:
        """Where to go from a page. Of its ads, `new` were not among those `met` so far, which count them."""
        if step.way is Way.RETURN:
            if step.pager and new:  # The site counts its pages from 0.
                self._model.pager = step.pager._replace(second=step.value)
            return []
        if page.syntax == "sitemap":
            return [Step(without_login(url)) for url in further_sitemaps(page)]
        steps = self._returning(page, cards, new, met)
        self._walked.append(step.url)
        self._barren = 0 if new else self._barren + 1
        self._sizes += [len(cards)] * bool(new)
        if step.pager:
            return steps + self._numbered(step, step.pager, new, met)
        is_first = len(self.visited) == 1
        if is_first and cards and self._site.pages:
            return self._start(self._own_pager(len(cards)), Way.NUMBER)
        # A page without records does not end a listing that goes on after it.
        if met and self._barren < REPEATED_PAGES and (url := next_page(page)):
            return [*steps, Step(without_login(url))]
        if is_first and cards and not self.is_counted(met):
            self._has_button = len(cards) >= FULL_PAGE and script_pager(page) is not None
            if self._has_button or self._lacks(met):
                self._first = page, step.url
            return self._start(self._model.pager, Way.NUMBER) or self._guess()
        return steps

    def after_failure(self, step: Step, is_empty: bool = True) -> list[Step]:
        """Where to go when a guess was wrong, or a numbered page does not exist."""
        if step.way is Way.GUESS and step.pager and is_empty and step.value == 2:
            self._guesses.insert(0, step.pager._replace(second=1))
        is_second = step.way is Way.NUMBER and len(self._sizes) == 1 and not self._site.pages
        return self._guess() if step.way is Way.GUESS or is_second else []

    def second_look(self) -> list[Step]:
        """The pages to which an ad may have moved up unnoticed."""
        return [Step(url, Way.RETURN) for url in self._walked[: max(len(self._sizes) - 1, 0)]]

    @property
    def may_be_capped(self) -> bool:
        """With no total to go by, a full last page is the only sign."""
        return not self.totals and len(self._sizes) > 1 and self._sizes[-1] >= max(min(self._sizes[:-1]), FULL_PAGE)

    def is_counted(self, met: int) -> bool:
        return bool(self.totals) and met == max(self.totals)

    def part_seen(self, met: int) -> str | None:
        """In words, if the search goes on where we cannot follow."""
        if self._lacks(met):
            return f"saw only {met:,} of the {min(self.totals):,} ads that the site states"
        if self._has_button and len(self._sizes) == 1:
            return "saw only the first page, since the pager is a button: set pages or render in domain.toml"
        return None

    def _lacks(self, met: int) -> bool:
        """A listing that is cut off ends on a full page."""
        is_full = bool(self._sizes) and self._sizes[-1] >= min(self._sizes[:-1], default=0) * (1 - 3 * SLOPPY)
        return is_full and bool(self.totals) and met < (1 - SLOPPY) * min(self.totals)

    def _returning(self, page: Page, cards: Sequence[str], new: int, met: int) -> list[Step]:
        """If the total has fallen, an ad has slipped from this page to the one before."""
        if self._walked and not (self.totals and new):
            return []
        if (total := stated_total(page, cards, len(cards) if self._walked else met)) is None:
            return []
        self.totals.append(total)
        if not self._walked or total >= self.totals[-2] or self._returns >= MAX_RETURNS:
            return []
        self._returns += 1
        return [Step(self._walked[-1], Way.RETURN)]

    def _numbered(self, step: Step, pager: Pager, new: int, met: int) -> list[Step]:
        if not new:
            return self.after_failure(step)
        steps = []
        if step.way is Way.GUESS:
            self._model.pager, self._model.pager_sought_at, self._guesses, self._first = pager, "", [], None
            steps += [Step(pager.url(1), Way.RETURN, pager, 1)] * ((step.value, pager.step) == (2, 1))
        value = step.value + pager.step
        return steps + [Step(pager.url(value), Way.NUMBER, pager, value)] * (not self.is_counted(met))

    def _guess(self) -> list[Step]:
        if self._first and self._model.pager_sought_at < timestamp(SOUGHT_AGAIN_DAYS):
            size = self._sizes[0]
            self._guesses = [*_button_pagers(self._first[0], size), *guessed_pagers(*self._first, size)]
            self._model.pager_sought_at = timestamp()
        self._first = None
        while self._guesses:
            (step,) = self._start(self._guesses.pop(0), Way.GUESS)
            if canonical(step.url) not in self.visited:
                return [step]
        return []

    def _own_pager(self, size: int) -> Pager:
        if "{page}" in self._template:
            return Pager(self._template.replace("{page}", VALUE))
        return Pager(self._template.replace("{offset}", VALUE), *[offset_step(size)] * 2)

    @staticmethod
    def _start(pager: Pager | None, way: Way) -> list[Step]:
        return [Step(pager.url(pager.second), way, pager, pager.second)] if pager else []


def _button_pagers(page: Page, size: int) -> Iterator[Pager]:
    """From the address that a "more" button holds for its script."""
    button = script_pager(page)
    for value in map(str, button.attrib.values()) if button is not None else ():
        if value.startswith(("/", "?", "http")) and site_of(url := page.link(value) or "") == site_of(page.url):
            # A 1 is more often a setting than a second page.
            for found in sorted(re.finditer(_SECOND.format(size), url), key=lambda n: (n[0] == "1", -n.start())):
                second = int(found[0])
                yield Pager(url[: found.start()] + VALUE + url[found.end() :], second, size if second == size else 1)
