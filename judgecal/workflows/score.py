"""`judgecal score`: grade new answers with the calibrated judge."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from judgecal.analysis.scores import Method, Score, Scores, calibration_of, score
from judgecal.core.errors import Mistake, Unfinished
from judgecal.core.grades import Grades
from judgecal.core.items import Item
from judgecal.core.paths import display_path
from judgecal.core.spec import Spec
from judgecal.dataset.answers import AnswerFile, WrittenTable, answers_in, load_answers
from judgecal.files.python_values import table_of
from judgecal.judges.plan import Plan
from judgecal.llm.caller import Caller
from judgecal.report import publishing, sheets
from judgecal.spec.load import Overrides, load_spec
from judgecal.workflows.job import Job, asking, calls_of, grade_until_settled
from judgecal.workflows.recorded_calibration import RecordedCalibration
from judgecal.workflows.stopping import (
    calls_so_far,
    reports_replaced_on_failure,
    why_stopped,
)

_UNDER_WAY = "Scoring is under way, or was stopped before it ended."


class ScoreRequest(NamedTuple):
    """The answers to score, and the options that only `score` has."""

    answers: Path | Iterable[Mapping[str, Any]]
    sheet: str | None = None
    anyway: bool = False
    random_sample: bool = False
    min_pass_rate: float | None = None
    format: str | None = None

    @property
    def file(self) -> Path | None:
        if isinstance(self.answers, Path):
            return self.answers
        return None

    @property
    def name(self) -> str:
        """What reports and messages call the answers."""
        if self.file is None:
            return "answers"
        return Path(display_path(self.file)).name

    def read(self, spec: Spec) -> AnswerFile:
        needed = spec.needed_fields(spec.candidate)
        if isinstance(self.answers, Path):
            return load_answers(spec, self.answers, sheet=self.sheet, needed=needed)
        return answers_in(table_of(self.answers, self.name), spec, needed)


class Scored(NamedTuple):
    """What scoring found. Without `grades`, the judge was not fit to be used."""

    scores: Scores
    grades: Sequence[Grades]  # by criterion
    files: Sequence[Path] = ()  # that were written


@contextmanager
def _run_report_withdrawn_on_failure(job: Job) -> Iterator[None]:
    """If the spec or its calibration fails here, the last report of `run` is stale."""
    try:
        yield
    except (Mistake, Unfinished, OSError) as error:
        if job.write_reports and job.overrides == Overrides():
            publishing.withdraw_ready_report(job.project, why_stopped(error))
        raise


def _with_holdout_marked(answers: Sequence[Item], spec: Spec) -> list[Item]:
    """A new answer is held out only if it is one of the spec's own holdout items."""
    held = {item.fingerprint for item in spec.items if item.holdout}
    marked = []
    for answer in answers:
        is_held = answer.fingerprint in held
        if answer.holdout != is_held:
            answer = replace(answer, holdout=is_held)
        marked.append(answer)
    return marked


def _is_a_pass(result: Score) -> bool:
    """Whether anything was graded, and any --min-pass-rate was met."""
    if result.no_verdict == result.n:
        return False
    return result.release is None or result.release.met


def _is_a_release(results: Sequence[Score], min_pass_rate: float | None) -> bool:
    """A criterion that applies to no answer is passed over, but not every one."""
    if min_pass_rate is not None and not any(result.release for result in results):
        return False
    return all(map(_is_a_pass, results))


class _Scoring:
    """One scoring. It keeps what is known so far, for the notice if it stops short."""

    def __init__(self, job: Job, request: ScoreRequest) -> None:
        self._job = job
        self._request = request
        self._spec: Spec | None = None
        self._caller: Caller | None = None
        self._calibration: RecordedCalibration | None = None

    def notice(self, why: str) -> Scores:
        project = self._job.project
        scores = publishing.unfinished_scores(project, self._request.name, why)
        if self._spec:
            scores.title = self._spec.title
            scores.judge = self._spec.candidate.name
        if calibration := self._calibration:
            scores.calibration = calibration_of(
                calibration.calibrated[0], calibration.at
            )
            scores.untrusted = calibration.reasons_not_ready()
        scores.calls = calls_so_far(self._caller)
        return scores

    def score(self) -> Scored:
        job = self._job
        request = self._request
        with _run_report_withdrawn_on_failure(job):
            spec = self._spec = load_spec(job.project, job.overrides)
        self._check_request(spec)
        caller = self._caller = job.scores_caller(spec, request.file)
        table, answers = request.read(spec)
        answers = _with_holdout_marked(answers, spec)

        with asking(caller):
            with _run_report_withdrawn_on_failure(job):
                calibration = RecordedCalibration(job.project, spec)
            self._calibration = calibration
            if job.write_reports:  # in case the process is killed
                notice = self.notice(_UNDER_WAY)
                write = partial(publishing.write_scores, job.project, notice)
                caller.before_asking = write
            grader = _FileGrader(
                calibration.spec, caller, calibration, anyway=request.anyway
            )
            grades, untrusted = grader.grade(answers)

        scores = Scores(
            title=spec.title,
            file=request.name,
            judge=spec.candidate.name,
            ready=not untrusted,
            passed=False,
            untrusted=untrusted,
            calls=calls_of(caller),
            calibration=calibration_of(calibration.calibrated[0], calibration.at),
        )
        if grades:
            self._add_results(scores, spec, grades, calibration)
            grades = calibration.trusted(grades)
        return Scored(scores, grades, files=self._write(scores, grades, table))

    def _check_request(self, spec: Spec) -> None:
        project = self._job.project
        if self._job.write_reports:
            inputs = filter(None, [self._request.file, *spec.files])
            publishing.check_not_scores(project, inputs)
            publishing.check_scores_files(project)
        has_passes = any(criterion.passing for criterion in spec.criteria)
        if self._request.min_pass_rate is not None and not has_passes:
            raise Mistake(
                "--min-pass-rate needs to know which labels pass. Add 'passing' to the"
                " criterion."
            )

    def _add_results(
        self,
        scores: Scores,
        spec: Spec,
        grades: Sequence[Grades],
        calibration: RecordedCalibration,
    ) -> None:
        request = self._request
        if request.random_sample:
            scores.method = Method.RANDOM_SAMPLE
        for graded, calibrated in zip(grades, calibration.calibrated, strict=True):
            result = score(
                spec,
                graded,
                calibrated,
                at=calibration.at,
                random_sample=request.random_sample,
                min_pass_rate=request.min_pass_rate,
            )
            scores.results.append(result)
        scores.pass_rate = scores.results[0].pass_rate
        may_be_used = scores.ready or request.anyway
        scores.passed = may_be_used and _is_a_release(
            scores.results, request.min_pass_rate
        )

    def _write(
        self, scores: Scores, grades: Sequence[Grades], table: WrittenTable
    ) -> list[Path]:
        project = self._job.project
        if project.scores_cassette.exists():
            with suppress(OSError):  # a replay works in a project that is read-only
                project.make_local()
        if not self._job.write_reports:
            return []
        sheet = None
        if grades:
            kind = self._request.format
            sheet = sheets.with_verdicts(table, grades, ready=scores.ready, kind=kind)
        written, moved = publishing.write_scores(project, scores, sheet)
        for path in moved:
            self._job.console.say(
                f"The rows scored earlier are now in {display_path(path)}."
            )
        return written


class _Graded(NamedTuple):
    """The grades by criterion, if any were given, and why not to rely on them."""

    grades: list[Grades]
    untrusted: list[str]


class _FileGrader(NamedTuple):
    """Grades answers, unless it turns out early that the grades would be no use."""

    spec: Spec
    caller: Caller
    calibration: RecordedCalibration
    anyway: bool

    def grade(self, answers: Sequence[Item]) -> _Graded:
        untrusted = self.calibration.reasons_not_ready()
        if untrusted and not self.anyway:
            return _Graded([], untrusted)
        self.caller.replay.usual_lengths = self.calibration.replay.usual_lengths
        plan = Plan(
            self.spec, [self.spec.candidate], answers=answers, must_be_read=True
        )
        grades = []
        other_model = self._try_one_answer(plan, answers)
        if not other_model:
            grades = grade_until_settled(plan, self.caller)
            other_model = self.calibration.other_model(grades)
        if other_model:
            untrusted.append(
                f"{other_model} Add --fresh to whichever of 'run' and 'score' has the"
                " older replies."
            )
        return _Graded(grades, untrusted)

    def _try_one_answer(self, plan: Plan, answers: Sequence[Item]) -> str | None:
        """Say so if another model answers, before the rest is paid for."""
        spec = self.spec
        caller = self.caller
        priced = caller.price(plan.calls(caller.replay, plan.bare_majority))
        if not priced.calls or not spec.same_model or self.anyway:
            return None
        if caller.options.batch or caller.options.offline:
            return None
        caller.agree(priced)
        first_id = priced.calls[0].question.item
        first = [answer for answer in answers if answer.id == first_id]
        rounds = plan.rounds(caller.replay, plan.bare_majority)
        pilot = Plan(spec, [spec.candidate], answers=first, rounds=rounds)
        return self.calibration.other_model(grade_until_settled(pilot, caller))


def score_answers(job: Job, request: ScoreRequest) -> Scored:
    """Grade the answers, estimate their pass rate, and write the files if asked to."""
    scoring = _Scoring(job, request)
    with reports_replaced_on_failure(
        job,
        make_notice=scoring.notice,
        withdraw=publishing.withdraw_scores,
        write=publishing.write_scores,
    ):
        return scoring.score()
