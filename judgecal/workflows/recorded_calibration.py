"""Whether the candidate may be put to work, going by its recorded calibration."""

from collections.abc import Sequence
from contextlib import closing
from datetime import UTC, datetime

from judgecal.analysis.calibration import Calibrated
from judgecal.analysis.history import History
from judgecal.core.errors import Unfinished
from judgecal.core.grades import Grades
from judgecal.core.models import are_mixed
from judgecal.core.spec import Spec
from judgecal.core.text import count, listing
from judgecal.judges.plan import Plan
from judgecal.llm.changes import why_missing
from judgecal.report import readiness
from judgecal.store.project import Project
from judgecal.workflows.analyse import analyse, calibration_replay, read_history


class NotCalibrated(Unfinished):
    """The cassette lacks replies for the judge as the spec now has it."""


def _how_to_calibrate(project: Project) -> str:
    if project.other_items is not None or not project.spec.exists():
        return "Calibrate it first, by calling judgecal.run with the same arguments."
    return (
        "Calibrate it first, with the same --judge, --model and --trials: judgecal run"
        f" {project.typed}"
    )


def _made_at(calibrated: Calibrated, history: History) -> str:
    """When the oldest verdict of a calibration was given, or else first seen."""
    first_reply = calibrated.result.usage.first_reply
    return first_reply or history.first_seen(calibrated.snapshot) or ""


class RecordedCalibration:
    """The candidate's result on each criterion, replayed without any call."""

    def __init__(self, project: Project, spec: Spec) -> None:
        self._spec = spec
        history = read_history(project)
        with closing(calibration_replay(project, history)) as replay:
            plan = Plan(spec, [spec.candidate])
            if missing := replay.missing(plan.calls(replay, spec.trials)):
                reasons = "\n".join(why_missing(missing, replay.cassette, spec.items))
                raise NotCalibrated(
                    f"This judge is not calibrated as it now stands. {reasons}\n"
                    f"{_how_to_calibrate(project)}"
                )
            grades = plan.grades(replay)
        self.spec = spec.with_cuts_of(grades)  # for grading new answers
        self.replay = replay
        self.rounds = plan.rounds(replay, spec.trials)
        self.calibrated = analyse(project, spec, grades, history)
        self.at = min(_made_at(entry, history) for entry in self.calibrated)
        self._answered_by = _models_behind(grades)

    def trusted(self, grades: Sequence[Grades]) -> list[Grades]:
        """New answers' grades, by criterion, as far as the calibration trusts them."""
        pairs = zip(grades, self.calibrated, strict=True)
        return [calibrated.marked.trusted(graded) for graded, calibrated in pairs]

    def reasons_not_ready(self) -> list[str]:
        """Each reason why the judge should not be relied on."""
        reasons = self._not_ready()
        for reason in (self._mixed_models(), self.expired()):
            if reason:
                reasons.append(reason)
        return reasons

    def _not_ready(self) -> list[str]:
        reasons = []
        for entry in self.calibrated:
            result = entry.result
            if result.ready:
                continue
            subject = f"'{result.judge}'"
            if len(self.calibrated) > 1:
                subject += f" on {result.criterion}"
            reasons.append(
                f"The calibration of {subject} is {readiness.headline(result)}."
                f" {readiness.how_sure(result)}"
            )
        return reasons

    def _mixed_models(self) -> str | None:
        asked = self._spec.models(self._spec.candidate)
        is_mixed = are_mixed(asked=asked, answered=self._answered_by)
        if not is_mixed or not self._spec.same_model:
            return None
        return (
            f"The calibration mixes replies by {listing(sorted(self._answered_by))}."
            " Renew it with 'judgecal run --fresh'."
        )

    def expired(self) -> str | None:
        """Says so if the calibration is older than the spec allows."""
        longest = self._spec.max_age_days
        age = (datetime.now(UTC) - datetime.fromisoformat(self.at)).days
        if longest is None or age < longest:
            return None
        if self._spec.models(self._spec.candidate):
            renewal = "'judgecal run --fresh'"
        else:
            renewal = "new labels or verdicts"
        days = count(age, "day")
        return (
            f"The calibration is {days} old, and expires after {longest}."
            f" Renew it with {renewal}."
        )

    def is_stranger(self, model: str) -> bool:
        """Whether replies by the model of this name may not be relied on."""
        return self._spec.same_model and model not in self._answered_by

    def other_model(self, grades: Sequence[Grades]) -> str | None:
        """Says so if new grades come from a model that was not calibrated."""
        strangers = list(filter(self.is_stranger, _models_behind(grades)))
        if not strangers:
            return None
        return (
            f"These answers were graded by {listing(sorted(strangers))}, but the"
            f" calibration was of {listing(sorted(self._answered_by))}."
        )


def _models_behind(grades: Sequence[Grades]) -> set[str]:
    """The models that really answered."""
    models: set[str] = set()
    for graded in grades:
        models.update(graded.usage.models)
    return models
