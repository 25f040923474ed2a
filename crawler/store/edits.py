"""Recognises a linkless record after the site has edited it, which gave it another id.

Two ads must never merge, so a new ad continues a vanished one only if each is the other's sole match.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

from crawler.store.database import Table
from crawler.store.history import Reread, correct, replace
from crawler.store.identity import ad_and_place
from crawler.store.layout import Row, TableLayout, ad_of
from crawler.store.links import note_marks
from crawler.store.queries import HEALTHY, changes_of
from crawler.store.revisions import as_read, given_values
from learner.core.common import wording

MAX_REWORDED = 0.25  # Share of an ad's words that may come or go, as "reduced" and "must sell" do.
MIN_WORDS = 3  # Besides the price. Fewer say nothing of which ad it is.
MAX_ALIKE = 50  # Ads with the same numbers. Among more, a near match proves nothing.
_AGE = re.compile(rf"(?i)\b{wording('age')}\b")
_THOUSANDS = re.compile(r"(?<=\d)[,.' \u00a0\u202f](?=\d{3}\b)")
_WORD = re.compile(r"\d+|[^\W\d_]+")


@dataclass(eq=False)
class _Version:
    """`words` leave out the prices and the ad's age."""

    rows: list[Row]
    words: tuple[str, ...]
    prices: tuple[object, ...]
    values: dict[tuple[int, str], object]
    is_table_row: bool


def fold_edits(table: Table, start_url: str, started_at: str, reread: Reread) -> None:
    """Only after a complete, healthy crawl. It takes in what the failed runs before it added."""
    listed = "start_url = ? and gone_at is null and linkless"
    if not (vanished := _ads(table, reread, f"{listed} and last_seen < ?", start_url, started_at)):
        return
    before = f"select max(started_at) from runs where domain = ? and start_url = ? and started_at < ? and {HEALTHY}"
    fresh = f"{listed} and ? between +first_seen and last_seen and +first_seen > coalesce(({before}), '')"
    appeared = _ads(table, reread, fresh, start_url, started_at, table.name, start_url, started_at)
    for old, new in _pairs(vanished, appeared):
        # Ads that were ever listed side by side are two, and so is one with a history of its own on another node.
        if old.rows[0]["last_seen"] < new.rows[0]["first_seen"] and not changes_of(table, new.rows[0]["id"]):
            for old_row, new_row in zip(old.rows, new.rows, strict=True):
                _fold(table, old_row, new_row, reread)


def _fold(table: Table, old: Row, new: Row, reread: Reread) -> None:
    """`old` keeps its id and history, and from now on answers to the content of `new`."""
    table.delete([new["id"]])
    key = new["alias"] or new["id"]
    kept = {"id": old["id"], "first_seen": old["first_seen"], "reviewed_at": old["reviewed_at"]}
    row = as_read(table.layout, new) | kept | {"alias": None if key == old["id"] else key}
    note_marks(table, [replace(table, old, row, new["first_seen"], reread)])
    if new["corrections"]:
        correct(table, old["id"], {name: given["value"] for name, given in given_values(new).items()})


def _ads(table: Table, reread: Reread, condition: str, *parameters: str) -> list[_Version]:
    parts = defaultdict(list)
    for rows in table.batches(condition, *parameters):
        for row in rows:
            parts[ad_and_place(row["alias"] or row["id"])[0]].append(row)
    return [_ad(table.layout, rows, reread) for rows in parts.values()]


def _ad(layout: TableLayout, rows: list[Row], reread: Reread) -> _Version:
    rows.sort(key=lambda row: ad_and_place(row["id"])[1])
    text, prices, values = rows[0]["text"], [], {}
    for place, row in enumerate(reread(as_read(layout, row)) for row in rows):
        for field in layout.fields:
            if field.is_money and (found := row["evidence"].get(field.name)):
                prices.append(row[field.column])
                text = re.sub(rf"(?<!\d){re.escape(found['text'])}(?!\d)", " ", text)
            elif row[field.column] is not None:
                values[place, field.name] = row[field.column]
    words = _WORD.findall(_THOUSANDS.sub("", _AGE.sub(" ", text)).casefold())
    return _Version(rows, tuple(words), tuple(prices), values, ad_of(rows[0]).card.is_table_row)


def _pairs(vanished: list[_Version], appeared: list[_Version]) -> Iterator[tuple[_Version, _Version]]:
    """First those that were only reformatted, then those with a new price, and perhaps a few other words."""
    for key in (lambda ad: "".join(ad.rows[0]["text"].split()), lambda ad: (ad.words, ad.prices)):
        reformatted = _sole_pairs(vanished, appeared, key)
        yield from reformatted
        paired = {ad for pair in reformatted for ad in pair}
        vanished, appeared = ([ad for ad in ads if ad not in paired] for ads in (vanished, appeared))
    vanished, appeared = (list(filter(_says_enough, ads)) for ads in (vanished, appeared))
    for olds, news in _grouped(vanished, appeared, lambda ad: tuple(sorted(map(str, ad.values.items())))):
        if len(olds) <= MAX_ALIKE and len(news) <= MAX_ALIKE:
            matches = [(old, new) for old in olds for new in news if _reworded(old, new)]
            counts = Counter(ad for pair in matches for ad in pair)
            yield from (pair for pair in matches if counts[pair[0]] == counts[pair[1]] == 1)
        else:
            yield from _sole_pairs(olds, news, lambda ad: ad.words)


def _sole_pairs(
    olds: list[_Version], news: list[_Version], key: Callable[[_Version], Hashable]
) -> list[tuple[_Version, _Version]]:
    return [(one[0], other[0]) for one, other in _grouped(olds, news, key) if len(one) == len(other) == 1]


def _says_enough(ad: _Version) -> bool:
    return len(ad.words) >= (1 if ad.is_table_row else MIN_WORDS)


def _grouped(
    olds: list[_Version], news: list[_Version], key: Callable[[_Version], Hashable]
) -> list[tuple[list[_Version], list[_Version]]]:
    groups: dict[Hashable, tuple[list[_Version], list[_Version]]] = defaultdict(lambda: ([], []))
    for side, ads in enumerate((olds, news)):
        for ad in ads:
            groups[len(ad.rows), key(ad)][side].append(ad)
    return list(groups.values())


def _reworded(old: _Version, new: _Version) -> bool:
    """Words may be added or dropped, but none replaced: "red" for "blue" is another car, as is another phone number."""
    if old.is_table_row or new.is_table_row:
        return old.words == new.words
    shorter, longer = sorted((Counter(old.words), Counter(new.words)), key=Counter.total)
    extra = longer - shorter
    # "Was $3,500, now $3,200" repeats the old price.
    strange_number = any(word.isdigit() and word not in map(str, old.prices) for word in extra)
    return shorter <= longer and not strange_number and extra.total() <= max(MAX_REWORDED * longer.total(), MIN_WORDS)
