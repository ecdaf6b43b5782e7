"""A judge's verdicts beside people's labels, as arrays, and every metric measured on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast, get_args

import numpy as np

from judgecal.core.items import Item
from judgecal.core.labels import Criterion, fold
from judgecal.core.ratings import Verdict
from judgecal.measures.values import Cell, Figures, Metric
from judgecal.stats import kappa, missing, rates
from judgecal.stats.distributions import Bools, Floats, Ints

NONE = -1  # in place of a label's index
_ARRAYS = (
    "rows",
    "human",
    "judge",
    "case",
    "abstained",
    "lost",
    "unstable",
    "orders",
    "answer",
)
_ALL_CELLS = (
    11  # on longer scales, a confusion matrix lists only the cells that hold items
)
_NO_ITEMS = "there are no such items"
_ALL_ABSTAINED = "the judge decided no such item"
_NONE_COUNTED = {
    "fails_caught": "people failed none of these items; add failing examples",
    "passes_kept": "people passed none of these items; add passing examples",
}


def codes(labels: Sequence[str | None], criterion: Criterion) -> Ints:
    index: dict[str | None, int] = {
        label: at for at, label in enumerate(criterion.scale.labels)
    }
    return np.array([index.get(label, NONE) for label in labels], dtype=np.int64)


def numbered(values: Sequence[str]) -> tuple[Ints, dict[str, int]]:
    numbers: dict[str, int] = {}
    return np.array(
        [numbers.setdefault(value, len(numbers)) for value in values], dtype=np.int64
    ), numbers


def rate(hits: Bools, sample: "Sample", whole_cases: bool = False) -> Metric:
    """`hits` has an entry for each row of `sample`."""
    if not len(hits):
        return Metric(None, why=_NO_ITEMS)
    effect = (
        rates.whole_case_effect(sample.case)
        if whole_cases
        else sample.design_effect(hits)
    )
    return Metric(
        int(hits.sum()) / len(hits),
        rates.rate_interval(hits, effect),
        int(hits.sum()),
        len(hits),
    )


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
    unstable: Bools | None = None  # None with one trial
    orders: Ints | None = None  # for pairs shown both ways: the verdict in each order
    answer: Ints | None = (
        None  # one number for the copies of an answer; None when there are no copies
    )
    unsure: bool = False
    _fields: dict[str, tuple[Ints, dict[str, int]]] = field(default_factory=dict)

    @classmethod
    def of_labels(
        cls, criterion: Criterion, items: Sequence[Item], human: Ints, judge: Ints
    ) -> "Sample":
        """Two raters who each gave one label for an item."""
        cases, never = (
            numbered([item.case for item in items])[0],
            np.zeros(len(items), dtype=bool),
        )
        has_copies = any(item.copy_of for item in items)
        answer = numbered([item.original for item in items])[0] if has_copies else None
        return cls(
            criterion,
            items,
            np.arange(len(items)),
            human,
            judge,
            cases,
            never,
            never,
            answer=answer,
        )

    @classmethod
    def of(
        cls,
        criterion: Criterion,
        items: Sequence[Item],
        verdicts: Sequence[Verdict],
        unsure: bool,
    ) -> "Sample":
        human = codes([item.human(criterion) for item in items], criterion)
        return replace(
            cls.of_labels(criterion, items, human, human), unsure=unsure
        ).judged(verdicts)

    def judged(self, verdicts: Sequence[Verdict]) -> "Sample":
        """The same items with other verdicts."""
        orders, trials = (
            (len(verdicts[0].orders), len(verdicts[0].orders[0]))
            if verdicts
            else (1, 1)
        )
        by_order = (
            [label for verdict in verdicts for label in verdict.by_order]
            if orders > 1
            else None
        )
        return replace(
            self,
            judge=codes([verdict.label for verdict in verdicts], self.criterion),
            abstained=np.array([verdict.abstained for verdict in verdicts], dtype=bool),
            lost=np.array([verdict.lost for verdict in verdicts], dtype=bool),
            unstable=np.array([verdict.unstable for verdict in verdicts], dtype=bool)
            if trials > 1
            else None,
            orders=codes(by_order, self.criterion).reshape(-1, 2) if by_order else None,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def where(self, keep: Bools | Ints) -> "Sample":
        arrays = {
            name: array[keep]
            for name in _ARRAYS
            if (array := getattr(self, name)) is not None
        }
        return replace(self, **arrays)

    @property
    def items(self) -> list[Item]:
        return [self.source[row] for row in self.rows.tolist()]

    @cached_property
    def distinct(self) -> int:
        """How many different answers there are."""
        return (
            len(self)
            if self.answer is None
            else int(np.count_nonzero(np.bincount(self.answer)))
        )

    @property
    def copies(self) -> float:
        """Rows for each different answer."""
        return len(self) / self.distinct if len(self) else 1.0

    def design_effect(self, values: Floats | Bools | Ints) -> float:
        """What to divide counts by, for the mean of these values."""
        return rates.mean_design_effect(values, self.case, self.copies)

    @cached_property
    def firsts(self) -> Bools:
        """One row for each answer; more only where its copies differ in their label or verdict."""
        keep = np.ones(len(self), dtype=bool)
        if self.answer is None or self.distinct == len(self):
            return keep
        arrays = (
            self.answer,
            self.human,
            self.judge,
            self.abstained,
            self.lost,
            self.unstable,
            self.orders,
        )
        outcomes = np.column_stack(
            [array for array in arrays if array is not None]
        ).tolist()
        items = self.items
        seen = set()
        for at in sorted(
            range(len(self)), key=lambda at: (bool(items[at].copy_of), items[at].id)
        ):
            outcome = tuple(outcomes[at])
            keep[at] = outcome not in seen
            seen.add(outcome)
        return keep

    @property
    def once(self) -> "Sample":
        """The sample with each answer counted once."""
        return self if self.firsts.all() else self.where(self.firsts)

    @cached_property
    def held(self) -> Bools:
        """Which items are in the holdout."""
        return np.array([item.holdout for item in self.items], dtype=bool)

    def compact(self, keep: Bools) -> "Sample":
        """Like `where`, but with a `source` that holds only the items kept."""
        kept = self.where(keep)
        return replace(kept, source=kept.items, rows=np.arange(len(kept)), _fields={})

    def put_right(self, these: Bools) -> "Sample":
        """What the sample would be if the judge had got these items right."""
        return replace(
            self,
            judge=np.where(these, self.human, self.judge),
            abstained=self.abstained & ~these,
            lost=self.lost & ~these,
            unstable=None if self.unstable is None else self.unstable & ~these,
            orders=None
            if self.orders is None
            else np.where(these[:, None], self.human[:, None], self.orders),
        )

    def values(self, name: str) -> tuple[Ints, dict[str, int]]:
        """A field's value for each item as a number, and the number of each value."""
        if name not in self._fields:
            texts, numbers = numbered(
                [item.fields.get(name, "") for item in self.source]
            )
            folded, names = numbered([fold(text) for text in numbers])
            self._fields[name] = folded[texts], names
        return self._fields[name][0][self.rows], self._fields[name][1]

    def spelling(self, name: str) -> str:
        """How a field is written on items that share its value."""
        return min(
            " ".join(text.split())
            for text in {item.fields.get(name, "") for item in self.items}
        )

    def only(self, conditions: Sequence[tuple[str, str]]) -> "Sample":
        sample = self
        for name, value in conditions:
            numbers, names = sample.values(name)
            sample = sample.where(numbers == names.get(value, NONE))
        return sample

    def ids(self, these: Bools) -> list[str]:
        """Of these items, the ones that a report may name."""
        return [item.id for item in self.where(these).items if not item.holdout]

    @property
    def k(self) -> int:
        return len(self.criterion.scale.labels)

    @property
    def kinds(self) -> int:
        """How many different labels people gave."""
        return int(np.count_nonzero(np.bincount(self.human)))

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
        passing = [
            label in self.criterion.passing for label in self.criterion.scale.labels
        ]
        return np.array([*passing, False])[labels]

    @property
    def main_kappa(self) -> kappa.Statistic:
        return "weighted_kappa" if self.criterion.scale.ordered else "kappa"

    def _known(self) -> tuple[Ints, Ints]:
        """The table of the items with a verdict, and how many of each human label have none."""
        counts = kappa.table(
            self.human[self.answered], self.judge[self.answered], self.k
        )
        return counts, np.bincount(self.human[~self.answered], minlength=self.k)

    def filled(self, statistic: kappa.Statistic) -> Ints:
        """The verdicts, each missing one as the wrong label that hurts plain or weighted kappa most."""
        if self.answered.all():
            return self.judge
        worst = missing.worst_labels(*self._known(), weighted=statistic != "kappa")
        return np.where(self.answered, self.judge, worst[self.human])

    def table(self, statistic: kappa.Statistic = "kappa") -> Ints:
        counts, lacking = self._known()
        return (
            missing.worst_table(counts, lacking, statistic) if lacking.any() else counts
        )

    def effective_table(
        self, statistic: kappa.Statistic, whole_cases: bool = False
    ) -> Floats:
        """The table, shrunk to the number of independent items that its cases are worth."""
        if whole_cases:
            return self.table(statistic) / rates.whole_case_effect(self.case)
        effect = kappa.case_effect(
            self.human,
            self.filled(statistic),
            self.case,
            self.k,
            statistic,
            self.copies,
        )
        return self.table(statistic) / effect

    def hits(self, name: str) -> tuple[Bools, "Sample"]:
        """For a rate: which of the items that it counts are hits, and those items."""
        sample = self if name == "coverage" else self.decided
        human, judge, answered = sample.human, sample.judge, sample.answered
        if name in ("fails_caught", "passes_kept"):
            counted = sample.passes(human) == (name == "passes_kept")
            return (answered & (sample.passes(judge) == sample.passes(human)))[
                counted
            ], sample.where(counted)
        if name == "order_flips" and sample.orders is not None:
            first, second = sample.orders.T
            return (first != second) | (first == NONE) | (
                sample.lost & ~answered
            ), sample
        if name == "unstable" and sample.unstable is not None:
            return sample.unstable, sample
        hits = {
            "agreement": judge == human,
            "within_one": answered & (abs(judge - human) <= 1),
            "coverage": answered,
        }
        return hits[name], sample

    def _offset(self) -> Metric:
        given = self.where(self.answered)
        if not len(given):
            return Metric(None, why="there are no verdicts")
        gaps = (given.judge - given.human).astype(float)
        return Metric(
            float(gaps.mean()), rates.mean_interval(gaps, given.case, given.copies)
        )

    def _coefficient(
        self, statistic: kappa.Statistic, interval: bool, whole_cases: bool
    ) -> Metric:
        if not len(self):
            return Metric(None, why=_NO_ITEMS)
        if self.kinds < 2:
            lacking = "failing" if self.passes(self.human).any() else "passing"
            advice = (
                f"{lacking} examples"
                if self.criterion.passing
                else "items with other labels"
            )
            return Metric(
                None, why=f"people gave all these items one label; add {advice}"
            )
        value = kappa.value(self.table(statistic), statistic)
        if value is None:
            return Metric(None, why="the judge gave every item the same score")
        if not interval:
            return Metric(value)
        return Metric(
            value,
            kappa.interval(
                self.effective_table(statistic, whole_cases), statistic, value
            ),
        )

    def can_measure(self, name: str) -> bool:
        """Some metrics need several trials, or both orders of a pair."""
        if name == "unstable":
            return self.unstable is not None
        return name != "order_flips" or self.orders is not None

    def metric(
        self, name: str, *, interval: bool = True, whole_cases: bool = False
    ) -> Metric:
        """With `whole_cases`, the interval counts each case as one item."""
        if not self.can_measure(name):
            return Metric(
                None,
                why=(
                    "not measured with one"
                    f" {'trial' if name == 'unstable' else 'order'}"
                ),
            )
        if name == "offset":
            return self._offset()
        if name in get_args(kappa.Statistic):
            if self.decided.kinds < 2 <= self.kinds:
                return Metric(None, why="the judge decided items of one label at most")
            return self.decided._coefficient(
                cast(kappa.Statistic, name), interval, whole_cases
            )
        hits, counted = self.hits(name)
        if not len(hits) and name in _NONE_COUNTED:
            return Metric(
                None,
                why=_NONE_COUNTED[name] if not self.abstained.any() else _ALL_ABSTAINED,
            )
        return rate(hits, counted, whole_cases)

    @property
    def metric_names(self) -> list[str]:
        names = ["agreement", "kappa"]
        names += (
            ["weighted_kappa", "within_one", "spearman", "offset"]
            if self.criterion.scale.ordered
            else []
        )
        names += ["fails_caught", "passes_kept"] if self.criterion.passing else []
        names += ["order_flips"] if self.criterion.scale.pairwise else []
        return [*names, "unstable", *(["coverage"] if self.unsure else [])]

    def figures(self) -> Figures:
        labels, counts = self.criterion.scale.labels, self.decided.table()
        cells = [
            Cell(labels[human], labels[judge], int(n))
            for (human, judge), n in np.ndenumerate(counts)
            if n or self.k <= _ALL_CELLS
        ]
        return Figures(
            len(self.decided),
            cells,
            {name: self.metric(name) for name in self.metric_names},
        )

    def answered_figures(self) -> Figures:
        figures = self.where(self.answered).figures()
        figures.metrics.pop("coverage", None)
        if (
            self.orders is not None
        ):  # a flip leaves no verdict, though both its orders were answered
            both = (self.orders != NONE).all(axis=1) & (self.answered | ~self.lost)
            figures.metrics["order_flips"] = self.where(both).metric("order_flips")
        return figures
