"""What comes for the links of one start URL's ads: their pages, read by template, or notices in their place."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import NamedTuple

from crawler.run.health import SiteHealth
from crawler.run.known import KnownAds
from crawler.store.layout import Row, ad_of
from learner.core.phrases import said_in
from learner.core.tokens import check_length
from learner.core.urls import canonical, is_home
from learner.pages.page import Page
from learner.pages.shapes import Shapes
from learner.read.ad import Ad
from learner.read.link_identity import share_a_serial
from learner.read.notices import LEAST_PAGES, Notices, PageVerdict, Shown
from learner.read.site_reader import SAMPLE_PAGES, DetailTemplate, SiteReader

PROPOSAL_PAGES = 40  # A new domain's fields are proposed only once, so from enough pages to meet the optional rows.
FAILING = 0.5  # The share of listed ads without a page at which the site is at fault, and not the ads.
FETCHED_SIZE = 200_000  # Characters of the pages that wait to be read together.


class LinkFault(Enum):
    """How a link fails to lead to its ad."""

    MISSING = auto()
    REDIRECT = auto()
    NOTICE = auto()


class Met(NamedTuple):
    """An ad to be stored. `url` is its link, else its listing page. `row` is the ad as stored, if it has a link."""

    id: str
    url: str
    ad: Ad
    looked_at: str
    row: Row | None = None
    is_listed: bool = True
    # Whether its own page is wanted tonight.
    is_due: bool = False
    page_at: str = ""


class OwnPages:
    """Each ad goes on to `done`, with its page or without. `listings` are the addresses of listing pages."""

    def __init__(
        self,
        reader: SiteReader,
        known: KnownAds,
        health: SiteHealth,
        listings: Collection[str],
        done: Callable[[Met], None],
    ) -> None:
        self._reader, self._known, self._health, self._listings, self._done = reader, known, health, listings, done
        self.due = 0  # Listed ads whose pages are fetched.
        self.ended: dict[str, LinkFault] = {}  # By key, the unlisted ads whose links say that they are over.
        self._signs = Counter[LinkFault]()  # Of the listed ads.
        self._notices = Notices(reader.model.notices)
        self._fetched: list[tuple[Met, Page]] = []
        self._fetched_size = 0
        self._shapes = Shapes()
        self._templates: dict[int, DetailTemplate] = {}
        self._held: dict[int, list[tuple[Met, Shown]]] = defaultdict(list)

    def note(self, met: Met, sign: LinkFault, *, is_end: bool = True) -> None:
        if met.is_listed:
            self._signs[sign] += 1
            self._health.dead_links += sign is LinkFault.MISSING
            self._health.notices += sign is not LinkFault.MISSING
        elif is_end:
            self.ended[met.id] = sign

    def trusted_ends(self, *, is_whole: bool) -> set[str]:
        """Where the listing hides ads, their absence adds nothing to a page that only is not the ad."""
        signs = dict.fromkeys(self._notices.farewells() if is_whole else (), LinkFault.NOTICE) | self.ended
        # On a failing site, a sign means nothing if the pages of listed ads give it too.
        is_failing = self._signs.total() >= max(LEAST_PAGES, FAILING * self.due)
        return {key for key, sign in signs.items() if not is_failing or self._signs[sign] < LEAST_PAGES}

    def take(self, met: Met, page: Page) -> None:
        self._fetched.append((met, page))
        self._fetched_size += len(page.html)
        if self._fetched_size > FETCHED_SIZE:
            self.read()

    def read(self) -> None:
        """Step by step for all, which keeps each step's code in the processor's cache.

        A template's first pages are held back until there are enough to learn it from.
        """
        fetched, self._fetched, self._fetched_size = self._fetched, [], 0
        arrived, due = [], []
        for met, page in fetched:
            shown = None
            # A page that cannot be parsed is refused here, alone, and not with its template's whole sample.
            with self._health.blaming_a_page():
                shown = self._shown_for(met, page)
            if shown:
                arrived.append((met, shown))
            else:
                self._done(met)
        for met, shown in arrived:
            self._notices.note(shown, met.ad, met.is_listed)
            if template := self._templates.get(number := self._shapes.place(shown.page)):
                due += [(met, shown.page, template)] * self._is_its_page(met, shown)
            else:
                self._held[number].append((met, shown))
                if len(self._held[number]) >= (SAMPLE_PAGES if self._reader.kb.fields else PROPOSAL_PAGES):
                    self._study(number)
        for each in due:
            self._complete(*each)

    def _shown_for(self, met: Met, page: Page) -> Shown | None:
        """None if the link has led to the home page, the listing or another ad."""
        url = page.url or met.url
        has_moved = url != met.url and canonical(url) != canonical(met.url) and self._known.key_at(url) != met.id
        if has_moved and (is_home(url) or canonical(url) in self._listings or self._known.key_at(url)):
            self.note(met, LinkFault.REDIRECT, is_end=not said_in(Shown(page).headings, "outage"))
            return None
        if "?" in met.url and (own := page.root.find(".//link[@rel='canonical']")) is not None:
            self._known.links.learn_canonical(met.url, page.link(own.get("href")) or met.url)
        shown = Shown(page, has_moved and not share_a_serial(url, met.url))
        check_length(shown.text)
        return shown

    def release(self) -> None:
        """Once no more pages will come. Wrappers are checked on the first template, so that is the commonest."""
        self.read()
        for number in sorted(self._held, key=lambda number: -len(self._held[number])):
            self._study(number)

    def _is_its_page(self, met: Met, shown: Shown) -> bool:
        """If it is a notice, the ad goes on without it."""
        verdict = self._notices.judge(met.id, shown, met.ad, ad_of(met.row) if met.row else None, met.is_listed)
        if verdict is not PageVerdict.AD:
            self.note(met, LinkFault.NOTICE, is_end=verdict is PageVerdict.ENDED)
            self._done(met)
        return verdict is PageVerdict.AD

    def _study(self, number: int) -> None:
        if held := [(met, shown.page) for met, shown in self._held.pop(number) if self._is_its_page(met, shown)]:
            template = self._reader.study([page for _, page in held], [met.url for met, _ in held])
            self._templates[number] = template
            for met, page in held:
                self._complete(met, page, template)

    def _complete(self, met: Met, page: Page, template: DetailTemplate) -> None:
        with self._health.blaming_a_page():
            ad = self._reader.completed(met.ad, page, template)
            met = met._replace(ad=ad if met.is_listed or not met.row else ad.without_outdated_cells(ad_of(met.row)))
        self._done(met)
