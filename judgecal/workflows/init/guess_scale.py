"""The scale that a file's labels are on."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from judgecal.core import limits
from judgecal.core.errors import Place
from judgecal.core.labels import PAIRWISE, PASS_FAIL, Scale
from judgecal.spec.criteria import parse_scale
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.questions import OpenQuestion

_FAILED_CALLS = frozenset(
    {"error", "unknown", "none", "invalid", "timeout", "refused", "garbage"}
)
_WHOLE = re.compile(r"-?\d{1,3}")


class Labels(NamedTuple):
    """A scale as a spec writes it."""

    written: str | list[str]
    passing: Sequence[str] | OpenQuestion = ()

    @property
    def scale(self) -> Scale:
        return parse_scale(self.written, Place(""))


def values_in(columns: Sequence[Column]) -> dict[str, str]:
    values: dict[str, str] = {}
    for column in columns:
        values |= {
            value: text for value, text in column.values.items() if value not in values
        }
    return values


def _without_slips(values: dict[str, str]) -> dict[str, str]:
    """A mistyped pass or fail must be reported as a mistake, not become a category."""
    usual = [value for value in values if value in PASS_FAIL.spellings]
    return {
        value: text
        for value, text in values.items()
        if value in usual or not get_close_matches(value, usual, cutoff=0.75)
    }


def _range(given: set[int], judged: set[int]) -> Labels | None:
    low, high = min(given), max(given)
    while high + 1 in judged:
        high += 1
    while low - 1 in judged and (low > 1 or low <= 0):
        low -= 1
    if (low, high) in ((0, 0), (0, 1), (1, 1)):
        return Labels("pass/fail")
    low, high = min(low, 1), 10 if high in (8, 9) else 100 if high > 10 else high
    if (
        max(given) > high
        or not 0 < high - (low := 0 if high == 100 else low) < limits.LABELS
    ):
        return None
    return Labels(f"{low} to {high}" if low < 0 else f"{low}-{high}")


def guess_scale(
    raters: Sequence[Column], judges: Sequence[Column], has_pairs: bool
) -> Labels | None:
    """The scale of `raters`, widened to what `judges` say beside it. None when the values do not tell."""
    values = _without_slips(values_in(raters))
    judged = {
        v: text
        for v, text in values_in([j for j in judges if j.kind]).items()
        if v not in _FAILED_CALLS
    }
    if not values:
        return None
    if values.keys() <= PAIRWISE.spellings.keys() and (
        has_pairs or not all(map(str.isdigit, values))
    ):
        return Labels("pairwise")
    if all(rater.kind == "numbers" for rater in raters):
        if (
            any(re.fullmatch(r"-?\d*[.,]\d+|-?\d{4,}", value) for value in values)
            or has_pairs
        ):
            return None
        given, others = (
            {int(v) for v in part if _WHOLE.fullmatch(v)} for part in (values, judged)
        )
        found = _range(given, others) if given else None
        if found != Labels("pass/fail"):
            return found
        values = {
            value: text for value, text in values.items() if _WHOLE.fullmatch(value)
        }
    if values.keys() <= PASS_FAIL.spellings.keys():
        return Labels("pass/fail")
    if any(rater.kind is None for rater in raters):
        return None
    if judged.keys() & values.keys():
        values |= {value: text for value, text in judged.items() if value not in values}
    if not 2 <= len(values) <= limits.LABELS:
        return None
    return Labels(list(values.values()))
