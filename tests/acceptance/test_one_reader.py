"""Both spiders, `extract` and `reextract` give the same values for the same pages."""

import json
import re
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[2] / "crawler/samples"
ORDER = ["selector", "wrapper", "facts", "card", "transfer", "frames"]
DOMAINS = {"cars": "cars", "homes": "realestate", "jobs": "jobs"}
RELEASED = ["www.table.test", "www.gazette.test", "dealer.test", "linkless.test"]


def pages_of(host, released):
    if host.endswith(".example"):
        base = f"http://{host.replace('.example', '.test')}/"
        return {
            base + path.name.removeprefix("index.html"): path.read_text() for path in sorted((SAMPLES / host).iterdir())
        }
    pages = released.night(0)
    pages["http://linkless.test/"] = re.sub(r"</?a\b[^>]*>", "", pages["http://dealer.test/"])
    return {url: page for url, page in pages.items() if url.startswith(f"http://{host}/")}


def stored(workspace, domain, db):
    rows = workspace.rows(f"select * from {domain}", db)
    return sorted((row["url"], sorted((name, row[name]) for name in json.loads(row["evidence"]))) for row in rows)


def extracted(workspace, kb, pages):
    """A card and its page are a line each, and one row together."""
    lines = workspace.lines(
        "extract", kb, workspace.write("in.jsonl", [{"url": u, "id": u, "html": h} for u, h in pages.items()])
    )
    cards = {line["url"]: line for line in lines if line["url"] != line["id"]}
    rows = []
    for line in (line for line in lines if line["url"] == line["id"] or line["url"] not in pages):
        said = [
            (ORDER.index(e["source"]), n, each["fields"][n])
            for each in (line, cards.get(line["url"], line))
            for n, e in each["evidence"].items()
        ]
        best = {name: value for _, name, value in sorted(said, key=lambda entry: entry[0])[::-1]}
        rows.append((line["url"], sorted(best.items())))
    return sorted(rows)


@pytest.mark.parametrize("host", [*sorted(path.name for path in SAMPLES.glob("*.example")), *RELEASED])
def test_all_routes_agree(workspace, web, released, host):
    web.pages = pages_of(host, released)
    domain = next((domain for word, domain in DOMAINS.items() if word in host), "cars")
    kb, start = f"kb/{domain}", min(web.pages, key=len)
    wanted = extracted(workspace, kb, web.pages)
    assert len(wanted) >= 4 and all(len(values) >= 3 for _, values in wanted)
    workspace.crawl("text_ads", start, kb=kb)
    assert stored(workspace, domain, "framecrawl.db") == wanted
    assert "0 records now have other values" in workspace.run("reextract", kb).stderr
    workspace.crawl("tabular", start, kb=kb, extra=["-a", "db=tabular.db"])
    assert stored(workspace, domain, "tabular.db") == wanted


@pytest.mark.parametrize("spider", ["text_ads", "tabular"])
@pytest.mark.parametrize("refusal", ["missing", "forbidden", "walled"])
def test_an_ad_is_stored_from_its_card_and_completed_from_its_page(workspace, web, released, spider, refusal):
    whole = pages_of("dealer.test", released)
    wall = (403, {}, "<p>Checking your browser</p>")
    web.pages = {
        url: {"missing": 404, "walled": wall}.get(refusal, page) if "/ad/" in url else page
        for url, page in whole.items()
    }
    if refusal == "forbidden":
        web.pages["http://dealer.test/robots.txt"] = "User-agent: *\nDisallow: /ad/"
    camry = "select id, price, distance, style, air_conditioning from cars where model = 'Camry'"
    workspace.crawl(spider, "http://dealer.test/", status=refusal != "forbidden")
    (first,) = workspace.rows(camry)
    assert list(first.values())[1:] == [4000, 182000, None, None]
    web.pages = whole
    workspace.crawl(spider, "http://dealer.test/")
    assert [list(row.values()) for row in workspace.rows(camry)] == [[first["id"], 3500, 182000, "sedan", "yes"]]
    assert len(workspace.rows()) == 6 and not workspace.rows("select * from changes")


def test_a_new_field_is_read_from_the_stored_pages_without_a_crawl(workspace, web, released):
    web.pages = pages_of("dealer.test", released)
    workspace.crawl("text_ads", "http://dealer.test/")
    with (workspace.path / "kb/cars/domain.toml").open("a") as file:
        file.write('\n[fields.stock]\ntype = "text"\n')
    workspace.run("reextract", "kb/cars")
    assert workspace.rows("select stock from cars where model = 'Camry'") == [{"stock": "camry61"}]
