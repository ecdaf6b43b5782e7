"""The few distributions needed. Importing scipy for them would double the time of a rerun."""

import math
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Interval = tuple[float, float]

Z = NormalDist().inv_cdf(0.975)
DRAWS = 20_000


def random_stream(number: int = 0) -> np.random.RandomState:
    """The same draws every time. Unlike `Generator`'s, this stream is frozen across numpy versions."""
    return np.random.RandomState(number)


def distinct(values: Ints) -> list[int]:
    """In rising order. `np.unique` would import `numpy.ma`, which costs a rerun 10 ms."""
    return sorted(set(values.tolist()))


def percentile(draws: Floats, share: float) -> float:
    at = int(len(draws) * share)
    return float(np.partition(draws, at)[at])


def normal_tail(z: float) -> float:
    return NormalDist().cdf(-z)


def t_cdf(t: float, df: int) -> float:
    """Student's t for whole degrees of freedom (Abramowitz and Stegun 26.7.3 and 26.7.4)."""
    angle, odd = math.atan(t / math.sqrt(df)), df % 2
    k = np.arange(2 + odd, df - 1, 2)
    series = 1 + float(np.cumprod(math.cos(angle) ** 2 * (k - 1) / k).sum())
    if not odd:
        return (1 + math.sin(angle) * series) / 2
    return (
        0.5 + (angle + (df > 1) * math.sin(angle) * math.cos(angle) * series) / math.pi
    )


@cache
def t_975(df: int) -> float:
    """The 97.5% quantile of Student's t."""
    if (
        df > 500
    ):  # the first terms of Abramowitz and Stegun 26.7.5 are exact to seven decimals
        return Z + (Z**3 + Z) / (4 * df) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * df**2)
    low, high = Z, 13.0
    while high - low > 1e-8:
        middle = (low + high) / 2
        low, high = (middle, high) if t_cdf(middle, df) < 0.975 else (low, middle)
    return low


def stretch(interval: Interval, value: float) -> Interval:
    """An interval that includes its point estimate."""
    return min(float(interval[0]), value), max(float(interval[1]), value)
