import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.review.typed import UnclearError, read_typed, shown_unit
from learner.core.fields import Field, Unit
from learner.core.locales import parse_locale
from learner.frames.ranges import Range
from learner.kb.model import Knowledge


def typed(shipped, name, text, locale=""):
    domain, _, field = name.partition(".")
    kb = shipped[domain]
    return shown_unit(
        kb.field_named[field], read_typed(kb.field_named[field], text, kb.model.knowledge, parse_locale(locale))
    )


@pytest.mark.parametrize(
    ("name", "text", "locale", "stored"),
    [
        ("realestate.price", "$450 p/w", "en_AU", "AUD 450 / week"),
        ("realestate.price", "CAD $1,500 a month", "", "CAD 1,500 / month"),
        ("realestate.price", "1.200,- €", "de_DE", "EUR 1,200"),
        ("realestate.area", "54,5 m²", "", "54.5 m2"),
        ("realestate.size", "studio", "", "0"),
        ("realestate.size", "2 bed", "", "2"),
        ("cars.price", "3500 obo", "", "3,500"),
        ("cars.price", "nzd 12k", "", "NZD 12,000"),
        ("cars.distance", "140 km", "", "140 km"),
        ("cars.distance", "140k kms", "", "140,000 km"),
        ("cars.year", "'98", "", "1998"),
        ("cars.air_conditioning", "No", "", "no"),
        ("cars.air_conditioning", "without air con", "", "no"),
    ],
)
def test_what_is_typed_is_stored(shipped, name, text, locale, stored):
    assert typed(shipped, name, text, locale) == stored


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("cars.price", "$5,8000"),
        ("cars.price", "$-500"),
        ("cars.price", "4000-5000"),
        ("cars.price", "$500 a month"),
        ("cars.price", "€500 GBP"),
        ("cars.price", "9" * 40),
        ("cars.year", "204"),
        ("cars.distance", "140ks"),
        ("cars.distance", "5 km miles"),
        ("realestate.price", "$400 weekly monthly"),
    ],
)
def test_what_is_not_wholly_understood_is_refused(shipped, name, text):
    with pytest.raises(UnclearError):
        typed(shipped, name, text)


@given(
    st.integers(1, 10**9),
    st.sampled_from([1, 10, 100]),
    st.fixed_dictionaries({}, optional={"currency": st.sampled_from(["CAD", "EUR"]), "period": st.just("week")}),
)
def test_a_shown_amount_can_be_typed_again(shipped, digits, scale, measures):
    number = digits // scale if digits % scale == 0 else digits / scale
    shown = shown_unit(shipped["realestate"].field_named["price"], Unit(number, "", "", 1, measures=measures))
    assert typed(shipped, "realestate.price", shown) == shown


@given(st.text("0123456789 ,.-/$€kmw\n<>", min_size=1, max_size=12).filter(str.strip))
def test_any_typing_is_read_or_asked_about(shipped, text):
    try:
        shown = typed(shipped, "realestate.price", text)
    except UnclearError as error:
        assert all(typed(shipped, "realestate.price", offer) == offer for offer in error.offers)
    else:
        assert typed(shipped, "realestate.price", shown) == shown


def test_a_minus_sign_is_taken_for_a_field_whose_values_have_one():
    knowledge = Knowledge(values={}, ranges={"latitude": Range(-43, -37, -30, -12)})
    assert read_typed(Field("latitude", "number"), "−37.81", knowledge, parse_locale("")).value == -37.81
