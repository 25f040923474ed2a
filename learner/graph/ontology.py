"""An ontology file, and the one that a knowledge base keeps."""

import logging
import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from io import BytesIO
from pathlib import Path
from xml.parsers import expat

from rdflib import RDFS, Graph, Literal, URIRef

from learner.core.decoding import decode
from learner.core.errors import UserError
from learner.core.folding import plain
from learner.graph.reasoner.axioms import read_axioms
from learner.graph.reasoner.reasoner import Reasoner
from learner.graph.reasoner.vocabulary import local_name
from learner.kb.atomic import write_file
from learner.kb.folder import KnowledgeBase

TURTLE, RDF_XML = "ontology.ttl", "ontology.rdf"
# For relative IRIs in a file that states no base. The file's own path would change when the KB moves.
BASE = "http://ontology.invalid/"
MOST_EXPANSION = 3
# A Turtle file may start with "<" too, but then with an IRI: no space, and no "?" or "!" first.
_XML_START = re.compile(rb"\s*<(?:[?!]|[\w.:-]+\s)")
# rdflib logs a traceback for each ill-typed literal, which we treat as a value of no known type.
logging.getLogger("rdflib.term").setLevel(logging.ERROR)


@dataclass
class Concept:
    name: str
    iri: str
    label: str
    comment: str
    children: list["Concept"] = field(default_factory=list)


class Names:
    """Terms go by their local name, or by their IRI where two share one."""

    def __init__(self, iris: Iterable[str], kind: str) -> None:
        iris = sorted(iris)
        counts = Counter(map(local_name, iris))
        self.kind, self.of = kind, {iri: local_name(iri) if counts[local_name(iri)] == 1 else iri for iri in iris}

    def iri(self, name: str) -> str:
        """Letter case, spaces and a prefix do not matter, so long as one term is meant."""
        if name in self.of:
            return name
        found = [iri for iri in self.of if local_name(iri) == name]
        found = found or [iri for iri in self.of if _loosely(iri) == _loosely(name) and "//" not in name]
        if len(found) == 1:
            return found[0]
        if found:
            raise UserError(f"the {self.kind} {name!r} could be {' or '.join(found)}; give its IRI")
        near = get_close_matches(name, self.of.values(), n=1)
        raise UserError(f"the ontology has no {self.kind} {name!r}" + (f"; did you mean {near[0]}?" if near else ""))


class Ontology:
    """Only the given bytes are read: no import, IRI or external entity is ever fetched."""

    def __init__(self, content: bytes = b"", name: str = "ontology") -> None:
        self.content, self.graph = content, Graph(bind_namespaces="none")
        start = content.removeprefix(BOM_UTF8).removeprefix(BOM_UTF16_LE).removeprefix(BOM_UTF16_BE)
        self.is_xml = bool(_XML_START.match(start[:4096].replace(b"\0", b"")))
        data = content if self.is_xml else decode(content, name).removeprefix("\ufeff").encode()
        try:
            if self.is_xml:
                _check_expansion(content)
            self.graph.parse(BytesIO(data), format="xml" if self.is_xml else "turtle", publicID=BASE)
        except Exception as error:  # rdflib's parsers share no base class for their errors.
            cause = "nested too deeply" if isinstance(error, RecursionError) else " ".join(str(error).split())[:200]
            raise UserError(f"{name}: not valid {'RDF/XML' if self.is_xml else 'Turtle'}: {cause}") from None
        self.axioms = read_axioms(self.graph)
        self.concepts = Names(self.axioms.classes, "concept")
        self.roles = Names(self.axioms.object_roles, "role")

    @classmethod
    def read(cls, path: Path) -> "Ontology":
        try:
            ontology = cls(path.read_bytes(), str(path))
        except OSError as error:
            raise UserError(f"{path}: {error.strerror or error}") from None
        if not ontology.axioms.classes:
            raise UserError(f"{path}: it defines no class; expected an ontology in RDF/XML or Turtle")
        return ontology

    @classmethod
    def of(cls, kb: KnowledgeBase) -> "Ontology":
        """The knowledge base's ontology, or an empty one."""
        paths = [path for name in (TURTLE, RDF_XML) if (path := kb.path / name).exists()]
        if len(paths) > 1:
            raise UserError(f"{kb.path} has both {TURTLE} and {RDF_XML}; keep one")
        return cls.read(paths[0]) if paths else cls()

    def save(self, kb: KnowledgeBase) -> None:
        """The caller holds the lock. The ontology that this one replaces is kept beside it."""
        target = kb.path / (RDF_XML if self.is_xml else TURTLE)
        for path in (kb.path / TURTLE, kb.path / RDF_XML):
            if path.exists() and path.read_bytes() != self.content:
                path.replace(path.with_name(path.name + ".old"))
        write_file(target, [self.content])

    @cached_property
    def reasoner(self) -> Reasoner:
        return Reasoner(self.axioms)

    def problems(self) -> list[str]:
        empty = self.reasoner.empty_classes()
        if empty and len(empty) == len(self.axioms.classes):
            contradictions = ["inconsistent ontology: no class can have an instance"]
        else:
            contradictions = [f"inconsistent class: nothing can be {self.concepts.of[iri]}" for iri in empty]
        return [f"unsupported axiom, ignored: {axiom}" for axiom in self.axioms.unsupported] + contradictions

    def prefixes(self) -> dict[str, str]:
        """The file's own, where Turtle allows them."""
        bound = ((prefix, str(namespace)) for prefix, namespace in self.graph.namespaces())
        return {prefix: namespace for prefix, namespace in bound if re.fullmatch(r"([A-Za-z]\w*)?", prefix, re.ASCII)}

    def tree(self) -> list[Concept]:
        """The entailed hierarchy. A concept with several parents stands under each."""
        concepts = {
            iri: Concept(name, iri, self._text(iri, RDFS.label) or name, self._text(iri, RDFS.comment))
            for iri, name in sorted(self.concepts.of.items(), key=lambda entry: entry[1].casefold())
        }
        reasoner, children = self.reasoner, defaultdict[str, list[Concept]](list)
        wider = {iri: {up for up in reasoner.above(iri) if not reasoner.subsumes(iri, up)} for iri in concepts}
        for iri, concept in concepts.items():
            concept.children = children[iri]
            for parent in wider[iri].difference(*(wider[up] for up in wider[iri])) or [""]:
                children[parent].append(concept)
        return children[""]

    def _text(self, iri: str, predicate: URIRef) -> str:
        texts = [text for text in self.graph.objects(URIRef(iri), predicate) if isinstance(text, Literal)]
        return str(min(texts, key=lambda text: ((text.language or "en")[:2] != "en", str(text)), default=""))


def _check_expansion(content: bytes) -> None:
    """rdflib joins the pieces of a text in quadratic time, so nested entities would stall it."""
    parser, room = expat.ParserCreate(), MOST_EXPANSION * len(content)

    def count(text: str) -> None:
        nonlocal room
        if (room := room - len(text)) < 0:
            raise ValueError(f"its entities expand to over {MOST_EXPANSION} times its size")

    parser.CharacterDataHandler = count
    parser.Parse(content, True)


def _loosely(name: str) -> str:
    return plain(local_name(name), "NFKC")
