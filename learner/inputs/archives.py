"""The pages in a WARC file."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any, cast

from learner.core.decoding import decode_page
from learner.core.errors import UserError
from learner.inputs.documents import Document

MAX_PAGE_BYTES = 100_000_000


def warc_pages(file: IO[bytes], path: Path, report: Callable[[str], None]) -> Iterator[Document]:
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    stream = SimpleNamespace(read=cast(Any, file).read1)  # `read` would drop what it has on meeting a cut.
    try:
        for record in ArchiveIterator(stream, no_record_parse=True):
            url = record.rec_headers.get_header("WARC-Target-URI")
            is_response = record.rec_type == "response" and url
            message = record.raw_stream.read(MAX_PAGE_BYTES + 1) if is_response else b""
            while record.raw_stream.read(1 << 20):
                pass
            if record.length is None or record.raw_stream.tell() < record.length:
                raise EOFError
            try:
                if message and (html := _html(message, record)) is not None:
                    yield Document(url, html=html, url=url)
            except UserError as error:
                report(f"{path}: {url}: {error}")
        file.read(1)  # The library takes a packed file that is cut off for one that has ended.
    except ArchiveLoadFailed:
        raise UserError(f"{path}: not a WARC file, or a damaged one") from None
    except EOFError:
        raise UserError(f"{path}: the file is cut off, and its last record is left out") from None


def _html(message: bytes, record: Any) -> str | None:
    """None unless the HTTP response is a page."""
    from warcio.bufferedreaders import ChunkedDataReader
    from warcio.statusandheaders import StatusAndHeadersParser

    stream = io.BytesIO(message)
    headers = StatusAndHeadersParser([], verify=False).parse(stream)
    kind = headers.get_header("Content-Type", "")
    if headers.get_statuscode() != "200" or "html" not in kind.lower():
        return None
    if record.rec_headers.get_header("WARC-Truncated"):
        raise UserError("only a part of the page was archived")
    is_chunked = headers.get_header("Transfer-Encoding", "").lower() == "chunked"
    body = (ChunkedDataReader(stream) if is_chunked else stream).read()
    body = _unpacked(body, headers.get_header("Content-Encoding", ""))
    if max(len(message), len(body)) > MAX_PAGE_BYTES:
        raise UserError(f"the page is over {MAX_PAGE_BYTES:,} bytes")
    return decode_page(body, kind)


def _unpacked(body: bytes, encoding: str) -> bytes:
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError

    response = HTTPResponse(io.BytesIO(body), {"Content-Encoding": encoding}, preload_content=False)
    try:
        return response.read(MAX_PAGE_BYTES + 1)
    except DecodeError:
        if b"<" in body[:8]:  # A browser archives the unpacked page under the headers of the packed one.
            return body
        raise UserError(f"the page is not in {encoding}, as its header says") from None
