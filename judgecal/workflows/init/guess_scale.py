"""Guesses the scale that a file's labels are on."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from judgecal.core import limits
from judgecal.core.errors import Place
from judgecal.core.labels import PAIRWISE, PASS_FAIL, Scale
from judgecal.spec.criteria import parse_scale
from judgecal.workflows.init.column import Column, ColumnKind

_FAILED_CALLS = frozenset(
    {"error", "unknown", "none", "invalid", "timeout", "refused", "garbage"}
)
_SCORE = re.compile(r"-?\d{1,3}")
_FRACTION_OR_LARGE_NUMBER = re.compile(r"-?\d*[.,]\d+|-?\d{4,}")
_TYPO_LIKENESS = 0.75  # that of "fial" to "fail"
_FEWEST_CATEGORIES = 2
_OUT_OF_TEN = 10
_NEARLY_TEN = (8, 9)
_PERCENT = 100


def scale_from(written: str | Sequence[str]) -> Scale:
    """The scale that a spec means by a name, a range or a list of categories."""
    return parse_scale(written, Place(""))


def values_in(columns: Iterable[Column]) -> dict[str, str]:
    """Each folded value in the columns, with the first column's spelling of it."""
    values: dict[str, str] = {}
    for column in columns:
        for value, spelling in column.values.items():
            values.setdefault(value, spelling)
    return values


def guess_scale(
    raters: Sequence[Column], *, judges: Sequence[Column] = (), has_pairs: bool
) -> Scale | None:
    """The scale of `raters`, widened to what `judges` say beside it.

    It is None when the values do not tell. `has_pairs` says that rows have two answers.
    """
    values = _without_typos(values_in(raters))
    if not values:
        return None
    if _are_preferences(values, has_pairs=has_pairs):
        return PAIRWISE

    verdicts = _verdicts_in(judges)
    if all(rater.kind is ColumnKind.NUMBERS for rater in raters):
        if has_pairs or any(map(_FRACTION_OR_LARGE_NUMBER.fullmatch, values)):
            return None
        scale = _numeric_scale(scores=_scores(values), judged=_scores(verdicts))
        if scale is not PASS_FAIL:
            return scale
        # Among ones and zeros, a stray word is a mistake and not a category.
        values = {value: values[value] for value in filter(_SCORE.fullmatch, values)}

    if values.keys() <= PASS_FAIL.spellings.keys():
        return PASS_FAIL
    if not all(rater.could_be_labels for rater in raters):
        return None
    return _categories(values=values, verdicts=verdicts)


def _without_typos(values: dict[str, str]) -> dict[str, str]:
    """Leave out a mistyped pass or fail, to be reported and not become a category."""
    well_spelt = [value for value in values if value in PASS_FAIL.spellings]
    kept = {}
    for value, spelling in values.items():
        lookalikes = get_close_matches(value, well_spelt, cutoff=_TYPO_LIKENESS)
        if value in well_spelt or not lookalikes:
            kept[value] = spelling
    return kept


def _are_preferences(values: dict[str, str], *, has_pairs: bool) -> bool:
    """Whether the values choose between two answers. Just 1 and 2 may be scores."""
    if not values.keys() <= PAIRWISE.spellings.keys():
        return False
    return has_pairs or not all(map(str.isdigit, values))


def _verdicts_in(judges: Sequence[Column]) -> dict[str, str]:
    """The values of the judges' columns of labels, less the marks of failed calls."""
    verdicts = values_in(judge for judge in judges if judge.could_be_labels)
    for failure in _FAILED_CALLS:
        verdicts.pop(failure, None)
    return verdicts


def _scores(values: Iterable[str]) -> set[int]:
    return {int(value) for value in values if _SCORE.fullmatch(value)}


def _numeric_scale(*, scores: set[int], judged: set[int]) -> Scale | None:
    """The scale for people's scores, widened by the judges' scores that adjoin them."""
    if not scores:
        return None
    high = max(scores)
    while high + 1 in judged:
        high += 1
    low = min(scores)
    while low - 1 in judged and low != 1:  # a judge's 0 does not widen a scale from 1
        low -= 1

    if low >= 0 and high <= 1:
        return PASS_FAIL
    if max(scores) > _PERCENT:
        return None
    return _usual_range(low=low, high=high)


def _usual_range(*, low: int, high: int) -> Scale | None:
    """The range that scores from `low` to `high` most likely come from."""
    low = min(low, 1)
    if high in _NEARLY_TEN:
        high = _OUT_OF_TEN
    elif high > _OUT_OF_TEN:
        low = 0
        high = _PERCENT
    if not 0 < high - low < limits.LABELS:
        return None
    return scale_from(f"{low} to {high}")


def _categories(*, values: dict[str, str], verdicts: dict[str, str]) -> Scale | None:
    """People's categories, and the judges' as well if the two have one in common."""
    categories = list(values.values())
    if verdicts.keys() & values.keys():
        for value, spelling in verdicts.items():
            if value not in values:
                categories.append(spelling)
    if not _FEWEST_CATEGORIES <= len(categories) <= limits.LABELS:
        return None
    return scale_from(categories)
