"""The gazetteer: the world's places of 500 people or more, from GeoNames. `make kb` derives its files."""

import gzip
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache

from learner.core.common import FOLDER
from learner.core.folding import plain
from learner.core.tsv import read_tsv

NAMES, KEYS = "places/names.tsv.gz", "places/keys.txt.gz"
# Each size, with the least population that has it.
SIZES = {"village": 0, "town": 5_000, "city": 150_000}


def size_of_place(name: str) -> str:
    """That of the largest place of this name, in any letter case; "" if there is none."""
    key = plain(name)
    for size, keys in _keys().items():
        if keys[bisect_right(keys, key) - 1] == key:
            return size
    return ""


def is_place(name: str) -> bool:
    return bool(size_of_place(name))


def places() -> Iterator[list[str]]:
    """Each place's square on the map, as half degrees north and east; its key; its name; and its size."""
    return read_tsv(_text(NAMES))


@cache
def _keys() -> dict[str, list[str]]:
    """Sorted. Sets would take longer to make than a command on one ad has."""
    return {size: keys.split() for size, keys in read_tsv(_text(KEYS))}


def _text(name: str) -> str:
    return gzip.decompress((FOLDER / name).read_bytes()).decode()
