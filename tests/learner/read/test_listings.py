import pytest

from learner.api import Document, extract
from learner.core.cells import read_cell
from learner.read.columns import Columns

CARS = [
    ("Volkswagen Golf 1.4 TSI", "12.500,- €", "81.000 km", "03/2017"),
    ("Ford Focus Turnier", "8.990 €", "120.500 km", "11/2015"),
    ("Toyota Yaris Comfort", "Preis auf Anfrage", "45.200 km", "01/2020"),
    ("Honda Civic Sport", "15.750 €", "60.000 km", "07/2019"),
]


def read(kb, html):
    records = extract(kb, [Document(1, html=html, url="http://autos.example/")])
    return [
        {name: value for name, value in record.fields.items() if name not in ("title", "location")}
        for record in records
    ]


def test_a_headerless_german_card_is_typed(shipped):
    cards = "".join(
        f"<div><h2><a href=/auto/{n}>{title}</a></h2><p>ab 19{n} € mtl.</p><p><s>21.00{n} €</s></p><div>{price}</div>"
        f"<ul><li>{date}<li>{km}<li>11{n} kW</ul><span>Köln ({n + 2} km)</span><i>pic</i></div>"
        for n, (title, price, km, date) in enumerate(CARS)
    )
    assert read(shipped["cars"], cards) == [
        {"make": "Volkswagen", "model": "Golf", "price": 12500, "distance": 81000, "year": 2017},
        {"make": "Ford", "model": "Focus", "price": 8990, "distance": 120500, "year": 2015},
        {"make": "Toyota", "model": "Yaris", "distance": 45200, "year": 2020},
        {"make": "Honda", "model": "Civic", "price": 15750, "distance": 60000, "year": 2019},
    ]


def test_a_tables_title_column_fills_the_gaps(shipped):
    rows = "<tr><th>Vehicle<th>Price<tr><td>2015 Ford Focus<td>$8,500<tr><td>2012 Honda Civic<td>POA"
    assert read(shipped["cars"], f"<table>{rows}</table>") == [
        {"year": 2015, "make": "Ford", "model": "Focus", "price": 8500},
        {"year": 2012, "make": "Honda", "model": "Civic"},
    ]


def test_the_column_that_names_the_cars_is_read_beside_one_of_notes(shipped):
    cars = [
        ("Ford Focus", "New tyres all round"),
        ("Honda Civic", "One careful lady owner"),
        ("Kia Rio", "Long MOT too"),
    ]
    rows = "".join(f"<tr><td>201{n} {car}<td>{notes}<td>$8,50{n}" for n, (car, notes) in enumerate(cars))
    found = read(shipped["cars"], f"<table><tr><th>Car<th>Notes<th>Price{rows}</table>")
    assert [row["model"] for row in found] == ["Focus", "Civic", "Rio"]


def test_the_paragraphs_of_one_ad_are_no_listing(shipped):
    ad = "<p>Selling my 2015 Ford Focus.</p><p>It has done 45,000 km so far.</p><p>I am asking $8,500 for it.</p>"
    assert read(shipped["cars"], ad) == [
        {"year": 2015, "make": "Ford", "model": "Focus", "distance": 45000, "price": 8500}
    ]


def test_a_guessed_column_is_read_but_does_not_teach(shipped):
    kb = shipped["cars"]
    rows = [{"a": f"${n},500", "b": f"${n},900", "c": f"{n}0,000 km"} for n in range(3, 9)]
    assert Columns(kb.fields, rows, kb.model.knowledge).of == {"price": "a", "distance": "c"}
    assert Columns(kb.fields, rows, kb.model.knowledge, sure_only=True).of == {"distance": "c"}


def test_cards_of_two_makes_keep_the_price_in_two_cells(shipped):
    kb = shipped["cars"]
    rows = [
        {"a": "$4,500", "deposit": "$500"},
        {"a": "$5,500", "deposit": "$600"},
        {"b": "$6,500"},
        {"deposit": "$700"},
    ]
    columns = Columns(kb.fields, rows, kb.model.knowledge)
    assert [[unit.value for unit in columns.read(row).values()] for row in rows] == [[4500], [5500], [6500], []]


@pytest.mark.parametrize(
    ("domain", "field", "cell", "value"),
    [
        ("cars", "price", "$240/mo.", None),
        ("cars", "price", "€ 12.500,-", 12500),
        ("cars", "transmission", "Test drive at home", None),
        ("cars", "transmission", "6 speed AT", "automatic"),
        ("realestate", "price", "300.000 - 400.000 €", 300000),
        ("realestate", "price", "$1200 - 2br", 1200),
        ("cars", "year", "EZ 03/2019", 2019),
        ("cars", "year", "04.11.2021", 2021),
        ("realestate", "price", "4.651 €/m²", None),
        ("realestate", "price", "299.000 € 4.651 €/m²", 299000),
        ("realestate", "price", "$480/week", 480),
        ("realestate", "price", "950 €/Monat", 950),
    ],
)
def test_cells(shipped, domain, field, cell, value):
    unit = read_cell(next(each for each in shipped[domain].fields if each.name == field), cell, "test")
    assert (unit and unit.value) == value


def test_a_title_that_opens_with_a_number_is_no_amount(shipped):
    titles = ["2004 Toyota Camry", "2011 BMW X5", "2016 Kia Rio", "1998 Corolla"]
    card = '<div class="card"><h2><a href="/ad/{0}">{1}</a></h2><b class="price">$5,00{0}</b><p>8{0},000 km</p></div>'
    page = "".join(card.format(*entry) for entry in enumerate(titles))
    found = [(fields["year"], fields["model"]) for fields in read(shipped["cars"], page)]
    assert found == [(2004, "Camry"), (2011, "X5"), (2016, "Rio"), (1998, "Corolla")]
