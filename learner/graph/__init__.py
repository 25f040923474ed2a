"""The ontology paper's second half: RDF, roles and refinement. docs/ontologies.md describes the method."""
