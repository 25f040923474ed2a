"""Clean field names for a page's cells that have no label, and so go by their class in the markup."""

import re
from collections import Counter
from collections.abc import Sequence

from learner.ads.amendments import PRICE
from learner.core.fields import Field
from learner.core.folding import runs_of_letters
from learner.core.languages import prose_languages, spoken
from learner.core.places import is_place
from learner.learn.tables import PROSE_WORDS
from learner.pages.listing.cards import TITLE
from learner.pages.markup import as_words

DETAIL = "detail"
COMMONPLACE = 4  # A word in the classes of so many cells tells none of them apart.
_NUMBERED = re.compile(r" \(\d+\)$")
# A label that people read has none of this in its first word.
_OF_MARKUP = re.compile(r"\S*(?:_|-\S*-|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z]\d[A-Za-z])").match


def header_words(header: str) -> list[str]:
    return runs_of_letters(as_words(header).casefold())


def clean_name(field: Field, cells: Sequence[str], headers: Sequence[str]) -> str:
    """The telling words of its class, or else what its cells are. `headers` are those of all the site's cells."""
    (header,) = field.headers
    if not _is_class(header):
        return field.name
    uses = Counter(word for other in headers if _is_class(other) for word in set(header_words(other)))
    own = header_words(_NUMBERED.sub("", header))
    words = [word for word in own if word == PRICE or (_is_real(word) and uses[word] < COMMONPLACE)]
    if words == header_words(header):
        return field.name
    if field.currency or words:
        return PRICE if field.currency and PRICE not in words else "_".join(words)
    if sum(any(map(is_place, cell.split(","))) for cell in cells) > len(cells) / 2:
        return "location"
    return next(iter(field.unit), DETAIL).lower()


def is_stated_in_prose(field: Field, cells: Sequence[str]) -> bool:
    """A description is no value to look for in ads, and nor is a cell of which nothing is known."""
    is_description = sum(cell.count(" ") >= PROSE_WORDS for cell in cells) > len(cells) / 2
    return not is_description and not re.fullmatch(rf"{DETAIL}(_\d+)?", field.name)


def _is_class(header: str) -> bool:
    first, *_ = header.split() or [""]
    return header != TITLE and first.isascii() and (header == header.lower() or bool(_OF_MARKUP(header)))


def _is_real(word: str) -> bool:
    return len(word) > 2 and any(word in spoken(code).rank for code in prose_languages())
