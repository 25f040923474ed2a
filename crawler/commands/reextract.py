from argparse import ArgumentParser, Namespace

from crawler.command import Command
from crawler.terminal import progress_bar, say


class Reextract(Command):
    """Read the stored ads again after relearning, without a crawl.

    Corrections stay, and nothing is recorded as a change.
    """

    usage = "KB [--db FILE]"

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb", metavar="KB", help="the knowledge base's folder, such as kb/cars")
        parser.add_argument("--db", metavar="FILE", help="the database (default: framecrawl.db)")

    def execute(self, options: Namespace) -> None:
        from crawler.store.database import DEFAULT_PATH, Store
        from crawler.store.rereading import reextract
        from learner.kb.folder import KnowledgeBase

        kb, store = KnowledgeBase(options.kb), Store(options.db or DEFAULT_PATH, must_exist=True)
        with progress_bar() as progress:
            altered = reextract(store, kb, progress)
        say(f"{kb.name}: {altered} records now have other values")
