"""The page's safety, in real Chromium against the real command."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect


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
