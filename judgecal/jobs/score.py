"""`judgecal score`: grade new answers with the calibrated judge."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.analysis.calibration import Calibrated
from judgecal.analysis.results import Calls
from judgecal.analysis.scores import Scores, calibration_of, score
from judgecal.errors import Mistake, Unfinished
from judgecal.jobs.calibrate import Job, analyse, calls_of, kept, read_history
from judgecal.judging.caller import Caller, Options
from judgecal.judging.grading import PLAIN, Grades, Plan
from judgecal.judging.prompts import shown_fields
from judgecal.model import ColumnJudge, Item, Spec, model_judges, voters
from judgecal.project import shown
from judgecal.report import scores as wording
from judgecal.report import sentences, sheets
from judgecal.report.files import as_json, write
from judgecal.spec.load import load_answers, load_spec
from judgecal.spec.tables import Table
from judgecal.text import count, encodable, field_name, listing

_FORMATS = ("csv", "xlsx")


class Request(NamedTuple):
    file: Path
    sheet: str | None = None
    anyway: bool = False
    random_sample: bool = False
    min_pass_rate: float | None = None
    format: str | None = None


def needed_fields(spec: Spec) -> list[str]:
    """What new answers must bring: the candidate's verdict columns, or what it saw of every labelled item."""
    needed: list[str] = []
    for voter in voters(spec.candidate):
        for criterion in spec.criteria:
            if isinstance(voter, ColumnJudge):
                needed += [*voter.columns[criterion.name].verdicts, *voter.columns[criterion.name].swapped]
            else:
                items = spec.labelled(criterion)
                needed += [
                    name
                    for name in shown_fields(voter, criterion)
                    if all(name in item.fields for item in items)
                ]
    return list(dict.fromkeys(needed))


def _replay_calibration(job: Job, spec: Spec) -> list[tuple[Calibrated, str]]:
    """The candidate's result on each criterion, and when its replies were given."""
    caller = Caller(job.project, job.project.cassette, Options(offline=True), job.console)
    try:
        grades = Plan(spec, [spec.candidate]).grade(caller)
    except Unfinished as missing:
        reasons = str(missing).rpartition("\n")[0]
        advice = (
            "Calibrate it first, with the same --judge, --model and --trials: judgecal run"
            f" {shown(job.project.spec)}"
        )
        raise Unfinished(f"This judge is not calibrated as it now stands. {reasons}\n{advice}") from None
    caller.finish()
    history = read_history(job.project)
    found = analyse(job.project, spec, grades, history)
    return [(c, c.result.usage.first_reply or history.recorded_at(c.snapshot) or "") for c in found]


def _doubts(spec: Spec, calibrations: Sequence[tuple[Calibrated, str]]) -> Iterator[str]:
    for (result, *_), _ in calibrations:
        if not result.ready:
            on = f" on {result.criterion}" if len(calibrations) > 1 else ""
            yield (
                f"The calibration of '{result.judge}'{on} is {sentences.headline(result)}."
                f" {sentences.how_sure(result)}"
            )
    age = (datetime.now(UTC) - datetime.fromisoformat(min(at for _, at in calibrations))).days
    if spec.max_age_days is not None and age >= spec.max_age_days:
        renew = (
            "'judgecal run --fresh'" if model_judges(spec.candidate) else "new verdicts and 'judgecal run'"
        )
        yield (
            f"The calibration is {count(age, 'day')} old, and the spec says that it expires after"
            f" {spec.max_age_days}. Renew it with {renew}."
        )


def _other_model(
    spec: Spec, grades: Sequence[Grades], calibrations: Sequence[tuple[Calibrated, str]]
) -> list[str]:
    then = {model for calibrated, _ in calibrations for model in calibrated.result.usage.models}
    strangers = sorted({model for found in grades for model in found.usage.models} - then)
    if not strangers or not spec.same_model:
        return []
    return [
        f"These answers were graded by {listing(strangers)}, but the calibration was of"
        f" {listing(sorted(then))}. Recalibrate with 'judgecal run --fresh', then use 'judgecal score"
        " --fresh' if the scores are the older."
    ]


def _rows(table: Table, grades: Sequence[Grades], untrusted: bool) -> Iterator[list[str]]:
    """The user's own rows, with the judge's columns added."""
    added = [
        f"{name}.{g.criterion.name}" if len(grades) > 1 else name
        for g in grades
        for name in ("verdict", "reason")
    ]
    added += ["needs a person", *(["warning"] if untrusted else [])]
    while any(field_name(name) in table.columns for name in added):
        added = [f"judge {name}" for name in added]
    yield [*table.columns.values(), *added]
    for at, (_, cells) in enumerate(table.rows):
        verdicts = [found.verdicts[PLAIN][at] for found in grades]
        yield [
            *(cells.get(name, "") for name in table.columns),
            *(text for verdict in verdicts for text in (verdict.label or "", verdict.reason)),
            "no" if all(verdict.label for verdict in verdicts) else "yes",
            *(["NOT READY: do not rely on this judge"] if untrusted else []),
        ]


def _sheet(
    job: Job, request: Request, table: Table, grades: Sequence[Grades], untrusted: bool
) -> dict[str, bytes]:
    kind = request.format or ("xlsx" if table.sheet else "csv")
    if kind == "xlsx" and any(
        len(cell) > sheets.LONGEST_EXCEL_CELL for row in _rows(table, grades, untrusted) for cell in row
    ):
        job.console.say("A cell is longer than a workbook can hold, so the rows are written as CSV.")
        kind = "csv"
    rows = _rows(table, grades, untrusted)
    return {
        f"scores.{kind}": (
            sheets.as_xlsx(rows)
            if kind == "xlsx"
            else sheets.as_csv(rows, ";" if table.separator == ";" else ",")
        )
    }


def _write(job: Job, scores: Scores, sheet: dict[str, bytes]) -> list[Path]:
    """Rows from an earlier scoring are removed, so that they are never read beside this summary."""
    contents = {**sheet, "scores.md": wording.as_markdown(scores).encode(), "scores.json": as_json(scores)}
    for kind in _FORMATS:
        if f"scores.{kind}" not in sheet and sheet:
            job.project.report(f"scores.{kind}").unlink(missing_ok=True)
    write(job.project, contents)
    return [job.project.report(ending) for ending in contents]


def _grade(
    job: Job,
    spec: Spec,
    items: Sequence[Item],
    caller: Caller,
    scores: Scores,
    request: Request,
    calibrations: Sequence[tuple[Calibrated, str]],
) -> list[Grades]:
    plan = Plan(spec, [spec.candidate], items)
    order = caller.order(plan.calls(caller, spec.trials // 2 + 1))
    if order.calls and spec.same_model and not (job.options.batch or job.options.offline or request.anyway):
        # One answer goes first, so that a changed model is found before the rest is paid for.
        caller.agree(order)
        first = next(item for item in items if item.id == order.calls[0].question.item)
        pilot = Plan(spec, [spec.candidate], [first], rounds=plan.rounds)
        scores.untrusted += _other_model(spec, pilot.grade_until_settled(caller), calibrations)
        if scores.untrusted:
            return []
    grades = plan.grade_until_settled(caller)
    caller.finish()
    scores.untrusted += _other_model(spec, grades, calibrations)
    return grades


def run(job: Job, request: Request) -> tuple[Scores, list[Path]]:
    spec = load_spec(job.project, job.overrides)
    spec = replace(spec, judges=(spec.candidate,))
    if request.min_pass_rate is not None and not any(criterion.passing for criterion in spec.criteria):
        raise Mistake("--min-pass-rate needs to know which labels pass. Add 'passing' to the criterion.")
    if request.file.resolve() in [job.project.report(f"scores.{kind}").resolve() for kind in _FORMATS]:
        raise Mistake(
            f"{shown(request.file)}: the scores would be written over this very file. Copy it elsewhere"
            " first."
        )
    table, items = load_answers(spec, request.file, request.sheet, needed_fields(spec))
    scores = Scores(
        title=spec.title,
        file=encodable(request.file.name),
        judge=spec.candidate.name,
        ready=False,
        passed=False,
        calls=Calls(),
    )
    caller = Caller(job.project, job.project.scores_cassette, job.options, job.console)
    grades: list[Grades] = []
    try:
        calibrations = _replay_calibration(job, spec)
        scores.calibration, scores.untrusted = (
            calibration_of(*calibrations[0]),
            list(_doubts(spec, calibrations)),
        )
        if request.anyway or not scores.untrusted:
            grades = _grade(job, spec, items, caller, scores, request, calibrations)
    except (Unfinished, KeyboardInterrupt, OSError) as why:
        stop = kept(caller, why)
        scores.unfinished, scores.calls = str(stop), Calls(caller.live, 0, calls_of(caller).spent)
        _write(job, scores, {})
        raise stop from None
    scores.ready, scores.calls = not scores.untrusted, calls_of(caller)
    if not grades:
        return scores, _write(job, scores, {})
    scores.method = "random sample" if request.random_sample else "any sample"
    scores.results = [
        score(spec, found, calibrated, at, request.random_sample, request.min_pass_rate)
        for found, (calibrated, at) in zip(grades, calibrations, strict=True)
    ]
    scores.pass_rate = scores.results[0].pass_rate
    scores.passed = (scores.ready or request.anyway) and all(
        s.release.met for s in scores.results if s.release
    )
    return scores, _write(job, scores, _sheet(job, request, table, grades, not scores.ready))
