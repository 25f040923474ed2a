import tomllib

import pytest

FAST = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
MAKES = ["Kia", "Ford", "Audi", "Fiat"]


def yard():
    cards = "".join(
        f'<li class="car"><h2><a href="/car/{n}">{2000 + n} {MAKES[n % 4]}</a></h2>'
        f'<span class="price">${5000 + n:,}</span><span class="seller">Dealer {"ABCD"[n % 4]}{"xyz"[n % 3]}</span></li>'
        for n in range(20)
    )
    pages = {f"/car/{n}": f"<h1>{2000 + n} {MAKES[n % 4]}</h1><p>Manual, {90 + n},000 km, tidy.</p>" for n in range(20)}
    return pages | {"/": f'<h1>200 results</h1><ul>{cards}</ul><a rel="next" href="/?page=2">Next</a>'}


def sites_of(workspace, kb="cars"):
    return tomllib.loads((workspace.path / f"kb/{kb}/domain.toml").read_text())["sites"]


def test_add_shows_what_a_crawl_stores_and_takes_the_place_of_the_samples(workspace, serve):
    site = serve(yard() | {"/robots.txt": (200, {}, "User-agent: *\nCrawl-delay: 0.1")})
    *rows, summary = workspace.lines("add", "kb/cars", site.url, *FAST)
    assert (site.requests[:2], len(site.requests), len(rows)) == (["/robots.txt", "/"], 7, 5)
    assert (summary["on_first_page"], summary["total"], summary["next"]) == (20, 200, f"{site.url}?page=2")
    assert list(summary["unused"].values()) in [[f"Dealer {'ABCD'[n % 4]}{'xyz'[n % 3]}"] for n in range(5)]
    assert summary["first_night_seconds"] >= (10 + 200) * 0.1 > summary["later_night_seconds"]
    assert sites_of(workspace) == [{"url": site.url, "kind": "text"}]
    assert (workspace.path / "kb/cars/domain.toml").read_text().startswith("# Used cars.")
    assert not (workspace.path / "framecrawl.db").exists()

    site.pages["/?page=2"] = "<h1>No more</h1>"
    workspace.crawl("text_ads")
    stored = {row["id"]: row for row in workspace.rows()}
    for column in ("make", "year", "price", "distance", "transmission"):
        assert all(row[column] and row[column] == stored[row["id"]][column] for row in rows), column


@pytest.mark.parametrize(
    ("pages", "said"),
    [
        ({"/": 404}, "HTTP 404. Open the address in a browser"),
        ({"/": '<div id="app"></div><script src="a.js"></script>'}, "Try again with --render"),
        (yard() | {"/robots.txt": (200, {}, "User-agent: *\nDisallow: /")}, "keep out"),
        ({"/": "<h1>About us</h1>"}, "a page of search results"),
    ],
)
def test_a_site_without_rows_is_not_added_and_starts_nothing(workspace, serve, pages, said):
    failed = workspace.run("add", "kb/boats", serve(pages).url, *FAST, status=1)
    assert said in failed.stderr
    assert len(failed.stderr.splitlines()) == 1
    assert not (workspace.path / "kb/boats").exists()


@pytest.mark.parametrize(
    ("page", "spider", "column", "values"),
    [
        (
            "<table><tr><th>Builder<th>Length<tr><td>Halvor<td>31 ft<tr><td>Marlo<td>27 ft",
            "tabular",
            "length",
            [27, 31],
        ),
        ("<hr>A dinghy with oars, $350<hr>Old canoe, no leaks, $120<hr>", "text_ads", "price", [120, 350]),
    ],
)
def test_a_missing_knowledge_base_is_started(workspace, serve, page, spider, column, values):
    said = workspace.run("add", "kb/boats", serve({"/?kind=boat": page}).url + "?kind=boat", *FAST).stderr
    assert f"scrapy crawl {spider} -a kb=kb/boats" in said
    assert len(sites_of(workspace, "boats")) == 1
    workspace.crawl(spider, kb="kb/boats")
    assert sorted(row[column] for row in workspace.rows("select * from boats")) == values


def test_a_secret_becomes_a_variable_and_the_rest_of_the_url_stays(workspace, serve, monkeypatch):
    query = "?sortKey=price&search=7f3a9c1e5b2d4a6f8e01&key="
    site = serve(yard() | {f"/{query}k3y0f4ll7h1ngs": yard()["/"], "/?page=2": "<h1>No more</h1>"})
    variable = f"FRAMECRAWL_127_0_0_1_{site.server.server_port}_KEY"
    for _ in range(2):
        said = workspace.run("add", "kb/cars", f"{site.url}{query}k3y0f4ll7h1ngs", *FAST)
        assert f"set {variable}" in said.stderr and "k3y0f4" not in said.stdout + said.stderr
    assert sites_of(workspace) == [{"url": f"{site.url}{query}${{{variable}}}", "kind": "text"}]
    monkeypatch.setenv(variable, "k3y0f4ll7h1ngs")
    workspace.crawl("text_ads")
    assert len(workspace.rows()) == 20
