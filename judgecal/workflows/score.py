"""`judgecal score`: grade new answers with the calibrated judge."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.analysis.scores import Scores, calibration_of, score
from judgecal.core.errors import Mistake, Unfinished
from judgecal.core.grades import Grades
from judgecal.core.items import Item
from judgecal.core.judge import model_judges
from judgecal.core.paths import shown
from judgecal.core.spec import Spec
from judgecal.core.text import count, listing
from judgecal.dataset.answers import load_answers
from judgecal.judges.plan import Plan
from judgecal.judges.prompts.prompter import needed_fields
from judgecal.llm.caller import Caller, NotRecorded, Options
from judgecal.report import advice, publishing, sheets
from judgecal.spec.load import Overrides, load_spec
from judgecal.workflows.analyse import analyse
from judgecal.workflows.job import (
    Job,
    asking,
    calls_of,
    calls_so_far,
    open_calibration,
    why_stopped,
)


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
        caller, history = open_calibration(
            job.project, Options(offline=True), job.console, spec
        )
        try:
            grades = Plan(spec, [spec.candidate]).grade(caller)
        except NotRecorded as missing:
            reasons = "\n".join(missing.reasons)
            raise Unfinished(
                f"This judge is not calibrated as it now stands. {reasons}\nCalibrate"
                " it first, with the same --judge, --model and --trials: judgecal run"
                f" {job.project.typed}"
            ) from None
        caller.cassette.close()
        self.usual_lengths = caller.usual_lengths
        self.found = analyse(job.project, spec, grades, history)
        self._models = {
            model
            for calibrated in self.found
            for model in calibrated.result.usage.models
        }
        self.at = min(
            c.result.usage.first_reply or history.first_seen(c.snapshot) or ""
            for c in self.found
        )

    def doubts(self) -> Iterator[str]:
        """Why the judge should not be relied on."""
        for result in (
            calibrated.result
            for calibrated in self.found
            if not calibrated.result.ready
        ):
            on = f" on {result.criterion}" if len(self.found) > 1 else ""
            yield (
                f"The calibration of '{result.judge}'{on} is {advice.headline(result)}."
                f" {advice.how_sure(result)}"
            )
        asked = {judge.model.name for judge in model_judges(self._spec.candidate)}
        if self._spec.same_model and len(self._models) > len(asked):
            yield (
                f"The calibration mixes replies by {listing(sorted(self._models))}."
                " Renew it with 'judgecal run --fresh'."
            )
        age, longest = (
            (datetime.now(UTC) - datetime.fromisoformat(self.at)).days,
            self._spec.max_age_days,
        )
        if longest is not None and age >= longest:
            renew = (
                "'judgecal run --fresh'"
                if model_judges(self._spec.candidate)
                else "new labels or verdicts"
            )
            yield (
                f"The calibration is {count(age, 'day')} old, and expires after"
                f" {longest}. Renew it with {renew}."
            )

    def other_model(self, grades: Sequence[Grades]) -> Iterator[str]:
        strangers = {
            model for found in grades for model in found.usage.models
        } - self._models
        if strangers and self._spec.same_model:
            yield (
                f"These answers were graded by {listing(sorted(strangers))}, but the"
                f" calibration was of {listing(sorted(self._models))}. Add --fresh to"
                " whichever of 'run' and 'score' has the older replies."
            )


def _grade(
    spec: Spec,
    items: Sequence[Item],
    caller: Caller,
    calibration: _Calibration,
    anyway: bool,
) -> tuple[list[Grades], list[str]]:
    """The verdicts, unless it turns out early that they could not be relied on; and any such doubt."""
    plan = Plan(spec, [spec.candidate], items)
    order = caller.order(plan.calls(caller, spec.trials // 2 + 1))
    if (
        order.calls
        and spec.same_model
        and not (caller.options.batch or caller.options.offline or anyway)
    ):
        # One answer goes first, so that a changed model is found before the rest is paid for.
        caller.agree(order)
        first = next(item for item in items if item.id == order.calls[0].question.item)
        pilot = Plan(spec, [spec.candidate], [first], plan.rounds).grade_until_settled(
            caller
        )
        if doubts := list(calibration.other_model(pilot)):
            return [], doubts
    del order
    grades = plan.grade_until_settled(caller)
    return grades, list(calibration.other_model(grades))


@contextmanager
def _calibration_at_stake(job: Job) -> Iterator[None]:
    """If the spec or its calibration fails here, `run` would fail too, and its last report is stale."""
    try:
        yield
    except (Mistake, Unfinished, OSError) as error:
        if job.overrides == Overrides():
            publishing.withdraw_ready_report(job.project, why_stopped(error))
        raise


def _mark_holdout(spec: Spec, answers: list[Item]) -> None:
    """A new answer is held out only if it is one of the spec's own holdout items."""
    held = {item.fingerprint for item in spec.items if item.holdout}
    for at, answer in enumerate(answers):
        if answer.holdout != (answer.fingerprint in held):
            answers[at] = replace(answer, holdout=answer.fingerprint in held)


def _score(
    job: Job, request: Request, spec: Spec, caller: Caller, scores: Scores
) -> sheets.Sheet | None:
    """Fill in `scores`, and return the user's rows with their verdicts if there are any."""
    if request.min_pass_rate is not None and not any(
        criterion.passing for criterion in spec.criteria
    ):
        raise Mistake(
            "--min-pass-rate needs to know which labels pass. Add 'passing' to the"
            " criterion."
        )
    table, items = load_answers(
        spec, request.file, request.sheet, needed_fields(spec, [spec.candidate])
    )
    _mark_holdout(spec, items)
    grades: list[Grades] = []
    with asking(caller):
        with _calibration_at_stake(job):
            calibration = _Calibration(job, spec)
        scores.calibration = calibration_of(calibration.found[0], calibration.at)
        scores.untrusted, caller.usual_lengths = (
            list(calibration.doubts()),
            calibration.usual_lengths,
        )
        if request.anyway or not scores.untrusted:
            grades, doubts = _grade(spec, items, caller, calibration, request.anyway)
            scores.untrusted += doubts
    scores.ready, scores.calls, scores.unfinished = (
        not scores.untrusted,
        calls_of(caller),
        None,
    )
    if not grades:
        return None
    scores.method = "random sample" if request.random_sample else "any sample"
    scores.results = [
        score(
            spec,
            found,
            calibrated,
            calibration.at,
            request.random_sample,
            request.min_pass_rate,
        )
        for found, calibrated in zip(grades, calibration.found, strict=True)
    ]
    scores.pass_rate = scores.results[0].pass_rate
    done = all(
        s.no_verdict < s.n and (not s.release or s.release.met) for s in scores.results
    )
    scores.passed = done and (scores.ready or request.anyway)
    return sheets.with_verdicts(table, grades, scores.ready, request.format)


def run(job: Job, request: Request) -> tuple[Scores, list[Path]]:
    """The scores, and the files written. Stopping short replaces the summaries too: no stale pass is left."""
    project = job.project
    file = Path(shown(request.file)).name
    scores = publishing.unfinished_scores(
        project, file, "Scoring is under way, or was stopped before it ended."
    )
    caller = None
    try:
        with _calibration_at_stake(job):
            spec = load_spec(project, job.overrides)
        scores.title = spec.title
        scores.judge = spec.candidate.name
        publishing.check_not_scores(project, [request.file, *spec.files])
        publishing.check_scores_files(project)
        caller = Caller(
            project,
            project.scores_cassette,
            job.options,
            job.console,
            spec=spec,
            answers=request.file,
        )
        caller.before_asking = lambda: publishing.write_scores(
            project, scores
        )  # in case the process is killed
        sheet = _score(job, request, spec, caller, scores)
        if project.scores_cassette.exists():
            with suppress(OSError):  # a replay works in a project that is read-only
                project.make_local()
        written, kept = publishing.write_scores(project, scores, sheet)
    except BaseException as error:
        notice = publishing.unfinished_scores(project, file, why_stopped(error))
        notice.title = scores.title
        notice.judge = scores.judge
        notice.calls = calls_so_far(caller)
        publishing.withdraw_scores(project, notice)
        if isinstance(error, Unfinished):
            with suppress(OSError, Mistake):
                publishing.write_scores(project, notice)
        raise
    for path in kept:
        job.console.say(f"The rows scored earlier are now in {shown(path)}.")
    return scores, written
