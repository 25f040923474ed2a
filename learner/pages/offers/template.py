"""Learns once where a site's offers sit, applies that to each page, and keeps up as the site changes."""

from collections.abc import Sequence

from learner.pages.offers.layout import OfferLayout, learn_layouts
from learner.pages.offers.lines import Lines
from learner.pages.offers.offer import Offer
from learner.pages.page import Page

# A layout learned from fewer pages is learned again when more come.
ENOUGH_PAGES = 3
# More pages change little, and reading a page whole is the main cost of learning. So large pages count for more.
MOST_PAGES, FEWEST_LARGE_PAGES, SAMPLE_CHARACTERS = 12, 3, 200_000
MOST_LAYOUTS = 8
# A page with less than this share of a layout's repeated lines has been redesigned.
STILL_SHARED = 0.5


class OfferTemplate:
    """A site's layouts, the surest first."""

    def __init__(self, layouts: Sequence[OfferLayout] = ()) -> None:
        self.layouts = list(layouts)
        self._strays: list[Page] = []
        # What `learn` read while checking its pages, kept so that they are not read twice.
        self._checked: dict[Page, tuple[int, Offer | None]] = {}

    def apply(self, page: Page) -> Offer:
        """A page in no known layout is judged by itself, and by the lines that the site is known to repeat."""
        return self._match(page)[1] or self._read_alone(page)

    def read(self, page: Page) -> Offer:
        """Like `apply`, but pages that no sure layout fits are gathered and learned from."""
        pages, offer = self._checked.pop(page) if page in self._checked else self._match(page)
        offer = offer or self._read_alone(page)
        if pages < ENOUGH_PAGES:
            self._strays.append(page)
            if len(self._strays) >= 2 * ENOUGH_PAGES:
                strays, self._strays = self._strays, []
                self.learn(strays)
                return self.apply(page)
        return offer

    def learn(self, pages: Sequence[Page]) -> None:
        """Add a layout for each template that the pages show better than it is known."""
        pending, self._checked = list(pages), {}
        for _ in range(MOST_LAYOUTS):
            matches = {page: self._match(page) for page in pending}
            self._checked |= {page: match for page, match in matches.items() if match[0] >= ENOUGH_PAGES}
            pending = [page for page in pending if matches[page][0] < min(ENOUGH_PAGES, len(pending))]
            if not pending:
                return
            sample = _sample(pending)
            # Enough pages tell by themselves what is repeated, and old lines would only pile up.
            known = self._shared() if len(sample) < ENOUGH_PAGES else frozenset()
            self._adopt(learn_layouts(map(Lines, sample), known))
            pending = [page for page in pending if page not in sample]

    def forget_redesigned(self, pages: Sequence[Page]) -> None:
        """Drop the layouts that still fit these pages, but whose furniture has been replaced."""
        views = [Lines(page) for page in _sample(pages)] if len(pages) >= ENOUGH_PAGES else []
        for layout in self.layouts:
            texts = [{line.text for line in view.lines} for view in views if layout.read(view)]
            kept = max((len(layout.shared & text) for text in texts), default=0)
            if len(texts) >= ENOUGH_PAGES and kept < STILL_SHARED * len(layout.shared):
                self.layouts = [other for other in self.layouts if other is not layout]

    def _match(self, page: Page) -> tuple[int, Offer | None]:
        """The offer, after the number of pages that its layout was learned from."""
        for layout in self.layouts:
            if layout.description is not None and (offer := layout.match(page)):
                return layout.pages, offer
        return 0, None

    def _read_alone(self, page: Page) -> Offer:
        view = Lines(page)
        return learn_layouts([view], self._shared())[0].read(view) or Offer(page, [])

    def _shared(self) -> frozenset[str]:
        return frozenset[str]().union(*(layout.shared for layout in self.layouts))

    def _adopt(self, learned: list[OfferLayout]) -> None:
        """Among equally sure layouts the newest comes first, so those of an old design drop off the end."""
        best: dict[tuple[int | None, int | None], OfferLayout] = {}
        for layout in sorted(learned + self.layouts, key=lambda layout: -min(layout.pages, ENOUGH_PAGES)):
            best.setdefault((layout.title, layout.description), layout)
        self.layouts = list(best.values())[:MOST_LAYOUTS]


def learn_template(pages: Sequence[Page]) -> OfferTemplate:
    template = OfferTemplate()
    template.learn(pages)
    return template


def _sample(pages: Sequence[Page]) -> list[Page]:
    """Spread out, as neighbours are often one seller's."""
    affordable = SAMPLE_CHARACTERS * len(pages) // (1 + sum(len(page.html) for page in pages))
    count = min(len(pages), MOST_PAGES, max(FEWEST_LARGE_PAGES, affordable))
    return [pages[index * len(pages) // count] for index in range(count)]
