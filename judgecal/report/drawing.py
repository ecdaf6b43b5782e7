"""Where the marks of each picture go, in percentages, so that a picture stretches and its text does not."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple

from judgecal.analysis.results import About, Check, Moment, Result
from judgecal.measures.values import Metric, Probe
from judgecal.report import figures, tables

MOST_NUMBERED = 11  # labels; a larger matrix has no room for its counts
_SHADES = 5


class Gauge(NamedTuple):
    """A value and its interval on an axis. `zone` is the start and width of the part that clears `mark`."""

    value: float
    low: float
    high: float
    ends: tuple[str, str]
    mark: float | None = None
    zone: tuple[float, float] | None = None


class Square(NamedTuple):
    column: int
    row: int
    items: int
    shade: int
    agrees: bool


class HeatMap(NamedTuple):
    """`rows` holds what the judge said. In a matrix that is not `numbered`, empty squares are left out."""

    labels: list[str]
    rows: list[tuple[str, list[Square]]]
    numbered: bool


class Point(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    moment: Moment


class Trend(NamedTuple):
    ticks: list[tuple[float, str]]
    points: list[Point]
    steps: list[tuple[Point, Point]]


def _place(value: float, start: float, end: float) -> float:
    return round(100 * min(1.0, max(0.0, (value - start) / (end - start))), 1) + 0.0


def _gauge(
    name: str, measured: Metric, start: float, end: float, mark: float | None = None
) -> Gauge | None:
    if measured.value is None:
        return None
    low, high = measured.interval or (measured.value, measured.value)
    return Gauge(
        _place(measured.value, start, end),
        _place(low, start, end),
        _place(high, start, end),
        (figures.number(name, start), figures.number(name, end)),
        None if mark is None else _place(mark, start, end),
    )


def share(measured: Metric, overall: Metric | None = None) -> Gauge | None:
    return _gauge("agreement", measured, 0, 1, overall.value if overall else None)


def _around_no_effect(name: str, measured: Metric) -> Gauge | None:
    if name == "length":
        return _gauge(name, measured, 0, 1, 0.5)
    reach = 0.5 if all(abs(end) <= 0.5 for end in measured.interval or ()) else 1
    return _gauge(name, measured, -reach, reach, 0)


def effect(name: str, probe: Probe) -> Gauge | None:
    return _around_no_effect(name, Metric(probe.effect, probe.interval))


def bar(check: Check) -> Gauge | None:
    measured = check.measured
    if check.threshold is None:
        return _around_no_effect(check.metric, measured)
    lowest = min(0, check.threshold, measured.value or 0, *(measured.interval or ()))
    start = floor(2 * lowest) / 2
    gauge, mark = (
        _gauge(check.metric, measured, start, 1),
        _place(check.threshold, start, 1),
    )
    zone = (mark, round(100 - mark, 1)) if check.at_least else (0.0, mark)
    return gauge._replace(mark=mark, zone=zone) if gauge else None


def heat_map(about: About, result: Result) -> HeatMap:
    """Shaded by the share of each human label's items, so that a rare label's errors show too."""
    labels, matrix = tables.counts(about, result)
    totals = [sum(column) or 1 for column in zip(*matrix.values(), strict=True)]
    numbered = len(labels) <= MOST_NUMBERED
    rows = [
        (
            said,
            [
                Square(
                    column, row, n, ceil(_SHADES * n / totals[column]), column == row
                )
                for column, n in enumerate(counts)
                if n or numbered
            ],
        )
        for row, (said, counts) in enumerate(matrix.items())
    ]
    return HeatMap(labels, rows, numbered)


def trend(name: str, moments: Sequence[Moment]) -> Trend:
    """Calibrations are evenly spaced: ten in an afternoon would otherwise hide behind one a month."""
    measured: list[Metric] = [getattr(moment, name) for moment in moments]
    lowest = min(
        end for m in measured for end in (0.5, *(m.interval or (m.value or 0,)))
    )
    bottom = floor(2 * lowest) / 2

    def height(value: float) -> float:
        return _place(value, 1, bottom)

    points = [
        (
            Point(
                _place(at + 0.5, 0, len(moments)),
                height(m.value),
                height(m.interval[0] if m.interval else m.value),
                height(m.interval[1] if m.interval else m.value),
                moment,
            )
            if m.value is not None
            else None
        )
        for at, (m, moment) in enumerate(zip(measured, moments, strict=True))
    ]
    return Trend(
        [
            (height(tick), figures.number(name, tick))
            for tick in (1, (1 + bottom) / 2, bottom)
        ],
        [point for point in points if point],
        [(one, other) for one, other in pairwise(points) if one and other],
    )
