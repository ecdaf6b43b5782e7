"""Writes the reports."""

import hashlib
from collections.abc import Mapping
from itertools import count
from pathlib import Path

import msgspec

from judgecal.analysis.results import Report
from judgecal.analysis.scores import Scores
from judgecal.project import Project, make_ignored, replace_file
from judgecal.report import html, markdown, scores, sheets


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


def _retire_rows(project: Project, stamp: Path) -> list[Path]:
    """Earlier rows must not stand beside a new summary. If a person has written in them, they are kept."""
    kept = []
    for kind in sheets.KINDS:
        if not (path := project.report(f"scores.{kind}")).exists():
            continue
        if stamp.exists() and stamp.read_bytes() == hashlib.sha256(path.read_bytes()).digest():
            path.unlink()
        else:
            names = (project.report(f"scores.edited-{n}.{kind}") for n in count(1))
            kept.append(path.rename(next(name for name in names if not name.exists())))
    return kept


def write_scores(project: Project, found: Scores, sheet: sheets.Sheet | None) -> list[Path]:
    stamp = project.report("").with_name(f".{project.name}.scores.sha256")
    kept, rows = _retire_rows(project, stamp), {f"scores.{sheet.kind}": sheet.content} if sheet else {}
    summaries = {"scores.md": scores.as_markdown(found).encode(), "scores.json": _as_json(found)}
    written = _write(project, rows | summaries)
    if sheet:
        stamp.write_bytes(hashlib.sha256(sheet.content).digest())
    return written + kept
