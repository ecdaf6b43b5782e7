"""Coverage against agreement, as the judge needs more votes before it may decide."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from judgecal.analysis.results import Tradeoff
from judgecal.core.labels import UNSURE
from judgecal.core.ratings import Verdict
from judgecal.measures.sample import Sample, codes


def _leader(verdict: Verdict) -> tuple[str | None, int]:
    """The label with more votes than any other, and its votes. A tie has no leader."""
    labels = [rating.label for rating in verdict.ratings]
    tally = Counter(label for label in labels if label not in (None, UNSURE))
    if not tally:
        return None, 0
    (label, votes), *others = tally.most_common()
    for _, other_votes in others:
        if other_votes == votes:
            return None, 0
    return label, votes


def tradeoff(sample: Sample, verdicts: Sequence[Verdict]) -> list[Tradeoff]:
    """A step for each number of agreeing votes that the judge could be held to.

    `verdicts` are those of all the items in the sample's source.
    """
    if not len(sample):
        return []
    verdicts = [verdicts[row] for row in sample.rows.tolist()]
    leaders = [_leader(verdict) for verdict in verdicts]
    is_right = codes([label for label, _ in leaders], sample.criterion) == sample.human
    leading_votes = np.array([votes for _, votes in leaders])

    total_votes = len(verdicts[0].ratings)
    steps = []
    for needed in range(1, total_votes + 1):
        is_decided = leading_votes >= needed
        step = Tradeoff(
            votes=needed,
            of=total_votes,
            coverage=sample.rate(is_decided),
            agreement=sample.where(is_decided).rate(is_right[is_decided]),
        )
        steps.append(step)
    return steps
