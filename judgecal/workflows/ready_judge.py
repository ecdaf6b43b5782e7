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
from judgecal.workflows.standing import NotCalibrated, Standing


class ReadyJudge:
    """The candidate of a spec. Making one raises `NotReady` if it cannot be trusted."""

    def __init__(self, job: Job, *, cassette: Path) -> None:
        # It outlives the call that made it, and the working directory may change.
        project = job.project._replace(spec=job.project.spec.absolute())
        self._job = job._replace(project=project)
        self._cassette = cassette.absolute()
        self._spec = load_spec(project, job.overrides)
        try:
            self._standing = Standing(project, self._spec)
        except NotCalibrated as error:
            raise NotReady(str(error)) from None
        if doubts := self._standing.doubts():
            raise NotReady(*doubts)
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
        caller.replay.usual_lengths = dict(self._standing.replay.usual_lengths)
        return caller

    def read(self, fields: Mapping[str, Any]) -> Item:
        """A dict as an item, read just as a row of a file of new answers is."""
        _, (answer,) = answers_in(table_of_one(fields), self._spec, self._needed)
        return answer

    def _from_the_calibration(self, plan: Plan) -> list[Grades] | None:
        """An answer that the judge was calibrated on costs no new call."""
        replay = self._standing.replay
        plan.rounds = dict(self._standing.rounds)
        if replay.missing(plan.calls(replay, self._spec.trials)):
            plan.rounds = {}
            return None
        with closing(replay):
            return plan.grades(replay)

    async def grade(self, answer: Item, caller: SharedCaller) -> list[Grades]:
        """The answer's grades, by criterion."""
        if doubt := self._standing.expired():
            raise NotReady(doubt)
        plan = Plan(self._spec, [self._spec.candidate], answers=[answer])
        if not self._job.options.fresh and (grades := self._from_the_calibration(plan)):
            return grades
        for calls in plan.waves(caller.replay):
            await caller.fetch(calls)
        grades = plan.grades(caller.replay)
        if doubt := self._standing.other_model(grades):
            raise NotReady(doubt)
        return grades
