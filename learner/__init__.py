"""Computation on text and HTML. `learner.api` is the public face."""
