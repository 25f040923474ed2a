"""Adds what the ontology entails to a graph's individuals."""

from collections.abc import Callable, Mapping

from learner.graph.ontology import Ontology
from learner.graph.reasoner.axioms import Assertions
from learner.graph.reasoner.vocabulary import LABEL, TERMS, TYPE, local_name
from learner.graph.writing import Iri, Resource

Warn = Callable[[str], None]


def refine(
    ontology: Ontology, nodes: Mapping[str, Resource], facts: Assertions, warn: Warn
) -> dict[str, tuple[str, ...]]:
    """Returns the most specific classes. An inconsistent individual keeps what was asserted, and gains the reason."""
    entailed = ontology.reasoner.classify(facts)
    for iri, classes in entailed.classes.items():
        if iri in nodes:
            types = nodes[iri].properties[TYPE]
            types += [Iri(kind) for kind in classes if kind not in types]
    for iri, reason in entailed.inconsistent.items():
        name = local_name(iri)
        if iri in nodes:
            nodes[iri].properties[TERMS + "inconsistent"] = [reason]
            name = str(nodes[iri].properties[LABEL][0])
        warn(f"inconsistent individual {name!r}: {reason}")
    return entailed.classes
