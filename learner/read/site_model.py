"""All that is worked out about a site, as plain data, which a crawl keeps in the database."""

from msgspec import Struct, field

from learner.pages.listing.layout import ListLayout
from learner.pages.offers.layout import OfferLayout
from learner.pages.series.template import Series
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
