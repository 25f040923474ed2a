"""Brings the files of a base or learned folder up to today's format, in memory. A released step is never edited."""

import re
from collections.abc import Callable

from learner.core.errors import UserError

Files = dict[str, str]


def _rename_features(files: Files) -> Files:
    names = {"standing": "hit rate", "company": "companion"}
    in_second_column = re.compile(rf"(?m)^([^\t\n]*\t)({'|'.join(names)})(?=\t)")
    return {
        name: in_second_column.sub(lambda row: row[1] + names[row[2]], text) if name.startswith("weights/") else text
        for name, text in files.items()
    }


_STEPS: list[Callable[[Files], Files]] = [_rename_features]
FORMAT = 1 + len(_STEPS)


def migrated(files: Files, version: int, folder: str) -> Files:
    if version > FORMAT:
        raise UserError(f"{folder} has format {version}, from a newer framecrawl; this one reads {FORMAT}")
    for step in _STEPS[version - 1 :]:
        files = step(files)
    return files
