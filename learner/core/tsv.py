"""Sorted tables as text, which a person can read and diff."""

from collections.abc import Iterable, Iterator


def write_tsv(rows: Iterable[Iterable[object]]) -> str:
    """No cell holds a tab or a line break: all text here has had its white space folded."""
    return "".join(sorted("\t".join(map(str, row)) + "\n" for row in rows))


def read_tsv(text: str) -> Iterator[list[str]]:
    return (line.split("\t") for line in text.split("\n") if line)
