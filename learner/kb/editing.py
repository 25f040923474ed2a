"""Edits of `domain.toml` that the user has asked for. Comments and layout stay, and a missing file is created."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import Comment, Table, Whitespace

from learner.core.decoding import decode
from learner.core.errors import UserError
from learner.core.fields import FieldType
from learner.core.folding import plain
from learner.core.secrets import stored_url, with_variables
from learner.core.urls import canonical
from learner.kb.atomic import write_file
from learner.kb.domain import Site, read_domain
from learner.kb.folder import DOMAIN, KnowledgeBase

_SAMPLES_NOTE = re.compile(r"(?m)^# Sample sites\b.*\n")


def add_site(kb: KnowledgeBase, site: Site, in_place_of: Callable[[str], bool] = lambda url: False) -> None:
    """`in_place_of` picks the samples by their URL. A site that is there already keeps its other settings."""
    usual = asdict(Site(""))
    settings = {name: value for name, value in asdict(site).items() if name == "kind" or value != usual[name]}
    with _editing(kb) as draft:
        if draft.drop_sites(in_place_of):
            draft.text = _SAMPLES_NOTE.sub("", draft.text)
        with draft.parsed() as document:
            known = [entry for entry in document.get("sites", []) if is_same_page(entry["url"], site.url)]
            if known:
                known[0].update({name: value for name, value in settings.items() if known[0].get(name) != value})
            elif isinstance(document.get("sites"), tomlkit.items.Array):
                document["sites"].append(settings)
            else:
                document.setdefault("sites", tomlkit.aot()).append(settings)
        draft.text = re.sub(r"(?m)^([^#\s].*\n)(?=\[\[sites\]\]\n(?:[^\[].*\n?)*\Z)", r"\1\n", draft.text)


def remove_site(kb: KnowledgeBase, url: str) -> None:
    with _editing(kb) as draft:
        if not draft.drop_sites(lambda other: is_same_page(other, url)):
            raise UserError(f"{kb.path / DOMAIN} has no site {stored_url(url)}")


def is_same_page(one: str, other: str) -> bool:
    """Whether a secret is written out, or has a stand-in or a variable."""
    ones, others = ({stored_url(url), stored_url(with_variables(url))} for url in (one, other))
    is_same_route = one.partition("#")[2] == other.partition("#")[2]
    return is_same_route and not set(map(canonical, ones)).isdisjoint(map(canonical, others))


def add_field(kb: KnowledgeBase, name: str, kind: FieldType = "text", **settings: Any) -> None:
    """`settings` are those of `Field`, such as `headers`."""
    with _editing(kb) as draft, draft.parsed() as document:
        _check_free(kb, name)
        table = tomlkit.table()
        table.update({"type": kind, **settings})
        fields = document.setdefault("fields", tomlkit.table(is_super_table=True))
        # What follows the last field, such as the heading of the sites, moves below the new one.
        _put_trailing(table, _take_trailing(fields) or [tomlkit.nl()])
        fields[name] = table


def rename_field(kb: KnowledgeBase, name: str, new_name: str) -> None:
    """Its selectors follow, and the old name becomes a header, so that the columns of that name still fill it."""
    with _editing(kb) as draft:
        with draft.parsed() as document:
            field = _declared(kb, document, name)
            _check_free(kb, new_name, but=name)
            if name not in field.get("headers", []):
                trailing = _take_trailing(field)
                field.setdefault("headers", []).append(name)
                _put_trailing(field, trailing)
            for selectors in _selectors(document, name):
                selectors[new_name] = selectors.pop(name)
        # tomlkit cannot rename in place, and the order of the fields is that of the columns.
        heading = rf"""(?m)^(\s*\[\s*fields\s*\.\s*)(["']?){re.escape(name)}\2(?=\s*[.\]])"""
        draft.text = re.sub(heading, lambda found: found[1] + tomlkit.key(new_name).as_string(), draft.text)
        with draft.parsed() as document:
            if name in (fields := document["fields"]) and name != new_name:
                fields[new_name] = fields.pop(name)


def remove_field(kb: KnowledgeBase, name: str) -> None:
    """With its selectors. Its column stays in the database."""
    with _editing(kb) as draft:
        with draft.parsed() as document:
            _declared(kb, document, name)
            for selectors in _selectors(document, name):
                del selectors[name]
        draft.drop(lambda document: (document["fields"], name))


class _Draft:
    def __init__(self, text: str) -> None:
        self.text = text

    @contextmanager
    def parsed(self) -> Iterator[Any]:
        document = tomlkit.parse(self.text)
        yield document
        self.text = tomlkit.dumps(document)

    def drop_sites(self, is_unwanted: Callable[[str], bool]) -> bool:
        places = [at for at, site in enumerate(tomlkit.parse(self.text).get("sites", [])) if is_unwanted(site["url"])]
        for place in reversed(places):
            self.drop(lambda document: (document["sites"], place))  # noqa: B023
        return bool(places)

    def drop(self, find: Callable[[Any], tuple[Any, str | int]]) -> None:
        """tomlkit counts the comments after a table as its own, though they speak of what follows. They stay."""
        before = self.text
        with self.parsed() as document:
            holder, key = find(document)
            kept = "".join(item.as_string() for item in _take_trailing(holder[key])).lstrip("\n")
            del holder[key]
            if document.get("sites") == []:  # It would be written as `sites = []`, above all else.
                del document["sites"]
        if kept.strip() and (end := before.find(kept)) >= 0:
            following = before[end + len(kept) :]
            cut = len(self.text) - len(following) if self.text.endswith(following) else len(self.text)
            self.text = self.text[:cut] + kept + self.text[cut:]


@contextmanager
def _editing(kb: KnowledgeBase) -> Iterator[_Draft]:
    """The file is replaced only by one that reads."""
    path, trial = kb.path / DOMAIN, kb.path / f".{DOMAIN}"
    with kb.writing():
        text = decode(path.read_bytes(), str(path)) if kb.exists and read_domain(path) else ""
        draft = _Draft(text.replace("\r\n", "\n").rstrip("\n") + "\n" * bool(text))
        yield draft
        edited = (draft.text.strip("\n") + "\n").replace("\n", "\r\n" if "\r\n" in text else "\n")
        try:
            write_file(trial, [edited.encode()])
            read_domain(trial)
            if kb.exists:
                trial.chmod(path.stat().st_mode)
            trial.replace(path)
        except UserError as error:
            raise UserError(str(error).replace(str(trial), str(path))) from None
        finally:
            trial.unlink(missing_ok=True)


def _take_trailing(table: object) -> list[Any]:
    """Removes the comments and blank lines that end a table, or its last inner table."""
    if not isinstance(table, Table):
        return []
    body, taken = table.value.body, list[Any]()
    while body and isinstance(body[-1][1], Comment | Whitespace):
        taken.insert(0, body.pop()[1])
    return taken or (_take_trailing(body[-1][1]) if body else [])


def _put_trailing(table: Any, trailing: list[Any]) -> None:
    if trailing and table.value.body and isinstance(last := table.value.body[-1][1], Table):
        _put_trailing(last, trailing)
    elif trailing:
        table.value.body.extend((None, item) for item in trailing)


def _declared(kb: KnowledgeBase, document: TOMLDocument, name: str) -> Any:
    if name not in (fields := document.get("fields", {})):
        raise UserError(f"{kb.path / DOMAIN} has no field {name!r}; it has {', '.join(fields) or 'none'}")
    return fields[name]


def _selectors(document: TOMLDocument, name: str) -> list[Any]:
    return [site["selectors"] for site in document.get("sites", []) if name in site.get("selectors", {})]


def _check_free(kb: KnowledgeBase, name: str, but: str = "") -> None:
    if not plain(name):
        raise UserError("a field's name needs a letter or a digit")
    if taken := [field.name for field in kb.domain.fields if plain(field.name) == plain(name) and field.name != but]:
        raise UserError(f"{kb.path / DOMAIN} has a field {taken[0]!r} already")
