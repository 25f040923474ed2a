"""Currencies, periods and units: which of them convert, and which a number means when it names none."""

from collections import Counter, defaultdict

from sqlite_utils.db import quote_identifier as quote

from crawler.store.database import Table
from crawler.store.filters.census import remembered, values_of
from crawler.store.layout import StoredField
from crawler.store.schema import FILTERED
from learner.core import common
from learner.core.locales import is_code, signs_of

CLEAR_SHARE = 0.8  # A few ads in another currency leave no doubt of what a bare number means.


def factor(kind: str, given: str | None, wanted: str | None) -> float | None:
    """What turns an amount in `given` into one in `wanted`. None if they cannot be compared."""
    if not given or not wanted or given == wanted:
        return 1
    if kind == "currency":
        return 1 if given.casefold() in signs_of(wanted) or wanted.casefold() in signs_of(given) else None
    one, other = given.casefold(), wanted.casefold()
    return next((sizes[one] / sizes[other] for sizes in unit_sizes(kind) if one in sizes and other in sizes), None)


def unit_sizes(kind: str) -> list[dict[str, float]]:
    return [sizes for name, sizes in common.table("units").items() if (name == "period") == (kind == "period")]


class MeasureUse:
    """How the rows of a table use one of a field's measures."""

    def __init__(self, table: Table, field: StoredField, kind: str) -> None:
        self.kind, self.column = kind, quote(field.measures[kind])
        self.listed = Counter(dict.fromkeys(values_of(table, field.measures[kind]), 1))
        sites = defaultdict[str, Counter[str | None]](Counter)
        sql = f"""select +site as site, {self.column} as measure, count(*) as n, sum(gone_at is null) as listed
            from {table.sql_name} where {FILTERED} and {quote(field.column)} is not null group by 1, 2"""
        # Counting takes a sort of the whole table, and matters only where there is a choice.
        if len(self.listed) > 1:
            self.listed = Counter(dict.fromkeys(self.listed, 0))
            for row in remembered(table, sql):
                if row["measure"]:
                    self.listed[row["measure"]] += row["listed"]
                # A price with no period may be a sale, so there silence has a vote.
                if row["measure"] or kind == "period":
                    sites[row["site"]][row["measure"]] = row["n"]
        # What an ad that names none is taken to mean.
        self.usual_at = {site: usual for site, counts in sites.items() if (usual := counts.most_common(1)[0][0])}

    def candidates(self, typed: str | None = None) -> Counter[str]:
        """What a number may mean, with the count of listed ads. A sign counts with the codes that it stands for."""
        if typed and (self.kind != "currency" or is_code(typed)):
            return Counter({typed: 1})
        found = Counter({name: n for name, n in sorted(self.listed.items()) if n and factor(self.kind, name, typed)})
        for sign in [name for name in found if self.kind == "currency" and not is_code(name)]:
            if codes := [code for code, _ in found.most_common() if sign.casefold() in signs_of(code)]:
                found[codes[0]] += found.pop(sign)
        return found

    def factor_sql(self, wanted: str | None) -> tuple[str, list[object]]:
        """A row's `factor`, or null."""
        stated = {name: factor(self.kind, name, wanted) for name in self.listed}
        if set(stated.values()) <= {1}:
            return "1", []
        if len(stated) == 1 and self.kind != "period":
            return "?", list(stated.values())
        silent = {site: stated[usual] for site, usual in self.usual_at.items() if stated[usual] != 1}
        otherwise = f"case site {'when ? then ? ' * len(silent)}else 1 end" if silent else "1"
        sql = f"case {self.column} {'when ? then ? ' * len(stated)}else {otherwise} end"
        return sql, [each for pair in (*stated.items(), *silent.items()) for each in pair]
