import json

import pytest

from learner.api import Document, KnowledgeBase, UserError, evaluate, extract, learn, read_documents

STOCK = """Make,Model,Year,Mileage,distance,Doors,Price,Notes
Tarvo,Brisa,2015,"81,000",9 miles,4 Doors,"$9,500",Air Conditioning; Radio
Tarvo,Brisa GT,2017,"52,000",11 miles,4 Doors,POA,Radio
Quillon,Marlo,2012,-,9 miles,2 Doors,"$4,200",
"""


def learned_files(kb):
    return {path.name: path.read_bytes() for path in (kb.path / "learned").rglob("*") if path.is_file()}


def fields_of(kb, text):
    return next(extract(kb, [Document("ad", text=text)])).fields


@pytest.fixture
def cars(workspace):
    return KnowledgeBase(workspace.path / "kb/cars")


@pytest.fixture
def stock(workspace):
    return workspace.path / workspace.write("stock.csv", STOCK)


def test_columns_go_by_header_and_content(cars, stock):
    first, second, third = (record.fields for record in extract(cars, read_documents([stock])))
    assert first == {
        "make": "Tarvo",
        "model": "Brisa",
        "year": 2015,
        "distance": 81000,
        "num_doors": 4,
        "price": 9500,
        "air_conditioning": "yes",
    }
    assert "price" not in second
    assert "distance" not in third


def test_the_distance_to_the_dealer_is_no_odometer(cars):
    rows = [Document(n, cells={"distance": f"{n} miles", "a": make}) for n, make in enumerate(["Ford", "Kia"], 5)]
    assert [record.fields for record in extract(cars, rows)] == [{"make": "Ford"}, {"make": "Kia"}]


def test_a_table_adds_to_the_base_and_learning_twice_changes_nothing(cars, stock):
    learn(cars, read_documents([stock]))
    once = learned_files(cars)
    learn(cars, read_documents([stock]))
    assert learned_files(cars) == once
    assert fields_of(cars, "2016 Tarvo Brisa, $7,000") == {
        "make": "Tarvo",
        "model": "Brisa",
        "year": 2016,
        "price": 7000,
    }
    assert fields_of(cars, "2016 Toyota Yaris")["model"] == "Yaris"


def test_a_new_kb_types_its_columns(tmp_path, stock):
    kb = KnowledgeBase(tmp_path / "new", must_exist=False)
    learn(kb, read_documents([stock]))
    types = {field.name: field.type for field in KnowledgeBase(kb.path).domain.fields}
    assert (types["model"], types["price"], types["mileage"]) == ("text", "number", "number")


def test_a_hand_written_frame_wins(cars):
    (cars.path / "own-frames.txt").write_text(
        """frame(price, value=v(2) * 100, subframes=[
            subframe(style=word, instances=["tag"]), subframe(style=number, patterns=[any_number])])"""
    )
    assert fields_of(cars, "Asking $9,000. Tag 45")["price"] == 4500


def test_evaluation_counts_as_the_paper_does(cars):
    labels = {"make": "ford", "year": 2011, "price": None, "style": "van"}
    result = evaluate(cars, [Document("a", text="2010 Ford Focus, asking $4,000", site="s", fields=labels)])
    assert (result.total.precision, result.total.recall) == (1 / 3, 1 / 3)
    assert [(miss.field, miss.given) for miss in result.misses] == [("year", [2010]), ("price", [4000]), ("style", [])]


def test_a_newer_format_is_refused_untouched(cars, stock):
    manifest = cars.path / "base/manifest.json"
    manifest.write_text(json.dumps({"format": 99}))
    with pytest.raises(UserError, match="newer framecrawl"):
        learn(cars, read_documents([stock]))
    assert not (cars.path / "taught").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[fields.a]\ntype = 'date'", r"\[fields.a\]: type must be one of 'number'"),
        ("[fields.a]\nheader = ['x']", "has no setting 'header'"),
        ("[[sites]]\nkind = 'text'", "site 1 needs its url"),
        ("[fields.a\n", "line 1"),
    ],
)
def test_mistakes_in_domain_toml_are_named(cars, text, message):
    (cars.path / "domain.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        fields_of(cars, "ad")
