"""Whole rows from pages of the kinds that portals serve."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.core.cells import read_cell
from learner.core.fields import Field
from learner.core.locales import parse_locale
from learner.inputs.documents import Document
from learner.inputs.files import read_documents
from learner.kb.folder import KnowledgeBase
from learner.pages.kinds import Kind, kind_of
from learner.pages.listing.pager import next_page
from learner.pages.listing.records import find_records
from learner.pages.locale import locale_of
from learner.pages.page import Page
from learner.read.extraction import extract

CASES = Path(__file__).parent / "cases"
CARS = [("2012 Toyota Corolla", 7400), ("2014 Honda Civic", 8900), ("2016 Ford Focus", 9600), ("2017 Kia Rio", 11200)]


def rows_of(kb, documents):
    return [
        {"url": each.url, **each.fields}
        | {f"{name}_{kind}": text for name, unit in each.units.items() for kind, text in unit.measures.items()}
        for each in extract(kb, documents)
    ]


def rows(kb, html, url="http://portal.example/search"):
    return rows_of(kb, [Document(1, html=html, url=url)])


def cards(inside, items=CARS):
    return "".join(
        f"<div class=card><h2><a href=/ad/{100 + n}>{title}</a></h2>{inside(n, amount)}</div>"
        for n, (title, amount) in enumerate(items)
    )


def column(found, name):
    return [row.get(name) for row in found]


@pytest.mark.parametrize(
    ("domain", "file", "count", "first"),
    [
        ("jobs", "job-company-and-salary-range.html", 4, {"company": "Alder Foods", "location": "Northfield"}),
        (
            "jobs",
            "job-company-and-salary-range.html",
            4,
            {"salary": 90000, "salary_max": 110000, "salary_period": "year"},
        ),
        ("realestate", "price-range.html", 4, {"price": 300000, "price_currency": "EUR", "area": 60}),
        ("realestate", "area-m2.html", 4, {"area": 60, "area_unit": "m2", "price": 900}),
        ("realestate", "address-and-picture.html", 4, {"location": "Mill Close, Oakby, LN5", "image": "/img/0.jpg"}),
        ("realestate", "address-and-picture.html", 4, {"size": 3, "suburb": None}),
        ("realestate", "cents-in-sup.html", 5, {"price": 745.5}),
        ("cars", "model-in-no-list.html", 4, {"make": "BMW", "model": "i4"}),
        ("cars", "json-ld-three-decimals.html", 1, {"price": 950, "price_currency": "EUR"}),
        ("cars", "undeclared-cp1252.html", 4, {"price": 7400, "price_currency": "GBP"}),
        ("cars", "hidden-td.html", 6, {"make": "Toyota", "year": 2012, "price": 7400}),
        ("cars", "form-in-tr.html", 6, {"make": "Toyota", "year": 2012, "price": 7400}),
        ("cars", "two-sibling-rows.html", 6, {"url": "/ad/0", "price": 7400, "distance": 131000}),
        ("cars", "two-sections.html", 12, {"url": "/ad/100", "price": 7400}),
        ("cars", "padded-with-nearby.html", 3, {"url": "/ad/100"}),
        ("cars", "one-result.html", 1, {"url": "/ad/1", "title": "2013 Toyota Corolla", "location": None}),
        ("cars", "next-data-only.html", 8, {"url": "/ad/0", "price": 5000, "distance": 40000}),
        ("cars", "json-ld-only.html", 8, {"title": "2012 Ford Focus", "price": 5000, "price_currency": "USD"}),
        ("cars", "feed.xml", 8, {"url": "http://127.0.0.1:18650/ad/0", "price": 5000}),
        (
            "cars",
            "feed.atom",
            3,
            {"url": "http://cars.example/ad/1", "year": 2012, "image": "http://cars.example/1.jpg"},
        ),
    ],
)
def test_a_saved_page_gives_its_rows(shipped, domain, file, count, first):
    found = rows_of(shipped[domain], read_documents([CASES / file]))
    assert (len(found), {name: found[0].get(name) for name in first}) == (count, first)


def test_a_pager_without_this_pages_number_leads_to_the_second():
    page = Page((CASES / "pager-without-current.html").read_text(), "http://cars.example/list")
    assert next_page(page) == "http://cars.example/list?offset=4"


@pytest.mark.parametrize(
    ("url", "lang", "shown", "amount", "currency"),
    [
        ("http://cars.ca/", "en", "$7,400", 7400, "CAD"),
        ("http://cars.com/", "en-AU", "$7,400", 7400, "AUD"),
        ("http://cars.com/", "en", "$7,400", 7400, "USD"),
        ("http://cars.com/ca-en/", "en", "$7,400", 7400, "CAD"),
        ("http://cars.com/my-ad/", "en", "$7,400", 7400, "USD"),
        ("http://cars.example/", "en", "$7,400", 7400, "$"),
        ("http://cars.com.br/", "pt-BR", "R$ 74 mil", 74000, "BRL"),
        ("http://cars.ru/", "ru", "740 тыс. руб.", 740000, "RUB"),
        ("http://cars.in/", "en", "₹ 7.4 Lakh", 740000, "INR"),
        ("http://cars.no/", "nb", "74 000 kr", 74000, "NOK"),
        ("http://cars.tn/", "fr", "74,500 DT", 74.5, "TND"),
        ("http://cars.ua/", "uk", "7 400 $", 7400, "USD"),
    ],
)
def test_the_locale_settles_amounts_and_currencies(shipped, url, lang, shown, amount, currency):
    listing = cards(lambda n, _: f"<p class=price>{shown.replace('7', str(7 - n))}</p><p>{n + 1}0 000 km</p>")
    first = rows(shipped["cars"], f"<html lang={lang}>{listing}", url)[0]
    assert (first["price"], first["price_currency"]) == (amount, currency)


def test_a_sites_entry_sets_its_locale(tmp_path):
    (tmp_path / "domain.toml").write_text(
        '[fields.price]\ntype = "number"\ncurrency = { "$" = [] }\n'
        '[[sites]]\nurl = "http://portal.example/"\nkind = "text"\nlocale = "en_NZ"\n'
    )
    found = rows(KnowledgeBase(tmp_path), cards(lambda n, amount: f"<p class=price>${amount}</p><p>Red</p>"))
    assert column(found, "price_currency") == ["NZD"] * 4


def test_the_pages_data_names_its_currency():
    page = Page('<html lang=en><script>x = {"priceCurrency": "SGD"}</script>', "http://cars.com/")
    assert locale_of(page, "").settled("$") == "SGD"


def test_a_page_that_speaks_of_another_dollar_is_not_taken_for_american():
    page = Page("<html lang=en><p>All prices in AUD. Delivery from AUD 50.", "http://cars.com/")
    assert locale_of(page, "").settled("$") == "$"


_KEYS = st.sampled_from(["name", "price", "url", "@id", "@type", "image", "value", "city", "", "a.b", "max", "__ref"])
_TEXTS = st.sampled_from(["", " ", "/a/1", "http://[", "9" * 400, "1e999", "- |", "Ford 2012", "$5 - 6k", "EUR", "<p>"])
_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | _TEXTS,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(_KEYS, inner, max_size=5),
    max_leaves=12,
)


@given(extras=st.lists(st.dictionaries(_KEYS.map("x{}".format), _JSON, max_size=4), min_size=4, max_size=4))
def test_whatever_else_an_api_says_of_its_ads_each_gives_a_row(shipped, extras):
    ads = [{"title": title, "link": f"/ad/{n}", "more": extras[n]} for n, (title, _) in enumerate(CARS)]
    found = rows(shipped["cars"], json.dumps({"ads": ads}))
    assert column(found, "url") == [f"http://portal.example/ad/{n}" for n in range(4)]


def test_units_are_known_in_a_language_without_a_folder(shipped):
    listing = cards(lambda n, amount: f"<p>{amount} ₾</p><p>{n + 1}20000 კმ</p>")
    first = rows(shipped["cars"], f"<html lang=ka>{listing}", "http://cars.ge/")[0]
    assert (first["distance"], first["distance_unit"], first["price_currency"]) == (120000, "km", "GEL")


def test_embedded_data_names_a_cards_cells_and_adds_its_own(shipped):
    jobs = [
        ("Baker", "Quill Works", "Zorn"),
        ("Welder", "Tarn Metals", "Ulvik"),
        ("Driver", "Oxbow Freight", "Brae"),
    ] * 2
    data = [
        {"id": 5000 + n, "title": f"{job} {n}", "employer": {"name": firm}, "city": town, "employmentType": "PART_TIME"}
        for n, (job, firm, town) in enumerate(jobs)
    ]
    listing = "".join(
        f"<li><h2><a href=/job/{5000 + n}>{job} {n}</a></h2><p class=xa>{town}</p><p class=xb>{firm}</p>"
        for n, (job, firm, town) in enumerate(jobs)
    )
    first = rows(
        shipped["jobs"], f"<ul>{listing}</ul><script>window.__STATE__ = {json.dumps({'hits': data})}</script>"
    )[0]
    assert (first["company"], first["location"], first["contract_type"]) == ("Quill Works", "Zorn", "part-time")


def test_an_apis_answer_is_a_listing(shipped):
    hits = [
        {
            "name": title,
            "url": f"/ad/{n}",
            "dealer": {"url": f"/dealers/{n}"},
            "price": {"amount": price, "currency": "CHF"},
        }
        for n, (title, price) in enumerate(CARS)
    ]
    found = rows(shipped["cars"], json.dumps({"facets": [{"name": "Make"}, {"name": "Year"}], "hits": hits}))
    assert [(row["url"], row["price"], row["price_currency"]) for row in found] == [
        (f"http://portal.example/ad/{n}", price, "CHF") for n, (_, price) in enumerate(CARS)
    ]


@pytest.mark.parametrize(
    "picture",
    [
        '<img src="/logo.png"><img src="/p/{n}.jpg">',
        '<img src="/grey.png" data-src="/p/{n}.jpg">',
        '<img src="/p/{n}.jpg" data-hover-src="/back/{n}.jpg">',
        '<picture><source srcset="/p/{n}.jpg 1x, /big/{n}.jpg 2x"></picture>',
        '<span style="background: url(/p/{n}.jpg)"></span>',
        '<figure><noscript><img src="/p/{n}.jpg"></noscript></figure>',
    ],
)
def test_the_first_real_photo_is_the_image(shipped, picture):
    found = rows(shipped["cars"], cards(lambda n, amount: f"{picture.format(n=n)}<p>${amount}</p><p>Red</p>"))
    assert column(found, "image") == [f"http://portal.example/p/{n}.jpg" for n in range(4)]


def test_one_cell_may_hold_two_marked_numbers(shipped):
    flats = [(f"Wohnung {name}", 900 + n) for n, name in enumerate(("Nord", "Süd", "Ost", "West"))]
    listing = cards(
        lambda n, rent: f"<p class=box--price-shipping--price>{rent} €</p><p>{n + 1} Zi., 6{n} m²</p>", flats
    )
    first = rows(shipped["realestate"], f"<html lang=de>{listing}")[0]
    assert (first["price"], first["rooms"], first["area"]) == (900, 1, 60)


def test_a_model_called_2008_is_no_year(shipped):
    items = [("2019 Peugeot 2008", 9100), ("Peugeot 2008 Allure", 9200), *CARS]
    found = rows(shipped["cars"], cards(lambda n, amount: f"<p>£{amount}</p><p>{n + 1}1,000 miles</p>", items))
    assert column(found, "year")[:3] == [2019, None, 2012]


def test_a_box_of_articles_is_not_the_list(shipped):
    advice = "".join(
        f"<div><h3><a href=/advice/{word}>How to {word} a used car well</a></h3>"
        f"<p>{'Words of advice. ' * 8}</p><i>Read</i></div>"
        for word in ("buy", "sell", "wash", "insure", "park")
    )
    listing = cards(lambda n, amount: f"<p>${amount}</p><p>{n + 1}1,000 miles</p><p>Leeds</p>")
    found = rows(shipped["cars"], f"<h1>Cars</h1><main>{listing}</main><section class=blog>{advice}</section>")
    assert column(found, "price") == [amount for _, amount in CARS]


@pytest.mark.parametrize(
    "page",
    [
        "".join(
            f"<p><b>{title}</b></p><p>Runs well, new tyres. ${amount}, call 555-0101.</p>" for title, amount in CARS
        ),
        "<h1>For sale</h1>" + "<hr>".join(f"{title}. Runs well, ${amount}. Call 555-0101." for title, amount in CARS),
        "<table><tr><td>Menu<td><table>"
        + "".join(
            f"<tr><td><table><tr><td><b>{title}</b><tr><td>Our {title[5:]} runs well.<td>${amount}</table>"
            for title, amount in CARS
        )
        + "</table></table>",
    ],
    ids=["headings and texts in turn", "an ad before the first rule", "nested layout tables"],
)
def test_old_layouts(shipped, page):
    found = rows(shipped["cars"], page)
    assert [(row.get("year"), row.get("price")) for row in found] == [
        (int(title[:4]), amount) for title, amount in CARS
    ]


def test_a_struck_price_is_not_in_an_ads_text():
    page = "".join(f"<p>{title}, runs well. <del>$20,000</del> ${amount}, call 555-0101.</p>" for title, amount in CARS)
    assert find_records(Page(page))[0].text == "2012 Toyota Corolla, runs well. $7400, call 555-0101."


SCRIPT = "<div id=menu></div><script src=app.js></script>"
PAGES = {
    Kind.EMPTY_SEARCH: f"<h1>Ford Focus 2015</h1><p>No results match your search.</p><p>Under $5,000</p>{SCRIPT}",
    Kind.WALL: "<title>Ich bin kein Roboter</title><p>" + "Bitte löse den Test. " * 50 + "<div class=captcha></div>",
    Kind.SHELL: f"<title>2015 Ford Focus for sale</title>{SCRIPT}",
    Kind.BLANK: '{"error": "try later"}',
    Kind.ONE_AD: f"<p>No results</p><h1>2015 Ford Focus</h1><p>$8,500</p><p>One owner.</p>{SCRIPT}",
}


@pytest.mark.parametrize(("kind", "html"), PAGES.items(), ids=[kind.name for kind in PAGES])
def test_only_an_ads_page_gives_a_row(shipped, kind, html):
    assert (kind_of(Page(html)), len(rows(shipped["cars"], html))) == (kind, kind is Kind.ONE_AD)


def test_an_ads_page_with_one_linked_heading_is_no_search():
    story = "<p>A bright house on a quiet road, with a garden to the south.</p>" * 12
    assert not find_records(
        Page(f"<h1>House</h1><div><p>€895,000</p>{story}<h3><a href=/ad/2>Next door</a></h3></div>")
    )


def test_a_job_in_short_lines_is_no_shell(shipped):
    duties = "".join(f"Keep oven number {n} clean and hot all through the night shift<br>" for n in range(20))
    assert kind_of(Page(f"<h1>Night baker</h1><div>{duties}</div>{SCRIPT}")) is Kind.UNKNOWN


def test_an_ads_page_gives_its_heading_and_photo(shipped):
    html = '<meta property="og:image" content="/p/1.jpg"><h1>2015 Ford Focus</h1><p>$8,500</p><p>One owner.</p>'
    (row,) = rows(shipped["cars"], html)
    assert (row["title"], row["image"]) == ("2015 Ford Focus", "http://portal.example/p/1.jpg")


@given(
    low=st.integers(20, 400),
    more=st.integers(1, 60),
    form=st.sampled_from(
        ["${0},000 - ${1},000", "{0}.000 bis {1}.000 €", "£{0}k to £{1}k a year", "{0}-{1}k €", "€{0}K–{1}K"]
    ),
)
def test_a_range_gives_each_field_its_end(low, more, form):
    lower, upper = (Field(name, "number", currency={"$": [], "€": [], "£": []}) for name in ("pay", "pay_max"))
    text = form.format(low, low + more)
    assert (read_cell(lower, text).value, read_cell(upper, text).value) == (1000 * low, 1000 * (low + more))


@pytest.mark.parametrize(
    ("domain", "name", "locale", "text", "value"),
    [
        ("jobs", "salary", "en", "Up to £40,000", None),
        ("jobs", "salary_max", "en", "Up to £40,000", 40000),
        ("jobs", "salary", "en", "100% salary", None),
        ("jobs", "salary", "en_IN", "5-15 Lacs PA", 500000),
        ("realestate", "area", "ru", "45/30/9 м²", 45),
        ("realestate", "price", "sv", "51 077 kr/år", None),
        ("cars", "price", "de", "ab 199 € mtl.", None),
        ("goods", "price", "fr", "2 199,000 DT", 2199),
        ("realestate", "area", "de", "€ 15,52/m²", None),
        ("realestate", "area", "de", "900 € 60 m²", 60),
        ("cars", "distance", "fi", "120 tkm", 120000),
    ],
)
def test_cells_in_a_locale(shipped, domain, name, locale, text, value):
    locale = parse_locale(locale)
    unit = read_cell(shipped[domain].field_named[name].in_languages(locale.languages), locale.with_plain_numbers(text))
    assert (unit and unit.value) == value
