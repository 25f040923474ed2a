"""Files to documents: tables, texts, pages, folders, WARC and JSON Lines."""

import gzip
import io
import json
import lzma
import re
import sys
import zlib
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from math import inf
from pathlib import Path
from typing import IO, Any, cast

import orjson

from learner.core.decoding import decode, decode_page
from learner.core.errors import UserError
from learner.core.tokens import check_length
from learner.inputs.archives import warc_pages
from learner.inputs.documents import Document
from learner.inputs.spreadsheets import cell_text, csv_rows, xlsx_rows

# Told about each bad line or file; reading then goes on with the next.
Report = Callable[[str], None]
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
_open_plain = partial(open, buffering=1 << 24)  # A line that outruns the buffer is searched byte by byte.
_TYPES = {
    "text": str,
    "html": str,
    "url": str,
    "site": str,
    "cells": dict,
    "fields": dict,
    "also": dict,
    "instances": dict,
    "records": list,
    "wrappers": dict,
}
_XML_ROOT = re.compile(r"<(rss|feed|rdf:RDF)[\s>]").search
_NOT_A_LINE = "each line must be one JSON object: "
_TYPE_NAMES = {str: "text", dict: "an object", list: "a list"}


def refuse(problem: str) -> None:
    raise UserError(problem)


def read_documents(paths: Iterable[str | Path], report: Report = refuse) -> Iterator[Document]:
    """Streams the documents in `paths`. "-" is standard input. A missing path is refused before any work."""
    files = [file for path in paths for file in _files(Path(path))]
    return (document for file in files for document in _read_file(file, report))


def _files(path: Path) -> list[Path]:
    if path.is_dir():
        found = sorted(file for file in path.rglob("*") if file.is_file() and _format(file) in _READERS)
        # Beside other files, these are mostly a saved page's parts or a program's settings.
        found = [file for file in found if _format(file) not in (".json", ".xml")] or found
        if not found:
            raise UserError(f"{path}: no readable files in this folder")
        return found
    if str(path) != "-" and not path.exists():
        raise UserError(f"{path}: no such file")
    if str(path) != "-" and _format(path) not in _READERS:
        raise UserError(f"{path}: unknown kind of file; expected one of {' '.join(_READERS)}")
    return [path]


def _format(path: Path) -> str:
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def _read_file(path: Path, report: Report) -> Iterator[Document]:
    try:
        if str(path) == "-":
            start = cast(Any, sys.stdin.buffer).peek(64).removeprefix(BOM_UTF8).lstrip()[:1]
            yield from _READERS[{b"{": ".jsonl", b"<": ".html"}.get(start, ".txt")](sys.stdin.buffer, path, report)
        else:
            with _OPENERS.get(path.suffix.lower(), _open_plain)(path, "rb") as file:
                yield from _READERS[_format(path)](file, path, report)
    except UserError as error:
        report(str(error))
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        report(f"{path}: {getattr(error, 'strerror', None) or error}")


def _json_lines(file: IO[bytes], path: Path, report: Report) -> Iterator[Document]:
    name = path.name
    if cast(Any, file).peek(2)[:2] in (BOM_UTF16_LE, BOM_UTF16_BE):  # As PowerShell's ">" writes it.
        file = io.BytesIO(decode(file.read(), str(path)).encode())
    for number, line in enumerate(file, 1):
        if line.isspace():
            continue
        try:
            document = _document(_parse(line), f"{name}:{number}")
        except (ValueError, RecursionError, UserError) as error:
            report(f"{path}:{number}: {_NOT_A_LINE + error.msg if isinstance(error, json.JSONDecodeError) else error}")
        else:
            yield document


def _parse(line: bytes) -> Any:
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError:
        # The standard parser also takes a byte order mark, pandas' NaN, and the half of an emoji that ends a cut text.
        parsed = json.loads(line, parse_constant=lambda name: None)
        return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(parsed, ensure_ascii=False)))


def _document(line: Any, default_id: str) -> Document:
    document = Document(line.get("id", default_id) if isinstance(line, dict) else default_id)
    for key, value in line.items() if isinstance(line, dict) else ():
        if key in _TYPES and value is not None:
            if not isinstance(value, _TYPES[key]):
                raise ValueError(f'"{key}" must be {_TYPE_NAMES[_TYPES[key]]}')
            setattr(document, key, value if isinstance(value, str) else _checked(key, value))
    if document.text is None and document.html is None and document.cells is None:
        raise ValueError('expected an object with "text" or "html"')
    check_length(document.text or "")
    return document


def _checked(key: str, value: Any) -> Any:
    if key == "cells":
        return {name: cell_text(cell) for name, cell in value.items() if cell is not None}
    if key in ("also", "instances") and not all(isinstance(values, list) for values in value.values()):
        raise ValueError(f'"{key}" must hold lists')
    for labels in {"fields": [value], "records": value}.get(key, ()):
        _check_labels(labels)
    return value


def _check_labels(labels: object) -> None:
    if not isinstance(labels, dict):
        raise ValueError('each of "records" must be an object of labels')
    for name, label in labels.items():
        if isinstance(label, bool):
            labels[name] = cell_text(label)
        elif isinstance(label, list | dict) or label in (inf, -inf):
            raise ValueError(f'the label of "{name}" must be text, a number or null')


def _text(file: IO[bytes], path: Path, report: Report) -> Iterator[Document]:
    text = decode(file.read(), str(path)).replace("\r\n", "\n")
    check_length(text, f"{path}: ")
    yield Document(str(path), text=text)


def _page(file: IO[bytes], path: Path, report: Report) -> Iterator[Document]:
    """Saved pages in one folder count as one site."""
    yield Document(str(path), html=decode_page(file.read()), site=str(path.parent))


def _json_page(file: IO[bytes], path: Path, report: Report) -> Iterator[Document]:
    """A site's answer. One that is damaged would pass for HTML."""
    text = decode(file.read(), str(path))
    try:
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        hint = "; a file with an object on each line is called .jsonl" * error.msg.startswith("Extra")
        raise UserError(f"{path}:{error.lineno}: not JSON: {error.msg}{hint}") from None
    except RecursionError:
        raise UserError(f"{path}: the JSON is nested too deep") from None
    yield Document(str(path), html=text, site=str(path.parent))


def _xml_page(file: IO[bytes], path: Path, report: Report) -> Iterator[Document]:
    """A feed is read however sloppy it is, so its last item would be too, were it cut off."""
    for document in _page(file, path, report):
        if (root := _XML_ROOT(document.html or "")) and f"</{root[1]}" not in root.string:
            raise UserError(f"{path}: the file is cut off: <{root[1]}> is never closed")
        yield document


_READERS: dict[str, Callable[[IO[bytes], Path, Report], Iterator[Document]]] = {
    ".csv": csv_rows,
    ".tsv": csv_rows,
    ".xlsx": xlsx_rows,
    ".txt": _text,
    ".html": _page,
    ".htm": _page,
    ".json": _json_page,
    ".xml": _xml_page,
    ".rss": _xml_page,
    ".atom": _xml_page,
    ".warc": warc_pages,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
}
