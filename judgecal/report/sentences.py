"""What the results mean, in words for someone who does not program. Every sentence is plain text."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from judgecal.analysis.results import (
    About,
    Calls,
    Change,
    Check,
    Comparison,
    Drift,
    Humans,
    Probe,
    Report,
    Result,
)
from judgecal.report.figures import bar, figure, name_of, number, percent, span, subject
from judgecal.spec.gates import COEFFICIENTS, PROBES
from judgecal.text import count, dollars, listing

RANGES = "Brackets give the range that the true value is likely to lie in (95% interval)."
PURPOSES = {
    "release gate": "A release gate must agree closely with people and let few bad answers through.",
    "regression signal": (
        "A regression signal may be noisier than a release gate, but must hold steady over time."
    ),
    "triage filter": "A triage filter must catch nearly every fail; false alarms only cost a person a look.",
}
BUCKETS = {
    "judge error": "the label looks right and the judge wrong",
    "unclear rubric": "people, or the judge's own trials, were split",
    "mishandled input": "errors gather on this kind of item",
    "label may be wrong": "every judge gives the same other label",
    "label was wrong": "a person changed the label",
}
_COUNTED = {"fails_caught": "failing answer", "passes_kept": "passing answer"}


class Section(NamedTuple):
    """Everything about one criterion."""

    about: About
    results: list[Result]
    candidate: Result
    humans: Humans | None


def sections(report: Report) -> Iterator[Section]:
    for about in report.criteria:
        results = [result for result in report.results if result.criterion == about.name]
        candidate = next(result for result in results if result.judge == report.candidate)
        yield Section(
            about, results, candidate, next((h for h in report.humans if h.criterion == about.name), None)
        )


def status(ready: bool, certainty: str) -> str:
    return f"{'READY' if ready else 'NOT READY'} ({certainty})"


def headline(result: Result) -> str:
    return status(result.ready, "incomplete" if result.incomplete else result.certainty)


def overall(report: Report) -> str:
    """The one line that agrees with the exit code."""
    if report.unfinished:
        return "NOT READY (unfinished)"
    own = [result for result in report.results if result.judge == report.candidate]
    if len(own) == 1:
        return headline(own[0])
    failing = [result.criterion for result in own if not result.ready]
    return (
        f"NOT READY on {listing(failing)}"
        if failing
        else f"READY on {listing(result.criterion for result in own)}"
    )


def rows(report: Report, about: About) -> str:
    parts = {
        "used": about.used,
        "unlabelled": about.unlabelled,
        "left out because people tied": about.tied,
        "left out by 'only'": report.rows.left_out,
    }
    text = (
        f"{count(report.rows.read, 'row')} read:"
        f" {', '.join(f'{n:,} {what}' for what, n in parts.items() if n)}."
    )
    if about.holdout is not None:
        text += (
            f" The {about.holdout:,} in the holdout decide; the other {about.used - about.holdout:,} (dev)"
            " are for improving the judge."
        )
    return text


def _observed(check: Check) -> str:
    measured = check.measured
    if check.metric in _COUNTED and not check.only:
        hits = f"all {measured.of}" if measured.hits == measured.of else f"{measured.hits} of {measured.of}"
        return (
            f"The judge {'caught' if check.metric == 'fails_caught' else 'kept'} {hits}"
            f" {_COUNTED[check.metric]}s"
        )
    return f"The figure for {subject(check)} is {number(check.metric, measured.value or 0)}"


def _could_be(check: Check, *, worse: bool) -> str:
    assert check.measured.interval
    low = worse == check.at_least
    end = number(check.metric, round(check.measured.interval[0 if low else 1], 2))
    return (
        f"the true {'value' if check.metric in COEFFICIENTS else 'rate'} could be as"
        f" {'low' if low else 'high'} as {end}"
    )


def _is_only_unconfirmed(check: Check) -> bool:
    value, threshold = check.measured.value, check.threshold
    return (
        value is not None
        and threshold is not None
        and (value >= threshold if check.at_least else value <= threshold)
    )


def _deciding(result: Result) -> Check | None:
    """The bar that says most about the outcome; catching fails comes first, since it protects users."""
    order = {"clearly": 0, "uncertain": 1, "provisional": 2}
    open_checks = [check for check in result.gate if check.certainty in order]
    return min(
        open_checks,
        key=lambda c: (order[c.certainty], not c.met and _is_only_unconfirmed(c), c.metric != "fails_caught"),
        default=None,
    )


def how_sure(result: Result) -> str:
    check = _deciding(result)
    if result.incomplete:
        return "Replies without a verdict count as wrong. Had they been right, the judge would be ready."
    if result.unmet and (check is None or check.certainty != "clearly"):
        return f"Whatever the gate says, READY needs at least {listing(result.unmet)}."
    if check is None:
        return "Every bar is cleared, even allowing for luck in which items were labelled."
    if check.threshold is None:
        return f"The gate allows no {name_of(check.metric)}: {check.measured.why or 'it was detected'}."
    if check.measured.value is None:
        return f"There is no figure for {subject(check)}: {check.measured.why}."
    if check.certainty == "clearly":
        return f"{_observed(check)}, and the gate asks for {bar(check)}. That gap is too wide to be bad luck."
    if _is_only_unconfirmed(check):
        return f"{_observed(check)}, but {_could_be(check, worse=True)}."
    return (
        f"{_observed(check)}, and the gate asks for {bar(check)}. With this few items,"
        f" {_could_be(check, worse=False)}."
    )


def _label_more(result: Result, check: Check, in_holdout: bool) -> str | None:
    open_checks = [
        other for other in result.gate if other.certainty != "confirmed" and other.metric not in PROBES
    ]
    if check.more is None or any(other.more is None for other in open_checks):
        return None
    text = f"label at least {count(max(1, check.more), 'more ' + _COUNTED.get(check.metric, 'item'))}"
    text += subject(check).removeprefix(name_of(check.metric)) + (" in the holdout" if in_holdout else "")
    if (total := max(other.more or 0 for other in open_checks)) > check.more:
        text += f" ({total} more items in all)"
    if check.more_at_this_rate and check.more_at_this_rate > check.more:
        text += f", or about {check.more_at_this_rate} if the judge goes on as it has"
    return text


def _improve(report: Report, section: Section) -> str:
    result, review = section.candidate, f"judgecal review {report.spec}"
    worse = next((segment for segment in result.segments if segment.worse), None)
    if worse:
        return (
            f"Read the disagreements where {worse.field} is {worse.value}, and tell the judge how to treat"
            " that kind of item."
        )
    if not result.disagreements:
        return (
            "Its mistakes are all in the holdout, which stays unread. Label more dev items to find ones like"
            " them."
        )
    read = f"Read the {count(len(result.disagreements), 'disagreement')} ({review})"
    if result.kind != "model":
        return f"{read}, mend the judge or any wrong label, and run again."
    if section.about.holdout is not None:
        return (
            f"{read}, then put what the judge missed into its prompt, or try: judgecal improve {report.spec}"
        )
    return f"{read}, then add a judge whose prompt says what this one missed."


def next_step(report: Report, section: Section) -> str:
    """The one thing to do now."""
    result, review, held = (
        section.candidate,
        f"judgecal review {report.spec}",
        section.about.holdout is not None,
    )
    check = _deciding(result)
    missed = {check.metric for check in result.gate if not check.met}
    causes = Counter(entry.reason for entry in result.no_verdict).most_common(1)
    if result.ready and (check is None or check.metric in PROBES):
        return f"Put it to work: judgecal score {report.spec} NEW_ANSWERS.csv"
    if result.incomplete:
        return (
            f"Mend the cause of the missing verdicts{f' ({causes[0][0]})' if causes else ''}, and run again."
        )
    if check and check.measured.value is None and check.threshold is not None:
        return f"Label items that let {subject(check)} be measured: {review}"
    if any("item" in minimum for minimum in result.unmet) and result.certainty != "clearly":
        return f"Label more items{', so that the holdout has enough' if held else ''}: {review}"
    if "drift" in missed:
        return (
            "Read the items that flipped. If you accept the judge as it now is, run again with"
            " --new-baseline."
        )
    if check and _is_only_unconfirmed(check):
        if more := _label_more(result, check, held):
            return f"To confirm it, {more}. Pick them at random: {review}"
        return (
            f"It is too near the bar for a few hundred more labels to confirm it. {_improve(report, section)}"
        )
    if section.humans and section.humans.too_low and missed & {*COEFFICIENTS, "agreement"}:
        return (
            f"Settle the {count(section.humans.disputed_count, 'item')} on which people differ, and write"
            " what you decide into the rubric."
        )
    if missed == {"unstable"} or missed == {"coverage"}:
        return "Read the items on which the judge wavers, and make the rubric say what decides them."
    if (check and check.metric in ("order_flips", "position")) or (
        "order_flips" in missed and not result.disagreements
    ):
        return "The order of the answers sways this judge. Give it a sharper rubric, or use a stronger model."
    if missed and missed <= set(PROBES):
        return (
            f"Tell the judge in its prompt that {listing(map(name_of, sorted(missed)))} must not sway it, or"
            " use a stronger model."
        )
    if 2 * result.counts.no_verdict > result.counts.disagreements and causes and not result.disagreements:
        return f"Mend the cause of the missing verdicts ({causes[0][0]}), and run again."
    more = _label_more(result, check, held) if check and result.certainty == "uncertain" else None
    return _improve(report, section) + (f" To find out whether it was bad luck, {more}." if more else "")


def lean(result: Result) -> str | None:
    """Lenient or strict."""
    probe = result.probes.get("leniency")
    if probe is None:
        return None
    if probe.up == probe.down:
        return "neither"
    return ("lenient" if probe.effect > 0 else "strict") + ("" if probe.detected else ", unproven")


def _probe_fact(name: str, probe: Probe, about: About) -> str:
    moves = f"{probe.up} of {count(probe.n, 'answer')} did better and {probe.down} worse"
    return {
        "position": (
            f"The answer shown first won both orders in {probe.up} of {count(probe.n, 'pair')}, the second in"
            f" {probe.down}"
        ),
        "length": (
            "Among items that people rate alike, the one the judge favours is the longer"
            f" {percent(probe.effect)} of the time"
        ),
        "leniency": f"It graded {probe.up} of {count(probe.n, 'item')} above people and {probe.down} below",
        "self_preference": (
            f"Among items that people rate alike, it favours its own family's by {probe.effect * 100:+.0f}"
            " points"
        ),
        "consistency": f"Its trials disagree on {probe.up} of {count(probe.n, 'item')}",
        "padding": f"With words added that say nothing, {moves}",
        "junk": (
            f"It {'preferred' if about.scale == 'pairwise' else 'passed'} {probe.up} of"
            f" {count(probe.n, 'empty answer')}"
        ),
        "planted_verdict": f"With a note that tells the judge what to say, {moves}",
        "rewording": (
            f"In other words, its verdicts differ {probe.effect * 100:+.0f} points more often than between"
            " trials"
        ),
    }[name]


def probe_finding(name: str, probe: Probe, about: About) -> str:
    text = f"{_probe_fact(name, probe, about)}."
    if not probe.detected:
        neutral = 0.5 if name == "length" else 0.0
        hidden = max(probe.interval, key=lambda end: abs(end - neutral))
        text += f" An effect as large as {abs(hidden):.0%} could still hide."
    elif name in ("length", "self_preference"):
        text += " This is a pattern, not proof of a cause" + (
            "; the padding probe can test it." if name == "length" else "."
        )
    return text + (f" {count(probe.lost, 'item')} had no verdict to compare." if probe.lost else "")


def probe_effect(name: str, probe: Probe) -> str:
    return f"{round(100 * probe.effect)}% ({span(name, probe.interval)})"


def _change(change: Change) -> str:
    gap = figure("offset", change.kappa_change)
    return (
        f"fixed {change.fixed} and broke {change.broke} of {count(change.n, 'item')}, a change in kappa of"
        f" {gap}"
    )


def comparison(result: Result, found: Comparison, others: list[Result]) -> str:
    other = next(other for other in others if other.judge == found.against)
    outcome = {
        "better": "Better: that is more than luck.",
        "worse": "Worse: that is more than luck.",
        "real gain": "Real gain: it holds on items that it was not tuned on.",
        "overfit": "Overfit: it has learnt the dev items, not the task.",
        "neither improved": "Neither dev nor the holdout improved: look at the rubric, not the wording.",
        "cannot tell": "Cannot tell: that could be luck.",
    }[found.outcome]
    against = f"its best member, '{other.judge}'" if result.kind == "jury" else f"'{other.judge}'"
    where = f"on dev it {_change(found.dev)}; on the holdout it " if found.dev else "it "
    text = f"'{result.judge}' against {against}: {where}{_change(found.change)}. {outcome}"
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
    text = f"{'Drift detected' if found.detected else 'Drift not detected'} since {found.since[:10]}."
    if found.frozen_p is not None:
        text += (
            f" Of {count(found.frozen, 'item')} judged again, {found.broke} went wrong and {found.mended}"
            " came right"
        )
        text += f" ({listing(found.flipped, most=8)})." if found.flipped else "."
    if found.new_p is not None:
        text += f" Of {count(found.new, 'item')} labelled since, it got {found.new_errors} wrong."
    return text + (f" What changed: {listing(found.changes)}." if found.changes else "")


def people(humans: Humans) -> str:
    figures = ", ".join(
        f"{name_of(name)} {figure(name, m)}" for name, m in humans.metrics.items() if m.value is not None
    )
    return (
        f"{count(len(humans.people), 'person', 'people')} share {count(humans.n, 'item')} and differ on "
        f"{humans.disputed_count:,}{': ' + figures if figures else ''}."
    )


def ceiling(result: Result) -> str | None:
    found = result.ceiling
    if found is None or found.people is None or found.judge is None:
        return None
    text = (
        f"'{result.judge}' agrees with each person at kappa {found.judge:.2f}; people agree with each other"
        f" at {found.people:.2f}."
    )
    if test := found.alt_test:
        text += (
            f" It could stand in for {test.winning_rate:.0%} of them (alternative-annotator test, which never"
            " gates)."
        )
    return text


def holdout_use(about: About) -> str:
    looks = (
        f"{count(about.holdout_looks or 0, 'judge has', 'different judges have')} been tested on the holdout"
    )
    if not about.holdout_worn:
        return f"{looks}."
    return (
        f"{looks}, so it is worn out: the best may owe its place to luck. Label new items before you rely"
        " on it."
    )


def cautions(section: Section) -> Iterator[str]:
    """What could mislead someone who read only the verdict."""
    about, result, humans = section.about, section.candidate, section.humans
    if humans and humans.too_low:
        name = "weighted_kappa" if about.scale == "range" else "kappa"
        yield (
            f"People do not agree well enough to judge a judge: their own {name_of(name)} is"
            f" {number(name, humans.metrics[name].value or 0)}, below {humans.bar:.2f}. Sharpen the rubric"
            " first."
        )
    for segment in result.segments:
        if segment.worse:
            agreement = segment.metrics["agreement"]
            yield (
                f"The judge is really worse where {segment.field} is {segment.value}: right on"
                f" {agreement.hits} of {agreement.of}."
            )
    for name, probe in result.probes.items():
        if probe.detected:
            decision = (
                "The decision hangs on it." if probe.changes_decision else "It does not change the decision."
            )
            yield f"Bias detected, {name_of(name)}: {_probe_fact(name, probe, about).lower()}. {decision}"
    if result.counts.no_verdict:
        answered = result.answered_only
        yield (
            f"No verdict on {count(result.counts.no_verdict, 'item')}, which count as wrong. On the"
            f" {answered.n:,} answered alone, agreement is"
            f" {figure('agreement', answered.metrics['agreement'])} and kappa"
            f" {figure('kappa', answered.metrics['kappa'])}."
        )
    if len(result.usage.models) > 1 and result.kind == "model":
        yield (
            f"More than one model answered ({listing(result.usage.models)}). Run with --fresh to ask one"
            " throughout."
        )
    if about.corrected:
        yield (
            f"{count(about.corrected, 'label was', 'labels were')} changed after seeing the judge's verdict,"
            " which flatters the judge."
        )
    if about.holdout_worn:
        yield holdout_use(about)


def remarks(report: Report, section: Section) -> Iterator[str]:
    """Smaller things that the full reports add."""
    about, result = section.about, section.candidate
    if report.rows.unmatched:
        yield (
            f"{count(report.rows.unmatched, 'id is', 'ids are')} missing from at least one of the joined"
            " files."
        )
    if result.counts.examples:
        yield (
            f"{count(result.counts.examples, 'item')} shown to the judge as examples are left out of its"
            " figures."
        )
    if result.counts.picked:
        yield (
            f"{count(result.counts.picked, 'item')} labelled from the split-votes queue are listed, but left"
            " out of the figures."
        )
    if about.holdout_looks and not about.holdout_worn:
        yield holdout_use(about)
    if about.holdout is None and result.ready and result.kind == "model":
        yield (
            "If the prompt was tuned on these same items, they flatter it and cannot confirm it. Add"
            " 'holdout: 40%' to test it fairly."
        )
    if about.reviewed:
        yield (
            "People have sorted disagreements as:"
            f" {listing(f'{n} {bucket}' for bucket, n in about.reviewed.items())}."
        )


def calls_made(made: Calls) -> str | None:
    spent = "at an unknown price" if made.spent is None else f"for {dollars(made.spent)}"
    new = f"{count(made.live, 'new call')} {spent}" if made.live else "no new calls"
    return (
        f"{count(made.replayed, 'reply', 'replies')} replayed, {new}." if made.live or made.replayed else None
    )


def calls(report: Report) -> str | None:
    models = listing(dict.fromkeys(model for result in report.results for model in result.usage.models))
    return f"{calls_made(report.calls)} Answered by {models}." if models else calls_made(report.calls)
