from argparse import ArgumentParser, Namespace
from pathlib import Path

from crawler.command import DB, FILTER, KB, Command, filter_of
from crawler.terminal import emit, say
from learner.core.errors import UserError


class Watch(Command):
    """Save a search. Each later crawl tells of the ads that newly match it, and of their price cuts.

    With no FILTER, it lists the watches. docs/alerts.md describes filters and notify URLs.
    """

    usage = '[KB [NAME ["FILTER" [--notify URL]... [--gone] | --test | --remove]]] [--db FILE]'
    arguments = (
        (KB[0], KB[1] | {"nargs": "?"}),
        ("name", {"metavar": "NAME", "nargs": "?", "help": "what to call it; it replaces a watch of that name"}),
        FILTER,
        DB,
    )

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "--notify", metavar="URL", action="append", default=[], help="an Apprise URL (default: print, for cron)"
        )
        parser.add_argument("--gone", action="store_true", help="tell of the ads that go, too")
        parser.add_argument("--test", action="store_true", help="send a test message")
        parser.add_argument("--remove", action="store_true", help="remove the watch")

    def execute(self, options: Namespace) -> None:
        from crawler.store.database import Store
        from crawler.watches import saved
        from crawler.watches.delivery import service_name
        from crawler.watches.serving import Watching
        from learner.kb.folder import KnowledgeBase

        name = options.name
        if (options.notify or options.gone) and not options.filter:
            raise UserError('give the filter too, as in: watch kb/cars first-car "price<8000" ("" matches every ad)')
        if (options.test or options.remove) and not name:
            raise UserError("which watch? Give its knowledge base and its name")
        if options.remove and (options.filter or options.test):
            raise UserError("--remove takes only the knowledge base and the watch's name")
        if not (options.filter or options.test or options.remove):
            return _list(options)
        store = Store(options.db, must_exist=True) if Path(options.db).exists() else None
        watching = Watching.of(KnowledgeBase(options.kb), store, options.db)
        if options.remove:
            watching.remove(name)
            say(f"Removed the watch {name}.")
        if options.filter:
            watch = saved.Watch(filter_of(options.filter), options.notify, options.gone)
            for note in watching.save(name, watch):
                say(note)
            count = watching.results(name, watch).count()
            services = ", ".join(map(service_name, watch.notify))
            how = f"send new ones to {services}" if services else "print new ones"
            say(f"Saved {name} in {watching.file.path}. Matches now: {count:,}. Each crawl will {how}.")
        if options.test:
            watching.test(name)
            say("Sent a test message.")


def _list(options: Namespace) -> None:
    from crawler.watches.delivery import service_name
    from crawler.watches.saved import WatchFile

    file, wanted = WatchFile(options.db), options.kb and Path(options.kb).resolve().name
    if options.name:
        try:
            file.named(wanted, options.name)
        except UserError as error:
            raise UserError(f'{error}. To save one: watch {options.kb} NAME "FILTER"') from None
    lines = [
        {"domain": domain, "name": name, "filter": watch.filter, "gone": watch.gone}
        | {"notify": list(map(service_name, watch.notify))}
        for domain, watches in file.read().items()
        for name, watch in watches.items()
        if wanted in (None, domain) and options.name in (None, name)
    ]
    emit(lines, lambda line: [{**line, "gone": "yes" * line["gone"], "notify": ", ".join(line["notify"]) or "print"}])
    if not lines:
        say('No watches. To save one: watch KB NAME "FILTER"')
