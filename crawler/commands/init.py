from argparse import ArgumentParser, Namespace
from pathlib import Path

from crawler.command import Command
from crawler.terminal import say
from learner.core.errors import UserError

FILES = {"scrapy.cfg": "[settings]\ndefault = crawler.settings\n", ".gitignore": "framecrawl.db*\n*.watches.toml*\n"}


class Init(Command):
    """Lay out a workspace with the shipped knowledge bases.

    Nothing that is in DIR already is overwritten.
    """

    usage = "DIR"

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", metavar="DIR", type=Path, help="the workspace; it is created if missing")

    def execute(self, options: Namespace) -> None:
        from crawler.adding.shipped import copy_shipped, shipped_names

        folder: Path = options.folder
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file, not a folder")
        for name in shipped_names():
            if (target := folder / "kb" / name).exists():
                say(f"{target} is there already, and stays as it is")
            else:
                copy_shipped(name, target)
        for name, text in FILES.items():
            if not (folder / name).exists():
                (folder / name).write_text(text)
        say(f"{folder} is ready. There, try: framecrawl crawl text_ads -a kb=kb/cars")
