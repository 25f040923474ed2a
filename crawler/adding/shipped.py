"""Copies of the shipped knowledge bases."""

import shutil
from pathlib import Path

SHIPPED = Path(__file__).parents[2] / "kb"
ANY_LISTING = "goods"


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob("*/domain.toml"))


def copy_shipped(name: str, target: Path) -> None:
    untaught = shutil.ignore_patterns("taught*", "learned*", "recipe.toml", ".*")
    shutil.copytree(SHIPPED / name, target, ignore=untaught, dirs_exist_ok=True)
