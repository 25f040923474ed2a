import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command, cwd):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from the source distribution, so it holds nothing that an earlier build left behind."""
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    return next(folder.glob("*.whl"))


def test_the_wheel_installs_and_both_crawls_run_in_a_new_workspace(wheel, tmp_path):
    names = zipfile.ZipFile(wheel).namelist()
    assert "crawler/review/templates/base.html" in names
    assert not [name for name in names if "/taught/" in name or "/learned/" in name or name.startswith("tests")]
    venv.create(tmp_path / "env")
    python, framecrawl = tmp_path / "env/bin/python", tmp_path / "env/bin/framecrawl"
    run(sys.executable, "-m", "pip", "--python", python, "install", "--quiet", wheel, cwd=tmp_path)
    run(framecrawl, "init", "work", cwd=tmp_path)
    work = tmp_path / "work"
    assert "dealer-cars.example: 2 pages, 10 records" in run(framecrawl, "crawl", "tabular_cars", cwd=work).stderr
    for domain in ("cars", "realestate", "jobs"):
        assert "records;" in run(framecrawl, "crawl", "text_ads", "-a", f"kb=kb/{domain}", cwd=work).stderr
    assert "Camry" in run(framecrawl, "graph", "kb/cars", "framecrawl.db", cwd=work).stdout
    # In any folder, and without harm to a workspace that is in use.
    assert '"Yaris"' in run(framecrawl, "explain", work / "kb/cars", "2010 Toyota Yaris", cwd="/").stdout
    run(framecrawl, "init", "work", cwd=tmp_path)
    assert (work / "kb/cars/taught").exists()


def test_another_scrapy_project_uses_the_matcher(tmp_path, serve):
    site = serve({"/": "<p>2004 Toyota Camry, auto</p><p>$3500</p>"})
    settings = (ROOT / "docs/python.md").read_text().split("```python")[-1].split("```")[0]
    (tmp_path / "settings.py").write_text(f"{settings}\nFRAMECRAWL_KB = {str(ROOT / 'kb/cars')!r}")
    (tmp_path / "scrapy.cfg").write_text("[settings]\ndefault = settings")
    (tmp_path / "mine.py").write_text(
        "import scrapy\n"
        "class Mine(scrapy.Spider):\n"
        f"    name, start_urls = 'mine', [{site.url!r}]\n"
        "    def parse(self, response):\n"
        "        yield {'description': response.css('p::text').getall(), 'year': 1999}\n"
    )
    scrapy = Path(sysconfig.get_path("scripts"), "scrapy")
    closed = ["-s", "TELNETCONSOLE_ENABLED=0", "-s", "REMOTE_CONTROL_ENABLED=0", "-s", "COOKIES_ENABLED=0"]
    line = run(scrapy, "runspider", "mine.py", "-o", "-:jsonl", *closed, cwd=tmp_path).stdout
    assert all(part in line for part in ('"year": 1999', '"model": "Camry"', '"price": 3500', '"style": null'))
