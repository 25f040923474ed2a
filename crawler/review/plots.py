"""The geometry of the plots. The templates draw it as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

WIDTH, HEIGHT = 640, 200
# Room for the labels of the axes.
LEFT, RIGHT, TOP, BOTTOM = 70, 20, 20, 34


@dataclass
class Point:
    x: float
    y: float
    at: str
    value: float


@dataclass
class StepPlot:
    points: list[Point]
    path: str
    levels: list[Point]
    since: str
    until: str
    width: int = WIDTH
    height: int = HEIGHT
    left: int = LEFT
    right: int = WIDTH - RIGHT


def step_plot(history: Sequence[tuple[str, float | None]], until: str) -> StepPlot | None:
    """A value holds from its time to the next, or to `until`. The line breaks while the ad states none."""
    values = [value for _, value in history if value is not None]
    if not values:
        return None
    until = max(until, history[-1][0])
    times = [datetime.fromisoformat(at).timestamp() for at in (*(at for at, _ in history), until)]
    low, high = min(values), max(values)
    xs = [round(LEFT + (WIDTH - LEFT - RIGHT) * (time - times[0]) / (times[-1] - times[0] or 1), 1) for time in times]
    xs[-1] = WIDTH - RIGHT
    points: list[Point] = []
    path, joined = "", False
    for x, next_x, (at, value) in zip(xs, xs[1:], history, strict=False):
        if value is not None:
            y = round(TOP + (HEIGHT - TOP - BOTTOM) * ((high - value) / (high - low) if high > low else 0.5), 1)
            points.append(Point(x, y, at, value))
            path += f"{'L' if joined else 'M'}{x} {y}H{next_x}"
        joined = value is not None
    levels = {point.value: point for point in points if point.value in (low, high)}
    return StepPlot(points, path, list(levels.values()), history[0][0], until)
