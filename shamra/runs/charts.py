"""Bar charts by day, as the shapes that a template draws in SVG."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from math import floor, log10

LEFT, TOP, WIDTH, HEIGHT = 64, 10, 426, 130


@dataclass(frozen=True)
class Bar:
    series: int
    day: date
    value: float
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Chart:
    title: str
    legend: list[str]
    bars: list[Bar]
    ticks: list[tuple[float, float]]  # Each line's place and value.


def chart(title: str, days: Sequence[date], series: Mapping[str, Mapping[date, float]]) -> Chart:
    """Each series is drawn in front of the one before, so it should be the smaller."""
    top = _round_up(max((value for values in series.values() for value in values.values()), default=0))
    step = WIDTH / len(days)
    bars = [
        Bar(number, day, value, LEFT + (at + 0.1) * step, TOP + HEIGHT - height, 0.8 * step, height)
        for number, values in enumerate(series.values())
        for at, day in enumerate(days)
        if (value := values.get(day))
        for height in [HEIGHT * value / top]
    ]
    return Chart(title, list(series), bars, [(TOP + HEIGHT * (1 - share), top * share) for share in (0, 0.5, 1)])


def _round_up(value: float) -> float:
    if value <= 0:
        return 2
    unit: float = 10 ** floor(log10(value))
    return next(step * unit for step in (2, 4, 6, 8, 10) if step * unit >= value)
