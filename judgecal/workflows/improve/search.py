"""The search for a better judge: draft on dev, choose on dev, test on the holdout."""

import dataclasses
import re
from collections.abc import Sequence
from difflib import ndiff
from typing import Any

import numpy as np
from msgspec.structs import replace

from judgecal.analysis.improvement import DraftScore, Improvement
from judgecal.core.errors import Mistake, Place
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import Item
from judgecal.core.paths import display_path
from judgecal.core.spec import Spec
from judgecal.core.text import suggest
from judgecal.judges.model_judge import ModelJudge
from judgecal.judges.plan import Plan
from judgecal.measures.metrics import main_kappa
from judgecal.measures.sample import Sample, flags
from judgecal.spec.load import load_spec
from judgecal.workflows.analyse import analyse, describe, read_history
from judgecal.workflows.improve.amend import as_yaml, entry_of
from judgecal.workflows.improve.draft_judges import DraftJudge, make_drafts
from judgecal.workflows.job import Job, asking, calls_of, grade_every_trial


def _shared_items(grades: Sequence[Grades]) -> set[Item]:
    """The items that none of these judges is shown as an example."""
    return set.intersection(*(set(graded.items) for graded in grades))


def _sample_of(grades: Grades, among: set[Item]) -> Sample:
    """Some of a judge's items, without N/A and with each answer once.

    Abstentions count as wrong, or the best draft would decide only the easy items.
    """
    grades = grades.applicable()
    verdicts = grades.verdicts[PLAIN]
    sample = Sample.of(grades.criterion, grades.items, verdicts, unsure=False)
    sample = dataclasses.replace(sample, abstained=np.zeros(len(sample), dtype=bool))
    return sample.where(flags([item in among for item in grades.items])).once


def _kappa(grades: Grades, among: set[Item]) -> float | None:
    sample = _sample_of(grades, among)
    return (
        main_kappa(grades.criterion.scale)
        .measure(sample.at_worst, interval=False)
        .value
    )


def _to_work_on(grades: Sequence[Grades], criterion: str | None) -> Grades:
    """The grades on the criterion that was named, or else on the weakest."""
    for graded in grades:
        if graded.criterion.name == criterion:
            return graded
    return min(grades, key=lambda graded: _kappa(graded, set(graded.items)) or 0)


def _free_name(spec: Spec, judge: ModelJudge) -> str:
    stem = re.sub(r"_\d+$", "", judge.name)
    taken = {other.name for other in spec.judges}
    number = 2
    while f"{stem}_{number}" in taken:
        number += 1
    return f"{stem}_{number}"


def _new_entry(
    entry: dict[str, Any], *, old: ModelJudge, new: ModelJudge
) -> dict[str, Any]:
    """The new judge as it would stand in the spec, given the old one's entry."""
    entry = dict(entry)
    if new.instructions.notes != old.instructions.notes:
        entry["notes"] = f"{new.instructions.notes}\n"
    if new.instructions.examples != old.instructions.examples:
        entry["examples"] = [item.id for item in new.instructions.examples]
    return entry


def _diff(before: str, after: str) -> list[str]:
    lines = ndiff(before.splitlines(), after.splitlines())
    return [line for line in lines if not line.startswith("?")]  # ndiff's pointers


class _Search:
    """One attempt to improve one judge."""

    def __init__(self, job: Job, spec: Spec, judge: ModelJudge) -> None:
        self._project = job.project
        self._spec = spec
        self._judge = judge
        dev_items = tuple(item for item in spec.items if not item.holdout)
        self._dev = replace(spec, items=dev_items, probes={})
        self._history = read_history(job.project)
        self.caller = job.calibration_caller(spec, self._history)

    def _grade(self, plan: Plan) -> list[Grades]:
        return grade_every_trial(plan, self.caller, self._spec.trials)

    def run(self, criterion: str | None) -> Improvement:
        judge = self._judge
        # The round is chosen on all items, so that drafts learn from the replies
        # that a run reports.
        rounds = Plan(self._spec, [judge]).rounds(self.caller.replay, self._spec.trials)
        on_dev = self._grade(Plan(self._dev, [judge], rounds=rounds))
        before = _to_work_on(on_dev, criterion)

        improvement = Improvement(
            judge=judge.name,
            criterion=before.criterion.name,
            kappa=main_kappa(before.criterion.scale).name,
        )
        drafts = make_drafts(judge, before, self.caller)
        if not drafts:
            return improvement
        best = self._compare_on_dev(before, drafts, improvement)
        if best is None:
            return improvement

        new = replace(best.judge, name=_free_name(self._spec, judge))
        both = self._grade(Plan(self._spec, [judge, new], rounds=rounds))
        calibrated = analyse(self._project, self._spec, both, self._history)
        improvement.chosen = best.title
        improvement.results = [entry.result for entry in calibrated]
        improvement.about = describe(self._spec, before.criterion, self._history)
        self._add_entry(new, improvement)
        return improvement

    def _compare_on_dev(
        self, before: Grades, drafts: Sequence[DraftJudge], improvement: Improvement
    ) -> DraftJudge | None:
        """Note each draft's kappa, and return the best if it beats the judge."""
        dev = replace(self._dev, criteria=(before.criterion,))
        grades = self._grade(Plan(dev, [draft.judge for draft in drafts]))
        shared = _shared_items([before, *grades])
        improvement.compared_on = len(_sample_of(before, shared))
        to_beat = _kappa(before, shared)
        improvement.drafts.append(DraftScore("as it is", to_beat))
        best = None
        for draft, graded in zip(drafts, grades, strict=True):
            kappa = _kappa(graded, shared)
            improvement.drafts.append(DraftScore(draft.title, kappa))
            if kappa is not None and kappa > (to_beat or 0):
                best = draft
                to_beat = kappa
        return best

    def _add_entry(self, new: ModelJudge, improvement: Improvement) -> None:
        old = self._judge
        old_entry = entry_of(self._project.spec, old.name)
        improvement.name = new.name
        improvement.entry = _new_entry(old_entry, old=old, new=new)
        improvement.diff = _diff(
            as_yaml(old.name, old_entry), as_yaml(new.name, improvement.entry)
        )


def _judge_to_improve(spec: Spec, file: Place) -> ModelJudge:
    if not spec.has_holdout:
        raise Mistake.at(
            file,
            "there is no holdout, so a better judge could not be told from one that has"
            " only learnt these items. Add the line 'holdout: 40%' to the spec. It"
            " keeps that share of the cases aside as a fair test, and needs about 50"
            " labelled items or more.",
        )
    if not isinstance(spec.candidate, ModelJudge):
        raise Mistake.at(
            file,
            f"'{spec.candidate.name}' has no prompt to improve. Choose a judge that"
            " asks a model, with --judge NAME.",
        )
    return spec.candidate


def improve(job: Job, criterion: str | None) -> Improvement:
    """Look for a better version of the candidate, by default where it is weakest."""
    spec = load_spec(job.project, job.overrides)
    judge = _judge_to_improve(spec, Place(display_path(job.project.spec)))
    names = [known.name for known in spec.criteria]
    if criterion is not None and criterion not in names:
        problem = f"there is no criterion called '{criterion}'."
        raise Mistake(f"--criterion: {problem} {suggest(criterion, names)}")
    if job.overrides.judge:  # the other judges are not run, but their names are taken
        whole = load_spec(job.project, job.overrides._replace(judge=None))
        spec = replace(spec, judges=whole.judges)

    search = _Search(job, spec, judge)
    with asking(search.caller):
        improvement = search.run(criterion)
    improvement.calls = calls_of(search.caller)
    return improvement
