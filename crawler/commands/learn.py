from argparse import ArgumentParser, Namespace

from crawler.command import FILES_HELP, Command
from crawler.terminal import progress_bar, say


class Learn(Command):
    """Teach a knowledge base from tables, ads and labelled pages.

    It is created if missing. With no FILE, it is learned afresh, as after a change to domain.toml.
    """

    usage = "KB [FILE ...]"

    def add_options(self, parser: ArgumentParser) -> None:
        parser.add_argument("kb", metavar="KB", help="the knowledge base's folder, such as kb/cars")
        parser.add_argument("files", metavar="FILE", nargs="*", help=FILES_HELP)

    def execute(self, options: Namespace) -> None:
        from learner.kb import KnowledgeBase
        from learner.learning import learn

        kb = KnowledgeBase(options.kb, must_exist=not options.files)
        with progress_bar() as progress:
            lesson = learn(kb, self.documents(options.files), progress=progress)
        for note in lesson.notes:
            say(note)
        say(
            f"{kb.path}: {lesson.frames} frames, from {lesson.rows} rows, {lesson.ads} ads and {lesson.pages} pages "
            f"({lesson.labelled} labelled)"
        )
