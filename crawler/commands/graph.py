import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from crawler.command import KB, Command
from crawler.terminal import JsonLine, emit, say
from learner.core.errors import UserError

if TYPE_CHECKING:
    from learner.kb.folder import KnowledgeBase
    from learner.ontology.api import Role, StoredRows

SQLITE_START = b"SQLite format 3\0"
MOST_WARNINGS = 30


class Graph(Command):
    """Write RDF from pages or from the database, with each individual's most specific classes.

    Pages need wrappers first: see `learn --ontology`. With --roles, it lists which role may join related concepts.
    """

    usage = "KB FILE ... [--format ttl|nt|jsonld] | KB --roles"
    arguments = (KB,)

    def add_options(self, parser: ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument(
            "files", metavar="FILE", nargs="*", help="a database, or .html, folders, WARC or JSON Lines"
        )
        parser.add_argument("--format", choices=["ttl", "nt", "jsonld"], default="ttl", help="default: ttl")
        parser.add_argument("--roles", action="store_true", help="list the role hypotheses, best first")

    def execute(self, options: Namespace) -> None:
        from learner.kb.folder import KnowledgeBase
        from learner.ontology.api import graph

        kb = KnowledgeBase(options.kb)
        if options.roles == bool(options.files):
            raise UserError("give either pages or a database to read, or --roles")
        if options.roles:
            emit(_hypotheses(kb))
            return
        databases = [file for file in dict.fromkeys(options.files) if _is_database(Path(file))]
        tables = [_rows(kb, database) for database in databases]
        pages = self.documents([file for file in options.files if file not in databases])
        self._warnings = 0
        sys.stdout.buffer.writelines(map(str.encode, graph(kb, pages, tables, syntax=options.format, warn=self._warn)))
        if self._warnings > MOST_WARNINGS:
            say(f"and {self._warnings - MOST_WARNINGS} more warnings")

    def _warn(self, problem: str) -> None:
        self._warnings += 1
        if self._warnings <= MOST_WARNINGS:
            say(f"warning: {problem}")


def _is_database(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(SQLITE_START)) == SQLITE_START


def _rows(kb: "KnowledgeBase", database: str) -> "StoredRows":
    from crawler.store.database import Store
    from learner.ontology.api import StoredRows

    table = Store(database, must_exist=True).table(kb.name)
    columns = [column for field in table.layout.fields for column in field.columns]
    return StoredRows(columns, chain.from_iterable(table.batches()))


def _hypotheses(kb: "KnowledgeBase") -> Iterator[JsonLine]:
    from learner.ontology.api import role_questions

    questions = role_questions(kb)
    if not questions:
        say(f"{kb.path}: no marked page relates two concepts")
    for question in questions:
        if question.settled and all(each.role != question.settled for each in question.hypotheses):
            yield _role(question.settled) | {"settled": True}
        elif not question.hypotheses:
            say(f"the ontology suggests no role between {' and '.join(question.concepts)}")
        for rank, each in enumerate(question.hypotheses, 1):
            yield _role(each.role) | {
                "settled": each.role == question.settled,
                "rank": rank,
                "subject_is": " or ".join(each.subject_classes) or None,
                "object_is": " or ".join(each.object_classes) or None,
                "reason": each.reason,
            }


def _role(role: "Role") -> dict[str, object]:
    return {"subject": role.subject, "role": role.name, "object": role.object}
