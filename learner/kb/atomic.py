"""Writes that a crash or a second process cannot leave half done."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

ATTEMPTS = 20


def write_file(path: Path, chunks: Iterable[bytes]) -> None:
    draft = path.with_name(path.name + ".new")
    _write_synced(draft, chunks)
    draft.replace(path)


def write_folder(folder: Path, files: dict[str, str]) -> None:
    """Replace `folder`. The caller holds a lock. Between the two renames, readers find the old one beside it."""
    draft, old = folder.with_suffix(".new"), folder.with_suffix(".old")
    shutil.rmtree(draft, ignore_errors=True)
    for name, text in files.items():
        _write_synced(draft / name, [text.encode()])
    if folder.exists():
        shutil.rmtree(old, ignore_errors=True)
        folder.rename(old)
    draft.rename(folder)
    shutil.rmtree(old, ignore_errors=True)


def read_folder(folder: Path) -> dict[str, str] | None:
    """All files of one version of the folder, or None if there is none. Takes no lock, so a KB may be read-only."""
    for _ in range(ATTEMPTS):
        current = next((path for path in (folder, folder.with_suffix(".old"), folder) if path.is_dir()), None)
        if current is None:
            return None
        try:
            before = current.stat()
            paths = [path for path in current.rglob("[!.]*") if path.is_file()]
            files = {path.relative_to(current).as_posix(): path.read_text(encoding="utf-8") for path in paths}
            after = current.stat()
        except FileNotFoundError:
            continue
        unchanged = (before.st_ino, before.st_ctime_ns) == (after.st_ino, after.st_ctime_ns)
        if unchanged and (current == folder or not folder.exists()):
            return files
    raise OSError(f"{folder} keeps changing while it is read")


def _write_synced(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())
