"""A judge that has been found READY, at work on one new answer after another."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from judgecal.core.errors import NotReady
from judgecal.core.grades import Grades
from judgecal.core.items import Item
from judgecal.dataset.answers import answers_in
from judgecal.files.python_values import table_of_one
from judgecal.judges.plan import Plan
from judgecal.llm.exposure import outside_files
from judgecal.llm.replay import Replay
from judgecal.llm.shared_caller import SharedCaller
from judgecal.spec.load import load_spec
from judgecal.workflows.job import Job
from judgecal.workflows.recorded_calibration import NotCalibrated, RecordedCalibration


class ReadyJudge:
    """The candidate of a spec. Making one raises `NotReady` if it cannot be trusted."""

    def __init__(self, job: Job, *, cassette: Path) -> None:
        project = job.project
        self._job = job
        self._cassette = cassette
        self._spec = load_spec(project, job.overrides)
        try:
            self._calibration = RecordedCalibration(project, self._spec)
        except NotCalibrated as error:
            raise NotReady(str(error)) from None
        if reasons := self._calibration.reasons_not_ready():
            raise NotReady(*reasons)
        self._spec = self._calibration.spec
        self.name = self._spec.candidate.name
        self._needed = self._spec.needed_fields(self._spec.candidate)
        self._outside_files = outside_files(project, self._spec.files)
        self._other_model_answers: str | None = None  # says so, once that is seen

    def new_caller(self) -> SharedCaller:
        caller = SharedCaller(
            self._job.project,
            self._cassette,
            options=self._job.options,
            console=self._job.console,
            items=self._spec.items,
            outside_files=self._outside_files,
        )
        caller.replay.usual_lengths = dict(self._calibration.replay.usual_lengths)
        return caller

    def read(self, fields: Mapping[str, Any]) -> Item:
        """A dict as an item, read just as a row of a file of new answers is."""
        _, (answer,) = answers_in(table_of_one(fields), self._spec, self._needed)
        return answer

    def _from_the_calibration(self, answer: Item) -> list[Grades] | None:
        """The recorded grades of an answer that the judge was calibrated on."""
        spec = self._spec
        calibration = self._calibration
        plan = Plan(spec, [spec.candidate], answers=[answer], rounds=calibration.rounds)
        if calibration.replay.missing(plan.calls(calibration.replay, spec.trials)):
            return None
        with closing(calibration.replay):
            return plan.grades(calibration.replay)

    def _plan(self, answer: Item, replay: Replay) -> Plan:
        """A plan that passes over the recorded replies of any model but ours.

        They date from before the last calibration, or from a provider's stand-by model.
        """
        spec = self._spec
        plan = Plan(spec, [spec.candidate], answers=[answer])
        if self._job.options.offline:
            return plan  # nothing could take their place
        while self._meets_a_stranger(plan, replay):
            rounds = plan.rounds(replay, spec.trials)
            later = {judge: number + 1 for judge, number in rounds.items()}
            plan = Plan(spec, [spec.candidate], answers=[answer], rounds=later)
        return plan

    def _meets_a_stranger(self, plan: Plan, replay: Replay) -> bool:
        plan.rounds(replay, plan.bare_majority)  # choose them as `waves` would
        recorded = filter(replay.holds, plan.calls(replay, self._spec.trials))
        models = {replay.reply(call).model for call in recorded}
        return any(map(self._calibration.is_stranger, models))

    async def grade(self, answer: Item, caller: SharedCaller) -> list[Grades]:
        """The answer's grades, by criterion."""
        return self._calibration.trusted(await self._grade(answer, caller))

    async def _grade(self, answer: Item, caller: SharedCaller) -> list[Grades]:
        if reason := self._other_model_answers or self._calibration.expired():
            raise NotReady(reason)
        may_replay = not self._job.options.fresh
        if may_replay and (grades := self._from_the_calibration(answer)):
            return grades
        plan = self._plan(answer, caller.replay)
        for calls in plan.waves(caller.replay):
            await caller.fetch(calls)
        grades = plan.grades(caller.replay)
        self._refuse_another_model(grades)
        return grades

    def _refuse_another_model(self, grades: list[Grades]) -> None:
        reason = self._calibration.other_model(grades)
        if reason is None:
            return
        if self._job.options.offline:
            raise NotReady(f"{reason} Grade them once without offline=True.")
        # Every further answer would be paid for, only to be refused.
        self._other_model_answers = (
            f"{reason} If the model has changed for good, renew the calibration with"
            " 'judgecal run --fresh'. Then make a new grader."
        )
        raise NotReady(self._other_model_answers)
