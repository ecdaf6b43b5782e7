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
from judgecal.llm.shared_caller import SharedCaller
from judgecal.spec.load import load_spec
from judgecal.workflows.job import Job
from judgecal.workflows.recorded_calibration import NotCalibrated, RecordedCalibration


class ReadyJudge:
    """The candidate of a spec. Making one raises `NotReady` if it cannot be trusted."""

    def __init__(self, job: Job, *, cassette: Path) -> None:
        # It outlives the call that made it, and the working directory may change.
        project = job.project._replace(spec=job.project.spec.absolute())
        self._job = job._replace(project=project)
        self._cassette = cassette.absolute()
        self._spec = load_spec(project, job.overrides)
        try:
            self._calibration = RecordedCalibration(project, self._spec)
        except NotCalibrated as error:
            raise NotReady(str(error)) from None
        if reasons := self._calibration.reasons_not_ready():
            raise NotReady(*reasons)
        self.name = self._spec.candidate.name
        self._needed = self._spec.needed_fields(self._spec.candidate)
        self._outside_files = outside_files(project, self._spec.files)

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

    async def grade(self, answer: Item, caller: SharedCaller) -> list[Grades]:
        """The answer's grades, by criterion."""
        if reason := self._calibration.expired():
            raise NotReady(reason)
        may_replay = not self._job.options.fresh
        if may_replay and (grades := self._from_the_calibration(answer)):
            return grades
        plan = Plan(self._spec, [self._spec.candidate], answers=[answer])
        for calls in plan.waves(caller.replay):
            await caller.fetch(calls)
        grades = plan.grades(caller.replay)
        if reason := self._calibration.other_model(grades):
            raise NotReady(
                f"{reason} Renew the calibration with 'judgecal run --fresh', or if the"
                " grader's recorded replies are the older ones, give it fresh=True."
            )
        return grades
