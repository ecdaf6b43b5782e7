"""Reads a bar's threshold as people write it: `at least 90%`, `0.8`, `not detected`."""

from typing import NamedTuple

from judgecal.core.bars import DRIFT
from judgecal.core.errors import Mistake, Place
from judgecal.core.labels import fold
from judgecal.core.numbers import Unit, percent
from judgecal.core.shares import parse_share
from judgecal.core.text import excerpt
from judgecal.measures.metrics import METRICS
from judgecal.measures.probes import PROBES

_NOT_DETECTED = ("not detected", "none", "no")
_USUAL_COEFFICIENT = "0.80"


class _Direction(NamedTuple):
    """The side of its threshold that a bar demands, and how messages word it."""

    words: str
    signs: tuple[str, ...]  # which may be written in place of the words
    better: str
    usual_share: str


_FLOOR = _Direction(
    words="at least", signs=(">=", "\u2265"), better="higher", usual_share="90%"
)
_CEILING = _Direction(
    words="at most", signs=("<=", "\u2264"), better="lower", usual_share="10%"
)


def is_floor(metric: str) -> bool:
    """Whether a bar on this metric or probe means "at least", and not "at most"."""
    if metric in METRICS:
        return METRICS[metric].higher_is_better
    return metric not in PROBES


def parse_threshold(metric: str, text: str, place: Place) -> float | None:
    """The number in a bar on a metric, a probe or drift. None means `not detected`."""
    folded = fold(text)
    if metric not in METRICS and folded in _NOT_DETECTED:
        return None
    if metric == DRIFT:
        raise Mistake.at(place, "'drift' takes no number. Write 'drift: not detected'.")

    direction = _direction_of(metric)
    written_direction, number = _split_direction(folded)
    if written_direction and written_direction is not direction:
        raise Mistake.at(
            place,
            f"this bar points the wrong way: a {direction.better} '{metric}' is better."
            f" Write '{direction.words} {number}'.",
        )

    threshold = parse_share(number)
    lowest = -1 if _is_coefficient(metric) else 0
    if threshold is None or not lowest <= threshold <= 1:
        hint = _how_to_write(metric, number)
        raise Mistake.at(
            place, f"'{excerpt(text)}' is not a bar for '{metric}'. {hint}"
        )

    _check_can_be_cleared(metric, threshold, place)
    if direction is _CEILING and threshold == 1 and "%" not in number:
        raise Mistake.at(
            place,
            f"'{number}' here would mean 100%, which any judge clears. Did you mean"
            " 'at most 1%'?",
        )
    return threshold


def _direction_of(metric: str) -> _Direction:
    return _FLOOR if is_floor(metric) else _CEILING


def _is_coefficient(metric: str) -> bool:
    return metric in METRICS and METRICS[metric].unit is Unit.COEFFICIENT


def _split_direction(text: str) -> tuple[_Direction | None, str]:
    """The direction that the text starts with, if any, and the rest of the text."""
    for direction in (_FLOOR, _CEILING):
        for prefix in (direction.words, *direction.signs):
            if text.startswith(prefix):
                return direction, text.removeprefix(prefix).lstrip()
    return None, text


def _how_to_write(metric: str, number: str) -> str:
    """A hint for a threshold that is no number, or is out of range."""
    direction = _direction_of(metric)
    value = parse_share(number)
    if value is not None and 1 < value <= 100 and "%" not in number:
        # It is probably a percentage without its sign.
        if _is_coefficient(metric):
            return f"Did you mean '{direction.words} {value / 100:.2f}'?"
        return f"Did you mean '{direction.words} {number}%'?"
    if _is_coefficient(metric):
        return f"Write it like: {direction.words} {_USUAL_COEFFICIENT}"
    return f"Write it like: {direction.words} {direction.usual_share}"


def _check_can_be_cleared(metric: str, threshold: float, place: Place) -> None:
    """Refuse a bar on a probe that even a judge without the bias would miss."""
    probe = PROBES.get(metric)
    if probe and threshold < probe.no_effect:
        raise Mistake.at(
            place,
            f"for '{metric}', {percent(probe.no_effect)} is no lean, so no judge can"
            f" clear this. Write it like: {probe.example_bar}",
        )
