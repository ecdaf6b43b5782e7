"""How each figure is named and written."""

from collections.abc import Mapping
from typing import NamedTuple

from judgecal.core.numbers import Unit, percent
from judgecal.measures.metrics import METRICS
from judgecal.measures.probes import PROBES
from judgecal.measures.values import Interval, Metric, NotMeasured

DECIMALS = 2  # of a coefficient, or of a share before it is written as a percentage

# These measure people against each other, so the table of metrics lacks them.
_PEOPLES_COEFFICIENTS = {"alpha": "alpha", "fleiss_kappa": "Fleiss' kappa"}


class WrittenFigure(NamedTuple):
    """A value and its interval, such as `86% (60-96%)`.

    If there is no value, `value` holds the words that stand in for it.
    """

    value: str
    interval: str = ""

    def __str__(self) -> str:
        if not self.interval:
            return self.value
        return f"{self.value} ({self.interval})"


def title_of(name: str) -> str:
    """What reports call a metric, a probe or a bar."""
    if name in _PEOPLES_COEFFICIENTS:
        return _PEOPLES_COEFFICIENTS[name]
    definition = METRICS.get(name) or PROBES.get(name)
    if definition and definition.title:
        return definition.title
    return name.replace("_", " ")


def unit_of(name: str) -> Unit:
    """The unit of a metric, or of a probe's effect, which is always a share."""
    if name in METRICS:
        return METRICS[name].unit
    if name in _PEOPLES_COEFFICIENTS:
        return Unit.COEFFICIENT
    return Unit.SHARE


def number(value: float, unit: Unit, more_decimals: int = 0) -> str:
    # Adding 0.0 turns -0.0 into 0.0.
    if unit is Unit.SHARE:
        return percent(value + 0.0, more_decimals)
    decimals = DECIMALS + more_decimals
    rounded = round(value, decimals) + 0.0
    if unit is Unit.DIFFERENCE:
        return f"{rounded:+.{decimals}f}"
    return f"{rounded:.{decimals}f}"


def whole_percent(share: float) -> str:
    """A percentage that may round to 0% or 100%, as `number` would not."""
    return f"{round(100 * share)}%"


def span(interval: Interval, unit: Unit) -> str:
    """`60-96%`, or `-5% to 12%` where a dash could be taken for a sign."""
    if unit is Unit.SHARE:
        low, high = map(whole_percent, interval)
    else:
        low, high = (number(end, unit) for end in interval)
    if low.startswith(("+", "-")):
        return f"{low} to {high}"
    bare_low = low.removesuffix("%")
    return f"{bare_low}-{high}"


def figure(measured: Metric, unit: Unit, more_decimals: int = 0) -> WrittenFigure:
    """A value with its interval. `more_decimals` applies to the value alone."""
    if isinstance(measured, NotMeasured):
        return WrittenFigure("not measured")
    if measured.value is None:
        return WrittenFigure("undefined")
    value = number(measured.value, unit, more_decimals)
    if not measured.interval:
        return WrittenFigure(value)
    return WrittenFigure(value, span(measured.interval, unit))


def figure_in(metrics: Mapping[str, Metric], name: str) -> WrittenFigure:
    """The figure of the metric with this name, in that metric's unit."""
    return figure(metrics[name], unit_of(name))


def titled_figures(metrics: Mapping[str, Metric]) -> str:
    """`kappa 0.80 (0.61-0.93), ...`, for each metric that has a value."""
    parts = []
    for name, measured in metrics.items():
        if measured.value is not None:
            parts.append(f"{title_of(name)} {figure_in(metrics, name)}")
    return ", ".join(parts)


def day_of(timestamp: str) -> str:
    """The date of an ISO 8601 time."""
    return timestamp[: len("YYYY-MM-DD")]
