"""Guesses the scale that a file's labels are on."""

import math
import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from judgecal.core import limits
from judgecal.core.errors import Place
from judgecal.core.labels import PAIRWISE, PASS_FAIL, Scale, fold
from judgecal.core.numbers import read_number
from judgecal.spec.criteria import parse_scale
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, ColumnKind
from judgecal.workflows.init.column_lists import possible_labels

_NO_DIGITS = re.compile(r"\D+")
_TYPO_LIKENESS = 0.75  # that of "fial" to "fail"
_FEWEST_CATEGORIES = 2
_OUT_OF_TEN = 10
_NEARLY_TEN = (8, 9)
_PERCENT = 100


def scale_from(written: str | Sequence[str]) -> Scale:
    """The scale that a spec means by a name, a range or a list of categories."""
    return parse_scale(written, Place(""))


def scale_name(scale: Scale) -> str:
    """How a spec writes a scale that is not a list of categories."""
    if not scale.ordered:
        return scale.kind.value
    low = scale.labels[0]
    high = scale.labels[-1]
    if int(low) < 0:
        return f"{low} to {high}"
    return f"{low}-{high}"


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
        if has_pairs:
            return None
        return _numeric_scale(scores=_scores(values), judged=_scores(verdicts))
    if values.keys() <= PASS_FAIL.spellings.keys():
        return PASS_FAIL
    if not all(rater.could_be_labels for rater in raters):
        return None
    return _categories(values=values, verdicts=verdicts)


def words_to_ignore(people: Sequence[Column], scale: Scale) -> list[str]:
    """What people wrote in place of a label. Among numbers, any word is such."""
    ignored: list[str] = []
    for column in people:
        ignored += words.UNDECIDED.intersection(map(fold, column.counts))
        if column.kind is ColumnKind.NUMBERS:
            ignored += filter(_NO_DIGITS.fullmatch, column.values)
    return sorted(
        word for word in ignored if not scale.read(word) and not PASS_FAIL.read(word)
    )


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
    verdicts = values_in(possible_labels(judges))
    for failure in words.FAILED_CALL:
        verdicts.pop(failure, None)
    return verdicts


def _scores(values: Iterable[str]) -> set[float]:
    numbers = map(read_number, values)
    return {number for number in numbers if number is not None}


def _numeric_scale(*, scores: set[float], judged: set[float]) -> Scale | None:
    """The scale for people's scores, widened by the judges' scores that adjoin them."""
    if not scores or max(scores) > _PERCENT:
        return None
    # People's ones and zeros are passes and fails, unless a judge uses 2 or -1 beside.
    is_a_little_wider = judged & {-1, 2} and judged <= {-2, -1, 0, 1, 2}
    if scores <= {0, 1} and not is_a_little_wider:
        return PASS_FAIL
    if min(scores) >= 0 and max(scores) <= 1 and not scores <= {0, 1}:
        return None  # shares, which would all round to 0 or 1
    return _widened_range(scores=scores, judged=judged)


def _widened_range(*, scores: set[float], judged: set[float]) -> Scale | None:
    high = math.ceil(max(scores))
    while high + 1 in map(math.ceil, judged):
        high += 1
    low = math.floor(min(scores))
    while low != 1 and low - 1 in map(math.floor, judged):  # a 0 does not widen 1-5
        low -= 1
    return _usual_range(low=low, high=high)


def _usual_range(*, low: int, high: int) -> Scale | None:
    """The range that scores from `low` to `high` most likely come from."""
    low = min(low, 1)
    if high in _NEARLY_TEN:
        high = _OUT_OF_TEN
    elif high > _OUT_OF_TEN and low >= 0:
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
