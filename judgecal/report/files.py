"""Writes the reports."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

import msgspec

from judgecal.analysis.results import Report
from judgecal.analysis.scores import Scores
from judgecal.project import Project, make_ignored, replace_file
from judgecal.report import html, markdown, scores, sheets
from judgecal.text import fingerprint


def _as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def _write(project: Project, contents: Mapping[str, bytes]) -> list[Path]:
    """Write files by their endings. Reports quote the answers, so a new folder is one that git ignores."""
    make_ignored(project.report("").parent)
    for ending, content in contents.items():
        replace_file(project.report(ending), content)
    return [project.report(ending) for ending in contents]


def write_report(project: Project, report: Report) -> None:
    pages = {"md": markdown.render(report).encode(), "html": html.render(report).encode()}
    _write(project, {"json": _as_json(report), **pages})


def write_unfinished(project: Project, report: Report) -> None:
    """If even that cannot be written, as on a full disk, the earlier reports at least do not stay."""
    try:
        write_report(project, report)
    except OSError:
        for ending in ("json", "md", "html"):
            with suppress(OSError):
                project.report(ending).unlink()


def _stamp(file: str, rows: bytes) -> str:
    return fingerprint(file, hashlib.sha256(rows).hexdigest())


def _retire_rows(project: Project, stamp: Path, file: str) -> list[Path]:
    """Earlier rows make way. They are kept if they were another file's, or a person has written in them."""
    kept = []
    for kind in sheets.KINDS:
        if not (path := project.report(f"scores.{kind}")).exists():
            continue
        if stamp.exists() and stamp.read_text(encoding="latin-1") == _stamp(file, path.read_bytes()):
            path.unlink()
        else:
            make_ignored(folder := path.with_name("earlier"))
            names = (folder / f"{project.name}.scores-{n}.{kind}" for n in count(1))
            kept.append(path.rename(next(name for name in names if not name.exists())))
    return kept


def write_scores(
    project: Project, found: Scores, sheet: sheets.Sheet | None = None
) -> tuple[list[Path], list[Path]]:
    """The files written, and where earlier rows were moved to."""
    stamp, rows, kept = project.report("").with_name(f".{project.name}.scores.stamp"), {}, []
    if sheet:
        kept, rows = _retire_rows(project, stamp, found.file), {f"scores.{sheet.kind}": sheet.content}
    summaries = {"scores.md": scores.as_markdown(found).encode(), "scores.json": _as_json(found)}
    written = _write(project, rows | summaries)
    if sheet:
        stamp.write_text(_stamp(found.file, sheet.content), encoding="latin-1")
    return written, kept
