"""What recorded replies alone say, for a job that may ask nothing."""

from collections.abc import Sequence

from msgspec.structs import replace

from judgecal.core.grades import Grades
from judgecal.core.items import Item
from judgecal.core.judge import Judge
from judgecal.core.labels import Criterion
from judgecal.core.spec import Spec
from judgecal.judges.plan import Plan
from judgecal.llm.replay import Replay


def recorded_grades(
    spec: Spec,
    judge: Judge,
    criterion: Criterion,
    *,
    items: Sequence[Item],
    replay: Replay,
) -> Grades:
    """A judge's grades of those items for which no reply is missing."""
    spec = replace(spec, criteria=(criterion,))
    plan = Plan(spec, [judge], answers=items)
    unrecorded = set()
    for call in plan.calls(replay, spec.trials):
        if not replay.holds(call):
            unrecorded.add(call.question.item)
    if unrecorded:
        items = [item for item in items if item.id not in unrecorded]
        rounds = plan.rounds(replay, spec.trials)
        plan = Plan(spec, [judge], answers=items, rounds=rounds)
    (grades,) = plan.grades(replay)
    return grades


def with_recorded_cuts(spec: Spec, criterion: Criterion, replay: Replay) -> Spec:
    """The spec with the cuts that its candidate has to find, as far as they can be."""
    found = []
    for voter in spec.candidate.members or [spec.candidate]:
        pass_if = voter.facts(criterion).pass_if
        if pass_if is None or pass_if.given:
            continue
        # This imports numpy, which most reviews can do without.
        from judgecal.judges.cut_finding import found_cut

        labelled = spec.graded(voter, criterion)
        grades = recorded_grades(spec, voter, criterion, items=labelled, replay=replay)
        found.append(replace(grades, cut=found_cut(grades, pass_if)))
    return spec.with_cuts_of(found)
