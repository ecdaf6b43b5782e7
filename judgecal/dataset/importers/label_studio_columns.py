"""Tells the task's columns from people's in Label Studio's CSV and JSON-MIN.

The file does not mark them. Its rows often show it, and the names decide the rest.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from judgecal.core.errors import Mistake, Place
from judgecal.core.labels import PASS_FAIL, fold
from judgecal.core.text import field_name, listing
from judgecal.dataset.importers.export_checks import quoted
from judgecal.dataset.importers.export_file import Record
from judgecal.dataset.importers.free_text import is_free_text, is_named_as_note
from judgecal.dataset.importers.label_studio_controls import is_control, typed_text

_JUDGE_WORD = re.compile(
    r"(?:^|_)(?:judge|grader|evaluator|llm|ai|model|auto|pred|predicted|prediction"
    r"|gpt\w{0,2}|claude|gemini)(?:_|$)"
)
_PERSON_WORD = re.compile(
    r"(?:^|_)(?:human|reviewer|annotator|rater|manual|agrees?)(?:_|$)"
)
_TEXT_WORD = re.compile(
    r"(?:^|_)(?:question|query|prompt|input|answer|response|reply|output|context"
    r"|conversation|dialogue|transcript|chat|expected|reference|text|id)s?(?:_[ab\d])?$"
)
_MOST_CHOICES = 20
_EXPORT_JSON = "Export the project as JSON instead, not as CSV or JSON-MIN."


class SheetColumn(Enum):
    """Whose a column is."""

    TASK = auto()
    LABEL = auto()
    NOTE = auto()
    UNKNOWN = auto()


class SheetRow(NamedTuple):
    """One annotation, or a task that has none."""

    task: str
    is_annotated: bool
    cells: Record  # the filled ones, without Label Studio's own


def sort_columns(
    rows: Sequence[SheetRow], task_keys: Collection[str], place: Place
) -> dict[str, SheetColumn]:
    """`task_keys` are the columns that the file's layout shows to be the task's."""
    values = _by_column(rows)
    of_tasks = {*task_keys, *_by_column([row for row in rows if not row.is_annotated])}
    varying = _varying_within_a_task(rows)
    tasks = len({row.task for row in rows})

    columns = {}
    for name, cells in values.items():
        if name in of_tasks:
            columns[name] = SheetColumn.TASK
        elif name in varying:
            _check_not_the_text(name, cells, place)
            columns[name] = _of_people(name, cells)
        elif any(map(_holds_control, cells)):
            columns[name] = _of_people(name, cells)
        elif of_tasks:
            columns[name] = _beside_the_tasks(name, cells)
        else:
            columns[name] = _by_name(name, cells, tasks)
    _find_labels(columns, values)
    _check_some_label(columns, place)
    return columns


def _by_column(rows: Sequence[SheetRow]) -> dict[str, list[Any]]:
    """Each column's cells. One that a task's rows repeat counts once."""
    values = defaultdict(list)
    previous_rows: dict[str, Record] = {}
    for row in rows:
        previous = previous_rows.get(row.task, {})
        for name, cell in row.cells.items():
            if previous.get(name) != cell:
                values[name].append(cell)
        previous_rows[row.task] = row.cells
    return values


def _varying_within_a_task(rows: Sequence[SheetRow]) -> set[str]:
    """A task's data is the same in each of its rows."""
    varying = set()
    previous_rows: dict[str, Record] = {}
    for row in rows:
        previous = previous_rows.get(row.task, row.cells)
        for name in previous.keys() | row.cells.keys():
            if previous.get(name) != row.cells.get(name):
                varying.add(name)
        previous_rows[row.task] = row.cells
    return varying


def _holds_control(cell: Any) -> bool:
    if isinstance(cell, list) and cell:
        return is_control(cell[0]) and typed_text(cell[0]) is None
    return is_control(cell)


def _is_text(name: str, cells: Sequence[Any]) -> bool:
    is_named = bool(_TEXT_WORD.search(field_name(name)))
    return is_named and not _could_be_choices(name, cells)


def _is_named_as_judges(name: str) -> bool:
    return bool(_JUDGE_WORD.search(field_name(name)))


def _check_not_the_text(name: str, cells: Sequence[Any], place: Place) -> None:
    """A task's own `id` replaces Label Studio's, and several tasks may share it."""
    if _is_text(name, cells) and not any(map(_holds_control, cells)):
        raise Mistake.at(
            place,
            f"rows with the same id differ in {quoted(name)}, so they may be several"
            f" tasks or one. {_EXPORT_JSON}",
        )


def _of_people(name: str, cells: Sequence[Any]) -> SheetColumn:
    if any(map(typed_text, cells)) or is_free_text(name, cells):
        return SheetColumn.NOTE
    return SheetColumn.LABEL


def _beside_the_tasks(name: str, cells: Sequence[Any]) -> SheetColumn:
    """For a column that is people's, unless it is one that only some tasks have."""
    if _is_text(name, cells) or _is_named_as_judges(name):
        return SheetColumn.UNKNOWN
    return _of_people(name, cells)


def _by_name(name: str, cells: Sequence[Any], tasks: int) -> SheetColumn:
    """For a column of which the rows do not show whose it is."""
    if _PERSON_WORD.search(field_name(name)):
        return _of_people(name, cells)
    if _is_named_as_judges(name):
        return SheetColumn.TASK
    if is_named_as_note(name):
        return _of_people(name, cells)
    if _is_text(name, cells) or not all(isinstance(cell, str) for cell in cells):
        return SheetColumn.TASK
    if len(cells) == tasks and _is_free_or_unique(name, cells):
        return SheetColumn.TASK
    return SheetColumn.UNKNOWN


def _is_free_or_unique(name: str, cells: Sequence[str]) -> bool:
    if _could_be_choices(name, cells):
        return False
    return len(set(cells)) > min(len(cells) - 1, _MOST_CHOICES) or is_free_text(
        name, cells
    )


def _could_be_choices(name: str, cells: Sequence[Any]) -> bool:
    if not all(isinstance(cell, str) for cell in cells):
        return False
    distinct = set(cells)
    if all(map(PASS_FAIL.read, distinct)):
        return True
    repeat = 2 * len(distinct) <= len(cells) and len(distinct) <= _MOST_CHOICES
    return repeat and not is_free_text(name, cells)


def _find_labels(
    columns: dict[str, SheetColumn], values: Mapping[str, Sequence[Any]]
) -> None:
    """Find people's choices among the unknown columns, where only one reading fits."""
    choices = []
    judge_columns = {}
    for name, column in columns.items():
        if column is SheetColumn.TASK and _is_named_as_judges(name):
            judge_columns[name] = values[name]
        elif column is SheetColumn.UNKNOWN and _could_be_choices(name, values[name]):
            choices.append(name)
    labels = _like_the_judges(choices, values, judge_columns)
    if not labels and SheetColumn.LABEL not in columns.values():
        labels = _only(choices)
    columns.update(dict.fromkeys(labels, SheetColumn.LABEL))


def _like_the_judges(
    choices: Sequence[str],
    values: Mapping[str, Sequence[Any]],
    judge_columns: Mapping[str, Sequence[Any]],
) -> list[str]:
    """Those named like a column of the judge, or else the only one with its words."""
    judged = set()
    verdicts: set[str] = set()
    for name, cells in judge_columns.items():
        judged.add(_JUDGE_WORD.sub("_", field_name(name)).strip("_"))
        verdicts.update(_spellings(cells))
    named_alike = [name for name in choices if field_name(name) in judged]
    spelt_alike = [name for name in choices if _spellings(values[name]) & verdicts]
    return named_alike or _only(spelt_alike)


def _spellings(cells: Sequence[Any]) -> set[str]:
    texts = set(map(str, cells))
    return {PASS_FAIL.read(text) or fold(text) for text in texts}


def _only(names: list[str]) -> list[str]:
    if len(names) == 1:
        return names
    return []


def _check_some_label(columns: Mapping[str, SheetColumn], place: Place) -> None:
    unknown = [name for name in columns if columns[name] is SheetColumn.UNKNOWN]
    if unknown and SheetColumn.LABEL not in columns.values():
        raise Mistake.at(
            place,
            "this short form of Label Studio's export does not show which of"
            f" {listing(map(quoted, unknown))} people filled in. {_EXPORT_JSON}",
        )
