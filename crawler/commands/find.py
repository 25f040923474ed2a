import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from crawler.command import DB, FILTER, KB, Command, filter_of
from crawler.terminal import emit, print_table, say
from learner.core.errors import UserError

SHOWN = 30


class Find(Command):
    """Show the listed ads that match a filter, newest first.

    Piped, it writes one JSON line a row, with its columns as keys. docs/alerts.md describes the filter.
    """

    usage = 'KB ["FILTER"] [--sort FIELD] [--output FILE] [--db FILE]'
    arguments = (KB, FILTER, DB)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--sort", metavar="FIELD", default="", help="lowest first")
        parser.add_argument("--reverse", action="store_true", help="highest first; without --sort, oldest first")
        parser.add_argument("--gone", action="store_true", help="the ads that are gone, in place of the listed")
        parser.add_argument("--limit", metavar="N", type=int, help=f"default: {SHOWN} on a terminal, else all")
        parser.add_argument("--output", metavar="FILE", type=Path, help="write a .csv or .xlsx file")

    def execute(self, options: Namespace) -> None:
        from crawler.exporters import SHEET_WRITERS
        from crawler.store.database import Store
        from crawler.store.display import public, sheet_of, table_rows
        from crawler.store.filters.conditions import Finder
        from crawler.store.filters.results import Results
        from learner.kb.folder import KnowledgeBase

        output, limit = options.output, -1 if options.limit is None else options.limit
        if output and output.suffix[1:].lower() not in SHEET_WRITERS:
            raise UserError(f"cannot tell the format of {output}: name a .csv or .xlsx file, or pipe for JSON lines")
        if options.limit is not None and not 0 <= limit < 2**63:
            raise UserError("--limit takes a number of ads, from 0 up")
        kb = KnowledgeBase(options.kb)
        table = Store(options.db, must_exist=True).table(kb.name)
        finder = Finder(table, kb)
        sort = (f"-{options.sort}" if options.sort else "first_seen") if options.reverse else options.sort
        results = Results(finder, filter_of(options.filter), sort, options.gone)
        for note in finder.notes:
            say(note)
        if output:
            draft = output.with_name(f".{output.name}.new")
            try:
                with draft.open("wb") as file:
                    SHEET_WRITERS[output.suffix[1:].lower()](file, *sheet_of(table.layout, results.rows(limit)))
                draft.replace(output)
            except OSError as error:
                raise UserError(f"cannot write {output}: {error.strerror}") from None
            finally:
                draft.unlink(missing_ok=True)
        elif not sys.stdout.isatty():
            emit(map(public, results.rows(limit)))
        else:
            rows, total = list(results.rows(SHOWN if limit < 0 else limit)), results.count()
            if rows:
                print_table(table_rows(table.layout, rows))
            say(f"{total:,} found" + f"; --limit {total} shows them all" * (total > len(rows)))
