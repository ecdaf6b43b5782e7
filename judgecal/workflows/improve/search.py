"""`judgecal improve`: draft on dev, choose on dev, and look at the holdout once."""

import dataclasses
import re
from collections.abc import Sequence
from difflib import ndiff
from itertools import count as numbers
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from judgecal.analysis.calibration import about
from judgecal.analysis.history import History
from judgecal.analysis.improvement import DraftScore, Improvement
from judgecal.analysis.results import Result
from judgecal.core.calls import Call
from judgecal.core.errors import Mistake
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import Item
from judgecal.core.judge import ModelJudge
from judgecal.core.labels import Criterion
from judgecal.core.paths import shown
from judgecal.core.spec import Spec
from judgecal.core.text import suggest
from judgecal.judges.plan import Plan
from judgecal.llm.caller import Caller
from judgecal.measures.sample import Sample
from judgecal.spec.load import load_spec
from judgecal.workflows.analyse import analyse
from judgecal.workflows.improve import drafting
from judgecal.workflows.improve.amend import as_yaml, entry_of
from judgecal.workflows.job import Job, asking, calls_of, open_calibration


class _Candidate(NamedTuple):
    title: str
    judge: ModelJudge


def _shared(grades: Sequence[Grades]) -> set[Item]:
    """The items that none of these judges is shown as an example."""
    return set(grades[0].items).intersection(*(found.items for found in grades))


def _dev_kappas(spec: Spec, grades: Sequence[Grades]) -> list[float | None]:
    """Abstentions count as wrong here, or the best draft would be one that decides only the easy items."""
    shared, kappas = _shared(grades), []
    for found in grades:
        sample = Sample.of(
            found.criterion, found.items, found.verdicts[PLAIN], spec.unsure
        )
        sample = dataclasses.replace(
            sample, abstained=np.zeros(len(sample), dtype=bool)
        )
        sample = sample.where(
            np.array([item in shared for item in found.items], dtype=bool)
        ).once
        kappas.append(sample.metric(sample.main_kappa, interval=False).value)
    return kappas


def _candidates(
    dev: Spec, judge: ModelJudge, before: Grades, caller: Caller
) -> list[_Candidate]:
    criterion = before.criterion
    rows = [
        (item, item.human(criterion) or "", v)
        for item, v in zip(before.items, before.verdicts[PLAIN], strict=True)
    ]
    misses = [
        drafting.Miss(item, human, verdict)
        for item, human, verdict in rows
        if verdict.label != human
    ]
    if not misses:
        return []
    questions = drafting.ask_for_notes(judge, criterion, misses)
    calls = [
        Call(question, caller.round_for([question], 1), 1) for question in questions
    ]
    caller.fetch(calls)
    scope = f"For {criterion.name}: " if len(dev.criteria) > 1 else ""
    notes = dict.fromkeys(
        "\n".join(
            f"- {scope}{note}" for note in drafting.read_notes(caller.reply(call))
        )
        for call in calls
    )
    found = [
        _Candidate(
            f"notes {number}", replace(judge, notes=f"{judge.notes}\n{text}".strip())
        )
        for number, text in enumerate(filter(None, notes), 1)
    ]
    if examples := drafting.choose_examples(
        misses, [(item, human) for item, human, v in rows if v.label == human]
    ):
        shown_to_it = (*judge.examples, *examples)
        both = [
            _Candidate(f"{title} and examples", replace(draft, examples=shown_to_it))
            for title, draft in found[:1]
        ]
        found += [_Candidate("examples", replace(judge, examples=shown_to_it)), *both]
    return [
        _Candidate(title, replace(draft, name=f"{judge.name} with {title}"))
        for title, draft in found
    ]


def _free_name(spec: Spec, judge: ModelJudge) -> str:
    stem, taken = (
        re.sub(r"_\d+$", "", judge.name),
        {other.name for other in spec.judges},
    )
    return next(name for n in numbers(2) if (name := f"{stem}_{n}") not in taken)


def _entry(
    job: Job, old: ModelJudge, new: ModelJudge
) -> tuple[dict[str, Any], list[str]]:
    """The new judge as it would stand in the spec, and its lines marked against the old one's."""
    before = entry_of(job.project.spec, old.name)
    entry = dict(before)
    entry |= {"notes": f"{new.notes}\n"} if new.notes != old.notes else {}
    entry |= (
        {"examples": [item.id for item in new.examples]}
        if new.examples != old.examples
        else {}
    )
    diff = ndiff(
        as_yaml(old.name, before).splitlines(), as_yaml(new.name, entry).splitlines()
    )
    return entry, [line for line in diff if not line.startswith("?")]


def _improve(
    job: Job,
    spec: Spec,
    judge: ModelJudge,
    criterion: Criterion | None,
    caller: Caller,
    history: History,
) -> Improvement:
    dev = replace(
        spec, items=tuple(item for item in spec.items if not item.holdout), probes={}
    )
    # The round is chosen on all items, so that dev is drafted from the replies that a run reports.
    whole = Plan(spec, [judge])
    whole.calls(caller, spec.trials)
    grades = Plan(dev, [judge], rounds=whole.rounds).grade(caller)
    weakest = min(grades, key=lambda found: _dev_kappas(spec, [found])[0] or 0)
    before = next((found for found in grades if found.criterion is criterion), weakest)
    found = Improvement(
        judge.name,
        before.criterion.name,
        "weighted_kappa" if before.criterion.scale.ordered else "kappa",
    )
    if not (candidates := _candidates(dev, judge, before, caller)):
        return found
    trial = Plan(
        replace(dev, criteria=(before.criterion,)),
        [candidate.judge for candidate in candidates],
    )
    old, *kappas = _dev_kappas(spec, [before, *(trial_grades := trial.grade(caller))])
    best = max(
        range(len(kappas)),
        key=lambda at: -2.0 if kappas[at] is None else kappas[at] or 0.0,
    )
    found.compared_on = len(_shared([before, *trial_grades]))
    found.drafts = [
        DraftScore("as it is", old),
        *(
            DraftScore(c.title, kappa)
            for c, kappa in zip(candidates, kappas, strict=True)
        ),
    ]
    if (kappas[best] or 0) <= (old or 0):
        return found
    new = replace(candidates[best].judge, name=_free_name(spec, judge))
    both = Plan(spec, [judge, new], rounds=whole.rounds).grade(caller)
    results: list[Result] = [
        calibrated.result for calibrated in analyse(job.project, spec, both, history)
    ]
    found.chosen, found.results = candidates[best].title, results
    found.about = about(spec, before.criterion, history)
    found.name, (found.entry, found.diff) = new.name, _entry(job, judge, new)
    return found


def run(job: Job, criterion: str | None) -> Improvement:
    spec, file = load_spec(job.project, job.overrides), shown(job.project.spec)
    judge, by_name = spec.candidate, {known.name: known for known in spec.criteria}
    if not spec.has_holdout:
        raise Mistake(
            f"{file}: there is no holdout, so a better judge could not be told from one"
            " that has only learnt these items. Add the line 'holdout: 40%' to the"
            " spec. It keeps that share of the cases aside as a fair test, and needs"
            " about 50 labelled items or more."
        )
    if not isinstance(judge, ModelJudge):
        raise Mistake(
            f"{file}: '{judge.name}' has no prompt to improve. Choose a judge that asks"
            " a model, with --judge NAME."
        )
    if criterion is not None and criterion not in by_name:
        raise Mistake(
            f"--criterion: there is no criterion called '{criterion}'."
            f" {suggest(criterion, by_name)}"
        )
    if job.overrides.judge:  # the other judges are not run, but their names are taken
        spec = replace(
            spec,
            judges=load_spec(job.project, job.overrides._replace(judge=None)).judges,
        )
    caller, history = open_calibration(job.project, job.options, job.console, spec)
    with asking(caller):
        found = _improve(
            job, spec, judge, by_name.get(criterion or ""), caller, history
        )
    found.calls = calls_of(caller)
    return found
