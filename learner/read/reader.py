"""The one reader: ads to typed values. Each source of values has a function, and `merged` sets them in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product

from learner.core.cells import read_cell
from learner.core.fields import Source, Unit, Units
from learner.core.locales import parse_locale
from learner.kb.folder import KnowledgeBase
from learner.pages.listing.record import HEADING, PHOTO
from learner.read.ad import Ad, Hit, Sighting
from learner.read.columns import Columns
from learner.read.deals import deal_among, implied_deal
from learner.read.site_columns import SiteColumns

OF_THE_PAGE = {"title": HEADING, "image": PHOTO}
PROSE_WORDS = 6  # A cell of this many words is read as an ad's text.

# What one source says, by field. None is "not stated", which a later source may not fill.
Reading = dict[str, Unit | None]


def read(ads: Sequence[Ad], columns: SiteColumns) -> list[list[Units]]:
    """The units of each thing that each ad offers. The frames read many ads for little more than one."""
    passages = [(ad.page.text if ad.page else "", _card_passage(ad, columns)) for ad in ads]
    texts = [text for both in passages for text in both if text] if columns.kb.framed else []
    found = iter(columns.kb.reader.read_many(texts) if texts else [])
    readings = [
        _records(ad, columns, next(found, [{}]) if on_page else [], next(found, [{}]) if on_card else [])
        for ad, (on_page, on_card) in zip(ads, passages, strict=True)
    ]
    money = [each.name for each in columns.kb.fields if each.currency]
    for ad, records in zip(ads, readings, strict=True):
        for units, name in product(records, money):
            if name in units:
                units[name] = settled(units[name], ad.locale)
    if deal := deal_among(columns.kb.fields):
        for ad, (units, *_) in zip(ads, readings, strict=True):
            if deal.name not in units and deal.name not in ad.card.hits and (unit := implied_deal(deal, ad, units)):
                units[deal.name] = unit
    return readings


def settled(unit: Unit, locale_name: str) -> Unit:
    """An amount with its currency as an ISO code, if the sign or the site's locale tells it."""
    locale, sign = parse_locale(locale_name), unit.measures.get("currency")
    code = locale.settled(sign) if sign else "" if unit.source is Source.FRAMES else locale.currency
    return replace(unit, measures=unit.measures | {"currency": code}) if code and code != sign else unit


def merged(readings: Mapping[Source, Reading]) -> Units:
    """Each field takes the first `Source` that speaks of it."""
    units: Reading = {}
    for source in _LAST_FIRST:
        units.update(readings.get(source, ()))
    return {name: unit for name, unit in units.items() if unit}


_LAST_FIRST = tuple(reversed(Source))


def _records(ad: Ad, columns: SiteColumns, in_page: list[Units], in_card: list[Units]) -> list[Units]:
    card, page = ad.card, ad.page
    if not (page or card.cells or card.hits):
        return in_card or [{}]
    from_text = in_page[0] if in_page else {}
    of_card = columns[card.columns]
    from_card = _from_card(card, of_card, from_text)
    from_passage = _from_passage(ad, of_card, in_card[0]) if in_card else {}
    from_facts = _from_facts(page, columns[page.columns], from_card) if page and page.cells else {}
    if page:
        from_facts = _with_captions(columns.kb, page, from_facts, from_card, from_text)
    readings = _from_hits(columns.kb, ad)
    for source, found in (
        (Source.FACTS, from_facts),
        (Source.CARD, from_card),
        (Source.FRAMES, from_passage | from_text),
    ):
        readings.setdefault(source, {}).update(found)
    units = merged(readings)
    if ad.card_before:
        units |= _changed_on_card(ad, ad.card_before, columns)
    # An ad with facts of its own is about one thing, whatever else its text mentions.
    facts = [
        unit.source for name, unit in units.items() if unit.source is not Source.FRAMES and name not in OF_THE_PAGE
    ]
    is_one_thing = len(facts) > 1 or Source.WRAPPER in facts or Source.SELECTOR in facts
    others = in_page if page else [] if of_card.of else in_card
    return [units, *([] if is_one_thing else others[1:])]


def _from_hits(kb: KnowledgeBase, ad: Ad) -> dict[Source, Reading]:
    """The page's go before the card's. A card's empty wrapper says nothing of the page."""
    readings: dict[Source, Reading] = {}
    hits = [(n, hit) for n, hit in ad.card.hits.items() if hit.text or hit.source is not Source.WRAPPER or not ad.page]
    for name, hit in [*hits, *(ad.page.hits.items() if ad.page else ())]:
        reading = readings.setdefault(hit.source, {})
        reading[name] = _typed(kb, name, hit, ad.locale) or reading.get(name)
    return readings


def _typed(kb: KnowledgeBase, name: str, hit: Hit, locale_name: str) -> Unit | None:
    if not hit.text or not (field := kb.field_named.get(name)):
        return None
    locale = parse_locale(locale_name)
    text = locale.with_plain_numbers(hit.text) if field.type == "number" else hit.text
    unit = read_cell(
        field.in_languages(locale.languages), text, hit.frame, kb.model.knowledge.values.get(name), hit.source
    )
    return unit if text == hit.text else unit and replace(unit, text=hit.text)


def _from_facts(page: Sighting, columns: Columns, from_card: Units) -> Units:
    """A fact overrules the card only under the field's name: a page's lone amount may be an instalment."""
    return {n: unit for n, unit in columns.read(page.cells).items() if n in columns.named or n not in from_card}


def _with_captions(kb: KnowledgeBase, page: Sighting, facts: Units, card: Units, text: Units) -> Units:
    """A row keeps the title and photo by which its listing shows it. The page's own are the last resort."""
    facts = dict(facts)
    for field in kb.fields:
        if field.concept in OF_THE_PAGE and field.type == "text":
            name, key = field.name, OF_THE_PAGE[field.concept]
            if name in card:
                facts.pop(name, None)
            elif name not in facts and name not in text and (own := page.data.get(key)):
                facts[name] = Unit(own, own, f"page {key}", 1.0, source=Source.FACTS)
    return facts


def _from_card(card: Sighting, columns: Columns, from_text: Units) -> Units:
    """A column that is only the likeliest guess yields to the ad's own words."""
    units = columns.read(card.cells | card.data if card.data else card.cells).items()
    return {n: unit for n, unit in units if n not in card.hits and (n in columns.sure or n not in from_text)}


def _card_passage(ad: Ad, site: SiteColumns) -> str:
    """What the frames read of a card: its title and any description, or all of it if it has no columns."""
    passage, cells = ad.card.text, ad.card.cells
    if cells and (columns := site[ad.card.columns]).of:
        free = [cell for name, cell in cells.items() if name not in columns.spent and name != columns.title]
        # Without a link, the card is the whole ad.
        least = PROSE_WORDS if ad.link or ad.card.is_table_row else 1
        prose = [cell for cell in free if cell.count(" ") + 1 >= least] if len(columns.of) < len(site.kb.fields) else []
        passage = "\n".join([cells.get(columns.title, ""), *prose])
    return "" if ad.page and passage in ad.page.text else passage


def _from_passage(ad: Ad, columns: Columns, found: Units) -> Units:
    """Where the field's own cell says "on request", a number elsewhere on the card is something else."""
    card, units = ad.card, Units()
    for name, unit in found.items():
        in_title = unit.span is not None and unit.span[1] <= len(card.cells.get(columns.title, ""))
        if name not in card.hits and (in_title or name not in columns.of) and not columns.has_cell(name, card.cells):
            units[name] = _placed(unit, ad.text)
    return units


def _changed_on_card(ad: Ad, before: Sighting, columns: SiteColumns) -> Units:
    """What the card says now and did not when the page was last read, and so is newer than the page."""
    (was, *_), (now, *_) = read([Ad(before, link=ad.link), Ad(ad.card, link=ad.link)], columns)
    changed = (name for name, unit in now.items() if name not in was or was[name].value != unit.value)
    return {name: _placed(now[name], ad.text) for name in changed}


def _placed(unit: Unit, text: str) -> Unit:
    """With its span in the ad's text, for a unit that was read from another."""
    if not unit.span or text[slice(*unit.span)] == unit.text:
        return unit
    at = text.find(unit.text)
    return replace(unit, span=(at, at + len(unit.text)) if at >= 0 else None)
