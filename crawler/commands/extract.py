from argparse import ArgumentParser, Namespace

from crawler.command import FILES_HELP, Command
from crawler.terminal import emit


class Extract(Command):
    """Extract typed records from ads, pages or tables.

    Piped, it writes one JSON line a record, with the evidence for each value.
    """

    usage = "KB FILE ..."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb", metavar="KB", help="the knowledge base's folder, such as kb/cars")
        parser.add_argument("files", metavar="FILE", nargs="+", help=FILES_HELP)

    def execute(self, options: Namespace) -> None:
        from learner.extraction import extract
        from learner.kb import KnowledgeBase

        kb = KnowledgeBase(options.kb)
        lines = (record.as_line(kb.fields) for record in extract(kb, self.documents(options.files)))
        emit(lines, lambda line: [{"id": line["id"], **line["fields"]}])
