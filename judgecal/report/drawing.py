"""Where the marks of each picture go.

Places are percentages, so that a picture stretches and its text does not.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, floor
from typing import NamedTuple

from judgecal.analysis.results import Check, Moment
from judgecal.core.labels import LABELS_IN_A_FULL_MATRIX
from judgecal.core.numbers import Unit
from judgecal.measures.probes import PROBES
from judgecal.measures.values import Metric
from judgecal.report.figures import day_of, number, unit_of
from judgecal.report.matrix import ConfusionMatrix

_SHADES = 5
_LABELS_IN_A_ROOMY_MATRIX = 5
_SMALL_EFFECT = 0.5  # an effect within this is drawn on a shorter axis
_HIGHEST_TREND_BOTTOM = 0.5


class Zone(NamedTuple):
    """The part of an axis that clears a bar."""

    start: float
    width: float


class Gauge(NamedTuple):
    """A value and its interval on an axis, perhaps with a mark to compare them to."""

    value: float
    low: float
    high: float
    start_text: str
    end_text: str
    mark: float | None
    zone: Zone | None


class Square(NamedTuple):
    """One cell of a heat map."""

    column: int
    row: int
    items: int
    shade: int  # from 0 to _SHADES
    agrees: bool


class HeatRow(NamedTuple):
    """The squares of one thing that the judge said."""

    name: str
    heading: str
    squares: list[Square]


class HeatMap(NamedTuple):
    """A confusion matrix in shades."""

    labels: list[str]
    rows: list[HeatRow]
    is_dense: bool  # its squares must be small
    is_numbered: bool  # if not, it has no room for counts and omits empty squares


class Point(NamedTuple):
    """One calibration in a trend. `low` and `high` are the ends of its interval."""

    x: float
    y: float
    low: float
    high: float
    day: str
    moment: Moment


class Tick(NamedTuple):
    """A horizontal rule and its value."""

    y: float
    text: str


class Trend(NamedTuple):
    """One metric over time."""

    title: str
    ticks: list[Tick]
    points: list[Point]
    steps: list[tuple[Point, Point]]  # between neighbours that both have a value

    @property
    def dated_points(self) -> list[Point]:
        """Only the first and the last have room for a date."""
        if len(self.points) <= 1:
            return self.points
        return [self.points[0], self.points[-1]]


class Axis(NamedTuple):
    """The values at 0% and at 100% of a picture's width or height."""

    start: float
    end: float

    def place(self, value: float) -> float:
        share = (value - self.start) / (self.end - self.start)
        within_axis = min(1.0, max(0.0, share))
        return round(100 * within_axis, 1)


def _down_to_a_half(value: float) -> float:
    return floor(2 * value) / 2


def _gauge(
    measured: Metric,
    axis: Axis,
    unit: Unit,
    *,
    mark: float | None = None,
    zone: Zone | None = None,
) -> Gauge | None:
    if measured.value is None:
        return None
    low, high = measured.interval or (measured.value, measured.value)
    return Gauge(
        value=axis.place(measured.value),
        low=axis.place(low),
        high=axis.place(high),
        start_text=number(axis.start, unit),
        end_text=number(axis.end, unit),
        mark=mark,
        zone=zone,
    )


def share_gauge(measured: Metric) -> Gauge | None:
    """A share, from 0 to 100%."""
    return _gauge(measured, Axis(0, 1), Unit.SHARE)


def effect_gauge(probe_name: str, effect: Metric) -> Gauge | None:
    """A probe's effect, with a mark where an unbiased judge would be."""
    no_effect = PROBES[probe_name].no_effect
    if no_effect:
        axis = Axis(0, 1)
    elif all(abs(end) <= _SMALL_EFFECT for end in effect.interval or ()):
        axis = Axis(-_SMALL_EFFECT, _SMALL_EFFECT)
    else:
        axis = Axis(-1, 1)
    return _gauge(effect, axis, Unit.SHARE, mark=axis.place(no_effect))


def check_gauge(check: Check) -> Gauge | None:
    """What was measured for a bar, against its threshold."""
    measured = check.measured
    if measured.value is None:
        return None
    if check.threshold is None:
        return effect_gauge(check.metric, measured)

    ends = measured.interval or ()
    lowest = min(0, check.threshold, measured.value, *ends)
    axis = Axis(_down_to_a_half(lowest), 1)
    mark = axis.place(check.threshold)
    if check.at_least:
        zone = Zone(start=mark, width=round(100 - mark, 1))
    else:
        zone = Zone(start=0.0, width=mark)
    return _gauge(measured, axis, unit_of(check.metric), mark=mark, zone=zone)


def heat_map(matrix: ConfusionMatrix) -> HeatMap:
    """Shade each square by its share of its column, so a rare label's errors show."""
    is_numbered = len(matrix.labels) <= LABELS_IN_A_FULL_MATRIX
    columns = zip(*(row.counts for row in matrix.rows), strict=True)
    totals = [max(1, sum(column)) for column in columns]
    rows = []
    for row_index, row in enumerate(matrix.rows):
        squares = []
        for column, items in enumerate(row.counts):
            if not items and not is_numbered:
                continue
            square = Square(
                column=column,
                row=row_index,
                items=items,
                shade=ceil(_SHADES * items / totals[column]),
                agrees=column == row_index,
            )
            squares.append(square)
        rows.append(HeatRow(name=row.name, heading=row.heading, squares=squares))
    return HeatMap(
        labels=matrix.labels,
        rows=rows,
        is_dense=len(matrix.labels) > _LABELS_IN_A_ROOMY_MATRIX,
        is_numbered=is_numbered,
    )


def trend(name: str, *, title: str, moments: Sequence[Moment]) -> Trend:
    """Plot the metric that each moment holds under `name`.

    Calibrations are evenly spaced. Otherwise ten in one afternoon would hide behind
    one a month.
    """
    metrics: list[Metric] = [getattr(moment, name) for moment in moments]
    bottom = _trend_bottom(metrics)
    height = Axis(1, bottom)
    width = Axis(0, len(moments))

    points = {}  # by position among the moments
    for index, measured in enumerate(metrics):
        if measured.value is None:
            continue
        low, high = measured.interval or (measured.value, measured.value)
        points[index] = Point(
            x=width.place(index + 0.5),
            y=height.place(measured.value),
            low=height.place(low),
            high=height.place(high),
            day=day_of(moments[index].at),
            moment=moments[index],
        )

    steps = []
    for earlier, later in pairwise(points):
        if later == earlier + 1:
            steps.append((points[earlier], points[later]))

    ticks = []
    for value in (1, (1 + bottom) / 2, bottom):
        ticks.append(Tick(height.place(value), number(value, unit_of(name))))
    return Trend(title=title, ticks=ticks, points=list(points.values()), steps=steps)


def _trend_bottom(metrics: Sequence[Metric]) -> float:
    """A round value that is low enough for every interval to fit above it."""
    lowest = _HIGHEST_TREND_BOTTOM
    for measured in metrics:
        ends = measured.interval or [measured.value or 0]
        lowest = min(lowest, *ends)
    return _down_to_a_half(lowest)
