"""An ontology's triples as axioms. What the reasoner cannot use is listed, never dropped in silence."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from rdflib import OWL, RDF, RDFS, BNode, Graph, Literal, URIRef
from rdflib.term import Node

from learner.graph.reasoner.datatypes import datum_of, is_builtin, supports
from learner.graph.reasoner.expressions import (
    EVERYTHING,
    NOTHING,
    And,
    Datatype,
    Datum,
    Exactly,
    Expression,
    Named,
    Nominal,
    Only,
    Or,
    Some,
    inverse,
    negate,
)
from learner.graph.reasoner.vocabulary import PREFIXES, local_name

# Real expressions have a handful of parts. The limit also ends one that contains itself.
MOST_PARTS, DEEPEST = 10_000, 50
_CONSTRUCTORS = (OWL.intersectionOf, OWL.unionOf, OWL.complementOf, OWL.oneOf)
_UNSUPPORTED_TYPES = {
    OWL.InverseFunctionalProperty,
    OWL.AsymmetricProperty,
    OWL.ReflexiveProperty,
    OWL.IrreflexiveProperty,
    OWL.AllDifferent,
    OWL.AllDisjointProperties,
    OWL.NegativePropertyAssertion,
    URIRef("http://www.w3.org/2003/11/swrl#Imp"),
}
_UNSUPPORTED_PREDICATES = {OWL.propertyChainAxiom, OWL.propertyDisjointWith, OWL.hasKey, OWL.sameAs, OWL.differentFrom}
_LANGUAGE = (PREFIXES["rdf"], PREFIXES["rdfs"], PREFIXES["owl"])


@dataclass
class Assertions:
    """Statements about individuals: (individual, class), (individual, role, individual), (individual, role, value)."""

    types: list[tuple[str, str]] = field(default_factory=list)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    values: list[tuple[str, str, Datum]] = field(default_factory=list)


@dataclass
class Axioms:
    classes: set[str] = field(default_factory=set)
    object_roles: set[str] = field(default_factory=set)
    # Each pair is (narrower, wider).
    inclusions: list[tuple[Expression, Expression]] = field(default_factory=list)
    role_inclusions: list[tuple[str, str]] = field(default_factory=list)
    transitive: set[str] = field(default_factory=set)
    # Data roles with at most one value.
    functional: set[str] = field(default_factory=set)
    facts: Assertions = field(default_factory=Assertions)
    unsupported: list[str] = field(default_factory=list)


class _UnsupportedError(Exception):
    pass


def read_axioms(graph: Graph) -> Axioms:
    return _Reader(graph).read()


class _Reader:
    def __init__(self, graph: Graph) -> None:
        self.graph, self.axioms, self.parts = graph, Axioms(), 0

    def read(self) -> Axioms:
        for triple in self.graph:
            self.parts = 0
            try:
                self._axiom(*triple)
            except _UnsupportedError as error:
                subject, predicate, _ = triple
                name = local_name(str(subject)) if isinstance(subject, URIRef) else "an unnamed subject"
                self.axioms.unsupported.append(f"{name} {local_name(str(predicate))}: {error}")
        self.axioms.unsupported = sorted(set(self.axioms.unsupported))
        # Triples come in no fixed order, and reasons must not differ from run to run.
        self.axioms.inclusions.sort(key=repr)
        return self.axioms

    def _axiom(self, subject: Node, predicate: Node, target: Node) -> None:
        if predicate == RDF.type:
            self._typing(subject, target)
        elif predicate == OWL.imports:
            raise _UnsupportedError(f"{target} is not fetched; merge it into the file")
        elif predicate in _UNSUPPORTED_PREDICATES:
            raise _UnsupportedError("this kind of axiom")
        elif not self._is_datatype(subject):
            self._class_axiom(subject, predicate, target)
            self._role_axiom(subject, predicate, target)
            self._assertion(subject, predicate, target)

    def _typing(self, subject: Node, kind: Node) -> None:
        if kind in (OWL.Class, RDFS.Class):
            if isinstance(subject, URIRef) and not self._is_datatype(subject):
                self._expression(subject)
        elif kind in (OWL.ObjectProperty, RDF.Property):
            if isinstance(subject, URIRef) and not self._is_data_role(subject):
                self._role(subject)
        elif kind == OWL.TransitiveProperty:
            self.axioms.transitive |= {self._role(subject), inverse(self._role(subject))}
        elif kind == OWL.SymmetricProperty:
            self._include_roles(self._role(subject), inverse(self._role(subject)))
        elif kind == OWL.FunctionalProperty and self._is_data_role(subject):
            self.axioms.functional.add(str(subject))
        elif kind == OWL.AllDisjointClasses:
            self._disjoint(self._expressions(self.graph.value(subject, OWL.members)))
        elif kind in _UNSUPPORTED_TYPES or kind == OWL.FunctionalProperty:
            raise _UnsupportedError(local_name(str(kind)))
        elif isinstance(kind, BNode):
            raise _UnsupportedError("an individual of an unnamed class")
        elif not str(kind).startswith(_LANGUAGE):
            self.axioms.classes.add(str(kind))
            self.axioms.facts.types.append((str(subject), str(kind)))

    def _class_axiom(self, subject: Node, predicate: Node, target: Node) -> None:
        if predicate == RDFS.subClassOf:
            if not self._is_datatype(target):
                self.axioms.inclusions.append((self._expression(subject), self._expression(target)))
        elif predicate == OWL.equivalentClass:
            self._equate(self._expression(subject), self._expression(target))
        elif predicate == OWL.disjointWith:
            self._disjoint((self._expression(subject), self._expression(target)))
        elif predicate == OWL.disjointUnionOf:
            self._equate(self._expression(subject), Or(parts := self._expressions(target)))
            self._disjoint(parts)
        elif isinstance(subject, URIRef) and predicate in (*_CONSTRUCTORS, OWL.onProperty):
            # OWL 1 puts a definition straight on the named class.
            self._equate(self._expression(subject), self._constructed(subject, predicate, target, False, 0))

    def _role_axiom(self, subject: Node, predicate: Node, target: Node) -> None:
        if predicate == RDFS.subPropertyOf:
            self._include_roles(self._role(subject), self._role(target))
        elif predicate == OWL.equivalentProperty or (predicate == OWL.inverseOf and isinstance(subject, URIRef)):
            other = inverse(self._role(target)) if predicate == OWL.inverseOf else self._role(target)
            self._include_roles(self._role(subject), other)
            self._include_roles(other, self._role(subject))
        elif predicate in (RDFS.domain, RDFS.range) and (subject, RDF.type, OWL.AnnotationProperty) not in self.graph:
            role, data = self._role(subject), self._is_data_role(subject)
            if predicate == RDFS.range:
                self.axioms.inclusions.append((EVERYTHING, Only(role, self._expression(target, data), data)))
                return
            either = not data and (subject, RDF.type, OWL.ObjectProperty) not in self.graph
            for kind in (False, True) if either else (data,):
                self.axioms.inclusions.append((Some(role, EVERYTHING, kind), self._expression(target)))

    def _assertion(self, subject: Node, predicate: Node, target: Node) -> None:
        kinds = set(self.graph.objects(predicate, RDF.type))
        if kinds and OWL.AnnotationProperty not in kinds and not str(predicate).startswith(_LANGUAGE):
            if isinstance(target, Literal):
                self.axioms.facts.values.append((str(subject), str(predicate), datum_of(target)))
            else:
                self.axioms.facts.links.append((str(subject), str(predicate), str(target)))

    def _equate(self, one: Expression, other: Expression) -> None:
        self.axioms.inclusions += [(one, other), (other, one)]

    def _disjoint(self, classes: tuple[Expression, ...]) -> None:
        self.axioms.inclusions += [(one, negate(other)) for one, other in combinations(classes, 2)]

    def _include_roles(self, narrower: str, wider: str) -> None:
        self.axioms.role_inclusions += [(narrower, wider), (inverse(narrower), inverse(wider))]

    def _role(self, node: Node | None) -> str:
        inverted = self.graph.value(node, OWL.inverseOf) if isinstance(node, BNode) else None
        named = inverted or node
        if not isinstance(named, URIRef):
            raise _UnsupportedError("a property without a name")
        if not self._is_data_role(named):
            self.axioms.object_roles.add(str(named))
        return inverse(str(named)) if inverted else str(named)

    def _is_data_role(self, node: Node) -> bool:
        declared = (node, RDF.type, OWL.DatatypeProperty) in self.graph
        return declared or any(map(self._is_datatype, self.graph.objects(node, RDFS.range)))

    def _is_datatype(self, node: Node) -> bool:
        kinds = (RDFS.Datatype, OWL.DataRange)
        declared = any((node, RDF.type, kind) in self.graph for kind in kinds)
        return declared or is_builtin(str(node)) or (node, OWL.onDatatype, None) in self.graph

    def _items(self, head: Node | None) -> Iterator[Node]:
        try:
            yield from self.graph.items(head) if head else ()
        except ValueError:
            raise _UnsupportedError("a list that contains itself") from None

    def _expressions(self, head: Node | None, data: bool = False, depth: int = 0) -> tuple[Expression, ...]:
        return tuple(self._expression(item, data, depth) for item in self._items(head))

    def _expression(self, node: Node, data: bool = False, depth: int = 0) -> Expression:
        self.parts += 1
        if depth > DEEPEST or self.parts > MOST_PARTS:
            raise _UnsupportedError(f"an expression over {DEEPEST} deep or with over {MOST_PARTS} parts")
        if node in (OWL.Thing, RDFS.Resource, RDFS.Literal):
            return EVERYTHING
        if node == OWL.Nothing:
            return NOTHING
        if isinstance(node, URIRef) and data == is_builtin(str(node)):
            if data:
                return Datatype(str(node))
            self.axioms.classes.add(str(node))
            return Named(str(node))
        if data and (definition := self.graph.value(node, OWL.equivalentClass)):
            return self._expression(definition, data, depth + 1)
        for predicate in (*_CONSTRUCTORS, *((OWL.datatypeComplementOf, OWL.onDatatype) if data else (OWL.onProperty,))):
            if (target := self.graph.value(node, predicate)) is not None:
                return self._constructed(node, predicate, target, data, depth + 1)
        name = "an expression" if isinstance(node, BNode) else local_name(str(node))
        raise _UnsupportedError(f"{name} is no {'known datatype' if data else 'class'}")

    def _constructed(self, node: Node, predicate: Node, target: Node, data: bool, depth: int) -> Expression:
        if predicate == OWL.intersectionOf:
            return And(self._expressions(target, data, depth))
        if predicate == OWL.unionOf:
            return Or(self._expressions(target, data, depth))
        if predicate == OWL.oneOf:
            return Or(tuple(self._single(item, data) for item in self._items(target)))
        if predicate == OWL.onDatatype:
            return self._faceted(node, target, depth)
        if predicate == OWL.onProperty:
            return self._restriction(node, target, depth)
        return negate(self._expression(target, data, depth))

    def _single(self, node: Node, data: bool) -> Expression:
        if isinstance(node, Literal) != data:
            raise _UnsupportedError("a value and an individual are mixed up")
        return Exactly(datum_of(node)) if isinstance(node, Literal) else Nominal(str(node))

    def _faceted(self, node: Node, base: Node, depth: int) -> Expression:
        datatype, facets = self._expression(base, True, depth), []
        if not isinstance(datatype, Datatype):
            raise _UnsupportedError(f"facets on {local_name(str(base))}")
        for item in self._items(self.graph.value(node, OWL.withRestrictions)):
            for predicate, bound in self.graph.predicate_objects(item):
                facet = local_name(str(predicate))
                if not isinstance(bound, Literal) or not supports(datatype.iri, facet, datum_of(bound)):
                    raise _UnsupportedError(f"the facet {facet} {bound} on {local_name(datatype.iri)}")
                facets.append((facet, datum_of(bound)))
        return Datatype(datatype.iri, (*datatype.facets, *facets))

    def _restriction(self, node: Node, on: Node, depth: int) -> Expression:
        said = {local_name(str(predicate)): value for predicate, value in self.graph.predicate_objects(node)}
        keys = ("someValuesFrom", "allValuesFrom", "hasValue", "onClass", "onDataRange")
        key, target = next(((key, said[key]) for key in keys if key in said), ("", OWL.Thing))
        role, data = self._role(on), self._is_data_role(on) or isinstance(target, Literal) or self._is_datatype(target)
        if key == "hasValue":
            return Some(role, self._single(target, data), data)
        filler = self._expression(target, data, depth)
        if key in ("someValuesFrom", "allValuesFrom"):
            return (Some if key == "someValuesFrom" else Only)(role, filler, data)
        counts = sorted((name, str(value)) for name, value in said.items() if name.lower().endswith("cardinality"))
        match [(name[:3], count) for name, count in counts]:
            case [("min", "0")]:
                return EVERYTHING
            case [("min", "1")]:
                return Some(role, filler, data)
            case [(_, "0")]:
                return negate(Some(role, filler, data))
        kind = ", ".join(map(" ".join, counts)) or ("hasSelf" if "hasSelf" in said else "an empty restriction")
        raise _UnsupportedError(f"{kind} on {local_name(role)}")
