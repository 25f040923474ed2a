"""Data that a page carries unseen: JSON-LD, microdata and the state of its scripts. No script is run."""
