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


@cache
def language(code: str) -> dict[str, Any]:
    """All the files in a language's folder as one table. It is empty for a language that has none."""
    folder, found = FOLDER / "languages" / code, dict[str, Any]()
    for name in sorted(file.name for file in folder.iterdir()) if code in language_codes() else ():
        if name.endswith(".toml"):
            found = joined(found, table(f"languages/{code}/{name.removesuffix('.toml')}"))
    return found


@cache
def language_codes() -> list[str]:
    return sorted(folder.name for folder in (FOLDER / "languages").iterdir() if folder.is_dir())


def joined(one: Any, other: Any) -> Any:
    """Tables and lists add up. Of two plain values, the first stands."""
    if isinstance(one, dict):
        return one | {key: joined(one[key], value) if key in one else value for key, value in other.items()}
    return one + [member for member in other if member not in one] if isinstance(one, list) else one


def english(kind: str) -> frozenset[str]:
    return frozenset(language("en")["words"][kind])


@cache
def field_words(setting: str) -> dict[str, str]:
    """The English words of one setting of all the known fields, each with its field."""
    return {word.lower(): name for name, field in language("en")["fields"].items() for word in field.get(setting, ())}


def wording(kind: str) -> str:
    """A regular expression for this kind of phrase in any language."""
    tables = (table(f"languages/{code}/pages") for code in language_codes())
    return any_of(pattern for each in tables for pattern in each["patterns"].get(kind, ()))


def markup(kind: str, section: str = "names") -> str:
    """A regular expression for the names that web authors give to this kind of thing."""
    return any_of(table("markup")[section][kind])


def any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(dict.fromkeys(patterns))})"


NUMBER_WORDS: dict[str, int] = language("en")["numbers"]
MULTIPLIERS: dict[str, int] = language("en")["multipliers"]
FUNCTION_WORDS, PREPOSITIONS, NEGATORS = english("function"), english("prepositions"), english("negators")
