"""Marks embedded in a page as RDFa."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec
from lxml import etree

from learner.core.errors import UserError
from learner.core.numbers import Value
from learner.graph.identity import individual_iri
from learner.graph.ontology import Ontology
from learner.graph.reasoner.vocabulary import LABEL, SOURCE, local_name
from learner.inputs.documents import Document
from learner.pages.outline import text_of
from learner.pages.page import CONTROLS, UNSEEN, Element, whole_tree
from learner.pages.wrappers.spots import span_of

_ATTRIBUTES = {"about", "resource", "typeof", "property", "content", "datatype", "vocab", "prefix"}
_NAMING = {"label", "name", "title"}
_UNMARKED = "unmarked"
_TAUGHT = "framecrawl-marks"
_HIDING = " or ".join(f"ancestor::{tag}" for tag in (*UNSEEN, "textarea", f"span[@property='{LABEL}']"))
_SHOWN_TEXT = f".//text()[normalize-space()][not({_HIDING})]"


class _Taught(msgspec.Struct):
    """What a marked page teaches that RDFa has no words for. These are the parts of a `Document`."""

    fields: dict[str, Value | None] = {}
    records: list[dict[str, Value | None]] = []
    wrappers: dict[str, dict[str, str]] = {}
    rejected: list[dict[str, str]] = []
    marking: dict[str, Any] = {}


def embed(ontology: Ontology, document: Document) -> str:
    """An instance that markup splits in two cannot be wrapped, so a `meta` element names it."""
    root = whole_tree(CONTROLS.sub(" ", document.html or ""), document.url)
    body = next(root.iter("body"), root)
    for concept, names in document.instances.items():
        kind = ontology.concepts.iri(concept)
        for name in names:
            said = {"about": individual_iri(document.url, kind, name), "typeof": kind, "property": LABEL}
            if not _wrap(body, name, said):
                etree.SubElement(body, "meta", said | {"content": name})
    if document.url:
        etree.SubElement(body, "meta", {"about": "", "property": SOURCE, "content": document.url})
    if taught := {name: part for name in _Taught.__struct_fields__ if (part := getattr(document, name))}:
        etree.SubElement(body, "meta", {"name": _TAUGHT, "content": json.dumps(taught)})
    # Characters are written as references, so the file reads alike whatever encoding the page declares.
    return etree.tostring(root.getroottree(), method="html", encoding="ascii").decode()


def extract(ontology: Ontology, document: Document) -> Document:
    """Types that the ontology lacks are the site's own, and are left alone."""
    if not document.html or not re.search(r"\btypeof\s*=\s*[\"'\w]", document.html, re.IGNORECASE):
        return document
    root, marks = whole_tree(document.html, document.url), []
    instances = {concept: list(names) for concept, names in document.instances.items()}
    for element in root.iterfind(".//*[@typeof]"):
        kinds = [kind for kind in _types(element) if kind in ontology.concepts.of]
        named = next((each for each in element.iter("*") if _names(each, element)), element)
        if name := kinds and " ".join((named.get("content") or text_of(named)).split()):
            marks += [element, named]
            for kind in kinds:
                instances.setdefault(ontology.concepts.of[kind], []).append(name)
    if not marks:
        return document
    source = root.find(f".//meta[@property='{SOURCE}']")
    url = document.url or (None if source is None else source.get("content"))
    _unmark(root, marks if source is None else [*marks, source])
    if (taught := root.find(f".//meta[@name='{_TAUGHT}']")) is not None:
        document = _with_taught(document, taught.get("content", ""))
        taught.tag = _UNMARKED
        etree.strip_tags(root, _UNMARKED)
    instances = {concept: list(dict.fromkeys(names)) for concept, names in instances.items()}
    return replace(document, html=etree.tostring(root, method="html", encoding="unicode"), url=url, instances=instances)


def _with_taught(document: Document, content: str) -> Document:
    try:
        return replace(document, **msgspec.structs.asdict(msgspec.json.decode(content, type=_Taught)))
    except msgspec.DecodeError as error:
        raise UserError(f"{document.id}: its <meta name={_TAUGHT}> is damaged ({error})") from None


def _unmark(root: Element, marks: Sequence[Element]) -> None:
    """Elements that were added only to carry a mark would end up in the wrapper's path."""
    for element in marks:
        if element.tag in ("span", "meta") and set(element.attrib) <= _ATTRIBUTES:
            element.tag = _UNMARKED
        for name in _ATTRIBUTES:
            element.attrib.pop(name, "")
    etree.strip_tags(root, _UNMARKED)


def _names(element: Element, typed: Element) -> bool:
    """A property belongs to the nearest typed element around it."""
    naming = any(local_name(term) in _NAMING for term in element.get("property", "").split())
    return naming and element.xpath("ancestor-or-self::*[@typeof][1]") == [typed]


def _types(element: Element) -> Iterator[str]:
    prefixes, vocabulary = dict[str, str](), ""
    for step in reversed([element, *element.iterancestors()]):
        prefixes |= {str(key)[6:]: str(iri) for key, iri in step.items() if str(key).startswith("xmlns:")}
        prefixes |= {key.lower(): iri for key, iri in re.findall(r"(\S+):\s+(\S+)", step.get("prefix", ""))}
        vocabulary = step.get("vocab", vocabulary)
    for term in element.get("typeof", "").split():
        prefix, colon, rest = term.partition(":")
        yield (
            vocabulary + term if not colon else prefixes[prefix.lower()] + rest if prefix.lower() in prefixes else term
        )


def _wrap(body: Element, name: str, attributes: dict[str, str]) -> bool:
    """Puts a span around `name`, in the text node that holds least else."""
    places = [(text, span) for text in body.xpath(_SHOWN_TEXT) if (span := span_of(name, text))]
    if not places:
        return False
    text, (start, end) = min(places, key=lambda place: len(place[0].strip()))
    mark, owner = body.makeelement("span", attributes), text.getparent()
    mark.text, mark.tail = text[start:end], text[end:]
    if mark.text != name:
        mark.set("content", name)
    if text.is_tail:
        owner.tail = text[:start]
        owner.getparent().insert(owner.getparent().index(owner) + 1, mark)
    else:
        owner.text = text[:start]
        owner.insert(0, mark)
    return True
