"""The database's tables. docs/database.md describes them."""

from sqlite_utils import Database
from sqlite_utils.db import quote_identifier as quote

SHARED_TABLES = {
    "domains": "name text primary key collate nocase, kb text, fields text not null",
    # `old` and `new` have no declared type, so that numbers stay numbers and text stays text.
    "changes": """domain text, record_id text, field text, old, new, at text,
        primary key (domain, record_id, field, at)""",
    "runs": """domain text, start_url text, started_at text, finished_at text, site text, source text,
        pages integer, records integer, coverage text, complete integer, trouble text, notes text,
        primary key (domain, start_url, started_at)""",
    "links": "domain text, record_id text, other_id text, reason text, primary key (domain, record_id, other_id)",
    "link_marks": "mark integer, domain text, record_id text, pending integer, primary key (mark, domain, record_id)",
    "pages": """url text primary key, site text, kind text, etag text, modified text, content_type text,
        fetched_at text, body blob""",
    "site_memory": "site text, kind text, value text, primary key (site, kind)",
}
# Holds for every row. A query names it to use the index of values, which so reorders no other query's rows.
FILTERED = "first_seen is not null"
# Added by format 2.
WATCH_TABLES = {
    "alerts": """domain text, watch text, record_id text, kind text, at text, message text, sent_to text,
        pending integer, primary key (domain, watch, record_id, kind, at)""",
}
_SHARED_INDEXES = {
    "changes_by_time": "changes (domain, at)",
    "changes_downward": "changes (domain, field, at) where new < old",
    "link_marks_pending": "link_marks (domain) where pending",
    "pages_by_age": "pages (fetched_at)",
    "pages_to_mark": "pages (site, fetched_at) where kind is not null",
}
# None holds `last_seen`, which every crawl writes.
_DOMAIN_INDEXES = {
    "site": "(site, gone_at)",
    "listed": "(start_url) where gone_at is null",
    "new": "(first_seen)",
    "gone": "(gone_at) where gone_at is not null",
    "doubtful": "(certainty) where reviewed_at is null and gone_at is null",
    "alias": "(alias) where alias is not null",
}


def create_shared_tables(db: Database) -> None:
    for name, columns in SHARED_TABLES.items():
        db.execute(f"create table {name} ({columns}){' without rowid' if name == 'link_marks' else ''}")
    for name, definition in _SHARED_INDEXES.items():
        db.execute(f"create index {name} on {definition}")


def create_domain_table(db: Database, name: str, types: dict[str, str]) -> None:
    table, search = quote(name), quote(f"{name}_fts")
    db.table(name).create(types, pk="id")
    for suffix, definition in _DOMAIN_INDEXES.items():
        db.execute(f"create index {quote(f'idx_{name}_{suffix}')} on {table} {definition}")
    db.execute(f"create virtual table {search} using fts5 (text, content={table}, columnsize=0)")
    add = f"insert into {search} (rowid, text) values (new.rowid, new.text);"
    drop = f"insert into {search} ({search}, rowid, text) values ('delete', old.rowid, old.text);"
    # sqlite-utils' own triggers would index each ad again whenever a crawl sees it.
    for suffix, trigger in {
        "ai": f"after insert on {table} begin {add} end",
        "ad": f"after delete on {table} begin {drop} end",
        "au": f"after update of text on {table} when old.text is not new.text begin {drop} {add} end",
    }.items():
        db.execute(f"create trigger {quote(f'{name}_{suffix}')} {trigger}")


def index_values(db: Database, name: str, columns: list[str]) -> None:
    """A covering index, so that a filter never reads the wide rows."""
    index, wanted = f"idx_{name}_values", ["first_seen", "gone_at", "site", *columns]
    if [row[0] for row in db.execute("select name from pragma_index_info(?)", [index])] != wanted:
        db.execute(f"drop index if exists {quote(index)}")
        listed = ", ".join(map(quote, wanted))
        db.execute(f"create index {quote(index)} on {quote(name)} ({listed}) where {FILTERED}")


def retype_column(db: Database, name: str, column: str, kind: str) -> None:
    """In place: rebuilding the table would lose its triggers and partial indexes."""
    table, column = quote(name), quote(column)
    db.execute(f"drop index if exists {quote(f'idx_{name}_values')}")
    db.execute(f"alter table {table} add column _retyped {kind}")
    db.execute(f"update {table} set _retyped = {column}")
    db.execute(f"alter table {table} drop column {column}")
    db.execute(f"alter table {table} rename column _retyped to {column}")
