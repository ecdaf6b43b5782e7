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


def _escapes_per_label(verdicts: Outcomes) -> float:
    """How many items the judge calls N/A for each one that it gives a label."""
    return verdicts.not_applicable / max(1, verdicts.passed + verdicts.failed)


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
        verdicts = Outcomes(
            passed=passed, failed=n - passed, not_applicable=n * self._said_per_label
        )
        if not any(self._table.on_not_applicable):
            return self._untested(plain, verdicts)
        if self._random_sample:
            return three_outcomes.by_verdict(self._table, verdicts)
        return three_outcomes.unmixed(self._table, verdicts, self._marked_share)

    def _untested(self, plain: CorrectedRate, verdicts: Outcomes) -> CorrectedRate:
        """The rate for a judge that was never tested on an item marked N/A.

        Any answer that it calls N/A may be a pass or a fail. And as large a share of
        the rest as people marked may be N/A, whether it passed them or failed them.
        """
        low, high = plain.interval
        graded = 1 - verdicts.not_applicable / sum(verdicts)
        low = graded * low
        high = graded * high + (1 - graded)
        applies = 1 - self._marked_share
        low = max(0.0, (low - self._marked_share) / applies)
        high = min(1.0, high / applies)
        rate = self._with_escapes(plain.rate, verdicts)
        return CorrectedRate(rate, stretch((low, high), rate))

    def _with_escapes(self, rate: float, verdicts: Outcomes) -> float:
        """The rate with the passes and fails put back that the judge calls N/A."""
        graded = verdicts.passed + verdicts.failed
        passes = rate * graded * _escapes_per_label(self._table.on_passes)
        fails = (1 - rate) * graded * _escapes_per_label(self._table.on_fails)
        escaped = min(passes + fails, verdicts.not_applicable)
        if not escaped:
            return rate
        escaped_passes = escaped * passes / (passes + fails)
        return (rate * graded + escaped_passes) / (graded + escaped)
