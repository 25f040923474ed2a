"""OWL axioms as clauses for a SAT solver."""
