"""Which ads' pages a night fetches: those whose cards give cause, and the others in turn."""

from functools import cached_property
from math import ceil

from crawler.store.database import Table, timestamp
from crawler.store.identity import IS_FIRST, KEY, key_of_row
from crawler.store.layout import PAGE_AT, UNLISTED_AT, Row, ad_of
from crawler.store.prices import version_in
from learner.read.ad import Ad
from learner.read.site_reader import SAMPLE_PAGES
from learner.read.versions import is_unchanged, learn_counters

TURN_DAYS = 14
WATCHED_DAYS = 3  # For which the page of an ad that has left a whole listing is asked every night.
OFTEN = 0.2  # Where this share of the cards keep their price from us, any card without one may.


class Rota:
    """Pages that were read before `stale_before` are due, and none that was read after `fresh_since`."""

    def __init__(self, table: Table, start_url: str, counters: set[str], stale_before: str) -> None:
        self._table, self._start_url, self._counters = table, start_url, counters
        self._stale_before, self.fresh_since = max(stale_before, timestamp(TURN_DAYS - 1)), ""

    def settled(self, shown: list[tuple[Ad, Row]]) -> set[str]:
        """The ids of those stored ads of a listing page whose own pages would tell nothing new."""
        layout, cards, hiding, settled = self._table.layout, [], 0, set()
        for ad, row in shown:
            earlier, now = ad_of(row), version_in(layout, row, ad.card)
            was = now if earlier.card.text == ad.card.text else version_in(layout, row, earlier.card)
            hiding += bool(layout.price and row[layout.price.column] is not None and not was.amounts)
            if earlier.page and not earlier.card_before and not row["gone_at"]:
                cards.append((row, was, now))
        edited = [(was, now) for _, was, now in cards if was is not now]
        self._counters |= learn_counters(edited, (was for _, was, now in cards if was is now))
        for row, was, now in cards:
            has_price = layout.price and row[layout.price.column] is not None
            says_enough = now.amounts or (now.words and not has_price and hiding < OFTEN * len(shown))
            is_same = was is now or is_unchanged(was, now, self._counters)
            if is_same and (self._is_fresh(row) or (says_enough and not self._is_its_turn(row))):
                settled.add(row["id"])
        return settled

    def is_due_unlisted(self, row: Row, is_expected: bool) -> bool:
        """For an ad that the listing lacks. That `is_expected` of a listing which shows only a part."""
        since = row[UNLISTED_AT]
        return not since or self._is_its_turn(row) or (not is_expected and since > timestamp(WATCHED_DAYS))

    def _is_fresh(self, row: Row) -> bool:
        return bool(self.fresh_since) and (row[PAGE_AT] or "") >= self.fresh_since

    def _is_its_turn(self, row: Row) -> bool:
        return (row[PAGE_AT] or "") <= self._stale_before or key_of_row(row) in self._longest_unread

    @cached_property
    def _longest_unread(self) -> set[str]:
        """A night's share, and at least the sample by which templates and wrappers are checked."""
        rows = self._table.store.query(
            f"""select {KEY} as key from {self._table.sql_name} where start_url = ? and gone_at is null
            and {PAGE_AT} > ? and {IS_FIRST} order by {PAGE_AT}""",
            self._start_url,
            self._stale_before,
        )
        return {row["key"] for row in rows[: max(SAMPLE_PAGES, ceil(len(rows) / TURN_DAYS))]}
