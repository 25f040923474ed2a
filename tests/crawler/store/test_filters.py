import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.store.database import Store
from crawler.store.filters.conditions import Finder
from crawler.store.filters.syntax import parse, quoted
from learner.core.errors import UserError

CARS = {
    "chevy": {"text": "Chevy truck, towbar", "make": "Chevrolet", "model": "Silverado", "year": 2008, "price": 5800},
    "ford": {"text": "Ford F-150, damaged", "make": "Ford", "model": "F-150", "distance": (150_000, "miles")},
    "honda": {"text": "Honda CR-V CVT", "make": "Honda", "model": "CR-V", "transmission": "automatic", "price": 8000},
    "skoda": {"text": "ŠKODA 中古車です", "make": "Škoda", "model": "Octavia Scout", "distance": (240_000, "km")},
    "rover": {"text": "Land Rover", "make": "Land Rover", "year": 2015, "distance": (242_000, "km"), "price": 12500},
}


def table_of(kb, rows):
    """A value is a number, or a number with its measures in the order of their columns."""
    table = Store(":memory:").prepare(kb.name, kb.fields)
    for key, values in rows.items():
        row = {"id": key, "site": "a.test", "first_seen": "2020-06-15T12:00:00.000+00:00"}
        for name, value in values.items():
            row |= (
                dict(zip(table.layout.stored[name].columns, value, strict=False))
                if type(value) is tuple
                else {name: value}
            )
        table.store.insert(table.name, [row])
    return table


def found(finder, text, sort=""):
    condition, order = finder.condition(text), finder.order(sort)
    rows = finder.table.where(f"{condition.text} order by {order.text}", *condition.parameters, *order.parameters)
    return " ".join(row["id"] for row in rows) if sort else " ".join(sorted(row["id"] for row in rows))


@pytest.fixture(scope="module")
def cars(shipped):
    return Finder(table_of(shipped["cars"], CARS), shipped["cars"])


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("", "chevy ford honda rover skoda"),
        ("make=ford,HONDA", "ford honda"),
        ("Make = ford, honda  price <= 8,000", "honda"),
        ("brand=chevy", "chevy"),
        ("make=skoda", "skoda"),
        ("make=rover", ""),
        ('make="land rover"', "rover"),
        ("make=“Land Rover”", "rover"),
        ("model=octavia", "skoda"),
        ("model=oct", ""),
        ("price<8000", "chevy"),
        ("price<=8 000 USD", "chevy honda"),
        ("price<900 320", ""),
        ("price<9000 top", ""),
        ("distance < 150 000 miles skoda", "skoda"),
        ("make=land rover", "rover"),
        ("price>=$8k", "honda rover"),
        ("price=5000..8000", "chevy honda"),
        ("year=2008,2015", "chevy rover"),
        ("price=", "ford skoda"),
        ("price= damaged", "ford"),
        ("price!=", "chevy honda rover"),
        ("transmission!=auto", "chevy ford rover skoda"),
        ("distance<150000mi", "skoda"),
        ("distance<=150kmi", "ford skoda"),
        ("distance>241000km", "ford rover"),
        ("Chevrolet", "chevy"),
        ("automatic", "honda"),
        ("f150", "ford"),
        ("crv", "honda"),
        ("towbar,damaged", "chevy ford"),
        ("-damaged price=", "skoda"),
        ('"truck towbar"', "chevy"),
        ("中古", "skoda"),
        ("site=https://www.a.test/ year>2010", "rover"),
        ("first_seen<3d", ""),
        ("first_seen>2020-06-01 towbar", "chevy"),
        ('"x\') or 1 --"', ""),
        ("NEAR(a * OR", ""),
    ],
)
def test_what_a_filter_finds(cars, text, ids):
    assert found(cars, text) == ids


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("towbar prise<8000", "character 8, prise<8000: no field 'prise'; did you mean price?"),
        ("zzz=1", "there are .*make, model"),
        ("price<cheap", "price takes a number"),
        ("price<", "a value must follow <"),
        ("make<ford", "make is no number"),
        ("transmission=automtic", "did you mean automatic?"),
        ("distance<5kg", "cannot read '5kg'"),
        ("distance<5parsecs", "cannot read '5parsecs'"),
        ("distance<100000", "in km, miles; say which, as in distance<100000km or distance<100000miles"),
        ('make="land', "character 6.*quote is left open"),
        ("<8000", "< is out of place"),
        ("a " * 201, "the limit is 200"),
    ],
)
def test_a_mistake_is_named(cars, text, problem):
    with pytest.raises(UserError, match=problem):
        cars.condition(text)


def test_currencies_and_periods_are_never_compared_as_bare_numbers(shipped):
    homes = {
        "weekly": {"price": (500, "GBP", "week")},
        "monthly": {"price": (2000, "£", "month")},
        "euros": {"price": (900, "EUR", "month"), "site": "b.test"},
        "silent": {"price": 800, "site": "b.test"},
    }
    finder = Finder(table_of(shipped["realestate"], homes), shipped["realestate"])
    assert found(finder, "price<£2100pcm") == "monthly"
    assert found(finder, "price<2100 gbp per month") == "monthly"
    assert found(finder, "price<=500gbp/week") == "monthly weekly"
    assert found(finder, "price<£2100/month,850€/month") == "monthly silent"
    assert found(finder, "price!=", "price").startswith("monthly weekly")
    with pytest.raises(UserError, match="in EUR, GBP; say which"):
        finder.condition("price<2100pcm")


def test_a_bare_number_is_in_the_currency_of_nearly_all_ads(shipped):
    rows = {f"us{n}": {"price": (9000 - 1000 * n, "USD")} for n in range(4)} | {"pl": {"price": (100, "PLN")}}
    finder = Finder(table_of(shipped["cars"], rows), shipped["cars"])
    assert found(finder, "price<7000") == "us3"
    assert finder.notes == ["price<7000 is read in USD; ads in PLN are left out"]
    assert found(finder, "price<7000zł") == "pl"


@given(
    st.lists(st.sampled_from([*"=<>!,\"'-. $k0\0\ud800*(", "price", "make", "distance", "mi", "9", "first_seen", "é"]))
)
def test_any_text_is_a_filter_or_a_named_mistake(cars, pieces):
    try:
        assert set(found(cars, "".join(pieces)).split()) <= CARS.keys()
    except UserError as error:
        assert str(error).startswith("in the filter at character")


@given(st.text(st.characters(exclude_characters='"“”\0', exclude_categories=["Cs"]), min_size=1).filter(str.strip))
def test_a_quoted_value_reads_back(value):
    assert [term.values for term in parse(f"model={quoted(value)}")] == [(value.strip(),)]
