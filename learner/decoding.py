from charset_normalizer import from_bytes

from learner.errors import UserError

# What editors and spreadsheets save in. The library reads byte order marks itself.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def decode(data: bytes, name: str) -> str:
    best = from_bytes(data, cp_isolation=_ENCODINGS, threshold=1).best()
    if best is None:
        raise UserError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252")
    return str(best)
