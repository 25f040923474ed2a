import csv
import re
import sqlite3
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

import pytest
from parsel import Selector

from crawler.review.app import create_app
from crawler.review.history import step_plot
from crawler.review.pictures import address_of
from crawler.store.timeline import Stage

expect = pytest.importorskip("playwright.sync_api").expect
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1280, "height": 800}
CARS = {
    "camry": "2004 Toyota Camry, automatic, 181,234 km, $3,500",
    "hilux": "2012 Toyota Hilux, manual, 150,321 km, $7,500",
    "prado": "2016 Toyota Prado, automatic, 90,321 km, $31,000",
    "yaris": "2010 Toyota Yaris, CVT, 88,123 km, $5,200",
    "jazz": "2011 Honda Jazz, automatic, 96,412 km, $7,200",
}


def change(workspace, sql, *parameters):
    with closing(sqlite3.connect(workspace.path / "framecrawl.db")) as connection, connection:
        connection.execute(sql, parameters)


def table(cars):
    rows = "".join(f'<tr><td><a href="/{m}">{m}</a><td>{year}<td>${price}' for m, (year, price) in cars.items())
    own = {f"/{m}": f"<h1>{m} {year}</h1><p>A tidy {year} {m}, for ${price}." for m, (year, price) in cars.items()}
    return {"/": f"<table><tr><th>Make<th>Year<th>Price{rows}</table>", **own}


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_buyer_lists_the_automatic_toyotas_under_8000_and_watches_them(
    workspace, store_ads, start_review, tab, screen
):
    store_ads(CARS)
    tab.set_viewport_size(screen)
    tab.goto(start_review("kb/cars"))
    expect(tab.locator("#count")).to_have_text("5 ads")
    if screen is PHONE:
        tab.get_by_text("Filters", exact=True).click()
    for choice, count in (("Toyota", "4 ads"), ("automatic", "3 ads")):
        tab.get_by_role("checkbox", name=choice).click()
        if screen is DESKTOP:
            expect(tab.locator("#count")).to_have_text(count)
            tab.wait_for_load_state()
    tab.get_by_label("Price to").fill("8,000")
    with tab.expect_navigation():
        tab.get_by_role("button", name="Apply").click()
    with tab.expect_navigation():
        tab.get_by_label("Order").select_option("-price")
    expect(tab.locator(".title")).to_have_text([CARS["yaris"], CARS["camry"]])
    (text,) = parse_qs(urlsplit(tab.url).query)["q"]
    assert re.fullmatch(r"price<=8,000\S* make=Toyota transmission=automatic", text)
    assert tab.evaluate("document.documentElement.scrollWidth") <= screen["width"]
    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV").click()
    exported = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [row["price"] for row in exported] == ["5200", "3500"]

    tab.get_by_role("link", name="Watch this search").click()
    tab.get_by_label("Name").fill("first car")
    tab.get_by_label("Notify").fill("json://127.0.0.1/s3cr3t")
    tab.get_by_role("button", name="Save the watch").click()
    expect(tab.locator("#watches")).to_contain_text("2 ads now")
    assert "s3cr3t" not in tab.content()
    assert [line["filter"] for line in workspace.lines("watch")] == [text]
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Remove").click()
    expect(tab.locator("#watches")).to_have_count(0)


def test_a_site_is_added_and_removed_on_the_page(workspace, serve, start_review, tab):
    site = serve(table({"Kia": (2011, 7500), "Audi": (2012, 9000)}))
    tab.goto(start_review("kb/cars"))
    tab.get_by_label("The address").fill(site.url + "missing")
    tab.get_by_role("button", name="Try and add").click()
    expect(tab.get_by_role("alert")).to_contain_text("HTTP 404")
    tab.get_by_label("The address").fill(site.url)
    tab.get_by_role("button", name="Try and add").click()
    expect(tab.locator("#tried li")).to_have_count(2)
    expect(tab.locator("#tried li", has_text="Kia")).to_contain_text("7,500")
    expect(tab.locator("#sites li")).to_contain_text([site.url])
    tab.once("dialog", lambda dialog: dialog.accept())
    tab.get_by_role("button", name="Remove").click()
    expect(tab.locator("#sites")).to_have_text("No sites yet.")


def test_overview_shows_health_and_history_on_a_phone(workspace, serve, start_review, browser):
    cars = {make: (2010 + n, 9000 + n) for n, make in enumerate(["Audi", "Kia", "Ford", "Fiat", "Saab", "Opel"])}
    site, broken = serve(table(cars)), serve({"/": 403})
    workspace.crawl("text_ads", site.url)
    del cars["Saab"], site.pages["/Saab"]
    site.pages.update(table(cars | {"Kia": (2011, 7500), "Seat": (2018, 9900)}))
    workspace.crawl("text_ads", site.url, broken.url, status=1)
    with browser.new_context(viewport=PHONE, has_touch=True) as context:
        tab = context.new_page()
        tab.goto(start_review() + "cars/overview")
        expect(tab.locator(".tiles b")).to_have_text(["6", "1", "1", "1"])
        expect(tab.locator("#sites tr", has_text=broken.url[7:-1])).to_contain_text("403")
        expect(tab.locator("#sites tr", has_text=site.url[7:-1]).locator("rect")).to_have_count(2)
        for opener, shown in ((".menu summary", ".menu div"), ("#show-keys", "#keys")):
            tab.locator(opener).tap()
            expect(tab.locator(shown)).to_be_visible()
            tab.touchscreen.tap(4, 700)
            expect(tab.locator(shown)).to_be_hidden()
        tab.locator("#cheaper").tap()
        expect(tab.locator("#ads tbody tr")).to_contain_text(re.compile(r"9,001 .*7,500.*just now", re.S))
        assert tab.locator(".clip").bounding_box()["width"] > 300
        tab.locator(".clip a").tap()
        expect(tab.locator(".plot .price")).to_contain_text(["9,001", "7,500"])
        expect(tab.locator("#changes td").nth(3)).to_contain_text("7,500")
        boxes = [label.bounding_box() for label in tab.locator(".plot text").all()]
        assert all(box["height"] > 11 and 0 < box["x"] < PHONE["width"] - box["width"] for box in boxes)


def test_pictures_load_over_https_with_no_referrer_until_they_are_hidden(workspace, store_ads, start_review, tab):
    store_ads(CARS)
    change(workspace, "update cars set image = 'http://img.test/a.png' where id = 'jazz'")
    change(workspace, "update cars set image = 'https://localhost/a.png' where id = 'camry'")
    asked = []
    tab.route("https://**/*", lambda route: (asked.append(route.request), route.abort()))
    with tab.expect_event("requestfailed"):
        tab.goto(start_review("kb/cars"))
    with tab.expect_navigation():
        tab.get_by_role("button", name="Hide pictures").click()
    expect(tab.get_by_role("button", name="Show pictures")).to_be_visible()
    assert [(request.url, request.headers.get("referer", "")) for request in asked] == [("https://img.test/a.png", "")]


@pytest.mark.parametrize(
    "host",
    [
        "127.0.0.1",
        "0x7f.1",
        "2130706433",
        "[::1]",
        "nas",
        "nas.local",
        "a.localhost",
        "a.test:8443",
        "a.test\\@nas",
        "a;b.test",
    ],
)
def test_no_picture_comes_from_what_may_be_a_local_address(host):
    assert address_of({"image": f"https://{host}/a.png"}) is None


def test_twins_are_folded_and_a_gone_one_says_so(workspace, store_ads, client):
    store_ads(CARS)
    store_ads({"twin": CARS["jazz"].replace("7,200", "6,900")}, site="b.test")
    for pair in (("jazz", "twin"), ("twin", "jazz")):
        change(workspace, "insert into links values ('cars', ?, ?, 'same numbers')", *pair)

    def shown(query):
        (ad,) = Selector(client.get(f"/cars/?{query}").text).css("#ads li")
        return ad.css(".title::text").get()[-5:], " ".join(ad.css(".twin").xpath("string()").get().split())

    assert shown("q=honda&sort=price")[0] == "6,900"
    assert shown("q=honda price>7000")[0] == "7,200"
    change(workspace, "update cars set gone_at = first_seen where id = 'twin'")
    assert re.fullmatch(r"Also on b.test .*6,900 gone just now", shown("q=honda")[1])


def test_the_controls_give_back_the_filter_that_they_show(store_ads, client):
    store_ads(CARS)
    text = 'price<8000 make=Toyota,Honda model="land cruiser" year>=2005 distance<=90000mi -towbar year!=2007'
    form = Selector(client.get("/cars/", query_string={"q": text}).text).css("#controls form")
    inputs = form.css("input:not([type=checkbox]), input[checked]")
    sent = client.get(form.attrib["action"], query_string=[(i.attrib["name"], i.attrib["value"]) for i in inputs])
    assert parse_qs(urlsplit(sent.location).query)["q"] == [text]


def test_browse_is_paged_without_loss_and_names_a_mistake(store_ads, client):
    store_ads({f"ad{n}": f"Kia Rio number{n}" for n in range(60)})
    first = Selector(client.get("/cars/?q=KIA").text)
    second = Selector(client.get(first.css("[data-key=n]::attr(href)").get()).text)
    assert len({text for page in (first, second) for text in page.css(".title::text").getall()}) == 60
    assert not second.css("[data-key=n]")
    assert "did you mean price?" in client.get("/cars/?q=prise<1").text


def test_a_stopped_cron_and_sample_data_show(workspace, client):
    workspace.crawl("text_ads")
    assert "These ads are samples" in client.get("/cars/").text
    change(workspace, "update runs set site = 'a.test', started_at = '2020-01-01T00:00:00.000+00:00'")
    page = client.get("/cars/overview").text
    assert ">stale<" in page
    assert "healthy" not in page
    assert all(line["stale"] for line in workspace.lines("status") if line["kind"] == "run")


def test_frames_come_with_examples_and_a_trial(client):
    page = Selector(client.post("/cars/frames", data={"ad": "04 Camry, was $3,900, now 3500 obo"}).text)
    assert {"Camry", "2004", "3500"} <= set(page.css("#tried dd::text").getall())
    assert "chevy" in page.css(".example::text").getall()


def test_a_fields_cues_are_its_heaviest_words_on_each_side(workspace):
    kb = workspace.path / "kb/cars"
    for path in (kb / "base/weights").iterdir():
        path.write_text("")
    cues = [
        "left asking 0.5",
        "before asking 0.5",
        "left only 2",
        "left faint 0.3",
        "before deposit -3",
        "right off -1",
    ]
    (kb / "base/weights/ads.tsv").write_text("".join(f"price {cue}\n".replace(" ", "\t") for cue in cues))
    page = Selector(create_app([kb], workspace.path / "framecrawl.db").test_client().get("/cars/frames").text)
    assert page.css(".cues .good::text").getall() == ["only", "asking"]
    assert page.css(".cues .bad::text").getall() == ["deposit", "off"]


def test_the_plot_labels_each_price_since_the_period_changed():
    weekly, monthly = ({"currency": "£", "period": period} for period in ("week", "month"))
    history = [Stage("1", 500, weekly), Stage("2", 2400, monthly), Stage("3", None, {}), Stage("4", 2200, monthly)]
    plot = step_plot(history)
    assert [level.label for level in plot.levels] == ["£2,400", "not stated", "£2,200"]
    assert plot.levels[0].y < plot.levels[2].y
    assert plot.period == "month"
