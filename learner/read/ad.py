"""All that was seen of one record, as plain data. It is stored with its row, so that it can be read again."""

import re

from msgspec import Struct, field
from msgspec.structs import replace

from learner.core.fields import Cells, Source
from learner.core.folding import fold, plain

STILL_ITS_PAGE = 0.3  # The share of its words that an ad keeps through any edit.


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

    def with_page(self, page: Sighting, html: str | None) -> "Ad":
        """Unless the page shares nothing with a card that says plenty, as a notice does not."""
        says_plenty = len(self.card.cells) > 1
        states_nothing = not page.cells and not any(hit.text for hit in page.hits.values())
        if says_plenty and states_nothing and page.text and not _repeats(page.text, *self.card.cells.values()):
            return self
        return replace(self, page=page, html=html)

    def after(self, earlier: "Ad") -> "Ad":
        """With the page as it was last read, if it is missing now or a notice has come in its place."""
        if not earlier.page or (self.page and self._is_same_page(self.page, earlier.page)):
            return self
        before = earlier.card_before or earlier.card
        has_changed = bool(before.text) and replace(before, data={}) != replace(self.card, data={})
        return replace(self, page=earlier.page, html=earlier.html, card_before=before if has_changed else None)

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

    def _is_same_page(self, page: Sighting, earlier: Sighting) -> bool:
        if page == earlier or not page.cells.keys().isdisjoint(earlier.cells):
            return True
        return _repeats(page.text, earlier.text, self.card.text)


def _repeats(text: str, *known: str) -> bool:
    """Whether the text has much of any of the `known` ones."""
    words = _words(text)
    return any(len(words & each) >= STILL_ITS_PAGE * len(each) for each in map(_words, known) if each)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", fold(text)))
