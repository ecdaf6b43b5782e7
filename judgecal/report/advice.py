"""The verdict, how sure it is, and the one next step, in words for someone who does not program."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from judgecal.analysis.results import About, Check, Doubt, Humans, Need, Report, Result
from judgecal.core.text import count, listing
from judgecal.measures.probes import PROBES
from judgecal.report.figures import COEFFICIENTS, bar, name_of, number, scope, subject

_COUNTED = {
    "fails_caught": ("caught", "failing answer"),
    "passes_kept": ("kept", "passing answer"),
}
_DOUBTS = {
    Doubt.CORRECTED: (
        "it rests on labels that were changed after seeing the judge's verdicts"
    ),
    Doubt.TUNED: (
        "this prompt was written after reports that showed mistakes on these same items"
    ),
    Doubt.WORN: (
        "so many judges have been tested on this holdout that one could pass by luck"
    ),
    Doubt.PEOPLE: (
        "people agree too little with each other for their labels to confirm it"
    ),
    Doubt.DRIFT: (
        "the figures mix earlier items with later ones, on which the judge does worse"
    ),
}


class Section(NamedTuple):
    """Everything about one criterion."""

    about: About
    results: list[Result]
    candidate: Result
    humans: Humans | None


def sections(report: Report) -> Iterator[Section]:
    for about in report.criteria:
        results = [
            result for result in report.results if result.criterion == about.name
        ]
        candidate = next(
            result for result in results if result.judge == report.candidate
        )
        yield Section(
            about,
            results,
            candidate,
            next((h for h in report.humans if h.criterion == about.name), None),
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


def _observed(check: Check) -> str:
    measured = check.measured
    if check.metric in _COUNTED and measured.of:
        verb, noun = _COUNTED[check.metric]
        hits = "all" if measured.hits == measured.of > 1 else f"{measured.hits:,} of"
        text = f"the judge {verb} {hits} {count(measured.of, noun)}"
    elif check.metric in ("unstable", "order_flips") and measured.of:
        change = "between trials" if check.metric == "unstable" else "with the order"
        text = (
            f"the verdict changed {change}, or was missing, on {measured.hits:,} of"
            f" {count(measured.of, 'item')}"
        )
    else:
        text = f"{name_of(check.metric)} is {number(check.metric, measured.value or 0)}"
    text = f"{scope(check).strip()}, {text}" if check.only else text
    text = f"with copies counted once, {text}" if check.copies_once else text
    return text[0].upper() + text[1:]


def _could_be(check: Check, *, worse: bool) -> str:
    assert check.measured.interval
    low = worse == check.at_least
    end = number(check.metric, round(check.measured.interval[0 if low else 1], 2))
    kind = "value" if check.metric in COEFFICIENTS else "rate"
    return f"the true {kind} could be as {'low' if low else 'high'} as {end}"


def _value_clears(check: Check) -> bool:
    value, threshold = check.measured.value, check.threshold
    if value is None or threshold is None:
        return False
    return value >= threshold if check.at_least else value <= threshold


def _deciding(result: Result) -> Check | None:
    """The bar that says most about the outcome; catching fails comes first, since it protects users."""
    order = {"clearly": 0, "uncertain": 1, "provisional": 2}
    return min(
        (check for check in result.gate if check.certainty in order),
        key=lambda check: (
            order[check.certainty],
            _value_clears(check),
            check.metric != "fails_caught",
        ),
        default=None,
    )


def _drift_line(result: Result) -> str:
    if result.drift and result.drift.detected:
        return (
            f"Drift detected since {result.drift.since[:10]}: the judge does worse than"
            " at its baseline."
        )
    if any(check.sets_baseline for check in result.gate):
        return (
            "This result sets the baseline; drift is tested once there are new"
            " verdicts."
        )
    return ""


def how_sure(result: Result) -> str:
    """Drift stands here whether or not the gate has a bar on it."""
    return " ".join(filter(None, (_why(result), _drift_line(result))))


def _why(result: Result) -> str:
    check = _deciding(result)
    doubts = listing(_DOUBTS[doubt] for doubt in result.doubts)
    if (
        doubts
        and (result.ready or result.needs == [Need.FAIR_TEST])
        and all(c.met for c in result.gate)
    ):
        return f"The figures clear every bar, but that confirms nothing yet: {doubts}."
    if result.n and not result.answered_only.n and result.counts.no_verdict:
        return (
            "The judge gave no verdict that could be read as one of the labels, and"
            " that counts as wrong."
        )
    if result.incomplete:
        return (
            "Replies without a verdict count as wrong. Had they been right, the judge"
            " would be ready."
        )
    if result.unmet and (check is None or check.certainty != "clearly"):
        return f"Whatever the gate says, READY needs {listing(result.unmet)}."
    if all(check.sets_baseline for check in result.gate):
        return (
            "None of the gate's bars can be measured yet, so only the minimums were"
            " checked."
        )
    if check is None:
        return (
            "Every bar is cleared, even allowing for luck in which items were labelled."
        )
    if check.threshold is None:
        if check.metric == "drift":
            return "The gate allows no drift."
        return (
            f"The gate allows no {name_of(check.metric)} bias, and"
            f" {check.measured.why or 'it was detected'}."
        )
    if check.measured.value is None:
        return f"There is no figure for {subject(check)}: {check.measured.why}."
    if _value_clears(check):
        return f"{_observed(check)}, but {_could_be(check, worse=True)}."
    missed = f"{_observed(check)}, and the gate asks for {bar(check)}."
    if check.certainty == "clearly":
        return f"{missed} That gap is too wide to be bad luck."
    return f"{missed} That could be bad luck: {_could_be(check, worse=False)}."


def _label_more(result: Result, check: Check, in_holdout: bool) -> str | None:
    """How many labels would confirm every bar, if that is within reach."""
    needs = [
        other.more
        for other in result.gate
        if other.certainty != "confirmed" and other.metric not in PROBES
    ]
    if check.more is None or None in needs:
        return None
    noun = _COUNTED[check.metric][1] if check.metric in _COUNTED else "item"
    text = f"label at least {count(max(1, check.more), f'more {noun}')}{scope(check)}"
    text += " in the holdout" * in_holdout
    if (total := max(filter(None, needs), default=0)) > max(1, check.more):
        text += f" ({total} more items in all)"
    if check.more_at_this_rate and check.more_at_this_rate > max(total, 1):
        text += f", or about {check.more_at_this_rate} if the judge goes on as it has"
    return text


def _mend_missing(result: Result) -> str:
    causes = Counter(entry.reason for entry in result.no_verdict).most_common(1)
    return (
        "Mend the cause of the missing"
        f" verdicts{f' ({causes[0][0]})' if causes else ''}, and run again."
    )


def _improve(report: Report, section: Section) -> str:
    result = section.candidate
    if not result.disagreements:
        if result.no_verdict:
            return _mend_missing(result)
        if section.about.holdout is None:
            return (
                "Make the rubric say more exactly what decides a verdict, and run"
                " again."
            )
        return (
            "Its mistakes are all in the holdout, which stays unread. Label more dev"
            " items to find ones like them."
        )
    read = f"Read the {count(len(result.disagreements), 'disagreement')}"
    if worse := next((segment for segment in result.segments if segment.worse), None):
        read = f"Read the disagreements where {worse.field} is '{worse.value}'"
    if result.kind == "model" and section.about.holdout is not None:
        return (
            f"{read} in the report and put what the judge missed into its prompt, or"
            f" try: judgecal improve {report.spec}"
        )
    mend = (
        "add a judge whose prompt says what this one missed"
        if result.kind == "model"
        else "mend the judge"
    )
    return (
        f"{read}, correct any wrong label, then {mend}. To go through them: judgecal"
        f" review {report.spec}"
    )


def _settle(humans: Humans) -> str:
    disputed = count(humans.disputed_count, "item")
    return (
        f"Settle the {disputed} on which people differ, and write what you decide into"
        " the rubric."
    )


def next_step(report: Report, section: Section) -> str:
    """The one thing to do now. A command, if there is one, comes last."""
    result, held = section.candidate, section.about.holdout is not None
    wanted = max((check.more or 0 for check in result.gate), default=0)
    review = f"judgecal review {report.spec}" + " --from MORE_ANSWERS.csv" * (
        section.about.unlabelled <= wanted
    )
    check, missed = (
        _deciding(result),
        {check.metric for check in result.gate if not check.met},
    )
    if result.ready and not report.ready:
        failing = [
            other.criterion
            for other in report.results
            if other.judge == result.judge and not other.ready
        ]
        return (
            f"Nothing for now. The judge must first become ready on {listing(failing)}."
        )
    if Need.ONE_MODEL in result.needs:
        return (
            "Ask again, so that one model answers throughout: judgecal run"
            f" {report.spec} --fresh"
        )
    if result.drift and result.drift.detected:
        return (
            "The same judge now does worse than it did. Read the items that it gets"
            " wrong, and pin or change the model. If you accept the judge as it now is,"
            " run again with --new-baseline."
        )
    if result.doubts == [Doubt.PEOPLE] and section.humans:
        return _settle(section.humans)
    if result.doubts and not missed:
        return (
            "To confirm it, label new answers at random, and leave the judge as it is:"
            f" {review}"
        )
    if result.ready and (check is None or check.metric in PROBES):
        return f"Put it to work: judgecal score {report.spec} NEW_ANSWERS.csv"
    if result.incomplete:
        return _mend_missing(result)
    if Need.LABELS in result.needs and result.certainty != "clearly":
        return f"Label more items{', so that the holdout has enough' * held}: {review}"
    if (
        check
        and check.measured.value is None
        and check.threshold is not None
        and check.metric not in PROBES
    ):
        return f"Label items that let {subject(check)} be measured: {review}"
    if (
        len(section.about.labels) == 2
        and (result.answered_only.metrics["kappa"].interval or (0, 0))[1] < -0.2
    ):
        return (
            "The judge mostly says the opposite of people. Check that both mean the"
            " same by each label."
        )
    more = _label_more(result, check, held) if check else None
    if check and _value_clears(check):
        if more:
            return (
                f"To confirm it, {more}. Label answers at random until you have that"
                f" many: {review}"
            )
        if check.threshold in (0, 1):
            return (
                "No number of labels can confirm a bar of perfection. Set one that"
                " allows a rare miss."
            )
        return (
            "A few hundred more labels would not confirm it, so improve the judge."
            f" {_improve(report, section)}"
        )
    if (
        section.humans
        and section.humans.too_low
        and missed & {*COEFFICIENTS, "agreement"}
    ):
        return _settle(section.humans)
    if missed in ({"unstable"}, {"coverage"}):
        return (
            "Read the items on which the judge wavers, and make the rubric say what"
            " decides them."
        )
    if missed & {"order_flips", "position"}:
        return (
            "The order of the answers sways this judge. Give it a sharper rubric, or"
            " use a stronger model."
        )
    if missed and missed <= set(PROBES):
        biases = listing(map(name_of, sorted(missed)))
        return (
            f"Tell the judge in its prompt not to be swayed ({biases}), or use a"
            " stronger model."
        )
    return _improve(report, section)
