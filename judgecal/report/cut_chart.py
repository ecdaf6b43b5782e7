"""The picture of fails caught and passes kept at each cut. Places are percentages."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from judgecal.analysis.results import CutInUse
from judgecal.core.numbers import Unit
from judgecal.report.drawing import Axis, Tick
from judgecal.report.figures import number

_HEIGHT = Axis(1, 0)
_SHARES_RULED = (1, 0.75, 0.5, 0.25, 0)
_ROUND_STEPS = (1, 2, 5, 10)
_MOST_GAPS = 6  # between the numbers below the picture
_MARGIN = 0.03  # of the width, so that the first and the last step show
_NEAR_AN_EDGE = 25  # where a text that is centred would be cut off


class ScoreTick(NamedTuple):
    """A number below the picture."""

    x: float
    text: str


class Curve(NamedTuple):
    """One rate as a staircase, and its height and value at the cut in use."""

    name: str
    title: str
    path: str  # in SVG's notation
    y: float
    text: str


class CutChart(NamedTuple):
    """Both rates against the cut."""

    curves: list[Curve]
    rules: list[Tick]
    ticks: list[ScoreTick]
    x: float  # of the cut in use
    anchor: str  # which end of its text stands at `x`


def _ticks(width: Axis) -> list[ScoreTick]:
    """Round numbers along an axis."""
    least_step = (width.end - width.start) / _MOST_GAPS
    unit = 10 ** math.floor(math.log10(least_step))
    step = next(size * unit for size in _ROUND_STEPS if size * unit >= least_step)
    ticks = []
    for index in range(math.ceil(width.start / step), math.floor(width.end / step) + 1):
        ticks.append(ScoreTick(width.place(index * step), f"{index * step:.10g}"))
    return ticks


def _staircase(places: Sequence[float], shares: Sequence[float]) -> str:
    """A path that is at each share until its place, coming from the lenient side."""
    start, *ends = places
    moves = [f"M{start} {_HEIGHT.place(shares[0])}"]
    for end, share in zip(ends, shares, strict=True):
        moves.append(f"V{_HEIGHT.place(share)}H{end}")
    return "".join(moves)


def _anchor(x: float) -> str:
    if x < _NEAR_AN_EDGE:
        return "start"
    if x > 100 - _NEAR_AN_EDGE:
        return "end"
    return "middle"


def cut_chart(cut: CutInUse) -> CutChart | None:
    """None unless the judge gave two different scores."""
    if cut.at_cut is None or len(cut.steps) <= 1:
        return None
    lowest = min(cut.steps[0].cut, cut.value)
    highest = max(cut.steps[-1].cut, cut.value)
    margin = _MARGIN * (highest - lowest)
    width = Axis(lowest - margin, highest + margin)

    sign = cut.rule.sign
    steps = list(cut.steps[::sign])  # the most lenient first
    lenient_edge, strict_edge = (0.0, 100.0)[::sign]
    places = [lenient_edge, *(width.place(step.cut) for step in steps)]
    if cut.past_the_scores:
        steps.append(cut.past_the_scores)
        places.append(strict_edge)

    curves = []
    for name in ("fails_caught", "passes_kept"):
        in_use = getattr(cut.at_cut, name)
        curve = Curve(
            name=name.replace("_", "-"),
            title=name.replace("_", " "),
            path=_staircase(places, [getattr(step, name) for step in steps]),
            y=_HEIGHT.place(in_use),
            text=number(in_use, Unit.SHARE),
        )
        curves.append(curve)
    rules = [
        Tick(_HEIGHT.place(share), number(share, Unit.SHARE)) for share in _SHARES_RULED
    ]
    x = width.place(cut.value)
    return CutChart(curves, rules=rules, ticks=_ticks(width), x=x, anchor=_anchor(x))
