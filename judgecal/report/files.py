"""Writes the reports."""

from collections.abc import Mapping

import msgspec

from judgecal.analysis.results import Report
from judgecal.project import Project, make_ignored, replace_file
from judgecal.report import html, markdown


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n"


def write(project: Project, contents: Mapping[str, bytes]) -> None:
    """Write files by their endings. Reports quote the answers, so a new folder is one that git ignores."""
    make_ignored(project.report("").parent)
    for ending, content in contents.items():
        replace_file(project.report(ending), content)


def write_report(project: Project, report: Report) -> None:
    write(
        project,
        {
            "json": as_json(report),
            "md": markdown.render(report).encode(),
            "html": html.render(report).encode(),
        },
    )
