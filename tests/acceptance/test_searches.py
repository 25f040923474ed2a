"""Start URLs that share ads, change, or run at once."""

import subprocess
import threading

CARS = ["2004 Toyota Camry", "2011 Honda Jazz", "2008 Ford Focus", "2013 Kia Rio"]
PRICES = "select price from cars where gone_at is null order by price"


def cards(prices):
    card = "<div class=card><h3><a href=/ad/{}>{}</a></h3><b class=price>${:,}</b></div>"
    return f"<h1>Cars</h1><div>{''.join(card.format(n, CARS[n], price) for n, price in prices.items())}</div>"


def pages():
    return {
        f"/ad/{n}": f"<h1>{car}</h1><p>Lot {n} is tidy, and {car} suits a family well.</p>"
        for n, car in enumerate(CARS)
    }


def declare(workspace, *sites):
    path = workspace.path / "kb/cars/domain.toml"
    path.write_text(path.read_text().partition("[[sites]]")[0] + "".join(f'[[sites]]\nurl = "{s}"\n' for s in sites))


def prices(workspace):
    return [row["price"] for row in workspace.rows(PRICES)]


def test_one_link_in_two_searches_keeps_the_price_of_one(workspace, serve):
    site = serve(pages() | {"/sale": cards({0: 3500, 1: 7200, 2: 2900}), "/rent": cards({0: 350, 1: 720, 3: 540})})
    for starts in (["sale"], ["rent", "sale"], ["rent"], ["sale"], ["rent"]):
        workspace.crawl("text_ads", *(site.url + start for start in starts))
    assert prices(workspace) == [540, 2900, 3500, 7200]
    assert not workspace.rows("select * from changes")


def test_the_ads_of_an_edited_or_removed_start_url_are_settled(workspace, serve):
    site = serve(pages() | {"/?all": cards({0: 3500, 1: 7200, 2: 2900}), "/?old": cards({0: 3400, 2: 2900, 3: 900})})
    other = serve(pages() | {"/": cards({0: 11_000, 1: 12_000, 2: 13_000})})
    declare(workspace, site.url + "?all", other.url)
    workspace.crawl("text_ads")
    declare(workspace, site.url + "?old")
    workspace.crawl("text_ads")
    assert prices(workspace) == [900, 2900, 3400]
    assert len(workspace.rows()) == 7
    assert [(change["old"], change["new"]) for change in workspace.rows("select * from changes")] == [(3500, 3400)]


def test_a_search_that_was_only_started_by_hand_has_its_pages_asked(workspace, serve):
    site = serve(pages() | {"/?a": cards({0: 3500, 1: 7200, 2: 2900}), "/?b": cards({0: 3500, 3: 900})})
    workspace.crawl("text_ads", site.url + "?a")
    site.pages["/ad/1"] = 404
    for _ in range(2):
        workspace.crawl("text_ads", site.url + "?b")
    assert [row["make"] for row in workspace.rows("select * from cars where gone_at is not null")] == ["Honda"]


def test_an_ad_that_was_stored_under_two_links_is_not_gone_when_they_prove_to_be_one(workspace, serve):
    card, site = "<div class=card><h3><a href=/ad/{}?t={}>{}</a></h3><b class=price>${:,}</b></div>", serve({})
    for night in range(4):
        shown = [(n, f"{night + 1}000{place}") for place, n in enumerate([2, 0, 1, 2, 3])]
        listing = "".join(card.format(n, token, CARS[n], 3000 + n - 100 * (night == 3)) for n, token in shown)
        site.pages = {f"/ad/{n}?t={token}": pages()[f"/ad/{n}"] for n, token in shown} | {"/": listing}
        workspace.crawl("text_ads", site.url)
        assert not workspace.rows("select * from cars where gone_at is not null")
    assert set(prices(workspace)) == set(range(2900, 2904))


def test_of_two_overlapping_runs_the_later_reading_stands(workspace, serve):
    site = serve(pages() | {"/": cards({0: 3500, 1: 7200, 2: 2900})})
    workspace.crawl("text_ads", site.url)
    asked, overtaken = threading.Event(), threading.Event()
    site.pages["/"] = lambda _: asked.set() or (overtaken.wait(100) and cards({0: 3500, 1: 7200, 2: 2900}))
    site.pages |= dict.fromkeys(pages(), 404)
    options = ["-a", "kb=kb/cars", "-a", f"start={site.url}", "-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
    with subprocess.Popen(workspace.command("crawl", "text_ads", *options), cwd=workspace.path) as slow:
        assert asked.wait(100)
        site.pages |= pages() | {"/": cards({0: 3100, 1: 7200, 2: 2900})}
        workspace.crawl("text_ads", site.url)
        overtaken.set()
    assert slow.returncode == 0
    assert prices(workspace) == [2900, 3100, 7200]
    assert [change["new"] for change in workspace.rows("select * from changes")] == [3100]


def test_a_table_teaches_what_it_lists_and_only_when_that_is_new(workspace, serve):
    def table(*models):
        return "<table><tr><th>Make<th>Model<th>Price" + "".join(f"<tr><td>Tarvo<td>{m}<td>$9,000" for m in models)

    site, taught = serve({"/": table("Brisa", "Marlo", "Junk")}), workspace.path / "kb/cars/taught/examples.jsonl"
    assert ["rows taught" in workspace.crawl("tabular", site.url).stderr for _ in range(2)] == [True, False]
    site.pages["/"] = table("Brisa", "Marlo", "Senda")
    for _ in range(2):
        workspace.crawl("tabular", site.url)
    assert len(taught.read_text().splitlines()) == 3 and "Junk" not in taught.read_text()
    with (workspace.path / "kb/cars/domain.toml").open("a") as domain:
        domain.write('\n[fields.trim]\ntype = "text"\n')
    assert "rows taught" in workspace.crawl("tabular", site.url).stderr


def test_a_search_that_dwindles_to_one_result_and_to_none_is_healthy(workspace, serve):
    site = serve({})
    for listed in ({0: 3500, 1: 7200, 2: 2900}, {1: 7200}, {}):
        site.pages = {f"/ad/{n}": pages()[f"/ad/{n}"] for n in listed} | {"/": cards(listed)}
        assert workspace.crawl("text_ads", site.url, extra=["-L", "WARNING"]).stderr == ""
        assert prices(workspace) == sorted(listed.values())
