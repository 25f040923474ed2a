"""The steps from an empty file, or from any released format, to today's. A released step is never edited."""

import json
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import Any

from sqlite_utils import Database, Migrations
from sqlite_utils.db import quote_identifier as quote

from crawler.store.identity import ad_and_place, id_of_part, record_id
from crawler.store.schema import WATCH_TABLES, create_shared_tables
from learner.core.locales import Locale
from learner.core.secrets import Secrets, stored_url
from learner.core.urls import site_key, site_of
from learner.pages.locale import country_of_host

# Kept in `pragma user_version`. Each release that adds a step raises it.
FORMAT = 2
BATCH = 1000
FIRST_ROWS, MOST_ROWS = 50, 300  # Of a sample: the first rows, and then each that brings a new name.
# How format 1 told a value's source: by the start of its frame's name.
_SOURCES = {"selector ": "selector", "wrapper ": "wrapper", "pair ": "facts", "card column ": "card", "column ": "card"}

migrations = Migrations("framecrawl")
migrations()(create_shared_tables)


@migrations()
def store_ads_and_site_keys(db: Database) -> None:
    """Format 2. Each row gets the ad that it was read from, as far as its columns show it, and its site's key."""
    domains = [name for (name,) in db.execute("select name from domains")]
    db.conn.create_function("site_key", 1, site_key)
    for shared in ("runs", "pages", "site_memory"):
        db.execute(f"update or replace {shared} set site = site_key(site) where site != site_key(site)")
    for domain in domains:
        db.execute(f"alter table {quote(domain)} add column _ad text")
        samples: dict[tuple[str, str], _GrowingSample] = defaultdict(_GrowingSample)
        for row in _latest_first(db, domain):
            changed = _with_ad(row, samples) | _with_site_key(row)
            assignments = ", ".join(f"{column} = ?" for column in changed)
            db.execute(f"update {quote(domain)} set {assignments} where id = ?", [*changed.values(), row["id"]])
        for (site, key), sample in samples.items():
            _remember(db, site, f"columns {domain} {key}", sample.rows)
        _gather_site_models(db, domain)
    db.execute("delete from site_memory where kind glob '* template http*' or kind glob '* wrappers * http*'")


@migrations()
def note_reach_and_stock(db: Database) -> None:
    """Format 2. A healthy run saw its whole listing, and what a start URL had up to the first of them was stock."""
    db.execute("alter table runs add column reach text")
    db.execute("update runs set reach = 'whole' where complete and trouble is null")
    for (domain,) in db.execute("select name from domains").fetchall():
        table = quote(domain)
        for column in ("_looked_at text", "_page_at text", "_unlisted_at text", "first_crawl integer"):
            db.execute(f"alter table {table} add column {column}")
        first = f"select min(started_at) from runs where domain = ? and start_url = {table}.start_url and reach > ''"
        db.execute(f"update {table} set first_crawl = first_seen <= coalesce(({first}), first_seen)", [domain])


@migrations()
def create_watch_tables(db: Database) -> None:
    """Format 2."""
    for name, columns in WATCH_TABLES.items():
        db.execute(f"create table {name} ({columns})")


@migrations()
def give_currencies_their_codes(db: Database) -> None:
    """Format 2. A sign that its site's address does not settle stays until the next crawl works out the locale."""
    db.conn.create_function("settled", 2, _settled)
    for (domain,) in db.execute("select name from domains").fetchall():
        table = quote(domain)
        for column in (name for name in db.table(domain).columns_dict if name.endswith("_currency")):
            db.execute(f"update {table} set {quote(column)} = settled({quote(column)}, site)")
            site = f"(select site from {table} where id = record_id)"
            db.execute(
                f"update changes set old = settled(old, {site}), new = settled(new, {site})"
                " where domain = ? and field = ?",
                [domain, column],
            )
        for row in _latest_first(db, domain):
            settle = partial(_with_code, row["site"])
            texts = [row[c] and json.dumps(json.loads(row[c], object_hook=settle)) for c in ("evidence", "corrections")]
            db.execute(f"update {table} set evidence = ?, corrections = ? where id = ?", [*texts, row["id"]])


@migrations()
def hide_secrets(db: Database) -> None:
    """Format 2. A start URL's secrets get their stand-ins. Its site's kept pages are simply fetched again."""
    db.execute("pragma secure_delete = on")
    tables = ["runs", "site_memory", *(name for (name,) in db.execute("select name from domains"))]
    for (url,) in db.execute("select distinct start_url from runs").fetchall():
        if stored_url(url) == url:
            continue
        hidden = Secrets(url).hidden
        db.conn.create_function("hidden", 1, lambda text, hidden=hidden: hidden(text) if type(text) is str else text)
        db.execute("delete from pages where site = ?", [site_of(url)])
        for table in tables:
            columns = [quote(name) for name in db.table(table).columns_dict if name not in ("id", "site")]
            assignments = ", ".join(f"{column} = hidden({column})" for column in columns)
            db.execute(f"update {quote(table)} set {assignments} where site = ?", [site_of(url)])


def _settled(sign: str | None, site: str | None) -> str | None:
    return sign and Locale(country=country_of_host(site or "")).settled(sign)


def _with_code(site: str, found: dict[str, Any]) -> dict[str, Any]:
    return found | {"currency": _settled(found["currency"], site)} if "currency" in found else found


class _GrowingSample:
    def __init__(self) -> None:
        self.rows, self.names = list[dict[str, str]](), set[str]()

    def add(self, cells: dict[str, str]) -> None:
        if len(self.rows) < (FIRST_ROWS if self.names.issuperset(cells) else MOST_ROWS):
            self.rows.append(cells)
            self.names.update(cells)


def _latest_first(db: Database, domain: str) -> Iterator[dict[str, Any]]:
    places = [place for (place,) in db.execute(f"select rowid from {quote(domain)} order by last_seen desc, rowid")]
    for start in range(0, len(places), BATCH):
        among = json.dumps(places[start : start + BATCH])
        yield from list(
            db.query(f"select * from {quote(domain)} where rowid in (select value from json_each(?))", [among])
        )


def _with_ad(row: dict[str, Any], samples: dict[tuple[str, str], _GrowingSample]) -> dict[str, Any]:
    text, cells = row["text"] or "", json.loads(row["cells"] or "{}")
    evidence, corrections = json.loads(row["evidence"] or "{}"), json.loads(row["corrections"] or "{}")
    for found in evidence.values():
        _name_source(found)
    for reading in (reading for correction in corrections.values() for reading in correction.values()):
        _name_source(reading["evidence"] or {})
    as_read = evidence | {name: correction["read"]["evidence"] for name, correction in corrections.items()}
    # Without its cells, what a column gave is kept as it was read, like what a wrapper gave.
    hits = {
        name: [found["source"], found["frame"], found["text"]]
        for name, found in as_read.items()
        if found and found["source"] != "frames" and not (cells and found["source"] == "card")
    }
    card: dict[str, Any] = {"text": "…", "is_table_row": bool(cells) and text == " | ".join(cells.values())}
    page: dict[str, Any] = {}
    if row["html"]:
        card, page = {}, {"text": "…"}
    # A card's cells and its page's were stored together.
    on_page = {name: cell for name, cell in cells.items() if not row["linkless"] and cell not in text}
    on_card = {name: cell for name, cell in cells.items() if name not in on_page}
    for part, source, own in ((card, "card", on_card), (page, "facts", on_page)):
        if own:
            part |= {"cells": own, "columns": f"{source} {row['start_url']}"}
            samples[site_key(row["site"]), part["columns"]].add(own)
    if hits:
        (card if row["linkless"] else page)["hits"] = hits
    ad = {"card": card, "page": page or None, "link": None if row["linkless"] else row["url"]}
    return {
        "_ad": json.dumps(ad),
        "evidence": json.dumps(evidence),
        "corrections": row["corrections"] and json.dumps(corrections),
    }


def _name_source(evidence: dict[str, Any]) -> None:
    if frame := evidence.get("frame"):
        named = (source for start, source in _SOURCES.items() if frame.startswith(start) and not evidence["span"])
        evidence["source"] = "correction" if frame == "corrected" else next(named, "frames")
        evidence["frame"] = frame.removeprefix("card ") if evidence["source"] == "card" else frame


def _with_site_key(row: dict[str, Any]) -> dict[str, Any]:
    """The row keeps its id, and answers to the one that a crawl now gives it."""
    if (site := site_key(row["site"])) == row["site"]:
        return {}
    cells = json.loads(row["cells"] or "{}")
    content = cells if cells and row["text"] == " | ".join(cells.values()) else row["text"]
    key = record_id(site, None if row["linkless"] else row["url"], content)
    return {"site": site, "alias": id_of_part(key, ad_and_place(row["id"])[1])}


def _gather_site_models(db: Database, domain: str) -> None:
    memory = {kind: json.loads(value) for kind, value in db.execute("select kind, value from site_memory")}
    for url, site in db.execute("select distinct start_url, site from runs where domain = ?", [domain]).fetchall():
        repairs = {kind: memory.get(f"{kind} wrappers {domain} {url}", {}) for kind in ("detail", "listing")}
        model = {"repairs": repairs, "offers": memory.get(f"offer template {url}", {}).get("layouts", [])}
        if series := memory.get(f"series template {url}"):
            model["series"] = series | {"places": {name: series[name] for name in ("patterns", "colons", "texts")}}
        _remember(db, site, f"model {domain} {url}", model)


def _remember(db: Database, site: str, kind: str, value: object) -> None:
    db.execute("insert or replace into site_memory values (?, ?, ?)", [site, kind, json.dumps(value)])
