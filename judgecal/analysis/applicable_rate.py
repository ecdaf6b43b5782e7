"""Corrects a pass rate for a judge's errors about where the criterion applies."""

from collections.abc import Callable

from judgecal.analysis.applicability import Marked
from judgecal.measures.sample import Sample
from judgecal.stats import three_outcomes
from judgecal.stats.correction import CorrectedRate
from judgecal.stats.distributions import stretch
from judgecal.stats.three_outcomes import Outcomes


def _verdicts(sample: Sample) -> Outcomes:
    """Count the judge's verdicts, shrunk to what their cases are worth."""
    sample = sample.where(sample.has_verdict)
    if not len(sample):
        return Outcomes(passed=0, failed=0, not_applicable=0)
    passed = sample.passes(sample.judge)
    effect = sample.design_effect(passed)
    return Outcomes(
        passed=int(passed.sum()) / effect,
        failed=int((sample.answered & ~passed).sum()) / effect,
        not_applicable=int(sample.not_applicable.sum()) / effect,
    )


class NotApplicableCorrection:
    """Gives the rate that people would pass, among the answers that they would label.

    `plain` is the correction that knows only pass and fail.
    """

    def __init__(
        self,
        answers: Sample,
        labelled: Sample,
        marked: Marked,
        *,
        plain: Callable[..., CorrectedRate | None],
        random_sample: bool,
    ) -> None:
        self._plain = plain
        self._random_sample = random_sample
        self._marked_share = marked.share
        if not marked.any_recognised:  # its N/A is no verdict, as on the answers
            labelled = labelled.where(labelled.answered)
        is_pass = labelled.passes(labelled.human)
        self._table = three_outcomes.VerdictTable(
            on_passes=_verdicts(labelled.where(is_pass)),
            on_fails=_verdicts(labelled.where(~is_pass)),
            on_not_applicable=_verdicts(marked.deciding),
        )
        said = int(answers.not_applicable.sum())
        self._said_per_label = said / max(1, int(answers.answered.sum()))

    def __call__(self, *, passed: float, n: float) -> CorrectedRate | None:
        plain = self._plain(passed=passed, n=n)
        if plain is None:
            return None
        if not any(self._table.on_not_applicable):
            return self._untested(plain)
        verdicts = Outcomes(
            passed=passed, failed=n - passed, not_applicable=n * self._said_per_label
        )
        if self._random_sample:
            return three_outcomes.by_verdict(self._table, verdicts)
        return three_outcomes.unmixed(self._table, verdicts, self._marked_share)

    def _untested(self, plain: CorrectedRate) -> CorrectedRate:
        """The rate for a judge that was never tested on an item marked N/A.

        As large a share of the answers as people marked may be N/A, whether it passed
        them or failed them.
        """
        low, high = plain.interval
        applies = 1 - self._marked_share
        low = max(0.0, (low - self._marked_share) / applies)
        high = min(1.0, high / applies)
        return CorrectedRate(plain.rate, stretch((low, high), plain.rate))
