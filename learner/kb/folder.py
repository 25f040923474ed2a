"""A knowledge base folder. docs/kb.md describes its files."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from learner.ads.reader import TextReader
from learner.core.decoding import decode
from learner.core.errors import UserError
from learner.core.fields import Field
from learner.frames.language import Frame
from learner.frames.syntax import parse_frames
from learner.inputs.documents import Document
from learner.kb import model as formats
from learner.kb.atomic import read_folder, write_file, write_folder
from learner.kb.domain import Domain, read_domain, write_domain
from learner.kb.migrations import Files
from learner.kb.model import Model
from learner.kb.rejections import Rejection, load_rejections
from learner.kb.taught import append_taught, read_taught, write_taught
from learner.kb.taught_sites import TaughtSites, load_sites

DOMAIN, OWN_FRAMES, TAUGHT = "domain.toml", "own-frames.txt", "taught/examples.jsonl"
INPUTS = "inputs.sha256"
_EXAMPLE_ID = re.compile(rb'\{"id":(?:\d+|"[^"]*"),')  # It only says where an example stood in its file.


class KnowledgeBase:
    """Each part is read on first use. With `samples` off, what the sample sites taught is ignored."""

    def __init__(self, path: str | Path, *, must_exist: bool = True, samples: bool = True) -> None:
        self.path, self.samples = Path(path), samples
        self.name = self.path.resolve().name
        if must_exist and not self.exists:
            raise UserError(f"no knowledge base at {self.path}: it has no {DOMAIN}")

    @property
    def exists(self) -> bool:
        return (self.path / DOMAIN).is_file()

    @cached_property
    def domain(self) -> Domain:
        return read_domain(self.path / DOMAIN) if self.exists else Domain()

    @cached_property
    def base(self) -> Model:
        return self._load("base") or Model()

    @cached_property
    def model(self) -> Model:
        learned = self._load("learned")
        return learned if learned and (self.samples or not learned.samples) else self.base

    @cached_property
    def fields(self) -> list[Field]:
        """The declared fields, then those that only labels name."""
        declared = {field.name for field in self.domain.fields}
        return self.domain.fields + [field for field in self.model.fields if field.name not in declared]

    @cached_property
    def field_named(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @cached_property
    def framed(self) -> set[str]:
        """The fields that frames can find in a text."""
        return {frame.field for frame in (*self.model.frames, *self.own_frames)}

    @cached_property
    def taught_sites(self) -> TaughtSites:
        return load_sites(self.model.files)

    @cached_property
    def rejections(self) -> list[Rejection]:
        return load_rejections(self.model.files)

    @cached_property
    def readable_fields(self) -> list[Field]:
        """Those that are known from more than labelled pages, and so can be read without a wrapper."""
        from_pages = {name for kinds in self.taught_sites.values() for each in kinds.values() for name in each.profiles}
        return [field for field in self.fields if field.name in self.framed or field.name not in from_pages]

    def with_files(self, files: Files) -> "KnowledgeBase":
        """A copy in memory, with these for the files that pages have taught. It shares the costly reader."""
        trial = copy(self)
        trial.model = copy(self.model)
        trial.model.files = self.model.files | files
        for name in ("taught_sites", "rejections", "readable_fields"):
            vars(trial).pop(name, None)
        return trial

    def require_frames(self) -> None:
        if not self.framed:
            raise UserError(f"{self.path} has learned nothing about text yet: run a tabular crawl or `learn` first")

    @cached_property
    def own_frames(self) -> list[Frame]:
        path = self.path / OWN_FRAMES
        text = decode(path.read_bytes(), str(path)) if path.exists() else ""
        return parse_frames(text, str(path), [field.name for field in self.fields], self.model.lists)

    @property
    def reader(self) -> TextReader:
        """A reader remembers every word that it meets, so a full one is replaced."""
        if self._reader.is_full:
            del self._reader
        return self._reader

    @cached_property
    def _reader(self) -> TextReader:
        return self.model.reader(self.fields, self.own_frames)

    def taught(self) -> dict[str, Document]:
        """The user's examples, by identity."""
        return read_taught(self.path / TAUGHT)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Holds off other writers, and forgets what was read before they finished."""
        with self._locked():
            self._forget()
            try:
                yield
            finally:
                self._forget()

    def save(self, domain: Domain, taught: Iterable[Document], model: Model) -> None:
        """Examples go first: should the rest fail, the next learning rebuilds it from them."""
        write_taught(self.path / TAUGHT, taught)
        if not self.exists:
            write_file(self.path / DOMAIN, [write_domain(domain).encode()])
        write_folder(self.path / "learned", formats.dump(model) | {INPUTS: self._inputs()})

    @property
    def is_learned(self) -> bool:
        """Whether nothing that learning depends on has changed since it last ran."""
        path = self.path / "learned" / INPUTS
        return path.is_file() and path.read_text(errors="replace") == self._inputs()

    def _inputs(self) -> str:
        names = (DOMAIN, TAUGHT, "base/manifest.json", "base/examples.tsv")
        return "".join(f"{_digest(self.path / name)}  {name}\n" for name in names if (self.path / name).is_file())

    def add_taught(self, documents: Iterable[Document]) -> None:
        with self._locked():
            append_taught(self.path / TAUGHT, documents)

    def drop_taught(self, identities: Collection[str]) -> None:
        with self._locked():
            write_taught(self.path / TAUGHT, (each for key, each in self.taught().items() if key not in identities))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        from filelock import FileLock

        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with FileLock(self.path / ".lock"):
                yield
        except OSError as error:
            raise UserError(f"cannot write the knowledge base {self.path}: {error.strerror or error}") from None

    def _forget(self) -> None:
        for name, member in vars(KnowledgeBase).items():
            if isinstance(member, cached_property):
                vars(self).pop(name, None)

    def _load(self, name: str) -> Model | None:
        folder = self.path / name
        try:
            if (files := read_folder(folder)) is None:
                return None
            return formats.load(files, str(folder))
        except (KeyError, ValueError, TypeError) as error:
            raise UserError(f"{folder} is damaged ({error}); delete it and learn again") from None


def _digest(path: Path) -> str:
    hashed = sha256()
    with path.open("rb") as lines:
        for line in lines:
            hashed.update(line[found.end() :] if (found := _EXAMPLE_ID.match(line)) else line)
    return hashed.hexdigest()
