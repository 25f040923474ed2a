import json

LISTING = "<ul>{}</ul><a href='?page=2'>Weiter</a>".format(
    "".join(f"<li><a href=/ad/{n}>Ford Focus {n}</a> <span class=price>{n}.500 €</span>" for n in (1, 2))
)


def test_a_line_a_page_and_a_bad_page_stops_no_other(workspace):
    pages = [
        {"id": "deep", "html": "<div>" * 3000 + "x" + "</div>" * 3000},
        {"id": "ad", "text": "no page"},
        {"id": "list", "url": "http://cars.example/", "html": LISTING},
        {"id": "none", "html": "<p>Hello</p>"},
    ]
    done = workspace.run("records", workspace.write("pages.jsonl", pages), status=1)
    assert "deep: " in done.stderr
    assert "2,048 levels" in done.stderr
    assert "ad: not a web page" in done.stderr
    records = [
        {"link": f"http://cars.example/ad/{n}", "values": {"title": f"Ford Focus {n}", "price": f"{n}.500 €"}}
        for n in (1, 2)
    ]
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"id": "list", "next": "http://cars.example/?page=2", "records": records},
        {"id": "none", "next": None, "records": []},
    ]
