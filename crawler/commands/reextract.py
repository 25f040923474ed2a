from argparse import Namespace

from crawler.command import DB, KB, Command
from crawler.terminal import progress_bar, say


class Reextract(Command):
    """Read the stored ads again after relearning, without a crawl.

    Corrections stay, and nothing is recorded as a change.
    """

    usage = "KB [--db FILE]"
    arguments = (KB, DB)

    def execute(self, options: Namespace) -> None:
        from crawler.store.database import Store
        from crawler.store.rereading import reextract
        from learner.kb.folder import KnowledgeBase

        kb, store = KnowledgeBase(options.kb), Store(options.db, must_exist=True)
        with progress_bar() as progress:
            altered = reextract(store, kb, progress)
        say(f"{kb.name}: {altered} records now have other values")
