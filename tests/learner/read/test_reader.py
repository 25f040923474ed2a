import pytest

from learner.api import Document, extract
from learner.core.fields import Source, Unit
from learner.learn.inference import proposed_cells
from learner.read.ad import Ad, Hit, Sighting
from learner.read.reader import merged, read
from learner.read.site_columns import SiteColumns


@pytest.fixture
def columns(shipped):
    return SiteColumns(shipped["cars"])


def seen(columns, source, text, **cells):
    return Sighting(text, cells, columns.key_for([cells], source))


def card(columns, price):
    return seen(columns, Source.CARD, f"2012 Kia Rio\n{price}", title="2012 Kia Rio", price=price)


def price_of(ad, columns):
    ((units, *_),) = read([ad], columns)
    return (units["price"].value, units["price"].source) if "price" in units else None


@pytest.mark.parametrize("first", list(Source))
def test_the_order_of_sources_is_the_precedence(first):
    later = list(Source)[list(Source).index(first) :]
    readings = {source: {"price": Unit(source.name, "", "", 1.0), "year": None} for source in reversed(later)}
    assert {name: unit.value for name, unit in merged(readings).items()} == {"price": first.name}


def test_a_named_fact_beats_the_card_and_the_card_beats_the_text(columns):
    ad = Ad(card(columns, "$8,500"), seen(columns, Source.FACTS, "2012 Kia Rio\nAsking $7,000", Price="$8,000"))
    assert price_of(ad, columns) == (8000, Source.FACTS)
    ad.page = seen(columns, Source.FACTS, "2012 Kia Rio\nAsking $7,000", Instalment="$1,200")
    assert price_of(ad, columns) == (8500, Source.CARD)


def test_a_selector_that_finds_nothing_leaves_its_field_empty(columns):
    ad = Ad(card(columns, "$8,500"), Sighting("Asking $7,000", hits={"price": Hit(Source.SELECTOR, "//b", "")}))
    assert price_of(ad, columns) is None


def test_a_changed_card_beats_a_page_that_could_not_be_read_again(columns):
    ad = Ad(card(columns, "$8,500"), seen(columns, Source.FACTS, "2012 Kia Rio", Price="$8,000"))
    prices = []
    for tonight in ("$8,500", "$7,900", "$7,900"):
        ad = Ad(card(columns, tonight)).after(ad)
        prices.append(price_of(ad, columns)[0])
    assert prices == [8000, 7900, 7900]


def test_a_card_without_a_link_is_read_whole(shipped):
    ads = [("2004 Camry", "auto", "$3,500"), ("2011 Jazz", "a/c", "$7,200"), ("2008 Focus", "tidy", "$2,900")]
    html = "".join("<div class=ad><h3>{}</h3><p>{}</p><b>{}</b></div>".format(*ad) for ad in ads)
    found = [record.fields for record in extract(shipped["cars"], [Document(1, html=html)])]
    assert [(each["price"], each.get("transmission")) for each in found] == [
        (3500, "automatic"),
        (7200, None),
        (2900, None),
    ]


def test_a_new_domain_gets_no_field_for_one_pages_own_name_or_for_a_repetition():
    def ad(n):
        facts = {"Rooms": str(n), "Pool": "yes", "Spa": "yes", "numberOfRooms": str(n)} | (
            {"Quirk": "x"} if n == 3 else {}
        )
        return Ad(Sighting("", {"title": f"Inn {n}", "rooms": "many"}), Sighting("", facts | {"name": f"Inn {n}"}))

    assert proposed_cells([ad(n) for n in range(9)])[3] == {"title": "Inn 3", "rooms": "3", "Pool": "yes", "Spa": "yes"}
