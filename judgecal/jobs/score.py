"""`judgecal score`: grade new answers with the calibrated judge."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from judgecal.analysis.results import Calls
from judgecal.analysis.scores import Scores, calibration_of, score
from judgecal.errors import Mistake, Unfinished
from judgecal.jobs.calibrate import Job, analyse, calls_of, kept, read_history
from judgecal.judging.caller import Caller, Options
from judgecal.judging.grading import Grades
from judgecal.judging.plan import Plan
from judgecal.judging.prompts import needed_fields
from judgecal.model import Item, Spec, model_judges
from judgecal.project import shown
from judgecal.report import advice, sheets
from judgecal.report.files import write_scores
from judgecal.spec.answers import load_answers
from judgecal.spec.load import load_spec
from judgecal.text import count, listing


class Request(NamedTuple):
    file: Path
    sheet: str | None = None
    anyway: bool = False
    random_sample: bool = False
    min_pass_rate: float | None = None
    format: str | None = None


class _Calibration:
    """The candidate's result on each criterion, replayed from the cassette."""

    def __init__(self, job: Job, spec: Spec) -> None:
        self._spec = spec
        caller = Caller(job.project, job.project.cassette, Options(offline=True), job.console)
        try:
            grades = Plan(spec, [spec.candidate]).grade(caller)
        except Unfinished as missing:
            reasons = str(missing).rpartition("\n")[0]
            raise Unfinished(
                f"This judge is not calibrated as it now stands. {reasons}\nCalibrate it first, with the same"
                f" --judge, --model and --trials: judgecal run {job.project.typed}"
            ) from None
        caller.finish()
        history = read_history(job.project)
        self.found = analyse(job.project, spec, grades, history)
        self.at = min(c.result.usage.first_reply or history.recorded_at(c.snapshot) or "" for c in self.found)

    def doubts(self) -> Iterator[str]:
        """Why the judge should not be relied on."""
        for result in (calibrated.result for calibrated in self.found if not calibrated.result.ready):
            on = f" on {result.criterion}" if len(self.found) > 1 else ""
            yield (
                f"The calibration of '{result.judge}'{on} is {advice.headline(result)}."
                f" {advice.how_sure(result)}"
            )
        age, longest = (datetime.now(UTC) - datetime.fromisoformat(self.at)).days, self._spec.max_age_days
        if longest is not None and age >= longest:
            renew = (
                "'judgecal run --fresh'" if model_judges(self._spec.candidate) else "new labels or verdicts"
            )
            yield (
                f"The calibration is {count(age, 'day')} old, and expires after {longest}. Renew it with"
                f" {renew}."
            )

    def other_model(self, grades: Sequence[Grades]) -> Iterator[str]:
        then = {model for calibrated in self.found for model in calibrated.result.usage.models}
        strangers = {model for found in grades for model in found.usage.models} - then
        if strangers and self._spec.same_model:
            yield (
                f"These answers were graded by {listing(sorted(strangers))}, but the calibration was of"
                f" {listing(sorted(then))}. Add --fresh to whichever of 'run' and 'score' has the older"
                " replies."
            )


def _grade(
    spec: Spec, items: Sequence[Item], caller: Caller, calibration: _Calibration, anyway: bool
) -> tuple[list[Grades], list[str]]:
    """The verdicts, unless it turns out early that they could not be relied on; and any such doubt."""
    plan = Plan(spec, [spec.candidate], items)
    order = caller.order(plan.calls(caller, spec.trials // 2 + 1))
    if order.calls and spec.same_model and not (caller.options.batch or caller.options.offline or anyway):
        # One answer goes first, so that a changed model is found before the rest is paid for.
        caller.agree(order)
        first = next(item for item in items if item.id == order.calls[0].question.item)
        pilot = Plan(spec, [spec.candidate], [first], plan.rounds).grade_until_settled(caller)
        if doubts := list(calibration.other_model(pilot)):
            return [], doubts
    del order
    grades = plan.grade_until_settled(caller)
    caller.finish()
    return grades, list(calibration.other_model(grades))


def run(job: Job, request: Request) -> tuple[Scores, list[Path]]:
    """The scores, and the files that were written."""
    project, spec = job.project, load_spec(job.project, job.overrides)
    if request.min_pass_rate is not None and not any(criterion.passing for criterion in spec.criteria):
        raise Mistake("--min-pass-rate needs to know which labels pass. Add 'passing' to the criterion.")
    if request.file.resolve() in [project.report(f"scores.{kind}").resolve() for kind in sheets.KINDS]:
        raise Mistake(
            f"{shown(request.file)}: the scores would be written over this very file. Copy it elsewhere."
        )
    table, items = load_answers(spec, request.file, request.sheet, needed_fields(spec, [spec.candidate]))
    file = Path(shown(request.file)).name
    scores = Scores(
        title=spec.title, file=file, judge=spec.candidate.name, ready=False, passed=False, calls=Calls()
    )
    caller = Caller(project, project.scores_cassette, job.options, job.console)
    grades: list[Grades] = []
    try:
        calibration = _Calibration(job, spec)
        scores.calibration = calibration_of(calibration.found[0], calibration.at)
        scores.untrusted = list(calibration.doubts())
        if request.anyway or not scores.untrusted:
            grades, doubts = _grade(spec, items, caller, calibration, request.anyway)
            scores.untrusted += doubts
    except (Unfinished, KeyboardInterrupt, OSError) as why:
        stop = kept(caller, why)
        scores.unfinished, scores.calls = str(stop), Calls(caller.live, 0, calls_of(caller).spent)
        write_scores(project, scores, None)
        raise stop from None
    scores.ready, scores.calls = not scores.untrusted, calls_of(caller)
    del caller  # its index of a large cassette is no longer needed
    if not grades:
        return scores, write_scores(project, scores, None)
    scores.method = "random sample" if request.random_sample else "any sample"
    scores.results = [
        score(spec, found, calibrated, calibration.at, request.random_sample, request.min_pass_rate)
        for found, calibrated in zip(grades, calibration.found, strict=True)
    ]
    scores.pass_rate = scores.results[0].pass_rate
    scores.passed = (scores.ready or request.anyway) and all(
        s.release.met for s in scores.results if s.release
    )
    return scores, write_scores(
        project, scores, sheets.with_verdicts(table, grades, scores.ready, request.format)
    )
