"""What a crawl says and does when sites misbehave. Many sites share a crawl, since each must leave the others alone."""

import gzip
import ssl
import subprocess
import sys
import time
from base64 import b64encode
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

ADS = ["2004 Toyota Camry, auto, $3500", "2011 Honda Jazz manual, 96,000 kms, $7,200", "2008 Ford Focus, $2,900"]
QUIET = ["-L", "WARNING"]


def listing(ads=ADS, following=None):
    pager = f'<p><a rel="next" href="{following}">Next</a></p>' if following else ""
    return (
        f"<html><body><h1>Cars</h1><div>{''.join(f'<p>{ad}</p>' for ad in ads)}</div><nav>{pager}</nav></body></html>"
    )


def board(ads):
    pages = {f"/ad/{n}": f"<html><body><h2>Car {n}</h2><p>{ad}</p></body></html>" for n, ad in enumerate(ads)}
    links = "".join(f'<li><a href="{url}">Used car for sale, lot {url[4:]}</a>' for url in pages)
    return pages | {"/": f"<html><body><ul>{links}</ul></body></html>"}


def host(site):
    return site.url.split("/")[2]


def cut_short(handler):
    handler.wfile.write(
        b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 9999\r\n\r\n" + listing().encode()
    )
    handler.close_connection = True


def with_own_certificate(site, folder):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=127.0.0.1")
    now = datetime.now(UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (folder / "site.pem").write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "site.pem")
    site.server.socket = context.wrap_socket(site.server.socket, server_side=True)
    site.url = site.url.replace("http", "https")
    return site


def test_each_site_gets_one_line_that_names_the_cause(workspace, serve, tmp_path):
    endless = {f"/{n or ''}": listing([f"{ad}, lot {n}" for ad in ADS], f"/{n + 1}") for n in range(20)}
    challenge = "<html><title>Just a moment...</title><body>Checking your browser</body></html>"
    faults = [
        ("Forbidden by robots.txt", {"/robots.txt": "User-agent: *\nDisallow: /", "/": listing()}),
        ("HTTP 500 at robots.txt", {"/robots.txt": 500, "/": listing()}),
        ("bot wall", {"/": (503, {}, challenge)}),
        ("bot wall", {"/": challenge}),
        ("partly failed: behind a bot wall", {"/": listing(following="/2"), "/2": challenge}),
        ("render = true", {"/": '<html><body><div id="app"></div><script src="/app.js"></script></body></html>'}),
        ("no records found", {"/": "<html><body><p>Nothing is for sale today.</p></body></html>"}),
        ("HTTP 503", {"/": 503}),
        ("come back in 86400 s", {"/": (429, {"Retry-After": 86400}, "")}),
        ("timed out", {"/": lambda handler: time.sleep(30)}),
        ("cut short", {"/": cut_short}),
        ("redirect loop", {"/": (302, {"Location": "/"}, "")}),
        ("limit of 8 pages", endless),
        ("partly failed: HTTP 500", {"/": listing(following="/2"), "/2": 500}),
        ("partly failed: HTTP 404", board(ADS) | {"/ad/1": 404}),
        ("larger than the limit of 1 MB", {"/": (200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 2**22))}),
        ("larger than the limit of 1 MB", {"/": " " * 2**21}),
        ("nested", {"/": "<html><body>" + "<div>" * 5000 + "</div>" * 5000}),
        ("not a web page", {"/": (200, {"Content-Type": "application/pdf"}, b"%PDF\0\1")}),
    ]
    sites = [(cause, serve(pages)) for cause, pages in faults]
    sites.append(("certificate", with_own_certificate(serve({"/": listing()}), tmp_path)))
    # This pager repeats its last page for ever, which is an end and no fault.
    healthy = serve({f"/{n or ''}": listing(following=f"/{n + 1}") for n in range(20)})
    limits = ["MAX_LISTING_PAGES=8", f"DOWNLOAD_MAXSIZE={2**20}", "DOWNLOAD_TIMEOUT=4", "RETRY_TIMES=1"]
    options = QUIET + [part for limit in limits for part in ("-s", limit)]
    done = workspace.crawl("text_ads", healthy.url, *(site.url for _, site in sites), extra=options, status=1)
    lines = done.stderr.splitlines()
    assert len(lines) == len(sites), done.stderr
    for line, (cause, site) in zip(lines, sites, strict=True):
        assert line.startswith(f"error: {host(site)}: ") and cause in line
    assert len(workspace.rows(f"select * from cars where site = '{host(healthy)}'")) == len(ADS)
    assert not workspace.rows("select * from cars where text like '%browser%'")
    assert sites[2][1].requests == ["/robots.txt", "/"]
    runs = [line for line in workspace.lines("status") if line["kind"] == "run"]
    assert [run["site"] for run in runs if not run["trouble"]] == [host(healthy)]


def test_a_week_of_nights(workspace, serve):
    site = serve(board(ADS))
    assert workspace.crawl("text_ads", site.url, extra=QUIET).stderr == ""
    site.pages = board([ADS[0].replace("3500", "3100"), ADS[1]])
    workspace.crawl("text_ads", site.url, extra=["-s", "CLOSESPIDER_PAGECOUNT=2"])
    site.pages["/ad/1"] = 500
    assert not workspace.rows("select * from cars where gone_at is not null")
    workspace.crawl("text_ads", site.url, status=1)
    assert [row["make"] for row in workspace.rows("select * from cars where gone_at is not null")] == ["Ford"]
    site.pages = board([ADS[0].replace("3500", "3100"), ADS[1]])
    workspace.crawl("text_ads", site.url)
    lines = workspace.lines("status", "kb/cars", "--runs", "9")
    assert [line["complete"] for line in lines if line["kind"] == "run"] == [True, False, False, True]
    assert [(line["old"], line["new"]) for line in lines if line["kind"] == "cheaper"] == [(3500, 3100)]
    assert [line["fields"]["make"] for line in lines if line["kind"] == "gone"] == ["Ford"]
    with (workspace.path / "kb/cars/domain.toml").open("a") as domain:
        domain.write('\n[fields.gears]\ntype = "choice"\nchoices = { stick = ["manual"] }\n')
    workspace.run("reextract", "kb/cars")
    assert [row["new"] for row in workspace.rows("select * from changes")] == [3100]
    assert "gears" in workspace.rows()[0]


def test_the_site_sets_the_pace(workspace, serve):
    slow_times, busy_times = [], []

    def timed(page):
        return lambda handler: slow_times.append(time.monotonic()) or page

    def busy(handler):
        busy_times.append(time.monotonic())
        return (429, {"Retry-After": 2}, "") if len(busy_times) == 1 else listing()

    pages = {path: timed(page) for path, page in board(ADS).items()}
    slow = serve(pages | {"/robots.txt": "User-agent: framecrawl\nCrawl-delay: 1"})
    workspace.crawl("text_ads", slow.url, serve({"/": busy}).url)
    assert busy_times[1] - busy_times[0] > 1.9
    # The server notes a request a little after it was sent, and not always equally late.
    assert slow_times[-1] - slow_times[0] > 2.5
    assert min(later - earlier for earlier, later in pairwise(slow_times)) > 0.5


def test_unchanged_pages_are_not_sent_again_and_changed_ones_are(workspace, serve):
    pages, sent = board(ADS), []

    def answer(handler):
        page = pages[handler.path]
        if handler.path == "/ad/2":
            validator, asked = ("Last-Modified", "Mon, 01 Jan 2018 00:00:00 GMT"), "If-Modified-Since"
        else:
            validator, asked = ("ETag", f'"{hash(page)}"'), "If-None-Match"
        if handler.headers[asked] == validator[1]:
            return 304
        sent.append(handler.path)
        return 200, dict([validator]), page

    site = serve(dict.fromkeys(pages, answer))
    workspace.crawl("text_ads", site.url)
    sent.clear()
    pages["/ad/0"] = pages["/ad/0"].replace("3500", "3100")
    workspace.crawl("text_ads", site.url)
    assert sent == ["/ad/0"]
    assert [row["price"] for row in workspace.rows("select * from cars where gone_at is null order by price")] == [
        2900,
        3100,
        7200,
    ]


def test_a_password_reaches_its_site_and_nothing_else(workspace, serve):
    token, seen_elsewhere = b64encode(b"ann:s3cr@t").decode(), []

    def guarded(page):
        return lambda handler: page if handler.headers["Authorization"] == f"Basic {token}" else 401

    other = serve({"/": lambda handler: seen_elsewhere.append(dict(handler.headers)) or listing()})
    site = serve({path: guarded(page) for path, page in board(ADS).items()})
    start = site.url.replace("//", "//ann:s3cr%40t@")
    log = workspace.crawl("text_ads", start, other.url, extra=["-L", "DEBUG"]).stderr
    assert len(workspace.rows()) == 2 * len(ADS)
    everything = log + str(seen_elsewhere) + str([path.read_bytes() for path in workspace.path.glob("framecrawl.db*")])
    assert "s3cr" not in everything and token not in everything
    assert seen_elsewhere[0]["User-Agent"].startswith("framecrawl/")


def test_start_urls_that_list_the_same_ads_are_both_healthy(workspace, serve):
    pages = board(ADS)
    site = serve(pages | {"/again": pages["/"]})
    workspace.crawl("text_ads", site.url, site.url + "again")
    assert len(workspace.rows()) == len(ADS)


def test_the_crontab_line_works_as_written(workspace, serve, tmp_path_factory):
    manual = (Path(__file__).parents[2] / "docs/cron.md").read_text()
    command = manual.partition("```crontab\n")[2].partition("\n")[0].split(maxsplit=5)[5]
    home = tmp_path_factory.mktemp("home")
    (home / "framecrawl").symlink_to(workspace.path)
    (workspace.path / ".venv").symlink_to(sys.prefix)
    with (workspace.path / "kb/cars/domain.toml").open("a") as domain:
        domain.write(f'\n[[sites]]\nurl = "{serve({"/": listing()}).url}"\n')
    bare = {"HOME": str(home), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(["/bin/sh", "-c", command], cwd="/", env=bare, capture_output=True, timeout=300)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert len(workspace.rows()) == len(ADS)


def test_an_error_page_with_the_status_200_marks_nothing_gone(workspace, serve):
    site = serve({"/": listing(following="/2"), "/2": listing([f"Tidy {ad}" for ad in ADS[:2]])})
    workspace.crawl("text_ads", site.url)
    site.pages["/2"] = "<html><body><h1>Sorry, something went wrong</h1></body></html>"
    assert "3 records for the usual 5" in workspace.crawl("text_ads", site.url, status=1).stderr
    assert not workspace.rows("select * from cars where gone_at is not null")
