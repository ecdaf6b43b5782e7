"""The one thing to do next about a criterion.

Each rule gives a step or None. The first in `_RULES` to give a step decides.
"""

from collections import Counter
from typing import NamedTuple

from judgecal.analysis.results import Check, Doubt, Humans, Need, Result
from judgecal.core.bars import Certainty
from judgecal.core.grades import JudgeKind
from judgecal.core.numbers import Unit
from judgecal.core.text import count, listing
from judgecal.measures.metric_kinds import Rate
from judgecal.measures.metrics import (
    AGREEMENT,
    COVERAGE,
    KAPPA,
    METRICS,
    ORDER_FLIPS,
    UNSTABLE,
)
from judgecal.measures.probes import PROBES, position
from judgecal.report import cut_lines
from judgecal.report.figures import title_of, unit_of
from judgecal.report.gate_lines import scope_of, subject_of
from judgecal.report.readiness import deciding_check
from judgecal.report.section import Section, failing_criteria

_OPPOSITE_KAPPA = -0.2  # a whole interval below this suggests swapped labels


class NextStep(NamedTuple):
    """What to do. If there is a command for it, the text leads up to that."""

    text: str
    command: str = ""

    def __str__(self) -> str:
        if not self.command:
            return self.text
        return f"{self.text}: {self.command}"


def next_step(section: Section) -> NextStep:
    for rule in _RULES:
        if step := rule(section):
            return step
    return _improve_the_judge(section)


def _wait_for_other_criteria(section: Section) -> NextStep | None:
    if not section.candidate.ready or section.report.ready:
        return None
    failing = listing(failing_criteria(section.report))
    return NextStep(f"Nothing for now. The judge must first become ready on {failing}.")


def _ask_one_model(section: Section) -> NextStep | None:
    if Need.ONE_MODEL not in section.candidate.needs:
        return None
    return NextStep(
        "Ask again, so that one model answers throughout",
        command=f"judgecal run {section.report.spec} --fresh",
    )


def _look_into_drift(section: Section) -> NextStep | None:
    drift = section.candidate.drift
    if not drift or not drift.detected:
        return None
    return NextStep(
        "The same judge now does worse than it did. Read the items that it gets"
        " wrong, and pin or change the model. If you accept the judge as it now is,"
        " run again with --new-baseline."
    )


def _remove_doubts(section: Section) -> NextStep | None:
    result = section.candidate
    if Doubt.SAW_VERDICTS in result.doubts and not _missed_bars(result):
        return NextStep(
            "To confirm it, have people label answers without seeing the judge's"
            " verdict, and use those labels in place of these."
        )
    if result.doubts == [Doubt.PEOPLE] and section.humans:
        return _settle_disputes(section.humans)
    if result.doubts and not _missed_bars(result):
        return NextStep(
            "To confirm it, label new answers at random, and leave the judge as it is",
            command=_labelling_command(section),
        )
    return None


def _put_to_work(section: Section) -> NextStep | None:
    check = deciding_check(section.candidate)
    needs_labels = check is not None and check.metric not in PROBES
    if not section.candidate.ready or needs_labels:
        return None
    command = f"judgecal score {section.report.spec} NEW_ANSWERS.csv"
    return NextStep("Put it to work", command=command)


def _complete_the_verdicts(section: Section) -> NextStep | None:
    if not section.candidate.incomplete:
        return None
    return _fix_missing_verdicts(section.candidate)


def _label_the_minimum(section: Section) -> NextStep | None:
    result = section.candidate
    if Need.LABELS not in result.needs or result.certainty is Certainty.CLEARLY:
        return None
    text = "Label more items"
    if section.has_holdout:
        text += ", so that the holdout has enough"
    return NextStep(text, command=_labelling_command(section))


def _label_what_a_bar_needs(section: Section) -> NextStep | None:
    check = deciding_check(section.candidate)
    if check is None or check.threshold is None or check.metric in PROBES:
        return None
    if check.measured.value is not None:
        return None
    return NextStep(
        f"Label items that let {subject_of(check)} be measured",
        command=_labelling_command(section),
    )


def _move_the_cut(section: Section) -> NextStep | None:
    if section.candidate.ready:
        return None
    if advice := cut_lines.advice_on(section.candidate):
        return NextStep(advice)
    return None


def _check_for_swapped_labels(section: Section) -> NextStep | None:
    if len(section.about.labels) != 2:
        return None
    interval = section.candidate.answered_only.metrics[KAPPA.name].interval
    if interval is None or max(interval) >= _OPPOSITE_KAPPA:
        return None
    return NextStep(
        "The judge mostly says the opposite of people. Check that both mean the"
        " same by each label."
    )


def _confirm_a_cleared_bar(section: Section) -> NextStep | None:
    check = deciding_check(section.candidate)
    if check is None or not check.value_clears:
        return None
    if labels := _labels_to_confirm(section, check):
        return NextStep(
            f"To confirm it, {labels}. Label answers at random until you have that"
            " many",
            command=_labelling_command(section),
        )
    if check.threshold in (0, 1):
        return NextStep(
            "No number of labels can confirm a bar of perfection. Set one that"
            " allows a rare miss."
        )
    improve = _improve_the_judge(section)
    return NextStep(
        "A few hundred more labels would not confirm it, so improve the judge."
        f" {improve.text}",
        command=improve.command,
    )


def _get_people_to_agree(section: Section) -> NextStep | None:
    """No judge can agree well with people who do not agree with each other."""
    if not section.humans or not section.humans.too_low:
        return None
    for name in _missed_bars(section.candidate):
        if name == AGREEMENT.name or unit_of(name) is Unit.COEFFICIENT:
            return _settle_disputes(section.humans)
    return None


def _steady_the_judge(section: Section) -> NextStep | None:
    missed = _missed_bars(section.candidate)
    if missed not in ({UNSTABLE.name}, {COVERAGE.name}):
        return None
    return NextStep(
        "Read the items on which the judge wavers, and make the rubric say what"
        " decides them."
    )


def _counter_a_bias(section: Section) -> NextStep | None:
    missed = _missed_bars(section.candidate)
    if ORDER_FLIPS.name in missed or position.PROBE.name in missed:
        return NextStep(
            "The order of the answers sways this judge. Give it a sharper rubric, or"
            " use a stronger model."
        )
    if missed and missed.issubset(PROBES):
        biases = listing(map(title_of, sorted(missed)))
        return NextStep(
            f"Tell the judge in its prompt not to be swayed ({biases}), or use a"
            " stronger model."
        )
    return None


_RULES = (
    _wait_for_other_criteria,
    _ask_one_model,
    _look_into_drift,
    _remove_doubts,
    _put_to_work,
    _complete_the_verdicts,
    _label_the_minimum,
    _label_what_a_bar_needs,
    _move_the_cut,
    _check_for_swapped_labels,
    _confirm_a_cleared_bar,
    _get_people_to_agree,
    _steady_the_judge,
    _counter_a_bias,
)


def _improve_the_judge(section: Section) -> NextStep:
    result = section.candidate
    if result.disagreements:
        return _read_disagreements(section)
    if result.no_verdict:
        return _fix_missing_verdicts(result)
    if section.has_holdout:
        return NextStep(
            "Its mistakes are all in the holdout, which stays unread. Label more dev"
            " items to find ones like them."
        )
    return NextStep(
        "Make the rubric say more exactly what decides a verdict, and run again."
    )


def _read_disagreements(section: Section) -> NextStep:
    result = section.candidate
    spec = section.report.spec
    which = _disagreements_to_read(result)
    if result.kind is not JudgeKind.MODEL:
        fix = "mend the judge"
    elif not section.has_holdout:
        fix = "add a judge whose prompt says what this one missed"
    else:
        return NextStep(
            f"Read the {which} in the report and put what the judge missed into its"
            " prompt, or try",
            command=f"judgecal improve {spec}",
        )
    return NextStep(
        f"Read the {which}, correct any wrong label, then {fix}. To go through them",
        command=f"judgecal review {spec}",
    )


def _disagreements_to_read(result: Result) -> str:
    for segment in result.segments:
        if segment.worse:
            return f"disagreements where {segment.field} is '{segment.value}'"
    return count(len(result.disagreements), "disagreement")


def _fix_missing_verdicts(result: Result) -> NextStep:
    text = "Mend the cause of the missing verdicts"
    if causes := Counter(entry.reason for entry in result.no_verdict):
        commonest = max(causes, key=causes.__getitem__)
        text += f" ({commonest})"
    return NextStep(f"{text}, and run again.")


def _settle_disputes(humans: Humans) -> NextStep:
    disputed = count(humans.disputed_count, "item")
    return NextStep(
        f"Settle the {disputed} on which people differ, and write what you decide into"
        " the rubric."
    )


def _missed_bars(result: Result) -> set[str]:
    return {check.metric for check in result.gate if not check.met}


def _labelling_command(section: Section) -> str:
    """It asks for a file of answers if the spec has too few unlabelled ones."""
    command = f"judgecal review {section.report.spec}"
    wanted = max((check.more or 0 for check in section.candidate.gate), default=0)
    if section.about.unlabelled <= wanted:
        command += " --from MORE_ANSWERS.csv"
    return command


def _labels_to_confirm(section: Section, check: Check) -> str | None:
    """How many labels would confirm the deciding bar, if every bar is within reach."""
    for_every_bar = _labels_for_every_bar(section.candidate)
    if check.more is None or for_every_bar is None:
        return None
    metric = METRICS.get(check.metric)
    noun = metric.noun if isinstance(metric, Rate) else "item"
    fewest = max(1, check.more)
    more_items = count(fewest, f"more {noun}")

    text = f"label at least {more_items}{scope_of(check)}"
    if section.has_holdout:
        text += " in the holdout"
    if for_every_bar > fewest:
        text += f" ({for_every_bar} more items in all)"
    if check.more_at_this_rate and check.more_at_this_rate > max(for_every_bar, 1):
        text += f", or about {check.more_at_this_rate} if the judge goes on as it has"
    return text


def _labels_for_every_bar(result: Result) -> int | None:
    """The most that any bar needs. None if one of them is out of reach."""
    most = 0
    for check in result.gate:
        if check.certainty is Certainty.CONFIRMED or check.metric in PROBES:
            continue
        if check.more is None:
            return None
        most = max(most, check.more)
    return most
