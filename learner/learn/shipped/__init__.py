"""`make kb`: every shipped base and shared weight, rebuilt from the corpus."""
