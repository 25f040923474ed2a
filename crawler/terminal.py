"""Results go to standard output: JSON Lines when piped, a table on a terminal. Progress goes to standard error."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

import orjson

JsonLine = Mapping[str, Any]
ROWS_A_TABLE = 200
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def emit(lines: Iterable[JsonLine], as_rows: Callable[[JsonLine], Iterable[JsonLine]] = lambda line: [line]) -> None:
    """`as_rows` gives the table rows that show one line to a person."""
    if not sys.stdout.isatty():
        write = sys.stdout.buffer.write
        for line in lines:
            write(orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE))
        return
    rows = (row for line in lines for row in as_rows(line))
    while batch := list(islice(rows, ROWS_A_TABLE)):
        print_table(batch)


def print_table(rows: Sequence[JsonLine], title: str | None = None) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    def plain(value: object) -> Text:
        """Crawled text is neither markup nor a terminal command."""
        return Text(_CONTROL.sub(" ", "" if value is None else str(value)))

    names = list(dict.fromkeys(name for row in rows for name in row))
    table = Table(title=title and plain(title), title_justify="left", box=box.SIMPLE_HEAD)
    for name in names:
        table.add_column(plain(name), overflow="fold")
    for row in rows:
        table.add_row(*(plain(row.get(name)) for name in names))
    Console(width=None if sys.stdout.isatty() else 160).print(table)


def say(message: str) -> None:
    print(_CONTROL.sub(" ", message), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    """Yields a function that takes the current stage and the share done. It shows nothing off a terminal."""
    if not sys.stderr.isatty():
        yield lambda stage, done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("reading", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)
