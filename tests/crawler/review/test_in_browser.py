"""Overview, and the page's safety, in real Chromium against the real command."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect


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
    expect(tab.locator("#status")).to_contain_text("Click the value")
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
