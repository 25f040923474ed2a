import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.core.errors import UserError
from learner.pages.page import Page
from learner.pages.wrappers.repeated import generalise
from learner.pages.wrappers.wrapper import Match

TEAM = Page("""<nav><p>Home</p></nav><main>
<div class="work odd"><h3>(1) Tides</h3><p>On the sea.</p><p><b>People</b>: Ann Lee*, Bo Ek and Cy Oh</p></div>
<div class="work even"><h3>(2) Dunes</h3><p><b>People</b>: <i>Di Fa</i>; Ed Gu et al.</p></div>
<div class="work odd advert"><h3>(3) Join us</h3><p>Write, or call.</p></div></main>""")


def texts(page, marks, rejected=(), **options):
    return [match.text for match in generalise(page, marks, rejected, **options).matches(page)]


def test_marks_in_one_text_node_find_every_member_of_every_list():
    assert texts(TEAM, ["Ann Lee", "Bo Ek"]) == ["Ann Lee", "Bo Ek", "Cy Oh", "Di Fa", "Ed Gu"]


def test_the_label_of_an_empty_list_is_no_member():
    page = Page("<div><p>Team: Ann, Bo</p></div><div><p>Team:</p></div><div><p>Team: Cy</p></div>")
    assert texts(page, ["Ann", "Bo"]) == ["Ann", "Bo", "Cy"]


def test_one_mark_in_the_first_record_reaches_the_others():
    page = Page("".join(f"<p>Lot {n} <a>Lamp - ${n}5 -</a></p>" for n in range(1, 6)))
    assert texts(page, ["$15"], lists=False) == ["$15", "$25", "$35", "$45", "$55"]


def test_a_value_is_cut_from_its_numbering():
    assert texts(TEAM, ["Tides", "Dunes"]) == ["Tides", "Dunes", "Join us"]


def test_a_rejection_sheds_only_its_like():
    assert texts(TEAM, ["Tides", "Dunes"], ["Join us"]) == ["Tides", "Dunes"]
    assert texts(TEAM, ["Ann Lee", "Bo Ek"], ["Cy Oh"]) == ["Ann Lee", "Bo Ek", "Di Fa", "Ed Gu"]


def test_elements_serve_as_marks_and_come_back_with_matches():
    first, second, third = TEAM.root.iter("h3")
    matches = generalise(TEAM, [Match("Tides", first), Match("Dunes", second)]).matches(TEAM)
    assert [match.element for match in matches] == [first, second, third]
    assert texts(TEAM, [first]) == ["(1) Tides", "(2) Dunes", "(3) Join us"]


def test_a_missing_mark_is_explained():
    with pytest.raises(UserError, match="nearest text is 'On the sea"):
        generalise(TEAM, ["On the see"])


@given(st.lists(st.integers(100, 10**6), min_size=3, max_size=9, unique=True), st.integers(0, 2))
def test_two_cells_give_their_column(numbers, column):
    rows = [[f"{letter}{number}" for letter in "abc"] for number in numbers]
    page = Page("<table>" + "".join("<tr><td>" + "<td>".join(row) for row in rows) + "</table>")
    assert texts(page, [rows[0][column], rows[-1][column]]) == [row[column] for row in rows]


def test_a_rejection_never_costs_another_record_its_value():
    page = Page("".join(f'<div class="car"><h3>Car</h3><p class="cost">${n}5</p></div>' for n in range(1, 6)))
    assert {"$15", "$35", "$45", "$55"} <= set(texts(page, ["$35"], ["$25"], lists=False))


def test_a_rejection_sheds_the_same_second_value_of_every_record():
    cards = (f'<div class="car"><p class="cost old">${n}9</p><p class="cost">${n}5</p></div>' for n in range(1, 6))
    assert texts(Page("".join(cards)), ["$15", "$25"], ["$39"], lists=False) == ["$15", "$25", "$35", "$45", "$55"]
