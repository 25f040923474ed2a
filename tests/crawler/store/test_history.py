import sqlite3

import pytest

from crawler.store import queries
from crawler.store.database import Store
from crawler.store.filters.conditions import Finder
from crawler.store.filters.results import Results
from crawler.store.history import correct
from crawler.store.rereading import reextract
from learner.core.errors import UserError
from learner.core.fields import Field

CAMRY = "2004 Toyota Camry, auto, red, one owner, $3,500"
JAZZ = "2011 Honda Jazz manual, 96,000 kms, $7,200"
CUT = CAMRY.replace("3,500", "3,200")


def test_a_price_cut_is_a_change_and_reformatting_is_none(node):
    for text in (CAMRY, CAMRY.upper().replace(",500", "500"), CUT):
        node.crawl(("1", text))
    assert node.changes() == [("price", 3500, 3200)]
    (row,) = queries.cheaper(node.table, "")
    assert (row["drop"]["old"], row["drop"]["new"]) == (3500, 3200)


@pytest.mark.parametrize(
    "prices", [["$3,500", "$3,200", "$3,900"], ["$3,500", "$3,900", "$3,600"], ["$3,500", "£3,200"]], ids=str
)
def test_what_is_not_cheaper(node, prices):
    for price in prices:
        node.crawl(("1", CAMRY.replace("$3,500", price)))
    assert node.changes()
    assert queries.counts(node.table, "") == {"listed": 1, "new": 0, "cheaper": 0, "gone": 0}


def test_a_cut_is_logged_though_digits_are_glued_to_the_price(node):
    for text in (CAMRY, CUT):
        node.crawl(("1", f"{text}120,000 km"))
    assert node.changes() == [("price", 3500, 3200)]


def test_a_better_reading_is_no_change_even_beside_an_edit(node):
    node.crawl(("1", CAMRY), ("2", JAZZ), blind_to=["make", "price"])
    node.crawl(("1", CUT), ("2", JAZZ))
    assert [row["make"] for row in node.rows()] == ["Toyota", "Honda"]
    assert node.changes() == [("price", 3500, 3200)]


def test_without_a_page_to_ask_it_takes_two_whole_crawls_of_the_same_start_to_mark_gone(node):
    node.crawl(("1", CAMRY), ("2", JAZZ))
    node.crawl(("1", CAMRY), ran_out=False)
    node.crawl(("3", CUT), url="http://a.test/vans/")
    assert node.crawl(url="http://a.test/boats/") == ["a.test: no records found"]
    node.crawl(("1", CAMRY))
    assert not node.rows("gone_at is not null")
    node.crawl(("1", CAMRY))
    assert [row["text"] for row in queries.gone(node.table, "")] == [JAZZ]
    node.crawl(("1", CAMRY), ("2", JAZZ))
    assert not node.rows("gone_at is not null")


def test_a_collapse_alarms_until_it_is_the_usual(node):
    ads = [(str(n), CAMRY) for n in range(20)]
    for _ in range(7):
        assert not node.crawl(*ads)
    assert node.crawl(*ads, blind_to=["price"]) == ["a.test: price in 0% of records, far below the usual 100%"]
    for _ in range(4):
        assert node.crawl(*ads[:4]) == ["a.test: 4 records, far below the usual 20"]
        assert not node.rows("gone_at is not null")
    assert not node.crawl(*ads[:4])
    assert len(node.rows("gone_at is not null")) == 16


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ([CAMRY], [CUT], True),
        ([CAMRY], [f"REDUCED! {CUT}"], True),
        ([f"{CAMRY}. 2 days ago"], [f"{CUT}. 3 days ago"], True),
        ([CAMRY], [CUT.replace("red", "blue")], False),
        ([CAMRY], [CUT.replace("2004", "2005")], False),
        ([f"{CAMRY}. Ph 555 0101"], [f"{CUT}. Ph 555 0199"], False),
        ([CAMRY, CAMRY.replace("3,500", "3,600")], [CUT], False),
        ([CAMRY], [CUT, CAMRY.replace("3,500", "3,100")], False),
    ],
)
def test_an_edited_linkless_ad_continues_only_its_sole_match(node, before, after, same):
    node.crawl(JAZZ, *before)
    for _ in range(2):
        node.crawl(JAZZ, *after)
    assert len(node.rows()) == 1 + len(before) + (0 if same else len(after))
    assert sorted(row["text"] for row in node.rows("gone_at is null")) == sorted([JAZZ, *after])
    assert node.changes() == ([("price", 3500, 3200)] if same else [])


def test_a_linkless_edit_survives_an_interrupted_run_and_a_return_to_the_old_price(node):
    node.crawl(CAMRY)
    (first,) = node.rows()
    node.crawl(CUT, ran_out=False)
    node.crawl(CUT)
    node.crawl(CAMRY)
    assert [(row["id"], row["first_seen"]) for row in node.rows()] == [(first["id"], first["first_seen"])]
    assert node.changes() == [("price", 3500, 3200), ("price", 3200, 3500)]


def test_the_old_content_beside_the_edited_one_is_another_ad(node):
    for ads in ([CAMRY], [CUT], [CUT, CAMRY], [CUT, CAMRY]):
        node.crawl(*ads)
    assert [(row["price"], row["gone_at"]) for row in node.rows()] == [(3200, None), (3500, None)]


def test_corrections_last_until_the_site_changes_that_value(node):
    node.crawl(("1", CAMRY))
    (row,) = queries.least_certain(node.table)
    correct(node.table, row["id"], {"model": "Vienta", "transmission": None, "price": 3500})
    node.crawl(("1", f"Tidy {CAMRY}"))
    reextract(node.store, node.kb)
    (row,) = node.rows()
    assert (row["model"], row["transmission"]) == ("Vienta", None)
    assert row["text"][slice(*row["evidence"]["price"]["span"])] == "$3,500"
    assert not node.changes() and not queries.least_certain(node.table)
    node.crawl(("1", CUT))
    assert [(row["model"], row["price"]) for row in queries.least_certain(node.table)] == [("Vienta", 3200)]
    assert node.changes() == [("price", 3500, 3200)]


def test_stored_ads_are_read_again_without_a_change(node):
    node.crawl(CAMRY, JAZZ, blind_to=["price"])
    assert [reextract(node.store, node.kb) for _ in range(2)] == [2, 0]
    assert [row["price"] for row in node.rows()] == [3500, 7200]
    assert not node.changes()


@pytest.mark.parametrize(
    ("elsewhere", "linked"),
    [
        (["Honda Jazz 2011, 96000 km. Asking $7200"], True),
        (["Honda Jazz 2011, auto, 96000 km. Asking $7200"], False),
        (["Honda Jazz 2011, $7200"], False),
        (["Honda Jazz 2011, 96000 km, $7200", "Blue Honda Jazz 2011, 96000 km, $7200"], False),
    ],
)
def test_the_same_car_on_two_sites(node, elsewhere, linked):
    node.crawl(JAZZ)
    node.crawl(*elsewhere, url="http://b.test/")
    first, *others = node.rows()
    assert len(others) == len(elsewhere)
    assert queries.linked_to(node.table, first["id"]) == (others if linked else [])


def test_search_follows_edits_and_takes_any_text(node):
    node.crawl(("1", CAMRY), ("2", JAZZ))
    node.crawl(("1", CAMRY.replace("red", "green")), ("2", JAZZ))
    finder = Finder(node.table, node.kb)
    assert [Results(finder, words).count() for words in ("red", "GREEN camry", "(jazz*", "OR")] == [0, 1, 1, 0]


def test_any_field_name_gets_a_column_and_keeps_it(node):
    names = ['a"; drop table cars; --', "ID", "Price", "price", "", "цена", "rowid"]
    columns = node.store.prepare("cars", [Field(name) for name in names]).layout.column_of
    assert list(columns.values()) == [
        "a_drop_table_cars",
        "id_field",
        "price",
        "price_field",
        "field",
        "цена",
        "rowid_field",
    ]
    assert node.store.prepare("cars", [Field(name) for name in reversed(names)]).layout.column_of == columns


def test_a_field_that_becomes_a_number_is_stored_as_one(node):
    node.store.prepare("cars", [Field("price")])
    node.crawl(CAMRY)
    assert [row["price"] for row in Results(Finder(node.table, node.kb), "camry").rows()] == [3500]


def test_a_newer_database_is_refused_untouched(tmp_path):
    path = tmp_path / "new.db"
    sqlite3.connect(path).executescript("create table later (a); pragma user_version = 999").connection.close()
    before = path.read_bytes()
    with pytest.raises(UserError, match="newer framecrawl"):
        Store(path)
    assert path.read_bytes() == before


def test_rows_from_before_a_column_was_renamed_keep_their_values(node):
    for night, header in enumerate(["Mileage", "Odometer"]):
        node.crawl({"Make": "Kia", header: f"{night + 5}0,123"}, blind_to=["distance"])
    reextract(node.store, node.kb)
    assert [row["distance"] for row in node.rows()] == [50123, 60123]


def test_with_and_without_www_is_one_site_and_one_ad(node):
    node.crawl(("1", CAMRY), JAZZ, url="http://www.a.test/")
    node.crawl(("1", CUT), JAZZ, url="http://a.test:80/")
    assert [(row["site"], row["price"]) for row in node.rows()] == [("a.test", 3200), ("a.test", 7200)]
    assert node.changes() == [("price", 3500, 3200)]


@pytest.mark.parametrize(
    "announcement",
    ["Reduced to $3,200", "statt $3,500 jetzt $3,200", "$3,200 (скидка $300)", "$3,500→$3,200", "$300 off! $3,200"],
)
def test_an_announced_cut_is_the_same_ad_cheaper(node, announcement):
    for text in (CAMRY, *[CAMRY.replace("$3,500", announcement)] * 2):
        node.crawl(JAZZ, text)
    reextract(node.store, node.kb)
    assert [row["price"] for row in node.rows()] == [3200, 7200]
    assert node.changes() == [("price", 3500, 3200)]


@pytest.mark.parametrize(
    "ages", [["vor 3 Stunden", "vor 1 Tag", "vor 2 Tagen"], ["il 30 gen", "il 31 gen", "il 1 feb"]], ids=str
)
@pytest.mark.parametrize("as_cells", [False, True])
def test_dates_are_learned_in_any_language(node, ages, as_cells):
    for night, age in enumerate(ages):
        texts = [CUT if night == 2 else CAMRY, JAZZ, "2008 Ford Focus wagon, towbar, $2,900"]
        cells = [dict(zip(("Car", "Price", "Dato"), (*text.rsplit(", ", 1), age), strict=True)) for text in texts]
        node.crawl(*(cells if as_cells else [f"{text}. Online {age}" for text in texts]))
    assert len(node.rows()) == 3
    assert node.changes() == [("price", 3500, 3200)]


def test_a_new_stock_of_the_same_models_is_no_counter(node):
    for night in range(3):
        node.crawl(*({"Model": model, "Mileage": f"{night + 5}0,123 km"} for model in ("Rio", "Soul", "Ceed")))
    assert len(node.rows()) == 9


def test_a_price_that_passes_through_on_application_keeps_its_currency(node):
    for price in ("$3,500", "price on application", "£3,200"):
        node.crawl(("1", CAMRY.replace("$3,500", price)))
    left = [("price", 3500, None), ("price_currency", "$", None)]
    assert node.changes() == [*left, ("price", None, 3200), ("price_currency", None, "GBP")]


def test_a_first_crawl_is_stock_even_if_it_takes_two_runs(node):
    node.crawl(("1", CAMRY), ran_out=False)
    node.crawl(("1", CAMRY), ("2", JAZZ))
    node.crawl(("1", CAMRY), ("2", JAZZ), ("3", "2008 Ford Focus, $2,900"))
    assert [row["first_crawl"] for row in node.rows()] == [1, 1, 0]


def test_a_rent_that_passes_through_on_application_is_cheaper_only_in_its_own_period(node, shipped):
    node.kb, flat = shipped["realestate"], "Sunny 2 bedroom unit in {}, {}"
    for kew, carlton in (("$500 per week", "$2,000 per month"), ("rent on application",) * 2, ("$450 per week",) * 2):
        node.crawl(("1", flat.format("Kew", kew)), ("2", flat.format("Carlton", carlton)))
    cheaper = queries.KINDS["cheaper"](node.store.table("realestate"), "", 10, 0)
    assert [(row["drop"]["old"], row["drop"]["new"]) for row in cheaper] == [(500, 450)]
