"""All that was seen of one record, as plain data. It is stored with its row, so that it can be read again."""

from msgspec import Struct, field
from msgspec.structs import replace

from learner.core.fields import Cells, Source
from learner.core.folding import has_digit, plain


class Hit(Struct, frozen=True, array_like=True):
    """The text that an XPath found for a field. Where it is empty, the field stays so."""

    source: Source
    frame: str
    text: str


class Sighting(Struct, omit_defaults=True):
    """What one page showed of an ad. `columns` is the key of the sample by which its `cells` are read."""

    text: str = ""
    cells: Cells = {}
    columns: str = ""
    hits: dict[str, Hit] = {}
    is_table_row: bool = False
    # What attributes and scripts say of it, unseen by a reader.
    data: Cells = {}

    @property
    def words(self) -> str:
        return "\n".join([self.text, *self.cells.values()])


class Ad(Struct, omit_defaults=True):
    """`card` is from a listing, a table or a plain text, and `page` from the ad's own page."""

    card: Sighting = field(default_factory=Sighting)
    page: Sighting | None = None
    link: str | None = None
    html: str | None = None
    # The card that stood beside `page`, if it has changed since and the page could not be read again.
    card_before: Sighting | None = None
    # Its site's, as `Locale.parse` reads it.
    locale: str = ""

    @property
    def text(self) -> str:
        return (self.page and self.page.text) or self.card.text

    @property
    def is_prose(self) -> bool:
        """Whether `text` is what someone wrote, and not a table's cells in a row."""
        return bool(self.page and self.page.text) or not self.card.is_table_row

    @property
    def cells(self) -> Cells:
        """The card's and the page's together, under the card's spelling of a name that both have."""
        if not (self.page and self.page.cells):
            return self.card.cells
        spelling = {plain(name): name for name in self.card.cells}
        return self.card.cells | {spelling.get(plain(name), name): text for name, text in self.page.cells.items()}

    def with_page(self, page: Sighting | None, html: str | None) -> "Ad":
        return replace(self, page=page, html=html)

    def after(self, earlier: "Ad") -> "Ad":
        """With the page as it was last read, if it was not read now."""
        if self.page or not earlier.page:
            return self
        before = earlier.card_before or earlier.card
        has_changed = bool(before.text) and replace(before, data={}) != replace(self.card, data={})
        return replace(self, page=earlier.page, html=earlier.html, card_before=before if has_changed else None)

    def without_outdated_cells(self, earlier: "Ad") -> "Ad":
        """For an ad whose card is no longer shown: the figures that have left its page leave the card too."""
        was, now = (plain(ad.page.words if ad.page else "") for ad in (earlier, self))
        outdated = {cell for cell in self.card.cells.values() if has_digit(cell) and plain(cell) in was}
        cells = {name: cell for name, cell in self.card.cells.items() if cell not in outdated or plain(cell) in now}
        return replace(self, card=replace(self.card, cells=cells))

    def seen_like(self, other: "Ad") -> str:
        """Its words, in those parts of which the other has been seen too. Only these can show an edit."""
        if self.card.cells and other.card.cells:  # In the card's text, only a style may part two numbers.
            parts = list(self.card.cells.values())
        else:
            parts = [self.card.text] if other.card.text else []
        if self.page and other.page:
            parts += [self.page.text] if other.page.text else []
            parts += [text for name, text in self.page.cells.items() if name in other.page.cells]
        return "\n".join(parts)
