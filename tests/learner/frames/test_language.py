import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.core.errors import UserError
from learner.core.tokens import tokenise
from learner.frames.matcher import Matcher
from learner.frames.syntax import parse_frames, write_frames

LISTS = {"suburb": {"albert park": "Albert Park", "st kilda": "St Kilda"}}
PRICE = """
# The paper's price frame
frame(price, value=v(2), certainty=0.9, subframes=[
    subframe(style=character, instances=["$", ""]),
    subframe(style=number, patterns=[any_number(0.8)], min=100, max=2000),
    subframe(style=word, instances=["pw", "p/week", "PWeek"]),
])
"""


def parse(source):
    return parse_frames(source, "own.txt", ["price", "x"], LISTS)


def values(source, text):
    tokens = tokenise(text)
    found = [ending.value(tokens, at) for at, ending in Matcher(parse(source), LISTS).match(tokens)]
    return list(dict.fromkeys(value for value in found if value is not None))


def single(slots):
    return f"frame(x, subframes=[subframe({slots})])"


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("$120 PW", [120]),
        ("800PW", [800]),
        ("$1,200/pw", [1200]),
        ("$300 p/w", [300]),
        ("420 PWeek", [420]),
        ("$50 pw", []),
        ("$300", []),
    ],
)
def test_the_papers_price_frame(text, found):
    assert values(PRICE, text) == found


@pytest.mark.parametrize(
    ("slots", "text", "found"),
    [
        ("style=string, patterns=[any_string]", "a 1", ["a", "a 1", "1"]),
        ("style=tag, patterns=[any_tag]", "x <b>y", ["<b>"]),
        ("style=number, patterns=[any_number]", "a 2,000", [2000]),
        ("style=digit, patterns=[any_digit]", "12 3", [3]),
        ("style=word, patterns=[any_word], min_length=6", "p/week 5 to", ["p/week"]),
        ("style=word, patterns=[any_word], max_length=2", "week to", ["to"]),
        ("style=phrase, patterns=[any_phrase], min_length=5", "to let, a", ["to let"]),
        ("style=word, patterns=[any_word_in_capital]", "Big OSP", ["OSP"]),
        ("style=phrase, patterns=[any_phrase_in_capital], min_length=7", "ALBERT PARK flat", ["ALBERT PARK"]),
        ("style=character, patterns=[any_delimiter]", "a; b", [";"]),
        ("style=character, patterns=[any_char]", "a bc $", ["a", "$"]),
        ("style=phrase, patterns=[match_string_in_db(suburb)]", "ALBERT PARK, St. Kilda", ["Albert Park", "St Kilda"]),
        ('style=phrase, value="flat", instances=["SC flat", "apart"]', "an Apart", ["flat"]),
        ('style=word, instances=["auto"], exceptions=["android auto"]', "Android Auto", []),
        ('style=word, instances=["auto"], exceptions=["android auto"]', "Android, auto", ["auto"]),
        ('style=word, patterns=[any_word], exceptions=["near"]', "near Kew", ["Kew"]),
    ],
)
def test_each_slot_and_pattern_function(slots, text, found):
    assert values(single(slots), text) == found


def test_tags_are_tokens():
    source = """frame(x, value=v(2), subframes=[subframe(style=tag, instances=["<b>"]),
        subframe(style=phrase, patterns=[any_phrase]), subframe(style=tag, instances=["</b>"])])"""
    assert values(source, 'in <B class="x">Albert Park</b> now') == ["Albert Park"]


@pytest.mark.parametrize(
    ("function", "value"), [("v(1) * 52 / 12", 1300), ("v(1) + v(3)", 306), ('v(2) + "-" + v(3)', "for-6"), ("7", 7)]
)
def test_value_functions(function, value):
    number = "subframe(style=number, patterns=[any_number])"
    source = f'frame(x, value={function}, subframes=[{number}, subframe(style=word, instances=["for"]), {number}])'
    assert values(source, "300 for 6") == [value]


def test_ambiguous_frames_do_not_multiply_matches():
    source = f"frame(x, subframes=[{'subframe(style=string, patterns=[any_string]),' * 5}])"
    assert len(Matcher(parse(source), {}).match(tokenise("word " * 100))) <= 100 * 5 * 12


def test_written_frames_read_back():
    frames = parse(PRICE + single('style=phrase, value="é\\"", patterns=[match_string_in_db(suburb, 0.5)], min=-1'))
    assert parse(write_frames(frames)) == frames


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("frame(price,\n subframes=[", "own.txt:2:12: '[' was never closed"),
        ("frame(cost, subframes=[])", "own.txt:1:7: unknown field 'cost'"),
        ("\n" + single("style=wurd"), "own.txt:2:36: unknown style 'wurd'"),
        (single("style=word"), "own.txt:1:21: a subframe needs instances or patterns"),
        (single("style=word, patterns=[any_thing]"), "unknown pattern function 'any_thing'"),
        (single("style=word, patterns=[any_word(3)]"), "a certainty lies between 0 and 1"),
        (single("style=word, colour=1"), "subframe has no slot 'colour'"),
        (single("style=number, patterns=[any_number], min=9, max=1"), "min is above max"),
        (single("style=word, patterns=[match_string_in_db(towns)]"), "unknown value list 'towns'"),
        (PRICE.replace("v(2)", "v(4)"), "own.txt:3:1: v(4) names no subframe"),
        ("import os", "own.txt:1:1: expected frame(...)"),
    ],
)
def test_a_malformed_frame_names_file_and_place(source, message):
    with pytest.raises(UserError) as error:
        parse(source)
    assert message in str(error.value)


@given(st.integers(0, len(PRICE)), st.integers(0, 12), st.text('()[],="v-1.x\n\0', max_size=4))
def test_a_damaged_frame_is_refused_or_still_matches(at, cut, inserted):
    with contextlib.suppress(UserError):
        found = values(PRICE[:at] + inserted + PRICE[at + cut :], "$120 PW")
        assert all(isinstance(value, int | float | str) for value in found)
