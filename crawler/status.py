"""What `status` reports."""

from collections.abc import Iterator
from datetime import UTC, datetime

from crawler.store import queries
from crawler.store.database import Table
from crawler.store.display import amount, measures_of, title_of
from crawler.store.layout import Row

PAGE = 5_000
TITLE_LETTERS = 50


def status_lines(table: Table, since: str, runs: int, limit: int) -> Iterator[Row]:
    for history in queries.runs(table, runs).values():
        yield from ({"kind": "run"} | run | {"complete": bool(run["complete"])} for run in history)
    yield {"kind": "summary", "domain": table.name, "since": since} | queries.counts(table, since)
    for kind, query in queries.KINDS.items():
        for offset in range(0, limit, PAGE):
            rows = query(table, since, min(PAGE, limit - offset), offset)
            yield from (_ad_line(table, kind, row) for row in rows)
            if len(rows) < PAGE:
                break


def _ad_line(table: Table, kind: str, row: Row) -> Row:
    line = {"kind": kind, "domain": table.name, "id": row["id"], "site": row["site"], "url": row["url"]}
    line["title"] = title_of(row, TITLE_LETTERS)
    line["fields"] = {name: row[column] for name, column in table.layout.column_of.items()}
    if kind == "cheaper" and table.layout.price:
        return line | dict(row["drop"]) | {"measures": measures_of(row, table.layout.price)}
    return line | {"at": row["gone_at" if kind == "gone" else "first_seen"]}


def as_row(line: Row) -> Row:
    """The line as a person reads it."""
    if line["kind"] == "summary":
        return {name: f"{line[name]:,}" for name in ("listed", "new", "cheaper", "gone")}
    if line["kind"] == "run":
        outcome = line["trouble"] or ("ok" if line["finished_at"] else "running, or killed")
        if line["stale"]:
            days = (datetime.now(UTC) - datetime.fromisoformat(line["started_at"])).days
            outcome = f"stale: not crawled for {days} days, so check cron" + f"; {outcome}" * (outcome != "ok")
        outcome += " (sample site)" * line["sample"] + " (no longer crawled)" * line["retired"]
        shown = {"start": line["start_url"], "UTC": _minute(line["started_at"]), "records": line["records"]}
        return shown | {"outcome": "; ".join([outcome, *line["notes"]])}
    cut = {"was": "old", "now": "new"} if line["kind"] == "cheaper" else {}
    prices = {name: amount(line[key], line["measures"]) for name, key in cut.items()}
    return {"UTC": _minute(line["at"]), "ad": line["title"], **prices, "url": line["url"]}


def _minute(moment: str) -> str:
    return moment[:16].replace("T", " ")
