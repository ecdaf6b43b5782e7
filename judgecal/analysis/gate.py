"""Checks each bar of a gate: does the judge clear it, and how sure is that?"""

from collections.abc import Iterator, Mapping, Sequence

from judgecal.analysis.labels_needed import ScopedCheck, count_labels_needed
from judgecal.analysis.minimums import unmet_basics
from judgecal.analysis.results import FIGURE_DECIMALS, Check, Drift
from judgecal.core.bars import DRIFT, Bar, Certainty, certainty_of, clears
from judgecal.core.text import count
from judgecal.measures.metrics import KAPPA, METRICS
from judgecal.measures.probes import PROBES
from judgecal.measures.probes.definition import Finding, ProbeDefinition
from judgecal.measures.requirements import first_unmet
from judgecal.measures.sample import Sample
from judgecal.measures.values import Metric, Probe
from judgecal.stats.distributions import distinct
from judgecal.stats.significance import SIGNIFICANCE_LEVEL


def _threshold_check(bar: Bar, measured: Metric) -> Check:
    threshold = bar.threshold or 0.0
    ends = measured.interval or ()
    ends_clear = [clears(end, threshold, at_least=bar.at_least) for end in ends]
    met = clears(measured.value, threshold, at_least=bar.at_least)
    if bar.must_confirm:
        met = met and all(ends_clear)
    return Check(
        metric=bar.metric,
        threshold=bar.threshold,
        at_least=bar.at_least,
        only=dict(bar.only),
        must_confirm=bar.must_confirm,
        measured=measured,
        met=met,
        certainty=certainty_of(met=met, ends_clear=ends_clear),
        written=bar.written,
    )


def _not_detected_check(bar: Bar, measured: Metric, certainty: Certainty) -> Check:
    return Check(
        metric=bar.metric,
        threshold=None,
        at_least=False,
        only={},
        must_confirm=False,
        measured=measured,
        met=certainty is Certainty.CONFIRMED,
        certainty=certainty,
        written=bar.written,
    )


# Bars on metrics.


def _metric_check(bar: Bar, sample: Sample, *, intervals: bool) -> Check:
    """A bar on kappa must also hold with each wrong N/A taken as a wrong label."""
    check = _measured_check(bar, sample, intervals=intervals)
    if bar.metric != KAPPA.name or not sample.not_applicable.any():
        return check
    at_worst = _measured_check(bar, sample.at_worst, intervals=intervals)
    if at_worst.certainty.rank >= check.certainty.rank:
        return check
    at_worst.not_applicable_at_worst = True
    return at_worst


def _measured_check(bar: Bar, sample: Sample, *, intervals: bool) -> Check:
    metric = METRICS[bar.metric]
    lost = sample.lost if metric.counts_lost_trials else sample.lost_verdict
    # A lost verdict can make errors look less bunched in cases, which would narrow
    # the interval.
    whole_cases = bar.must_confirm and bool(lost.any())
    measured = metric.measure(
        sample, interval=intervals or bar.must_confirm, whole_cases=whole_cases
    )
    return _threshold_check(bar, measured)


def _less_favourable_check(bar: Bar, sample: Sample, *, intervals: bool) -> ScopedCheck:
    """Check a bar with copies and without them, and keep the worse outcome.

    Copies may be stock answers or pasted rows, so a bar must hold both ways.
    """
    with_copies = _metric_check(bar, sample, intervals=intervals)
    once = sample.once
    if once is not sample:
        without_copies = _metric_check(bar, once, intervals=intervals)
        if without_copies.certainty.rank < with_copies.certainty.rank:
            without_copies.copies_once = True
            return ScopedCheck(without_copies, once)
    return ScopedCheck(with_copies, sample)


def _checks_by_label(
    bar: Bar, sample: Sample, *, intervals: bool
) -> Iterator[ScopedCheck]:
    """A check for each label that people gave."""
    labels = sample.criterion.scale.labels
    for human in distinct(sample.human):
        with_label = sample.where(sample.human == human)
        scoped = _less_favourable_check(bar, with_label, intervals=intervals)
        scoped.check.only["human"] = labels[human]
        yield scoped


def _metric_checks(
    sample: Sample, bars: Sequence[Bar], *, intervals: bool
) -> Iterator[ScopedCheck]:
    """Check the bars on metrics. Without `intervals`, only `met` can be relied on."""
    for bar in bars:
        if bar.metric in PROBES or bar.metric == DRIFT:
            continue
        metric = METRICS[bar.metric]
        if not bar.written and first_unmet(metric.requirements, sample.setup):
            continue
        scope = sample.only(bar.only)
        if metric.by_label and len(scope):
            yield from _checks_by_label(bar, scope, intervals=intervals)
        else:
            yield _less_favourable_check(bar, scope, intervals=intervals)


def confirms(sample: Sample, bars: Sequence[Bar]) -> bool:
    """Whether the basics are met, and each metric's whole interval clears its bar."""
    if unmet_basics(sample):
        return False
    checks = _metric_checks(sample, bars, intervals=True)
    return all(check.certainty is Certainty.CONFIRMED for check, _ in checks)


def clears_metrics(sample: Sample, bars: Sequence[Bar]) -> bool:
    """Whether the basics are met, and each metric clears its bar.

    This skips the slow intervals, so it suits questions of "what if".
    """
    if unmet_basics(sample):
        return False
    checks = _metric_checks(sample, bars, intervals=False)
    return all(check.met for check, _ in checks)


# Bars on probes and on drift.


def _could_be_hidden(probe: Probe) -> str:
    if probe.lost:
        return f"{count(probe.lost, 'lost verdict')} could hide it"
    return "lost verdicts could hide it"


def _size_of_bias(definition: ProbeDefinition, probe: Probe) -> Metric:
    """A probe's effect as a bar sees it: the higher, the more biased.

    Lost verdicts count as going the way of the bias, so losing one cannot clear a bar.
    """
    if probe.lost and definition.fragile:
        return Metric(None, why=_could_be_hidden(probe))

    no_effect = definition.no_effect
    effect = probe.effect - no_effect
    low, high = (end - no_effect for end in probe.interval)
    if definition.one_sided:
        size = max(0.0, effect)
        least = max(0.0, low)
        most = max(0.0, high)
    else:
        size = abs(effect)
        least = max(0.0, low, -high)
        most = max(-low, high)

    def with_lost(bias: float) -> float:
        return no_effect + (probe.n * bias + probe.lost) / (probe.n + probe.lost)

    value = round(with_lost(size), FIGURE_DECIMALS)
    return Metric(value, (with_lost(least), with_lost(most)))


def _probe_check(bar: Bar, finding: Finding | None) -> Check:
    if finding is None:
        nothing = Metric(None, why="this probe had nothing to measure")
        return _threshold_check(bar, nothing)
    probe = finding.probe
    if bar.threshold is not None:
        return _threshold_check(bar, _size_of_bias(PROBES[bar.metric], probe))

    measured = Metric(probe.effect, probe.interval)
    if probe.detected:
        return _not_detected_check(bar, measured, Certainty.CLEARLY)
    if finding.p_at_worst <= SIGNIFICANCE_LEVEL:
        measured.why = _could_be_hidden(probe)
        return _not_detected_check(bar, measured, Certainty.UNCERTAIN)
    return _not_detected_check(bar, measured, Certainty.CONFIRMED)


def _drift_check(bar: Bar, drift: Drift | None) -> Check:
    if drift and drift.detected:
        return _not_detected_check(bar, Metric(None), Certainty.CLEARLY)
    check = _not_detected_check(bar, Metric(None), Certainty.CONFIRMED)
    check.sets_baseline = drift is None
    return check


def check_probes_and_drift(
    bars: Sequence[Bar], findings: Mapping[str, Finding], drift: Drift | None
) -> list[Check]:
    checks = []
    for bar in bars:
        if bar.metric in PROBES:
            checks.append(_probe_check(bar, findings.get(bar.metric)))
    for bar in bars:
        if bar.metric == DRIFT:
            checks.append(_drift_check(bar, drift))
            break
    return checks


def check_metrics(sample: Sample, bars: Sequence[Bar], *, advise: bool) -> list[Check]:
    """Check the bars on metrics.

    `advise` also counts the labels that would settle each open one, unless a bar is
    clearly missed.
    """
    scoped = list(_metric_checks(sample, bars, intervals=True))
    checks = [check for check, _ in scoped]
    is_clearly_missed = any(check.certainty is Certainty.CLEARLY for check in checks)
    if advise and not is_clearly_missed:
        count_labels_needed(scoped)
    return checks
