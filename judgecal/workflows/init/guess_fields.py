"""Guesses which columns hold an item's fields: its id, texts and segments."""

from collections.abc import Sequence

from judgecal.core.labels import PAIR_FIELDS
from judgecal.dataset.drafts import SIDES
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, ColumnRole
from judgecal.workflows.init.column_lists import called, mentioning, without
from judgecal.workflows.init.questions import Ask, OpenQuestion, choose_columns

# New names for a file's `id` or `split` column that is not what judgecal means by it.
FILE_ID = "file_id"
FILE_SPLIT = "file_split"

Field = Column | list[Column] | OpenQuestion  # several columns can make an id

_WHICH_TEXT = {
    "answer": "Which column holds the text to grade?",
    "answer_a": "Which column holds answer a?",
    "answer_b": "Which column holds answer b?",
}
# The words for each text field. A column goes to the first field that fits it.
_TEXT_FIELDS = {
    "expected": words.EXPECTED,
    "answer": words.ANSWER,
    "question": words.QUESTION,
    "context": words.CONTEXT,
}
# "model" names a segment, but `model_answer` is an answer.
_NOT_ITEM_TEXT = words.REASON | words.LABEL | (words.SEGMENT - {"model"}) | {"judge"}
_NOT_THE_ANSWER = words.MERIT | {"expected", "customer", "user"}
_NOT_SEGMENT = words.HUMAN | words.JUDGE | words.LABEL | words.ANSWER
_PAIR_MARKS = (("a", "b"), ("1", "2"))

_TOO_LONG_FOR_AN_ID = 100  # characters
_FEWEST_CASES = 5
_MOST_SEGMENTS = 3
_FEWEST_SEGMENT_VALUES = 2
_MOST_SEGMENT_VALUES = 15
_ROWS_PER_SEGMENT_VALUE = 3


def guess_fields(
    columns: Sequence[Column], *, ids: list[Column], is_pairwise: bool
) -> dict[str, Field]:
    """The columns by judgecal's names. `ids` are those that the user gave for that."""
    pair = guess_pair(columns)
    texts = guess_texts(without(columns, pair.values()))
    fields: dict[str, Field] = {}
    fields.update(_guess_identity(without(columns, ids), texts.get("question")))
    if len(ids) == 1:
        fields["id"] = ids[0]
    elif ids:
        fields["id"] = ids
    fields.update(texts)
    if is_pairwise:
        fields.update(pair)
    return fields


def ask_for_answers(
    fields: dict[str, Field], columns: Sequence[Column], *, is_pairwise: bool, ask: Ask
) -> None:
    """Add to `fields` the texts that a model has to see in order to judge."""
    needed: Sequence[str] = ["answer"]
    if is_pairwise:
        needed = PAIR_FIELDS
    elif "conversation" in fields:
        return
    for name in needed:
        if name in fields:
            continue
        unclaimed = without(columns, fields.values())
        texts = [column for column in unclaimed if column.could_be_text]
        texts.sort(key=lambda column: column.mean_length, reverse=True)
        chosen = choose_columns(ask, OpenQuestion(_WHICH_TEXT[name]), texts)
        if isinstance(chosen, OpenQuestion):
            fields[name] = chosen
        else:
            fields[name] = chosen[0]


def guess_pair(columns: Sequence[Column]) -> dict[str, Column]:
    """The two answers of a pair, such as `response_a` and `response_b`, if any."""
    named = mentioning(columns, words.ANSWER | {"option"})
    answers = [column for column in named if column.could_be_text]
    for first_mark, second_mark in _PAIR_MARKS:
        first = mentioning(answers, {first_mark})
        second = mentioning(answers, {second_mark})
        if len(first) == len(second) == 1 and first != second:
            return {"answer_a": first[0], "answer_b": second[0]}
    return {}


def guess_texts(columns: Sequence[Column]) -> dict[str, Column]:
    """The question, the answer and the like, where just one column is named so."""
    texts = list(filter(_may_hold_item_text, columns))
    fields: dict[str, Column] = {}
    for field in ("conversation", *_TEXT_FIELDS):
        matches = called(columns, [field])
        if not matches:
            unclaimed = without(texts, fields.values())
            matches = [column for column in unclaimed if _suits(field, column)]
        if len(matches) == 1:
            fields[field] = matches[0]
    return fields


def _may_hold_item_text(column: Column) -> bool:
    if column.is_bookkeeping or column.mentions(_NOT_ITEM_TEXT):
        return False
    return column.could_be_text


def _suits(field: str, column: Column) -> bool:
    if field == "conversation":
        return column.name not in _TEXT_FIELDS and column.holds_conversations
    # A person's own note or answer, or the right answer, is not what was graded.
    if field in ("context", "answer") and column.role is ColumnRole.HUMAN:
        return False
    if field == "answer" and column.mentions(_NOT_THE_ANSWER):
        return False
    return column.mentions(_TEXT_FIELDS[field])


def _guess_identity(
    columns: Sequence[Column], question: Column | None
) -> dict[str, Column]:
    """The id, the case and the split, and new names for columns that would mislead."""
    by_name = {column.name: column for column in columns}
    ids = [column for column in columns if _may_hold_ids(column)]
    # The column called `id` comes first, and then those like `row_id`.
    ids.sort(key=lambda column: (column.name != "id", "id" not in column.words))

    fields = {}
    if row_id := next(filter(_identifies_each_row, ids), None):
        fields["id"] = row_id
    if case := by_name.get("case") or _case_column(ids, question):
        fields["case"] = case
    if "id" in by_name and by_name["id"] not in fields.values():
        fields[FILE_ID] = by_name["id"]
    if split := by_name.get("split"):
        if _holds_dev_and_holdout(split):
            fields["split"] = split
        else:
            fields[FILE_SPLIT] = split
    return fields


def _may_hold_ids(column: Column) -> bool:
    if column.is_empty or column.names_a_rater:
        return False
    return column.mentions(words.ID) or column.name == "#"


def _identifies_each_row(column: Column) -> bool:
    if not column.is_unique or column.mean_length >= _TOO_LONG_FOR_AN_ID:
        return False
    return column.name == "id" or column.counts.total() == len(column.rows)


def _case_column(ids: Sequence[Column], question: Column | None) -> Column | None:
    """The id or the question that repeats over rows that belong together."""
    for column in ids:
        if column.name == "id" and not column.is_unique:
            return column
        if column.mentions(words.CASE) and _groups_rows(column):
            return column
    if question is not None and _groups_rows(question):
        return question
    return None


def _groups_rows(column: Column) -> bool:
    return not column.is_unique and len(column.counts) >= _FEWEST_CASES


def _holds_dev_and_holdout(column: Column) -> bool:
    return bool(column.values) and column.values.keys() <= SIDES.keys()


def guess_segments(columns: Sequence[Column]) -> list[Column]:
    """The first few columns that sort the rows into a few groups, such as `topic`."""
    segments = [column for column in columns if _is_segment(column)]
    return segments[:_MOST_SEGMENTS]


def _is_segment(column: Column) -> bool:
    if not column.mentions(words.SEGMENT):
        return False
    if column.mentions(_NOT_SEGMENT) or column.is_bookkeeping:
        return False
    if len(column.values) < _FEWEST_SEGMENT_VALUES:
        return False
    rows_allow = len(column.rows) // _ROWS_PER_SEGMENT_VALUE
    return len(column.counts) <= min(_MOST_SEGMENT_VALUES, rows_allow)
