"""`pass_if: find it`: the cut that people's labels give, and verdicts that test it.

A cut that has seen an item's label would flatter the judge on that item. So each item
that the cut is fitted on gets its verdict from a cut that was fitted without it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from judgecal.core.cuts import FIND_IT, Cut, PassIf, PassSide, verdict_at
from judgecal.core.errors import Mistake
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.items import BY_ROW, Item
from judgecal.core.ratings import Verdict
from judgecal.core.text import fingerprint
from judgecal.stats import auc, cut_search
from judgecal.stats.distributions import Bools, Floats, Ints

_NO_CUT = "the other labelled items give no cut to test this one on"


class _Lesson(NamedTuple):
    """One item that the cut is fitted on."""

    item: Item
    score: float
    passed: bool  # by people


def _lessons(grades: Grades) -> list[_Lesson]:
    """The scored items outside the holdout, but for those labelled for being hard."""
    criterion = grades.criterion
    lessons = []
    for item, verdict in zip(grades.items, grades.verdicts[PLAIN], strict=True):
        score = verdict.score
        if score is None or item.holdout or item.picked:
            continue
        label = item.human(criterion)
        if label in criterion.scale.labels:  # and not "does not apply"
            lessons.append(_Lesson(item, score, passed=label in criterion.passing))
    return lessons


def _arrays(lessons: Sequence[_Lesson]) -> tuple[Floats, Bools]:
    scores = np.array([lesson.score for lesson in lessons], dtype=float)
    passed = np.array([lesson.passed for lesson in lessons], dtype=bool)
    return scores, passed


def _as_cut(best: cut_search.BestCut | None, pass_if: PassIf) -> Cut | None:
    """None also for a cut that would pass what the prompt calls a bad score."""
    if best is None:
        return None
    side = PassSide.AT_LEAST if best.higher_is_better else PassSide.AT_MOST
    cut = Cut(side, best.value)
    if pass_if.sign in (None, cut.sign):
        return cut
    return None


def _shuffle_key(lesson: _Lesson) -> tuple[str, float, bool]:
    """A place in an order that looks random, and owes nothing to that of the rows."""
    text = lesson.item.first_fingerprint
    if text.startswith(BY_ROW):
        text = str(lesson.score)
    return fingerprint("fold", text), lesson.score, lesson.passed


def _case_numbers(lessons: Sequence[_Lesson]) -> Ints:
    """Each item's case, numbered in order of hash. Copies share their original's."""
    keys: dict[str, list[tuple[str, float, bool]]] = {}
    for lesson in lessons:
        keys.setdefault(lesson.item.case, []).append(_shuffle_key(lesson))
    in_order = sorted(keys, key=lambda case: sorted(keys[case]))
    numbers = {case: number for number, case in enumerate(in_order)}
    return np.array([numbers[lesson.item.case] for lesson in lessons], dtype=np.int64)


def _why_no_cut(lessons: Sequence[_Lesson]) -> str | None:
    if not lessons:
        return "the judge gave none of them a score"
    if all(lesson.passed for lesson in lessons):
        return "people failed none of those that have a score"
    if not any(lesson.passed for lesson in lessons):
        return "people passed none of those that have a score"
    if len({lesson.score for lesson in lessons}) == 1:
        return "the judge gave them all the same score"
    if len({lesson.item.case for lesson in lessons}) == 1:
        return "they are all of one case, which leaves none to test it on"
    return None


def _why_no_cut_this_way(lessons: Sequence[_Lesson], sign: int) -> str:
    """The reason for no verdict, if scores do not run the way the prompt asks."""
    scores, passed = _arrays(lessons)
    _, highest_auc = auc.interval(sign * scores, passed)
    if highest_auc >= auc.BY_CHANCE:
        return "no cut can be found, since people's passes score no better than fails"
    return (
        "people's labels may be the wrong way round: their fails get the judge's best"
        " scores, so no cut can be found. Check that a pass, a yes or a 1 in their"
        " column means a good answer, and that the description says what a good one is"
    )


def _without_a_cut(grades: Grades, pass_if: PassIf, why: str) -> Grades:
    """A model's grades, with no verdicts. For scores made elsewhere, a mistake.

    One model's useless scores must not cost the results of the others that were paid
    for, such as the drafts of `improve`.
    """
    items = "labelled items"
    if any(item.holdout for item in grades.items):
        items += " outside the holdout"
    problem = f"no cut can be found from the {items}, since {why}"
    if not grades.judge.models:
        raise Mistake.at(
            pass_if.place,
            f"for '{grades.criterion.name}', {problem}. Add labelled items that have a"
            f" score, or replace '{FIND_IT}' with a cut, such as 'at least 0.7'.",
        )
    return _all_uncut(grades, problem)


def _all_uncut(grades: Grades, reason: str) -> Grades:
    verdicts = {}
    for variant, unlabelled in grades.verdicts.items():
        verdicts[variant] = [_uncut(verdict, reason) for verdict in unlabelled]
    return replace(grades, verdicts=verdicts)


def _uncut(verdict: Verdict, reason: str) -> Verdict:
    """A verdict whose score gets no label. No reply was lost, so none can be mended."""
    if verdict.score is None:
        return verdict
    return replace(verdict, reason=reason, lost=False)


def found_cut(grades: Grades, pass_if: PassIf) -> Cut | None:
    """The cut to put to work: the best on all the labels outside the holdout."""
    return _as_cut(cut_search.best_cut(*_arrays(_lessons(grades))), pass_if)


def _cuts_by_case(lessons: Sequence[_Lesson], pass_if: PassIf) -> dict[str, Cut | None]:
    """For each case, the best cut on the folds that it is not in."""
    scores, passed = _arrays(lessons)
    folds = cut_search.deal(passed, _case_numbers(lessons))
    cuts = cut_search.cuts_by_fold(scores, passed, folds)
    by_case = {}
    for lesson, fold in zip(lessons, folds.tolist(), strict=True):
        by_case[lesson.item.case] = _as_cut(cuts[fold], pass_if)
    return by_case


def cross_fitted(grades: Grades, pass_if: PassIf, *, unsure: bool) -> Grades:
    """The grades with their scores labelled, each by a cut that never saw its case."""
    lessons = _lessons(grades)
    if why := _why_no_cut(lessons):
        return _without_a_cut(grades, pass_if, why)
    on_all = _as_cut(cut_search.best_cut(*_arrays(lessons)), pass_if)
    if on_all is None:
        assert pass_if.sign
        return _all_uncut(grades, _why_no_cut_this_way(lessons, pass_if.sign))
    by_case = _cuts_by_case(lessons, pass_if)

    def labelled(item: Item, verdict: Verdict) -> Verdict:
        score = verdict.score
        if score is None:
            return verdict
        cut = by_case.get(item.case, on_all)
        if cut is None:
            return _uncut(verdict, _NO_CUT)
        verdict = verdict_at(cut, verdict, grades.criterion, unsure=unsure)
        if cut.passes(score) == on_all.passes(score):
            return verdict
        remark = f"(The cut found without this item is {cut}.)"
        return replace(verdict, reason=f"{remark} {verdict.reason}")

    verdicts = {}
    for variant, unlabelled in grades.verdicts.items():
        verdicts[variant] = list(map(labelled, grades.items, unlabelled))
    return replace(grades, verdicts=verdicts, cut=on_all, is_cross_fitted=True)
