import tomllib
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from learner.core.errors import UserError

# What editors and spreadsheets save in. The library reads byte order marks itself.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, name: str) -> str:
    readings = list(from_bytes(data, cp_isolation=_ENCODINGS, threshold=1))
    if not readings:
        raise UserError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252")
    # Bytes that are valid UTF-8 are UTF-8, whichever reading the library finds more like a language.
    return str(min(readings, key=lambda reading: "utf_8" not in reading.could_be_from_charset))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes(), str(path)))
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None


def decode_page(data: bytes, content_type: str | None = None) -> str:
    """As a browser does: by what is declared, else as UTF-8 if it is that, else as Windows-1252."""
    if not (http_content_type_encoding(content_type) or html_body_declared_encoding(data)):
        content_type = f"text/html; charset={undeclared_encoding(data)}"
    return html_to_unicode(content_type, data)[1]


def undeclared_encoding(data: bytes) -> str:
    read = data.decode(errors="replace")
    # A stray byte, or a character cut in half, leaves a page in UTF-8.
    return "utf-8" if 2 * read.count("\ufffd") <= len(read) - len(read.encode("ascii", "ignore")) else "cp1252"
