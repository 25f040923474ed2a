"""Our own terms. They are URNs, so nothing can mistake them for something to fetch."""

import re

ROOT = "urn:framecrawl:"
TERMS = ROOT + "terms#"
FIELDS = ROOT + "fields#"
RELATED_TO = TERMS + "relatedTo"
RECORD = TERMS + "Record"
COLUMN = TERMS + "column"
ROWS = TERMS + "rows"

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "dcterms": "http://purl.org/dc/terms/",
    "fc": TERMS,
    "field": FIELDS,
}
TYPE = PREFIXES["rdf"] + "type"
LABEL = PREFIXES["rdfs"] + "label"
SOURCE = PREFIXES["dcterms"] + "source"
THING = PREFIXES["owl"] + "Thing"


def local_name(iri: str) -> str:
    return re.split("[#/:]", iri.rstrip("#/"))[-1]
