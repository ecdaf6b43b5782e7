"""The report to mail to a colleague: one page that fetches nothing."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from judgecal.analysis.results import Report
from judgecal.core.text import listing, printable
from judgecal.report import advice, drawing, figures, reading, sentences, tables

_TEMPLATES = Path(__file__).parent / "templates"
_MOST_MOMENTS = 30
_FIGURE = re.compile(r"([-+]?[\d.]+%?) (\([-+\d.% to]+\))")
_TONES = {
    "READY": "good",
    "met": "good",
    "NOT READY": "bad",
    "MISSED": "bad",
    "DETECTED": "bad",
    "really worse": "bad",
    "READY, DRIFT": "warn",
    "NOT READY, DRIFT": "bad",
}


def _cell(text: str) -> str:
    """An outcome becomes a badge, and an interval stands back from its value."""
    if text in _TONES:
        return Markup('<span class="badge {}">{}</span>').format(_TONES[text], text)
    if figure := _FIGURE.fullmatch(text):
        return Markup('<b>{}</b> <span class="span">{}</span>').format(*figure.groups())
    return text


@cache
def _static(*names: str) -> tuple[Markup, str]:
    """Files to inline, and the hash by which the page's policy allows them and nothing else."""
    text = "".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in names)
    return Markup(text), base64.b64encode(
        hashlib.sha256(text.encode()).digest()
    ).decode()


@cache
def _environment() -> Environment:
    """Compiling costs more than rendering, so each optional part is a template that loads only if used."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,
        auto_reload=False,
    )
    environment.filters |= {"cell": _cell, "listing": listing}
    environment.globals |= {
        "advice": advice,
        "drawing": drawing,
        "figures": figures,
        "reading": reading,
        "sentences": sentences,
        "tables": tables,
        "zip": zip,
        "meanings": {
            figures.name_of(name): meaning for name, meaning in figures.MEANINGS.items()
        },
        "most_moments": _MOST_MOMENTS,
    }
    return environment


def render(report: Report) -> str:
    style, style_hash = _static("look.css", "report.css")
    script, script_hash = _static("report.js")
    page = _environment().get_template("report.html")
    return printable(
        page.render(
            report=report,
            sections=list(advice.sections(report)),
            style=style,
            style_hash=style_hash,
            script=script,
            script_hash=script_hash,
        )
    )
