"""Coverage against agreement, as the judge needs more agreeing votes before it may decide."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from judgecal.analysis.results import Tradeoff
from judgecal.core.labels import UNSURE
from judgecal.core.ratings import Verdict
from judgecal.measures.sample import Sample, codes


def _leader(votes: Sequence[str | None]) -> tuple[str | None, int]:
    """The label that has more votes than any other, and how many."""
    top = Counter(label for label in votes if label not in (None, UNSURE)).most_common(
        2
    )
    return top[0] if len(top) == 1 or (top and top[0][1] > top[1][1]) else (None, 0)


def tradeoff(sample: Sample, verdicts: Sequence[Verdict]) -> list[Tradeoff]:
    votes = [[r.label for r in verdicts[row].ratings] for row in sample.rows.tolist()]
    leaders, total = list(map(_leader, votes)), len(votes[0]) if votes else 0
    right = codes([label for label, _ in leaders], sample.criterion) == sample.human
    support = np.array([n for _, n in leaders])
    steps = [(needed, support >= needed) for needed in range(1, total + 1)]
    return [
        Tradeoff(
            needed,
            total,
            sample.rate(decided),
            sample.where(decided).rate(right[decided]),
        )
        for needed, decided in steps
    ]
