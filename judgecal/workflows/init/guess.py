"""Guesses what each column of the user's files is for.

What the files do not settle is asked, or left open.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judgecal.core.labels import PAIRWISE, PASS_FAIL, Scale
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.column_lists import mentioning, without
from judgecal.workflows.init.guess_criteria import CriterionGuess, guess_criteria
from judgecal.workflows.init.guess_fields import (
    Field,
    ask_for_answers,
    guess_fields,
    guess_pair,
    guess_segments,
)
from judgecal.workflows.init.guess_files import Files
from judgecal.workflows.init.guess_judges import gives_scores
from judgecal.workflows.init.guess_passing import Grading, ToGrade, guess_gradings
from judgecal.workflows.init.guess_scale import guess_scale, scale_from, words_to_ignore
from judgecal.workflows.init.questions import (
    Answers,
    Ask,
    OpenQuestion,
    named_by,
    settled,
)

WHICH_SCALE = OpenQuestion(
    text="What scale are the labels on?",
    choices=("pass/fail", "1-5", "1-10", "pairwise"),
    none_means="another; I will write it in the spec",
)


class Guess(NamedTuple):
    """What each column is for."""

    files: Files
    criteria: Sequence[CriterionGuess]
    gradings: Mapping[str, Grading]  # by criterion, if its scale is settled
    fields: Mapping[str, Field]  # by judgecal's name
    ignore: Sequence[str]
    segments: Sequence[Column]
    unused: Sequence[Column]

    @property
    def needs_a_model(self) -> bool:
        """Whether the files have no verdicts, so that a model has to give them."""
        return not self.criteria[0].verdicts

    @property
    def is_labelled(self) -> bool:
        """Whether the files have, or may have, some of people's labels."""
        first = self.criteria[0]
        return first.may_have_labels or first.agreement is not None

    @property
    def has_scores(self) -> bool:
        for criterion in self.criteria:
            for column in settled(criterion.verdicts):
                if self.is_scored(criterion.name, column):
                    return True
        return False

    def is_scored(self, criterion: str, verdicts: Column) -> bool:
        """Whether a judge's column holds scores, of which `pass_if` makes verdicts."""
        grading = self.gradings.get(criterion)
        return grading is not None and gives_scores(verdicts, grading.scale)


def guess_columns(files: Files, answers: Answers, ask: Ask) -> Guess:
    criteria = guess_criteria(files, answers, ask)
    has_pairs = bool(guess_pair(files.columns))
    unused = list(files.columns)
    graded = []
    ignore = []
    for criterion in criteria:
        unused = without(unused, criterion.columns)
        if scale := _scale_of(criterion, ask, has_pairs=has_pairs):
            graded.append(_to_grade(criterion, scale, files))
            ignore += words_to_ignore(settled(criterion.people), scale)
    gradings = guess_gradings(graded, answers.passing, ask)

    is_pairwise = any(criterion.scale.pairwise for criterion in graded)
    ids = []
    if files.is_plain:  # otherwise they have served to join files or to gather rows
        ids = named_by("--id", answers.id, files.columns)
    fields = guess_fields(unused, ids=ids, is_pairwise=is_pairwise)
    if not criteria[0].verdicts:
        ask_for_answers(fields, unused, is_pairwise=is_pairwise, ask=ask)
    unused = without(unused, fields.values())
    segments = guess_segments(unused)
    return Guess(
        files=files,
        criteria=criteria,
        gradings=gradings,
        fields=fields,
        ignore=list(dict.fromkeys(ignore)),
        segments=segments,
        unused=without(unused, segments + ids),
    )


def _scale_of(criterion: CriterionGuess, ask: Ask, *, has_pairs: bool) -> Scale | None:
    verdicts = settled(criterion.verdicts)
    if scale := guess_scale(criterion.labels, judges=verdicts, has_pairs=has_pairs):
        return scale
    if criterion.may_have_labels and not criterion.agreement:
        if chosen := ask(WHICH_SCALE):
            return scale_from(WHICH_SCALE.choices[chosen[0]])
        return None
    # With no labels to go by, the usual scale will do.
    if has_pairs:
        return PAIRWISE
    return PASS_FAIL


def _to_grade(criterion: CriterionGuess, scale: Scale, files: Files) -> ToGrade:
    verdicts = settled(criterion.verdicts)
    # What people's columns have in common is their subject. The rest is their names.
    subjects = [column.subject - words.GENERIC for column in criterion.labels]
    subject: frozenset[str] = frozenset()
    if subjects:
        subject = frozenset.intersection(*subjects)
    says_its_own = subject or mentioning(criterion.labels, {"thumb"})
    if not says_its_own and mentioning(verdicts[-1:], words.MERIT | words.TROUBLE):
        subject = verdicts[-1].subject
    return ToGrade(
        name=criterion.name,
        scale=scale,
        raters=criterion.labels,
        subject=subject,
        needs_passes=any(gives_scores(column, scale) for column in verdicts),
        is_exported=files.is_export,
    )
