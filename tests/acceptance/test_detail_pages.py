import tomllib

import pytest

CITIES = ["Lisbon", "Porto", "Faro", "Braga", "Evora", "Sintra"]


def name_of(n):
    return f"Hotel {'Aurora Belmar Cedro Duna Estrela Farol Girassol'.split()[n % 7]} {'ABCDEFGHIJ'[n // 7]}"


def chrome(main):
    menu = "<nav><a href='/'>Home</a> <a href='/about'>About</a></nav>"
    return f"<html><body>{menu}<main>{main}</main><footer><b>Phone:</b> 0800 111</footer></body></html>"


def detail(n):
    rows = {"Location": CITIES[n % 6], "Rooms": 20 + n, "Currency": "Euro"}
    if n % 3 == 0:
        rows["Travel from Airport"] = f"{10 + n} min"
    facts = "".join(f"<div class=row><div>{name}</div><div>{value}</div></div>" for name, value in rows.items())
    return chrome(f"<h1>{name_of(n)}</h1><div class=facts>{facts}</div>")


def card(n, price=None, linked=True):
    title = f"<a href='/hotel/{n}'>{name_of(n)}</a>" if linked else name_of(n)
    return f"<div class=card><h2>{title}</h2><span class=price>€{price or 80 + n}</span></div>"


def hotels(numbers):
    return {"/": chrome(f"<div>{''.join(map(card, numbers))}</div>")} | {f"/hotel/{n}": detail(n) for n in numbers}


def crawl(workspace, site, **options):
    workspace.crawl("tabular", site.url, kb="kb/hotels", **options)
    return {row["url"].rpartition("/")[2]: row for row in workspace.rows("select * from hotels")}


def facts(row):
    return [row[name] for name in ("title", "price", "location", "rooms", "travel_from_airport")]


def test_a_new_domain_gets_its_fields_and_its_rows_from_one_url(workspace, serve):
    site = serve(hotels(range(50)))
    site.pages["/"] = site.pages["/"].replace(card(1), card(1, linked=False))
    rows = crawl(workspace, site)
    domain = tomllib.loads((workspace.path / "kb/hotels/domain.toml").read_text())
    assert set(domain["fields"]) == {"title", "price", "location", "rooms", "currency", "travel_from_airport"}
    assert domain["sites"] == [{"url": site.url, "kind": "tabular"}]
    assert len(rows) == 50
    assert facts(rows["0"]) == ["Hotel Aurora A", 80, "Lisbon", 20, 10]
    assert facts(rows["49"]) == ["Hotel Aurora H", 129, "Porto", 69, None]
    assert facts(rows[""]) == ["Hotel Belmar A", 81, None, None, None]


def test_a_crawl_that_reads_one_page_goes_by_the_remembered_template(workspace, serve):
    site = serve(hotels(range(9)))
    crawl(workspace, site)
    site.pages.update({f"/hotel/{n}": 404 for n in range(9)})
    site.pages.update({"/": hotels([*range(9), 12])["/"], "/hotel/12": detail(12)})
    workspace.crawl("tabular", kb="kb/hotels", status=1)
    rows = workspace.rows("select * from hotels where url like '%/12'")
    assert [facts(row) for row in rows] == [["Hotel Farol B", 92, "Lisbon", 32, 22]]


@pytest.mark.parametrize(
    ("page", "status"), [(403, 1), (chrome("<p>Back in a minute</p>"), 0)], ids=["error", "notice"]
)
def test_a_failed_detail_page_changes_nothing(workspace, serve, page, status):
    site = serve(hotels(range(9)))
    before = crawl(workspace, site)
    site.pages["/hotel/3"] = page
    site.pages["/"] = site.pages["/"].replace(card(4), card(4, price=70))
    after = crawl(workspace, site, status=status)
    assert facts(after["3"]) == facts(before["3"]) == ["Hotel Duna A", 83, "Braga", 23, 13]
    assert after["3"]["gone_at"] is None
    changes = workspace.rows("select record_id, field from changes")
    assert changes == [{"record_id": after["4"]["id"], "field": "price"}]


def test_a_new_card_whose_page_does_not_exist_is_stored_all_the_same(workspace, serve):
    rows = crawl(workspace, serve({"/": hotels(range(6))["/"]}), status=1)
    assert {number: row["price"] for number, row in rows.items()} == {str(n): 80 + n for n in range(6)}


def test_a_table_row_is_followed_only_for_a_field_that_it_lacks(workspace, serve):
    workspace.write("kb/hotels/domain.toml", '[fields.hotel]\ntype = "text"\n[fields.rooms]\ntype = "number"\n')
    rooms = {n: "" if n == 2 else 20 + n for n in range(5)}
    body = "".join(f"<tr><td><a href='/hotel/{n}'>{name_of(n)}</a><td>{rooms[n]}" for n in rooms)
    pages = {f"/hotel/{n}": chrome(f"<dl><dt>Rooms<dd>{20 + n}<dt>Floors<dd>2</dl>") for n in rooms}
    site = serve(pages | {"/": chrome(f"<table><tr><th>Hotel<th>Rooms{body}</table>")})
    rows = crawl(workspace, site)
    assert [path for path in site.requests if path.startswith("/hotel")] == ["/hotel/2"]
    assert [rows[str(n)]["rooms"] for n in rooms] == [20, 21, 22, 23, 24]


def test_a_plain_table_starts_a_domain_too(workspace, serve):
    body = "".join(f"<tr><td>{name_of(n)}<td>{20 + n}" for n in range(4))
    crawl(workspace, serve({"/": chrome(f"<table><tr><th>Hotel<th>Rooms{body}</table>")}))
    stored = workspace.rows("select hotel, rooms from hotels order by rooms")
    assert stored == [{"hotel": name_of(n), "rooms": 20 + n} for n in range(4)]


def test_the_series_command_reads_a_folder_and_names_what_is_no_page(workspace):
    for n in range(4):
        workspace.write(f"saved/{n}.html", detail(n))
    workspace.write("saved/notes.txt", "to do")
    done = workspace.run("series", "saved", status=1)
    assert "saved/notes.txt: not a web page" in done.stderr
    assert done.stdout.splitlines()[1] == (
        '{"id":"saved/1.html","fields":{"Location":"Porto","Rooms":"21","Currency":"Euro"}}'
    )
