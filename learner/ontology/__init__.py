"""The Python interface to `learner.graph`."""
