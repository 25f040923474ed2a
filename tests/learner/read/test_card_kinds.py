"""Habits of cards and of APIs that once gave a wrong value, or none."""

import json

import pytest

from learner.core.locales import parse_locale
from learner.inputs.documents import Document
from learner.pages.listing.data_plan import DataPlan
from learner.pages.listing.records import find_records
from learner.pages.page import Page
from learner.read.extraction import extract

TITLES = ["Toyota Corolla Active", "Honda Civic Sport", "Ford Focus Titanium", "Kia Rio Edition", "Mazda 3 Touring"]
JOBS = ["Cook", "Senior Data Engineer", "Warehouse Operative", "Registered Nurse", "Finance Analyst"]
FIRMS = ["Alder Foods", "Birchline", "Cedar Works", "Dunmore Care", "Elm Labs"]
TOWNS = ["Leeds", "Bristol", "Glasgow", "Norwich", "Newcastle upon Tyne"]
EACH = range(5)


@pytest.fixture
def values(shipped):
    """Gives a field's values on pages, or a measure's under a name such as "price currency"."""

    def read(domain, name, *pages, url="https://portal.example/search"):
        field, _, measure = name.partition(" ")
        found = extract(shipped[domain], [Document(n, html=html, url=url) for n, html in enumerate(pages)])
        units = [each.units.get(field) for each in found]
        return [unit and (unit.measures.get(measure) if measure else unit.value) for unit in units]

    return read


def listing(card, lang="en", heading="Results", script=""):
    cards = "".join(f"<div class=card>{card(n)}</div>" for n in EACH)
    return f"<html lang={lang}><h1>{heading}</h1><div class=list>{cards}</div>{script}"


def headed(inside, lang="en", titles=TITLES, **page):
    return listing(lambda n: f"<h2><a href=/ad/{100 + n}>{titles[n]}</a></h2>{inside(n)}", lang, **page)


@pytest.mark.parametrize(
    "inside",
    [
        "<span class=a>£23{n}.10</span><span class=b>per month (PCP)</span><span class=c>£12,80{n}</span>",
        "<div class=a>£23{n}</div><div class=c>£12,80{n}</div>",
        "<dl><dt>Market Value<dd>$14,50{n}<dt>Fee<dd>$499<dt>Smith Price<dd>$12,80{n}</dl>",
        "<p class=a>A fine car, and the price was $19,00{n} when new, so be quick</p><p class=b>$12,80{n}</p>",
        "<p class=a><span class=b>US$</span><span class=c>12.80{n}</span></p>",
        "<p class=a>€ 12.80{n} k.k.</p>",
    ],
)
def test_the_price_is_no_other_amount(values, inside):
    page = headed(lambda n: inside.format(n=n))
    assert values("cars", "price", page) == [12800 + n for n in EACH]


def test_cents_in_an_element_of_their_own(values):
    page = headed(lambda n: f"<p class=a><span class=b>€</span><span class=c>12{n}</span><span class=d>49</span></p>")
    assert values("goods", "price", page) == [120.49, 121.49, 122.49, 123.49, 124.49]


@pytest.mark.parametrize(
    "salary",
    [
        "<span class=a>5 00{n}</span> - <span class=a>6 20{n} lei</span>",
        "<span class=a><span>de la</span> 5 00{n} lei</span><span class=a><span>pana la</span> 6 20{n} lei</span>",
    ],
)
def test_a_range_in_two_elements_is_one(values, salary):
    page = headed(lambda n: f"<p class=b>{salary.format(n=n)}</p>", "ro", JOBS)
    assert values("jobs", "salary", page) == [5000 + n for n in EACH]
    assert values("jobs", "salary_max", page) == [6200 + n for n in EACH]


def test_a_period_after_gross(values):
    page = headed(lambda n: f"<p class=a>5{n}.000€ - 6{n}.000€ Bruto/año</p>", "es", JOBS)
    assert values("jobs", "salary period", page) == ["year"] * 5


def test_titles_keep_their_place_however_short_and_on_later_pages(values):
    def page(towns):
        return listing(lambda n: f"<a href=/job/{100 + n}><p class=a>{JOBS[n]}</p><p class=b>{towns[n]}</p></a>")

    far = [f"{town} or anywhere else in the north of England" for town in TOWNS]
    assert values("jobs", "title", page(TOWNS), page(far)) == JOBS * 2


def test_the_company_after_by(values):
    page = headed(lambda n: f"<p class=a>{n + 1} December by <a href=/firm/{n % 2}>{FIRMS[n]}</a></p>", titles=JOBS)
    assert values("jobs", "company", page) == FIRMS


def test_remote_work(values):
    page = headed(lambda n: f"<p class=a>{FIRMS[n]}</p><p class=b>{'Remote' if n % 2 else TOWNS[n]}</p>", titles=JOBS)
    assert values("jobs", "remote", page) == [None, "yes", None, "yes", None]


@pytest.mark.parametrize(
    ("lang", "name", "inside"),
    [
        ("de", "rooms", "<dl><dd>90{n} €</dd><dt>Kaltmiete</dt></dl><dl><dd>{count}</dd><dt>Zi.</dt></dl>"),
        ("pt", "size", "<p>R$ 90{n}</p><h3><span class=sr-only>Quantidade de quartos</span>{count}</h3>"),
        ("en", "bathrooms", "<p>£90{n}</p><p class=Facts_bathrooms__x7Kq2>{count}</p>"),
        ("en", "bathrooms", "<p>£90{n}</p><p class=a data-cy=bathrooms>{count}</p>"),
    ],
)
def test_a_bare_count_is_named_by_its_markup(values, lang, name, inside):
    page = headed(lambda n: inside.format(n=n, count=1 + n % 3), lang, [f"Rua {firm}" for firm in FIRMS])
    assert values("realestate", name, page) == [1, 2, 3, 1, 2]


def test_an_address_on_a_button(values):
    page = headed(lambda n: f"<button>{n + 1} Mill Lane, {TOWNS[n]}</button><p>£90{n}</p><button>Save</button>")
    assert values("realestate", "location", page) == [f"{n + 1} Mill Lane, {TOWNS[n]}" for n in EACH]


def test_two_fuels_make_a_third(values):
    fuels = ["Benzin", "Elektro/Benzin", "Diesel", "Hybrid (Diesel/Elektro)", "Benzin/Diesel"]
    page = headed(lambda n: f"<p class=a>12.80{n} €</p><p class=fuel>{fuels[n]}</p>", "de")
    assert values("cars", "fuel", page)[:4] == ["petrol", "hybrid", "diesel", "hybrid"]


def test_the_year_after_a_word_on_the_condition(values):
    titles = ["Used 2012 Peugeot 2008", *(f"Used 201{n} {title}" for n, title in enumerate(TITLES[1:]))]
    assert values("cars", "year", headed(lambda n: f"<p>$9,00{n}</p>", titles=titles))[:2] == [2012, 2010]


@pytest.mark.parametrize(
    ("url", "heading", "price", "deal"),
    [
        ("https://portal.example/homes-for-sale/leeds", "Results", "£200,000", "sale"),
        ("https://portal.example/search", "Flats to rent in Leeds", "£900", "rent"),
        ("https://portal.example/homes-for-sale/leeds", "Results", "£900 pcm", "rent"),
        ("https://portal.example/search", "Homes for sale and to rent", "£900", None),
        ("https://rentals.example/search?rental=0", "Results", "£900", None),
    ],
)
def test_rent_or_sale_where_the_card_does_not_say(values, url, heading, price, deal):
    page = headed(lambda n: f"<p>{price}</p><p>{n + 1} bedrooms</p>", titles=TOWNS, heading=heading)
    assert values("realestate", "deal", page, url=url) == [deal] * 5


@pytest.mark.parametrize(
    ("locale", "text", "plain"),
    [
        ("ja_JP", "3,980万円", "39800000 円"),
        ("ja_JP", "1億2000万円", "120000000 円"),
        ("ko_KR", "5,000만원", "50000000 원"),
        ("vi_VN", "2.500 triệu", "2500000000"),
        ("vi_VN", "1 tỷ 200 triệu", "1200000000"),
        ("ru_RU", "1,250 млн ₽", "1250000 ₽"),
        ("en_IN", "5-7.5 Lacs", "500000 - 750000"),
    ],
)
def test_multipliers_by_locale(locale, text, plain):
    assert parse_locale(locale).with_plain_numbers(text).split() == plain.split()


def api(thing):
    return json.dumps({"items": [{"title": TITLES[n], "url": f"/ad/{100 + n}", **thing(n)} for n in EACH]})


@pytest.mark.parametrize(
    "thing",
    [
        lambda n: {"priceInfo": {"priceCents": 1280000 + 100 * n}},
        lambda n: {"pricing": {"msrp": 20000 + n, "listPrice": 12800 + n}},
        lambda n: {"listPrice": 20000 + n, "price": 12800 + n},
    ],
)
def test_an_apis_price(values, thing):
    assert values("cars", "price", api(thing)) == [12800 + n for n in EACH]


def test_an_apis_range_takes_its_objects_currency_and_period(values):
    answer = api(lambda n: {"terms": [{"from": 9000 + n, "to": 12000 + n, "currency": "pln", "unit": "month"}]})
    assert values("jobs", "salary_max", answer) == [12000 + n for n in EACH]
    assert values("jobs", "salary currency", answer) == ["PLN"] * 5
    assert values("jobs", "salary period", answer) == ["month"] * 5


def test_only_money_takes_a_currency_from_above(values):
    answer = api(lambda n: {"price": 900 + n, "currency": "EUR", "area": {"value": 45 + n, "unit": "m2"}})
    assert values("realestate", "area", answer) == [45 + n for n in EACH]


def test_a_logo_is_no_photo_and_a_photo_has_a_scheme(values):
    assert values("goods", "image", api(lambda n: {"logoThumb": f"https://cdn.example/{n}.png"})) == [None] * 5
    photos = values("goods", "image", api(lambda n: {"photo": f"//cdn.example/{n}.jpg"}))
    assert photos == [f"https://cdn.example/{n}.jpg" for n in EACH]


def with_state(key, first):
    def thing(n):
        facts = [{"name": "Colour", "value": "red"}, {"name": "Mileage", "value": f"{first + n} km"}]
        return {"url": f"/ad/{100 + n}", "seller": {"phone": f"555-010{n}"}, "specs": {"facts": facts}}

    state = json.dumps({"props": {key: list(map(thing, EACH))}})
    return headed(lambda n: f"<p>$9,00{n}</p>", script=f"<script type=application/json>{state}</script>")


def test_later_pages_give_their_data_even_if_it_has_moved(values):
    pages = with_state("hits", 50000), with_state("hits", 60000), with_state("results", 70000)
    assert values("cars", "distance", *pages) == [first + n for first in (50000, 60000, 70000) for n in EACH]


def test_a_narrowed_plan_gathers_no_more_than_is_read():
    plan = DataPlan()
    first, *_ = find_records(Page(with_state("hits", 50000)), data=plan)
    later, *_ = find_records(Page(with_state("hits", 60000)), first.layout, data=plan.narrowed(["@Mileage"]))
    assert first.data.keys() == {"@url", "@seller.phone", "@Colour", "@Mileage"}
    assert later.data == {"@url": "/ad/100", "@Mileage": "60000 km"}


def test_a_currency_in_a_box_of_its_own_and_a_price_with_none(values):
    page = headed(lambda n: f"<div class=a><div class=b>AED</div><div class=c>29{n},000</div></div>")
    assert values("cars", "price", page) == [290000 + 1000 * n for n in EACH]
    assert values("cars", "price currency", page) == ["AED"] * 5
    assert values("goods", "price", headed(lambda n: f"<p class=a>3{n}9,95</p><p class=b>4.{n}5</p>"))[0] == 309.95


def test_the_city_of_most_ads_is_no_label(values):
    towns = ["London", "London", "Leeds", "London", "Bristol"]
    page = headed(lambda n: f"<p><span class=a>{towns[n]}</span><span class=b>{n + 2} days ago</span></p>", titles=JOBS)
    assert values("jobs", "location", page) == towns


@pytest.mark.parametrize(
    "inside",
    [
        "<div><p class=a>9{n}</p><p class=b>EUR</p></div><p class=c>201{n}</p>",
        "<i class=a>9{n}€</i> <i class=c>201{n}</i>",
    ],
)
def test_a_currency_after_its_amount_takes_no_later_number(values, inside):
    assert values("goods", "price", headed(lambda n: inside.format(n=n))) == [90 + n for n in EACH]
