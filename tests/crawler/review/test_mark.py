"""Mark in real Chromium: the rows beside the page are those that the database holds after the next crawl."""

import re

import pytest

from learner.kb.folder import KnowledgeBase

expect = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright").expect

ONTOLOGY = """
@prefix : <http://lab.test/terms#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Person a owl:Class . :ProjectMeeting a owl:Class ; rdfs:subClassOf :Event . :Event a owl:Class .
 :Project a owl:Class .
:Researcher a owl:Class ; rdfs:subClassOf :Person .
:worksOn a owl:ObjectProperty ; rdfs:domain :Researcher ; rdfs:range :Project .
"""
TEAM = """<h1>Projects</h1><ul>
<li><h3>Tidal Maps</h3><p>Ada Quill, Bo Marsh and Cy Reed</p>
<li><h3>Slow Glass</h3><p>Di Frost, Ed Vale</p>
<li><h3>Paper Moon</h3><p>Flo Hart</p></ul>"""
OTHER_ONTOLOGY = "<http://lab.test/terms#Person> a <http://www.w3.org/2002/07/owl#Class> ."
CARS = [
    ("Kia Rio", 2020, "$16,300", "Elm Cross"),
    ("Ford Focus", 2012, "$9,900", "Oak Ferry"),
    ("Toyota Corolla", 2016, "$15,490", "Ash Vale"),
    ("Kia Rio", 2019, "$9,900", "Yew Bank"),
    ("Ford Focus", 2014, "$7,250", "Fir Hill"),
    ("Toyota Corolla", 2018, "$18,100", "Box End"),
]
BOOKS = [
    (f"{word} Roads", f"{name} Press", f"${n + 11}.50")
    for n, (word, name) in enumerate(
        zip("Salt Tin Silk Iron Glass Coal".split(), "Heron Quay Mole Larch Wren Moth".split(), strict=True)
    )
]


def yard(cars=CARS, heading="Stock"):
    """Cards far down a menu, of which the first three are set apart. Each ad's page repeats its price."""
    menu = "".join(f"<p>Menu entry {n}</p>" for n in range(150))
    cards = "".join(
        f'<div class="car{" top" * (n < 3)}"><h3><a href="/ad{n}">{year} {name}</a></h3><p class="cost">{price}</p>'
        f"<ul><li>ref. {n}A<li>{town}<li>{'crank' if n else 'manual'}</ul></div>"
        for n, (name, year, price, town) in enumerate(cars)
    )
    ads = {
        f"/ad{n}": f"<h1>{year} {name}</h1><dl><dt>Price<dd>{price}<dt>Town<dd>{town}</dl><p>A fine {name}.</p>"
        for n, (name, year, price, town) in enumerate(cars)
    }
    hidden = '<div style="display: none">Cookie notice</div>'
    return ads | {"/": f"<title>{heading}</title><nav>{menu}</nav>{hidden}<h1>{heading}</h1><div>{cards}</div>"}


def book(number, extra=""):
    """One book's page, which lists more books than it has facts."""
    title, publisher, price = BOOKS[number]
    facts = {"Publisher": publisher, "Price": price, "Pages": 90 + number, "Weight": f"{number + 2}00 g"}
    facts |= {"Edition": number + 1, "Height": f"2{number} cm", "Year": 2001 + number}
    similar = "".join(
        f'<div class="also"><a href="/other{n}">Another book of tales, part {n}</a><span>${n}.99</span></div>'
        for n in range(1, 13)
    )
    lines = "".join(f"<p><b>{name}:</b> {value}</p>" for name, value in facts.items())
    return f"<title>{title}</title><h1>{title}</h1><div>{extra}{lines}</div><div>{similar}</div>"


class Screen:
    def __init__(self, tab):
        self.tab, self.page, self.status = tab, tab.frame_locator("iframe"), tab.locator("#status")

    def open(self, address, title):
        self.tab.goto(address)
        self.do(self.tab.locator("#pages a", has_text=title).first.click)

    def do(self, action):
        with self.tab.expect_response("**/preview"):
            action()
        expect(self.tab.locator(".marking")).to_have_attribute("aria-busy", "false")

    def choose(self, name):
        self.tab.locator(f"[data-name={name}]").click()

    def click(self, text, button="left", place=0):
        self.do(lambda: self.page.get_by_text(text).nth(place).click(button=button))

    def save(self):
        self.tab.locator("#save").click()
        expect(self.status).to_contain_text("Saved.")

    def column(self, name):
        return [text or None for text in self.tab.locator(f"#rows td[data-field={name}]").all_text_contents()]

    def amounts(self, name):
        return [text and int("".join(filter(str.isdigit, text))) for text in self.column(name)]


@pytest.fixture
def screen(tab):
    return Screen(tab)


@pytest.fixture
def crawled(workspace, serve, start_review, screen, small_kb):
    """The yard, crawled and open. `site.recrawl(column)` gives what is then stored."""
    site = serve(yard())
    workspace.crawl("text_ads", site.url)

    def recrawl(column):
        workspace.crawl("text_ads", site.url)
        return [row[column] for row in workspace.rows(f"select {column} from cars order by url")]

    site.recrawl, site.pages_to_mark = recrawl, start_review("kb/cars") + "cars/mark"
    screen.open(site.pages_to_mark, "Stock")
    return site


def lit(tab, layer):
    """The texts that are painted in the marked page."""
    script = "name => [...document.querySelector('iframe').contentWindow.CSS.highlights.get(name)].map(String)"
    return tab.evaluate(script, layer)


def test_it_opens_at_the_records_with_what_is_read_already(workspace, crawled, screen, tab):
    expect(screen.page.get_by_text("2020 Kia Rio")).to_be_in_viewport()
    expect(screen.page.get_by_text("Cookie notice")).to_be_hidden()
    assert lit(tab, "c3") == [price for _, _, price, _ in CARS]
    assert lit(tab, "c2")[: len(CARS)] == [str(year) for _, year, _, _ in CARS]
    assert screen.amounts("price") == [row["price"] for row in workspace.rows("select price from cars order by url")]
    expect(tab.locator("#save")).to_be_disabled()


@pytest.mark.parametrize("marked", [False, True])
def test_each_rejection_empties_one_row_and_is_remembered(workspace, crawled, screen, tab, marked):
    screen.choose("price")
    if marked:
        screen.click("$7,250")
    screen.click("$9,900", "right")
    screen.save()
    assert screen.amounts("price") == crawled.recrawl("price") == [16300, None, 15490, 9900, 7250, 18100]

    screen.open(crawled.pages_to_mark, "Stock")
    screen.click("$16,300", "right")
    screen.save()
    assert sorted(lit(tab, "rejected")) == ["$16,300", "$9,900"]
    assert lit(tab, "marked") == ["$7,250"] * marked
    assert screen.amounts("price") == crawled.recrawl("price") == [None, None, 15490, 9900, 7250, 18100]

    screen.click("$9,900", "right")
    screen.save()
    assert screen.amounts("price") == crawled.recrawl("price") == [None, 9900, 15490, 9900, 7250, 18100]
    assert workspace.rows("select * from changes") == []


def test_every_lit_text_is_stored_and_an_unreadable_one_is_named(crawled, screen):
    screen.choose("model")
    screen.click("Oak Ferry")
    screen.choose("transmission")
    screen.click("manual")
    expect(screen.status).to_contain_text("5 texts, such as “crank”, cannot be read")
    screen.save()
    assert screen.column("model") == crawled.recrawl("model") == [town for *_, town in CARS]
    assert screen.column("transmission") == crawled.recrawl("transmission") == ["manual", *[None] * 5]


def test_a_value_that_each_card_shows_twice_adds_no_rows(crawled, screen):
    crawled.pages["/"] = re.sub(r'<p class="cost">.*?</p>', r"\g<0>\g<0>", crawled.pages["/"])
    crawled.recrawl("price")
    screen.open(crawled.pages_to_mark, "Stock")
    screen.choose("price")
    screen.click("$7,250")
    screen.click("$18,100", place=1)
    screen.save()
    assert screen.amounts("price") == crawled.recrawl("price") == [16300, 9900, 15490, 9900, 7250, 18100]


def test_a_mark_costs_no_row_whose_price_has_a_second_beside_it(crawled, screen):
    crawled.pages["/"] = crawled.pages["/"].replace('<p class="cost">', '<div class="cost">')
    crawled.pages["/"] = crawled.pages["/"].replace("$15,490</p>", "$15,490<p>$12,000 net</p></p>")
    crawled.pages["/"] = crawled.pages["/"].replace("</p><ul>", "</div><ul>")
    crawled.recrawl("price")
    screen.open(crawled.pages_to_mark, "Stock")
    screen.choose("price")
    screen.click("$7,250")
    screen.save()
    assert screen.amounts("price") == crawled.recrawl("price") == [16300, 9900, 15490, 9900, 7250, 18100]


def test_one_word_marked_in_a_title_costs_no_other_row_its_value(crawled, screen, tab):
    screen.choose("make")
    tab.locator("#find").fill("Ford")
    screen.do(lambda: tab.keyboard.press("Enter"))
    screen.save()
    assert screen.column("make") == crawled.recrawl("make") == [name.split()[0] for name, *_ in CARS]


def test_a_stray_mark_in_a_menu_is_refused_and_a_search_starts_at_the_records(crawled, screen, tab):
    screen.choose("price")
    screen.click("$7,250")
    screen.choose("location")
    screen.click("Menu entry 149")
    expect(screen.status).to_contain_text("outside the list")
    expect(tab.locator("#count")).to_have_text("6 rows")
    tab.locator("#save").click()
    expect(screen.status).to_contain_text("location: its marks lie outside")
    screen.do(tab.locator("#undo").click)
    tab.locator("#find").fill("e")
    assert lit(tab, "cursor") == ["e"]
    expect(screen.page.get_by_text("Elm Cross")).to_be_in_viewport()


def test_a_recrawled_page_opens_as_it_now_is_and_can_be_removed(workspace, crawled, screen, tab):
    screen.choose("model")
    screen.click("Oak Ferry")
    screen.save()
    crawled.pages.update(yard(heading="Fresh stock"))
    crawled.recrawl("model")
    screen.open(crawled.pages_to_mark, "Fresh stock")
    expect(screen.page.locator("h1")).to_have_text("Fresh stock")
    assert screen.column("model") == [town for *_, town in CARS]

    tab.goto(crawled.pages_to_mark)
    tab.on("dialog", lambda dialog: dialog.accept())
    with tab.expect_navigation():
        tab.locator("#pages li", has_text="Fresh stock").get_by_role("button").click()
    expect(tab.locator("#pages")).not_to_contain_text("Fresh stock")
    assert "Oak Ferry" not in crawled.recrawl("model")


def test_a_redesigned_page_opens_with_the_wrapper_that_crawls_repaired(crawled, screen):
    towns = [town for *_, town in CARS]
    screen.choose("model")
    screen.click("Oak Ferry")
    screen.save()
    crawled.recrawl("model")
    crawled.pages["/"] = crawled.pages["/"].replace("ul>", "ol>")
    assert crawled.recrawl("model") == towns
    screen.open(crawled.pages_to_mark, "Stock")
    assert screen.column("model") == towns
    screen.click("$16,300", "right")
    screen.save()
    assert screen.column("model") == crawled.recrawl("model") == towns


def test_a_selector_that_would_overrule_a_mark_is_shown(workspace, crawled, screen, tab):
    with (workspace.path / "kb/cars/domain.toml").open("a") as domain:
        domain.write(f'\n[[sites]]\nurl = "{crawled.url}"\nselectors = {{ model = ".car li:first-child" }}\n')
    screen.open(crawled.pages_to_mark, "Stock")
    screen.choose("model")
    expect(screen.status).to_contain_text("A selector in domain.toml reads model")
    screen.click("Oak Ferry")
    tab.locator("#save").click()
    expect(screen.status).to_contain_text("model: a selector in")
    assert screen.column("model") == crawled.recrawl("model") == [f"ref. {n}A" for n in range(6)]


def test_a_new_domain_is_taught_from_ads_pages_and_later_changes_hold(workspace, serve, start_review, screen, tab):
    links = "".join(
        f'<li><h3><a href="/b{n}">{b[0]}</a></h3><p>Novel {n + 1} of the series' for n, b in enumerate(BOOKS)
    )
    site = serve({"/": f"<ul>{links}</ul>"} | {f"/b{n}": book(n) for n in range(6)})
    saved = workspace.write("books.jsonl", [{"url": f"{site.url}b{n}", "html": book(n)} for n in range(3)])
    tab.goto(start_review("kb/cars", "--pages", saved) + "cars/mark")

    def submit(form, name, text):
        tab.locator(f"{form} [name={name}]").fill(text)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")

    def recrawl(column, status=0):
        workspace.crawl("text_ads", site.url, kb="kb/books", status=status)
        return [row[column] for row in workspace.rows(f"select {column} from books order by url")]

    submit("#new-domain", "name", "books")
    pages = tab.url
    for name in ("house", "name", "spare"):
        submit("#add-field", "name", name)
    for title, publisher, _ in BOOKS[:3]:
        screen.open(pages, title)
        expect(tab.locator("#single")).to_be_checked()
        screen.click(publisher)
        screen.choose("name")
        screen.click(title)
        screen.save()
    assert recrawl("house") == [publisher for _, publisher, _ in BOOKS]

    screen.open(pages, BOOKS[2][0])
    screen.click(BOOKS[2][2])
    expect(tab.locator("#notes")).to_contain_text(f"replaces what was marked on {site.url}b0")
    screen.save()
    assert screen.column("house") == [BOOKS[2][2]]
    assert recrawl("house") == [price for *_, price in BOOKS]

    tab.goto(pages)
    submit("#fields [data-field=house]", "new_name", "asked")
    tab.on("dialog", lambda dialog: dialog.accept())
    with tab.expect_navigation():
        tab.locator("#fields [data-field=spare]").get_by_text("Remove").click()
    assert list(KnowledgeBase(workspace.path / "kb/books").field_named) == ["asked", "name"]
    assert recrawl("asked") == [price for *_, price in BOOKS]

    screen.open(pages, BOOKS[0][0])
    screen.do(tab.locator("#clear").click)
    screen.save()
    # The crawl raises the alarm, as for any field that was full and is now empty.
    assert screen.column("asked") == [None] and recrawl("asked", status=1) == [None] * 6


def test_a_download_opens_again_with_the_same_marks_ready_to_save(workspace, crawled, screen, tab):
    screen.choose("Car")
    screen.click("2020 Kia Rio")
    screen.click("2014 Ford Focus")
    screen.click("2016 Toyota Corolla", "right")
    screen.choose("model")
    screen.click("Oak Ferry")
    screen.click("$15,490", "right")

    def shown():
        return tab.locator(".names").inner_text(), lit(tab, "marked"), sorted(lit(tab, "rejected"))

    before = shown()
    with tab.expect_download() as download:
        tab.locator("#rdfa").click()
    download.value.save_as(workspace.path / "marked.html")
    tab.on("dialog", lambda dialog: dialog.accept())
    tab.goto(crawled.pages_to_mark)
    tab.locator("#open [type=file]").set_input_files(workspace.path / "marked.html")
    screen.do(tab.locator("#open button").click)
    assert shown()[::2] == before[::2] and sorted(shown()[1]) == sorted(before[1])
    screen.save()
    assert screen.column("model") == crawled.recrawl("model") == [town for *_, town in CARS]
    assert screen.amounts("price") == crawled.recrawl("price") == [16300, 9900, None, 9900, 7250, 18100]

    crawled.pages.update(yard(heading="Fresh stock"))
    crawled.recrawl("model")
    screen.open(crawled.pages_to_mark, "stock")
    expect(screen.page.locator("h1")).to_have_text("Fresh stock")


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

    tab.locator("#ontology [type=file]").set_input_files(workspace.path / workspace.write("new.ttl", OTHER_ONTOLOGY))
    tab.locator("#ontology button").click()
    expect(tab.locator(".notice", has_text="worksOn")).to_contain_text("set aside")
    tab.locator("#pages a").click()
    expect(tab.locator("[data-name=Person] output")).to_have_text("6 found")
    tab.keyboard.press("Delete")
    expect(tab.locator("[data-name=Person] output")).to_have_text("")
    tab.keyboard.press("s")
    expect(tab.locator("#status")).to_have_text("Saved.")
    assert KnowledgeBase(workspace.path / "kb/lab").taught() == {}
    assert not (workspace.path / "kb/lab/learned/concepts.json").exists()
