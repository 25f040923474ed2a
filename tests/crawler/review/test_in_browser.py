"""The three flows, in real Chromium against the real command."""

import pytest

from learner.kb.folder import KnowledgeBase

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect

ONTOLOGY = """
@prefix : <http://lab.test/terms#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Person a owl:Class . :Project a owl:Class .
:Researcher a owl:Class ; rdfs:subClassOf :Person .
:worksOn a owl:ObjectProperty ; rdfs:domain :Researcher ; rdfs:range :Project .
"""
TEAM = """<h1>Projects</h1><ul>
<li><h3>Tidal Maps</h3><p>Ada Quill, Bo Marsh and Cy Reed</p>
<li><h3>Slow Glass</h3><p>Di Frost, Ed Vale</p>
<li><h3>Paper Moon</h3><p>Flo Hart</p></ul>"""


def stock(*cars, advert=""):
    cards = "".join(f'<div class="car"><h3>{name}</h3><p><i>{n}1</i> <b>{n}2,500</b></p></div>' for n, name in cars)
    return f'<h1>🚗 Stock</h1><div id="stock">{cards}{advert}</div>'


def lit(tab, layer):
    """The texts that are painted in the marked page."""
    script = "name => [...document.querySelector('iframe').contentWindow.CSS.highlights.get(name)].map(String)"
    return tab.evaluate(script, layer)


def select(tab, words):
    tab.evaluate(
        """words => {
            const walker = document.createTreeWalker(document.querySelector('.ad'), NodeFilter.SHOW_TEXT);
            let last;
            while (walker.nextNode()) if (walker.currentNode.data.includes(words)) last = walker.currentNode;
            const at = last.data.lastIndexOf(words);
            getSelection().setBaseAndExtent(last, at, last, at + words.length);
        }""",
        words,
    )


@pytest.mark.usefixtures("small_kb")
def test_review_by_keyboard_corrects_teaches_and_relearns(workspace, store_ads, start_review, tab):
    unsure = "🚗🚗 Zorblat wanted gone. Trailer 900 extra.\r\nThe Zorblat itself is 7350 to you"
    store_ads({"sure": "2016 Toyota Corolla hatchback, automatic, $15,490", "unsure": unsure})
    tab.goto(start_review("kb/cars"))
    tab.keyboard.press("r")
    expect(tab.locator(".ad")).to_contain_text("Zorblat")
    tab.wait_for_load_state()

    select(tab, "Zorblat")
    tab.keyboard.press("2")
    expect(tab.get_by_label("model", exact=True)).to_have_value("Zorblat")
    tab.keyboard.press("4")
    tab.keyboard.type("cheap")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_have_text("“cheap” is not one number.")
    tab.get_by_label("price", exact=True).fill("7350")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")

    expect(tab.locator("mark[data-field=price]")).to_have_text("$15,490")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("Nothing left to review")
    sql = "select model, price, evidence ->> '$.model.span[0]' as start from cars where id = 'unsure'"
    assert workspace.rows(sql) == [{"model": "Zorblat", "price": 7350, "start": unsure.rindex("Zorblat")}]

    tab.keyboard.press("Shift+L")
    expect(tab.locator("h1")).to_have_text("Relearned")
    expect(tab.locator("main")).to_contain_text("2-fold cross-validation")
    assert 0 < float(tab.locator("#after").inner_text()) < 100
    assert workspace.rows("select model, price from cars where id = 'unsure'") == [{"model": "Zorblat", "price": 7350}]
    assert KnowledgeBase(workspace.path / "kb/cars").taught()["unsure"].fields["price"] == 7350


@pytest.mark.usefixtures("small_kb")
def test_overview_shows_health_history_search_and_frames(workspace, serve, start_review, tab):
    def listing(cars):
        rows = "".join(f'<tr><td><a href="/{m}">{m}</a><td>{year}<td>${price}' for m, (year, price) in cars.items())
        return f"<table><tr><th>Make<th>Year<th>Price{rows}</table>"

    cars = {make: (2010 + n, 9000 + n) for n, make in enumerate(["Audi", "Kia", "Ford", "Fiat", "Saab", "Opel"])}
    details = {f"/{make}": "<p>Ask at the desk.</p>" for make in cars}
    site, broken = serve({"/": listing(cars), **details}), serve({"/": 403})
    workspace.crawl("tabular", site.url)
    del cars["Saab"]
    site.pages["/"] = listing(cars | {"Kia": (2011, 7500)})
    workspace.crawl("tabular", site.url, broken.url, status=1)

    tab.goto(start_review())
    expect(tab.locator(".tiles b")).to_have_text(["5", "6", "1", "1"])
    expect(tab.locator("#sites tr", has_text=broken.url[7:-1])).to_contain_text("403")
    expect(tab.locator("#sites tr", has_text=site.url[7:-1]).locator("rect")).to_have_count(2)
    expect(tab.locator(".coverage td").nth(1)).to_contain_text("100%")

    tab.locator("#cheaper").click()
    expect(tab.locator("#ads tbody tr")).to_contain_text("$9,001 $7,500")
    tab.locator("#ads a").click()
    first, second = (float(point.get_attribute("cy")) for point in tab.locator(".plot circle").all())
    assert second > first

    tab.wait_for_load_state()
    tab.keyboard.press("/")
    tab.keyboard.type("saab")
    with tab.expect_navigation():
        tab.keyboard.press("Enter")
    expect(tab.locator("#ads tbody tr")).to_contain_text("gone")
    tab.keyboard.press("f")
    expect(tab.locator("summary", has_text="“chevy”")).to_contain_text("Chevrolet")

    tab.get_by_role("link", name="Mark").click()
    tab.get_by_text(site.url, exact=True).click()
    expect(tab.frame_locator("iframe").locator("body")).to_contain_text("$7500")
    tab.goto(tab.url.partition("/cars/")[0] + "/realestate/mark")
    expect(tab.locator("#pages")).to_contain_text("No pages yet")


@pytest.mark.usefixtures("small_kb")
def test_marks_light_up_rejections_hold_and_the_saved_wrapper_extracts(workspace, start_review, tab):
    advert = '<div class="car promoted"><h3>Finance</h3><p><i>0</i> <b>99</b></p></div>'
    pages = [{"url": "http://yard.test/", "html": stock((1, "Kia"), (2, "Audi"), (3, "Fiat"), advert=advert)}]
    tab.goto(start_review("kb/cars", "--pages", workspace.write("pages.jsonl", pages)) + "cars/mark")
    tab.get_by_text("http://yard.test/").click()
    page, status = tab.frame_locator("iframe"), tab.locator("#status")
    expect(status).to_contain_text("Click two or three")
    tab.locator("#single").uncheck()

    tab.locator("[data-name=price]").click()
    page.get_by_text("12,500").click()
    page.get_by_text("22,500").click()
    expect(status).to_contain_text("4 found")
    page.get_by_text("99").click(button="right")
    expect(status).to_contain_text("3 found")
    assert lit(tab, "c3") == ["12,500", "22,500", "32,500"]
    assert lit(tab, "rejected") == ["99"]

    tab.keyboard.press("s")
    expect(status).to_contain_text("Saved.")
    later = [{"url": "http://yard.test/2", "html": stock((4, "Ford"), (5, "Opel"), (6, "Saab"), advert=advert)}]
    lines = workspace.lines("extract", "kb/cars", workspace.write("later.jsonl", later))
    assert [line["fields"]["price"] for line in lines if line["fields"]["price"]] == [42500, 52500, 62500]
    tab.reload()
    expect(tab.locator("[data-name=price] output")).to_have_text("3 found")


def test_concepts_are_marked_by_keyboard_saved_as_rdfa_and_related(workspace, start_review, tab):
    tab.goto(start_review("kb/lab") + "lab/mark")
    expect(tab.locator("#ontology")).to_contain_text("has no ontology")
    for form, name, content in (("#ontology", "lab.ttl", ONTOLOGY), ("#open", "team.html", TEAM)):
        tab.locator(f"{form} [type=file]").set_input_files(workspace.path / workspace.write(name, content))
        with tab.expect_navigation():
            tab.locator(f"{form} button").click()
    expect(tab.locator("#status")).to_contain_text("Click two or three")

    for concept, values, count in (
        ("person", ["bo marsh", "Di Frost"], 6),
        ("project", ["Tidal Maps", "Slow Glass"], 3),
    ):
        for key, typed in (("c", concept), *(("t", value) for value in values)):
            tab.keyboard.press(key)
            tab.keyboard.press("Control+a")
            tab.keyboard.type(typed)
            tab.keyboard.press("Enter")
        expect(tab.locator("#status")).to_contain_text(f"{count} found")
    with tab.expect_download() as download:
        tab.keyboard.press("d")
    download.value.save_as(workspace.path / "marked.html")
    workspace.run("learn", "kb/copy", "marked.html", "--ontology", "lab.ttl")
    assert "Cy Reed" in workspace.run("graph", "kb/copy", "team.html").stdout

    tab.keyboard.press("s")
    expect(tab.locator("#status")).to_contain_text("Saved.")
    tab.keyboard.press("m")
    tab.locator("#roles tr", has_text="worksOn").get_by_role("button").click()
    expect(tab.locator("#roles")).to_contain_text("settled")
    graph = workspace.run("graph", "kb/lab", "team.html", "--format", "nt").stdout
    assert graph.count("> <http://lab.test/terms#worksOn> <") == 6


def test_crawled_html_runs_nothing_and_loads_nothing(workspace, serve, store_ads, start_review, tab):
    remote = serve({})
    hostile = f"""<base href="{remote.url}"><meta http-equiv="refresh" content="0;{remote.url}">
        <link rel="stylesheet" href="{remote.url}a.css"><style>@import "{remote.url}b.css";</style>
        <script>top.ran = 1</script><img src="{remote.url}c.png" onerror="top.ran = 1"><svg onload="top.ran = 1"></svg>
        <iframe src="{remote.url}d"></iframe><object data="{remote.url}e"></object>
        <video poster="{remote.url}f"></video>
        <p style="background: url({remote.url}g)" onclick="top.ran = 1"><a href="{remote.url}h">Click me</a></p>"""
    store_ads({"hostile": hostile})
    address = start_review("kb/cars", "--pages", workspace.write("hostile.html", hostile))
    tab.goto(address + "cars/review")
    expect(tab.locator(".ad")).to_contain_text("<script>top.ran = 1</script>")
    assert tab.evaluate("window.ran") is None
    tab.goto(address + "cars/mark")
    tab.get_by_text("hostile.html").click()
    expect(tab.locator("#status")).to_contain_text("Click two or three")
    tab.frame_locator("iframe").get_by_text("Click me").click()
    expect(tab.locator("#status")).to_contain_text("1 found")
    assert tab.evaluate("window.ran") is None
    assert remote.requests == []


def test_another_site_can_neither_read_nor_change_nor_frame(workspace, serve, store_ads, start_review, tab):
    store_ads({"ad": "2016 Toyota Corolla, $15,490"})
    ad = start_review("kb/cars") + "cars/ads/ad"
    tab.goto(ad)
    version = tab.locator("[name=version]").input_value()
    form = f'<form method="post" action="{ad}"><input name="version" value="{version}"><button>Go</button></form>'
    tab.goto(serve({"/": f'<iframe src="{ad}"></iframe>{form}'}).url)
    assert "Corolla" not in tab.frames[1].content()
    assert tab.evaluate("url => fetch(url).then(answer => answer.text(), () => 'refused')", ad) == "refused"
    tab.get_by_text("Go", exact=True).click()
    expect(tab.locator("body")).to_contain_text("only from this page itself")
    assert workspace.rows("select reviewed_at from cars") == [{"reviewed_at": None}]
