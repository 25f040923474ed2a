"""The file of watches, beside the database. Its notify URLs hold tokens, so only its owner may read it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from learner.core.decoding import decode, read_toml
from learner.core.errors import UserError

PRIVATE = 0o600
HEADING = "# Watches, as [DOMAIN.NAME]. You may edit this file. Keep it private: a notify URL holds a token.\n"


class Watch(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    filter: str
    notify: list[str] = []
    gone: bool = False


class WatchFile:
    def __init__(self, db: str | Path) -> None:
        self.path = Path(f"{Path(db).resolve() if Path(db).is_symlink() else db}.watches.toml")

    def read(self) -> dict[str, dict[str, Watch]]:
        """By domain and name."""
        found: dict[str, dict[str, Watch]] = {}
        for domain, watches in read_toml(self.path).items() if self.path.exists() else ():
            if not isinstance(watches, dict):
                raise UserError(f"{self.path}: expected [DOMAIN.NAME] tables, not {domain!r}")
            found[domain] = {name: self._watch(domain, name, settings) for name, settings in watches.items()}
        return found

    def save(self, domain: str, name: str, watch: Watch) -> None:
        import tomlkit

        with self._editing() as document:
            document.setdefault(domain, tomlkit.table(is_super_table=True))[name] = msgspec.to_builtins(watch)

    def remove(self, domain: str, name: str) -> None:
        with self._editing() as document:
            self.named(domain, name)
            del document[domain][name]

    def named(self, domain: str, name: str) -> Watch:
        if name not in (watches := self.read().get(domain, {})):
            raise UserError(f"{domain} has no watch {name!r}; it has {', '.join(watches) or 'none'}")
        return watches[name]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One process at a time edits or delivers. The system frees the lock of one that is killed."""
        from filelock import FileLock

        try:
            with FileLock(f"{self.path}.lock", mode=PRIVATE):
                yield
        except OSError as error:
            raise UserError(f"cannot serve or save {self.path}: {error.strerror or error}") from None

    def _watch(self, domain: str, name: str, settings: object) -> Watch:
        if isinstance(settings, dict) and isinstance(settings.get("notify"), str):
            settings = settings | {"notify": [settings["notify"]]}
        try:
            return msgspec.convert(settings, Watch)
        except msgspec.ValidationError as error:
            raise UserError(f"{self.path}: [{domain}.{name}]: {error}") from None

    @contextmanager
    def _editing(self) -> Iterator[Any]:
        import tomlkit

        with self.locked():
            self.read()
            document = tomlkit.parse(decode(self.path.read_bytes(), str(self.path)) if self.path.exists() else HEADING)
            yield document
            draft = Path(f"{self.path}.new")
            draft.unlink(missing_ok=True)
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE), "wb") as file:
                file.write(tomlkit.dumps(document).encode())
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
