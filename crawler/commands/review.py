import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from crawler.command import DB, YOUNG_WITH_REQUESTS, Command
from crawler.terminal import say
from learner.core.errors import UserError

PORT = 8787
KB_FOLDER = "kb"


class Review(Command):
    """Open the web page, to browse the ads, keep sites and watches, correct values and mark pages.

    It is served to this machine alone.
    """

    usage = "[KB ...] [--db FILE] [--pages FILE ...] [--port N] [--no-browser] [--no-pictures]"
    arguments = (DB,)
    young_objects = YOUNG_WITH_REQUESTS

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("kbs", metavar="KB", nargs="*", type=Path, help="default: each one in kb/ or the database")
        parser.add_argument("--pages", metavar="FILE", nargs="+", default=[], help="saved pages to mark")
        parser.add_argument("--port", metavar="N", type=int, default=PORT, help=f"default: {PORT}; 0 takes a free one")
        parser.add_argument("--no-browser", action="store_true", help="only print the address")
        parser.add_argument("--no-pictures", action="store_true", help="never load the ads' pictures")

    def execute(self, options: Namespace) -> None:
        import logging
        import webbrowser
        from threading import Thread

        from waitress.server import create_server

        from crawler.review.app import create_app
        from crawler.review.guards import LOOPBACK

        db = Path(options.db)
        pages = [document for document in self.documents(options.pages) if document.html]
        if options.pages and not pages:
            raise UserError('--pages names no web page: give .html files, WARC, or JSON Lines with "html"')
        app = create_app(options.kbs or _knowledge_bases(db), db, pages, not options.no_pictures)
        if not 0 <= options.port < 2**16:
            raise UserError(f"there is no port {options.port}")
        try:
            server = create_server(app, host=LOOPBACK, port=options.port, threads=8, ident="framecrawl")
        except OSError as error:
            raise UserError(f"cannot use port {options.port}: {error.strerror}; name another with --port") from None
        # It warns whenever two requests arrive together.
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        address = f"http://{LOOPBACK}:{server.effective_port}/"  # type: ignore[union-attr]
        say(f"The page is at {address} (Ctrl+C stops it)")
        if sys.stderr.isatty() and not options.no_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()


def _knowledge_bases(db: Path) -> list[Path]:
    from contextlib import closing

    from crawler.store.database import Store
    from learner.kb.folder import DOMAIN

    found = {path.parent.name: path.parent for path in sorted(Path(KB_FOLDER).glob(f"*/{DOMAIN}"))}
    if db.exists():
        with closing(Store(db, must_exist=True)) as store:
            crawled = {name: Path(kb) for name, kb in store.domains().items() if kb and Path(kb, DOMAIN).exists()}
        found |= {name: kb for name, kb in crawled.items() if name not in found or found[name].resolve() != kb}
    if not found:
        raise UserError(
            f"no knowledge base in {KB_FOLDER}/ or {db}: name one, or a new folder, as in `review kb/bikes`"
        )
    return list(found.values())
