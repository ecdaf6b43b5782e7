"""What a report says, and when each part appears. The renderers only lay it out.

A part that does not apply is None or empty. Each is worked out on first use, so the
terminal pays only for what it shows, and Markdown and HTML share the rest.
"""

from functools import cached_property
from typing import NamedTuple

from judgecal.analysis.results import Humans, Report, Result
from judgecal.core.grades import Wording
from judgecal.core.text import listing
from judgecal.measures.metrics import AGREEMENT, KAPPA, METRICS
from judgecal.report import (
    comparisons,
    cut_lines,
    drawing,
    gate_lines,
    probe_lines,
    provenance,
    readiness,
    reading,
    tables,
)
from judgecal.report.cautions import cautions_for, remarks_on
from judgecal.report.cut_chart import CutChart, cut_chart
from judgecal.report.figures import title_of
from judgecal.report.highlights import Tone
from judgecal.report.matrix import ConfusionMatrix, confusion_matrix
from judgecal.report.section import Section, sections_of
from judgecal.report.text_table import TextTable
from judgecal.report.what_next import next_step

_MOST_MOMENTS = 30


class ComparisonContent(NamedTuple):
    """One judge against another, with the items that it fixed and broke."""

    text: str
    changed_items: dict[str, str]  # a title, and the ids that it stands over


class CutsContent(NamedTuple):
    """What a judge that gives scores would catch and keep at each cut."""

    about: str
    table: TextTable
    chart: CutChart | None


class PeopleContent(NamedTuple):
    """How well people agree with each other."""

    summary: str
    pairs: TextTable | None
    has_disputes: bool
    tally: str
    disputed: TextTable | None  # those outside the holdout


class HistoryContent(NamedTuple):
    """The latest calibrations."""

    table: TextTable
    trends: list[drawing.Trend]
    left_out: int  # earlier ones


class JudgeContent:
    """What a report says about one judge on one criterion."""

    def __init__(self, section: Section, result: Result) -> None:
        self._section = section
        self.result = result
        self.name = result.judge
        self.is_candidate = result is section.candidate
        self.headline = readiness.headline(result)

    @cached_property
    def gate(self) -> list[gate_lines.GateLine]:
        return gate_lines.lines_of(self.result)

    @cached_property
    def matrix(self) -> ConfusionMatrix:
        return confusion_matrix(self._section.about, self.result)

    @cached_property
    def heat_map(self) -> drawing.HeatMap:
        return drawing.heat_map(self.matrix)

    @cached_property
    def comparison(self) -> ComparisonContent | None:
        comparison = self.result.comparison
        if comparison is None:
            return None
        results = self._section.results
        text = comparisons.with_other_judge(self.result, comparison, results)
        where = " on dev" if comparison.dev else ""
        changed_items = {}
        if comparison.fixed:
            changed_items[f"Fixed{where}"] = listing(comparison.fixed)
        if comparison.broke:
            changed_items[f"Broke{where}"] = listing(comparison.broke)
        return ComparisonContent(text, changed_items)

    @cached_property
    def notes(self) -> list[str]:
        """How its cut was found, and how it compares with people and its baseline."""
        notes = []
        if self.result.cut and self.result.cut.found:
            has_holdout = self._section.has_holdout
            notes.append(cut_lines.how_found(self.result.cut, has_holdout=has_holdout))
        if with_people := comparisons.with_people(self.result):
            notes.append(with_people)
        if self.result.drift:
            notes.append(comparisons.with_baseline(self.result.drift))
        return notes

    @cached_property
    def tradeoff(self) -> TextTable | None:
        if not self.result.tradeoff:
            return None
        return tables.tradeoff(self.result.tradeoff)

    @cached_property
    def cuts(self) -> CutsContent | None:
        cut = self.result.cut
        if not cut or not (table := cut_lines.trade_table(cut)):
            return None
        about = cut_lines.about_the_trade(cut, has_holdout=self._section.has_holdout)
        return CutsContent(about, table, cut_chart(cut))

    @cached_property
    def segments(self) -> TextTable | None:
        if not self.result.segments:
            return None
        return tables.by_segment(self.result.segments)

    @cached_property
    def probes(self) -> list[probe_lines.ProbeLine]:
        return probe_lines.lines_of(self._section.about, self.result)

    @cached_property
    def brief_lists(self) -> list[reading.BriefList]:
        return reading.brief_lists(self.result)

    @cached_property
    def prompts(self) -> dict[str, Wording]:
        """Its prompts, by title."""
        prompts = {}
        if self.result.prompt:
            prompts["Prompt"] = self.result.prompt
        if self.result.reworded:
            prompts["Reworded prompt"] = self.result.reworded
        return prompts


class CriterionContent:
    """What a report says about one criterion. The verdict is the candidate's."""

    def __init__(self, section: Section) -> None:
        self._section = section
        self.about = section.about
        self.judges = [JudgeContent(section, result) for result in section.results]
        self.candidate = next(judge for judge in self.judges if judge.is_candidate)
        self.other_judges = [judge for judge in self.judges if not judge.is_candidate]

        self.headline = self.candidate.headline
        self.how_sure = readiness.how_sure(section.candidate)
        self.next_step = next_step(section)
        self.cautions = cautions_for(section)
        self.remarks = remarks_on(section)
        self.rows = provenance.rows(section.report, section.about)
        self.gate_source = gate_lines.source_of_bars(section.report, section.candidate)
        self.purpose = gate_lines.purpose_of_bars(section.report, section.candidate)

    @cached_property
    def side_by_side(self) -> TextTable:
        matrices = [judge.matrix for judge in self.judges]
        return tables.side_by_side(self._section.results, matrices)

    @cached_property
    def side_by_side_with_counts(self) -> TextTable:
        """The same with the matrices as rows, which suits a scale of two labels."""
        matrices = [judge.matrix for judge in self.judges]
        return tables.side_by_side(self._section.results, matrices, with_counts=True)

    @cached_property
    def comparisons(self) -> list[ComparisonContent]:
        return [judge.comparison for judge in self.judges if judge.comparison]

    @cached_property
    def answered_only(self) -> TextTable | None:
        results = self._section.results
        if any(result.answered_only.n < result.n for result in results):
            return tables.answered_only(results)
        return None

    @cached_property
    def meanings(self) -> dict[str, str]:
        """What each metric means, by its title."""
        names = tables.metric_names([judge.result.metrics for judge in self.judges])
        return {title_of(name): METRICS[name].meaning for name in names}

    @cached_property
    def people(self) -> PeopleContent | None:
        return _people(self._section.humans, most=reading.MOST_LISTED)

    @cached_property
    def people_in_brief(self) -> PeopleContent | None:
        return _people(self._section.humans, most=reading.MOST_LISTED_IN_BRIEF)

    @cached_property
    def history(self) -> HistoryContent | None:
        """None until there is a second calibration."""
        history = self._section.report.history
        moments = [moment for moment in history if moment.criterion == self.about.name]
        if len(moments) <= 1:
            return None
        latest = moments[-_MOST_MOMENTS:]
        trends = [
            drawing.trend(
                AGREEMENT.name, title=title_of(AGREEMENT.name), moments=latest
            ),
            drawing.trend(KAPPA.name, title=tables.kappa_title(latest), moments=latest),
        ]
        left_out = len(moments) - len(latest)
        return HistoryContent(tables.history(latest), trends, left_out)

    @cached_property
    def long_list(self) -> reading.LongList:
        """The items to read, the candidate's first. The criteria share the room."""
        results = [judge.result for judge in [self.candidate, *self.other_judges]]
        room = reading.MOST_LISTED // len(self._section.report.criteria)
        return reading.long_list(results, room)

    @cached_property
    def calls(self) -> TextTable | None:
        results = [result for result in self._section.results if result.usage.calls]
        if not results:
            return None
        return tables.calls(results)


class ReportContent:
    """What a whole report says."""

    def __init__(self, report: Report) -> None:
        self.report = report
        self.overall = readiness.overall(report)
        self.criteria = [CriterionContent(section) for section in sections_of(report)]
        self.has_several_criteria = len(self.criteria) > 1
        self.calls = provenance.calls(report) or ""

    @property
    def tone(self) -> Tone:
        if self.report.ready:
            return Tone.GOOD
        if self.report.unfinished:
            return Tone.WARN
        return Tone.BAD


def _people(humans: Humans | None, *, most: int) -> PeopleContent | None:
    """The part on people, which lists at most `most` disputed items."""
    if humans is None:
        return None
    pairs = None
    if humans.pairs:
        pairs = tables.pairs_of_people(humans.pairs)
    disputed = None
    if humans.disputed:
        disputed = tables.disputed_items(humans.disputed[:most])
    tally = reading.tally(
        "Disputed items",
        total=humans.disputed_count,
        in_dev=len(humans.disputed),
        most=most,
    )
    return PeopleContent(
        summary=provenance.people(humans),
        pairs=pairs,
        has_disputes=humans.disputed_count > 0,
        tally=tally,
        disputed=disputed,
    )
