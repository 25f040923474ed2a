import logging
import tomllib

import pytest
from parsel import Selector

from learner.api import Document, KnowledgeBase, UserError, extract, learn

BOOKS = [
    {"title": title, "author": author, "price": f"${price}.50", "publisher": publisher}
    for title, author, price, publisher in [
        ("Salt Roads", "Ann Lee", 12, "Heron Press"),
        ("The Long Thaw", "Bo Ekdal", 9, "Quay Books"),
        ("Night Ferry", "Cy Ohara", 31, "Heron Press"),
        ("A Field in May", "Di Farrow", 7, "Larch House"),
        ("Tin Kingdom", "Ed Gunn", 18, "Quay Books"),
        ("Under the Weir", "Flo Hart", 22, "Mole Press"),
        ("Paper Orchard", "Gus Iver", 14, "Larch House"),
        ("Eleven Bridges", "Hal Joyce", 26, "Mole Press"),
    ]
]


def shop(book, binding=True):
    row = "<tr><th>Binding</th><td>Cloth</td></tr>" if binding else ""
    price = f"<tr><th>Price</th><td>{book['price']}</td></tr>" if book["price"] else ""
    return f"""<title>{book["title"]} - Shop</title><nav><a href="/">Home</a></nav><h1>{book["title"]}</h1>
    <p class="by">Written by {book["author"]} (author)</p>
    <table>{row}{price}<tr><th>Publisher</th><td>{book["publisher"]}</td></tr></table>"""


def rival(book):
    return f"""<title>{book["title"]} | Rival</title><div class="top">Free post over $40.00</div>
    <h2 class="name">{book["title"]}</h2><div class="authorLine">{book["author"]}</div>
    <ul><li>Publisher: {book["publisher"]}</li><li>Our price: {book["price"]}</li></ul>"""


def pages(layout, books, host="shop.example", labelled=False):
    return [
        Document(book["title"], html=layout(book), url=f"http://{host}/{n}", fields=dict(book) if labelled else {})
        for n, book in enumerate(books)
    ]


def taught(path, documents):
    kb = KnowledgeBase(path / "kb", must_exist=False)
    notes = learn(kb, documents).notes
    return KnowledgeBase(kb.path), notes


def fields(kb, documents):
    return [record.fields for record in extract(kb, documents)]


@pytest.fixture
def kb(tmp_path):
    return taught(tmp_path, pages(shop, BOOKS[:3], labelled=True))[0]


def test_labels_anchor_values_when_rows_come_and_go(kb):
    assert fields(kb, pages(lambda book: shop(book, binding=False), BOOKS[3:])) == BOOKS[3:]
    assert fields(kb, pages(shop, [BOOKS[3] | {"price": None}])) == [
        {name: value for name, value in BOOKS[3].items() if name != "price"}
    ]


def test_stored_wrappers_work_in_another_spider(kb):
    stored = tomllib.loads((kb.path / "learned/wrappers.toml").read_text())["shop.example"]["detail"]
    page = Selector(shop(BOOKS[5]))
    for name, (first, *_) in stored.items():
        assert page.xpath(f"normalize-space({first['xpath']})").re_first(first.get("pattern", ".+")) == BOOKS[5][name]


def test_an_edited_wrapper_is_used_and_a_bad_edit_named(kb):
    path = kb.path / "learned/wrappers.toml"
    path.write_text('[["shop.example".detail.title]]\nxpath = "//title"\n')
    assert fields(KnowledgeBase(kb.path), pages(shop, BOOKS[3:4])) == [{"title": "A Field in May - Shop"}]
    path.write_text('[["shop.example".detail.title]]\nxpath = "//title["\n')
    with pytest.raises(UserError, match=r"wrappers.toml.*//title\["):
        fields(KnowledgeBase(kb.path), pages(shop, BOOKS[3:4]))


@pytest.mark.parametrize("selector", ["nav a::text", "nav > a", "//nav/a", "string(//nav)"])
def test_a_selector_wins_and_leaves_the_rest_automatic(kb, selector):
    with (kb.path / "domain.toml").open("a") as file:
        file.write(f'\n[[sites]]\nurl = "http://www.shop.example/"\nselectors = {{ author = "{selector}" }}\n')
    assert fields(KnowledgeBase(kb.path), pages(shop, BOOKS[3:5])) == [b | {"author": "Home"} for b in BOOKS[3:5]]


@pytest.mark.parametrize(
    ("entry", "message"), [('author = "p["', "neither XPath nor CSS"), ('autor = "p"', "no field")]
)
def test_a_bad_selector_is_named(kb, entry, message):
    with (kb.path / "domain.toml").open("a") as file:
        file.write(f'\n[[sites]]\nurl = "http://shop.example/"\nselectors = {{ {entry} }}\n')
    with pytest.raises(UserError, match=message):
        fields(KnowledgeBase(kb.path), pages(shop, BOOKS[3:5]))


def test_saved_pages_and_subdomains_use_the_wrappers_of_their_template(kb):
    saved = [Document("a.html", html=shop(BOOKS[4]), site="saved")]
    assert fields(kb, saved + pages(shop, BOOKS[5:6], host="north.shop.example")) == BOOKS[4:6]


def test_an_unseen_site_is_read_from_what_another_taught(kb):
    assert fields(kb, pages(rival, BOOKS[3:], host="rival.example")) == BOOKS[3:]


def test_a_field_that_an_unseen_site_lacks_stays_empty(kb):
    def without_price(book):
        return rival(book).replace(f"<li>Our price: {book['price']}</li>", "")

    assert not any("price" in found for found in fields(kb, pages(without_price, BOOKS[3:], host="rival.example")))


def test_a_redesign_is_repaired_and_reported(kb, caplog):
    with caplog.at_level(logging.WARNING):
        assert fields(kb, pages(rival, BOOKS[3:])) == BOOKS[3:]
    assert "shop.example: the wrapper of price finds nothing; repaired as //li" in caplog.text


def offer(*rows):
    def layout(book):
        amounts = {"now": book["price"], "list": f"$1{book['price'][1:]}"}
        return f"<h1>{book['title']}</h1>" + "".join(row.format(**amounts) for row in rows)

    return layout


@pytest.mark.parametrize(
    "redesign",
    [
        ["<div><i>List price:</i> {list}</div>"],
        ["<div><i>List price:</i> {list}</div>", "<div>{now}</div>"],
        ["<div><i>List price:</i> {list}</div>", "<div><i>Our price:</i> {now}</div>"],
        ['<div class="price">{list}</div>'],
    ],
)
def test_a_repair_never_takes_a_neighbour_that_looks_the_same(tmp_path, caplog, redesign):
    labels = [{name: book[name] for name in ("title", "price")} for book in BOOKS]
    before = offer("<dl><dt>List price<dd>{list}", "<dt>Price<dd>{now}</dl>")
    kb, _ = taught(tmp_path, pages(before, labels[:3], labelled=True))
    with caplog.at_level(logging.WARNING):
        assert fields(kb, pages(offer(*redesign), labels[3:])) == [{"title": book["title"]} for book in labels[3:]]
    assert "the wrapper of price finds nothing, and cannot be repaired" in caplog.text


def test_a_shifted_position_never_gives_another_column(tmp_path):
    def bare(order):
        return lambda book: "<div>" + "".join(f"<p>{book[name]}</p>" for name in order) + "</div>"

    labels = [{name: book[name] for name in ("title", "author", "price")} for book in BOOKS]
    kb, _ = taught(tmp_path, pages(bare(["title", "author", "price"]), labels[:3], labelled=True))
    for found, book in zip(fields(kb, pages(bare(["title", "price", "author"]), labels[3:])), labels[3:], strict=True):
        assert found.items() <= book.items()
        assert "title" in found


@pytest.mark.parametrize(
    ("html", "reason"),
    [
        ("<h1>Salt Road</h1>", "the nearest text is 'Salt Road'"),
        ("<p>Loading</p><script>show('Salt Roads')</script>", "only in a script"),
        ("<div id=app></div>", "the page shows no text"),
    ],
)
def test_an_example_that_is_not_on_its_page_is_explained(tmp_path, html, reason):
    _, notes = taught(tmp_path, [Document("p1", html=html, fields={"title": "Salt Roads"})])
    assert len(notes) == 1
    assert notes[0].startswith("p1: title 'Salt Roads' is not on the page") and reason in notes[0]


def test_typed_labels_are_found_as_the_page_spells_them(tmp_path):
    (tmp_path / "kb").mkdir()
    (tmp_path / "kb/domain.toml").write_text(
        '[fields.year]\ntype = "number"\n[fields.distance]\ntype = "number"\nunit = { km = [], miles = [] }\n'
        '[fields.gearbox]\ntype = "choice"\nchoices = { automatic = ["auto"], manual = [] }\n'
    )

    def car(n, title, run, box, **labels):
        html = f"<h1>{title}</h1><p class=run>{run} | petrol</p><dl><dt>Box<dd>{box}</dl>"
        return Document(n, html=html, url=f"http://cars.example/{n}", fields=labels)

    kb, notes = taught(
        tmp_path,
        [
            car(1, "2012 Ford Ka", "120k km", "Auto", year=2012, distance=120000, gearbox="automatic"),
            car(2, "2015 Kia Rio", "45,500 km", "Manual", year=2015, distance=45500, gearbox="manual"),
        ],
    )
    (record,) = extract(kb, [car(3, "2009 Ford F 150", "9,000 miles", "Auto")])
    assert (record.fields, notes) == ({"year": 2009, "distance": 9000, "gearbox": "automatic"}, [])
    assert record.units["distance"].measures == {"unit": "miles"}


def cards(books):
    def card(book):
        price = f"<b>Now {book['price']}</b>" if book["price"] else ""
        return f"<li><a href='/{book['author'][:2]}'>{book['title']}</a> <i>{book['author']}</i> {price}</li>"

    return f"<ul><li><a href='/'>Home</a></li></ul><ol>{''.join(map(card, books))}</ol>"


def test_two_labelled_records_give_every_record_of_a_listing(tmp_path):
    books = [{name: book[name] for name in ("title", "author", "price")} for book in BOOKS]
    kb, _ = taught(tmp_path, [Document(1, html=cards(books[:4]), url="http://shop.example/", records=books[1:3])])
    later = [books[4], books[5] | {"price": None}, books[6]]
    records = list(extract(kb, [Document(2, html=cards(later), url="http://shop.example/?page=2")]))
    assert [record.fields for record in records] == [{k: v for k, v in book.items() if v} for book in later]
    assert [record.url for record in records] == [f"http://shop.example/{name}" for name in ("Ed", "Fl", "Gu")]


def test_learning_twice_changes_nothing(kb):
    before = {path: path.read_bytes() for path in (kb.path / "learned").rglob("*.*")}
    learn(KnowledgeBase(kb.path))
    assert {path: path.read_bytes() for path in (kb.path / "learned").rglob("*.*")} == before


def test_a_shipped_domain_joins_the_names_and_values_of_a_page_with_its_text(shipped):
    def ad(n, name, price, run):
        html = f"""<nav><a href="/">All cars</a></nav><h1>{name}</h1>
        <dl><dt>Price</dt><dd>{price}</dd><dt>Mileage</dt><dd>{run}</dd><dt>Seller</dt><dd>No. {n}</dd></dl>
        <p>A tidy {name} with an automatic gearbox. We have spent ${n}00 on tyres, and it drives very well.</p>"""
        return Document(n, html=html, url=f"http://yard.example/{n}")

    cars = [("2012 Toyota Camry", 7400, 91000), ("2016 Honda Civic", 9900, 64000), ("2009 Ford Focus", 3100, 155000)]
    found = fields(shipped["cars"], [ad(n, *car) for n, car in enumerate(cars, 1)])
    assert [(f["year"], f["make"], f["price"], f["distance"], f["transmission"]) for f in found] == [
        (int(name[:4]), name.split()[1], price, run, "automatic") for name, price, run in cars
    ]
