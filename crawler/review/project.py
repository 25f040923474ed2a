"""One knowledge base with its records, as a request finds them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import cast

from flask import g
from werkzeug.local import LocalProxy

from crawler.review.marks import MarkedPage
from crawler.review.relearning import Relearning
from crawler.samples import sample_hosts
from crawler.store.database import AMONG, Store, Table
from crawler.store.schema import SHARED_TABLES
from learner.core.errors import UserError
from learner.inputs.documents import Document
from learner.kb.atomic import write_file
from learner.kb.folder import DOMAIN, TAUGHT, KnowledgeBase

HUES = 10  # As many as the style sheets have.


class NothingCrawledError(Exception):
    pass


class Project:
    """`opened` holds the saved pages that the user has opened since the server started.

    It joins the app's `projects`.
    """

    def __init__(self, kb: Path, db: Path, opened: dict[str, Document], projects: dict[str, "Project"]) -> None:
        self.path, self.db, self.opened = kb, db, opened
        self._read = self._stamp(), self.own_kb()
        self.name = self._read[1].name
        self.marking: dict[str, MarkedPage] = {}
        self.relearning = Relearning(kb, db)
        self._projects = projects
        projects[self.name] = self

    def add_domain(self, name: str) -> "Project":
        """Starts a knowledge base with no fields, beside this one."""
        if not re.fullmatch(r"[^\W\d_][\w-]{0,39}", name):
            raise UserError("a domain's name starts with a letter, and has up to 40 letters, digits, - and _")
        path = self.path.resolve().parent / name
        if name.casefold() in {*map(str.casefold, self._projects), *SHARED_TABLES, "common"} or path.exists():
            raise UserError(f"the name {name} is taken")
        write_file(path / DOMAIN, [b"# This file is yours to edit. docs/kb.md explains each setting.\n"])
        return Project(path, self.db, self.opened, self._projects)

    @property
    def kb(self) -> KnowledgeBase:
        """For reading. Requests share it until its files change."""
        if (stamp := self._stamp()) != self._read[0]:
            self._read = stamp, self.own_kb()
        return self._read[1]

    def own_kb(self) -> KnowledgeBase:
        """For writing, which makes a knowledge base forget what other requests are using."""
        return KnowledgeBase(self.path, must_exist=False)

    @property
    def store(self) -> Store | None:
        """This request's connection. Looking at the page creates no database."""
        if "store" not in g and self.db.exists():
            g.store = Store(self.db, must_exist=True)
        return cast(Store | None, g.get("store"))

    @property
    def is_crawled(self) -> bool:
        return self.store is not None and self.name in self.store.domains()

    @property
    def has_samples(self) -> bool:
        """Asked by every page, the one that reports a faulty database too."""
        with suppress(UserError):
            sql = f"select 1 from runs where domain = ? and site {AMONG} limit 1"
            return bool(self.store and self.store.query(sql, self.name, sorted(sample_hosts())))
        return False

    @property
    def table(self) -> Table:
        if not self.store or not self.is_crawled:
            raise NothingCrawledError
        return self.store.table(self.name)

    def _stamp(self) -> list[int]:
        """A review changes only the taught examples, which are never held in memory."""
        stamps = []
        for path in sorted(self.path.glob("[!.]*")):
            with suppress(FileNotFoundError):
                stamps += [path.stat().st_ctime_ns] if path != (self.path / TAUGHT).parent else []
        return stamps


def colours(names: Sequence[str]) -> dict[str, str]:
    """Each name's CSS class."""
    return {name: f"c{place % HUES}" for place, name in enumerate(dict.fromkeys(names))}


# The project that the current request's address names.
project = cast(Project, LocalProxy(lambda: g.project))
