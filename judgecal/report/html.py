"""The report to mail to a colleague: one page that fetches nothing."""

import base64
import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from judgecal.core.text import printable
from judgecal.report.content import ReportContent
from judgecal.report.figures import WrittenFigure
from judgecal.report.provenance import RANGES
from judgecal.report.text_table import Badge, TableCell

_TEMPLATES = Path(__file__).parent / "templates"
_BADGE = Markup('<span class="badge {}">{}</span>')
_FIGURE = Markup('<b>{}</b> <span class="span">({})</span>')


class _Inlined(NamedTuple):
    """A style sheet or a script that is part of the page."""

    text: Markup
    sha256: str  # by which the page's policy allows it, and nothing else


@cache
def _inlined(*names: str) -> _Inlined:
    text = "".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names)
    digest = hashlib.sha256(text.encode()).digest()
    return _Inlined(Markup(text), sha256=base64.b64encode(digest).decode())


def _cell(cell: TableCell) -> str:
    """Mark up a cell: an outcome is a badge, and an interval stands back."""
    if isinstance(cell, Badge):
        return _BADGE.format(cell.tone, cell.text)
    if isinstance(cell, WrittenFigure) and cell.interval:
        return _FIGURE.format(cell.value, cell.interval)
    return str(cell)


@cache
def _environment() -> Environment:
    """The templates.

    Compiling costs more than rendering, so each optional part of the page is a
    template of its own, which loads only if it is used.
    """
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
        auto_reload=False,
    )
    environment.filters["cell"] = _cell
    return environment


def render(content: ReportContent) -> str:
    template = _environment().get_template("report.html")
    style_sheets = ["look.css", "report.css"]
    if any(result.cut for result in content.report.results):
        style_sheets.append("cuts.css")
    page = template.render(
        content=content,
        report=content.report,
        about_ranges=RANGES,
        style=_inlined(*style_sheets),
        script=_inlined("report.js"),
    )
    return printable(page)
