"""What the figures mean, in words for someone who does not program. Every sentence is plain text."""

from collections.abc import Iterator

from judgecal.analysis.results import (
    About,
    Calls,
    Change,
    Comparison,
    Doubt,
    Drift,
    Humans,
    Need,
    Report,
    Result,
)
from judgecal.core.labels import ScaleKind
from judgecal.core.text import count, dollars, listing
from judgecal.measures.probes import PROBES
from judgecal.measures.values import Probe
from judgecal.report.advice import Section
from judgecal.report.figures import figure, name_of, number, span

RANGES = (
    "Brackets give the range that the true value is likely to lie in (95% interval)."
)
_PURPOSES = {
    "release gate": (
        "A release gate must agree closely with people and let few bad answers through."
    ),
    "regression signal": (
        "A regression signal may be noisier than a release gate, but must hold steady"
        " over time."
    ),
    "triage filter": (
        "A triage filter must catch nearly every fail; false alarms only cost a person"
        " a look."
    ),
}
BUCKETS = {
    "judge error": "the label looks right and the judge wrong",
    "unclear rubric": "people, or the judge's own trials, were split",
    "mishandled input": "errors gather on this kind of item",
    "label may be wrong": "every judge gives the same other label",
    "label was wrong": "a person changed the label",
}


def gate_source(report: Report, result: Result) -> str:
    """Which of one criterion's bars the purpose supplied."""
    defaults = [
        check
        for check in result.gate
        if not check.written and check.metric != "coverage"
    ]
    if not report.purpose or not defaults:
        return ""
    if not any(check.written for check in result.gate):
        return f"the default for a {report.purpose}"
    return (
        f"yours, with the default for a {report.purpose} on"
        f" {listing(name_of(c.metric) for c in defaults)}"
    )


def purpose(report: Report, result: Result) -> str:
    source = gate_source(report, result)
    return (
        f"These bars are {source}. {_PURPOSES[report.purpose]}"
        if source and report.purpose
        else ""
    )


def rows(report: Report, about: About) -> str:
    parts = {
        "used": about.used,
        "left out as copies of other rows": about.repeats,
        "unlabelled": about.unlabelled,
        "left out because the text changed after it was labelled": about.stale,
        "left out because people tied": about.tied,
        "left out by 'only'": report.rows.left_out,
    }
    text = (
        f"{count(report.rows.read, 'row')} read:"
        f" {', '.join(f'{n:,} {what}' for what, n in parts.items() if n)}."
    )
    if about.copies:
        text += (
            f" Those used hold {count(about.used - about.copies, 'different answer')},"
            f" and {count(about.copies, 'copy', 'copies')} that add no evidence."
        )
    if about.holdout is not None:
        text += (
            f" The {about.holdout:,} in the holdout decide; the other"
            f" {about.used - about.holdout:,} (dev) are for improving the judge."
        )
    return text


def lean(result: Result) -> str | None:
    """Lenient or strict."""
    probe = result.probes.get("leniency")
    if probe is None:
        return None
    if probe.up == probe.down:
        return "neither"
    return ("" if probe.detected else "maybe ") + (
        "lenient" if probe.effect > 0 else "strict"
    )


def _probe_fact(name: str, probe: Probe, about: About) -> str:
    return PROBES[name].describe(probe, ScaleKind(about.scale))


def probe_finding(name: str, probe: Probe, about: About) -> str:
    text = f"{_probe_fact(name, probe, about)}."
    if not probe.detected:
        if name == "length":
            text += (
                f" 50% is no lean; one of {span(name, probe.interval)} could still"
                " hide."
            )
        else:
            text += (
                f" An effect as large as {max(map(abs, probe.interval)):.0%} could"
                " still hide."
            )
    elif name in ("length", "self_preference"):
        text += " This is a pattern, not proof of a cause" + (
            "; the padding probe can test it." if name == "length" else "."
        )
    return text + (
        f" {count(probe.lost, 'item')} had no verdict to compare." if probe.lost else ""
    )


def probe_decision(probe: Probe) -> str:
    """Whether the gate's outcome would be another without this effect."""
    return (
        "no"
        if not probe.changes_decision
        else "yes"
        if probe.detected
        else "only if it is real"
    )


def probe_effect(name: str, probe: Probe) -> str:
    return f"{round(100 * probe.effect)}% ({span(name, probe.interval)})"


def _change(change: Change, kappa: str) -> str:
    gap = figure("offset", change.kappa_change)
    return (
        f"fixed {change.fixed} and broke {change.broke} of {count(change.n, 'item')}, a"
        f" change in {kappa} of {gap}"
    )


def comparison(result: Result, found: Comparison, others: list[Result]) -> str:
    other = next(other for other in others if other.judge == found.against)
    outcome = {
        "better": "Better: that is more than luck.",
        "worse": "Worse: that is more than luck.",
        "real gain": "Real gain: it holds on items that it was not tuned on.",
        "overfit": "Overfit: it has learnt the dev items, not the task.",
        "neither improved": (
            "Neither dev nor the holdout improved: look at the rubric, not the wording."
        ),
        "cannot tell": "Cannot tell: that could be luck.",
    }[found.outcome]
    against = (
        f"its best member, '{other.judge}'"
        if result.kind == "jury"
        else f"'{other.judge}'"
    )
    kappa = name_of(result.main_kappa)
    where = (
        f"on dev it {_change(found.dev, kappa)}; on the holdout it "
        if found.dev
        else "it "
    )
    text = (
        f"'{result.judge}' against {against}: {where}{_change(found.change, kappa)}."
        f" {outcome}"
    )
    if unanswered := found.change.had_no_verdict:
        text += (
            f" On {unanswered} of those fixed, '{other.judge}' had no verdict rather"
            " than a wrong one."
        )
    if result.kind == "jury" and result.usage.calls:
        text += (
            f" A verdict takes {result.usage.calls_per_verdict} calls, against"
            f" {other.usage.calls_per_verdict}."
        )
    if result.usage.cost_per_1000 and other.usage.cost_per_1000:
        text += (
            f" 1,000 verdicts cost {dollars(result.usage.cost_per_1000)}, against"
            f" {dollars(other.usage.cost_per_1000)}."
        )
    return text


def drift(found: Drift) -> str:
    outcome = "Drift detected" if found.detected else "Drift not detected"
    text = f"{outcome}, against the baseline of {found.baseline[:10]}."
    if found.frozen_p is not None:
        text += (
            f" Of {count(found.frozen, 'item')} judged again, {found.broke} went wrong"
            f" and {found.mended} came right"
        )
        held = found.broke + found.mended - len(found.flipped)
        which = [
            listing(found.flipped, most=8),
            f"{held} in the holdout" if held else "",
        ]
        text += f" ({'; '.join(filter(None, which))})." if any(which) else "."
    if found.new_p is not None:
        text += (
            f" Of {count(found.new, 'item')} labelled since, it got {found.new_errors}"
            " wrong."
        )
    return text + (f" What changed: {listing(found.changes)}." if found.changes else "")


def people(humans: Humans) -> str:
    figures = ", ".join(
        f"{name_of(name)} {figure(name, m)}"
        for name, m in humans.metrics.items()
        if m.value is not None
    )
    text = (
        f"{count(len(humans.people), 'person', 'people')} share"
        f" {count(humans.n, 'item')} and differ on"
        f" {humans.disputed_count:,}{': ' + figures if figures else ''}."
    )
    if humans.tie_breaks:
        text += (
            f" Kappa leaves out {count(humans.tie_breaks, 'label')} given to settle a"
            " difference."
        )
    return text


def ceiling(result: Result) -> str | None:
    found = result.ceiling
    if found is None or found.people is None or found.judge is None:
        return None
    text = (
        f"'{result.judge}' agrees with each person at {name_of(result.main_kappa)}"
        f" {found.judge:.2f}; people agree with each other at {found.people:.2f}."
    )
    # A judge that passes everything can win this test, so winning it says nothing for one that is not ready.
    # Nor does it where people hardly agree with each other.
    is_trusted = result.ready and Doubt.PEOPLE not in result.doubts
    if (test := found.alt_test) and (is_trusted or not test.passed):
        outcome = "passes" if test.passed else "does not pass"
        text += (
            f" It {outcome} the test of whether it could replace one of them (the"
            " alternative-annotator test)."
        )
    return text


def holdout_use(about: About) -> str:
    looks = (
        f"{count(about.holdout_looks or 0, 'judge has', 'different judges have')} been"
        " tested on the holdout"
    )
    if not about.holdout_worn:
        return f"{looks}."
    return (
        f"{looks}, so it is worn out: the best may owe its place to luck. Label new"
        " items before you rely on it."
    )


def cautions(section: Section) -> Iterator[str]:
    """What could mislead someone who read only the verdict."""
    about, result, humans = section.about, section.candidate, section.humans
    if humans and humans.too_low:
        name = result.main_kappa
        yield (
            "People do not agree well enough to judge a judge: their own"
            f" {name_of(name)} is {number(name, humans.metrics[name].value or 0)},"
            f" below {humans.bar:.2f}. Sharpen the rubric first."
        )
    for segment in result.segments:
        if segment.worse:
            right = (
                f"right on {segment.metrics['agreement'].hits} of"
                f" {segment.metrics['agreement'].of}"
            )
            yield (
                f"The judge is really worse where {segment.field} is '{segment.value}':"
                f" {right}."
            )
    for name, probe in result.probes.items():
        if probe.detected:
            decision = (
                "That changes the decision"
                if probe.changes_decision
                else "The decision is the same either way"
            )
            yield (
                f"The {name_of(name)} test found a weakness."
                f" {_probe_fact(name, probe, about)}. {decision}."
            )
    if result.counts.no_verdict:
        answered = result.answered_only
        figures = listing(
            f"{name_of(name)} is {figure(name, answered.metrics[name])}"
            for name in ("agreement", result.main_kappa)
        )
        alone = (
            f" On the {answered.n:,} answered alone, {figures}." if answered.n else ""
        )
        yield (
            f"{count(result.counts.no_verdict, 'item has', 'items have')} no verdict,"
            f" which counts as wrong.{alone}"
        )
    if (
        len(result.usage.models) > 1
        and result.kind == "model"
        and Need.ONE_MODEL not in result.needs
    ):
        yield (
            f"More than one model answered ({listing(result.usage.models)}). Run with"
            " --fresh to ask one throughout."
        )
    if about.corrected:
        yield (
            f"{count(about.corrected, 'label was', 'labels were')} changed after seeing"
            " the judge's verdict, which flatters the judge."
        )
    if about.copies_differ_in:
        yield (
            f"Rows that count as copies differ under '{about.copies_differ_in}'. If"
            " that makes them different items, add this line under 'columns' in the"
            f" spec: other_text: {about.copies_differ_in}"
        )
    elif about.copies and 2 * about.copies >= about.used:
        yield (
            "Most rows repeat another's answer. If a column that judgecal does not know"
            " tells them apart, name it in the spec, as in: columns: {other_text:"
            " COLUMN}"
        )
    if about.holdout_worn:
        yield holdout_use(about)


def remarks(report: Report, section: Section) -> Iterator[str]:
    """Smaller things that the full reports add."""
    about, result = section.about, section.candidate
    if report.rows.unmatched:
        yield (
            f"{count(report.rows.unmatched, 'id is', 'ids are')} missing from at least"
            " one of the joined files."
        )
    if result.counts.examples:
        yield (
            f"The figures leave out {count(result.counts.examples, 'item')} shown to"
            " the judge as an example."
        )
    if result.counts.picked:
        yield (
            f"The figures leave out {count(result.counts.picked, 'item')} labelled from"
            " the split-votes queue."
        )
    if about.holdout_seen:
        yield (
            "The holdout was added after a run that showed every item. Those items"
            " cannot confirm a prompt that was written since."
        )
    if about.holdout_looks and not about.holdout_worn:
        yield holdout_use(about)
    if about.holdout is None and result.ready and result.kind == "model":
        yield (
            "A prompt that is tuned on these same items cannot be confirmed by them."
            " Before you change it, add 'holdout: 40%'."
        )
    if about.reviewed:
        yield (
            "People have sorted disagreements as:"
            f" {listing(f'{n} {bucket}' for bucket, n in about.reviewed.items())}."
        )


def calls_made(made: Calls) -> str | None:
    spent = (
        "at an unknown price" if made.spent is None else f"for {dollars(made.spent)}"
    )
    new = f"{count(made.live, 'new call')} {spent}" if made.live else "no new calls"
    return (
        f"{count(made.replayed, 'reply', 'replies')} replayed, {new}."
        if made.live or made.replayed
        else None
    )


def calls(report: Report) -> str | None:
    models = listing(
        dict.fromkeys(
            model for result in report.results for model in result.usage.models
        )
    )
    return (
        f"{calls_made(report.calls)} Answered by {models}."
        if models
        else calls_made(report.calls)
    )
