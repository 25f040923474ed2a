"""Review in real Chromium: what the screen shows is what the database holds after the site is crawled again."""

import pytest

from learner.kb.folder import KnowledgeBase

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect

OTHERS = ["2016 Toyota Corolla hatchback, automatic, 88,200 km, $15,490", "2012 Ford Focus, manual, 140,000 km, $4,900"]
ZORBLAT = "🚗🚗 Zorblat wanted gone. Trailer 900 extra.\r\nThe Zorblat itself is 7350 to you"


class Gazette:
    """A crawled site of linked text ads, with the page open on it."""

    def __init__(self, workspace, serve, start_review, tab):
        self.workspace, self.site, self.start_review, self.tab = workspace, serve({}), start_review, tab

    def open(self, ads, domain="cars"):
        self.domain = domain
        self.crawl(ads)
        self.address = self.start_review(f"kb/{domain}") + domain
        self.show(0)

    def crawl(self, ads=None):
        self.ads = ads or self.ads
        items = "".join(f'<li><a href="/ad{n}">Ad number {"ABCDE"[n]}</a></li>' for n in range(len(self.ads)))
        pages = {f"/ad{n}": f"<h1>For you</h1><p>{text}</p>" for n, text in enumerate(self.ads)}
        self.site.pages.update(pages | {"/": f"<ul>{items}</ul>"})
        self.workspace.crawl("text_ads", self.site.url, kb=f"kb/{self.domain}")

    def row(self, number=0):
        return self.workspace.rows(f"select * from {self.domain} where url like '%/ad{number}' order by id")[0]

    def show(self, number):
        self.tab.goto(f"{self.address}/ads/{self.row(number)['id']}")

    def box(self, name):
        return self.tab.get_by_label(name.replace("_", " "), exact=True)

    def reading(self, name):
        return self.tab.locator(f".field[data-field={name}] .reading")

    def save(self):
        self.tab.evaluate("sessionStorage.clear()")  # As after a pause, so that it is no double press.
        with self.tab.expect_navigation():
            self.tab.locator("#save").click()

    def changes(self):
        return self.workspace.rows("select field, old, new from changes")


@pytest.fixture
def gazette(workspace, serve, start_review, tab):
    return Gazette(workspace, serve, start_review, tab)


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


def press(tab, key):
    with tab.expect_navigation():
        tab.keyboard.press(key)


def test_a_rent_is_stored_as_it_was_typed_or_refused(gazette):
    gazette.open([f"Sunny {n + 1} bedroom flat near the park, £{n + 4}50 per week" for n in range(4)], "realestate")
    gazette.box("price").fill("£36,000 pa")
    expect(gazette.reading("price")).to_contain_text("“pa” is no currency or period")
    gazette.save()
    assert (gazette.row()["price"], gazette.row()["reviewed_at"]) == (450, None)
    expect(gazette.reading("price").get_by_role("button")).to_have_text(
        ["GBP 692.31 / week", "GBP 3,000 / month", "GBP 36,000"]
    )

    gazette.box("price").fill("€3,500 per fortnight")
    gazette.reading("price").get_by_text("EUR 7,583.33 / month").click()
    gazette.save()
    for number, typed, shown in ((1, "CAD 1,500", "CAD 1,500"), (2, "£650", "GBP 650"), (3, "800 pw", "800 / week")):
        gazette.show(number)
        gazette.box("price").fill(typed)
        expect(gazette.reading("price")).to_contain_text(shown)
        promised = gazette.reading("price").inner_text().removeprefix("Will be stored as ")
        gazette.save()
        expect(gazette.box("price")).to_have_value(promised)
    gazette.crawl()
    stored = [tuple(gazette.row(n)[f"price{part}"] for part in ("", "_currency", "_period")) for n in range(4)]
    assert stored[:3] == [(7583.33, "EUR", "month"), (1500, "CAD", None), (650, "GBP", None)]
    assert stored[3][::2] == (800, "week") and stored[3][1]
    assert gazette.changes() == []


def test_a_doubtful_value_is_asked_about_and_a_short_one_understood(gazette):
    gazette.open(OTHERS)
    for name, typed, question in (
        ("price", "$5,8000", "58,000"),
        ("price", "-500", "minus sign"),
        ("distance", "140ks", "140,000 km"),
    ):
        gazette.box(name).fill(typed)
        expect(gazette.reading(name)).to_contain_text(question)
    gazette.box("year").fill("04")
    gazette.box("air_conditioning").fill("no a/c")
    expect(gazette.reading("year")).to_have_text("Will be stored as 2004")
    expect(gazette.reading("air_conditioning")).to_have_text("Will be stored as no")
    gazette.save()
    assert gazette.row()["year"] == 2016

    for name, offer in (("price", "500"), ("distance", "140,000 km")):
        gazette.reading(name).get_by_role("button", name=offer).click()
        expect(gazette.reading(name)).to_contain_text("Will be stored")
    gazette.save()
    gazette.crawl()
    assert [gazette.row()[name] for name in ("year", "air_conditioning", "price", "distance")] == [
        2004,
        "no",
        500,
        140000,
    ]


@pytest.mark.parametrize(
    ("ad", "chosen", "cut", "prices"),
    [
        ("2019 Toyota Hilux, asking $41,000 with the canopy, without it 35k", "35k", "29k", (35000, 29000)),
        ("Kia Rio with a trailer for $900. Yours for the sum of 1500 today", "1500", "1200", (1500, 1200)),
    ],
)
def test_a_corrected_price_follows_the_sites_cut(gazette, ad, chosen, cut, prices):
    gazette.open([ad, *OTHERS])
    assert gazette.row()["price"] != prices[0]
    select(gazette.tab, chosen)
    gazette.tab.keyboard.press("4")
    gazette.save()
    gazette.crawl([f"Now with new tyres. {ad}", *OTHERS])
    assert (gazette.row()["price"], gazette.changes()) == (prices[0], [])
    gazette.crawl([f"Now with new tyres. {ad.replace(chosen, cut)}", *OTHERS])
    assert gazette.changes() == [{"field": "price", "old": prices[0], "new": prices[1]}]
    assert gazette.row()["distance"] is None
    gazette.show(0)
    assert gazette.row()["price"] == prices[1] and gazette.box("price").input_value().endswith(f"{prices[1]:,}")
    gazette.tab.goto(f"{gazette.address}/cheaper")
    expect(gazette.tab.locator("main")).to_contain_text(f"{prices[1]:,}")


def test_words_given_to_one_field_leave_another_until_undone(workspace, gazette, tab):
    ad = "2019 Toyota Hilux, 35,000 km, asking $41,000"
    gazette.open([ad, *OTHERS])
    gazette.box("price").fill("35,000")
    expect(gazette.reading("price")).to_contain_text("35,000")
    expect(gazette.reading("distance")).to_be_empty()  # Typing the same number is not pointing at those words.
    gazette.box("price").blur()
    select(tab, "35,000")
    tab.keyboard.press("4")
    expect(gazette.reading("distance")).to_have_text("Will be stored as not stated, since its words are now the price")
    gazette.save()
    expect(gazette.box("distance")).to_have_value("")
    (example,) = KnowledgeBase(workspace.path / "kb/cars").taught().values()
    assert (example.fields["price"], example.fields["distance"]) == (35000, None)

    gazette.crawl([ad.replace("35,000", "29,000"), *OTHERS])
    workspace.run("reextract", "kb/cars")
    assert (gazette.row()["price"], gazette.row()["distance"]) == (29000, None)
    assert gazette.changes() == [{"field": "price", "old": 35000, "new": 29000}]
    gazette.show(0)
    gazette.save()
    with tab.expect_navigation():
        tab.get_by_role("button", name="Undo").click()
    assert (gazette.row()["price"], gazette.row()["distance"]) == (41000, 29000)


def test_a_verdict_is_saved_once_and_can_be_undone_later(workspace, gazette, tab):
    gazette.open([*OTHERS, "2020 Kia Rio, automatic, $16,300", "2018 Mazda CX-5, $21,000"])
    tab.goto(f"{gazette.address}/review?filter=make%3Dford,kia,mazda")
    expect(tab.locator("#left")).to_contain_text("3 left")
    gazette.box("price").fill("$1")
    with tab.expect_request("**/ads/*?*") as sent, tab.expect_navigation():
        tab.keyboard.press("Enter")
    headers = {"Origin": gazette.address.rpartition("/")[0], "Content-Type": "application/x-www-form-urlencoded"}
    assert tab.request.post(sent.value.url, data=sent.value.post_data, headers=headers).ok
    assert len((workspace.path / "kb/cars/taught/examples.jsonl").read_text().splitlines()) == 1
    expect(tab.locator("#left")).to_contain_text("2 left")
    gazette.save()
    gazette.save()
    expect(tab.locator("h1")).to_have_text("Nothing left to review")

    (wrong,) = workspace.rows("select id, corrections ->> '$.price.read.value' as read from cars where price = 1")
    tab.get_by_role("link", name="Reviewed ads").click()
    with tab.expect_navigation():
        tab.locator("#verdicts li", has=tab.locator("s")).get_by_role("button").click()
    gazette.crawl()
    assert gazette.box("price").input_value().endswith(f"{wrong['read']:,}")
    sql = f"select price, reviewed_at, corrections from cars where id = '{wrong['id']}'"
    assert workspace.rows(sql) == [{"price": wrong["read"], "reviewed_at": None, "corrections": None}]
    taught = KnowledgeBase(workspace.path / "kb/cars").taught()
    assert len(taught) == 2 and wrong["id"] not in taught
    tab.goto(f"{gazette.address}/review?filter=prise<5")
    expect(tab.get_by_role("alert")).to_contain_text("price")


def test_a_double_press_accepts_no_second_ad_and_a_crawl_meanwhile_loses_no_typing(workspace, gazette, tab):
    gazette.open(OTHERS)
    tab.clock.set_fixed_time(1)
    tab.goto(f"{gazette.address}/review")
    press(tab, "Enter")
    tab.keyboard.press("Enter")
    gazette.box("year").fill("1999")
    gazette.crawl([ad.replace(",490", ",000").replace(",900", ",000") for ad in OTHERS])
    press(tab, "Enter")
    expect(tab.get_by_role("alert")).to_contain_text("The site changed this ad")
    expect(gazette.box("year")).to_have_value("1999")
    assert gazette.box("price").input_value().endswith(",000")
    assert len(KnowledgeBase(workspace.path / "kb/cars").taught()) == 1
    press(tab, "Enter")
    assert workspace.rows("select price % 1000 as rest from cars where year = 1999") == [{"rest": 0}]


@pytest.mark.usefixtures("small_kb")
def test_review_by_keyboard_teaches_and_typing_outlasts_a_relearn(workspace, store_ads, start_review, tab):
    store_ads({"sure": OTHERS[0], "unsure": ZORBLAT, "later": "Selling my Zorblat, $3,000"})
    address = start_review("kb/cars") + "cars"
    tab.goto(f"{address}/ads/unsure")
    select(tab, "Zorblat")
    tab.keyboard.press("2")
    expect(tab.get_by_label("model", exact=True)).to_have_value("Zorblat")
    tab.keyboard.press("4")
    tab.keyboard.type("cheap")
    press(tab, "Enter")
    expect(tab.get_by_role("alert")).to_have_text("“cheap” is not one number.")
    tab.get_by_label("price", exact=True).fill("7350")
    press(tab, "Enter")
    sql = "select model, price, evidence ->> '$.model.span[0]' as start from cars where id = 'unsure'"
    assert workspace.rows(sql) == [{"model": "Zorblat", "price": 7350, "start": ZORBLAT.rindex("Zorblat")}]
    tab.goto(f"{address}/ads/sure")
    tab.evaluate("sessionStorage.clear()")  # As after a pause, so that it is no double press.
    press(tab, "Enter")

    tab.goto(f"{address}/ads/later")
    tab.get_by_label("year", exact=True).fill("1999")
    other = tab.context.new_page()
    other.goto(f"{address}/review")
    other.keyboard.press("Shift+L")
    expect(other.locator("h1")).to_have_text("Relearned")
    expect(other.locator("main")).to_contain_text("2-fold cross-validation")
    expect(other.locator("#changed li", has_text="Selling my")).to_contain_text("model not stated Zorblat")
    press(tab, "Enter")
    assert workspace.rows("select year, model from cars where id = 'later'") == [{"year": 1999, "model": None}]
    assert workspace.rows("select price from cars where id = 'unsure'") == [{"price": 7350}]

    tab.goto(start_review("kb/cars") + "cars/review")
    tab.get_by_role("link", name="Last relearn").click()
    assert 0 < float(tab.locator("#after").inner_text()) < 100


def test_a_table_row_shows_its_headers_and_an_ad_its_several_records(workspace, serve, start_review, tab):
    rows = "".join(f"<tr><td>{make}<td>201{n}<td>${n + 4},000" for n, make in enumerate(["Audi", "Kia", "Ford"]))
    two = "2004 Toyota Camry, auto, 120,000 km, $3,500. 2009 Ford Focus, manual, 90,000 km, $5,200."
    table = serve({"/": f"<table><tr><th>Make<th>Built<th>Price{rows}</table>"})
    workspace.crawl("text_ads", table.url, serve({"/": "".join(f"<p>{ad}</p>" for ad in (two, *OTHERS))}).url)
    address = start_review("kb/cars") + "cars/ads/"
    tab.goto(address + workspace.rows("select id from cars where make = 'Kia'")[0]["id"])
    expect(tab.locator("#cells th")).to_have_text(["Make", "Built", "Price"])
    tab.goto(address + workspace.rows("select id from cars where price = 3500")[0]["id"])
    expect(tab.locator("#records")).to_contain_text("offers 2 things")
    tab.get_by_role("link", name="See number 2").click()
    expect(tab.get_by_label("year", exact=True)).to_have_value("2009")
