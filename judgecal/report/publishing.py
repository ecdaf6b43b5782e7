"""Writes the reports, and withdraws those that a later failure has made stale."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from judgecal.analysis.results import Calls, Report
from judgecal.analysis.scores import Scores
from judgecal.core.errors import Mistake, Place
from judgecal.core.items import Rows
from judgecal.core.paths import display_path, real
from judgecal.core.text import encodable, fingerprint
from judgecal.files import outputs
from judgecal.files.outputs import Output
from judgecal.report import html, markdown, marks, score_summary, sheets
from judgecal.report.content import ReportContent
from judgecal.report.report_files import RunFiles, ScoreFiles
from judgecal.store.project import Project

_FIX = "Rename or move it, or send the reports to another folder with --out."


class PublishedScores(NamedTuple):
    """The files that `write_scores` has to tell the user about."""

    written: list[Path]
    moved: list[Path]  # where earlier rows now are


def check_report_files(project: Project) -> None:
    """Stop now if `write_report` would have to."""
    outputs.check_folder(project.reports)
    outputs.check_replaceable(RunFiles(project).all, _FIX)


def write_report(project: Project, report: Report) -> None:
    outputs.write(_report_contents(RunFiles(project), report))
    _keep_out_of_git(project, ScoreFiles(project).all)


def _report_contents(files: RunFiles, report: Report) -> dict[Output, bytes]:
    content = ReportContent(report)
    return {
        files.json: _as_json(report),
        files.markdown: marks.marked_markdown(markdown.render(content)),
        files.html: marks.marked_html(html.render(content)),
    }


def _as_json(value: Report | Scores) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def _keep_out_of_git(project: Project, files: Iterable[Output]) -> None:
    """Have git ignore the other command's files.

    They may date from before judgecal did that for each file that it wrote.
    """
    with suppress(OSError):
        names = [file.path.name for file in files if file.is_ours()]
        if names:
            outputs.keep_out_of_git(project.reports, names)


def check_not_scores(project: Project, inputs: Iterable[Path]) -> None:
    """Stop if scoring would write over one of its own inputs.

    Scored rows that are now read as items or answers have become the user's.
    """
    existing = [file.path for file in ScoreFiles(project).all if file.path.exists()]
    for path in inputs:
        if path.exists() and any(map(path.samefile, existing)):
            raise Mistake.at(
                Place(display_path(path)),
                "the scores would be written over this very file. Move it elsewhere,"
                " or send the scores to another folder with --out.",
            )


def check_scores_files(project: Project) -> None:
    """Stop now if `write_scores` would have to."""
    files = ScoreFiles(project)
    outputs.check_folder(project.reports)
    outputs.check_replaceable(files.all, _FIX)
    if any(rows.path.exists() for rows in files.rows.values()):
        outputs.check_folder(files.earlier_folder)


def write_scores(
    project: Project, scores: Scores, sheet: sheets.Sheet | None = None
) -> PublishedScores:
    """Write the summaries, and the scored rows if there are any."""
    check_scores_files(project)
    files = ScoreFiles(project)
    summaries = _summary_contents(files, scores)
    contents = {}
    written = []
    moved = []
    if sheet:
        moved = _retire_rows(project, files, scores.file)
        rows = files.rows[sheet.kind]
        # The stamp goes first. Without it, rows that a crash left alone could not be
        # recognised.
        contents[files.stamp] = _stamp(scores.file, sheet.content)
        contents[rows] = sheet.content
        written.append(rows.path)
    contents.update(summaries)
    written += [file.path for file in summaries]

    outputs.write(contents)
    _keep_out_of_git(project, RunFiles(project).all)
    return PublishedScores(written=written, moved=moved)


def _summary_contents(files: ScoreFiles, scores: Scores) -> dict[Output, bytes]:
    return {
        files.markdown: marks.marked_markdown(score_summary.as_markdown(scores)),
        files.json: _as_json(scores),
    }


def _stamp(scored_file: str, rows: bytes) -> bytes:
    return fingerprint(scored_file, hashlib.sha256(rows).hexdigest()).encode()


def _retire_rows(project: Project, files: ScoreFiles, scored_file: str) -> list[Path]:
    """Clear earlier rows away, and return where those that were kept now are.

    They are kept if they were another file's, or a person has written in them.
    """
    stamp = files.stamp.path
    moved = []
    for rows in files.rows.values():
        if not rows.is_ours():
            continue
        untouched_stamp = _stamp(scored_file, rows.path.read_bytes())
        if stamp.exists() and stamp.read_bytes() == untouched_stamp:
            rows.path.unlink()
        else:
            moved.append(_move_aside(project, rows.path, folder=files.earlier_folder))
    return moved


def _move_aside(project: Project, rows: Path, *, folder: Path) -> Path:
    """Move rows into `folder`, under the first number that is free."""
    number = 1
    while True:
        target = folder / f"{project.name}.scores-{number}{rows.suffix}"
        if not os.path.lexists(target):
            outputs.keep_out_of_git(folder, [target.name])
            return rows.rename(target)
        number += 1


def unfinished_report(project: Project, why: str) -> Report:
    """A report that holds only the reason why there is none."""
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
    """Scores that hold only the reason why there are none."""
    return Scores(
        title=project.name,
        file=file,
        judge="",
        ready=False,
        passed=False,
        unfinished=encodable(why),
        calls=Calls(),
    )


def withdraw_report(project: Project, notice: Report) -> None:
    """Put an unfinished report in place of the earlier one. No new file is made."""
    files = RunFiles(project)
    _withdraw(files.all, partial(_report_contents, files, notice))


def withdraw_scores(project: Project, notice: Scores) -> None:
    """Put unfinished scores in place of the earlier summaries. No new file is made.

    The scored rows stay, since they claim nothing and may hold a person's work.
    """
    files = ScoreFiles(project)
    _withdraw(files.summaries, partial(_summary_contents, files, notice))


def _withdraw(
    files: Sequence[Output], make_notices: Callable[[], dict[Output, bytes]]
) -> None:
    """Replace each file with its notice.

    The files go even if the notices cannot be made, as when that has just failed.
    """
    notices: dict[Output, bytes] = {}
    with suppress(Exception, KeyboardInterrupt):
        notices = make_notices()
    for file in files:
        outputs.withdraw(file, notices.get(file))


def withdraw_ready_report(project: Project, why: str) -> None:
    """Withdraw the report, unless it is known not to say READY."""
    if _may_claim_success(RunFiles(project).json):
        withdraw_report(project, unfinished_report(project, why))


def withdraw_passing_scores(project: Project, why: str) -> None:
    """Withdraw the scores, unless they are known to claim no success."""
    if _may_claim_success(ScoreFiles(project).json):
        withdraw_scores(project, unfinished_scores(project, "scores", why))


def _may_claim_success(json_file: Output) -> bool:
    summary = _summary_in(json_file)
    if summary is None:  # then the pages beside it could say anything
        return True
    return summary.ready or bool(summary.passed)


def has_report_of(project: Project) -> bool:
    """Whether the report is of the spec at this very path, not another of its name."""
    summary = _summary_in(RunFiles(project).json)
    if summary is None:
        return False
    as_typed = summary.spec or ""
    return real(Path(as_typed.strip('"'))) == real(project.spec)


def _summary_in(json_file: Output) -> marks.Summary | None:
    with suppress(OSError):
        if json_file.path.is_file():
            return marks.read_summary(json_file.path)
    return None
