"""Rent or sale, where a card does not say: sites keep the two in searches of their own."""

from collections.abc import Sequence
from urllib.parse import unquote

from learner.core.cells import values_spelled
from learner.core.fields import Field, Source, Unit, Units
from learner.core.locales import parse_locale
from learner.pages.listing.record import DEAL
from learner.pages.outline import text_of
from learner.pages.page import Page
from learner.read.ad import Ad

RENT = "rent"
MAX_WORDING = 300  # Characters.


def note_deals(fields: Sequence[Field], page: Page, ads: Sequence[Ad]) -> None:
    """By the folders of an ad's link, else by the page's address, else by its heading."""
    if not ads or not (field := deal_among(fields)):
        return
    field = field.in_languages(parse_locale(ads[0].locale).languages)
    heading = next(map(text_of, page.root.iter("h1")), "") if page.syntax == "html" else ""
    of_page = _stated(field, _path(page.url)) or _stated(field, heading)
    folders = [_path(ad.link).rstrip("/").rpartition("/")[0] for ad in ads]
    of_folder = {folder: _stated(field, folder) for folder in set(folders)}
    for ad, folder in zip(ads, folders, strict=True):
        if len(deals := of_folder[folder] or of_page) == 1:
            ad.card.data = ad.card.data | {DEAL: min(deals)}


def implied_deal(field: Field, ad: Ad, units: Units) -> Unit | None:
    """A price by the week or the month is a rent, in whatever search it turns up."""
    rate = next((unit for unit in units.values() if "period" in unit.measures), None)
    if rate and RENT in field.choices:
        return Unit(RENT, rate.text, "a price with a period", rate.certainty, rate.span, source=rate.source)
    stated = ad.card.data.get(DEAL)
    return Unit(stated, stated, "the search", 1.0, source=Source.CARD) if stated else None


def deal_among(fields: Sequence[Field]) -> Field | None:
    return next((each for each in fields if each.concept == "deal" and each.choices), None)


def _path(url: str | None) -> str:
    """Without the host, which may be called anything, and the query, whose keys are English."""
    return unquote(url or "").partition("?")[0].partition("//")[2].partition("/")[2]


def _stated(field: Field, words: str) -> set[str]:
    return set(map(str, values_spelled(field, words[:MAX_WORDING].replace("_", " "))))
