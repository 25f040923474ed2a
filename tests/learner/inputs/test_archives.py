import gzip
import io
import sys
import zlib

import brotli
import pytest
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from learner.api import read_documents
from learner.inputs import archives

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PAGE = "<p>é, and more words</p>"
BODY = PAGE.encode()
HTML = {"Content-Type": "text/html"}


def warc(*responses, packed=False, about=None):
    writer = WARCWriter(file := io.BytesIO(), gzip=packed)
    for number, (status, headers, body) in enumerate(responses):
        headers = StatusAndHeaders(status, list(headers.items()), protocol="HTTP/1.1")
        url = f"http://a.example/{number}"
        writer.write_record(
            writer.create_warc_record(url, "response", io.BytesIO(body), http_headers=headers, warc_headers_dict=about)
        )
    return file.getvalue()


def read(path, content):
    path.write_bytes(content)
    problems = []
    return [(page.url, page.html) for page in read_documents([path], problems.append)], problems


def chunked(body):
    return b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in (body[:5], body[5:], b""))


@pytest.mark.parametrize(
    ("headers", "body"),
    [
        ({}, BODY),
        ({"Content-Type": "Text/HTML; Charset=Windows-1252"}, PAGE.encode("cp1252")),
        ({"Content-Encoding": "gzip"}, gzip.compress(BODY)),
        ({"Content-Encoding": "deflate"}, zlib.compress(BODY)),
        ({"Content-Encoding": "br"}, brotli.compress(BODY)),
        ({"content-encoding": "ZSTD"}, zstd.compress(BODY)),
        ({"Content-Encoding": "br", "Transfer-Encoding": "Chunked"}, chunked(brotli.compress(BODY))),
        *(({"Content-Encoding": name, "Transfer-Encoding": "chunked"}, BODY) for name in ("gzip", "br", "zstd")),
    ],
)
def test_a_warc_gives_its_pages_however_they_were_sent(tmp_path, headers, body):
    others = [("404 No", HTML, BODY), ("200 OK", {"Content-Type": "image/png"}, BODY)]
    content = warc(("200 OK", HTML | headers, body), *others, packed=True)
    assert read(tmp_path / "a.warc.gz", content) == ([("http://a.example/0", PAGE)], [])


@pytest.mark.parametrize("name", ["a.warc", "a.warc.gz"])
def test_a_warc_that_is_cut_off_anywhere_says_so_and_gives_no_part_of_a_page(tmp_path, name):
    one = warc(("200 OK", HTML, BODY), packed=name.endswith("gz"))
    for size in range(2, len(one) - 30, 7):
        pages, problems = read(tmp_path / name, one + one[:size])
        assert pages == [("http://a.example/0", PAGE)]
        assert ["cut off" in each or "damaged" in each for each in problems] == [True], size


@pytest.mark.parametrize(
    ("headers", "body", "about", "cause"),
    [
        ({}, BODY, {"WARC-Truncated": "length"}, "only a part of the page"),
        ({"Content-Encoding": "gzip"}, b"\x1f\x8b" + bytes(40), None, "the page is not in gzip"),
        ({"Content-Encoding": "br"}, brotli.compress(BODY * 100), None, "the page is over 1,000 bytes"),
    ],
)
def test_a_page_that_cannot_be_had_whole_is_named(tmp_path, monkeypatch, headers, body, about, cause):
    monkeypatch.setattr(archives, "MAX_PAGE_BYTES", 1000)
    content = warc(("200 OK", HTML | headers, body), about=about) + warc(("200 OK", HTML, BODY))
    pages, (problem,) = read(tmp_path / "a.warc", content)
    assert pages == [("http://a.example/0", PAGE)]
    assert f"http://a.example/0: {cause}" in problem
