import pytest

from crawler.store import queries

STORY = (
    "Selling my red Kia Rio because we are moving overseas next month. It has been garaged all its life, "
    "never missed a service, and comes with two keys and a spare set of mats. Asking ${}."
)
ROW = {"Make": "Nissan", "Model": "Sunny", "Year": "2022", "Mileage": "61,000 km", "Gearbox": "auto"}
JAZZ = "2011 Honda Jazz, manual, {} km, ${}"


@pytest.mark.parametrize(
    ("one", "other", "linked"),
    [
        (STORY.format("4,500"), STORY.format("4,200"), True),
        (STORY.format("4,500"), "For sale on CarHub: " + STORY.format("4200") + " Report this ad", True),
        (STORY.format("4,500"), STORY.format("4,200").replace("red", "blue"), False),
        (STORY.format("4,500") + " Stock 17", STORY.format("4,500") + " Stock 18", False),
        (STORY.format("4,500"), STORY.format("1,500"), False),
        (JAZZ.format("96,412", "7,200"), "Honda Jazz 2011, 96412 km. Asking $5900", True),
        (JAZZ.format("96,000", "7,200"), JAZZ.format("96,000", "6,900"), True),
        (JAZZ.format("96,000", "7,200"), JAZZ.format("96,000", "5,900"), False),
        (JAZZ.format("100,000", "7,200"), JAZZ.format("100,000", "6,900"), False),
        (ROW | {"Price": "$9,000", "Colour": "White"}, ROW | {"Price": "$8,900", "Colour": "Pearl white"}, True),
        (ROW | {"Price": "$9,000", "Colour": "White"}, ROW | {"Price": "$8,900", "Colour": "Silver"}, False),
        (*[{"Make": "Porsche", "Model": "911 Carrera S", "Year": "2014", "Gearbox": "auto"}] * 2, False),
    ],
)
def test_twins_are_linked_at_another_price_and_lookalikes_are_not(node, one, other, linked):
    node.crawl(one)
    node.crawl(other, url="http://b.test/")
    first, second = node.rows()
    assert queries.linked_to(node.table, first["id"]) == [second] * linked
    assert queries.linked_to(node.table, second["id"]) == [first] * linked


def test_a_row_marked_by_an_earlier_release_meets_its_twin(node):
    node.crawl(STORY.format("4,500"))
    node.store.execute("update link_marks set mark = mark + 1")
    node.store.execute("delete from site_memory where kind = 'marks cars'")
    node.crawl(STORY.format("4,200"), url="http://b.test/")
    assert len(node.store.query("select * from links")) == 2
