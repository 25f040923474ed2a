from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from crawler.command import Command
from crawler.terminal import Line, emit
from learner.errors import UserError


class Records(Command):
    """Find the records and the next page of listing pages, with no knowledge base.

    Piped, it writes one JSON line a page. A page with no list has no records.
    """

    usage = "FILE ..."

    def add_options(self, parser: ArgumentParser) -> None:
        described = ".html files, folders, WARC or JSON Lines (also .gz, .xz); - is standard input"
        parser.add_argument("files", metavar="FILE", nargs="+", help=described)

    def execute(self, options: Namespace) -> None:
        emit(self._lines(options.files), _as_rows)

    def _lines(self, files: list[str]) -> Iterator[Line]:
        from learner.pages.dom import Page
        from learner.pages.pager import next_page
        from learner.pages.records import find_records

        for document in self.documents(files):
            if document.html is None:
                self.report(f"{document.id}: not a web page")
                continue
            page = Page(document.html, document.url)
            try:
                records = [{"link": r.link, "values": r.cells or {"text": r.text}} for r in find_records(page)]
            except UserError as error:
                self.report(f"{document.id}: {error}")
            else:
                yield {"id": document.id, "next": next_page(page), "records": records}


def _as_rows(line: Line) -> list[Line]:
    """Cards have too many cells for a column each."""
    rows: list[Line] = [
        {
            "page": line["id"],
            "values": "\n".join(f"{name}: {text}" for name, text in record["values"].items()),
            "link": record["link"],
        }
        for record in line["records"]
    ]
    summary = f"{len(rows)} records; " + ("next page:" if line["next"] else "no next page")
    return [*rows, {"page": line["id"], "values": summary, "link": line["next"]}]
