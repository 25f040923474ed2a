from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from learner.core.fields import Field
from learner.core.tokens import tokenise
from learner.frames.induction import induce
from learner.frames.matcher import Matcher
from learner.frames.names import base_names, learn_names
from learner.frames.ranges import range_of
from learner.frames.trees import initialise, initialise_amount, learn_trees, mean_the_same, passes_validation


def trees(*examples, split=initialise, valid=True):
    return learn_trees([split(example) for example in examples], {}, lambda tree: valid)


def test_two_prices_give_one_frame():
    (tree,) = trees("$200 PW", "$600p/week", split=initialise_amount)
    sign, number, period = tree.frame("price", "").subframes
    assert sign.instances == ("$",)
    assert (number.patterns[0].function, number.patterns[0].certainty) == ("any_number", 0.8)
    assert (number.min, number.max) == (200, 600)
    assert period.instances == ("PW", "p/week")
    assert tree.certainty == 1


def test_two_suburbs_do_not_generalise():
    assert [tree.nodes[0].general for tree in trees("Parkville", "Carlton")] == [False, False]


def test_a_word_generalises_beside_a_confident_node():
    (tree,) = trees("Acme Corp", "Zenith Corp")
    name, suffix = tree.frame("company", "").subframes
    assert (name.patterns[0].function, name.min_length, name.max_length) == ("any_word", 4, 6)
    assert suffix.instances == ("Corp",)


def test_a_generalisation_that_fails_validation_is_undone():
    assert len(trees("Acme Corp", "Zenith Corp", valid=False)) == 2
    assert passes_validation(10, 2, 0)
    assert passes_validation(10, 6, 1)
    assert not passes_validation(10, 4, 1)
    assert not passes_validation(10, 6, 7)


def test_the_empty_node_makes_an_item_optional():
    (tree,) = trees("$200 PW", "$300", split=initialise_amount)
    assert [subframe.optional for subframe in tree.frame("price", "").subframes] == [False, False, True]


def test_the_four_conditions_for_merging():
    synonyms = {"flat": "home", "apartment": "home", "farm": "land"}
    for other in ("FLAT", "Flats", "apartment", "flt"):
        assert mean_the_same("Flat", other, synonyms)
    assert not mean_the_same("Flat", "farm", synonyms)


def test_another_fields_examples_lower_a_frames_certainty():
    fields = [Field("doors", "number"), Field("seats", "number")]
    alone = induce(fields, {"doors": Counter(["2", "4"]), "seats": Counter(["2 seats"])})
    shared = induce(fields, {"doors": Counter(["2", "4"]), "seats": Counter(["2", "4"])})
    assert alone.frames[0].certainty == 1
    assert shared.frames[0].certainty < 0.6


def test_more_than_256_values_go_to_a_list():
    names = [f"Town{a}{b}" for a in "abcdefghijklmnopq" for b in "abcdefghijklmnopq"]
    few, many = (induce([Field("town")], {"town": Counter(names[:size])}) for size in (256, 257))
    assert not few.lists and len(few.frames[0].subframes[0].instances) == 256
    assert len(many.lists["town"]) == 257
    assert many.frames[0].subframes[0].patterns[0].function == "match_string_in_db"


def test_one_bad_cell_does_not_widen_a_range():
    assert range_of(Counter([*range(2005, 2020), 20015]))[::3] == (2005, 2019)
    assert range_of(Counter([*range(8000, 20000, 1000), 1, 99999999]))[::3] == (8000, 19000)


def test_a_slipped_cell_teaches_no_frame():
    examples = Counter({"4 Doors": 150, "2 Doors": 50, "5 Seats": 1})
    frames = induce([Field("doors", "number")], {"doors": examples}).frames
    assert not any("Seats" in subframe.instances for frame in frames for subframe in frame.subframes)


def test_wrong_cells_stay_out_of_a_list():
    towns = Counter({f"Town{letter}": 3 for letter in "abcdefghijklmnopqrstuvwxyz"})
    names = learn_names(Field("town"), towns + Counter(["12 High Street", "House", "Newtown"]), {"house": 40})
    assert names.keys() == {*towns, "Newtown"}


def test_only_a_marked_abbreviation_merges_into_a_name():
    names = learn_names(Field("town"), Counter(["Brunswick", "B'wick", "Melbourne", "Melb.", "Kew", "Kewdale"]), {})
    assert [names[text][0] for text in ("B'wick", "Melb.", "Kew")] == ["Brunswick", "Melbourne", "Kew"]


def test_base_names():
    bases = base_names(Counter(["Tundra", "Tundra SR", "Grand Cherokee", "Grand Cherokee Laredo", "Grand Vitara"]))
    assert set(bases.values()) == {"Tundra", "Grand Cherokee", "Grand Vitara"}


@given(
    st.lists(st.integers(100, 999), min_size=1, max_size=20), st.sampled_from(["${}", "{} km", "${} per week", "{}"])
)
def test_learned_frames_read_their_own_examples(numbers, form):
    induced = induce([Field("n", "number")], {"n": Counter(form.format(number) for number in numbers)})
    matcher = Matcher(induced.frames, induced.lists)
    for number in numbers:
        tokens = tokenise(form.format(number))
        assert number in [ending.value(tokens, at) for at, ending in matcher.match(tokens)]


def test_a_column_of_prose_teaches_no_general_form():
    prose = Counter(f"Lovely {n} piece set, boxed, with {n + 1} spares and a manual" for n in range(60))
    assert [frame.name for frame in induce([Field("about")], {"about": prose}).frames] == ["about: listed"]
