"""One self-contained page."""

from judgecal.analysis.results import Report


def render(report: Report) -> str:
    return ""
