from argparse import Namespace

from crawler.command import PAGES, Command
from crawler.terminal import emit


class Series(Command):
    """Find the attribute names and values in a site's detail pages.

    It needs no knowledge base: it compares the pages with each other. Piped, it writes one JSON line a page.
    """

    usage = "FILE ..."
    arguments = (PAGES,)

    def execute(self, options: Namespace) -> None:
        from learner.pages.series.learning import read_series

        emit(
            ({"id": page.id, "fields": fields} for page, fields in read_series(self.pages(options.files), self.report)),
            lambda line: (
                [{"id": line["id"], "name": name, "value": value} for name, value in line["fields"].items()]
                or [{"id": line["id"]}]
            ),
        )
