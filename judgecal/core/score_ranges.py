"""The scale that a judge's scores were on when it was calibrated.

A cut means nothing for a score on another scale, or for an error code such as -1.
"""

from collections.abc import Collection

from msgspec import Struct

from judgecal.core.numbers import plain_number

_SMALL_TOPS = (1, 5, 10)
_PERCENT = 100
_LEEWAY = 1.5  # times an end of the range
_LEEWAY_BELOW_ZERO = -0.5


class ScoreRange(Struct, frozen=True):
    """The range of a calibration's scores, rounded outwards to that of a usual scale.

    So it takes in the rest of that scale, and gives away no score in the holdout.
    """

    low: float
    high: float
    is_whole: bool  # no score had decimals

    def __str__(self) -> str:
        numbers = "whole numbers" if self.is_whole else "numbers"
        return f"{numbers} within {plain_number(self.low)} to {plain_number(self.high)}"

    def admits(self, score: float) -> bool:
        """Whether a new score could be on the same scale."""
        if self.is_whole and self.high >= _PERCENT and 0 < score < 1:
            return False  # a share, in place of a percentage
        lowest = min(_LEEWAY * self.low, _LEEWAY_BELOW_ZERO)
        return lowest <= score <= _LEEWAY * self.high


def _usual_top(score: float) -> float:
    """The first of 1, 5, 10, 100, 1000 and so on that is not below the score."""
    for small_top in _SMALL_TOPS:
        if score <= small_top:
            return small_top
    top = float(_PERCENT)
    while top < score:
        top *= 10
    return top


def range_of(scores: Collection[float]) -> ScoreRange:
    low = 0.0
    if min(scores) < 0:
        low = -_usual_top(-min(scores))
    return ScoreRange(
        low=low,
        high=_usual_top(max(scores)),
        is_whole=all(score % 1 == 0 for score in scores),
    )
