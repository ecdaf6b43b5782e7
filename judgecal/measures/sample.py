"""A judge's verdicts beside people's labels, as arrays with one entry for each item."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from judgecal.core.cuts import Cut
from judgecal.core.decimals import exact_label
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import Item
from judgecal.core.labels import NOT_APPLICABLE, Criterion
from judgecal.core.ratings import Verdict
from judgecal.measures.field_values import FieldValues, Numbered, numbered
from judgecal.measures.requirements import Setup
from judgecal.measures.values import Metric
from judgecal.stats import rates
from judgecal.stats.cut_search import CROSS_FIT_EFFECT
from judgecal.stats.distributions import Bools, Floats, Ints

NONE = -1  # in place of a label's index

NO_ITEMS = "there are no such items"
_OUTCOMES = (
    "copy_group",
    "human",
    "judge",
    "abstained",
    "not_applicable",
    "lost",
    "unstable",
    "orders",
)
_NUMBERS = ("scores", "human_rests", "judge_rests")
_ARRAYS = ("rows", "case", "cross_fitted", *_NUMBERS, *_OUTCOMES)


def codes(labels: Sequence[str | None], criterion: Criterion) -> Ints:
    """Each label's index on the scale, or NONE."""
    indexes: dict[str | None, int] = {}
    for index, label in enumerate(criterion.scale.labels):
        indexes[label] = index
    return np.array([indexes.get(label, NONE) for label in labels], dtype=np.int64)


def flags(values: Sequence[bool]) -> Bools:
    return np.array(values, dtype=bool)


def _scores(verdicts: Sequence[Verdict], cut: Cut | None) -> Floats | None:
    if cut is None:
        return None
    scores: Floats = np.array([verdict.score for verdict in verdicts], dtype=float)
    return cut.sign * scores


def _rests(numbers: Sequence[float]) -> Floats | None:
    """What rounding takes from each number. None if it takes nothing from any."""
    exact = np.array(numbers, dtype=float)
    rests: Floats = exact - np.floor(exact + 0.5)
    if not rests.any():
        return None
    return rests


def _human_rests(items: Sequence[Item], criterion: Criterion) -> Floats | None:
    if not criterion.scale.ordered or not any(item.exact for item in items):
        return None
    return _rests([exact_label(item, criterion) or 0 for item in items])


def _judge_rests(verdicts: Sequence[Verdict], criterion: Criterion) -> Floats | None:
    if not criterion.scale.ordered:
        return None
    return _rests([verdict.exact or 0 for verdict in verdicts])


def _with_rests(labels: Ints, rests: Floats | None) -> Floats:
    if rests is None:
        return labels.astype(float)
    return labels + rests


def _changed(numbers: Floats | None, these: Bools, to: float) -> Floats | None:
    if numbers is None:
        return None
    return np.where(these, to, numbers)


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample:
    """Some items, with the label and the verdict of each as an index on the scale."""

    criterion: Criterion
    source: Sequence[Item]  # a sample shares it with the parts that are taken from it
    source_fields: FieldValues
    rows: Ints  # into `source`
    human: Ints
    judge: Ints  # NONE without a verdict, and for "does not apply"
    case: Ints
    abstained: Bools
    not_applicable: Bools  # the judge said so
    lost: Bools  # a trial brought no label
    unstable: Bools | None = None  # None with one trial
    orders: Ints | None = None  # for pairs shown both ways: the verdict in each order
    copy_group: Ints | None = None  # the same for copies; None if there are none
    unsure: bool = False  # the judge may abstain
    cut: Cut | None = None  # if the judge gives scores
    scores: Floats | None = None  # with a cut: a higher one is better; NaN if missing
    cross_fitted: Bools | None = None  # the verdict rests on a cut found without it
    # On a range, what rounding took from each label. None if none was a decimal.
    human_rests: Floats | None = None
    judge_rests: Floats | None = None

    @classmethod
    def of_labels(
        cls, criterion: Criterion, items: Sequence[Item], human: Ints, judge: Ints
    ) -> Self:
        """The sample of two raters who each gave one label for an item."""
        copy_group = None
        if any(item.copy_of for item in items):
            copy_group = numbered([item.original for item in items]).numbers
        never = np.zeros(len(items), dtype=bool)
        return cls(
            criterion=criterion,
            source=items,
            source_fields=FieldValues(items),
            rows=np.arange(len(items)),
            human=human,
            judge=judge,
            case=numbered([item.case for item in items]).numbers,
            abstained=never,
            not_applicable=never,
            lost=never,
            copy_group=copy_group,
        )

    @classmethod
    def of(
        cls,
        criterion: Criterion,
        items: Sequence[Item],
        verdicts: Sequence[Verdict],
        unsure: bool,
    ) -> Self:
        """The sample of a judge's verdicts."""
        human = codes([item.human(criterion) for item in items], criterion)
        sample = cls.of_labels(criterion, items, human=human, judge=human)
        rests = _human_rests(items, criterion)
        return replace(sample, unsure=unsure, human_rests=rests).judged(verdicts)

    @classmethod
    def of_grades(cls, grades: Grades, unsure: bool) -> Self:
        """The sample of a calibration, which knows of any cut on the judge's scores."""
        verdicts = grades.verdicts[PLAIN]
        sample = cls.of(grades.criterion, grades.items, verdicts, unsure=unsure)
        if grades.is_cross_fitted:
            sample = replace(sample, cross_fitted=~sample.in_holdout)
        return replace(sample, cut=grades.cut, scores=_scores(verdicts, grades.cut))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def setup(self) -> Setup:
        return Setup(
            criterion=self.criterion,
            several_trials=self.unstable is not None,
            both_orders=self.orders is not None,
            unsure=self.unsure,
            fields=self.source_fields,
            gives_numbers=self.cut is not None,
        )

    # The same items with other verdicts.

    def judged(self, verdicts: Sequence[Verdict]) -> Self:
        unstable = None
        if verdicts and verdicts[0].trial_count > 1:
            unstable = flags([verdict.unstable for verdict in verdicts])
        orders = None
        if verdicts and len(verdicts[0].orders) > 1:
            labels: list[str | None] = []
            for verdict in verdicts:
                labels += verdict.by_order
            orders = codes(labels, self.criterion).reshape(-1, 2)
        return replace(
            self,
            judge=codes([verdict.label for verdict in verdicts], self.criterion),
            abstained=flags([verdict.abstained for verdict in verdicts]),
            not_applicable=flags(
                [verdict.label == NOT_APPLICABLE for verdict in verdicts]
            ),
            lost=flags([verdict.lost for verdict in verdicts]),
            unstable=unstable,
            orders=orders,
            scores=_scores(verdicts, self.cut),
            judge_rests=_judge_rests(verdicts, self.criterion),
        )

    def overruled(self, these: Bools, labels: Ints | int) -> Self:
        """The sample if the judge had given these items other labels."""
        return replace(
            self,
            judge=np.where(these, labels, self.judge),
            not_applicable=self.not_applicable & ~these,
            scores=_changed(self.scores, these, to=np.nan),
            judge_rests=_changed(self.judge_rests, these, to=0),
        )

    @property
    def at_worst(self) -> Self:
        """The sample with each "does not apply" taken as the worst wrong label.

        As a category of its own it lowers the agreement expected by chance, so kappa
        would reward a judge for saying it in place of a wrong label.
        """
        if not self.not_applicable.any():
            return self
        return replace(self, not_applicable=np.zeros(len(self), dtype=bool))

    def steadied(self, labels: Sequence[str | None]) -> Self:
        """The sample if each unstable item had got its one of `labels` every time."""
        assert self.unstable is not None
        steady = self.overruled(self.unstable, codes(labels, self.criterion))
        return replace(steady, unstable=np.zeros(len(self), dtype=bool))

    def put_right(self, these: Bools) -> Self:
        """The sample if the judge had got these items right."""
        unstable = self.unstable
        if unstable is not None:
            unstable = unstable & ~these
        orders = self.orders
        if orders is not None:
            orders = np.where(these[:, None], self.human[:, None], orders)
        return replace(
            self.overruled(these, self.human),
            abstained=self.abstained & ~these,
            lost=self.lost & ~these,
            unstable=unstable,
            orders=orders,
        )

    # Parts of the sample.

    def where(self, keep: Bools | Ints) -> Self:
        arrays = {}
        for name in _ARRAYS:
            array = getattr(self, name)
            if array is not None:
                arrays[name] = array[keep]
        return replace(self, **arrays)

    def compact(self, keep: Bools) -> Self:
        """Like `where`, but with a `source` that holds only the items kept."""
        kept = self.where(keep)
        items = kept.items
        rows = np.arange(len(items))
        return replace(kept, source=items, source_fields=FieldValues(items), rows=rows)

    def only(self, conditions: Sequence[tuple[str, str]]) -> Self:
        """The items that have each of these (field, folded value) pairs."""
        sample = self
        for name, value in conditions:
            numbers, by_text = sample.values(name)
            sample = sample.where(numbers == by_text.get(value, NONE))
        return sample

    @cached_property
    def decided(self) -> Self:
        """The sample without abstentions, which most metrics leave out."""
        if self.abstained.any():
            return self.where(~self.abstained)
        return self

    # Copies of one answer.

    @cached_property
    def answer_count(self) -> int:
        """How many different answers there are."""
        if self.copy_group is None:
            return len(self)
        return int(np.count_nonzero(np.bincount(self.copy_group)))

    @property
    def copies(self) -> float:
        """The mean number of rows for an answer."""
        if not len(self):
            return 1.0
        return len(self) / self.answer_count

    @cached_property
    def firsts(self) -> Bools:
        """One row for each answer; more where its copies differ in label or verdict."""
        keep = np.ones(len(self), dtype=bool)
        if self.answer_count == len(self):
            return keep
        arrays = [getattr(self, name) for name in _OUTCOMES]
        outcomes = np.column_stack([a for a in arrays if a is not None]).tolist()
        originals_first = [(bool(item.copy_of), item.id) for item in self.items]
        seen = set()
        for row in sorted(range(len(self)), key=originals_first.__getitem__):
            outcome = tuple(outcomes[row])
            keep[row] = outcome not in seen
            seen.add(outcome)
        return keep

    @property
    def once(self) -> Self:
        """The sample with each answer counted once."""
        if self.firsts.all():
            return self
        return self.where(self.firsts)

    # The items and their fields.

    @property
    def items(self) -> list[Item]:
        return [self.source[row] for row in self.rows.tolist()]

    @cached_property
    def in_holdout(self) -> Bools:
        """Which items are in the holdout."""
        return flags([item.holdout for item in self.items])

    def ids(self, these: Bools) -> list[str]:
        """The ids of these items, but for those in the holdout."""
        return [item.id for item in self.where(these).items if not item.holdout]

    def values(self, name: str) -> Numbered:
        """Each item's value of a field."""
        numbers, by_text = self.source_fields[name]
        return Numbered(numbers[self.rows], by_text)

    def matches(self, name: str, test: Callable[[str], bool]) -> Bools:
        """Which items have a value of this field that passes a test."""
        numbers, by_text = self.values(name)
        return flags([test(text) for text in by_text])[numbers]

    def lengths(self, name: str) -> Ints:
        """The length of each item's text in this field."""
        lengths = [len(item.fields.get(name, "")) for item in self.items]
        return np.array(lengths, dtype=np.int64)

    # Labels and verdicts.

    @property
    def scale_size(self) -> int:
        return len(self.criterion.scale.labels)

    @property
    def has_varied_labels(self) -> bool:
        """Whether people gave more than one label."""
        return int(np.count_nonzero(np.bincount(self.human))) > 1

    @property
    def answered(self) -> Bools:
        """Which items the judge gave a label of the scale."""
        return self.judge > NONE

    @property
    def has_verdict(self) -> Bools:
        """Which items the judge gave a label, or said "does not apply" of."""
        return self.answered | self.not_applicable

    @property
    def wrong(self) -> Bools:
        """A missing verdict or an N/A is wrong, and an abstention is not."""
        differs: Bools = self.judge != self.human
        return differs & ~self.abstained

    @property
    def lost_verdict(self) -> Bools:
        """Which items have no verdict, and lost a trial."""
        return self.lost & ~self.has_verdict

    @property
    def by_order(self) -> tuple[Ints, Ints]:
        """The verdicts on pairs as they were written, and with the answers swapped."""
        assert self.orders is not None
        return self.orders[:, 0], self.orders[:, 1]

    @property
    def has_both_orders(self) -> Bools:
        first, second = self.by_order
        return (first > NONE) & (second > NONE)

    @property
    def has_decimals(self) -> bool:
        """Whether labels or verdicts on a range were rounded."""
        return self.human_rests is not None or self.judge_rests is not None

    @property
    def exact_human(self) -> Floats:
        """People's labels before they were rounded, counted from the lowest label."""
        return _with_rests(self.human, self.human_rests)

    @property
    def exact_judge(self) -> Floats:
        return _with_rests(self.judge, self.judge_rests)

    def passes(self, labels: Ints) -> Bools:
        """Which of these labels count as a pass. NONE does not."""
        criterion = self.criterion
        passing = [label in criterion.passing for label in criterion.scale.labels]
        return flags([*passing, False])[labels]

    # Estimates. They allow for the likeness of the items in one case.

    @property
    def fitting_effect(self) -> float:
        """What to divide counts by, because cuts were fitted on these same items."""
        if self.cross_fitted is not None and self.cross_fitted.any():
            return CROSS_FIT_EFFECT
        return 1.0

    def design_effect(self, values: Floats | Bools | Ints) -> float:
        """What to divide counts by, for the mean of these values."""
        effect = rates.mean_design_effect(values, self.case, self.copies)
        return effect * self.fitting_effect

    def rate(self, hits: Bools, *, whole_cases: bool = False) -> Metric:
        """The share of the items that are hits."""
        if not len(hits):
            return Metric(None, why=NO_ITEMS)
        if whole_cases:
            effect = rates.whole_case_effect(self.case) * self.fitting_effect
        else:
            effect = self.design_effect(hits)
        total = int(hits.sum())
        interval = rates.rate_interval(hits, effect)
        return Metric(total / len(hits), interval, hits=total, of=len(hits))

    def mean(self, values: Ints | Floats) -> Metric:
        floats = values.astype(float)
        interval = rates.mean_interval(floats, self.case, self.copies)
        return Metric(float(floats.mean()), interval)
