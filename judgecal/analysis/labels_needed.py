"""How many more labels would settle a bar."""

from collections.abc import Sequence
from typing import cast

import numpy as np

from judgecal.analysis.results import Check
from judgecal.core.bars import Certainty
from judgecal.measures import confusion
from judgecal.measures.metric_kinds import Coefficient, Rate
from judgecal.measures.metrics import METRICS
from judgecal.measures.sample import Sample

COEFFICIENTS = [n for n, m in METRICS.items() if isinstance(m, Coefficient)]
from judgecal.stats import kappa, rates


def _for_rate(
    check: Check, sample: Sample, threshold: float
) -> tuple[int | None, int | None]:
    counted, hits = cast(Rate, METRICS[check.metric]).tally(sample)
    effect = counted.design_effect(hits)
    good, bar = (hits, threshold) if check.at_least else (~hits, 1 - threshold)
    return rates.more_needed(int(good.sum()) / effect, len(good) / effect, bar)


def _for_coefficient(
    check: Check, sample: Sample, threshold: float, fails_first: int
) -> int | None:
    """The fails that another bar asks for come first; the rest go to whichever label is rarest."""
    statistic = cast(kappa.Statistic, check.metric)
    counts = confusion.effective_matrix(sample.decided, statistic)
    totals = counts.sum(1).tolist()
    used = np.flatnonzero(totals)
    fails = used[~sample.passes(used)]
    added: list[int] = []
    for number in range(rates.HOPELESS):
        choices = fails if number < fails_first and len(fails) else used
        added.append(min(choices.tolist(), key=totals.__getitem__))
        totals[added[-1]] += 1

    def enough(more: int) -> bool:
        grown = counts + np.diag(np.bincount(added[:more], minlength=sample.scale_size))
        return kappa.bound(grown, statistic, upper=False) >= threshold

    return rates.fewest(enough)


def count_more(scoped: Sequence[tuple[Check, Sample]]) -> None:
    """Fill in `more` on each check that is still open, given the items that it covers."""
    fails = 0
    for check, sample in sorted(
        scoped, key=lambda pair: pair[0].metric in COEFFICIENTS
    ):
        if (
            check.certainty == Certainty.CONFIRMED
            or check.measured.value is None
            or check.threshold is None
        ):
            continue
        if check.metric in COEFFICIENTS:
            check.more = _for_coefficient(
                check, sample, check.threshold, 0 if check.only else fails
            )
            continue
        check.more, check.more_at_this_rate = _for_rate(check, sample, check.threshold)
        if check.metric == "fails_caught" and not check.only:
            fails = check.more or 0
