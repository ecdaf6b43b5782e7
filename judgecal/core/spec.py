"""A spec, read and checked."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct, field

from judgecal.core.bars import Bar
from judgecal.core.items import Item, Layout, Rows
from judgecal.core.judge import (
    Judge,
    model_judges,
    verdict_columns,
)
from judgecal.core.labels import Criterion
from judgecal.core.memory import Memory


class Spec(Struct, frozen=True, eq=False):
    title: str
    criteria: tuple[Criterion, ...]
    items: tuple[Item, ...]
    judges: tuple[Judge, ...]
    candidate: Judge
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
    same_model: bool = True
    warnings: tuple[str, ...] = ()
    files: tuple[Path, ...] = ()  # the files of items that it names
    memory: Memory = field(default_factory=Memory)  # of these items, for the history
    memory_is_new: bool = False  # the history does not hold it yet
    stale_labels: Mapping[
        str, int
    ] = {}  # by criterion: items whose labels were all given for another text

    def labelled(self, criterion: Criterion) -> list[Item]:
        return [
            item for item in self.items if not item.repeat and item.human(criterion)
        ]

    def graded(self, judge: Judge, criterion: Criterion) -> list[Item]:
        """The labelled items, less any that the judge's prompt gives away or whose verdicts are outdated."""
        given = {
            example.original
            for voter in model_judges(judge)
            for example in voter.examples
        }
        columns = verdict_columns(judge, criterion)
        return [
            item
            for item in self.labelled(criterion)
            if item.original not in given and item.outdated.isdisjoint(columns)
        ]
