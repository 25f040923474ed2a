"""The corpus folder, with a record of every file that was read from it."""

from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from learner.core.errors import UserError
from learner.core.tsv import write_tsv

HELD_OUT = ("dev.", "test.")


class Corpus:
    def __init__(self, folder: Path) -> None:
        self.folder, self._inputs = folder, set[tuple[str, str, str]]()

    def files(self, pattern: str, output: str) -> Iterator[Path]:
        """Those that match, in order, noted as inputs of `output`. What is kept for scoring is never given."""
        found = sorted(path for path in self.folder.glob(pattern) if not path.name.startswith(HELD_OUT))
        if not found:
            raise UserError(f"{self.folder} has no {pattern}, which {output} is learned from")
        for path in found:
            self._inputs.add((output, path.relative_to(self.folder).as_posix(), sha256(path.read_bytes()).hexdigest()))
            yield path

    def record(self) -> str:
        """A line for each output and input, with the input's SHA-256."""
        return write_tsv(self._inputs)
