from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from crawler.command import Command
from crawler.terminal import emit

if TYPE_CHECKING:
    from learner.documents import Document


class Series(Command):
    """Find the attribute names and values in a site's detail pages.

    It needs no knowledge base: it compares the pages with each other. Piped, it writes one JSON line a page.
    """

    usage = "FILE ..."

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", metavar="FILE", nargs="+", help="pages: .html, folders, WARC or JSON Lines")

    def execute(self, options: Namespace) -> None:
        from learner.pages.series import read_series

        emit(
            ({"id": page.id, "fields": fields} for page, fields in read_series(self.pages(options.files), self.report)),
            lambda line: (
                [{"id": line["id"], "name": name, "value": value} for name, value in line["fields"].items()]
                or [{"id": line["id"]}]
            ),
        )

    def pages(self, files: list[str]) -> Iterator["Document"]:
        for document in self.documents(files):
            if document.html is None:
                self.report(f"{document.id}: not a web page; series reads HTML")
            else:
                yield document
