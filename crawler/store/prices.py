"""What a row's stored price tells about its text: which numbers are money, and which of them is asked now."""

from crawler.store.layout import AD, Row, TableLayout, ad_of, content_of
from learner.core.fields import Source
from learner.core.locales import signs_of
from learner.read.ad import Hit, Sighting
from learner.read.versions import Version, cut_price, version_of

ANNOUNCED = "announced cut"


def version_in(layout: TableLayout, row: Row, seen: Sighting) -> Version:
    money = [field for field in layout.fields if field.is_money]
    currencies = filter(None, (row.get(field.measures["currency"]) for field in money))
    marks = {sign for currency in currencies for sign in (currency.casefold(), *signs_of(currency))}
    return version_of(seen, {row.get(field.column) for field in money}, marks)


def with_announced_cut(layout: TableLayout, old: Row, new: Row) -> Row | None:
    """Other content for `new`, where a cut is announced and the frames took the old price or the saving for the price.

    The earlier price settles that in any language. The finding is kept with the ad for as long as its amounts stay.
    """
    if not (price := layout.price) or not (was := old.get(price.column)):
        return None
    if old["text"] == new["text"] and ANNOUNCED not in old[AD]:
        return None
    if (found := new["evidence"].get(price.name)) and found["source"] != Source.FRAMES:
        return None
    before, now = (version_in(layout, old, Sighting(row["text"])) for row in (old, new))
    if before.prices == now.prices:
        hit = ad_of(old).card.hits.get(price.name)
    elif len(now.amounts) > 1 or not found:
        cuts = cut_price(was, before, now)
        is_misread = cuts and new[price.column] not in [cut.value for cut in cuts]
        hit = Hit(Source.CARD, ANNOUNCED, cuts[0].text) if is_misread else None
    else:
        hit = None
    if not hit or hit.frame != ANNOUNCED:
        return None
    ad = ad_of(new)
    ad.card.hits = ad.card.hits | {price.name: hit}
    return new | content_of(ad)
