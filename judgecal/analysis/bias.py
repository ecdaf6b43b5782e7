"""Runs every probe that applies, and decides which biases are detected."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from judgecal.core.bars import Bar, threshold_on
from judgecal.core.grades import Grades
from judgecal.measures.metrics import UNSTABLE
from judgecal.measures.probes import PAID_PROBES, PROBES
from judgecal.measures.probes.definition import Finding
from judgecal.measures.probes.prober import Prober
from judgecal.measures.sample import Sample
from judgecal.stats import significance
from judgecal.stats.significance import SIGNIFICANCE_LEVEL

_UNSTABLE_TOLERATED = 0.1  # unless the gate says


def _unstable_tolerated(bars: Sequence[Bar]) -> float:
    """The share of unstable items that is no bias: the gate's bar, if it is usable."""
    threshold = threshold_on(UNSTABLE.name, bars)
    if threshold and threshold < 1:
        return threshold
    return _UNSTABLE_TOLERATED


def _holm_corrected(findings: dict[str, Finding]) -> dict[str, Finding]:
    """Apply Holm's correction, so many probes raise no more false alarms than one."""
    p_values = significance.holm([finding.probe.p for finding in findings.values()])
    at_worst = significance.holm([finding.p_at_worst for finding in findings.values()])
    corrected = {}
    for name, p, p_at_worst in zip(findings, p_values, at_worst, strict=True):
        probe = replace(findings[name].probe, p=p, detected=p <= SIGNIFICANCE_LEVEL)
        corrected[name] = Finding(probe, p_at_worst)
    return corrected


def run_probes(
    grades: Grades,
    sample: Sample,
    bars: Sequence[Bar],
    is_ready: Callable[[Sample], bool],
) -> dict[str, Finding]:
    """The findings, by probe.

    `sample` has a row for each of the graded items. `is_ready` gives the gate's
    decision on that sample, or on one with other verdicts.
    """
    if not len(sample):
        return {}
    prober = Prober(
        grades, sample, is_ready=is_ready, unstable_tolerated=_unstable_tolerated(bars)
    )
    setup = sample.setup._replace(probes=grades.verdicts)
    free = [name for name in PROBES if name not in PAID_PROBES]
    paid = [name for name in grades.verdicts if name in PAID_PROBES]
    findings = {}
    for name in free + paid:
        probe = PROBES[name]
        if not probe.applies(setup):
            continue
        if finding := probe.test(prober):
            findings[name] = finding
    return _holm_corrected(findings)
