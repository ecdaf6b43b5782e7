"""How each figure is named and written."""

from judgecal.analysis.results import Check
from judgecal.core.numbers import percent
from judgecal.core.text import listing
from judgecal.measures.metric_kinds import Coefficient
from judgecal.measures.metrics import METRICS
from judgecal.measures.values import Interval, Metric

COEFFICIENTS = [n for n, m in METRICS.items() if isinstance(m, Coefficient)]
MEANINGS = {name: metric.meaning for name, metric in METRICS.items()} | {
    "alpha": "Krippendorff's alpha: agreement beyond luck among all the people",
}
_NAMES = {
    "self_preference": "self-preference",
    "fleiss_kappa": "Fleiss' kappa",
    "spearman": "Spearman",
}
_DECIMALS = (*COEFFICIENTS, "alpha", "fleiss_kappa", "offset")


def name_of(metric: str) -> str:
    return _NAMES.get(metric) or metric.replace("_", " ")


def number(metric: str, value: float, more_decimals: int = 0) -> str:
    if metric not in _DECIMALS:
        return percent(value + 0.0, more_decimals)
    return f"{round(value, 2 + more_decimals) + 0.0:{'+' if metric == 'offset' else ''}.{2 + more_decimals}f}"


def span(metric: str, interval: Interval) -> str:
    low, high = (
        number(metric, end) if metric in _DECIMALS else f"{round(100 * end)}%"
        for end in interval
    )
    return f"{low} to {high}" if low[0] in "+-" else f"{low.removesuffix('%')}-{high}"


def figure(metric: str, measured: Metric | None) -> str:
    """`86% (60-96%)`: the value, then the range that the true value is likely to lie in."""
    if measured is None or measured.value is None:
        return (
            "not measured"
            if measured is None or (measured.why or "").startswith("not measured")
            else "undefined"
        )
    value = number(metric, measured.value)
    return (
        f"{value} ({span(metric, measured.interval)})" if measured.interval else value
    )


def scope(check: Check) -> str:
    parts = [
        f"people say {value}" if field == "human" else f"{field} is '{value}'"
        for field, value in check.only.items()
    ]
    return f" where {listing(parts)}" if parts else ""


def subject(check: Check) -> str:
    return (
        name_of(check.metric)
        + scope(check)
        + (", copies counted once" if check.copies_once else "")
    )


def bar(check: Check) -> str:
    if check.threshold is None:
        return "not detected"
    exact = next(
        (
            more
            for more in range(4)
            if round(check.threshold, 2 + more) == check.threshold
        ),
        3,
    )
    words = (
        f"{'at least' if check.at_least else 'at most'}"
        f" {number(check.metric, check.threshold, exact)}"
    )
    return f"{words}, confirmed" if check.must_confirm else words


def measured(check: Check) -> str:
    """With enough decimals that a miss never looks like the bar itself."""
    value, interval = check.measured.value, check.measured.interval
    if check.sets_baseline:
        return "not tested yet: this result sets the baseline"
    if check.threshold is None:
        return check.measured.why or ("not detected" if check.met else "detected")
    if value is None:
        return f"undefined: {check.measured.why}"
    apart = (
        more
        for more in range(4)
        if round(value, 2 + more) != round(check.threshold, 2 + more)
    )
    text = number(check.metric, value, 0 if check.met else next(apart, 0))
    return f"{text} ({span(check.metric, interval)})" if interval else text
