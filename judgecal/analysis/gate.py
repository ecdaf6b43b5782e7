"""Does the judge clear each bar, how sure is that, and how many more labels would settle it?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

import numpy as np

from judgecal.analysis.results import Certainty, Check, Drift, Metric, Probe
from judgecal.analysis.sample import Sample
from judgecal.model import Bar
from judgecal.spec.gates import COEFFICIENTS, PROBES
from judgecal.stats import kappa, rates
from judgecal.stats.significance import sign_test
from judgecal.text import count

FEWEST_ITEMS = 20
FEWEST_OF_EACH = 5


def unmet_minimums(sample: Sample) -> list[str]:
    """What READY needs whatever the gate says."""
    passes = int(sample.passes(sample.human).sum())
    counts = {"labelled item": (len(sample), FEWEST_ITEMS)}
    if sample.criterion.passing:
        counts |= {
            "passing item": (passes, FEWEST_OF_EACH),
            "failing item": (len(sample) - passes, FEWEST_OF_EACH),
        }
    unmet = [
        f"{count(least, what)} (there {'is' if n == 1 else 'are'} {n})"
        for what, (n, least) in counts.items()
        if n < least
    ]
    return unmet if (sample.metric("kappa", interval=False).value or 0) > 0 else [*unmet, "a kappa above 0"]


def _check(bar: Bar, measured: Metric, only: Mapping[str, str]) -> Check:
    threshold = bar.threshold or 0.0

    def clears(value: float) -> bool:
        return value >= threshold if bar.at_least else value <= threshold

    ends = [clears(end) for end in measured.interval or ()]
    met = measured.value is not None and clears(measured.value) and (all(ends) or not bar.confirmed)
    certainty: Certainty = "confirmed" if all(ends) else "provisional"
    if not met:
        certainty = "clearly" if ends and not any(ends) else "uncertain"
    return Check(bar.metric, bar.threshold, bar.at_least, dict(only), bar.confirmed, measured, met, certainty)


def _metric_checks(sample: Sample, bars: Sequence[Bar], *, intervals: bool) -> Iterator[tuple[Check, Sample]]:
    for bar in bars:
        if bar.metric in (*PROBES, "drift"):
            continue
        scope = sample.only(bar.only)
        parts = [(dict(bar.only), scope)]
        if bar.metric == "coverage" and len(scope):
            labels = sample.criterion.scale.labels
            parts = [
                (dict(bar.only, human=labels[at]), scope.where(scope.human == at))
                for at in np.unique(scope.human)
            ]
        for only, part in parts:
            measured = part.metric(bar.metric, interval=intervals or bar.confirmed)
            if bar.written or not (measured.why or "").startswith("not measured"):
                yield _check(bar, measured, only), part


def clears_metrics(sample: Sample, bars: Sequence[Bar]) -> bool:
    """The decision, leaving aside probes and drift. It answers "what if" quickly."""
    return not unmet_minimums(sample) and all(
        check.met for check, _ in _metric_checks(sample, bars, intervals=False)
    )


def _probe_check(bar: Bar, probe: Probe | None) -> Check:
    """Lost verdicts count as moving the way of the bias, so that losing one cannot clear a bar."""
    if probe is None:
        return _check(bar, Metric(None, why="this probe had nothing to measure"), {})
    if bar.threshold is None:
        moves = sorted((probe.up, probe.down)) if probe.up is not None and probe.down is not None else None
        could_hide = probe.lost > 0 and (moves is None or sign_test(moves[0], moves[1] + probe.lost) <= 0.05)
        why = (
            f"{count(probe.lost, 'lost verdict')} could hide it"
            if could_hide and not probe.detected
            else None
        )
        measured, met = Metric(probe.effect, probe.interval, why=why), not (probe.detected or could_hide)
        certainty: Certainty = "confirmed" if met else "clearly" if probe.detected else "uncertain"
        return Check(bar.metric, None, False, {}, False, measured, met, certainty)
    neutral = 0.5 if bar.metric == "length" else 0.0
    low, high = (end - neutral for end in probe.interval)
    sizes = abs(probe.effect - neutral), max(0.0, low, -high), max(-low, high)
    kept = probe.n / (probe.n + probe.lost)
    size, least, most = (neutral + x if kept == 1 else 1 - kept * (1 - neutral - x) for x in sizes)
    return _check(bar, Metric(round(size, 12), (least, most)), {})


def _count_more(check: Check, sample: Sample, extra_fails: int) -> None:
    assert check.threshold is not None
    threshold = check.threshold
    if check.metric not in COEFFICIENTS:
        hits, cases = sample.hits(check.metric)
        effect, good = rates.mean_design_effect(hits, cases), hits if check.at_least else ~hits
        bar = threshold if check.at_least else 1 - threshold
        check.more, check.more_at_this_rate = rates.more_needed(
            int(good.sum()) / effect, len(good) / effect, bar
        )
        return
    statistic = cast(kappa.Statistic, check.metric)
    counts = sample.decided.effective_table(statistic)
    used = np.flatnonzero(counts.sum(1))
    fails = used[~sample.passes(used)]

    def enough(more: int) -> bool:
        """The fails that another bar asks for come first; the rest go to whichever label is rarest."""
        grown = counts.copy()
        for added in range(more):
            choices = fails if added < extra_fails and len(fails) else used
            rarest = choices[grown.sum(1)[choices].argmin()]
            grown[rarest, rarest] += 1
        return kappa.bound(grown, statistic, upper=False) >= threshold

    check.more = rates.fewest(enough)


def apply_gate(
    sample: Sample, bars: Sequence[Bar], probes: Mapping[str, Probe], drift: Drift | None, advise: bool
) -> list[Check]:
    """A check for each bar. `advise` also counts the labels that would settle each open one."""
    scoped = list(_metric_checks(sample, bars, intervals=True))
    checks = [check for check, _ in scoped]
    if advise and all(check.certainty != "clearly" for check in checks):
        extra_fails = 0
        for check, part in sorted(scoped, key=lambda pair: pair[0].metric in COEFFICIENTS):
            if check.certainty != "confirmed" and check.measured.value is not None:
                _count_more(check, part, 0 if check.only else extra_fails)
                extra_fails = (
                    check.more or 0 if check.metric == "fails_caught" and not check.only else extra_fails
                )
    checks += [_probe_check(bar, probes.get(bar.metric)) for bar in bars if bar.metric in PROBES]
    if drift and any(bar.metric == "drift" for bar in bars):
        certainty: Certainty = "clearly" if drift.detected else "confirmed"
        checks.append(Check("drift", None, False, {}, False, Metric(None), not drift.detected, certainty))
    return checks


def overall(checks: Sequence[Check], unmet: Sequence[str]) -> tuple[bool, Certainty]:
    certainties = {check.certainty for check in checks}
    if unmet or not all(check.met for check in checks):
        return False, "clearly" if "clearly" in certainties else "uncertain"
    return True, "confirmed" if certainties <= {"confirmed"} else "provisional"
