"""Keeps a field empty in the records where the user rejected its value, whichever source would fill it."""

from collections.abc import Sequence

from learner.core.fields import Source
from learner.core.folding import plain
from learner.kb.folder import KnowledgeBase
from learner.kb.rejections import Rejection
from learner.pages.outline import text_of
from learner.pages.page import Page
from learner.read.ad import Ad, Hit

_EMPTY = Hit(Source.CORRECTION, "rejected", "")


def rejected_on_cards(kb: KnowledgeBase, ads: list[Ad]) -> list[Ad]:
    """The same ads, each with an empty hit for what was rejected on it."""
    if rejections := kb.rejections:
        for ad, own in zip(ads, by_record(rejections, [(ad.link, ad.card.text) for ad in ads]), strict=True):
            ad.card.hits = ad.card.hits | {each.field: _EMPTY for each in own}
    return ads


def rejected_on_page(kb: KnowledgeBase, page: Page) -> dict[str, Hit]:
    """For one ad's own page."""
    if not kb.rejections:
        return {}
    link = Rejection.of("", "", page.url, "").link
    if not (rejections := [each for each in kb.rejections if each.link == link]):
        return {}
    return {each.field: _EMPTY for each in by_record(rejections, [(page.url, text_of(page.body))])[0]}


def by_record(rejections: Sequence[Rejection], records: Sequence[tuple[str | None, str]]) -> list[list[Rejection]]:
    """For each link and text, the rejections that hold. Links may vary by the night, and then the text decides."""
    keys = [Rejection.of("", "", link, text) for link, text in records]
    links = {key.link for key in keys} - {""}
    return [
        [
            each
            for each in rejections
            if (each.link == key.link if each.link in links else each.text == key.text)
            and plain(each.words) in plain(text)
        ]
        for key, (_, text) in zip(keys, records, strict=True)
    ]
