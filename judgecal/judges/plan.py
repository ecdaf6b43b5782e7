"""From a spec to its judges' verdicts: what to ask, and what the replies amount to."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.calls import Call, Question, Reply
from judgecal.core.errors import Problems
from judgecal.core.grades import Grades
from judgecal.core.items import Item
from judgecal.core.judge import Assignment, Evidence, Judge, Task
from judgecal.core.labels import Criterion
from judgecal.core.spec import Spec
from judgecal.llm.replay import Replay


class _Slot(NamedTuple):
    """One judge on one criterion."""

    judge: Judge
    criterion: Criterion


class _Unsettled(NamedTuple):
    """A question that may need another trial."""

    question: Question
    task: Task
    round: int


def _members_first(judges: Sequence[Judge]) -> list[Judge]:
    voters: list[Judge] = []
    for judge in judges:
        voters.extend(judge.members or [judge])
    return list(dict.fromkeys([*voters, *judges]))


class Plan:
    """A task for each judge and criterion, made and checked before any call.

    The judges grade the spec's labelled items, with its probes. Given `answers`, they
    grade those instead, without probes. Verdicts that are mostly unread are a mistake
    in a calibration, and with `must_be_read` also among answers.

    Have the `calls` or the `waves` answered, then read the `grades`. All of a judge's
    replies come from one round of the cassette, which is chosen when first needed
    unless `rounds` gives it.
    """

    def __init__(
        self,
        spec: Spec,
        judges: Sequence[Judge],
        *,
        answers: Sequence[Item] | None = None,
        rounds: Mapping[Judge, int] | None = None,
        must_be_read: bool = False,
    ) -> None:
        self._rounds = dict(rounds or {})
        self._spec = spec
        self._judges = judges
        self._is_calibration = answers is None
        self._tasks: dict[_Slot, Task] = {}
        self._trials: dict[Question, int] = {}  # where fewer than all were asked
        problems = Problems()
        for judge in _members_first(judges):
            for criterion in spec.criteria:
                slot = _Slot(judge, criterion)
                if answers is None:
                    assignment = self._calibration(slot)
                else:
                    assignment = spec.assignment(judge, criterion, answers)
                    assignment = assignment._replace(must_be_read=must_be_read)
                self._tasks[slot] = judge.task(assignment, problems)
        problems.stop_if_any()

    def _calibration(self, slot: _Slot) -> Assignment:
        return Assignment(
            criterion=slot.criterion,
            items=self._spec.graded(slot.judge, slot.criterion),
            probes=self._spec.probes,
            unsure=self._spec.unsure,
            must_be_read=True,
        )

    @property
    def bare_majority(self) -> int:
        """The fewest trials that can settle a verdict."""
        return self._spec.trials // 2 + 1

    def questions(self) -> list[Question]:
        questions: list[Question] = []
        for task in self._tasks.values():
            questions += task.questions()
        return questions

    def rounds(self, replay: Replay, trials: int) -> dict[Judge, int]:
        """Each judge's round, chosen for holding the most of these first trials."""
        for judge in _members_first(self._judges):
            if judge in self._rounds:
                continue
            questions: list[Question] = []
            for criterion in self._spec.criteria:
                questions += self._tasks[_Slot(judge, criterion)].questions()
            self._rounds[judge] = replay.round_for(questions, trials)
        return self._rounds

    def calls(self, replay: Replay, trials: int) -> list[Call]:
        """The first `trials` trials of every question.

        A calibration asks them all: stopping at a majority would hide instability.
        """
        rounds = self.rounds(replay, trials)
        calls = []
        for slot, task in self._tasks.items():
            round_number = rounds[slot.judge]
            for question in task.questions():
                for trial in range(1, trials + 1):
                    calls.append(Call(question, round_number, trial))
        return calls

    def waves(self, replay: Replay) -> Iterator[list[Call]]:
        """A bare majority of the trials, then more only where they could matter.

        Each wave of calls must be answered before the next one is drawn.
        """
        trials = self.bare_majority
        calls = self.calls(replay, trials)
        unsettled = []
        for slot, task in self._tasks.items():
            for question in task.questions():
                unsettled.append(_Unsettled(question, task, self._rounds[slot.judge]))
        while calls:
            yield calls
            if trials == self._spec.trials:
                return
            unsettled = self._still_unsettled(unsettled, replay, trials)
            trials += 1
            calls = [Call(entry.question, entry.round, trials) for entry in unsettled]

    def _still_unsettled(
        self, questions: Sequence[_Unsettled], replay: Replay, trials: int
    ) -> list[_Unsettled]:
        unsettled = []
        for entry in questions:
            if entry.task.is_settled(
                replay.replies(entry.question, entry.round, trials)
            ):
                self._trials[entry.question] = trials
            else:
                unsettled.append(entry)
        return unsettled

    def _replies(
        self, replay: Replay, round_number: int, question: Question
    ) -> list[Reply]:
        trials = self._trials.get(question, self._spec.trials)
        return replay.replies(question, round_number, trials)

    def _with_cut(self, grades: Grades) -> Grades:
        """The grades with their cut, if they are scores. A calibration may find it."""
        pass_if = grades.judge.pass_if
        if pass_if is None:
            return grades
        grades = replace(grades, cut=pass_if.given)
        if pass_if.given or not self._is_calibration:
            return grades
        # This imports numpy, which making a plan can do without.
        from judgecal.judges.cut_finding import cross_fitted

        return cross_fitted(grades, pass_if, unsure=self._spec.unsure)

    def grades(self, replay: Replay) -> list[Grades]:
        """Each judge's grades, criterion by criterion, once the calls are answered.

        The replay learns how long their replies were, to price later calls by.
        """
        rounds = self.rounds(replay, self._spec.trials)
        done: dict[_Slot, Grades] = {}
        for slot, task in self._tasks.items():
            round_number = rounds[slot.judge]
            members = [
                done[slot._replace(judge=member)] for member in slot.judge.members
            ]
            replies = partial(self._replies, replay, round_number)
            grades = task.grades(Evidence(replies, round_number, members))
            done[slot] = self._with_cut(grades)
            if questions := task.questions():
                replay.note_usage(questions[0].asker, done[slot].usage)
        in_order = []
        for criterion in self._spec.criteria:
            for judge in self._judges:
                in_order.append(done[_Slot(judge, criterion)])
        return in_order
