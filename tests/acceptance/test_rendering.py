import json

import pytest

from crawler.run.rendering import find_browser
from learner.core.errors import UserError

ADS = ["2004 Toyota Camry, auto, $3500", "2011 Honda Jazz manual, 96,000 kms, $7,200", "2008 Ford Focus, $2,900"]
SCRIPT = """fetch("/ads.json").then(reply => reply.json()).then(ads => {
  for (const ad of ads) document.getElementById("app").appendChild(document.createElement("p")).textContent = ad;
});"""
APP = """<div id=app></div><script>
let shown = [], last = 0;
const ask = () => fetch("/api/" + ++last).then(reply => reply.json()).then(found => {
  shown = %s;
  const cards = shown.map(n => `<div class=ad><h3><a href="#/ad/${n}">2004 Toyota Camry, lot ${n}</a></h3></div>`);
  app.innerHTML = cards.join("") + (last < 3 ? "<button onclick='ask()'>%s</button>" : "");
});
const lot = +location.hash.split("/")[2];
if (lot) app.innerHTML = `<h1>2004 Toyota Camry, lot ${lot}</h1><p>A tidy family car. Asking $${3000 + lot}.</p>`;
else ask();
</script>"""
ENDLESS = """<style>p { height: 300px }</style><div id=app></div><div id=end>Loading</div><script>
let last = 0;
new IntersectionObserver(([seen]) => seen.isIntersecting && fetch("/api/" + ++last).then(reply => reply.json()).then(
  ads => setTimeout(() => ads.forEach(ad => app.appendChild(document.createElement("p")).textContent = ad), 200)
)).observe(end);
</script>"""


def declare(workspace, url, settings=""):
    with (workspace.path / "kb/cars/domain.toml").open("a") as domain:
        domain.write(f'\n[[sites]]\nurl = "{url}"\nrender = true\n{settings}\n')


@pytest.fixture(autouse=True)
def _browser():
    try:
        find_browser()
    except UserError as error:
        pytest.skip(f"no browser to test with: {error}")


@pytest.mark.parametrize("button", [("shown.concat(found)", "Load more"), ("found", "Next")], ids=["more", "next"])
def test_buttons_are_clicked_and_routes_followed_behind_a_login(workspace, serve, button):
    def guarded(page):
        return lambda handler: page if handler.headers["Authorization"] == "Basic YW5uOnB3" else 401

    pages = {f"/api/{n + 1}": json.dumps([3 * n + 1, 3 * n + 2, 3 * n + 3]) for n in range(3)} | {"/": APP % button}
    site = serve({path: guarded(page) for path, page in pages.items()})
    declare(workspace, site.url.replace("//", "//ann:pw@"))
    assert workspace.crawl("text_ads", extra=["-L", "WARNING"]).stderr == ""
    assert sorted(row["price"] for row in workspace.rows()) == list(range(3001, 3010))


def test_a_listing_that_grows_as_it_is_scrolled_is_read_to_its_end(workspace, serve):
    ads = [f"{ADS[n % 3].rpartition('$')[0]}${3000 + n}" for n in range(18)]
    site = serve({f"/api/{n + 1}": json.dumps(ads[6 * n : 6 * n + 6]) for n in range(4)} | {"/": ENDLESS})
    declare(workspace, site.url)
    assert workspace.crawl("text_ads", extra=["-L", "WARNING"]).stderr == ""
    assert sorted(row["price"] for row in workspace.rows()) == list(range(3000, 3018))


def test_the_browser_takes_the_sites_proxy_to_that_site_alone(workspace, serve):
    def guarded(page):
        asking = (407, {"Proxy-Authenticate": "Basic realm=proxy"}, "")
        return lambda handler: page if handler.headers["Proxy-Authorization"] == "Basic YW5uOnB3" else asking

    others = ["other.test", "lub.test", "myclub.test", "ads.club.test", "club.test.other.test", "lib.test"]
    scripts = "".join(f"<script src=/to/{host}></script>" for host in others)
    pages = {f"club.test/to/{host}": (302, {"Location": f"http://{host}/x.js"}, "") for host in others} | {
        "club.test/": f"<h1>Cars</h1><div id=app></div>{scripts}<script src=http://cdn.lib.test/app.js></script>",
        "club.test/ads.json": json.dumps(ADS),
        "cdn.lib.test/app.js": (200, {"Content-Type": "text/javascript"}, SCRIPT),
    }
    proxy = serve({f"http://{address}": guarded(page) for address, page in pages.items()})
    declare(workspace, "http://club.test/", f'proxy = "{proxy.url.replace("//", "//ann:pw@")}"')
    assert workspace.crawl("text_ads", extra=["-L", "WARNING", "-s", "RENDER_HOSTS=*.lib.test"]).stderr == ""
    assert sorted(row["text"] for row in workspace.rows()) == sorted(ADS)
    assert {url.split("/")[2] for url in proxy.requests} == {"club.test", "cdn.lib.test"}


def test_a_script_built_listing_is_read_and_the_browser_stays_on_its_site(workspace, serve):
    other, agents = serve({"/": "", "/track.js": ""}), []
    scripts = f'<script src="{other.url}track.js"></script><script src="/moved.js"></script><script>{SCRIPT}</script>'
    site = serve(
        {
            "/": f'<html><body><h1>Cars</h1><div id="app"></div>{scripts}</body></html>',
            "/moved.js": (302, {"Location": f"{other.url}track.js"}, ""),
            "/ads.json": lambda handler: agents.append(handler.headers["User-Agent"]) or json.dumps(ADS),
        }
    )
    declare(workspace, site.url)
    assert workspace.crawl("text_ads", extra=["-L", "WARNING"]).stderr == ""
    assert sorted(row["text"] for row in workspace.rows()) == sorted(ADS)
    assert agents[0].startswith("framecrawl/")
    assert not other.requests
