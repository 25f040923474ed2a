import io
import re
import socket

import pytest
from parsel import Selector

from learner.kb.folder import KnowledgeBase

AD = "Toyota Corolla, 2016, automatic, 88,200 km. Was $16,900, now $15,490"


def judge(client, record_id="ad", **typed):
    version = Selector(client.get(f"/cars/ads/{record_id}").text).css("[name=version]::attr(value)").get()
    form = {f"value:{name}": text for name, text in typed.items()}
    return client.post(f"/cars/ads/{record_id}", data=form | {"version": version})


def open_page(client, html, url=""):
    return client.post("/cars/mark", data={"file": (io.BytesIO(html.encode()), "page.html"), "url": url}).location


@pytest.mark.parametrize(
    ("method", "headers"),
    [
        ("GET", {"Host": "rebound.test"}),
        ("GET", {"Host": "localhost.rebound.test:8787"}),
        ("GET", {"Host": "[not a host"}),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"}),
        ("GET", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}),
        ("POST", {"Origin": "http://localhost:9"}),
        ("POST", {"Origin": "null"}),
        ("POST", {}),
    ],
)
def test_strangers_are_refused_and_told_nothing(client, method, headers):
    del client.environ_base["HTTP_ORIGIN"]
    answer = client.open("/cars/mark", method=method, headers=headers)
    assert answer.status_code == 403
    assert "cars" not in answer.text


def test_without_a_database_pages_say_what_to_do_and_create_none(workspace, client):
    for path in ("/", "/cars/review", "/cars/?q=kia", "/cars/gone"):
        assert "scrapy crawl text_ads" in client.get(path, follow_redirects=True).text
    assert "No pages yet" in client.get("/cars/mark").text
    assert not (workspace.path / "framecrawl.db").exists()


@pytest.mark.parametrize(
    ("name", "typed", "columns"),
    [
        ("price", "£14k", {"price": 14000, "price_currency": "GBP"}),
        ("price", " 14.000 ", {"price": 14000, "price_currency": "$"}),
        ("price", "", {"price": None, "price_currency": None}),
        ("distance", "55,000 miles", {"distance": 55000, "distance_unit": "miles"}),
        ("transmission", "Stick shift", {"transmission": "manual"}),
        ("make", "vw", {"make": "Volkswagen"}),
    ],
)
def test_a_correction_is_typed_taught_and_survives_a_recrawl(workspace, store_ads, client, name, typed, columns):
    store_ads({"ad": AD}, days_ago=1)
    assert judge(client, **{name: typed}).status_code == 303
    store_ads({"ad": AD})
    assert workspace.rows(f"select {', '.join(columns)}, year from cars") == [columns | {"year": 2016}]
    assert workspace.rows("select * from changes") == []
    taught = KnowledgeBase(workspace.path / "kb/cars").taught()["ad"]
    assert (taught.text, taught.fields[name], taught.fields["year"]) == (AD, columns[name], 2016)
    assert not (workspace.path / "kb/cars/learned").exists()


def test_an_unreadable_value_saves_nothing_and_keeps_what_was_typed(workspace, store_ads, client):
    store_ads({"ad": AD})
    answer = judge(client, transmission="purple", model="Starlet")
    assert answer.status_code == 422
    assert "one of automatic, manual" in answer.text
    assert 'value="Starlet"' in answer.text
    assert workspace.rows("select model, reviewed_at from cars") == [{"model": "Corolla", "reviewed_at": None}]


def test_a_verdict_on_an_ad_that_a_crawl_has_since_changed_is_refused(workspace, store_ads, client):
    store_ads({"ad": AD}, days_ago=1)
    version = Selector(client.get("/cars/review").text).css("[name=version]::attr(value)").get()
    store_ads({"ad": AD.replace("15,490", "14,000")})
    assert client.post("/cars/ads/ad", data={"version": version, "value:price": "$15,490"}).status_code == 409
    assert workspace.rows("select price from cars") == [{"price": 14000}]


def test_reviews_of_sample_ads_count_as_samples(workspace, store_ads, client):
    store_ads({"ad": AD}, site="gazette-cars.example")
    judge(client)
    assert KnowledgeBase(workspace.path / "kb/cars").taught()["ad"].sample


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/cars/?q=NEAR(*&offset=-4", 200),
        ("/cars/review?skip=" + "9" * 40, 200),
        ("/cars/new?days=x", 200),
        ("/cars/ads/missing", 404),
        ("/cars/mark/missing", 404),
        ("/boats/", 404),
    ],
)
def test_odd_addresses_get_a_page(store_ads, client, path, status):
    store_ads({"ad": AD})
    assert client.get(path).status_code == status


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ([], "expected edits"),
        ({"edits": {"price": {"marks": [["a", 1]], "rejected": []}}}, "expected edits"),
        ({"edits": {"colour": {"marks": [], "rejected": []}}}, "no field or concept 'colour'"),
        ({"edits": {"price": {"marks": [[0, 99]], "rejected": []}}}, "not on the page"),
    ],
)
def test_bad_marks_are_named_and_save_nothing(workspace, client, body, message):
    answer = client.post(open_page(client, "<p>$5</p>") + "/save", json=body)
    assert answer.status_code == 400
    assert message in answer.json["error"]
    assert not KnowledgeBase(workspace.path / "kb/cars").taught()


@pytest.mark.usefixtures("small_kb")
def test_a_value_marked_on_one_ad_is_read_from_the_next_and_can_be_cleared(workspace, client):
    def ad(fee, price):
        return f"<h1>Kia</h1><dl><dt>Fee</dt><dd>${fee}</dd><dt>Ours</dt><dd>{price}</dd></dl>"

    address = open_page(client, ad(9000, 77), "http://yard.test/1")
    edits = {"price": {"marks": [[15, 17]], "rejected": []}}
    assert client.post(address + "/save", json={"edits": edits, "single": True}).status_code == 200
    later = workspace.write("later.jsonl", [{"url": "http://yard.test/2", "html": ad(8000, 66)}])
    assert workspace.lines("extract", "kb/cars", later)[0]["fields"]["price"] == 66
    client.post(address + "/save", json={"edits": {"price": {"cleared": True}}, "single": True})
    assert workspace.lines("extract", "kb/cars", later)[0]["fields"]["price"] != 66


def test_names_in_citations_light_up_as_learn_would_cut_them(client):
    ontology = b"<http://lab.test/Person> a <http://www.w3.org/2002/07/owl#Class> ."
    client.post("/cars/ontology", data={"file": (io.BytesIO(ontology), "lab.ttl")})
    authors = ["Berg, A., & Chen, B.", "Dahl, C., Eng, D., & Foy, E.", "Gray, F.", "Holt, G., & Ives, H."]
    citations = [f"{names} (2020). On tides and maps, part {n}. Sea Notes." for n, names in enumerate(authors)]
    address = open_page(client, "<ul><li>" + "<li>".join(citations))
    ink = "".join(citations).replace(" ", "")
    marks = [[ink.index(name), ink.index(name) + len(name)] for name in ("Berg,A.", "Chen,B.", "Eng,D.")]
    found = client.post(address + "/preview", json={"edits": {"Person": {"marks": marks, "rejected": []}}}).json[
        "found"
    ]
    assert [ink[start:end] for start, end in found["Person"]["spans"]] == re.findall(
        r"\w+,[A-H]\.", "|".join(authors).replace(" ", "")
    )


@pytest.mark.parametrize(
    ("path", "name", "message"),
    [("mark", "ads.csv", "ads.csv is not a saved web page"), ("ontology", "a.ttl", "a.ttl")],
)
def test_a_wrong_file_is_named(client, path, name, message):
    answer = client.post(f"/cars/{path}", data={"file": (io.BytesIO(b"make,price"), name)})
    assert answer.status_code == 400
    assert re.search(f">{message}", answer.text)


def test_a_taken_port_is_named(workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in workspace.run("review", "--port", taken.getsockname()[1], status=1).stderr


def test_a_sites_token_is_not_shown_and_the_site_can_still_be_removed(workspace, client):
    with (domain := workspace.path / "kb/cars/domain.toml").open("a") as file:
        file.write('\n[[sites]]\nurl = "http://a.test/cars?token=s3cretvalue"\n')
    page = client.get("/cars/sites").text
    assert "s3cretvalue" not in page
    client.post("/cars/sites/remove", data={"url": re.search(r'value="(http://a\.test[^"]+)', page)[1]})
    assert "a.test" not in domain.read_text()
