from argparse import Namespace
from collections.abc import Iterator

from crawler.command import PAGES, Command
from crawler.terminal import JsonLine, emit
from learner.core.errors import UserError


class Records(Command):
    """Find the records and the next page of listing pages, with no knowledge base.

    Piped, it writes one JSON line a page. A page with no list has no records.
    """

    usage = "FILE ..."
    arguments = (PAGES,)

    def execute(self, options: Namespace) -> None:
        emit(self._lines(options.files), _as_rows)

    def _lines(self, files: list[str]) -> Iterator[JsonLine]:
        from learner.pages.listing.pager import next_page
        from learner.pages.listing.records import find_records
        from learner.pages.page import Page

        for document in self.pages(files):
            page = Page(document.html or "", document.url)
            try:
                records = [{"link": r.link, "values": r.cells or {"text": r.text}} for r in find_records(page)]
            except UserError as error:
                self.report(f"{document.id}: {error}")
            else:
                yield {"id": document.id, "next": next_page(page), "records": records}


def _as_rows(line: JsonLine) -> list[JsonLine]:
    """Cards have too many cells for a column each."""
    rows: list[JsonLine] = [
        {
            "page": line["id"],
            "values": "\n".join(f"{name}: {text}" for name, text in record["values"].items()),
            "link": record["link"],
        }
        for record in line["records"]
    ]
    summary = f"{len(rows)} records; " + ("next page:" if line["next"] else "no next page")
    return [*rows, {"page": line["id"], "values": summary, "link": line["next"]}]
