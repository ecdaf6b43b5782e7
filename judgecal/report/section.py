"""A report's findings, grouped by criterion."""

from typing import NamedTuple

from judgecal.analysis.results import About, Humans, Report, Result


class Section(NamedTuple):
    """All that a report holds on one criterion."""

    report: Report
    about: About
    results: list[Result]  # one for each judge
    candidate: Result
    humans: Humans | None  # None unless several people gave labels

    @property
    def has_holdout(self) -> bool:
        return self.about.holdout is not None


def sections_of(report: Report) -> list[Section]:
    humans = {entry.criterion: entry for entry in report.humans}
    sections = []
    for about in report.criteria:
        by_judge = {}
        for result in report.results:
            if result.criterion == about.name:
                by_judge[result.judge] = result
        section = Section(
            report=report,
            about=about,
            results=list(by_judge.values()),
            candidate=by_judge[report.candidate],
            humans=humans.get(about.name),
        )
        sections.append(section)
    return sections


def failing_criteria(report: Report) -> list[str]:
    """The criteria on which the candidate is not ready."""
    failing = []
    for result in report.results:
        if result.judge == report.candidate and not result.ready:
            failing.append(result.criterion)
    return failing
