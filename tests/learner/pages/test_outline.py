import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.pages.listing.outline import ListOutline
from learner.pages.markup import Furniture, furniture_of, split_label
from learner.pages.offers.lines import Lines
from learner.pages.outline import text_of
from learner.pages.page import Page
from learner.pages.series.texts import Texts
from learner.pages.wrappers.spots import PageText

PIECES = ["<p>", "</p>", "<b>", "</b>", "<br>", "<span class=a>", "</span>", "<a href=/>", "</a>", "<pre>", "</pre>"]
PIECES += ["<sup>2</sup>", "<div>", "</div>", "word", " ", "\n", "12"]


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>60 m<sup>2</sup> flat</p>", "60 m2 flat"),
        ("<p>$745<sup>50</sup></p>", "$745.50"),
        ("<p><span class=t>Diesel</span><span class=t>Manual</span></p>", "Diesel Manual"),
        ("<p><span class=c>$</span><span class=n>12</span></p>", "$12"),
        ("<p>Ca<b>m</b>ry</p>", "Camry"),
        ("<pre>one\n  two</pre>three", "one\ntwo\nthree"),
    ],
)
def test_a_snippet_reads_as_a_browser_shows_it(html, text):
    assert text_of(Page(html).body) == text


@given(st.lists(st.sampled_from(PIECES), max_size=25))
def test_every_page_method_reads_the_same_text(pieces):
    page = Page("".join(pieces))
    text, listing = text_of(page.body), ListOutline(page.body)
    assert "\n".join(line.text for line in Lines(page).lines) == listing.text(listing.top) == text
    assert Texts(page).texts == [node.text for node in PageText(page).nodes] == listing.texts


@pytest.mark.parametrize(
    ("tag", "names", "kind"),
    [
        ("div", "mainMenu", Furniture.NAVIGATION),
        ("aside", "", Furniture.SIDEBAR),
        ("div", "has-sidebar", Furniture.NONE),
    ],
)
def test_furniture(tag, names, kind):
    assert furniture_of(tag, names) == kind


@pytest.mark.parametrize(
    ("text", "pair"),
    [
        ("Colour: red", ("Colour", "red")),
        ("Prix : 5 €", ("Prix", "5 €")),
        ("Open 9:30", None),
        ("See https://a.test", None),
    ],
)
def test_labels(text, pair):
    assert split_label(text) == pair
