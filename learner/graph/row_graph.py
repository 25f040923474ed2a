"""The graph of stored ads: an individual a row."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any
from urllib.parse import quote

from rdflib import Literal, URIRef

from learner.graph.ontology import Ontology
from learner.graph.reasoner.axioms import Assertions
from learner.graph.reasoner.datatypes import datum_of_number
from learner.graph.reasoner.vocabulary import COLUMN, FIELDS, LABEL, PREFIXES, RECORD, ROOT, ROWS, SOURCE, TERMS, TYPE
from learner.graph.refinement import Warn, refine
from learner.graph.writing import Iri, Resource, Term, Typed, source_term

# Rows are not related to each other, so memory need not grow with their number.
BATCH = 5000
LONGEST_LABEL = 120
_TIMES = {"first_seen": TERMS + "firstSeen", "last_seen": TERMS + "lastSeen", "gone_at": TERMS + "goneAt"}
_MOMENT = PREFIXES["xsd"] + "dateTime"


def row_nodes(
    ontology: Ontology, domain: str, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], warn: Warn
) -> Iterator[Resource]:
    """`columns` hold the fields and their measures. One that no property claims gets a property of its own."""
    graph = ontology.graph
    claimed = sorted((str(column), str(role)) for role, column in graph.subject_objects(URIRef(COLUMN)))
    for column in sorted({column for column, _ in claimed} - set(columns)):
        warn(f"the ontology names the column {column!r}, which {domain} lacks")
    roles = [(c, role) for c in columns for role in [r for name, r in claimed if name == c] or [FIELDS + quote(c)]]
    kinds = sorted(map(Iri, graph.subjects(URIRef(ROWS), Literal(True)))) or [Iri(RECORD)]
    stem, rows = f"{ROOT}record:{quote(domain, safe='')}:", iter(rows)
    while batch := list(islice(rows, BATCH)):
        nodes, facts = {}, Assertions()
        for row in batch:
            iri = stem + quote(str(row["id"]), safe="")
            properties: dict[str, list[Term]] = {TYPE: [*kinds], LABEL: [_label(row, columns)]}
            facts.types += [(iri, kind) for kind in kinds]
            for column, role in roles:
                if isinstance(value := row.get(column), str | int | float):
                    properties.setdefault(role, []).append(value)
                    facts.values.append((iri, role, datum_of_number(value) if isinstance(value, float) else value))
            if row.get("url"):
                properties[SOURCE] = [source_term(row["url"])]
            properties |= {role: [Typed(row[column], _MOMENT)] for column, role in _TIMES.items() if row.get(column)}
            nodes[iri] = Resource(iri, properties)
        refine(ontology, nodes, facts, warn)
        yield from nodes.values()


def _label(row: Mapping[str, Any], columns: Sequence[str]) -> str:
    """Its title, else an ad's first line. A table row has none, so its first values name it."""
    line = "" if row.get("source") == "tabular" else (row.get("text") or "").strip().partition("\n")[0]
    values = islice((str(row[column]) for column in columns if row.get(column) is not None), 3)
    title = str(row.get("title") or line or " ".join(values) or row["id"])
    return title if len(title) <= LONGEST_LABEL else title[: LONGEST_LABEL - 1] + "…"
