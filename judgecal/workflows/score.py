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
from judgecal.workflows.standing import Standing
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
def _calibration_at_stake(job: Job) -> Iterator[None]:
    """If the spec or its calibration fails here, the last report of `run` is stale."""
    try:
        yield
    except (Mistake, Unfinished, OSError) as error:
        if job.write_reports and job.overrides == Overrides():
            publishing.withdraw_ready_report(job.project, why_stopped(error))
        raise


def _mark_holdout(spec: Spec, answers: list[Item]) -> None:
    """A new answer is held out only if it is one of the spec's own holdout items."""
    held = {item.fingerprint for item in spec.items if item.holdout}
    for index, answer in enumerate(answers):
        is_held = answer.fingerprint in held
        if answer.holdout != is_held:
            answers[index] = replace(answer, holdout=is_held)


def _is_a_pass(result: Score) -> bool:
    """Whether anything was graded, and any --min-pass-rate was met."""
    if result.no_verdict == result.n:
        return False
    return result.release is None or result.release.met


class _Scoring:
    """One scoring. It keeps what is known so far, for the notice if it stops short."""

    def __init__(self, job: Job, request: ScoreRequest) -> None:
        self._job = job
        self._request = request
        self._spec: Spec | None = None
        self._caller: Caller | None = None

    def notice(self, why: str) -> Scores:
        project = self._job.project
        scores = publishing.unfinished_scores(project, self._request.name, why)
        if self._spec:
            scores.title = self._spec.title
            scores.judge = self._spec.candidate.name
        scores.calls = calls_so_far(self._caller)
        return scores

    def score(self) -> Scored:
        job = self._job
        request = self._request
        with _calibration_at_stake(job):
            spec = self._spec = load_spec(job.project, job.overrides)
        self._check_request(spec)
        caller = self._caller = job.scores_caller(spec, request.file)
        table, answers = request.read(spec)
        _mark_holdout(spec, answers)

        scores = self.notice(_UNDER_WAY)
        if job.write_reports:  # in case the process is killed
            caller.before_asking = partial(publishing.write_scores, job.project, scores)
        with asking(caller):
            with _calibration_at_stake(job):
                standing = Standing(job.project, spec)
            scores.calibration = calibration_of(standing.calibrated[0], standing.at)
            scores.untrusted = standing.doubts()
            grader = _FileGrader(spec, caller, standing, anyway=request.anyway)
            grades = grader.grade(answers, doubts=scores.untrusted)

        scores.unfinished = None
        scores.ready = not scores.untrusted
        scores.calls = calls_of(caller)
        if grades:
            self._add_results(scores, spec, grades, standing)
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
        self, scores: Scores, spec: Spec, grades: Sequence[Grades], standing: Standing
    ) -> None:
        request = self._request
        if request.random_sample:
            scores.method = Method.RANDOM_SAMPLE
        for graded, calibrated in zip(grades, standing.calibrated, strict=True):
            result = score(
                spec,
                graded,
                calibrated,
                at=standing.at,
                random_sample=request.random_sample,
                min_pass_rate=request.min_pass_rate,
            )
            scores.results.append(result)
        scores.pass_rate = scores.results[0].pass_rate
        may_be_used = scores.ready or request.anyway
        scores.passed = may_be_used and all(map(_is_a_pass, scores.results))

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


class _FileGrader(NamedTuple):
    """Grades answers, unless it turns out early that the grades would be no use."""

    spec: Spec
    caller: Caller
    standing: Standing
    anyway: bool

    def grade(self, answers: Sequence[Item], doubts: list[str]) -> list[Grades]:
        """The grades by criterion, or none. Any new doubt is added to `doubts`."""
        if doubts and not self.anyway:
            return []
        self.caller.replay.usual_lengths = self.standing.replay.usual_lengths
        plan = Plan(self.spec, [self.spec.candidate], answers=answers)
        if doubt := self._doubt_from_one_answer(plan, answers):
            doubts.append(doubt)
            return []
        grades = grade_until_settled(plan, self.caller)
        if doubt := self.standing.other_model(grades):
            doubts.append(doubt)
        return grades

    def _doubt_from_one_answer(self, plan: Plan, answers: Sequence[Item]) -> str | None:
        """One answer goes first, so a changed model shows before the rest is paid."""
        spec = self.spec
        caller = self.caller
        order = caller.order(plan.calls(caller.replay, plan.bare_majority))
        if not order.calls or not spec.same_model or self.anyway:
            return None
        if caller.options.batch or caller.options.offline:
            return None
        caller.agree(order)
        first_id = order.calls[0].question.item
        first = [answer for answer in answers if answer.id == first_id]
        pilot = Plan(spec, [spec.candidate], answers=first, rounds=plan.rounds)
        return self.standing.other_model(grade_until_settled(pilot, caller))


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
