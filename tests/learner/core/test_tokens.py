from unicodedata import normalize

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.core.abbreviations import are_abbreviations, root
from learner.core.tokens import key_of, tokenise

NUMBERS = {
    "120k": [120_000],
    "120 K": [120_000],
    "120kms": [120],
    "85kkm": [85_000],
    "184,XXX": [184_000],
    "114xxx kms": [114_000],
    "135.000 kms": [135_000],
    "250'000km": [250_000],
    "135 000 km": [135_000],
    "88, 995 miles": [88_995],
    "2,50,000": [250_000],
    "3200$": [3200],
    "$1.8m": [1_800_000],
    "$1.250m": [1_250_000],
    "12.5 lakh": [1_250_000],
    "1.234,56": [1234.56],
    "1,234.56": [1234.56],
    "0.125": [0.125],
    "two": [2],
    "65m²": [65],
    "Mazda 3 150,000": [3, 150_000],
    "2008,120000km": [2008, 120_000],
    "2004 Grand Cherokee": [2004],
    "call 864 555 0123": [864, 555, 123],
}


def numbers_in(text):
    return [token.number for token in tokenise(text) if token.number is not None]


@pytest.mark.parametrize(("text", "numbers"), NUMBERS.items())
def test_numbers_as_people_write_them(text, numbers):
    assert numbers_in(text) == numbers


@given(st.integers(0, 10**12), st.sampled_from([",", ".", " ", "'", ""]))
def test_grouped_digits_read_back(number, separator):
    assert numbers_in(f"{number:,}".replace(",", separator)) == [number] or (separator == " " and number >= 10**12)


@given(st.text() | st.text("0123456789,.xXkm $<>/\nAb'"))
def test_pieces_add_up_to_the_text(text):
    joined = "".join(token.piece for token in tokenise(text))
    assert (len(joined), normalize("NFKC", joined)) == (len(text.rstrip()), normalize("NFKC", text.rstrip()))


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("seatsManual", "seats manual"),
        ("XL_2BR__$2600", "xl _ 2 br _ _ $ 2600"),
        ("USBAudio SUVs", "usb audio suvs"),
        ("<HR SIZE=1>Škoda</p><br/>", "<hr> skoda </p> <br>"),
    ],
)
def test_tokens(text, keys):
    assert [token.key for token in tokenise(text)] == keys.split()


def test_one_key_for_a_name_however_it_is_spaced():
    assert {key_of(text) for text in ("Land Cruiser", "LANDCRUISER", "land-cruiser")} == {"landcruiser"}


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ("B'wick", "Brunswick"),
        ("B/Wick", "Brunswick"),
        ("Melb.", "Melbourne"),
        ("BDRMS", "bedrooms"),
        ("OSP", "Off Street Parking"),
        ("o.n.o", "or the nearest offer"),
        ("Melb. Uni.", "Melbourne University"),
        ("PW", "p/week"),
    ],
)
def test_the_papers_abbreviations(short, long):
    assert are_abbreviations(short, long)
    assert are_abbreviations(long, short)


@pytest.mark.parametrize(
    ("first", "second"), [("Parkville", "Carlton"), ("rm", "bedroom"), ("bmr", "bedroom"), ("pw", "pw furnished")]
)
def test_what_is_no_abbreviation(first, second):
    assert not are_abbreviations(first, second)


def test_roots():
    assert root("Flats") == root("FLAT") != root("flute")
