"""Finds scores that were read, but are not in one unit with each other or their cut."""

import re
from collections.abc import Mapping
from statistics import median

from judgecal.core.cuts import Cut, PassIf
from judgecal.core.numbers import plain_number
from judgecal.judges.replies.number_reader import ScoreFinder

_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2},\d{3}\s*")
_NAMES_A_TOP = re.compile(r"/|\bof\b", re.IGNORECASE)
_NEAR_A_THOUSAND = 100
_FAR_ABOVE_1 = 2
_HALF = 0.5


def _have_several_tops(scores: Mapping[str, float], finder: ScoreFinder) -> bool:
    tops = set()
    for text in filter(_NAMES_A_TOP.search, scores):
        scored = finder.find(text)
        if scored and scored.top is not None:
            tops.add(scored.top)
    return len(tops) > 1


def _commas_may_mark_thousands(scores: Mapping[str, float]) -> bool:
    """Whether `1,250` stands beside the likes of `987`, and no `1,25` does."""
    with_comma = [text for text in scores if "," in text]
    if not with_comma or not all(map(_THOUSANDS.fullmatch, with_comma)):
        return False
    return any(scores[text] >= _NEAR_A_THOUSAND for text in scores if "," not in text)


def are_shares_below(cut: Cut, scores: Mapping[str, float]) -> bool:
    """Whether the scores seem to run from 0 to 1, while the cut is above that."""
    has_fractions = any(0 < score < 1 for score in scores.values())
    return has_fractions and cut.value > 1 >= max(scores.values())


def _why_cut_is_in_another_unit(scores: Mapping[str, float], cut: Cut) -> str | None:
    highest = max(scores.values())
    in_percent = any(text.rstrip().endswith("%") for text in scores)
    if cut.value > 1 >= highest and in_percent:
        meant = f"{cut}%"
        return f"hold percentages, and 'pass_if' does not. Write 'pass_if: {meant}'."
    if are_shares_below(cut, scores):
        return (
            f"hold no score above 1, so '{cut}' would treat them all alike. Write the"
            f" cut on the judge's own scale, as in 'pass_if: {cut.side} 0.7'."
        )
    # A cut of 0.5 can be meant to part 0 from any other count.
    if (
        0 < cut.value < 1
        and cut.value != _HALF
        and median(scores.values()) > _FAR_ABOVE_1
    ):
        return (
            f"hold scores far above 1, while the cut is {plain_number(cut.value)}."
            " Write it on the judge's own scale, without a percent sign."
        )
    return None


def why_units_differ(
    scores: Mapping[str, float], finder: ScoreFinder, pass_if: PassIf
) -> str | None:
    """What is wrong with these texts' scores, in words that follow "the cells"."""
    if not scores:
        return None
    if _have_several_tops(scores, finder):
        return (
            "hold scores out of different totals, as 3/4 and 5/7 are, so one cut cannot"
            " serve them all. Give them as decimals or percentages."
        )
    if _commas_may_mark_thousands(scores):
        return (
            "hold numbers in which a comma could mark thousands or decimals. Write them"
            " without a separator for thousands, and with a point for decimals."
        )
    if pass_if.given:
        return _why_cut_is_in_another_unit(scores, pass_if.given)
    return None
