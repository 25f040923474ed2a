from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from crawler.command import FILES, KB, Command
from crawler.terminal import progress_bar, say

if TYPE_CHECKING:
    from learner.kb.folder import KnowledgeBase


class Learn(Command):
    """Teach a knowledge base from tables, ads and labelled pages.

    It is created if missing. With no FILE, it is learned afresh, as after a change to domain.toml.
    """

    usage = "KB [FILE ...] [--ontology FILE] [--role SUBJECT ROLE OBJECT]"
    arguments = (KB,)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("files", metavar="FILE", nargs="*", help=FILES[1]["help"])
        parser.add_argument(
            "--ontology", metavar="FILE", help="RDF/XML or Turtle, whose concepts the pages mark; the KB keeps a copy"
        )
        parser.add_argument(
            "--role",
            nargs=3,
            action="append",
            default=[],
            metavar=("SUBJECT", "ROLE", "OBJECT"),
            help="settle the role between two concepts, such as Person worksAtProject Project",
        )

    def execute(self, options: Namespace) -> None:
        from learner.kb.folder import KnowledgeBase

        kb = KnowledgeBase(options.kb, must_exist=not (options.files or options.ontology))
        if options.files or options.ontology or not options.role:
            self._learn(kb, options)
        for words in options.role:
            from learner.ontology.api import Role, settle_role

            say(f"{kb.path}: settled {' '.join(settle_role(kb, Role(*words)))}")

    def _learn(self, kb: "KnowledgeBase", options: Namespace) -> None:
        from learner.learn.learning import learn

        documents = list(self.documents(options.files))
        with progress_bar() as progress:
            # Only a page can mark concepts, and rdflib is slow to import.
            if options.ontology or any(document.html or document.instances for document in documents):
                from learner.ontology.api import teach

                lesson = teach(kb, documents, options.ontology, progress=progress)
            else:
                lesson = learn(kb, documents, progress=progress)
        for note in lesson.notes:
            say(note)
        if options.ontology and not documents:
            say(f"{kb.path}: keeps the ontology {options.ontology}")
            return
        say(
            f"{kb.path}: {lesson.frames} frames, from {lesson.rows} rows, {lesson.ads} ads and {lesson.pages} pages "
            f"({lesson.labelled} labelled)"
        )
