"""From a spec to every judge's verdicts."""

from collections.abc import Mapping, Sequence

from judgecal.core import verdicts
from judgecal.core.calls import Call, Question
from judgecal.core.errors import Problems
from judgecal.core.grades import Grades
from judgecal.core.items import Item
from judgecal.core.judge import ColumnJudge, Judge, Jury, ModelJudge, voters
from judgecal.core.labels import Criterion
from judgecal.core.spec import Spec
from judgecal.judges.column_judge import from_columns
from judgecal.judges.jury import from_jury
from judgecal.judges.model_task import Task
from judgecal.llm.caller import Caller


class Plan:
    """Everything to ask, with every prompt made and checked before any call.

    With `answers`, these are graded in place of the labelled items, and there are no probes.
    """

    def __init__(
        self,
        spec: Spec,
        judges: Sequence[Judge],
        answers: Sequence[Item] | None = None,
        rounds: Mapping[ModelJudge, int] | None = None,
    ) -> None:
        problems, self._spec, self._judges = Problems(), spec, judges
        self.rounds = dict(rounds or {})
        self._items = {
            (judge, criterion): spec.graded(judge, criterion)
            if answers is None
            else answers
            for judge in dict.fromkeys(
                [*(voter for judge in judges for voter in voters(judge)), *judges]
            )
            for criterion in spec.criteria
        }
        self.tasks = {
            (judge, criterion): Task(
                spec, judge, criterion, items, answers is None, problems
            )
            for (judge, criterion), items in self._items.items()
            if isinstance(judge, ModelJudge)
        }
        problems.stop_if_any()

    def calls(self, caller: Caller, trials: int) -> list[Call]:
        """The first `trials` trials of every question."""
        for judge in {task.judge for task in self.tasks.values()}:
            own = [task for task in self.tasks.values() if task.judge is judge]
            if judge not in self.rounds:
                self.rounds[judge] = caller.round_for(
                    [q for task in own for q in task.each_question()], trials
                )
            for task in own:
                task.round = self.rounds[judge]
        return [
            Call(question, task.round, trial)
            for task in self.tasks.values()
            for question in task.each_question()
            for trial in range(1, trials + 1)
        ]

    def grade(self, caller: Caller) -> list[Grades]:
        """Ask every trial, as a calibration must: stopping at a settled majority would hide instability."""
        caller.fetch(self.calls(caller, self._spec.trials))
        return self.read(caller, {})

    def grade_until_settled(self, caller: Caller) -> list[Grades]:
        """Ask a bare majority of the trials, then more only where they could change the verdict."""
        spec, first = self._spec, self._spec.trials // 2 + 1
        calls = self.calls(caller, first)
        trials = {call.question: first for call in calls}
        unsettled = [
            (task, question)
            for task in self.tasks.values()
            for question in task.each_question()
        ]
        while calls:
            caller.fetch(calls)

            def settled(task: Task, question: Question) -> bool:
                replies = (
                    caller.reply(Call(question, task.round, trial + 1))
                    for trial in range(trials[question])
                )
                return verdicts.is_settled(
                    list(map(task.rating, replies)),
                    spec.trials,
                    task.criterion,
                    spec.unsure,
                )

            unsettled = [
                pair
                for pair in unsettled
                if trials[pair[1]] < spec.trials and not settled(*pair)
            ]
            for _, question in unsettled:
                trials[question] += 1
            calls = [
                Call(question, task.round, trials[question])
                for task, question in unsettled
            ]
        return self.read(caller, trials)

    def read(self, caller: Caller, trials: Mapping[Question, int]) -> list[Grades]:
        done: dict[tuple[Judge, Criterion], Grades] = {}
        for (judge, criterion), items in self._items.items():
            if isinstance(judge, Jury):
                grades = from_jury(
                    self._spec,
                    judge,
                    items,
                    [done[member, criterion] for member in judge.members],
                )
            elif isinstance(judge, ColumnJudge):
                grades = from_columns(self._spec, judge, criterion, items)
            else:
                grades = self.tasks[judge, criterion].grades(caller, trials)
            done[judge, criterion] = grades
        return [
            done[judge, criterion]
            for criterion in self._spec.criteria
            for judge in self._judges
        ]
