import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = sorted(path.stem for path in (ROOT / "crawler/commands").glob("[a-z]*.py"))


def table(*rows):
    return "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows) + "</table>"


def test_the_readmes_commands_work(workspace, serve):
    sites = {
        "https://dealer.example/stock": table(["Make", "Price"], ["Kia", "$5,000"], ["Fiat", "$4,000"]),
        "https://board.example/cars": "<hr>2004 Toyota Camry, $3500<hr>2011 Honda Jazz, $7,200<hr>",
        "https://marina.example/sale": table(["Builder", "Length"], ["Halvor", "31 ft"], ["Marlo", "27 ft"]),
    }
    text = README
    for url, html in sites.items():
        text = text.replace(url, serve({"/": html, "/?sort=newest": html}).url)
    commands = [shlex.split(line, comments=True)[1:] for line in re.findall(r"(?m)^scrapy .*", text)]
    for command in commands:
        command = [word for word in command if word != "--notify" and "://TOPIC" not in word]  # Nothing may be sent.
        if command != ["review"]:  # It serves until stopped; tests/crawler/review drives it in a browser.
            workspace.run(*command)
    assert sorted(row["price"] for row in workspace.rows()) == [3500, 4000, 5000, 7200]
    assert sorted(row["length"] for row in workspace.rows("select * from boats")) == [27, 31]


def test_make_demo_shows_the_readmes_row(workspace):
    (workspace.path / ".venv").mkdir()
    (workspace.path / ".venv/bin").symlink_to(Path(sys.executable).parent)
    make = ["make", "--file", ROOT / "Makefile", "--assume-old", ".venv/installed", "demo"]
    shown = subprocess.run(make, cwd=workspace.path, capture_output=True, text=True, check=True).stdout
    assert re.search(r"Chevrolet +Silverado +2008 +5800", shown)
    ad, names, values = re.search(r"> (.*)\n\n\|(.*)\|\n.*\n\|(.*)\|", README).groups()
    (row,) = [row for row in workspace.rows() if row["text"] == ad]
    assert [str(row[name.strip()]) for name in names.split("|")] == [value.strip() for value in values.split("|")]


def test_the_readme_gives_the_manuals_crontab_line():
    assert re.search(r"```crontab\n(.*)", README)[1] in (ROOT / "docs/cron.md").read_text()


def test_the_python_example_runs(workspace):
    example = (ROOT / "docs/python.md").read_text().split("```python")[1].split("```")[0]
    done = subprocess.run(
        [sys.executable, "-c", example], cwd=workspace.path, capture_output=True, text=True, check=True
    )
    assert "'price': 3500" in done.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_documented_and_has_help(workspace, command):
    assert re.search(rf"(`|scrapy |framecrawl ){command}\b", README)
    assert len(workspace.run(command, "--help").stdout.splitlines()) > 5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"(?m)^#+ (.*)", path.read_text()) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_a_closed_pipe_is_no_error(workspace):
    ads = workspace.write("ads.jsonl", [{"text": "2004 Toyota Camry, $3500"}] * 5000)
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(workspace.command("extract", "kb/cars", ads), cwd=workspace.path, stdout=writing, stderr=-1)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")
