import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.store.following import followed

AD = "Kia Rio, trailer 900 extra. Yours for $1500 today, ring after 6"
words = st.lists(st.sampled_from(["clean", "new", "tyres", "!", "\n", "🚗"]), max_size=6).map(" ".join)


def follow(text):
    at = AD.index("$1500")
    now = followed({"value": 1500, "evidence": {"text": "$1500", "span": [at, at + 5]}}, AD, text)
    assert now is None or text[slice(*now["evidence"]["span"])] == now["evidence"]["text"]
    return now and now["value"]


@given(words, words, st.integers(200, 9999))
def test_the_number_in_the_same_place_is_followed_whatever_is_added_round_the_ad(before, after, price):
    assert follow(f"{before} {AD.replace('1500', str(price))} {after}") == price


@pytest.mark.parametrize(
    ("old", "new", "value"),
    [("900", "700", 1500), ("$1500", "€1200", None), ("$1500", "offers", None), ("1500", "5550123456", None)],
)
def test_only_the_amount_itself_may_change(old, new, value):
    assert follow(AD.replace(old, new)) == value
