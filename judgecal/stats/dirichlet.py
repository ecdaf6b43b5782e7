"""Draws tables of agreement from a Dirichlet posterior, for kappa's interval.

Unlike a bootstrap, the posterior keeps a width when the judge makes no mistake. See
"Intervals" in docs/methods.md.

A Dirichlet draw is a table of gamma draws, scaled to sum to 1. Kappa and rho do not
depend on that scale, so it is left out. The last axis of an array runs over the draws.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from judgecal.stats.distributions import DRAWS, Floats, random_stream

HashableTable = tuple[tuple[float, ...], ...]  # a table of counts, as a key for a cache

_MOST_CELLS_DRAWN = 1_000_000
_FEWEST_DRAWS = 500


def posterior_tables(rows: HashableTable, *, upper: bool) -> Floats:
    """Draw tables from these counts, with the prior for one end of the interval."""
    # Gamma draws add. So the prior and each row are drawn apart, and tables that have
    # them in common share the work.
    priors = _draw_priors(len(rows))
    prior = priors.upper if upper else priors.lower
    tables = prior.copy()
    for index, counts in enumerate(rows):
        tables[index] += _draw_row(index, counts)
    return tables


class _Priors(NamedTuple):
    """Draws from the prior for each end of the interval."""

    lower: Floats
    upper: Floats


@lru_cache(maxsize=2)
def _draw_priors(k: int) -> _Priors:
    """Draw from both priors, each of which spreads a weight of 1 along the diagonal.

    The other cells share a weight of a half for the upper end, and of 1 for the lower.
    """
    diagonal = np.eye(k)
    weights = np.where(diagonal, 1 / k, 0.5 / (k * (k - 1)))
    shape = (k, k, _draw_count(k))
    upper = random_stream().standard_gamma(weights[..., np.newaxis], shape)

    # The second half off the diagonal is borrowed from the neighbouring draw.
    neighbours = np.roll(upper, 1, axis=2)
    off_diagonal = (1 - diagonal)[..., np.newaxis]
    return _Priors(lower=upper + neighbours * off_diagonal, upper=upper)


@lru_cache(maxsize=32)
def _draw_row(index: int, counts: tuple[float, ...]) -> Floats:
    stream = random_stream(index + 1)  # stream 0 is the prior's
    draw_count = _draw_count(len(counts))
    draws = np.zeros((len(counts), draw_count))
    for column in np.flatnonzero(counts):
        draws[column] = stream.standard_gamma(counts[column], draw_count)
    return draws


def _draw_count(k: int) -> int:
    """How many tables to draw. Long scales get fewer, to bound time and memory."""
    affordable = _MOST_CELLS_DRAWN // k**2
    return min(DRAWS, max(_FEWEST_DRAWS, affordable))
