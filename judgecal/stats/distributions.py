"""The few continuous distributions needed, and the types that all of `stats` shares.

Importing scipy for them would double the time of a rerun.
"""

import math
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Interval = tuple[float, float]

# Every interval is 95%, and so lies between these two quantiles.
LOWER_QUANTILE = 0.025
UPPER_QUANTILE = 0.975
Z = NormalDist().inv_cdf(UPPER_QUANTILE)  # 1.96

DRAWS = 20_000  # enough for the ends of an interval to be good to about 0.01

_LARGE_DF = 500  # past this, a short series gives t's quantile to seven decimals
_ABOVE_ANY_T_975 = 13.0  # the largest is 12.71, at one degree of freedom
_T_975_TOLERANCE = 1e-8


# The type is in quotes, or naming it would load numpy.random for every command.
def random_stream(number: int = 0) -> "np.random.RandomState":
    """A source of random draws that are the same every time.

    Unlike `Generator`'s, this stream is frozen across numpy versions.
    """
    return np.random.RandomState(number)


def distinct(values: Ints) -> list[int]:
    """The different values, in rising order.

    `np.unique` would import `numpy.ma`, which costs a rerun 10 ms.
    """
    return sorted(set(values.tolist()))


def percentile(draws: Floats, share: float) -> float:
    """The draw that has this share of all draws below it."""
    index = int(len(draws) * share)
    return float(np.partition(draws, index)[index])


def central_interval(draws: Floats) -> Interval:
    """The interval that holds the middle 95% of the draws."""
    return percentile(draws, LOWER_QUANTILE), percentile(draws, UPPER_QUANTILE)


def stretch(interval: Interval, value: float) -> Interval:
    """Widen an interval, if need be, to include its point estimate."""
    low, high = interval
    return min(float(low), value), max(float(high), value)


def normal_tail(z: float) -> float:
    """The chance that a standard normal variable is above `z`."""
    return NormalDist().cdf(-z)


def t_cdf(t: float, df: int) -> float:
    """The chance that Student's t with `df` degrees of freedom is below `t`.

    Abramowitz and Stegun, 26.7.3 for an odd `df` and 26.7.4 for an even one.
    """
    theta = math.atan(t / math.sqrt(df))
    if df == 1:
        return 0.5 + theta / math.pi

    is_even = df % 2 == 0
    first_power = 2 if is_even else 3
    powers = np.arange(first_power, df - 1, 2)
    term_ratios = math.cos(theta) ** 2 * (powers - 1) / powers
    series = 1 + float(np.cumprod(term_ratios).sum())
    if is_even:
        return (1 + math.sin(theta) * series) / 2
    return 0.5 + (theta + math.sin(theta) * math.cos(theta) * series) / math.pi


@cache
def t_975(df: int) -> float:
    """The 97.5% quantile of Student's t with `df` degrees of freedom."""
    if df > _LARGE_DF:
        # The first terms of Abramowitz and Stegun, 26.7.5.
        first_term = (Z**3 + Z) / (4 * df)
        second_term = (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * df**2)
        return Z + first_term + second_term

    low = Z
    high = _ABOVE_ANY_T_975
    while high - low > _T_975_TOLERANCE:
        middle = (low + high) / 2
        if t_cdf(middle, df) < UPPER_QUANTILE:
            low = middle
        else:
            high = middle
    return low
