"""Reads a spec's criteria: each one's scale, levels and passing labels."""

import re
from collections.abc import Sequence

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.labels import (
    NOT_APPLICABLE,
    PAIRWISE,
    PASS_FAIL,
    UNSURE,
    Criterion,
    Scale,
    ScaleKind,
    fold,
    off_scale,
)
from judgecal.core.text import excerpt
from judgecal.files.located import Map
from judgecal.spec.listed_na import set_na_apart
from judgecal.spec.merged_labels import merged_if_scored

NEITHER = "neither"  # under `passing`: of two labels, none is better than the other

_PASS_FAIL = re.compile(r"pass ?(/|-|or) ?fail")
_RANGE = re.compile(r"(?P<low>-?\d{1,6}) ?(?:-|\u2013|to|\.\.) ?\+?(?P<high>-?\d{1,6})")
_ONLY_PASS = frozenset({"pass"})


def parse_criteria(document: Map, problems: Problems) -> list[Criterion]:
    """The spec's criteria, without those whose scale cannot be read."""
    criteria = []
    for name, entry in document.get("criteria", {}).items():
        if entry.was_rejected("scale"):
            continue
        with problems.collecting(entry.place_of("scale")):
            criterion = _parse_criterion(name, entry, problems)
            criteria.append(merged_if_scored(criterion, document))
            if "unsure" in document and criterion.scale.read(UNSURE):
                problems.add(
                    entry.place_of("scale"),
                    "with 'unsure: ask a person', no category can be called unsure."
                    " Rename it.",
                )
    return criteria


def parse_scale(written: str | Sequence[str], place: Place) -> Scale:
    """Read `pass/fail`, `pairwise`, a range such as `1-5`, or a list of categories."""
    if not isinstance(written, str):
        return _parse_categories(written, place)
    text = fold(written)
    if _PASS_FAIL.fullmatch(text):
        return PASS_FAIL
    if text == "pairwise":
        return PAIRWISE
    return _parse_range(written, place)


def _parse_range(written: str, place: Place) -> Scale:
    ends = _RANGE.fullmatch(fold(written))
    if not ends or int(ends["low"]) >= int(ends["high"]):
        raise Mistake.at(
            place,
            f"'{excerpt(written)}' is not a scale. Write pass/fail, a range from low to"
            " high such as 1-5, a list of categories such as [billing, shipping], or"
            " pairwise.",
        )
    scores = range(int(ends["low"]), int(ends["high"]) + 1)
    _check_size(len(scores), place)
    labels = tuple(map(str, scores))
    spellings = {label: label for label in labels}
    return Scale(ScaleKind.RANGE, labels, spellings)


def _parse_categories(written: Sequence[str], place: Place) -> Scale:
    _check_size(len(written), place)
    labels = tuple(label.strip() for label in written)
    spellings = {fold(label): label for label in labels}
    if len(spellings) < len(labels) or "" in spellings:
        raise Mistake.at(
            place, "a category is blank or there twice. Give each its own name."
        )
    if set(spellings) == set(PASS_FAIL.labels):
        return PASS_FAIL
    return Scale(ScaleKind.CATEGORIES, labels, spellings)


def _check_size(label_count: int, place: Place) -> None:
    if label_count > limits.LABELS:
        raise Mistake.at(
            place,
            f"this scale is past the limit of {limits.LABELS} labels. Use a coarser"
            " one.",
        )


def _parse_criterion(name: str, entry: Map, problems: Problems) -> Criterion:
    scale = parse_scale(entry.get("scale", "pass/fail"), entry.place_of("scale"))
    if scale.kind is ScaleKind.CATEGORIES:
        passing = {fold(text) for text in entry.get("passing", ())}
        scale = set_na_apart(scale, passing=passing - {NEITHER})
    reader = _ScaleLabelReader(name, entry, scale=scale, problems=problems)
    return Criterion(
        name=name,
        description=entry.get("description", "").strip(),
        scale=scale,
        reference=entry.get("reference", "").strip(),
        levels=reader.levels(),
        passing=reader.passing(),
        applies=entry.get("applies", "").strip(),
        formerly=_former_names(entry),
    )


def _former_names(entry: Map) -> tuple[str, ...] | None:
    """The criterion's earlier names, or None if the spec does not say."""
    if "formerly" not in entry:
        return None
    return tuple(name.strip() for name in entry["formerly"] if fold(name) != "none")


class _ScaleLabelReader:
    """Reads the keys of a criterion that name labels of its scale."""

    def __init__(
        self, name: str, entry: Map, *, scale: Scale, problems: Problems
    ) -> None:
        self._name = name
        self._entry = entry
        self._scale = scale
        self._problems = problems

    def levels(self) -> dict[str, str]:
        """What each label means."""
        levels = {}
        for text, meaning in self._entry.get("levels", {}).items():
            if label := self._read_label(text, self._entry["levels"].place_of(text)):
                levels[self._scale.as_listed(label)] = meaning.strip()
        return levels

    def passing(self) -> frozenset[str]:
        """The labels that count as a pass."""
        if self._scale is PASS_FAIL:
            if self._listed_as_passing() - _ONLY_PASS:
                self._report_no_meaning()
            return _ONLY_PASS
        if "passing" not in self._entry:
            return self._passing_by_default()
        if self._says_neither():
            return frozenset()

        passing = self._listed_as_passing()
        if passing and self._scale is PAIRWISE:
            self._report_no_meaning()
        elif len(passing) == len(self._scale.labels):
            self._problems.add(
                self._entry.place_of("passing"),
                "every label is listed as passing. Leave out those that are a fail.",
            )
        return passing

    def _read_label(self, text: str, place: Place) -> str | None:
        label = self._scale.read(text)
        if self._scale.listed_not_applicable:
            label = self._scale.outcome(text)
        if label is None:
            self._problems.add(place, off_scale(text, self._name, self._scale))
        return label

    def _listed_as_passing(self) -> frozenset[str]:
        labels = set()
        for text in self._entry.get("passing", ()):
            if label := self._read_label(text, self._entry.place_of("passing")):
                labels.add(label)
        if labels == {NOT_APPLICABLE}:
            self._problems.add(
                self._entry.place_of("passing"),
                "N/A is neither a pass nor a fail. List the labels of a good answer.",
            )
        return frozenset(labels - {NOT_APPLICABLE})

    def _passing_by_default(self) -> frozenset[str]:
        """Pass, on a list that has only pass and fail beside N/A. Otherwise none."""
        by_spelling = {fold(label): label for label in self._scale.labels}
        if by_spelling.keys() == set(PASS_FAIL.labels):
            return frozenset({by_spelling["pass"]})
        self._check_passing_can_be_left_out()
        return frozenset()

    def _says_neither(self) -> bool:
        """Whether `passing` holds only the word neither, and that is not a label."""
        words = [fold(text) for text in self._entry["passing"]]
        return words == [NEITHER] and not self._scale.read(NEITHER)

    def _check_passing_can_be_left_out(self) -> None:
        """Demand `passing` on two labels, or the gate would lose its bar on fails."""
        if len(self._scale.labels) != 2 or self._entry.was_rejected("passing"):
            return
        first, second = self._scale.labels
        self._problems.add(
            self._entry.place_of("scale"),
            f"it is not known which of '{excerpt(first)}' and '{excerpt(second)}' marks"
            " a good answer. Below 'scale', add 'passing:' and that label. If neither"
            f" is better, add 'passing: {NEITHER}'.",
        )

    def _report_no_meaning(self) -> None:
        self._problems.add(
            self._entry.place_of("passing"),
            f"'passing' has no meaning for {self._scale.kind}. Remove this line.",
        )
