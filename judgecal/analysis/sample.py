"""A judge's verdicts beside people's labels, as arrays, and every metric measured on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import numpy as np

from judgecal.analysis.results import Cell, Figures, Metric
from judgecal.model import Criterion, Item, Verdict, fold
from judgecal.stats import kappa, rates
from judgecal.stats.distributions import Bools, Floats, Ints

NONE = -1  # in place of a label's index
_ALL_CELLS = 11  # on longer scales, a confusion matrix lists only the cells that hold items
_NO_ITEMS = {
    "fails_caught": "people failed none of these items; add failing examples",
    "passes_kept": "people passed none of these items; add passing examples",
}


def codes(labels: Sequence[str | None], criterion: Criterion) -> Ints:
    index: dict[str | None, int] = {label: at for at, label in enumerate(criterion.scale.labels)}
    return np.array([index.get(label, NONE) for label in labels], dtype=np.int64)


def numbered(values: Sequence[str]) -> tuple[Ints, dict[str, int]]:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64), numbers


def rate(hits: Bools, cases: Ints, why: str = "there are no such items") -> Metric:
    if not len(hits):
        return Metric(None, why=why)
    return Metric(int(hits.sum()) / len(hits), rates.rate_interval(hits, cases), int(hits.sum()), len(hits))


@dataclass(frozen=True, eq=False)
class Sample:
    criterion: Criterion
    source: Sequence[Item]
    rows: Ints  # into `source`
    human: Ints
    judge: Ints
    case: Ints
    abstained: Bools
    lost: Bools  # a trial brought no label
    unstable: Bools | None  # None with one trial
    orders: Ints | None  # for pairs shown both ways: the verdict in each order
    unsure: bool
    _fields: dict[str, tuple[Ints, dict[str, int]]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, criterion: Criterion, items: Sequence[Item], verdicts: Sequence[Verdict], unsure: bool
    ) -> "Sample":
        sample = cls(
            criterion,
            items,
            np.arange(len(items)),
            codes([item.human(criterion) for item in items], criterion),
            np.full(len(items), NONE),
            numbered([item.case for item in items])[0],
            *(np.zeros(len(items), dtype=bool),) * 2,
            None,
            None,
            unsure,
        )
        return sample.judged(verdicts)

    def judged(self, verdicts: Sequence[Verdict]) -> "Sample":
        """The same items with other verdicts."""
        orders, trials = (len(verdicts[0].orders), len(verdicts[0].orders[0])) if verdicts else (1, 1)
        by_order = [label for verdict in verdicts for label in verdict.by_order] if orders > 1 else None
        return replace(
            self,
            judge=codes([verdict.label for verdict in verdicts], self.criterion),
            abstained=np.array([verdict.abstained for verdict in verdicts], dtype=bool),
            lost=np.array([verdict.lost for verdict in verdicts], dtype=bool),
            unstable=np.array([verdict.unstable for verdict in verdicts], dtype=bool) if trials > 1 else None,
            orders=codes(by_order, self.criterion).reshape(-1, 2) if by_order else None,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, keep: Bools | Ints) -> "Sample":
        arrays = {
            name: value[keep] for name, value in vars(self).items() if name in _ARRAYS and value is not None
        }
        return replace(self, **arrays)

    def compact(self, keep: Bools) -> "Sample":
        """Like `where`, but with a `source` that holds only the items kept."""
        source = [self.source[row] for row in self.rows[keep].tolist()]
        return replace(self.where(keep), source=source, rows=np.arange(len(source)), _fields={})

    def put_right(self, these: Bools) -> "Sample":
        """What the sample would be if the judge had got these items right."""
        return replace(
            self,
            judge=np.where(these, self.human, self.judge),
            abstained=self.abstained & ~these,
            unstable=None if self.unstable is None else self.unstable & ~these,
            orders=None
            if self.orders is None
            else np.where(these[:, None], self.human[:, None], self.orders),
        )

    def values(self, name: str) -> tuple[Ints, dict[str, int]]:
        """A field's value for each item as a number, and the number of each value."""
        if name not in self._fields:
            texts, numbers = numbered([item.fields.get(name, "") for item in self.source])
            folded, names = numbered([fold(text) for text in numbers])
            self._fields[name] = folded[texts], names
        return self._fields[name][0][self.rows], self._fields[name][1]

    def only(self, conditions: Sequence[tuple[str, str]]) -> "Sample":
        sample = self
        for name, value in conditions:
            numbers, names = sample.values(name)
            sample = sample.where(numbers == names.get(value, NONE))
        return sample

    def ids(self, these: Bools) -> list[str]:
        """Of these items, the ones that a report may name."""
        return [self.source[row].id for row in self.rows[these].tolist() if not self.source[row].holdout]

    @property
    def k(self) -> int:
        return len(self.criterion.scale.labels)

    @cached_property
    def decided(self) -> "Sample":
        """Abstentions leave the metrics."""
        return self.where(~self.abstained) if self.abstained.any() else self

    @property
    def answered(self) -> Bools:
        return self.judge > NONE

    @property
    def wrong(self) -> Bools:
        return cast(Bools, (self.judge != self.human) & ~self.abstained)

    def passes(self, labels: Ints) -> Bools:
        passing = [label in self.criterion.passing for label in self.criterion.scale.labels]
        return np.array([*passing, False])[labels]

    @property
    def main_kappa(self) -> kappa.Statistic:
        return "weighted_kappa" if self.criterion.scale.ordered else "kappa"

    def filled(self, statistic: kappa.Statistic = "kappa") -> Ints:
        """The verdicts, each missing one as the wrong label that hurts this statistic most."""
        if self.answered.all():
            return self.judge
        counts = kappa.table(self.human[self.answered], self.judge[self.answered], self.k)
        worst = kappa.worst_labels(
            counts, np.bincount(self.human[~self.answered], minlength=self.k), statistic
        )
        return np.where(self.answered, self.judge, worst[self.human])

    def table(self, statistic: kappa.Statistic = "kappa") -> Ints:
        return kappa.table(self.human, self.filled(statistic), self.k)

    def effective_table(self, statistic: kappa.Statistic) -> Floats:
        """The table, shrunk to the number of independent items that its cases are worth."""
        return self.table(statistic) / kappa.case_effect(
            self.human, self.filled(statistic), self.case, self.k, statistic
        )

    def hits(self, name: str) -> tuple[Bools, Ints]:
        """For a rate: which of the items that it counts are hits, and their cases."""
        sample = self if name == "coverage" else self.decided
        human, judge, answered = sample.human, sample.judge, sample.answered
        if name in ("fails_caught", "passes_kept"):
            counted = sample.passes(human) == (name == "passes_kept")
            return (answered & (sample.passes(judge) == sample.passes(human)))[counted], sample.case[counted]
        if name == "order_flips" and sample.orders is not None:
            first, second = sample.orders.T
            return (first != second) | (first == NONE), sample.case
        if name == "unstable" and sample.unstable is not None:
            return sample.unstable, sample.case
        hits = {
            "agreement": judge == human,
            "within_one": answered & (abs(judge - human) <= 1),
            "coverage": answered,
        }
        return hits[name], sample.case

    def metric(self, name: str, *, interval: bool = True) -> Metric:
        sample = self.decided
        if name == "unstable" and self.unstable is None:
            return Metric(None, why="not measured with one trial")
        if name == "order_flips" and self.orders is None:
            return Metric(None, why="not measured with one order")
        if name == "offset":
            gaps, cases = (
                (sample.judge - sample.human)[sample.answered].astype(float),
                sample.case[sample.answered],
            )
            if not len(gaps):
                return Metric(None, why="there are no verdicts")
            return Metric(float(gaps.mean()), rates.mean_interval(gaps, cases))
        if name not in ("kappa", "weighted_kappa", "spearman"):
            return rate(*self.hits(name), _NO_ITEMS.get(name, "there are no such items"))
        statistic = cast(kappa.Statistic, name)
        if len(np.unique(sample.human)) < 2:
            lacking = "passing" if len(sample) and not sample.passes(sample.human).any() else "failing"
            advice = f"{lacking} examples" if self.criterion.passing else "items with other labels"
            return Metric(
                None,
                why=f"people gave all these items one label; add {advice}"
                if len(sample)
                else "there are no such items",
            )
        value = kappa.value(sample.table(statistic), statistic)
        if value is None:
            return Metric(None, why="the judge gave every item the same score")
        return Metric(
            value, kappa.interval(sample.effective_table(statistic), statistic, value) if interval else None
        )

    @property
    def metric_names(self) -> list[str]:
        names = ["agreement", "kappa"]
        names += (
            ["weighted_kappa", "within_one", "spearman", "offset"] if self.criterion.scale.ordered else []
        )
        names += ["fails_caught", "passes_kept"] if self.criterion.passing else []
        names += ["order_flips"] if self.criterion.scale.kind == "pairwise" else []
        return [*names, "unstable", *(["coverage"] if self.unsure else [])]

    def figures(self) -> Figures:
        labels, counts = self.criterion.scale.labels, self.decided.table()
        cells = [
            Cell(labels[human], labels[judge], int(n))
            for (human, judge), n in np.ndenumerate(counts)
            if n or self.k <= _ALL_CELLS
        ]
        return Figures(len(self.decided), cells, {name: self.metric(name) for name in self.metric_names})

    def answered_figures(self) -> Figures:
        figures = self.where(self.answered).figures()
        figures.metrics.pop("coverage", None)
        if self.orders is not None:  # a flip leaves no verdict, though both its orders were answered
            figures.metrics["order_flips"] = self.where((self.orders != NONE).all(axis=1)).metric(
                "order_flips"
            )
        return figures


_ARRAYS = {"rows", "human", "judge", "case", "abstained", "lost", "unstable", "orders"}
