"""A spec, read and checked."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from msgspec import Struct, field
from msgspec.structs import replace

from judgecal.core.bars import Bar
from judgecal.core.cuts import Cut
from judgecal.core.grades import Grades
from judgecal.core.items import Item, Rows
from judgecal.core.judge import Assignment, Judge
from judgecal.core.labels import NOT_APPLICABLE, Criterion
from judgecal.core.layout import Layout
from judgecal.core.memory import Memory
from judgecal.core.models import Model
from judgecal.core.score_ranges import ScoreRange, range_of


class Spec(Struct, frozen=True, eq=False, kw_only=True):
    """What to measure, on which items, with which judges, and how good they must be."""

    title: str
    criteria: tuple[Criterion, ...]
    items: tuple[Item, ...]
    judges: tuple[Judge, ...]
    candidate: Judge  # the judge whose result decides READY
    trials: int
    gates: Mapping[str, tuple[Bar, ...]]  # by criterion
    layout: Layout
    rows: Rows = Rows()
    purpose: str | None = None  # set when the purpose supplied the gate
    segments: tuple[str, ...] = ()
    probes: Mapping[str, str | None] = {}  # name -> the author's own text
    unsure: bool = False
    has_holdout: bool = False
    max_age_days: int | None = None
    same_model: bool = True  # a calibration expires when another model answers
    warnings: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()  # the files of items that it names
    memory: Memory = field(default_factory=Memory)  # of these items, for the history
    memory_is_new: bool = False  # the history does not hold it yet
    # By criterion, the number of items whose labels were all given for another text.
    stale_labels: Mapping[str, int] = {}
    # For `pass_if: find it`, by the names of a judge and a criterion. New answers get
    # no verdict from such a judge until a calibration has filled this in.
    found_cuts: Mapping[tuple[str, str], Cut] = {}
    # By the same names, the scores that a cut was tested on, whether given or found.
    score_ranges: Mapping[tuple[str, str], ScoreRange] = {}

    def with_cuts_of(self, calibration: Sequence[Grades]) -> Self:
        """The spec, ready to grade new answers by the cuts that these grades have."""
        cuts = {}
        ranges = {}
        for grades in calibration:
            for voter in grades.voters:
                if voter.cut is None:
                    continue
                names = (voter.judge.name, voter.criterion.name)
                cuts[names] = voter.cut
                if scores := voter.scores():
                    ranges[names] = range_of(scores)
        return replace(self, found_cuts=cuts, score_ranges=ranges)

    def assignment(
        self, judge: Judge, criterion: Criterion, answers: Sequence[Item]
    ) -> Assignment:
        """What a judge needs to grade new answers, which get no probes."""
        return Assignment(
            criterion=criterion,
            items=answers,
            probes={},
            unsure=self.unsure,
            found_cut=self.found_cuts.get((judge.name, criterion.name)),
            score_range=self.score_ranges.get((judge.name, criterion.name)),
        )

    def labelled(self, criterion: Criterion) -> list[Item]:
        """The items that have a label, without repeated rows. N/A is no label."""
        labelled = []
        for item in self.items:
            if not item.repeat and item.human(criterion) not in (None, NOT_APPLICABLE):
                labelled.append(item)
        return labelled

    def not_applicable(self, criterion: Criterion) -> list[Item]:
        """The items that people marked N/A, without repeated rows."""
        marked = []
        for item in self.items:
            if not item.repeat and item.is_not_applicable(criterion):
                marked.append(item)
        return marked

    def graded(self, judge: Judge, criterion: Criterion) -> list[Item]:
        """The labelled items that can test this judge.

        Those whose label its prompt gives away cannot, nor can those whose saved
        verdicts are an earlier judge's. Items marked N/A test whether it can tell them,
        unless that would mean paying a model that is not allowed to say so.
        """
        facts = judge.facts(criterion)
        given_away = {example.original for example in facts.examples}
        untested: list[str | None] = [None]
        if not facts.may_say_not_applicable(criterion):
            untested.append(NOT_APPLICABLE)
        graded = []
        for item in self.items:
            if item.repeat or item.human(criterion) in untested:
                continue
            is_current = item.outdated.isdisjoint(facts.verdict_columns)
            if is_current and item.original not in given_away:
                graded.append(item)
        return graded

    def models(self, judge: Judge) -> tuple[Model, ...]:
        """The models that this judge asks, which are the same for every criterion."""
        return judge.facts(self.criteria[0]).models

    def needed_fields(self, judge: Judge) -> list[str]:
        """The fields that a new answer must have for this judge to grade it.

        These are its verdict columns, and whatever it has seen of every item so far.
        """
        needed = []
        for criterion in self.criteria:
            items = self.labelled(criterion) or self.items
            facts = judge.facts(criterion)
            for name in facts.shown_fields:
                if all(name in item.fields for item in items):
                    needed.append(name)
            needed.extend(facts.verdict_columns)
        return list(dict.fromkeys(needed))
