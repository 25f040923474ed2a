"""Examples to a model, and its evaluation."""
