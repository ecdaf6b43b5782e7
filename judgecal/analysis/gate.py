"""Does the judge clear each bar, and how sure is that?"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.analysis.labels_needed import count_more
from judgecal.analysis.results import Check, Drift, Need
from judgecal.core.bars import Bar, Certainty
from judgecal.core.text import count
from judgecal.measures.metrics import METRICS, is_on_agreement, main_kappa
from judgecal.measures.probes import PROBES
from judgecal.measures.probes.definition import Finding
from judgecal.measures.requirements import first_unmet
from judgecal.measures.sample import Sample
from judgecal.measures.values import Metric
from judgecal.stats.distributions import distinct

FEWEST_ITEMS = 20
FEWEST_OF_EACH = 5
LEAST_KAPPA = (
    0.5  # halfway from chance to full agreement; for a gate with no bar on agreement
)
_WORST_FIRST = (
    Certainty.CLEARLY,
    Certainty.UNCERTAIN,
    Certainty.PROVISIONAL,
    Certainty.CONFIRMED,
)
_ONE_SIDED = ("self_preference", "rewording")
_BY_LABEL = (
    "length",
    "self_preference",
)  # one verdict can move these probes' effects any distance


class Minimum(NamedTuple):
    need: Need
    text: str


def _too_few(sample: Sample, least: int, what: str) -> Iterator[Minimum]:
    n = sample.distinct
    if n < least:
        besides = (
            ", not counting copies"
            if n < len(sample) or any(i.copy_of for i in sample.items)
            else ""
        )
        yield Minimum(
            Need.LABELS,
            f"{count(least, what)} (there {'is' if n == 1 else 'are'} {n}{besides})",
        )


def _least_kappa(sample: Sample) -> float:
    """With copies or without them."""
    return min(
        METRICS[main_kappa(sample.criterion.scale).statistic]
        .measure(part, interval=False)
        .value
        or 0
        for part in {sample, sample.once}
    )


def unmet_minimums(sample: Sample) -> list[Minimum]:
    """What READY needs whatever the gate says."""
    unmet = list(_too_few(sample, FEWEST_ITEMS, "labelled item"))
    if sample.criterion.passing:
        passes = sample.passes(sample.human)
        unmet += _too_few(sample.where(passes), FEWEST_OF_EACH, "passing item")
        unmet += _too_few(sample.where(~passes), FEWEST_OF_EACH, "failing item")
    if _least_kappa(sample) <= 0:
        unmet.append(
            Minimum(
                Need.AGREEMENT,
                f"a {main_kappa(sample.criterion.scale).statistic.replace('_', ' ')} above 0",
            )
        )
    return unmet


def unguarded_agreement(sample: Sample, bars: Sequence[Bar]) -> Iterator[Minimum]:
    """A gate on drift, bias or stability alone would let through a judge that is steadily wrong."""
    if any(map(is_on_agreement, bars)):
        return
    if _least_kappa(sample) < LEAST_KAPPA:
        name = main_kappa(sample.criterion.scale).statistic.replace("_", " ")
        text = (
            f"a {name} of at least {LEAST_KAPPA:.2f}, since the gate has no bar on"
            " agreement"
        )
        yield Minimum(Need.AGREEMENT, text)


def _check(bar: Bar, measured: Metric, only: Mapping[str, str]) -> Check:
    threshold = bar.threshold or 0.0

    def clears(value: float) -> bool:
        return value >= threshold if bar.at_least else value <= threshold

    ends = [clears(end) for end in measured.interval or ()]
    met = (
        measured.value is not None
        and clears(measured.value)
        and (all(ends) or not bar.confirmed)
    )
    certainty: Certainty = Certainty.CONFIRMED if all(ends) else Certainty.PROVISIONAL
    if not met:
        certainty = Certainty.CLEARLY if ends and not any(ends) else Certainty.UNCERTAIN
    return Check(
        metric=bar.metric,
        threshold=bar.threshold,
        at_least=bar.at_least,
        only=dict(only),
        must_confirm=bar.confirmed,
        measured=measured,
        met=met,
        certainty=certainty,
        written=bar.written,
    )


def _measure(
    bar: Bar, sample: Sample, only: Mapping[str, str], *, intervals: bool
) -> Check:
    # A lost verdict can make errors look less bunched in cases, which would narrow the interval.
    lost = sample.lost if bar.metric == "unstable" else sample.lost & ~sample.answered
    measured = METRICS[bar.metric].measure(
        sample,
        interval=intervals or bar.confirmed,
        whole_cases=bar.confirmed and bool(lost.any()),
    )
    return _check(bar, measured, only)


def _less_favourable(
    bar: Bar, sample: Sample, only: Mapping[str, str], *, intervals: bool
) -> tuple[Check, Sample]:
    """Copies may be stock answers or pasted rows, so a bar must hold both with them and without them."""
    check = _measure(bar, sample, only, intervals=intervals)
    once = sample.once
    if once is sample:
        return check, sample
    other = _measure(bar, once, only, intervals=intervals)
    if _WORST_FIRST.index(other.certainty) >= _WORST_FIRST.index(check.certainty):
        return check, sample
    other.copies_once = True
    return other, once


def _metric_checks(
    sample: Sample, bars: Sequence[Bar], *, intervals: bool
) -> Iterator[tuple[Check, Sample]]:
    for bar in bars:
        if bar.metric in (*PROBES, "drift"):
            continue
        scope = sample.only(bar.only)
        parts = [(dict(bar.only), scope)]
        if bar.metric == "coverage" and len(scope):
            labels = sample.criterion.scale.labels
            parts = [
                (dict(bar.only, human=labels[at]), scope.where(scope.human == at))
                for at in distinct(scope.human)
            ]
        for only, part in parts:
            if bar.written or not first_unmet(
                METRICS[bar.metric].requirements, sample.setup
            ):
                yield _less_favourable(bar, part, only, intervals=intervals)


def confirms(sample: Sample, bars: Sequence[Bar]) -> bool:
    """Whether the whole interval of each metric clears its bar."""
    checks = (check for check, _ in _metric_checks(sample, bars, intervals=True))
    return not unmet_minimums(sample) and all(
        check.certainty == Certainty.CONFIRMED for check in checks
    )


def clears_metrics(sample: Sample, bars: Sequence[Bar]) -> bool:
    """The decision, leaving aside probes and drift. It answers "what if" quickly."""
    return not unmet_minimums(sample) and all(
        check.met for check, _ in _metric_checks(sample, bars, intervals=False)
    )


def _undetected(
    bar: Bar, measured: Metric, *, detected: bool, doubtful: bool = False
) -> Check:
    certainty: Certainty = (
        Certainty.CLEARLY
        if detected
        else Certainty.UNCERTAIN
        if doubtful
        else Certainty.CONFIRMED
    )
    met = certainty == Certainty.CONFIRMED
    return Check(
        bar.metric,
        None,
        False,
        {},
        False,
        measured,
        met,
        certainty,
        written=bar.written,
    )


def _probe_check(bar: Bar, finding: Finding | None) -> Check:
    """Lost verdicts count as moving the way of the bias, so that losing one cannot clear a bar."""
    if finding is None:
        return _check(bar, Metric(None, why="this probe had nothing to measure"), {})
    probe = finding.probe
    hidden = (
        f"{count(probe.lost, 'lost verdict') if probe.lost else 'lost verdicts'} could"
        " hide it"
    )
    if bar.threshold is None:
        doubtful = not probe.detected and finding.p_at_worst <= 0.05
        measured = Metric(
            probe.effect, probe.interval, why=hidden if doubtful else None
        )
        return _undetected(bar, measured, detected=probe.detected, doubtful=doubtful)
    if probe.lost and bar.metric in _BY_LABEL:
        return _check(bar, Metric(None, why=hidden), {})
    neutral = 0.5 if bar.metric == "length" else 0.0
    effect, low, high = (x - neutral for x in (probe.effect, *probe.interval))
    if bar.metric in _ONE_SIDED:
        sizes = max(0.0, effect), max(0.0, low), max(0.0, high)
    else:
        sizes = abs(effect), max(0.0, low, -high), max(-low, high)
    size, least, most = (
        neutral + (probe.n * x + probe.lost) / (probe.n + probe.lost) for x in sizes
    )
    return _check(bar, Metric(round(size, 12), (least, most)), {})


def _other_checks(
    bars: Sequence[Bar], findings: Mapping[str, Finding], drift: Drift | None
) -> list[Check]:
    checks = [
        _probe_check(bar, findings.get(bar.metric))
        for bar in bars
        if bar.metric in PROBES
    ]
    if bar := next((bar for bar in bars if bar.metric == "drift"), None):
        checks.append(
            _undetected(bar, Metric(None), detected=bool(drift and drift.detected))
        )
        checks[-1].sets_baseline = drift is None
    return checks


def apply_gate(
    sample: Sample,
    bars: Sequence[Bar],
    findings: Mapping[str, Finding],
    drift: Drift | None,
    advise: bool,
) -> list[Check]:
    """A check for each bar. `advise` also counts the labels that would settle each open one."""
    scoped = list(_metric_checks(sample, bars, intervals=True))
    if advise and all(check.certainty != Certainty.CLEARLY for check, _ in scoped):
        count_more(scoped)
    return [*(check for check, _ in scoped), *_other_checks(bars, findings, drift)]


def clears_without_losses(
    mended: Sample,
    bars: Sequence[Bar],
    findings: Mapping[str, Finding],
    drift: Drift | None,
) -> bool:
    """The whole decision, for a sample whose lost trials are put right."""
    whole = {
        name: Finding(replace(finding.probe, lost=0), finding.probe.p)
        for name, finding in findings.items()
    }
    return clears_metrics(mended, bars) and all(
        check.met for check in _other_checks(bars, whole, drift)
    )


def overall(
    checks: Sequence[Check], unmet: Sequence[Minimum]
) -> tuple[bool, Certainty]:
    certainties = {check.certainty for check in checks if not check.sets_baseline}
    if unmet or not all(check.met for check in checks):
        return (
            False,
            Certainty.CLEARLY
            if Certainty.CLEARLY in certainties
            else Certainty.UNCERTAIN,
        )
    return True, Certainty.CONFIRMED if certainties == {
        Certainty.CONFIRMED
    } else Certainty.PROVISIONAL
