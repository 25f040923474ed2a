from collections.abc import Sequence
from dataclasses import dataclass, field

from learner.core.fields import Units
from learner.kb.domain import SiteKind
from learner.pages.listing.records import Record
from learner.pages.page import Page


@dataclass(slots=True)
class Listed:
    """What a spider yields: one record, not yet read."""

    id: str
    source: SiteKind
    site: str
    start_url: str
    url: str
    text: str
    html: str | None = None
    # A table row's cells, and all the rows of its page, from which the columns are worked out.
    cells: dict[str, str] | None = None
    table: list[dict[str, str]] = field(default_factory=list)
    # The record's detail page, if it has one.
    page: Page | None = None
    # The listing page that it came from.
    listing: Page | None = None
    # All the records of that page.
    neighbours: Sequence[Record] = ()
    # On a site's first items: the detail pages from which its template was learned, and their records' ids.
    sample: Sequence[Page] = ()
    sample_ids: Sequence[str] = ()
    # Set where the reading is settled already, as for the second car in one ad.
    units: Units | None = None
    # Whether the id comes from the content, for want of a link.
    linkless: bool = False
