"""`domain.toml`: the user's description of a domain's fields and sites."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

import msgspec
import tomli_w

from learner.core.decoding import read_toml
from learner.core.errors import UserError
from learner.core.fields import Field
from learner.core.secrets import with_variables

T = TypeVar("T")
SiteKind = Literal["tabular", "text"]


@dataclass
class Site:
    url: str
    kind: SiteKind = "text"
    # What to call it, in place of its host.
    name: str = ""
    render: bool = False
    # The address of its further pages, with {page} or {offset} in it, where no link leads to them.
    pages: str = ""
    # Language and country, such as "de_AT", where the site does not make them plain.
    locale: str = ""
    # Sent to this site alone. Here and in `url`, ${NAME} stands for an environment variable.
    headers: dict[str, str] = field(default_factory=dict)
    cookies: dict[str, str] = field(default_factory=dict)
    proxy: str = ""
    # The user's own XPath or CSS selector, by field.
    selectors: dict[str, str] = field(default_factory=dict)


@dataclass
class Domain:
    fields: list[Field] = field(default_factory=list)
    sites: list[Site] = field(default_factory=list)


def read_domain(path: Path) -> Domain:
    settings = read_toml(path)
    declared, sites = settings.pop("fields", {}), settings.pop("sites", [])
    if settings or not isinstance(declared, dict) or not isinstance(sites, list):
        found = f", not {next(iter(settings))!r}" if settings else ""
        raise UserError(f"{path}: expected [fields.NAME] and [[sites]] tables{found}")
    return Domain(
        [_build(Field, table, f"{path}: [fields.{name}]", name=name) for name, table in declared.items()],
        [_build(Site, table, f"{path}: site {number}") for number, table in enumerate(sites, 1)],
    )


def write_domain(domain: Domain) -> str:
    described = {each.name: {"type": each.type} | _settings(each) for each in domain.fields}
    sites = "".join(
        f"\n[[sites]]\n{tomli_w.dumps({'url': with_variables(site.url), 'kind': site.kind})}" for site in domain.sites
    )
    return (
        "# This file is yours to edit; framecrawl never rewrites it.\n\n" + tomli_w.dumps({"fields": described}) + sites
    )


def _settings(described: Field) -> dict[str, Any]:
    """Those that differ from their defaults."""
    blank = Field(described.name)
    return {s.name: value for s in fields(Field) if (value := getattr(described, s.name)) != getattr(blank, s.name)}


def _build(kind: type[T], table: object, where: str, **given: Any) -> T:
    """A dataclass from a TOML table, checked against its annotations."""
    if not isinstance(table, dict):
        raise UserError(f"{where} must be a table of settings")
    hints = {name: hint for name, hint in get_type_hints(kind).items() if name not in given}
    for name, value in table.items():
        if name not in hints:
            raise UserError(f"{where} has no setting {name!r}; it takes {', '.join(hints)}")
        try:
            msgspec.convert(value, hints[name])
        except msgspec.ValidationError:
            raise UserError(f"{where}: {name} must be {_describe(hints[name])}") from None
    try:
        return kind(**table, **given)
    except TypeError:
        raise UserError(f"{where} needs its {fields(kind)[0].name}") from None  # type: ignore[arg-type]


def _describe(hint: Any) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return "one of " + ", ".join(map(repr, arguments))
    if origin in (list, dict):
        return f"a {'list' if origin is list else 'table'}, each entry {_describe(arguments[-1])}"
    return {str: "text in quotes", bool: "true or false"}.get(hint, "a number")
