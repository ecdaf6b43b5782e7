"""Chooses the columns that hold an item's text.

The text is what a label is about, and what makes two rows one answer. Only the columns'
names and cells decide. No prompt is looked at, so adding a judge changes nothing.
"""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.labels import ANSWER_FIELDS
from judgecal.dataset.texts import Fields, is_prose

_SPEAKERS = (
    "user|customer|client|bot|chatbot|ai|model|assistant|agent|llm"
    "|generated|final|actual"
)
_QUESTION_WORDS = "question|query|prompt|input|instruction|request|message|ticket"
_ANSWER_WORDS = "answer|response|reply|output|completion"
_CONTEXT_WORDS = "context|article|document|passage"
_CONVERSATION_WORDS = "transcript|conversation|dialogue|dialog|chat|messages"

# These names stand alone or after a speaker, as in `reply` or `customer_message`.
_QUESTION = re.compile(rf"(?:(?:{_SPEAKERS})_)?(?:{_QUESTION_WORDS}|text)(?:_text)?")
_ANSWER = re.compile(
    rf"(?:(?:{_SPEAKERS})_)?(?:{_ANSWER_WORDS}|draft|summary|generation|text)(?:_text)?"
)
# These may come after any word, as in `retrieved_passages`.
_CONTEXT = re.compile(rf"(?:\w+_)?(?:{_CONTEXT_WORDS})s?(?:_text)?")
_CONVERSATION = re.compile(rf"(?:\w+_)?(?:{_CONVERSATION_WORDS})(?:_text)?")
_MENTIONS_ANSWER = re.compile(rf"(?:^|_)(?:{_ANSWER_WORDS})(?:_|\d|$)")
_NUMBERING = re.compile(r"(?:_[a-z]|[_\d]+)$")  # as in `output_2` or `reply_b`

# A column with such a word in its name is about the grading, not what was graded.
_GRADING = re.compile(
    r"notes|comments|remark|reason|explanation|rationale|justification|critique"
    r"|judge|grader|verdict|label|rater|reviewer|annotat"
    r"|expected|reference|ideal|gold|correct"
    r"|(?:^|_)(?:why|eval|evaluation|evaluator)(?:_|$)"
)
_PROBABLY_GRADING = re.compile(r"note|comment|feedback|suggest|(?:^|_)raw")

_TOO_MANY_FOR_CATEGORIES = 20  # different values
_LONGEST_CATEGORY = 60  # characters, on average
_ROWS_PER_BLANK = 10  # a column with more blanks than this holds occasional remarks


class TextColumns(NamedTuple):
    """The columns that were chosen."""

    names: tuple[str, ...]
    find_copies: bool  # False when the graded text itself is not among them


def could_be_text(name: str, cell: str) -> bool:
    """Whether a cell holds prose, in a column that is not about the grading."""
    if not is_prose(cell):
        return False
    return not _GRADING.search(name) and not _PROBABLY_GRADING.search(name)


def choose_text_columns(
    names: Collection[str],
    rows: Sequence[Fields],
    *,
    fixed: Collection[str],
    has_cases: bool,
) -> TextColumns:
    """Choose among `names`, which hold no ratings.

    The usual fields are always chosen, and so are the `fixed` columns. Any other column
    is chosen only for a part, such as the answer, that no usual field plays.
    """
    usual = [name for name in GRADED_FIELDS if name in names]
    others = set(names).difference(usual)
    kept = sorted(others.intersection(fixed))
    unfixed = sorted(others.difference(fixed))
    candidates = [name for name in unfixed if not _GRADING.search(name)]

    well_named = _chosen_by_name(candidates, rows, usual=usual)
    chosen = kept + well_named
    has_answer = _include_the_answer(usual=usual, kept=kept, well_named=well_named)
    if not has_answer or _hold_only_stock_words(usual + chosen, rows):
        unchosen = sorted(set(candidates).difference(chosen))
        has_other_text = bool(usual or chosen)
        if guessed := _guess_answers(unchosen, rows, has_other_text=has_other_text):
            chosen += guessed
            has_answer = True

    columns = (*usual, *sorted(chosen))
    if has_answer:
        return TextColumns(columns, find_copies=True)
    # The question may be what is graded, unless cases say that answers share each one.
    is_graded = not has_cases and bool(_by_amount_of_free_text(columns, rows))
    return TextColumns(columns, find_copies=is_graded)


def _is_named_like(name: str, *patterns: re.Pattern[str]) -> bool:
    unnumbered = _NUMBERING.sub("", name)
    return any(pattern.fullmatch(unnumbered) for pattern in patterns)


def _chosen_by_name(
    candidates: Sequence[str], rows: Sequence[Fields], *, usual: Sequence[str]
) -> list[str]:
    """The columns of text that are named for a part which the usual fields lack."""
    parts = [_CONTEXT, _CONVERSATION]
    if "question" not in usual:
        parts.append(_QUESTION)
    if set(usual).isdisjoint(ANSWER_FIELDS):
        parts.append(_ANSWER)
    well_named = [name for name in candidates if _is_named_like(name, *parts)]
    return [name for name in well_named if _holds_text(name, rows)]


def _include_the_answer(
    *, usual: Sequence[str], kept: Sequence[str], well_named: Sequence[str]
) -> bool:
    """Whether one of these columns holds the answer, to go by their names."""
    if not set(usual).isdisjoint(ANSWER_FIELDS):
        return True
    for name in (*kept, *well_named):
        if _is_named_like(name, _ANSWER, _CONVERSATION):
            return True
    return any(not _is_named_like(name, _QUESTION, _CONTEXT) for name in kept)


def _holds_text(name: str, rows: Sequence[Fields]) -> bool:
    """Whether any cell holds prose. For an answer, two words are enough."""
    is_answer = _is_named_like(name, _ANSWER, _CONVERSATION)
    for row in rows:
        cell = row.get(name, "")
        if is_prose(cell) or (is_answer and " " in cell.strip()):
            return True
    return False


def _hold_only_stock_words(names: Sequence[str], rows: Sequence[Fields]) -> bool:
    """Whether these columns hold only a few short values, like Approved and Denied."""
    values = set()
    for row in rows:
        cells = tuple(row.get(name, "") for name in names)
        values.add(cells)
        if len(values) >= _TOO_MANY_FOR_CATEGORIES or any(map(is_prose, cells)):
            return False
    return True


def _amount_of_free_text(name: str, rows: Sequence[Fields]) -> int:
    """The total length of a column's different texts.

    It is 0 for categories, for codes, and for remarks that only some rows have.
    """
    cells = [row.get(name, "") for row in rows]
    if cells.count("") > len(cells) / _ROWS_PER_BLANK:
        return 0
    texts = [cell for cell in set(cells) if is_prose(cell)]
    length = sum(map(len, texts))
    is_varied = len(texts) >= min(_TOO_MANY_FOR_CATEGORIES, len(cells))
    is_long = len(texts) > 1 and length > _LONGEST_CATEGORY * len(texts)
    if is_varied or is_long:
        return length
    return 0


def _by_amount_of_free_text(names: Sequence[str], rows: Sequence[Fields]) -> list[str]:
    """Those of the columns that hold free text, starting with the one that has most."""
    amounts = {}
    for name in names:
        if amount := _amount_of_free_text(name, rows):
            amounts[name] = amount
    return sorted(amounts, key=lambda name: amounts[name], reverse=True)


def _guess_answers(
    names: Sequence[str], rows: Sequence[Fields], *, has_other_text: bool
) -> list[str]:
    """The columns likeliest to hold the answer, where no name says so for sure."""
    free_text = _by_amount_of_free_text(names, rows)
    answer_like = list(filter(_MENTIONS_ANSWER.search, names))

    if guessed := [name for name in answer_like if name in free_text]:
        return guessed
    for name in free_text:
        if not _PROBABLY_GRADING.search(name):
            return [name]
    if guessed := [name for name in answer_like if _holds_text(name, rows)]:
        return guessed
    if free_text and not has_other_text:
        return [free_text[0]]
    return []
