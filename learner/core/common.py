"""The data that all domains share, in `kb/common`: the words of languages and of markup, and shared weights."""

import tomllib
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import Any

# Beside the package, which a Scrapyd node imports from a zip file. A workspace has no copy that could fall behind.
FOLDER: Traversable = files("learner").parent / "kb" / "common"  # type: ignore[attr-defined]


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def english(kind: str) -> frozenset[str]:
    return frozenset(table("languages/en")["words"][kind])


def wording(kind: str) -> str:
    """A regular expression for this kind of phrase in any language."""
    return any_of(pattern for language in _languages() for pattern in language["patterns"].get(kind, ()))


def markup(kind: str, section: str = "names") -> str:
    """A regular expression for the names that web authors give to this kind of thing."""
    return any_of(table("markup")[section][kind])


def any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(patterns))})"


@cache
def _languages() -> list[dict[str, Any]]:
    names = sorted(file.name for file in (FOLDER / "languages").iterdir() if file.name.endswith(".toml"))
    return [table(f"languages/{name.removesuffix('.toml')}") for name in names]


NUMBER_WORDS: dict[str, int] = table("languages/en")["numbers"]
MULTIPLIERS: dict[str, int] = table("languages/en")["multipliers"]
FUNCTION_WORDS, PREPOSITIONS, NEGATORS = english("function"), english("prepositions"), english("negators")
