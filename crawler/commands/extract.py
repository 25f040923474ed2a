from argparse import ArgumentParser, Namespace
from contextlib import closing

from crawler.command import FILES, KB, Command
from crawler.terminal import emit
from learner.core.errors import UserError

MAX_WORKERS = 256


class Extract(Command):
    """Extract typed records from ads, pages or tables.

    Piped, it writes one JSON line a record, with the evidence for each value.
    """

    usage = "KB FILE ... [--workers N | --cluster ADDRESS]"
    arguments = (KB, FILES)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        where = parser.add_mutually_exclusive_group()
        where.add_argument("--workers", metavar="N", type=int, default=1, help="read on N local processes")
        where.add_argument("--cluster", metavar="ADDRESS", help="read on a Dask cluster, given its scheduler's address")

    def execute(self, options: Namespace) -> None:
        from crawler.workers import extracted_lines
        from learner.kb.folder import KnowledgeBase

        if not 1 <= options.workers <= MAX_WORKERS:
            raise UserError(f"--workers must be from 1 to {MAX_WORKERS}")
        kb, documents = KnowledgeBase(options.kb), self.documents(options.files)
        with closing(extracted_lines(kb, documents, self.report, options.workers, options.cluster)) as lines:
            emit(lines, lambda line: [{"id": line["id"], **line["fields"]}])
