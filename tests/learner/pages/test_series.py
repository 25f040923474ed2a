import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.inputs.documents import Document
from learner.pages.page import Page
from learner.pages.series.learning import learn_series, read_series
from learner.pages.series.template import Series

TOWNS = ["Leeds", "York", "Bath", "Hull", "Derby", "Ely", "Ripon", "Wells", "Truro", "Luton"]


def page_of(main, n=0):
    return Page(
        "<div class=menu><span>Section</span><span>Homes</span><b>Today:</b> day " + str(n) + "</div>"
        f"<h1>Offer number {n} in town</h1><div id=main>{main}</div>"
        "<div><p>Call us</p><p><b>Phone:</b> 0800 111</p></div><footer><b>Served by:</b> web" + str(n) + "</footer>"
    )


def read_all(bodies):
    pages = [page_of(body, n) for n, body in enumerate(bodies)]
    series = learn_series(pages)
    return [series.read(page) for page in pages]


def each(row, around="{}", between=""):
    return lambda pairs: around.format(between.join(row.format(*pair) for pair in pairs.items()))


def across(name, value, around):
    return lambda pairs: around.format("".join(map(name.format, pairs)), "".join(map(value.format, pairs.values())))


LAYOUTS = {
    "th and td": each("<tr><th>{}<td>{}", "<table>{}</table>"),
    "plain cells": each("<tr><td>{}<td>{}", "<table>{}</table>"),
    "a cell for the colon": each("<tr><td>{}<td>:<td>{}", "<table>{}</table>"),
    "a spacer cell": each("<tr><td>{}:<td> <td>{}", "<table>{}</table>"),
    "all in bold": each("<tr><td><b>{}</b><td><b>{}</b>", "<table>{}</table>"),
    "one class for both": each("<li><span class=t>{}</span><span class=t>{}</span>", "<ul>{}</ul>"),
    "pairs side by side": each("<td>{}<td>{}", "<table><tr>{}</table>"),
    "definitions": each("<dt>{}<dd>{}", "<dl>{}</dl>"),
    "rows of two divs": each("<div><div>{}</div><div>{}</div></div>"),
    "rows of spans": each("<li><span>{}</span><span>{}</span>", "<ul>{}</ul>"),
    "a flat run of divs": each("<div>{}</div><div>{}</div>"),
    "classes": each("<div class=k>{}</div><div class=v>{}</div>"),
    "wrapped deep": each("<div><div><i></i><p>{}</p></div><div><p><span>{}</span></p></div></div>"),
    "headings": each("<div><h4>{}</h4><span>{}</span></div>"),
    "bold and a break": each("<b>{}</b> {}<br>"),
    "bold above": each("<p><strong>{}</strong><br>{}</p>"),
    "bold on one line": each("<b>{}:</b> {} "),
    "colon outside": each("<li><b>{}</b>: {}", "<ul>{}</ul>"),
    "bold value": each("<li>{} <b>{}</b>", "<ul>{}</ul>"),
    "one text each": each("<li>{}: {}", "<ul>{}</ul>"),
    "one text for all": each("{}: {}", "<p>{}</p>", " | "),
    "full-width colon": each("<p>{}：{}</p>"),
    "header row": across("<th>{}", "<td>{}", "<table><thead><tr>{}<tbody><tr>{}</table>"),
    "plain header row": across("<td>{}", "<td>{}", "<table><tr>{}<tr>{}</table>"),
    "rows of divs": across("<div>{}</div>", "<div>{}</div>", "<div>{}</div><div>{}</div>"),
    "grid": across("<div class=k>{}</div>", "<div class=v>{}</div>", "<div>{}{}</div>"),
}


def record(n):
    """With a constant value, an optional row, and a row that only one page has."""
    pairs = {"Town": TOWNS[n % 10], "Rooms": str(n + 2), "Price": f"£{n + 1},500", "Country": "England"}
    return pairs | ({"Garden": f"{n + 1}0 m²"} if n % 3 == 0 else {}) | ({"Mooring": "private"} if n == 4 else {})


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [3, 10])
def test_every_layout_gives_its_pairs_and_no_furniture(layout, count):
    records = [record(n) for n in range(count)]
    assert read_all(map(LAYOUTS[layout], records)) == records


@pytest.mark.parametrize("layout", ["th and td", "plain cells", "definitions", "colon outside", "one text each"])
def test_a_single_page_is_read_by_its_markup(layout):
    page = Page(LAYOUTS[layout](record(0)))
    assert learn_series([page]).read(page) == record(0)


@pytest.mark.parametrize("layout", ["plain cells", "definitions", "rows of spans", "classes", "colon outside"])
def test_an_empty_value_does_not_take_the_next_name(layout):
    records = [record(n) for n in range(10)]
    records[1]["Rooms"] = records[2]["Price"] = ""
    assert read_all(map(LAYOUTS[layout], records)) == [{k: v for k, v in r.items() if v} for r in records]


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("<dl><dt>Near<dd>{town}<dd>the sea</dl>", {"Near": "York, the sea"}),
        ("<h3>Near</h3><ul><li>{town}<li>the sea</ul>", {"Near": "York, the sea"}),
        ("<p>Near: <a href=a>{town}</a><a href=b>Rye</a></p>", {"Near": "York, Rye"}),
        ("<p>Opens: 1{n}:30</p>", {"Opens": "11:30"}),
        ("<p>Site: https://{town}.example/</p>", {"Site": "https://York.example/"}),
        ("<p><b>Range:</b> <span>{n}0</span> km</p>", {"Range": "10 km"}),
        ("<p><b>Town:</b> {town} <a href=m>Show on map</a></p>", {"Town": "York"}),
        ("<dl><dt>CO<sub>2</sub> output<dd>{n} g/m<sup>3</sup></dl>", {"CO2 output": "1 g/m3"}),
        ("<dl><dt>Rent <small>(weekly)</small> <i>?</i><dd>{n}</dl>", {"Rent (weekly)": "1"}),
        ("<ul><li><b>{n}</b> beds<li><b>{n}0</b> guests</ul>", {"beds": "1", "guests": "10"}),
        ("<ul><li>{n} beds<li>Floor {n}0</ul>", {"beds": "1", "Floor": "10"}),
        ("<ul><li>Range {n}0 km<li>Depot - {town}</ul>", {"Range": "10 km", "Depot": "York"}),
        ("<div><h4>Near:</h4> <a href=a>{town}</a>, <a href=b>Rye</a></div>", {"Near": "York, Rye"}),
        ("<b>At:</b><br>{n} High St<br>{town}<br><b>Age:</b><br>{n}", {"At": "1 High St York", "Age": "1"}),
        ("<ul><li><a href=#x><i>{n}</i> <span>Reviews</span></a></ul>", {}),
        ("<p>Free delivery</p><p>{town} is lovely</p><p>Ask us</p>", {}),
        ("<div><a href=/>Home</a> <a href=t>{town}</a></div>", {}),
        ("<h3>See also</h3><ul><li><a href=a>{town} flat</a><li><a href=b>{town} house</a></ul>", {}),
        ("<div><p><b>Price:</b> {n}0</p><p><b>Price:</b> {n}5</p></div>", {}),
        ("<table><tr><th>Day<th>Rate<tr><td>{n} May<td>{n}0<tr><td>{n} June<td>{n}5</table>", {}),
    ],
)
def test_what_is_a_value_and_what_is_no_attribute(body, wanted):
    assert read_all(body.format(n=n, town=town) for n, town in enumerate(TOWNS))[1] == wanted


@given(st.lists(st.sets(st.sampled_from(["Garden", "Garage", "Pool"])), min_size=3, max_size=8), st.data())
def test_any_mix_of_optional_rows_is_read(extras, data):
    layout = LAYOUTS[data.draw(st.sampled_from(["plain cells", "definitions", "rows of spans", "one text each"]))]
    records = [
        {"Town": TOWNS[n], **{name: f"{n}{len(name)}" for name in sorted(names)}, "Rooms": str(n)}
        for n, names in enumerate(extras)
    ]
    assert read_all(map(layout, records)) == records


TAGS = "table tr td th dl dt dd ul li b a h2 p div span sup br hr nav".split()
SOUP = st.lists(
    st.sampled_from(
        [*(f"<{end}{tag}>" for tag in TAGS for end in ("", "/")), *["Size", "Age:", ":", "7", " ", "a: b | c:"] * 5]
    ),
    max_size=40,
)


@given(SOUP, st.lists(SOUP, min_size=1, max_size=3))
def test_tag_soup_gives_only_filled_pairs(shared, own):
    for fields in read_all("".join(shared + parts).replace("7", str(n)) for n, parts in enumerate(own)):
        assert all(name and value for name, value in fields.items())


def test_templates_of_one_site_are_each_learned_however_late_they_come():
    bodies = [LAYOUTS["rows of spans"](record(n)) for n in range(30)]
    bodies += [LAYOUTS["plain header row"](record(n)) for n in range(30, 36)]
    documents = [Document(n, html=body, url=f"http://homes.example/{n}") for n, body in enumerate(bodies)]
    assert [fields for _, fields in read_series(documents)] == [record(n) for n in range(36)]


def test_a_stored_series_reads_a_new_page_with_a_new_row():
    layout = LAYOUTS["a flat run of divs"]
    stored = msgspec.json.encode(learn_series([page_of(layout(record(n)), n) for n in range(9)]))
    new = record(20) | {"Cellar": "dry"}
    assert msgspec.json.decode(stored, type=Series).read(page_of(layout(new))) == new
