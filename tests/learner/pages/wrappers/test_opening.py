"""Reading only the opening of a page gives what reading all of it does."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.pages.page import Page
from learner.pages.wrappers.opening import Opening
from learner.pages.wrappers.wrapper import Wrapper

FILLER = "<p>Opening hours and directions to the shop.</p><script>var a = '<h1>';</script>"
WRAPPERS = {
    "name": [Wrapper("//h1")],
    "price": [Wrapper("//dt[normalize-space()='Price']/following-sibling::dd[1]"), Wrapper("//b[@class='amount']")],
    "notes": [Wrapper("//div[@id='ad']//div[contains(@class, 'notes')]")],
}


def page(before=0, between=0, notes=1, label="Price", after=600):
    facts = f"<b class=amount>$1</b>{FILLER * between}<dl><dt>{label}<dd>$250</dl>"
    ad = f"<div id=ad><h1>Oak table</h1>{facts}<div class=notes>{'<p>Solid.</p>' * notes}</div></div>"
    return Page(FILLER * before + ad + FILLER * after)


def test_the_rest_of_a_page_is_not_parsed():
    later = page(before=5)
    values = Opening(WRAPPERS, page()).values(later)
    assert {name: text for name, (text, _) in values.items()} == {
        "name": "Oak table",
        "price": "$250",
        "notes": "Solid.",
    }
    assert not later.is_parsed


@given(st.integers(0, 200), st.integers(0, 200), st.integers(1, 1500), st.sampled_from(["Price", "Cost"]))
def test_values_are_those_of_the_whole_page_wherever_they_stand(before, between, notes, label):
    layout = before, between, notes, label
    assert Opening(WRAPPERS, page()).values(page(*layout)) == Opening(WRAPPERS).values(page(*layout))


@pytest.mark.parametrize("xpath", ["(//b)[last()]", "//b[not(following::b)]", "//b[count(//b) > 1]/following::b"])
def test_a_path_that_depends_on_what_follows_sees_all_of_the_page(xpath):
    html = f"<b>first</b><b>last</b>{FILLER * 600}"
    opening = Opening({"name": [Wrapper(xpath)]}, Page(html))
    later = Page(html.replace("<b>last</b>", "") + "<b>last</b>")
    assert opening.values(later)["name"][0] == "last"


def test_a_double_slash_keeps_its_meaning_before_a_position_and_inside_quotes():
    root = Page("<ul><li>a<li title='//i[@a=\"b\"]/'>b</ul><ul><li class=x>c<li class=x>d<li class=x>e</ul>").root
    paths = ["//li[2]", "//li[@class='x'][2]", "//ul//li[@class='x']", """//li[@title='//i[@a="b"]/']"""]
    assert ["".join(match.text for match in Wrapper(each).within(root)) for each in paths] == ["bd", "d", "cde", "b"]
