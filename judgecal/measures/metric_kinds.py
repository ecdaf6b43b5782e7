"""What the table of metrics says about each one, and the four ways to measure one."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from msgspec import Struct

from judgecal.core.numbers import Unit
from judgecal.measures.requirements import Requirement, Setup, first_unmet
from judgecal.measures.values import Metric, NotMeasured

if TYPE_CHECKING:  # reading a spec needs the table, but should not wait for numpy
    from judgecal.measures.ranking import RankStatistic
    from judgecal.measures.sample import Sample
    from judgecal.stats.distributions import Bools, Floats, Ints
    from judgecal.stats.kappa import Statistic


class MetricDefinition(Struct, frozen=True, eq=False, kw_only=True):
    """One row of the table of metrics."""

    unit: ClassVar[Unit]

    name: str  # in a gate and in the JSON report
    meaning: str  # in reports
    title: str = ""  # if the name with spaces for underscores will not do
    requirements: tuple[Requirement, ...] = ()
    example_bar: str | None = None  # None if a gate cannot have a bar on it
    bar_help: str = ""  # for the spec reference, if it should say more than `meaning`
    higher_is_better: bool = True
    shows_agreement: bool = True  # a bar on it guards against a judge that is wrong
    by_label: bool = False  # a bar on it must hold for each label that people gave
    counts_lost_trials: bool = False  # a lost trial counts even if there is a verdict
    in_segments: bool = False  # it is also given for each segment
    in_scores: bool = False  # `score` quotes it from the calibration

    @property
    def depends_on_the_judge(self) -> bool:
        """Whether one judge of a spec may have this figure while another has not."""
        return any(requirement.not_measured for requirement in self.requirements)

    def on_exact_scores(self, sample: Sample) -> Ranking | None:
        """How it is measured on this sample, if that is by the order of scores."""
        return None

    def is_reported(self, setup: Setup) -> bool:
        """Whether reports have a row for it, be it only to say "not measured"."""
        for requirement in self.requirements:
            if setup.criterion.scale.kind not in requirement.scales:
                return False
            if not requirement.holds(setup) and not requirement.not_measured:
                return False
        return True

    def measure(
        self, sample: Sample, *, interval: bool = True, whole_cases: bool = False
    ) -> Metric:
        """Its value on a sample.

        Without `interval`, a slow interval is skipped. With `whole_cases`, the
        interval counts each case as one item.
        """
        unmet = first_unmet(self.requirements, sample.setup)
        if unmet and unmet.not_measured:
            return NotMeasured(None, why=unmet.not_measured)
        return self._measure(sample, interval=interval, whole_cases=whole_cases)

    def _measure(self, sample: Sample, *, interval: bool, whole_cases: bool) -> Metric:
        raise NotImplementedError


class Tally(NamedTuple):
    """The items that a rate counts, and which of them are hits."""

    counted: Sample
    hits: Bools


class Rate(MetricDefinition, frozen=True, eq=False, kw_only=True):
    """The share of some items that are hits."""

    unit = Unit.SHARE

    tally: Callable[[Sample], Tally]
    noun: str = "item"  # what it counts
    when_none_counted: str = ""  # if there are items, but none that it counts
    # How advice words the value: "the judge caught 3 of 5 failing answers", or
    # "the verdict changed between trials, or was missing, on 3 of 5 items".
    verb: str = ""
    change: str = ""

    def _measure(self, sample: Sample, *, interval: bool, whole_cases: bool) -> Metric:
        counted, hits = self.tally(sample)
        if len(counted) or not self.when_none_counted:
            return counted.rate(hits, whole_cases=whole_cases)
        if sample.abstained.any():
            return Metric(None, why="the judge decided no such item")
        return Metric(None, why=self.when_none_counted)


class Coefficient(MetricDefinition, frozen=True, eq=False, kw_only=True):
    """A statistic of the confusion matrix, from -1 to 1."""

    unit = Unit.COEFFICIENT

    statistic: Statistic
    with_decimals: Ranking | None = None  # takes its place where labels were rounded

    def on_exact_scores(self, sample: Sample) -> Ranking | None:
        if sample.has_decimals:
            return self.with_decimals
        return None

    def _measure(self, sample: Sample, *, interval: bool, whole_cases: bool) -> Metric:
        from judgecal.measures.confusion import coefficient

        if exact := self.on_exact_scores(sample):
            return exact.measure(sample, interval=interval, whole_cases=whole_cases)
        if sample.has_varied_labels and not sample.decided.has_varied_labels:
            return Metric(None, why="the judge decided items of one label at most")
        return coefficient(
            sample.decided, self.statistic, interval=interval, whole_cases=whole_cases
        )


class Ranking(MetricDefinition, frozen=True, eq=False, kw_only=True):
    """A statistic of the order of exact scores, which no confusion matrix holds."""

    unit = Unit.COEFFICIENT

    statistic: RankStatistic

    def on_exact_scores(self, sample: Sample) -> Ranking | None:
        return self

    def _measure(self, sample: Sample, *, interval: bool, whole_cases: bool) -> Metric:
        from judgecal.measures.ranking import rank_figure

        return rank_figure(
            sample.decided, self.statistic, interval=interval, whole_cases=whole_cases
        )


class Mean(MetricDefinition, frozen=True, eq=False, kw_only=True):
    """The mean of a number that each item with a verdict has.

    Verdicts of "does not apply" all count as the lowest label, or all as the highest,
    whichever takes the mean further from 0.
    """

    unit = Unit.DIFFERENCE

    values: Callable[[Sample], Ints | Floats]

    def _measure(self, sample: Sample, *, interval: bool, whole_cases: bool) -> Metric:
        answered = sample.where(sample.has_verdict)
        if not len(answered):
            return Metric(None, why="there are no verdicts")
        if not answered.not_applicable.any():
            return answered.mean(self.values(answered))
        means = []
        for end in (0, sample.scale_size - 1):
            filled = answered.overruled(answered.not_applicable, end)
            means.append(filled.mean(self.values(filled)))
        return max(means, key=lambda mean: abs(mean.value or 0))
