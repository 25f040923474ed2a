import json

import pytest

from crawler.run.rendering import find_browser
from learner.core.errors import UserError

ADS = ["2004 Toyota Camry, auto, $3500", "2011 Honda Jazz manual, 96,000 kms, $7,200", "2008 Ford Focus, $2,900"]
SCRIPT = """fetch("/ads.json").then(reply => reply.json()).then(ads => {
  for (const ad of ads) document.getElementById("app").appendChild(document.createElement("p")).textContent = ad;
});"""


def test_a_script_built_listing_is_read_and_the_browser_stays_on_its_site(workspace, serve):
    try:
        find_browser()
    except UserError as error:
        pytest.skip(f"no browser to test with: {error}")
    other, agents = serve({"/": "", "/track.js": ""}), []
    scripts = f'<script src="{other.url}track.js"></script><script src="/moved.js"></script><script>{SCRIPT}</script>'
    site = serve(
        {
            "/": f'<html><body><h1>Cars</h1><div id="app"></div>{scripts}</body></html>',
            "/moved.js": (302, {"Location": f"{other.url}track.js"}, ""),
            "/ads.json": lambda handler: agents.append(handler.headers["User-Agent"]) or json.dumps(ADS),
        }
    )
    with (workspace.path / "kb/cars/domain.toml").open("a") as domain:
        domain.write(f'\n[[sites]]\nurl = "{site.url}"\nrender = true\n')
    assert workspace.crawl("text_ads", extra=["-L", "WARNING"]).stderr == ""
    assert sorted(row["text"] for row in workspace.rows()) == sorted(ADS)
    assert agents[0].startswith("framecrawl/")
    assert not other.requests
