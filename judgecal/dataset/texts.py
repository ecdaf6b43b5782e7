"""Which columns hold an item's text: what a label is about, and what makes two rows one answer.

Only the columns' own names and cells decide it. No prompt is looked at, so adding a judge changes nothing.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from judgecal.core.items import GRADED_FIELDS
from judgecal.core.labels import ANSWER_FIELDS

Fields = Mapping[str, str]

# Names of columns, alone or after whose text it is, as in `reply`, `output_2` or `customer message`.
_WHOSE = "user|customer|client|bot|chatbot|ai|model|assistant|agent|llm|generated|final|actual"
_ANSWER = "answer|response|reply|output|completion"
_ASKED = re.compile(
    rf"(?:(?:{_WHOSE})_)?(?:question|query|prompt|input|instruction|request|message|ticket|text)(?:_text)?"
)
_REPLIED = re.compile(
    rf"(?:(?:{_WHOSE})_)?(?:{_ANSWER}|draft|summary|generation|text)(?:_text)?"
)
# These are text whatever stands before them, as in `retrieved_passages`.
_GIVEN = re.compile(r"(?:\w+_)?(?:context|article|document|passage)s?(?:_text)?")
_EXCHANGED = re.compile(
    r"(?:\w+_)?(?:transcript|conversation|dialogue|dialog|chat|messages)(?:_text)?"
)
# Words in the name of a column that is about the grading, and so is not what was graded.
_GRADING = re.compile(
    r"notes|comments|remark|reason|explanation|rationale|justification|critique|judge|grader|verdict|label"
    r"|rater|reviewer|annotat|expected|reference|ideal|gold|correct|(?:^|_)(?:why|eval|evaluation|evaluator)(?:_|$)"
)
_MOSTLY_GRADING = re.compile(r"note|comment|feedback|suggest|(?:^|_)raw")
_NUMBERING = re.compile(r"(?:_[a-z]|[_\d]+)$")
_MANY = 20  # different values, from which a column is no longer a list of categories
_LONG = 60  # characters


class TextColumns(NamedTuple):
    names: tuple[str, ...] = ()
    find_copies: bool = False  # False when the graded text itself is not among them


def is_prose(text: str) -> bool:
    """More than a word or two, also in a script that has no spaces."""
    if len(text.split(maxsplit=2)) > 2:
        return True
    return not text.isascii() and sum(letter > "\u0e00" for letter in text) >= 6


def could_be_text(name: str, cell: str) -> bool:
    return (
        is_prose(cell)
        and not _GRADING.search(name)
        and not _MOSTLY_GRADING.search(name)
    )


def _is_called(name: str, *kinds: re.Pattern[str]) -> bool:
    return any(kind.fullmatch(_NUMBERING.sub("", name)) for kind in kinds)


def _holds_text(name: str, rows: Sequence[Fields]) -> bool:
    cells = (row.get(name, "") for row in rows)
    if _is_called(name, _REPLIED, _EXCHANGED):
        return any(" " in cell.strip() or is_prose(cell) for cell in cells)
    return any(map(is_prose, cells))


def _amount_of_free_text(name: str, rows: Sequence[Fields]) -> int:
    """The length of a column's different texts; 0 for categories, codes, and remarks on some rows."""
    cells = [row.get(name, "") for row in rows]
    if cells.count("") > len(cells) / 10:
        return 0
    texts = [cell for cell in set(cells) if is_prose(cell)]
    length = sum(map(len, texts))
    is_varied = len(texts) >= min(_MANY, len(cells))
    is_long = len(texts) > 1 and length > _LONG * len(texts)
    return length if is_varied or is_long else 0


def _say_too_little(names: Sequence[str], rows: Sequence[Fields]) -> bool:
    """Whether these columns hold only a few stock words, such as Approved and Denied."""
    seen = set()
    for row in rows:
        cells = tuple(row.get(name, "") for name in names)
        seen.add(cells)
        if len(seen) >= _MANY or any(map(is_prose, cells)):
            return False
    return True


def _stand_ins(
    names: Sequence[str], rows: Sequence[Fields], *, is_only_text: bool
) -> list[str]:
    """The columns that are likeliest to hold the answer, where no name says for sure."""
    amounts = {name: _amount_of_free_text(name, rows) for name in names}
    varied = sorted(
        filter(amounts.__getitem__, names), key=amounts.__getitem__, reverse=True
    )
    replies = [
        name for name in names if re.search(rf"(?:^|_)(?:{_ANSWER})(?:_|\d|$)", name)
    ]
    return (
        [name for name in replies if name in varied]
        or [name for name in varied if not _MOSTLY_GRADING.search(name)][:1]
        or [name for name in replies if _holds_text(name, rows)]
        or (varied[:1] if is_only_text else [])
    )


def text_columns(
    names: Collection[str],
    rows: Sequence[Fields],
    *,
    named: Collection[str],
    remembered: Collection[str],
    has_cases: bool,
) -> TextColumns:
    """Choose among `names`, which hold no ratings. A column only fills a part that no usual one does.

    Those that the spec has `named` as text are chosen, and one that was chosen before stays chosen.
    """
    usual = [name for name in GRADED_FIELDS if name in names]
    others = sorted(name for name in names if name not in usual)
    kept = [name for name in others if name in remembered or name in named]
    free = [name for name in others if name not in kept and not _GRADING.search(name)]

    has_answer = any(name in ANSWER_FIELDS for name in usual)
    lacking = [_GIVEN, _EXCHANGED]
    if "question" not in usual:
        lacking.append(_ASKED)
    if not has_answer:
        lacking.append(_REPLIED)
    chosen = [
        *kept,
        *(
            name
            for name in free
            if _is_called(name, *lacking) and _holds_text(name, rows)
        ),
    ]

    has_answer = (
        has_answer
        or any(_is_called(name, _REPLIED, _EXCHANGED) for name in chosen)
        or any(not _is_called(name, _ASKED, _GIVEN) for name in kept)
    )
    if not has_answer or _say_too_little(usual + chosen, rows):
        left = [name for name in free if name not in chosen]
        if stand_ins := _stand_ins(left, rows, is_only_text=not usual and not chosen):
            chosen += stand_ins
            has_answer = True

    columns = (*usual, *sorted(chosen))
    if has_answer:
        return TextColumns(columns, find_copies=True)
    # The question itself may be what is graded, unless cases say that several answers share each one.
    is_graded = not has_cases and any(
        _amount_of_free_text(name, rows) for name in columns
    )
    return TextColumns(columns, find_copies=is_graded)


def tidy(text: str) -> str:
    """Spaces and line ends differ from one save to the next, and mean nothing."""
    return " ".join(text.split())


def texts_in(fields: Fields, columns: Sequence[str]) -> list[str]:
    """A place for each of the usual fields, then the other columns."""
    usual = [
        tidy(fields[name]) if name in fields and name in columns else ""
        for name in GRADED_FIELDS
    ]
    return usual + [
        tidy(fields.get(name, "")) for name in columns if name not in GRADED_FIELDS
    ]
