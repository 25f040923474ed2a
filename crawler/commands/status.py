import sys
from argparse import ArgumentParser, Namespace
from itertools import groupby

from crawler.command import DB, Command
from crawler.terminal import emit, print_table
from learner.core.errors import UserError

MAX_DAYS = 36_500


class Status(Command):
    """Show each site's last runs, and the ads that are new, cheaper and gone.

    Piped, it writes JSON lines, each with a "kind": run, summary, new, cheaper or gone.
    """

    usage = "[KB] [--db FILE] [--days N]"
    arguments = (DB,)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("kb", metavar="KB", nargs="?", help="one domain's folder or name (default: all)")
        parser.add_argument("--days", metavar="N", type=float, default=7, help="how far to look back (default: 7)")
        parser.add_argument("--runs", metavar="N", type=int, default=3, help="runs to show a site (default: 3)")
        parser.add_argument(
            "--limit", metavar="N", type=int, help="ads to show of each kind (default: 10 on a terminal, else all)"
        )

    def execute(self, options: Namespace) -> None:
        from pathlib import Path

        from crawler.status import as_row, status_lines
        from crawler.store.database import Store, timestamp

        if not 0 <= options.days <= MAX_DAYS:
            raise UserError(f"--days must be from 0 to {MAX_DAYS}")
        store, terminal = Store(options.db, must_exist=True), sys.stdout.isatty()
        limit = options.limit if options.limit is not None else 10 if terminal else sys.maxsize
        for domain in [Path(options.kb).resolve().name] if options.kb else store.domains():
            lines = status_lines(store.table(domain), timestamp(options.days), options.runs, limit)
            if not terminal:
                emit(lines)
                continue
            for kind, group in groupby(lines, lambda line: line["kind"]):
                title = "last runs" if kind == "run" else f"{kind}, last {options.days:g} days"
                print_table([as_row(line) for line in group], f"{domain}: {title}")
