"""Ontologies, marked instances, reasoning and RDF. docs/ontologies.md describes the method."""
