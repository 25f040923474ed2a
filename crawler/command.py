"""The base of our commands. Scrapy imports every command at each start, so each imports its work inside `execute`."""

import gc
import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from scrapy.commands import ScrapyCommand
from scrapy.exceptions import UsageError

from crawler.settings import DEFAULT_DB
from crawler.terminal import say
from learner.core.errors import UserError

if TYPE_CHECKING:
    from learner.inputs.documents import Document


YOUNG_WITH_REQUESTS = 20_000  # Objects between collections, in a crawl or a server: requests leave cycles behind.
_ALSO = "folders, WARC or JSON Lines (also .gz, .xz); - is standard input"
# The arguments that several commands take: a name, and what argparse is told of it.
Argument = tuple[str, dict[str, Any]]
KB: Argument = "kb", {"metavar": "KB", "help": "the knowledge base's folder, such as kb/cars"}
DB: Argument = "--db", {"metavar": "FILE", "default": DEFAULT_DB, "help": f"the database (default: {DEFAULT_DB})"}
FILTER: Argument = "filter", {"metavar": "FILTER", "nargs": "*", "help": 'in quotes: "make=toyota price<8000 towbar"'}
FILES: Argument = "files", {"metavar": "FILE", "nargs": "+", "help": f"CSV, TSV or xlsx tables, .txt, .html, {_ALSO}"}
PAGES: Argument = "files", FILES[1] | {"help": f".html files, {_ALSO}"}


def filter_of(arguments: list[str]) -> str:
    """Of several arguments, each is one term, whose own quotes the shell has taken."""
    if len(arguments) == 1:
        return arguments[0]
    return " ".join(re.sub(r'^(\w+!?=|-|)([^=<>",]* [^=<>",]*)$', r'\1"\2"', term) for term in arguments)


def collect_less_often(young_objects: int) -> None:
    """By default, a tenth of the time goes on looking for cycles among our many short-lived objects."""
    gc.freeze()
    gc.set_threshold(young_objects)


class Command(ScrapyCommand):
    """The subclass's docstring is its help. A user's mistake ends in one line and exit status 1."""

    requires_crawler_process = False
    usage: ClassVar[str]
    arguments: ClassVar[Sequence[Argument]] = ()
    young_objects: ClassVar[int] = 1_000_000

    def syntax(self) -> str:
        return self.usage

    def short_desc(self) -> str:
        return self.long_desc().partition("\n")[0].rstrip(".")

    def long_desc(self) -> str:
        return self.__doc__ or ""

    def add_options(self, parser: ArgumentParser) -> None:
        """Scrapy's own options are about crawls, so they are left out."""
        for name, details in self.arguments:
            parser.add_argument(name, **details)

    def process_options(self, args: list[str], opts: Namespace) -> None:
        # argparse leaves over a filter that follows an option, and a word with "-" before it.
        if "filter" in opts and getattr(opts, "name", "") is not None and not any(a.startswith("--") for a in args):
            opts.filter += args
        elif args:
            raise UsageError(f"unrecognised arguments: {' '.join(args)}")
        opts.profile = None

    def run(self, args: list[str], opts: Namespace) -> None:
        collect_less_often(self.young_objects)
        try:
            self.execute(opts)
            sys.stdout.flush()
        except BrokenPipeError:
            # The reader has seen enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except (UserError, OSError) as error:
            self.report(str(error))
        except KeyboardInterrupt:
            self.exitcode = 130

    def execute(self, options: Namespace) -> None:
        raise NotImplementedError

    def report(self, problem: str) -> None:
        say(f"error: {problem}")
        self.exitcode = 1

    def documents(self, files: list[str]) -> Iterator["Document"]:
        """A bad line is reported, the rest is read, and the exit status says so."""
        from learner.inputs.files import read_documents

        return read_documents(files, self.report)

    def pages(self, files: list[str]) -> Iterator["Document"]:
        for document in self.documents(files):
            if document.html is None:
                self.report(f"{document.id}: not a web page; this command reads HTML")
            else:
                yield document
