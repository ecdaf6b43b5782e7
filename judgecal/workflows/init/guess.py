"""Guesses what each column of a label file is for.

What the file does not settle is asked, or left open.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judgecal.core.labels import PAIRWISE, PASS_FAIL
from judgecal.files.rows import Table
from judgecal.workflows.init.column import Column, filled, without
from judgecal.workflows.init.guess_fields import (
    guess_identity,
    guess_pair,
    guess_segments,
    guess_texts,
)
from judgecal.workflows.init.guess_judges import (
    JudgeColumns,
    group_into_judges,
    guess_verdicts,
)
from judgecal.workflows.init.guess_passing import Grading, given_passing, guess_passing
from judgecal.workflows.init.guess_people import guess_people
from judgecal.workflows.init.guess_scale import guess_scale, scale_from
from judgecal.workflows.init.questions import Ask, OpenQuestion, choose_columns, settled

_WHICH_SCALE = OpenQuestion(
    text="What scale are the labels on?",
    choices=("pass/fail", "1-5", "1-10", "pairwise"),
    none_means="another; I will write it in the spec",
)
_WHICH_ANSWER = {"answer": "Which column holds the text to grade?"}
_WHICH_PAIR = {
    "answer_a": "Which column holds answer a?",
    "answer_b": "Which column holds answer b?",
}


class Guess(NamedTuple):
    """What each column is for. An `OpenQuestion` stands for what is not settled."""

    people: Sequence[Column] | OpenQuestion
    judges: Sequence[JudgeColumns] | OpenQuestion
    needs_a_model: bool  # the file has no verdicts, so a model has to give them
    grading: Grading | OpenQuestion
    fields: Mapping[str, Column | OpenQuestion]  # by judgecal's name
    segments: Sequence[Column]
    unused: Sequence[Column]

    @property
    def is_labelled(self) -> bool:
        """Whether the file has, or may have, some of people's labels."""
        if isinstance(self.people, OpenQuestion):
            return True
        return bool(filled(self.people))


def guess_columns(table: Table, ask: Ask, passing: Sequence[str]) -> Guess:
    """Work out what each column is for. `passing` has the labels given as `--pass`."""
    columns = [Column(name, table) for name in table.columns]
    pair = guess_pair(columns)
    has_pairs = bool(pair)

    people = guess_people(columns, ask)
    peoples_scale = guess_scale(settled(people), has_pairs=has_pairs)
    verdicts = guess_verdicts(columns, people=people, scale=peoples_scale, ask=ask)
    grading = _guess_grading(
        people=people,
        verdicts=settled(verdicts),
        has_pairs=has_pairs,
        passing=passing,
        ask=ask,
    )

    unused = without(columns, settled(people))
    judges: Sequence[JudgeColumns] | OpenQuestion
    if isinstance(verdicts, OpenQuestion):
        judges = verdicts
        needs_a_model = False
    else:
        judges = group_into_judges(verdicts, columns=columns)
        needs_a_model = not judges
        for judge in judges:
            unused = without(unused, [*judge.trials, *judge.reasons])

    is_pairwise = isinstance(grading, Grading) and grading.scale.pairwise
    fields = _guess_fields(unused, pair, is_pairwise=is_pairwise)
    if needs_a_model:
        _ask_for_missing_answers(fields, unused, is_pairwise=is_pairwise, ask=ask)
    unused = without(unused, fields.values())

    segments = guess_segments(unused)
    return Guess(
        people=people,
        judges=judges,
        needs_a_model=needs_a_model,
        grading=grading,
        fields=fields,
        segments=segments,
        unused=without(unused, segments),
    )


def _guess_grading(
    *,
    people: Sequence[Column] | OpenQuestion,
    verdicts: Sequence[Column],
    has_pairs: bool,
    passing: Sequence[str],
    ask: Ask,
) -> Grading | OpenQuestion:
    """The scale and its passes, from people's labels or else from the verdicts."""
    raters = filled(settled(people))
    if raters:
        scale = guess_scale(raters, judges=verdicts, has_pairs=has_pairs)
    elif verdicts:
        raters = list(verdicts)
        scale = guess_scale(raters, has_pairs=has_pairs)
    elif isinstance(people, OpenQuestion):
        return _ask_for_scale(ask)
    else:
        # Nothing is labelled yet, so the usual scale will do.
        return Grading(PAIRWISE if has_pairs else PASS_FAIL)

    if scale is None:
        return _ask_for_scale(ask)
    if passing:
        return given_passing(scale, raters, passing)
    return guess_passing(scale, raters=raters, judges=verdicts, ask=ask)


def _ask_for_scale(ask: Ask) -> Grading | OpenQuestion:
    chosen = ask(_WHICH_SCALE)
    if not chosen:
        return _WHICH_SCALE
    written = _WHICH_SCALE.choices[chosen[0]]
    return Grading(scale_from(written))


def _guess_fields(
    columns: Sequence[Column], pair: dict[str, Column], *, is_pairwise: bool
) -> dict[str, Column | OpenQuestion]:
    texts = guess_texts(without(columns, pair.values()))
    if is_pairwise:
        texts.update(pair)
    identity = guess_identity(columns, question=texts.get("question"))
    return {**identity, **texts}


def _ask_for_missing_answers(
    fields: dict[str, Column | OpenQuestion],
    columns: Sequence[Column],
    *,
    is_pairwise: bool,
    ask: Ask,
) -> None:
    """Add to `fields` the answers that a model has to see in order to judge."""
    questions = _WHICH_PAIR if is_pairwise else _WHICH_ANSWER
    for field, question in questions.items():
        if field not in fields:
            unclaimed = without(columns, fields.values())
            fields[field] = _ask_for_text(ask, question, unclaimed)


def _ask_for_text(
    ask: Ask, question: str, columns: Sequence[Column]
) -> Column | OpenQuestion:
    """Offer the columns of text, the longest first."""
    texts = [column for column in columns if column.could_be_text]
    texts.sort(key=lambda column: column.mean_length, reverse=True)
    chosen = choose_columns(ask, question, texts)
    if isinstance(chosen, OpenQuestion):
        return chosen
    return chosen[0]
