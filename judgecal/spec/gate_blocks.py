"""Reads the blocks that an author wrote under `gate`: bars, and what they apply to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judgecal.core.bars import Bar
from judgecal.core.errors import Place, Problems
from judgecal.core.labels import Criterion, fold
from judgecal.core.text import field_name, suggest
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map
from judgecal.measures.metrics import METRICS
from judgecal.measures.probes import PROBES
from judgecal.measures.requirements import Requirement, Setup, first_unmet
from judgecal.spec.thresholds import is_floor, parse_threshold

_SETTINGS = ("only", "confirmed")  # every other key of a block is a bar


class _BlockScope(NamedTuple):
    """The criteria and the items that a block applies to."""

    criteria: Sequence[Criterion]
    field_values: tuple[tuple[str, str], ...] = ()  # empty for all items


class BlockReader:
    """Reads a gate's blocks one by one, and gathers their bars by criterion."""

    def __init__(
        self, dataset: Dataset, setups: Mapping[Criterion, Setup], problems: Problems
    ) -> None:
        self._dataset = dataset
        self._setups = setups
        self._problems = problems
        self.bars: dict[Criterion, list[Bar]] = {
            criterion: [] for criterion in dataset.criteria
        }

    def read(self, block: Map) -> None:
        scope = self._read_scope(block.get("only"))
        metrics = [key for key in block if key not in _SETTINGS]
        # After an earlier problem, the block's bar may have been taken out as wrong.
        if not metrics and not self._problems:
            self._problems.add(
                block.place,
                "this block has no bar. Add one under it, such as 'kappa: at least"
                " 0.80'.",
            )
        for metric in metrics:
            with self._problems.collecting(block.place_of(metric)):
                self._read_bar(block, metric, scope)

    def _read_bar(self, block: Map, metric: str, scope: _BlockScope) -> None:
        place = block.place_of(metric)
        bar = Bar(
            metric=metric,
            threshold=parse_threshold(metric, block[metric], place),
            at_least=is_floor(metric),
            only=scope.field_values,
            must_confirm=block.get("confirmed", False),
        )
        if bar.only and metric not in METRICS:
            self._problems.add(
                place,
                f"'{metric}' is tested on all items. Move it to a block of its own.",
            )
        if not self._dataset.table:
            return  # without the items, it is not known what can be measured
        for criterion in self._measurable_on(scope.criteria, metric, place):
            self.bars[criterion].append(bar)

    def _measurable_on(
        self, criteria: Sequence[Criterion], metric: str, place: Place
    ) -> list[Criterion]:
        """The criteria on which a bar can be measured. Each other one is reported."""
        measurable = []
        reasons: dict[Criterion, str] = {}
        for criterion in criteria:
            unmet = first_unmet(_requirements(metric), self._setups[criterion])
            if unmet:
                reasons[criterion] = unmet.problem
            else:
                measurable.append(criterion)

        if not reasons:
            return measurable
        if not measurable:
            reason = reasons[criteria[0]]
            self._problems.add(place, f"'{metric}' {reason}, or remove this bar.")
            return []

        example = measurable[0].name
        fix = f"move this bar to a block with 'only: {{criterion: {example}}}'"
        for criterion, reason in reasons.items():
            if _is_for_another_scale(metric, criterion):
                self._problems.warn(
                    place,
                    f"'{metric}' has no meaning on the scale of '{criterion.name}', so"
                    f" it is no bar there. If that is what you mean, {fix}.",
                )
            else:
                self._problems.add(
                    place, f"for '{criterion.name}', '{metric}' {reason}, or {fix}."
                )
        return measurable

    def _read_scope(self, only: Map | None) -> _BlockScope:
        criteria = self._dataset.criteria
        if not only:
            return _BlockScope(criteria)
        field_values = []
        for key, value in only.items():
            field = field_name(key)
            if field == "criterion" and self._means_a_criterion(value):
                criteria = self._criteria_called(value, criteria, only.place_of(key))
            else:
                self._check_field_value(only, key)
                field_values.append((field, fold(value)))
        return _BlockScope(criteria, tuple(field_values))

    def _means_a_criterion(self, value: str) -> bool:
        """Whether `criterion: value` is about a criterion, not a field of that name."""
        if any(criterion.name == value for criterion in self._dataset.criteria):
            return True
        return fold(value) not in self._labelled_values("criterion")

    def _criteria_called(
        self, name: str, criteria: Sequence[Criterion], place: Place
    ) -> list[Criterion]:
        matches = [criterion for criterion in criteria if criterion.name == name]
        if not matches:
            names = [criterion.name for criterion in self._dataset.criteria]
            self._problems.add(
                place, f"there is no criterion called '{name}'. {suggest(name, names)}"
            )
        return matches

    def _check_field_value(self, only: Map, key: str) -> None:
        """Report an entry under `only` that no labelled item matches."""
        field = field_name(key)
        if self._dataset.table and field not in self._dataset.fields:
            hint = suggest(key, self._dataset.fields)
            self._problems.add(
                only.place_of(key), f"no item has a field called '{key}'. {hint}"
            )
            return
        value = only[key]
        known_values = self._labelled_values(field)
        if known_values and fold(value) not in known_values:
            hint = suggest(value, sorted(known_values - {""}))
            self._problems.add(
                only.place_of(key),
                f"no labelled item has '{value}' under '{key}'. {hint}",
            )

    def _labelled_values(self, field: str) -> set[str]:
        """The folded values that a field has among the labelled items."""
        values = set()
        for item in self._dataset.items:
            if any(item.labels.values()):
                values.add(fold(item.fields.get(field, "")))
        return values


def _requirements(metric: str) -> tuple[Requirement, ...]:
    if metric in METRICS:
        return METRICS[metric].requirements
    if metric in PROBES:
        return PROBES[metric].requirements
    return ()  # drift


def _is_for_another_scale(metric: str, criterion: Criterion) -> bool:
    kind = criterion.scale.kind
    return any(kind not in requirement.scales for requirement in _requirements(metric))
