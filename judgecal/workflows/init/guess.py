"""What each column of a label file is for. What the file does not settle is asked, or left open."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judgecal.core.labels import ANSWER_FIELDS
from judgecal.dataset.drafts import SIDES
from judgecal.files.rows import Table
from judgecal.workflows.init import column as words
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.guess_passing import with_passing
from judgecal.workflows.init.guess_raters import (
    Reads,
    as_judges,
    guess_judges,
    guess_people,
    reasons_for,
)
from judgecal.workflows.init.guess_scale import Labels, guess_scale
from judgecal.workflows.init.questions import Ask, OpenQuestion, choose, settled

_MOST_SEGMENTS = 3
_MOST_SEGMENT_VALUES = 15
_SCALES = ("pass/fail", "1-5", "1-10", "pairwise")


class JudgeColumns(NamedTuple):
    trials: Sequence[Column]
    reasons: Sequence[Column]


class Guess(NamedTuple):
    """A `OpenQuestion` stands for something that is still open."""

    people: Sequence[Column] | OpenQuestion
    judges: Sequence[JudgeColumns] | OpenQuestion  # none: a model is asked
    labels: Labels | OpenQuestion
    fields: Mapping[str, Column | OpenQuestion]  # by judgecal's name
    segments: Sequence[Column]
    unused: Sequence[Column]

    @property
    def is_labelled(self) -> bool:
        return isinstance(self.people, OpenQuestion) or any(
            person.texts for person in self.people
        )


def _identity(
    columns: Sequence[Column], question: Column | OpenQuestion | None
) -> dict[str, Column]:
    """The id and the case, and new names for columns whose own would mislead."""
    by_name, fields = {column.name: column for column in columns}, {}
    ids = [
        c
        for c in columns
        if c.texts and (c.words & words.ID or c.name == "#") and not c.role
    ]
    ids.sort(key=lambda column: (column.name != "id", "id" not in column.words))
    if unique := [
        c
        for c in ids
        if c.is_unique and (all(c.cells) or c.name == "id") and c.length < 100
    ]:
        fields["id"] = unique[0]
    groups = [
        c for c in ids if not c.is_unique and (c.name == "id" or c.words & words.GROUP)
    ]
    if isinstance(question, Column) and not question.is_unique:
        groups.append(question)
    if case := by_name.get("case") or next(
        (c for c in groups if len(c.texts) >= 5 or c.name == "id"), None
    ):
        fields["case"] = case
    if "id" in by_name and by_name["id"] not in fields.values():
        fields["file_id"] = by_name["id"]
    if split := by_name.get("split"):
        fields[
            "split"
            if split.values and split.values.keys() <= SIDES.keys()
            else "file_split"
        ] = split
    return fields


def _pair(columns: Sequence[Column]) -> dict[str, Column]:
    answers = [
        c for c in columns if c.words & (words.ANSWER | {"option"}) and c.is_text
    ]
    for marks in (("a", "b"), ("1", "2")):
        first, second = (
            [column for column in answers if mark in column.words] for mark in marks
        )
        if len(first) == len(second) == 1 and first != second:
            return {"answer_a": first[0], "answer_b": second[0]}
    return {}


def _texts(columns: Sequence[Column]) -> dict[str, Column]:
    """The question, the answer and the like, where just one column is named so."""
    prose = [
        c
        for c in columns
        if c.is_text and not c.is_bookkeeping and not c.words & words.REASON
    ]
    prose = [
        c
        for c in prose
        if "judge" not in c.words
        and not c.words & (words.LABEL | words.SEGMENT - {"model"})
    ]
    fields: dict[str, Column] = {}
    for field, signs in (
        ("expected", words.EXPECTED),
        ("answer", words.ANSWER),
        ("question", words.QUESTION | {"customer", "user"}),
        ("context", words.CONTEXT),
    ):
        named = [c for c in prose if c.words & signs and c not in fields.values()]
        if (
            field == "answer"
        ):  # a person's own answer, or the right one, is not what was graded
            named = [
                c
                for c in named
                if c.role != "human"
                and not c.words & (words.MERIT | {"customer", "user"})
            ]
        named = [column for column in columns if column.name == field] or named
        if len(named) == 1:
            fields[field] = named[0]
    return fields


def _segments(columns: Sequence[Column]) -> list[Column]:
    return [
        column
        for column in columns
        if column.words & words.SEGMENT
        and not column.words & (words.HUMAN | words.JUDGE | words.LABEL | words.ANSWER)
        and not column.is_bookkeeping
        and 2
        <= len(column.values)
        <= len(column.texts)
        <= min(_MOST_SEGMENT_VALUES, len(column.cells) // 3)
    ][:_MOST_SEGMENTS]


def _labels(
    people: Sequence[Column] | OpenQuestion,
    verdicts: Sequence[Column],
    has_pairs: bool,
    ask: Ask,
    passing: Sequence[str],
) -> Labels | OpenQuestion:
    raters = [column for column in settled(people) if column.texts]
    if not raters and not verdicts and not isinstance(people, OpenQuestion):
        return Labels("pairwise" if has_pairs else "pass/fail")
    if (
        found := guess_scale(raters, verdicts, has_pairs)
        if raters
        else guess_scale(verdicts, (), has_pairs)
    ):
        return with_passing(found, raters or verdicts, verdicts, ask, passing)
    question = OpenQuestion(
        "What scale are the labels on?",
        _SCALES,
        none="another; I will write it in the spec",
    )
    return Labels(_SCALES[chosen[0]]) if (chosen := ask(question)) else question


def guess(table: Table, reads: Reads, ask: Ask, passing: Sequence[str] = ()) -> Guess:
    columns = [Column(name, table) for name in table.columns]
    pair = _pair(columns)
    people = guess_people(columns, ask)
    so_far = guess_scale(settled(people), (), bool(pair))
    verdicts = guess_judges(
        columns, people, so_far.scale if so_far else None, reads, ask
    )
    labels = _labels(people, settled(verdicts), bool(pair), ask, passing)
    groups = as_judges(settled(verdicts))
    judges = [
        JudgeColumns(trials, reasons_for(trials, columns, len(groups) == 1))
        for trials in groups
    ]
    raters = [
        *settled(people),
        *(column for judge in judges for part in judge for column in part),
    ]
    rest = [column for column in columns if column not in raters]

    is_pairwise = isinstance(labels, Labels) and labels.written == "pairwise"
    texts = _texts([column for column in rest if column not in pair.values()]) | (
        pair if is_pairwise else {}
    )
    fields: dict[str, Column | OpenQuestion] = {
        **_identity(rest, texts.get("question")),
        **texts,
    }
    for field in (
        (ANSWER_FIELDS[1:] if is_pairwise else ANSWER_FIELDS[:1])
        if verdicts == []
        else ()
    ):
        if field not in fields:
            prose = [
                column
                for column in rest
                if column.is_text and column not in fields.values()
            ]
            what = f"answer {field[-1]}" if is_pairwise else "the text to grade"
            chosen = choose(
                ask,
                f"Which column holds {what}?",
                sorted(prose, key=lambda c: -c.length),
            )
            fields[field] = chosen if isinstance(chosen, OpenQuestion) else chosen[0]
    rest = [column for column in rest if column not in fields.values()]
    segments = _segments(rest)
    return Guess(
        people,
        verdicts if isinstance(verdicts, OpenQuestion) else judges,
        labels,
        fields,
        segments,
        [column for column in rest if column not in segments],
    )
