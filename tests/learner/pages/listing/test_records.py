import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.pages.listing.records import find_records
from learner.pages.page import Page

URL = "http://cars.example/search"
CARS = [
    (1, "Ford Focus 1.6 Zetec", "$4,100", "81,000 km"),
    (2, "Mazda 3 Sport hatch", "$7,250", "64,500 km"),
    (3, "Kia Rio one owner", "$5,900", "23,100 km"),
    (4, "Volvo V70 D5 estate", "$3,300", "190,400 km"),
    (5, "Honda Jazz low mileage", "$6,750", "12,900 km"),
    (6, "Seat Leon FR diesel", "$8,990", "99,000 km"),
]
MENU = "".join(f'<li><a href="/makes/{make}">{make}</a></li>' for make in "Audi BMW Fiat Ford Kia Opel Seat".split())
FAQ = "".join(
    f"<div class=q><h3>{question}?</h3><p>Most buyers do so within 14 days, and pay about $250 for it.</p></div>"
    for question in ("Can I return a car", "Can I extend the warranty", "Do you deliver")
)


def site(main, title="Used cars"):
    return f"""<html><body><div id=top><a href="/">Home</a> | <a href="/sell">Sell for $15</a></div>
    <div class=filters><ul>{MENU}</ul></div><div class=main><h1>{title}</h1>{main}</div>
    <footer>Since 1998</footer></body></html>"""


def records(main, layout=None, **options):
    return find_records(Page(site(main, **options), URL), layout)


def each(template, cars=CARS):
    return "".join(template.format(n=n, title=title, price=price, km=km) for n, title, price, km in cars)


CARD = """<div class="card"><a href="/dealers/acme"><img src=d.png></a><h3><a href="/ad/{n}">{title}</a></h3>
<span class="price">{price}</span><ul><li>{km}</li><li>Petrol</li></ul><a href="mailto:{n}@x.example">Mail</a></div>"""
BARE = "<div><div><a href='/ad/{n}'>{title}</a></div><div>{price}</div><div>{km}</div></div>"
ROW = "<tr><td><a href='/ad/{n}'>{title}</a></td><td>{price}</td><td>{km}</td></tr>"
HEAD = "<tr><th>Car</th><th>Price</th><th>Odometer</th></tr>"
LAYOUTS = {
    "cards": lambda cars: each(CARD, cars) + FAQ,
    "bare divs": lambda cars: each(BARE, cars),
    "linked cards": lambda cars: each("<a href=/ad/{n}><h4>{title}</h4><p>{price}</p><p>{km}</p></a>", cars),
    "list": lambda cars: f"<ul>{each('<li><a href=/ad/{n}>{title}</a> <b>{price}</b> <i>{km}</i>', cars)}</ul>",
    "grid": lambda cars: "".join(f"<div class=row>{each(CARD, cars[i : i + 2])}</div>" for i in range(0, len(cars), 2)),
    "grid in a table": lambda cars: "<table>{}</table>".format(
        "".join(f"<tr>{each(f'<td>{CARD}</td>', cars[i : i + 2])}</tr>" for i in range(0, len(cars), 2))
    ),
    "sections": lambda cars: (
        f"<div><h2>Today</h2>{each(CARD, cars[:3])}</div><div><h2>Older</h2>{each(CARD, cars[3:])}</div>"
    ),
    "promoted": lambda cars: (
        f"<div class=top><div>{each(CARD, cars[:-1][:1])}</div></div><div>{each(CARD, cars[1:] or cars)}</div>"
    ),
    "heading and text": lambda cars: each("<h3><a href=/ad/{n}>{title}</a></h3><p>{km}</p><p>{price}</p>", cars),
    "definitions": lambda cars: f"<dl>{each('<dt><a href=/ad/{n}>{title}</a><dd>{price}<dd>{km}', cars)}</dl>",
    "flat divs": lambda cars: each(
        "<div class=t><a href=/ad/{n}>{title}</a></div><div class=p>{price}</div><div class=k>{km}</div>", cars
    ),
    "lines": lambda cars: each("<a href=/ad/{n}>{title}</a> <b>{price}</b> <i>{km}</i><br>", cars),
    "table": lambda cars: f"<table>{HEAD}{each(ROW, cars)}</table>",
    "headerless table": lambda cars: f"<table>{each(ROW, cars)}</table>",
    "nested table": lambda cars: f"<table><tr><td>{MENU}<td><table>{HEAD}{each(ROW, cars)}</table></table>",
    "a table each": lambda cars: each(f"<table>{ROW}</table>", cars),
    "two tables": lambda cars: (
        f"<table>{HEAD}{each(ROW, cars[:3])}</table><p><table>{HEAD}{each(ROW, cars[3:])}</table>"
    ),
    "two rows": lambda cars: "<table>{}</table>".format(
        each("<tr><td><a href=/ad/{n}>{title}</a><td>{price}<tr><td colspan=2>{km}", cars)
    ),
    "two rows and a pager": lambda cars: "<table>{}<tr><td>more</table>".format(
        each("<tr><td>{n}.<td><td><a href=/ad/{n}>{title}</a><tr><td colspan=2>{price}<td>{km}<tr class=gap>", cars)
    ),
    "title in pieces": lambda cars: each(
        "<div class=c><h2><a href=/ad/{n}>{title}</a></h2><p>{price}</p><p>{km}</p></div>",
        [
            (n, "<span class=w>{}</span> <span>{}</span>".format(*title.split(" ", 1)), *rest)
            for n, title, *rest in cars
        ],
    ),
    "title row first": lambda cars: "<table>{}</table>".format(
        each("<tr><td colspan=2><a href=/ad/{n}>{title}</a><tr><td>{price}<td>{km}", cars)
    ),
    "photo over two rows": lambda cars: "<table>{}</table>".format(
        each("<tr><td rowspan=2><img src=x><td colspan=2><a href=/ad/{n}>{title}</a><tr><td>{price}<td>{km}", cars)
    ),
    "unclosed": lambda cars: each("<div class=ad><a href=/ad/{n}>{title}</a><p>{price}</p><p>{km}</p>", cars),
    "scripted rows": lambda cars: "<table>{}</table>".format(
        HEAD + each("<tr onclick=\"location.href='/ad/{n}'\"><td>{title}<td>{price}<td>{km}", cars)
    ),
}


def check(found, cars):
    assert [record.link for record in found] == [f"http://cars.example/ad/{n}" for n, *_ in cars]
    names = set()
    for record, (_, *values) in zip(found, cars, strict=True):
        name_of = {text: name for name, text in record.cells.items()}
        names.add(tuple(name_of[value] for value in values))
    assert len(names) == 1
    return names.pop()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_links_and_cells_and_keeps_their_names_on_a_last_page(layout):
    first = records(LAYOUTS[layout](CARS))
    names = check(first, CARS)
    last = CARS[: 2 if layout == "two rows and a pager" else 1]
    assert check(records(LAYOUTS[layout](last), first[0].layout), last) == names


@given(
    st.sampled_from(sorted(LAYOUTS)),
    st.lists(
        st.tuples(st.sampled_from(CARS), st.integers(500, 99_999), st.integers(1000, 300_000)), min_size=5, max_size=30
    ),
)
def test_any_stock_reads_back_in_any_layout(layout, stock):
    cars = [(n, car[1], f"${price:,}", f"{km:,} km") for n, (car, price, km) in enumerate(stock)]
    check(records(LAYOUTS[layout](cars)), cars)


TAGS = "div p li ul table tr td th a b h1 h3 dl dt dd font span nav pre thead".split()
SOUP = [
    *(f"<{end}{tag}>" for tag in TAGS for end in ("", "/")),
    *["<hr>", "<br>", "<td rowspan=0>", "<td colspan=9999>", "<th rowspan=x>", "<div class=a>", "<a href=/1>"],
    *["<a href=//[>", "Ford Focus for $4,100 ", "Price:", " · ", "12", "€", " ", "Next"] * 2,
]


@given(st.lists(st.sampled_from(SOUP), max_size=25), st.integers(1, 6))
def test_tag_soup_gives_records_with_text_or_none(pieces, repeats):
    page = Page("".join(pieces) * repeats, URL)
    found = find_records(page)
    again = find_records(page, found[0].layout) if found else []
    assert bool(again) >= (len(found) > 1)
    assert all(record.text and all(record.cells.values()) for record in found + again)


ADS = [f"{title}, {km}, runs well. {price} or near offer" for _, title, price, km in CARS]


@pytest.mark.parametrize(
    "template",
    ["{}<hr>", "<hr>{}", "<p>{}</p>", "{}<br><br>", "{}<br>", "<li>{}", "<font size=2>{}<hr>", "<b><i>{}<br><br>"],
)
def test_plain_text_ads(template):
    found = records("".join(map(template.format, ADS)))
    assert [(record.text, record.link, record.cells) for record in found] == [(ad, None, {}) for ad in ADS]
    assert [record.text for record in records(template.format(ADS[0]), found[0].layout)] == ADS[:1]


def test_thousands_of_ads_in_unclosed_tags():
    ads = [f"Ford Focus, ${n + 1000}, runs well" for n in range(2500)]
    assert [record.text for record in records("".join(f"<font>{ad}<hr>" for ad in ads))] == ads


def test_what_frames_ruled_ads_is_no_ad():
    found = records(f"Read all our ads below.<hr>{'<hr>'.join(ADS)}<hr><a href=?p=2>Next</a><hr>© 2004 The Gazette")
    assert [record.text for record in found] == ADS


def test_a_link_in_the_odd_text_ad_does_not_make_it_a_teaser():
    ads = [f"{ADS[0]} <a href=/photos/1>photos</a>", *ADS[1:]]
    found = records("<hr>".join(ads))
    assert [record.link for record in found] == [None] * 6
    assert [record.link for record in records(f"<hr>{ads[0]}<hr>", found[0].layout)] == [None]


@pytest.mark.parametrize("link", ["/dealers/{n}", "/makes/ford", "mailto:{n}@x.example", "/photo{n}.jpg", "search#{n}"])
def test_a_link_that_is_not_the_records_own_is_left_out(link):
    found = records(each(f"<div><h3>{{title}}</h3><p>{{price}}</p><p>{{km}}</p><a href='{link}'>Acme</a></div>"))
    assert [record.link for record in found] == [None] * 6


def test_a_record_without_a_detail_link_does_not_take_its_other_link():
    card = "<div><h3>%s</h3><p>{price}</p><a class=by href=/s/{n}>Seller {n}</a></div>"
    found = records(each(card % "<a href=/ad/{n}>{title}</a>", CARS[:5]) + each(card % "{title}", CARS[5:]))
    assert [record.link for record in found] == [*(f"http://cars.example/ad/{n}" for n in range(1, 6)), None]


def test_cells_stay_aligned_when_a_card_lacks_one():
    facts = [("Petrol", "81,000 km", "Manual"), ("Diesel", "9,000 km", "Automatic"), ("", "5 km", "Manual")] * 2
    cards = "".join(
        f"<div><h3><a href=/ad/{n}>Ford Focus {n}</a></h3><ul>{''.join(f'<li>{fact}' for fact in row if fact)}</ul>"
        f"<dl><dt>Price</dt><dd>$4,10{n}</dd></dl><p>Colour: red</p></div>"
        for n, row in enumerate(facts)
    )
    first, _, third, *_ = records(cards)
    assert set(first.cells) - set(third.cells) == {name for name, text in first.cells.items() if text == "Petrol"}
    assert (third.cells["title"], third.cells["Price"], third.cells["Colour"]) == ("Ford Focus 2", "$4,102", "red")


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (
            "<tr><td colspan=2>Our stock<tr><td><b>Make<td><b>Price<tr><td>Kia<td>$100<tr><td>Ford<td>$200",
            [{"Make": "Kia", "Price": "$100"}, {"Make": "Ford", "Price": "$200"}],
        ),
        (
            "<tr><th>Make<th>Model<th>Price<tr><td rowspan=2>Kia<td>Rio<td>$1<tr><td>Ceed<td>$2"
            "<tr><td colspan=3>Sold cars<tr><th>Make<th>Model<th>Price<tr><td colspan=2>Trailer<td>$3",
            [
                {"Make": "Kia", "Model": "Rio", "Price": "$1"},
                {"Make": "Kia", "Model": "Ceed", "Price": "$2"},
                {"Make": "Trailer", "Price": "$3"},
            ],
        ),
        (
            "<tr><th rowspan=2>Make<th colspan=2>Price<th colspan=2>Size<tr><th>Min<th>Max<th>Min<th>Max"
            "<tr><td>Kia<td>1<td>2<td>3<td>4",
            [{"Make": "Kia", "Price Min": "1", "Price Max": "2", "Size Min": "3", "Size Max": "4"}],
        ),
        (
            "<tr><th>Make<th>Price<tr><th>Year<th>Fuel<tr><td>Kia<td>$1<tr><td>2004<td>Gas"
            "<tr><td>Ford<td>$2<tr><td>2005<td>Diesel",
            [
                {"Make": "Kia", "Price": "$1", "Year": "2004", "Fuel": "Gas"},
                {"Make": "Ford", "Price": "$2", "Year": "2005", "Fuel": "Diesel"},
            ],
        ),
        (
            "<tr><th>Make<th>Year<th>Price<tr><td>Kia<td><td><s>$900</s> $800<tr><td>Ford<td>2004<td>$700",
            [
                {"Make": "Kia", "Price: struck out": "$900", "Price": "$800"},
                {"Make": "Ford", "Year": "2004", "Price": "$700"},
            ],
        ),
    ],
)
def test_tables_read_as_a_browser_shows_them(table, rows):
    found = records(f"<table>{table}</table>")
    assert [record.cells for record in found] == rows
    assert [record.cells for record in records(f"<table>{table}</table>", found[0].layout)] == rows


STORY = "<p>Bought new by my aunt, and kept in a garage ever since. It has never let her down.</p>"


@pytest.mark.parametrize(
    "main",
    [
        "<p>No cars match your search.</p>",
        FAQ,
        f"<ul>{MENU}</ul>",
        STORY * 2 + "<p>We are open on weekdays and most Saturdays.</p>",
        "<p>One owner, 45,000 km, full history.</p><p>Asking $8,500, call 555-0134.</p>",
        "<table><tr><td>Year<td>2015<tr><td>Price<td>$8,500<tr><td>Odometer<td>45,000 km<tr><td>Colour<td>red</table>",
        "<ul><li>Year: 2015<li>Price: $8,500 or near offer<li>Odometer: 45,000 km so far</ul>",
        f"<p>$8,500</p>{STORY}<h2>Similar ads</h2><div>{each(CARD)}</div>",
        f"<p>8.500 €</p>{STORY}<h2>Muut autot</h2><div>{each(CARD)}</div>",
        f"{STORY}<aside>{each(CARD, CARS[:3])}</aside>",
    ],
)
def test_a_page_with_no_main_list_has_no_records(main):
    assert records(main, title="2015 Ford Focus") == []


def test_similar_ads_below_the_list_are_left_out():
    found = records(f"<div>{each(CARD, CARS[:4])}</div><div><h2>Ähnliche Angebote</h2>{each(CARD, CARS[4:])}</div>")
    check(found, CARS[:4])


def test_links_with_the_same_words_are_records_and_the_menu_is_not():
    found = records(f"<ul>{each('<li><a href=/ad/{n}>See this car</a>', CARS[:3])}</ul>")
    assert [record.link for record in found] == [f"http://cars.example/ad/{n}" for n in (1, 2, 3)]


def test_banners_and_a_copy_of_the_list_are_left_out():
    cars = [(n, *CARS[n % 6][1:]) for n in range(10)]
    banner = '<div class=card><h3><a href="https://bank.example/">Loans from $99</a></h3><p>Apply</p></div>'
    check(
        records(f"<div>{each(CARD, cars)}{banner}</div><div><div class=phone>{each(CARD, cars[:4])}</div></div>"), cars
    )


def test_a_notice_in_place_of_the_records_is_none():
    layout = records("".join(f"<p>{ad}</p>" for ad in ADS))[0].layout
    assert records("<p>Nothing found.</p>", layout) == []


def test_the_box_round_ads_in_plain_text_is_no_record():
    ads = [
        f"A bright flat by the park, {word} and close to the shops and the station" for word in "quiet new big".split()
    ]
    head, foot = "<a href=/>Home</a> | <a href=/post>Post an ad for $15</a>", "Finance from $299 a month."
    main = f"<hr>{'<hr>'.join(ads * 6)}<hr>$900 a month<hr><div class=pager><a href='/?page=2'>Next</a></div>"
    html = f"<div id=top>{head}</div><div class=main>{main}</div><div id=foot>{foot}</div>"
    assert [record.text for record in find_records(Page(html, "http://a.example/"))][:18] == ads * 6


def named(facts):
    return "".join(f"<div><b>{name}:</b> {value}</div>" for name, value in facts.items())


def test_the_paragraphs_under_an_ads_facts_are_no_records():
    facts = {"Role": "Fitter", "Town": "Leeds", "Hours": "Full time", "Pay": "By skill", "Start": "May", "Travel": "No"}
    told = "<br><br>".join(
        f"Since {1990 + n} the workshop has built {n + 2}00 gearboxes a year, and team {n} sees each of them through "
        "from the first drawing to the last test on the bench."
        for n in range(6)
    )
    assert records(f"{named(facts)}<div>{told}</div>", title="Job overview") == []
    contact = named({"Phone": "0113 496 0000", "Address": "Mill Lane", "Hours": "Weekdays"})
    assert len(records(f"{contact}<div>{told}</div>", title="Job overview")) == 6


def test_other_editions_under_named_prices_are_no_records():
    prices = named({"List price": "$30.00", "Our price": "$24.00"}) + "<p>$3.99</p><p>$18.50</p>"
    assert records(f"{prices}<h2>Editions</h2>{each(CARD)}", title="The Long Road") == []


ACCOUNT = """<p>It has been with one family since new, and was kept under a roof in every winter. The belts and
the brakes were done last spring, and the papers for that work come with it. Come and see it on any weekday.</p>"""
SERIAL_CARDS = each(CARD.replace("/ad/{n}", "/ad/765432{n}"))


@pytest.mark.parametrize(
    ("path", "count"),
    [("/ad/7654329", 0), ("/ad/toyota", 6), ("/ad/10115", 6), ("/ad/20260101", 6), ("/dealer/7654329", 6)],
)
def test_a_page_with_an_address_like_those_in_its_list_is_an_ad(path, count):
    page = Page(site(ACCOUNT + SERIAL_CARDS, title="Fiat Panda"), f"http://cars.example{path}")
    assert len(find_records(page)) == count
    assert len(find_records(page, is_listing=True)) == len(CARS)


def test_a_page_that_shows_only_its_list_is_a_listing_at_any_address():
    assert len(find_records(Page(site(SERIAL_CARDS), "http://cars.example/ad/7654329"))) == len(CARS)


REVIEW = (
    "<div class=r><a href=/people/{n}07>Driver {n}</a><i>May 202{n}</i><p>Better than my {title} at {km}.</p></div>"
)
SECTIONS = """<hr>Built in 2019 by our own joiners, from oak<hr><h4>Care</h4><p>Oil it in <b>2028</b></p>
<ul><li>Keep it dry<li>Keep it <i>cool</i></ul><hr><b>Delivery</b> takes 14 days in 2027<hr>"""
PARTS_OF_AN_AD = {
    "what is nearby": f"{ACCOUNT}<h2>Also nearby</h2>{each(CARD)}",
    "reviews": named(dict.fromkeys("Body Seats Tyres Paint Trim Roof".split(), "stated by the maker in the handbook"))
    + each(REVIEW),
    "a small table": f"<table>{HEAD}{each(ROW, CARS[:3]).replace('</tr>', '<td>Sold</tr>')}</table>{ACCOUNT * 3}",
    "sections": f"<div>{SECTIONS}</div><div>{ACCOUNT}</div>",
}


@pytest.mark.parametrize("main", PARTS_OF_AN_AD.values(), ids=PARTS_OF_AN_AD)
def test_a_doubtful_list_counts_only_on_a_page_that_is_said_to_be_a_listing(main):
    page = Page(site(main, title="Fiat Panda"), URL)
    assert find_records(page) == []
    assert len(find_records(page, is_listing=True)) > 1


def test_a_firms_long_introduction_leaves_its_vacancies_a_list():
    vacancies = each(BARE.replace("{price}", "Full time"))
    assert len(records(f"{ACCOUNT}<h2>Open positions</h2>{vacancies}", title="Careers")) == len(CARS)


def test_links_that_no_browser_could_follow_still_give_records():
    html = site(each(CARD.replace("/ad/{n}", "http://cars.example:port/ad?id=765432{n}")))
    assert len(find_records(Page(html, "http://cars.example/dealer/1234567"))) == len(CARS)
