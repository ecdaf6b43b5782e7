"""Writes the reports, and withdraws those that a later failure has made stale."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

import msgspec

from judgecal.analysis.results import Calls, Report
from judgecal.analysis.scores import Scores
from judgecal.core.errors import Mistake
from judgecal.core.items import Rows
from judgecal.core.paths import real, shown
from judgecal.core.text import encodable, fingerprint
from judgecal.files import outputs
from judgecal.files.outputs import Output
from judgecal.report import html, markdown, marks, score_summary, sheets
from judgecal.store.project import Project

_FIX = "Rename or move it, or send the reports to another folder with --out."


def _report_files(project: Project) -> list[Output]:
    return [
        Output(project.report("json"), marks.is_report_json),
        Output(project.report("md"), marks.is_report_markdown),
        Output(project.report("html"), marks.is_report_html),
    ]


def _summary_files(project: Project) -> list[Output]:
    return [
        Output(project.report("scores.md"), marks.is_scores_markdown),
        Output(project.report("scores.json"), marks.is_scores_json),
    ]


def _stamp_file(project: Project) -> Output:
    return Output(project.reports / f".{project.name}.scores.stamp", marks.is_stamp)


def _rows_file(project: Project, kind: str) -> Output:
    """Rows stay judgecal's when a person writes in them, so they are known by the columns that it added."""

    def recognise(path: Path) -> bool:
        companions = [_stamp_file(project), *_summary_files(project)]
        return any(file.is_ours() for file in companions) and sheets.has_verdicts(path)

    return Output(project.report(f"scores.{kind}"), recognise)


def _rows_files(project: Project) -> list[Output]:
    return [_rows_file(project, kind) for kind in sheets.KINDS]


def _scores_files(project: Project) -> list[Output]:
    return [*_rows_files(project), *_summary_files(project), _stamp_file(project)]


def _as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def _report_contents(project: Project, report: Report) -> dict[Output, bytes]:
    contents = [
        _as_json(report),
        marks.marked_markdown(markdown.render(report)),
        marks.marked_html(html.render(report)),
    ]
    return dict(zip(_report_files(project), contents, strict=True))


def _summary_contents(project: Project, found: Scores) -> dict[Output, bytes]:
    contents = [
        marks.marked_markdown(score_summary.as_markdown(found)),
        _as_json(found),
    ]
    return dict(zip(_summary_files(project), contents, strict=True))


def check_report_files(project: Project) -> None:
    """Stop now if `write_report` would have to."""
    outputs.check_folder(project.reports)
    outputs.check_replaceable(_report_files(project), _FIX)


def check_not_scores(project: Project, inputs: Iterable[Path]) -> None:
    """Scored rows that are now read as items or answers have become the user's."""
    places = [output.path for output in _scores_files(project) if output.path.exists()]
    for path in inputs:
        if path.exists() and any(path.samefile(place) for place in places):
            raise Mistake(
                f"{shown(path)}: the scores would be written over this very file. Move"
                " it elsewhere, or send the scores to another folder with --out."
            )


def check_scores_files(project: Project) -> None:
    """Stop now if `write_scores` would have to."""
    outputs.check_folder(project.reports)
    outputs.check_replaceable(_scores_files(project), _FIX)
    if any(rows.path.exists() for rows in _rows_files(project)):
        outputs.check_folder(project.reports / "earlier")


def _ignore_own(project: Project, files: Iterable[Output]) -> None:
    """The other command's files may date from before judgecal kept them out of git."""
    with suppress(OSError):
        if names := [file.path.name for file in files if file.is_ours()]:
            outputs.keep_out_of_git(project.reports, names)


def write_report(project: Project, report: Report) -> None:
    outputs.write(_report_contents(project, report))
    _ignore_own(project, _scores_files(project))


def _stamp(file: str, rows: bytes) -> bytes:
    return fingerprint(file, hashlib.sha256(rows).hexdigest()).encode()


def _move_to_earlier(project: Project, rows: Path) -> Path:
    folder = project.reports / "earlier"
    paths = (
        folder / f"{project.name}.scores-{number}{rows.suffix}" for number in count(1)
    )
    free = next(path for path in paths if not os.path.lexists(path))
    outputs.keep_out_of_git(folder, [free.name])
    return rows.rename(free)


def _retire_rows(project: Project, file: str) -> list[Path]:
    """Earlier rows make way. They are kept if they were another file's, or a person has written in them."""
    stamp = _stamp_file(project).path
    kept = []
    for rows in _rows_files(project):
        if not rows.is_ours():
            continue
        if stamp.exists() and stamp.read_bytes() == _stamp(
            file, rows.path.read_bytes()
        ):
            rows.path.unlink()
        else:
            kept.append(_move_to_earlier(project, rows.path))
    return kept


def write_scores(
    project: Project, found: Scores, sheet: sheets.Sheet | None = None
) -> tuple[list[Path], list[Path]]:
    """The files written, and where earlier rows were moved to."""
    check_scores_files(project)
    contents = _summary_contents(project, found)
    written = [output.path for output in contents]
    kept = []
    if sheet:
        kept = _retire_rows(project, found.file)
        rows = _rows_file(project, sheet.kind)
        # The stamp goes first: without it, rows that a crash left alone could not be recognised.
        contents = {
            _stamp_file(project): _stamp(found.file, sheet.content),
            rows: sheet.content,
            **contents,
        }
        written.insert(0, rows.path)
    outputs.write(contents)
    _ignore_own(project, _report_files(project))
    return written, kept


def unfinished_report(project: Project, why: str) -> Report:
    return Report(
        title=project.name,
        spec=project.typed,
        candidate="",
        ready=False,
        unfinished=encodable(why),
        calls=Calls(),
        rows=Rows(),
    )


def unfinished_scores(project: Project, file: str, why: str) -> Scores:
    return Scores(
        title=project.name,
        file=file,
        judge="",
        ready=False,
        passed=False,
        unfinished=encodable(why),
        calls=Calls(),
    )


def _withdraw(
    files: Sequence[Output], make_notices: Callable[[], dict[Output, bytes]]
) -> None:
    """The files go even if their notices cannot be made, as when that is what has just failed."""
    notices: dict[Output, bytes] = {}
    with suppress(Exception, KeyboardInterrupt):
        notices = make_notices()
    for file in files:
        outputs.withdraw(file, notices.get(file))


def withdraw_report(project: Project, notice: Report) -> None:
    """Put an unfinished report in place of the earlier one's files. No new file is made."""
    _withdraw(_report_files(project), partial(_report_contents, project, notice))


def withdraw_scores(project: Project, notice: Scores) -> None:
    """As `withdraw_report`. The scored rows stay, since they claim nothing and may hold a person's work."""
    _withdraw(_summary_files(project), partial(_summary_contents, project, notice))


def _summary_in(path: Path) -> marks.Summary | None:
    with suppress(OSError):
        if path.is_file():
            return marks.read_summary(path)
    return None


def _may_claim_success(path: Path) -> bool:
    """By the JSON file. Without one, the pages beside it could say anything."""
    summary = _summary_in(path)
    return summary is None or summary.ready or bool(summary.passed)


def has_report_of(project: Project) -> bool:
    """Whether the report is of the spec at this very path, and not of another with its name."""
    summary = _summary_in(project.report("json"))
    return summary is not None and real(Path((summary.spec or "").strip('"'))) == real(
        project.spec
    )


def withdraw_ready_report(project: Project, why: str) -> None:
    if _may_claim_success(project.report("json")):
        withdraw_report(project, unfinished_report(project, why))


def withdraw_passing_scores(project: Project, why: str) -> None:
    if _may_claim_success(project.report("scores.json")):
        withdraw_scores(project, unfinished_scores(project, "scores", why))
