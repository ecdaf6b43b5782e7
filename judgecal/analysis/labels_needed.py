"""How many more labels would settle a bar."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from judgecal.analysis.results import Check
from judgecal.core.bars import Certainty, clears
from judgecal.measures import confusion
from judgecal.measures.metric_kinds import Coefficient, Ranking, Rate
from judgecal.measures.metrics import FAILS_CAUGHT, METRICS
from judgecal.measures.ranking import rank_figure
from judgecal.measures.sample import Sample
from judgecal.stats import kappa, rates
from judgecal.stats.distributions import Floats


class ScopedCheck(NamedTuple):
    """A check, and the items that it was made on."""

    check: Check
    sample: Sample


def _count_for_rate(rate: Rate, check: Check, sample: Sample) -> None:
    assert check.threshold is not None
    counted, hits = rate.tally(sample)
    effect = counted.design_effect(hits)
    threshold = check.threshold
    if not check.at_least:  # at most 10% of hits is at least 90% of misses
        hits = ~hits
        threshold = 1 - threshold
    check.more, check.more_at_this_rate = rates.more_needed(
        hits=int(hits.sum()) / effect, n=len(hits) / effect, bar=threshold
    )


def _labels_to_add(sample: Sample, matrix: Floats, fails_first: int) -> list[int]:
    """The human labels of further items, in the order that they would be added.

    The fails that another bar asks for come first. The rest go to the rarest label.
    """
    totals = matrix.sum(axis=1).tolist()
    in_use = np.flatnonzero(totals)
    failing = in_use[~sample.passes(in_use)]
    added: list[int] = []
    while len(added) < rates.MOST_FURTHER_ITEMS:
        choices = in_use
        if len(added) < fails_first and len(failing):
            choices = failing
        rarest = min(choices.tolist(), key=totals.__getitem__)
        added.append(rarest)
        totals[rarest] += 1
    return added


def _count_for_coefficient(
    coefficient: Coefficient, check: Check, sample: Sample, *, fails_first: int
) -> None:
    threshold = check.threshold
    assert threshold is not None
    matrix = confusion.effective_matrix(sample.decided.at_worst, coefficient.statistic)
    added = _labels_to_add(sample, matrix, fails_first)

    def is_enough(more: int) -> bool:
        agreements = np.bincount(added[:more], minlength=len(matrix))
        grown = matrix + np.diag(agreements)
        return clears(kappa.bound(grown, coefficient.statistic, upper=False), threshold)

    check.more = rates.fewest(is_enough)


def _count_for_ranking(
    ranking: Ranking, check: Check, sample: Sample, *, fails_first: int
) -> None:
    threshold = check.threshold
    assert threshold is not None
    decided = sample.decided.at_worst
    added = _labels_to_add(sample, confusion.matrix(decided).astype(float), fails_first)

    def is_enough(more: int) -> bool:
        grown = rank_figure(decided, ranking.statistic, agreeing=added[:more])
        return grown.interval is not None and clears(min(grown.interval), threshold)

    check.more = rates.fewest(is_enough)


def _count_for_statistic(check: Check, sample: Sample, *, fails_first: int) -> None:
    metric = METRICS[check.metric]
    if ranking := metric.on_exact_scores(sample):
        _count_for_ranking(ranking, check, sample, fails_first=fails_first)
    elif isinstance(metric, Coefficient) and check.at_least:
        _count_for_coefficient(metric, check, sample, fails_first=fails_first)


def _is_open(check: Check) -> bool:
    if check.measured.value is None or check.threshold is None:
        return False
    return check.certainty is not Certainty.CONFIRMED


def count_labels_needed(checks: Sequence[ScopedCheck]) -> None:
    """Fill in `more` on each open check of a rate or a coefficient.

    A mean gets no count, since agreeing items need not move it towards its bar.
    """
    open_checks = [scoped for scoped in checks if _is_open(scoped.check)]

    # Rates come first, since the fails that they ask for also count towards kappa.
    fails_needed = 0
    for check, sample in open_checks:
        metric = METRICS[check.metric]
        if isinstance(metric, Rate):
            _count_for_rate(metric, check, sample)
        if metric is FAILS_CAUGHT and not check.only:
            fails_needed = check.more or 0

    for check, sample in open_checks:
        fails_first = 0 if check.only else fails_needed
        _count_for_statistic(check, sample, fails_first=fails_first)
