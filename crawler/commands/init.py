import shutil
from argparse import ArgumentParser, Namespace
from pathlib import Path

from crawler.command import Command
from crawler.terminal import say
from learner.core.errors import UserError

SHIPPED = Path(__file__).parents[2] / "kb"
SCRAPY_CFG = "[settings]\ndefault = crawler.settings\n"


class Init(Command):
    """Lay out a workspace with the shipped knowledge bases.

    Nothing that is in DIR already is overwritten.
    """

    usage = "DIR"

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="the workspace; it is created if missing")

    def execute(self, options: Namespace) -> None:
        folder: Path = options.folder
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file, not a folder")
        untaught = shutil.ignore_patterns("taught*", "learned*", "recipe.toml", ".*")
        for name in sorted(path.parent.name for path in SHIPPED.glob("*/domain.toml")):
            if (target := folder / "kb" / name).exists():
                say(f"{target} is there already, and stays as it is")
            else:
                shutil.copytree(SHIPPED / name, target, ignore=untaught)
        if not (folder / "scrapy.cfg").exists():
            (folder / "scrapy.cfg").write_text(SCRAPY_CFG)
        say(f"{folder} is ready. There, try: framecrawl crawl text_ads -a kb=kb/cars")
