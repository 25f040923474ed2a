"""Recognises an ad that has come under another key: a linkless one that was edited, or one that was posted again.

Two ads must never merge, so a new ad continues a vanished one only if each is the other's sole match.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from crawler.store.database import Table, timestamp
from crawler.store.history import Reread, correct, replace
from crawler.store.identity import ad_and_place, id_of_part, key_of_row
from crawler.store.layout import Row, TableLayout, ad_of, content_of
from crawler.store.links import note_marks
from crawler.store.prices import version_in
from crawler.store.queries import changes_of
from crawler.store.revisions import as_read, given_values
from learner.core.folding import plain
from learner.core.urls import serials_in
from learner.read.ad import Ad, Sighting
from learner.read.versions import Version, is_edit, is_near, learn_counters, near_versions

REPOSTED_DAYS = 14  # An ad that has been gone for longer comes back as a new one.
SLIGHT_CUT = 0.9  # A card says little, so it must also keep this share of its price.
SAMPLE = 500  # Of edited ads, and of the unchanged ones against which a counter must stand out.
_IS_NAME_OR_CODE = re.compile(r"\D+|(?=.*[A-Z])[A-Z0-9]{10,}").fullmatch


@dataclass(eq=False)
class _Stored:
    """An ad with the rows of its records, as they were read."""

    rows: list[Row]
    ad: Ad


_Pair = tuple[_Stored, _Stored]


def fold_edits(table: Table, start_url: str, started_at: str, reread: Reread, counters: set[str]) -> None:
    """Only after a listing was walked to its end. It takes in what failed runs added, and learns counters."""
    listed, layout = "start_url = ? and gone_at is null", table.layout
    before = "select max(started_at) from runs where domain = ? and start_url = ? and started_at < ? and reach > ''"
    missing = f"{listed} and last_seen < ?", start_url, started_at
    lately = "+start_url = ? and gone_at >= ? and (cells is null or not linkless)", start_url, timestamp(REPOSTED_DAYS)
    if not any(
        table.store.query(f"select 1 from {table.sql_name} where {c} limit 1", *p) for c, *p in (missing, lately)
    ):
        return
    fresh = f"{listed} and ? between +first_seen and last_seen and +first_seen > coalesce(({before}), '')"
    if not (appeared := _ads(table, fresh, start_url, started_at, table.name, start_url, started_at)):
        return
    vanished = _ads(table, *missing) + _ads(table, *lately)
    steady = table.batches(f"{listed} and linkless and first_seen < ?2 and last_seen >= ?2", start_url, started_at)
    unchanged = (version_in(layout, row, ad_of(row).card) for rows in steady for row in rows)
    olds, news = ([each for each in ads if not each.ad.link] for ads in (vanished, appeared))
    pairs = _edited(layout, olds, news, counters, islice(unchanged, SAMPLE))
    olds, news = ([each for each in ads if each.ad.link] for ads in (vanished, appeared))
    for old, new in [*pairs, *_reposted(layout, olds, news, counters)]:
        # Ads that were ever listed side by side are two, and so is one with a history of its own on another node.
        if old.rows[0]["last_seen"] < new.rows[0]["first_seen"] and not changes_of(table, new.rows[0]["id"]):
            _fold(table, old, new, reread)


def _fold(table: Table, old: _Stored, new: _Stored, reread: Reread) -> None:
    """`old` keeps its ids and history, and from now on answers to the key of `new`."""
    table.delete([row["id"] for row in new.rows])
    ad_id = ad_and_place(old.rows[0]["id"])[0]
    for place, now in enumerate(new.rows):
        key, own_id = key_of_row(now), id_of_part(ad_id, place)
        identity = {"id": own_id, "alias": None if key == own_id else key}
        if not (was := table.get(own_id)):
            table.store.insert(
                table.name, [now | identity | {c: old.rows[0][c] for c in ("first_seen", "first_crawl")}]
            )
            continue
        row = as_read(table.layout, now) | identity | {c: was[c] for c in ("first_seen", "first_crawl", "reviewed_at")}
        if old.ad.page and not new.ad.page:
            row = reread(row | content_of(new.ad.after(old.ad)))
        note_marks(table, [replace(table, was, row, now["first_seen"], reread)])
        if now["corrections"]:
            correct(table, own_id, {name: given["value"] for name, given in given_values(now).items()})


def _ads(table: Table, condition: str, *parameters: str) -> list[_Stored]:
    parts = defaultdict(list)
    for rows in table.batches(condition, *parameters):
        for row in rows:
            parts[ad_and_place(row["id"])[0]].append(row)
    ordered = (sorted(rows, key=lambda row: ad_and_place(row["id"])[1]) for rows in parts.values())
    return [_Stored(rows, ad_of(rows[0])) for rows in ordered if not ad_and_place(rows[0]["id"])[1]]


def _edited(
    layout: TableLayout, olds: list[_Stored], news: list[_Stored], counters: set[str], unchanged: Iterator[Version]
) -> list[_Pair]:
    """Linkless ads: first those that were only spaced otherwise, then those with other words."""
    by_letters = defaultdict(list)
    for old in olds:
        by_letters["".join(old.ad.text.split())].append(old)
    pairs = [(same.pop(), new) for new in news if (same := by_letters.get("".join(new.ad.text.split())))]
    paired = {each for pair in pairs for each in pair}
    olds, news = ([each for each in ads if each not in paired] for ads in (olds, news))
    versions, near = _near(layout, olds, news, lambda ad: ad.card)
    likely = [(alike[0], new) for new, alike in near if alike and _agree(layout, versions[alike[0]], versions[new])]
    if likely := [pair for pair in likely if is_near(*pair)]:
        counters |= learn_counters(likely[:SAMPLE], unchanged)
    return pairs + _sole_pairs(layout, versions, near, counters)


def _reposted(layout: TableLayout, olds: list[_Stored], news: list[_Stored], counters: set[str]) -> list[_Pair]:
    """By their pages, or by their cards where one of them has no page."""
    with_page = [[each for each in ads if each.ad.page and each.ad.page.text] for ads in (olds, news)]
    versions, near = _near(layout, with_page[0], with_page[1], lambda ad: Sighting(ad.text))
    pairs = [pair for pair in _sole_pairs(layout, versions, near, counters) if not _facts_differ(*pair)]
    paired, told = {each for pair in pairs for each in pair}, {*with_page[0], *with_page[1]}
    olds, news = ([each for each in ads if each not in paired] for ads in (olds, news))
    if told.issuperset(olds + news):
        return pairs
    versions, near = _near(layout, olds, news, lambda ad: ad.card)
    near = [(new, [old for old in alike if _keeps_its_price(old, new)]) for new, alike in near]
    return pairs + [pair for pair in _sole_pairs(layout, versions, near, counters) if not told.issuperset(pair)]


def _facts_differ(old: _Stored, new: _Stored) -> bool:
    """In words, such as a colour, or in a long code. Dates, counters and the ad's own number may differ."""
    was, now = (each.ad.page.cells if each.ad.page else {} for each in (old, new))
    differing = (was[name] for name in was.keys() & now.keys() if plain(was[name]) != plain(now[name]))
    return any(map(_IS_NAME_OR_CODE, differing))


def _keeps_its_price(old: Version, new: Version) -> bool:
    return SLIGHT_CUT * max(old.prices, default=0) <= max(new.prices, default=0) <= max(old.prices, default=0)


def _near(
    layout: TableLayout, olds: list[_Stored], news: list[_Stored], part: Callable[[Ad], Sighting]
) -> tuple[dict[Version, _Stored], list[tuple[Version, list[Version]]]]:
    if not olds or not news:
        return {}, []
    was, now = ({version_in(layout, each.rows[0], part(each.ad)): each for each in ads} for ads in (olds, news))
    return was | now, list(near_versions(list(was), list(now)))


def _sole_pairs(
    layout: TableLayout, ads: dict[Version, _Stored], near: Sequence[tuple[Version, list[Version]]], counters: set[str]
) -> list[_Pair]:
    """Those that kept their price go first. Of linkless ones that are all alike, any may continue any."""
    matches = [
        (old, new)
        for new, alike in near
        for old in alike
        if (old.says_enough or ((old.words, old.prices) == (new.words, new.prices) and not ads[old].ad.link))
        and is_edit(old, new, counters, serials_in(f"{ads[old].ad.link} {ads[new].ad.link}"))
        and _agree(layout, ads[old], ads[new])
    ]
    pairs, paired = [], set[Version]()
    for keeps_price in (True, False):
        left = [
            (old, new) for old, new in matches if (old.prices == new.prices) == keeps_price and not paired & {old, new}
        ]
        counts = Counter(version for pair in left for version in pair)
        for old, new in left:
            is_sole = counts[old] == counts[new] == 1
            if not paired & {old, new} and (is_sole or (keeps_price and not ads[old].ad.link)):
                paired |= {old, new}
                pairs.append((ads[old], ads[new]))
    return pairs


def _agree(layout: TableLayout, old: _Stored, new: _Stored) -> bool:
    """Whether no figure but the price has been replaced by another, as a mileage would."""
    for field in layout.fields:
        was, now = (each.rows[0]["evidence"].get(field.name) for each in (old, new))
        is_figure = field.number and not field.is_money and was and now and not old.rows[0]["corrections"]
        if is_figure and old.rows[0][field.column] != new.rows[0][field.column] and was["text"] not in new.ad.text:
            return False
    return True
