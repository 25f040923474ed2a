import csv
import json

import pytest

ADS = ["2004 Toyota Camry, auto, $3500", "2011 Honda Jazz manual, 96,000 kms, $7,200", "=1+1 2008 Ford Focus, $2,900"]


def page(body):
    menu = '<a href="/">Home</a> | <a href="/post">Post an ad for $15</a>'
    return f"<html><body><div>{menu}</div><div class=main>{body}</div><div id=f>Since 1998.</div></body></html>"


def table(*rows):
    return "<table><tr><th>Brand<th>Model<th>Price" + "".join("<tr><td>" + "<td>".join(r) for r in rows) + "</table>"


def board(ads):
    pages = {f"/ad/{n}": page(f"<h2>{ad[:9]}</h2><p>{ad[9:]}</p>") for n, ad in enumerate(ads)}
    return pages | {"/": page("<ul>" + "".join(f'<li><a href="{url}">See this car</a>' for url in pages) + "</ul>")}


def test_the_sample_sites_work_and_go_at_the_first_real_crawl(workspace, serve):
    assert "sample sites" in workspace.run("crawl", "tabular_cars").stderr
    summary = workspace.crawl("text_ads").stderr
    assert "gazette-cars.example: 2 pages, 6 records; make " in summary
    assert len(workspace.rows()) == 20
    site = serve({"/": page(table(["Kia", "Rio", "$5,000"], ["Kia", "Soul", "$6,000"]))})
    workspace.crawl("tabular_cars", site.url)
    assert sorted(row["model"] for row in workspace.rows()) == ["Rio", "Soul"]
    assert len((workspace.path / "kb/cars/taught/examples.jsonl").read_text().splitlines()) == 2


def test_the_real_estate_samples(workspace):
    workspace.crawl("tabular_realestate", kb="kb/realestate")
    workspace.crawl("text_ads", kb="kb/realestate")
    (row,) = workspace.rows("select * from realestate where text like 'Three%'")
    columns = ("suburb", "size", "type", "price", "price_currency", "price_period")
    assert [row[column] for column in columns] == ["Northcote", 3, "house", 760, "$", "week"]


def test_a_tabular_crawl_follows_the_pager_and_teaches_the_text_crawl(workspace, serve):
    rows = [["Tarvo", "Brisa", "$9,500"], ["Tarvo", "Brisa", "$9,600"], ["Tarvo", "Marlo", "-"]]
    stock = serve({"/": page(table(*rows[:2]) + '<a href="/2">Next</a>'), "/2": page(table(rows[2]))})
    for _ in range(2):
        workspace.crawl("tabular", stock.url)
    assert [row["price"] for row in workspace.rows("select price from cars order by price")] == [None, 9500, 9600]
    workspace.crawl("text_ads", serve({"/": page(f"<hr>2014 Tarvo Marlo, $4,000<hr>{ADS[0]}<hr>")}).url)
    (row,) = workspace.rows("select * from cars where year = 2014")
    assert (row["make"], row["model"], row["source"]) == ("Tarvo", "Marlo", "text")
    assert row["text"][slice(*json.loads(row["evidence"])["price"]["span"])] == "$4,000"


@pytest.mark.parametrize(
    "pages",
    [
        {"/": page("<hr>" + "<hr>".join(ADS) + "<hr>")},
        {"/": page("<br>".join(ADS))},
        {"/": page("<br><br>".join(ad.replace(", ", ",<br>") for ad in ADS))},
        {"/": page("".join(f"<p>{ad}</p>" for ad in ADS))},
        board(ADS),
    ],
    ids=["rules", "breaks", "double breaks", "paragraphs", "detail pages"],
)
def test_each_ad_is_stored_once_without_furniture(workspace, serve, pages):
    site = serve(pages)
    for _ in range(2):
        workspace.crawl("text_ads", site.url)
    rows = workspace.rows("select * from cars order by price")
    assert [row["price"] for row in rows] == [2900, 3500, 7200]
    assert {"".join(row["text"].split()) for row in rows} == {"".join(ad.split()) for ad in ADS}
    assert not (workspace.path / "kb/cars/learned").exists()


def test_feeds(workspace, serve):
    site = serve({"/": page("<hr>".join(ADS))})
    workspace.crawl("text_ads", site.url, extra=["-O", "out.csv", "-O", "out.jsonl"])
    rows = {row["price"]: row for row in csv.DictReader((workspace.path / "out.csv").read_text().splitlines())}
    assert rows["3500"]["make"] == "Toyota"
    assert rows["2900"]["text"].startswith("'=1+1")
    lines = map(json.loads, (workspace.path / "out.jsonl").read_text().splitlines())
    assert sorted(line["year"] for line in lines) == [2004, 2008, 2011]


def test_the_crawl_stays_on_its_site_and_obeys_robots(workspace, serve):
    other, pages = serve({}), board(ADS)
    pages |= {"/robots.txt": "User-agent: *\nDisallow: /ad/1", "/ad/2": (302, {"Location": other.url}, "")}
    site = serve(pages)
    errors = workspace.crawl("text_ads", site.url, status=1).stderr
    assert "robots.txt" in errors and "off the site" in errors
    assert "/ad/1" not in site.requests
    assert not other.requests


def test_failures_end_in_one_line(workspace, serve):
    site = serve({})
    site.stop()
    for options, cause in [
        ({"kb": "kb/nothing"}, "no knowledge base at kb/nothing"),
        ({"extra": ["-a", "db=no/such/folder.db"]}, "cannot write the database"),
        ({}, "unreachable"),
    ]:
        (line,) = workspace.crawl("text_ads", site.url, status=1, **options).stderr.splitlines()
        assert cause in line


def test_a_start_url_is_a_listing_though_its_address_is_built_like_its_ads(workspace, serve):
    about = "<p>We have sold cars from this yard for three generations, and stand behind each of them.</p>" * 3
    cards = "".join(f'<li><a href="/s/765432{n}">{ad}</a><p>In stock</p><i>Lot {n}</i>' for n, ad in enumerate(ADS * 2))
    pages = {f"/s/765432{n}": page(f"<h1>{ad}</h1>") for n, ad in enumerate(ADS * 2)}
    site = serve(pages | {"/s/1234567": page(f"<h1>Our yard</h1>{about}<ul>{cards}</ul>")})
    workspace.crawl("text_ads", site.url.rstrip("/") + "/s/1234567")
    assert sorted(row["price"] for row in workspace.rows()) == [2900, 2900, 3500, 3500, 7200, 7200]
