"""What a table teaches beyond its values, and what ads add to it."""

import random
import re

import pytest

from learner.api import Document, KnowledgeBase, explain, extract, learn
from learner.learn.titles import cells_in_titles


def learned(folder, rows, ads=(), **of_rows):
    kb = KnowledgeBase(folder, must_exist=False)
    documents = [Document(n, cells=row, **of_rows) for n, row in enumerate(rows)]
    learn(kb, documents + [Document(f"ad {n}", text=ad) for n, ad in enumerate(ads)])
    return kb


def fields_of(kb, text):
    return next(extract(kb, [Document("ad", text=text)])).fields


@pytest.fixture(scope="module")
def tablets(tmp_path_factory):
    rng, lines = random.Random(1), {"Norvik": "Slate", "Pellex": "Aero", "Quanto": "Vega"}
    rows = [
        {
            "Brand": brand,
            "Model": f"{line} {rng.choice('STX')}{rng.randint(1, 6)}{rng.choice(['', ' Plus', ' Mini'])}",
            "Storage": rng.choice(["32 GB", "64 GB", "128 GB", "512 GB"]),
            "Width": f'{rng.randint(5, 12)}"',
            "Price": f"₹{rng.randint(90, 700)}00",
            "Unlocked": rng.choice(["Yes", "No"]),
            "Colour": rng.choice(["Black", "Silver"]),
        }
        for brand, line in lines.items()
        for _ in range(40)
    ]
    return learned(tmp_path_factory.mktemp("tablets"), rows)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Norvik Slate T9 Plus 64G, as new", {"brand": "Norvik", "model": "Slate T9 Plus", "storage": 64}),
        ("Pellex Aero S2, 1TB", {"storage": 1000}),
        ("Pellex Aero S2, 32 GHz", {"storage": None}),
        ("Quanto Vega X1, asking $120", {"price": 120}),
        ("Quanto Vega X1 in green, unlocked", {"unlocked": "yes", "colour": "green"}),
        ("Quanto Vega X1, not unlocked", {"unlocked": "no"}),
        ('Quanto Vega X1, 7 1/2" wide', {"width": 7.5}),
    ],
)
def test_columns_give_units_flags_families_and_any_currency(tablets, text, wanted):
    found = fields_of(tablets, text)
    assert {name: found.get(name) for name in wanted} == wanted


def test_a_learned_frames_certainty_counts_in_the_score(tmp_path):
    kb = learned(tmp_path, [{"Weight": f"{n} kg"} for n in range(10, 60)])
    (before,) = explain(kb, "Kayak, 24 kg")
    frames = tmp_path / "learned/frames.txt"
    frames.write_text(re.sub(r"certainty=[\d.]+", "certainty=0.01", frames.read_text()))
    (verdict,) = explain(KnowledgeBase(tmp_path), "Kayak, 24 kg")
    assert ("certainty 0.01", -4.61) in verdict.reasons
    assert before.certainty > 0.95 > 0.7 > verdict.certainty


def test_a_number_said_twice_teaches_a_frame(tmp_path):
    rows = [{"Sleeps": f"{2 + n % 5} berths"} for n in range(40)]
    ads = [f"Sloop K{2 + n % 5} for sale\nShe has {2 + n % 5} berths. Ref {n + 700}" for n in range(60)]
    assert fields_of(learned(tmp_path / "tables", rows), "Sloop K4 for sale") == {}
    assert fields_of(learned(tmp_path / "ads", rows, ads), "Sloop K4 for sale") == {"sleeps": 4}
    assert "sleeps: word N, from ads" in (tmp_path / "ads/learned/frames.txt").read_text()


@pytest.mark.parametrize(("offset", "wanted"), [(7, 45), (0, 31)])
def test_a_rows_cells_label_its_own_description(tmp_path, offset, wanted):
    def row(n):
        text = f"Kayak no. {n + 500}. Carries {20 + (n + 7) % 30} kg. Hull {20 + n % 30} kg."
        return Document(n, cells={"Weight": f"{20 + (n + offset) % 30} kg"}, text=text)

    learn(kb := KnowledgeBase(tmp_path, must_exist=False), map(row, range(60)))
    assert fields_of(kb, "Kayak. Carries 45 kg. Hull 31 kg.") == {"weight": wanted}


def test_a_minus_sign_is_kept_where_tables_have_one(tmp_path):
    kb = learned(tmp_path, [{"Rating": f"{n} celsius"} for n in range(-20, 12)])
    assert fields_of(kb, "Sleeping bag, good to -12 celsius") == {"rating": -12}


def test_two_sexes_side_by_side_are_the_mixed_choice(tmp_path):
    kb = learned(tmp_path, [{"Sex": sex} for sex in ("Male", "Bitch", "Mixed Litter") * 20])
    assert fields_of(kb, "Puppies, 3 boys and 2 girls") == {"sex": "Mixed Litter"}
    assert fields_of(kb, "One girl left") == {"sex": "Female"}


def test_a_place_is_known_in_its_other_forms_and_so_are_its_neighbours(tmp_path):
    (tmp_path / "domain.toml").write_text("[fields.suburb]\n")
    kb = learned(tmp_path, [{"suburb": name} for name in ("Popowice", "Nadodrze", "Szczepin", "Ołbin", "Tarnogaj") * 9])
    assert fields_of(kb, "Mieszkanie na Popowicach jest do wzięcia") == {"suburb": "Popowice"}
    assert fields_of(kb, "Mieszkanie na Gajowicach jest do wzięcia") == {"suburb": "Gajowice"}


def test_a_sites_unlabelled_cells_get_clean_names_and_its_titles_give_fields(tmp_path):
    models = {"Trek": ["Slash", "Remedy"], "Santa Cruz": ["Nomad", "Bronson"], "Norco": ["Sight", "Range"]}
    titles = [f"{2015 + n} {brand} {model}" for brand in models for model in models[brand] for n in range(4)]
    kb = KnowledgeBase(tmp_path, must_exist=False)
    cells = ({"title": t, "bsitem_price": f"${900 + 70 * n}", "fgrey": "Leeds, UK"} for n, t in enumerate(titles))
    learn(kb, [Document(n, cells=row, identity=str(n)) for n, row in enumerate(cells)])
    assert list(kb.field_named) == ["title", "price", "location", "brand", "model", "year"]
    assert fields_of(kb, "Selling my 2021 Santa Cruz Nomad, $3,200") == {
        "brand": "Santa Cruz",
        "model": "Nomad",
        "year": 2021,
        "price": 3200,
    }


def test_two_columns_with_like_words_may_rest_on_the_same_ones(tmp_path):
    kinds = {"Sofa": "Sofa beds", "Desk": "Desk", "Stool": "Stool", "Cabinet": "Cabinet"}
    kb = learned(tmp_path, [{"Type": kind, "Range": more} for kind, more in kinds.items()] * 15)
    assert fields_of(kb, "Stool, hardly used") == {"type": "Stool", "range": "Stool"}


def test_fields_with_one_unit_are_told_apart_by_their_first_words(tmp_path):
    rows = [{"Front Travel": f"{120 + n % 5 * 10} mm", "Rear Travel": f"{120 + n % 4 * 10} mm"} for n in range(40)]
    kb = learned(tmp_path, rows)
    assert fields_of(kb, "Trail bike, 140 mm rear and 150 mm front") == {"front_travel": 150, "rear_travel": 140}
    assert fields_of(kb, "Trail bike, 140 mm front and 150 mm rear") == {"front_travel": 140, "rear_travel": 150}
    assert fields_of(kb, "Trail bike with 180 mm rotors") == {}


def test_a_bare_count_is_no_value_for_being_a_usual_one(tmp_path):
    kb = learned(tmp_path, [{"Age": f"{3 + n % 6} weeks"} for n in range(120)])
    assert fields_of(kb, "4 kittens need homes") == {}
    assert fields_of(kb, "4 kittens need homes, 7 weeks old") == {"age": 7}


def test_a_cell_does_not_label_a_count_that_agrees_by_chance(tmp_path):
    rows = [
        Document(n, cells={"Berths": f"{2 if n % 9 == 0 else 4} berths"}, text=f"Sloop no. {n + 500} with 4 winches")
        for n in range(90)
    ]
    learn(kb := KnowledgeBase(tmp_path, must_exist=False), rows)
    assert fields_of(kb, "Sloop with 4 winches") == {}


def test_two_apostrophes_are_inches(tablets):
    assert fields_of(tablets, "Quanto Vega X1, 8'' wide")["width"] == 8


def test_generated_class_names_are_no_field_names(tmp_path):
    towns = ["Leeds", "York", "Derby"]
    cells = ({"title": f"lot {n}", "_2Ks63": f"₹ {700 + n}", "YBbhy": towns[n % 3], "TIvlD": "x"} for n in range(12))
    learn(
        kb := KnowledgeBase(tmp_path, must_exist=False),
        [Document(n, cells=c, identity=str(n)) for n, c in enumerate(cells)],
    )
    assert list(kb.field_named) == ["title", "price", "location", "detail"]
    assert not kb.field_named["detail"].in_prose


def test_a_brand_is_one_word_where_codes_follow_its_family():
    titles = [f"{name} {code}" for name in ("Norvik Slate", "Pellex Aero") for code in ("A5", "A7", "S2", "X9")]
    assert cells_in_titles(titles)[0] == {"brand": "Norvik", "model": "Slate A5"}


def test_a_column_of_descriptions_is_labelled_by_the_other_cells(tmp_path):
    def row(n):
        said = f"Kayak no. {n + 500} is a steady boat for calm water. Carries {20 + n % 30} kg. Hull {50 - n % 30} kg."
        return {"Weight": f"{50 - n % 30} kg", "Description": said}

    kb = learned(tmp_path, map(row, range(60)))
    assert fields_of(kb, "Kayak. Carries 45 kg. Hull 31 kg.") == {"weight": 31}
