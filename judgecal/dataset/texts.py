"""Which columns hold an item's text: what a label is about, and what makes two rows one answer.

Only the columns' own names and cells decide it. No prompt is looked at, so adding a judge changes nothing.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from judgecal.labels import ANSWER_FIELDS
from judgecal.model import GRADED_FIELDS

Fields = Mapping[str, str]

# How the name of a column of text ends, as in `bot_reply`, `output_2` or `customer message`.
_ASKED = ("question", "query", "prompt", "input", "instruction", "request", "message", "ticket", "email")
_GIVEN = ("context", "contexts", "article", "document", "documents", "passage", "passages")
_REPLIED = ("answer", "response", "reply", "output", "completion", "draft", "summary", "generation", "text")
_EXCHANGED = ("transcript", "conversation", "dialogue", "dialog", "chat", "messages")
# Words in the name of a column that is about the grading, and so is not what was graded.
_REMARKS = re.compile(
    r"note|comment|remark|feedback|reason|explanation|rationale|justification|critique|judge|grader|verdict"
    r"|label|rater|reviewer|annotat|expected|reference|ideal|gold|correct|suggest|(?:^|_)(?:why|raw|eval)"
)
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
    return is_prose(cell) and not _REMARKS.search(name)


def _ends_in(name: str, endings: tuple[str, ...]) -> bool:
    return _NUMBERING.sub("", name).endswith(endings)


def _is_graded(name: str) -> bool:
    return _ends_in(name, _REPLIED + _EXCHANGED) and not _ends_in(name, _GIVEN)


def _is_named_text(name: str, rows: Sequence[Fields]) -> bool:
    cells = (row.get(name, "") for row in rows)
    if name.endswith("_text"):
        return True
    if _is_graded(name):
        return any(" " in cell.strip() or is_prose(cell) for cell in cells)
    return _ends_in(name, _ASKED + _GIVEN) and any(map(is_prose, cells))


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


def text_columns(
    names: Collection[str], rows: Sequence[Fields], *, remembered: Collection[str], has_cases: bool
) -> TextColumns:
    """Choose among `names`, which hold no ratings. A column that was chosen before stays chosen."""
    usual = [name for name in GRADED_FIELDS if name in names]
    others = sorted(name for name in names if name not in usual)
    kept = [name for name in others if name in remembered]
    free = [name for name in others if name not in kept and not _REMARKS.search(name)]
    chosen = [*kept, *(name for name in free if _is_named_text(name, rows))]

    unnamed = [name for name in kept if not _ends_in(name, _ASKED + _GIVEN)]
    has_answer = bool(unnamed) or any(name in ANSWER_FIELDS or _is_graded(name) for name in usual + chosen)
    if not has_answer or _say_too_little(usual + chosen, rows):
        amounts = {name: _amount_of_free_text(name, rows) for name in free if name not in chosen}
        if any(amounts.values()):
            chosen.append(max(amounts, key=amounts.__getitem__))
            has_answer = True

    columns = (*usual, *sorted(chosen))
    if has_answer:
        return TextColumns(columns, find_copies=True)
    # The question itself may be what is graded, unless cases say that several answers share each one.
    is_graded = not has_cases and any(_amount_of_free_text(name, rows) for name in columns)
    return TextColumns(columns, find_copies=is_graded)


def tidy(text: str) -> str:
    """Spaces and line ends differ from one save to the next, and mean nothing."""
    return " ".join(text.split())


def texts_in(fields: Fields, columns: Sequence[str]) -> list[str]:
    """A place for each of the usual fields, then the other columns."""
    usual = [tidy(fields[name]) if name in fields and name in columns else "" for name in GRADED_FIELDS]
    return usual + [tidy(fields.get(name, "")) for name in columns if name not in GRADED_FIELDS]
