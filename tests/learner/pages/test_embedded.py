import json

import pytest

from learner.pages.embedded.subject import structured_data
from learner.pages.page import Page

CAR = {
    "@type": "Car",
    "name": "Fiat &amp; trailer",
    "offers": {"price": 900, "availability": "https://schema.org/InStock"},
}
READ = {"name": "Fiat & trailer", "offers.price": "900", "offers.availability": "InStock"}
OWNER = {"@type": "Organization", "name": "Car Mart", "url": "/", "telephone": "1", "email": "a@cars.example"}


def block(data):
    return f"<script type='application/ld+json'>{data if isinstance(data, str) else json.dumps(data)}</script>"


@pytest.mark.parametrize(
    "html",
    [
        block(CAR),
        block('{"name": ') + block(CAR) + block("[" * 100_000),
        block(OWNER) + block([{"@type": "BreadcrumbList", "name": "a", "b": 1, "c": 2, "d": 3}, CAR]),
        block({"@graph": [CAR | {"offers": {"@id": "#o"}}, {"@id": "#o", **CAR["offers"]}]}),
        block({"@type": "WebPage", "mainEntity": CAR}),
        block(f"//<![CDATA[\n{json.dumps(CAR)}\n//]]>"),
        """<div itemscope itemtype="https://schema.org/Car"><h1 itemprop=name>Fiat &amp; trailer</h1>
        <p itemprop=offers itemscope><b itemprop=price content=900>£900</b>
        <link itemprop=availability href=https://schema.org/InStock></p>
        <p itemprop=review itemscope><i itemprop=name>Fine</i></p></div>""",
    ],
    ids=["plain", "broken blocks", "furniture", "graph", "main entity", "cdata", "microdata"],
)
def test_the_subject_is_read(html):
    assert structured_data(Page(html)) == READ


def test_neither_the_owner_nor_one_of_a_list_is_the_subject():
    assert structured_data(Page(block(OWNER) + "<h1>Fiat</h1>")) == {}
    assert structured_data(Page(block([CAR, CAR | {"name": "Opel"}]))) == {}
    assert structured_data(Page(block(OWNER) + "<h1>Car Mart</h1>"))["telephone"] == "1"


def test_lists_and_named_properties():
    film = {"actor": [{"name": "Ann"}, {"name": "Bo"}], "additionalProperty": [{"name": "Dubbed", "value": False}]}
    assert structured_data(Page(block(film))) == {"actor.name": "Ann, Bo", "Dubbed": "no"}
