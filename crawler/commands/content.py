from argparse import ArgumentParser, Namespace

from crawler.command import PAGES, Command
from crawler.terminal import emit


class Content(Command):
    """Keep each page's offer, and drop the site around it.

    It needs no knowledge base, and is most exact with three or more pages of a site.
    """

    usage = "FILE ... [--method METHOD] [--html]"
    arguments = (PAGES,)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--method",
            type=str.lower,
            choices=["template", "rsa", "lsa", "chfr", "gpr"],
            default="template",
            help="template, the default, is the most exact and the fastest; the others are those of ExPoS",
        )
        parser.add_argument("--html", action="store_true", help="also give the offer as sanitised HTML")

    def execute(self, options: Namespace) -> None:
        from learner.content import read_offers

        emit(
            {"id": document.id, "text": offer.text} | ({"html": offer.html} if options.html else {})
            for document, offer in read_offers(self.pages(options.files), options.method, self.report)
        )
