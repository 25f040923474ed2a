from argparse import ArgumentParser, Namespace
from pathlib import Path

from crawler.command import DB, Command
from crawler.terminal import say
from learner.core.errors import UserError


class Merge(Command):
    """Fold other machines' databases into one, with their history.

    The sources are only read. Merging one again adds what is new in it, and nothing else.
    """

    usage = "SOURCE ... [--db FILE]"
    arguments = (DB,)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("sources", metavar="SOURCE", nargs="+", help="a database that a crawl wrote")

    def execute(self, options: Namespace) -> None:
        from crawler.store.database import Store
        from crawler.store.merging import merge

        path = Path(options.db)
        sources = [Store(source, must_exist=True, as_copy=True) for source in options.sources]
        if path.exists() and any(path.samefile(source.path) for source in sources):
            raise UserError(f"{path} is both a source and the target; name the target with --db")
        target = Store(path)
        for source in sources:
            for domain, count in merge(target, source).items():
                say(f"{source.path}: {count} {domain} records added or updated")
