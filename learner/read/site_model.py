"""All that is worked out about a site, as plain data, which a crawl keeps in the database."""

from msgspec import Struct, field

from learner.pages.listing.layout import ListLayout
from learner.pages.listing.reach import Pager
from learner.pages.offers.layout import OfferLayout
from learner.pages.series.template import Series
from learner.read.link_identity import LinkRule
from learner.read.notices import NoticeMemory
from learner.read.wrappers import Repairs


class SiteModel(Struct, omit_defaults=True):
    # Its language and country, such as "de_AT".
    locale: str = ""
    # How the last listing page held its records.
    layout: ListLayout | None = None
    series: Series = field(default_factory=Series)
    offers: list[OfferLayout] = []
    # By kind of page.
    repairs: dict[str, Repairs] = {}
    links: LinkRule = field(default_factory=LinkRule)
    # How its further pages are reached where no link leads to them, and when that was last sought in vain.
    pager: Pager | None = None
    pager_sought_at: str = ""
    # The words beside which its counters and dates stand.
    counters: set[str] = set()
    notices: NoticeMemory = field(default_factory=NoticeMemory)
    # A digest of the wrappers and selectors that read its pages, and since when they have.
    read_by: tuple[str, str] = ("", "")
