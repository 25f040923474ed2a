from dataclasses import dataclass, field

from learner.core.fields import Cells
from learner.pages.listing.layout import ListLayout

# The names of what a reader does not see open so.
UNSEEN = "@"
PHOTO, HEADING = f"{UNSEEN}first photo", f"{UNSEEN}heading"
# Whether the ad is to rent or for sale, as its address or its search says.
DEAL = f"{UNSEEN}deal of the search"


@dataclass
class Record:
    """`layout` names where and how the page holds its records. `link` is set only if it is this record's own.

    Table rows (`tabular`) and cards have `cells`; an ad in plain text has none. `data` is what a reader does not see.
    """

    text: str
    layout: ListLayout | None = None
    link: str | None = None
    cells: Cells = field(default_factory=dict)
    tabular: bool = False
    data: Cells = field(default_factory=dict)
