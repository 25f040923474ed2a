"""An ad's history: the plot of its price, what the site changed, and its twins. `history.html` draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from crawler.store import queries
from crawler.store.database import Table
from crawler.store.display import amount
from crawler.store.layout import Row
from crawler.store.timeline import Stage, stages

# In pixels, so that the text keeps its size on any screen. The top and bottom leave room for labels.
HEIGHT, TOP, BOTTOM = 170, 28, 40
MAX_STEPS = 12
LETTER_WIDTH, LEAST_LETTERS = 7.5, 11


@dataclass
class Level:
    """One price. `left` and `right` are percentages of the width, and `y` is None while the ad states none."""

    at: str
    label: str
    left: float
    right: float
    y: float | None


@dataclass
class PricePlot:
    levels: list[Level]
    period: str | None
    least_width: int
    height: int = HEIGHT


def history_of(table: Table, row: Row) -> Row:
    changes, price = queries.changes_of(table, row["id"]), table.layout.price
    edits = [
        {"at": now.at, "field": field.name, "old": str(was), "new": str(now)}
        for field in table.layout.fields
        for was, now in pairwise(stages(row, field, changes))
    ]
    return {
        "price": price,
        "plot": step_plot(stages(row, price, changes)) if price else None,
        "edits": sorted(edits, key=lambda edit: edit["at"], reverse=True),
        "twins": queries.linked_to(table, row["id"]),
    }


def step_plot(history: Sequence[Stage]) -> PricePlot | None:
    """Back to when the price last changed its currency or period. Each price gets the same room, for its label."""
    stated = [stage for stage in history if isinstance(stage.value, int | float)]
    if not stated:
        return None
    last = stated[-1]
    since = max((stage.at for stage in stated if not stage.is_comparable(last)), default="")
    steps = [stage for stage in history if stage.at > since][-MAX_STEPS:]
    values = [stage.value for stage in steps if stage in stated] or [last.value]
    low, high, share = min(values), max(values), 100 / len(steps)
    levels = []
    for place, stage in enumerate(steps):
        level = Level(stage.at, "not stated", round(place * share, 2), round((place + 1) * share, 2), None)
        if stage in stated:
            depth = (high - stage.value) / (high - low) if high > low else 0.5
            level.label = amount(stage.value, stage.measures | {"period": None})
            level.y = round(TOP + (HEIGHT - TOP - BOTTOM) * depth, 1)
        levels.append(level)
    letters = max(LEAST_LETTERS, *(len(level.label) for level in levels))
    return PricePlot(levels, last.measures.get("period"), round(len(levels) * letters * LETTER_WIDTH))
