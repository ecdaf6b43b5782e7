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
from judgecal.stats import cut_search
from judgecal.stats.distributions import Bools, Floats, Ints

_NO_CUT = "the other labelled items are too few to find a cut for this one"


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


def _as_cut(best: cut_search.BestCut | None) -> Cut | None:
    if best is None:
        return None
    if best.higher_is_better:
        return Cut(PassSide.AT_LEAST, best.value)
    return Cut(PassSide.AT_MOST, best.value)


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
    verdicts = {}
    for variant, unlabelled in grades.verdicts.items():
        verdicts[variant] = [_uncut(verdict, problem) for verdict in unlabelled]
    return replace(grades, verdicts=verdicts)


def _uncut(verdict: Verdict, reason: str) -> Verdict:
    """A verdict whose score gets no label. No reply was lost, so none can be mended."""
    if verdict.score is None:
        return verdict
    return replace(verdict, reason=reason, lost=False)


def found_cut(grades: Grades) -> Cut | None:
    """The cut to put to work: the best on all the labels outside the holdout."""
    return _as_cut(cut_search.best_cut(*_arrays(_lessons(grades))))


def _cuts_by_case(lessons: Sequence[_Lesson]) -> dict[str, Cut | None]:
    """For each case, the best cut on the folds that it is not in."""
    scores, passed = _arrays(lessons)
    folds = cut_search.deal(passed, _case_numbers(lessons))
    cuts = [_as_cut(best) for best in cut_search.cuts_by_fold(scores, passed, folds)]
    by_case = {}
    for lesson, fold in zip(lessons, folds.tolist(), strict=True):
        by_case[lesson.item.case] = cuts[fold]
    return by_case


def cross_fitted(grades: Grades, pass_if: PassIf, *, unsure: bool) -> Grades:
    """The grades with their scores labelled, each by a cut that never saw its case."""
    lessons = _lessons(grades)
    if why := _why_no_cut(lessons):
        return _without_a_cut(grades, pass_if, why)
    by_case = _cuts_by_case(lessons)
    on_all = _as_cut(cut_search.best_cut(*_arrays(lessons)))
    assert on_all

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
