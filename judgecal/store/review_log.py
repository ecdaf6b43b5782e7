"""NAME.review.csv: what people did in `judgecal review`, one action a row, only ever added to.

Spreadsheets sort and save this file, and git merges it, so nothing depends on where a row stands.
"""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from judgecal.core import limits
from judgecal.core.buckets import REVIEW_BUCKETS
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.labels import fold
from judgecal.core.paths import shown
from judgecal.core.text import (
    as_cell,
    count,
    encodable,
    field_name,
    from_cell,
    is_merge_mark,
    listing,
    suggest,
)
from judgecal.files.opening import check_file, read_text
from judgecal.files.outputs import append_line

RANDOM = "random"
SECOND_OPINION = "second opinion"
SPLIT_VOTES = "split votes"
DISAGREEMENTS = "disagreements"
READ_AGAIN = "read again"  # a row from another file was saved anew
ACTIONS = ("label", "undo label", "sort", "undo sort", READ_AGAIN)

_SEPARATORS = ",;\t|"
# A spreadsheet that expects the other separator would start a cell here, and run it.
_BEFORE_FORMULA = re.compile(r"[,;](?= *[=+\-@])")


class Details(NamedTuple):
    """The `fields` cell, as JSON. No field's name has a space, so the keys that have one are judgecal's."""

    fields: Mapping[str, str]  # of an item that is not in the spec's own files
    from_file: str = ""  # starting from the spec's folder
    from_sheet: str = ""
    read_at: str = ""
    label_was: str = ""  # what a correction corrected

    @classmethod
    def parse(cls, cell: str) -> "Details":
        fields = {
            name: encodable(str(text))
            for name, text in json.loads(cell or "{}").items()
        }
        return cls(
            fields,
            *(fields.pop(name.replace("_", " "), "") for name in cls._fields[1:]),
        )

    def as_cell(self) -> str:
        own = {
            name.replace("_", " "): text
            for name in self._fields[1:]
            if (text := getattr(self, name))
        }
        if not self.fields and not own:
            return ""
        text = json.dumps({**self.fields, **own}, ensure_ascii=False)
        return _BEFORE_FORMULA.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class Action(NamedTuple):
    """One row. It replaces any earlier action of its kind by the same person on the same item."""

    when: str
    who: str
    action: str
    item: str
    criterion: str
    queue: str
    label: str = ""
    bucket: str = ""
    note: str = ""
    case: str = ""
    fields: str = ""
    # Of the text the person saw; it also finds the item if a spreadsheet alters its id.
    # It stands last because it is never empty, and a spreadsheet may drop empty cells at a row's end.
    fingerprint: str = ""

    @property
    def mark(self) -> str:
        return self.fingerprint.lstrip("#")

    @property
    def kind(self) -> str:
        return self.action.removeprefix("undo ")

    @property
    def undoes(self) -> bool:
        return self.kind != self.action


class Shape(NamedTuple):
    """How the file is laid out, which a spreadsheet may have changed."""

    columns: tuple[str, ...] = Action._fields
    separator: str = ","


Logged = tuple[Place, Action]

_NEW = Shape()


def as_time(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def time_text(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def append_action(path: Path, action: Action, shape: Shape = _NEW) -> None:
    def line(cells: Iterable[str]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=shape.separator).writerow(map(as_cell, cells))
        return text.getvalue().encode()

    cells = action._asdict()
    if gone := [
        f"'{name}'"
        for name, text in cells.items()
        if text and name not in shape.columns
    ]:
        raise Mistake(
            f"{shown(path)}: the first row no longer names {listing(gone)}. Add that"
            " column again."
        )
    row = line(cells.get(name, "") for name in shape.columns)
    append_line(path, row.removesuffix(b"\n"), "\ufeff".encode() + line(shape.columns))


def _as_header(line: str) -> Shape | None:
    if "action" not in line.casefold():
        return None
    for separator in _SEPARATORS:
        names = tuple(
            field_name(cell.strip('\ufeff" ')) for cell in line.split(separator)
        )
        if {"who", "action", "item"} <= set(names):
            return Shape(names, separator)
    return None


class _Part(NamedTuple):
    shape: Shape
    lines: list[str]


def _parts(text: str, file: str) -> list[_Part]:
    """A merge can leave several headers, each with its own layout. Its marks become empty lines."""
    parts: list[_Part] = []
    above: list[str] = []  # a title, or rows that were sorted together with the header
    for line in text.split("\n"):
        if shape := _as_header(line):
            parts.append(_Part(shape, [] if parts else above))
        lines = parts[-1].lines if parts else above
        if (
            shape
            or is_merge_mark(line)
            or not (parts or "label" in line or "sort" in line)
        ):
            line = ""
        lines.append(f"{line}\n")
    if not parts:
        raise Mistake(
            f"{file}: the row of column names is gone. Put it back:"
            f" {','.join(Action._fields)}"
        )
    return parts


def _rows(
    parts: Sequence[_Part], file: str
) -> Iterator[tuple[Place, Shape, list[str]]]:
    csv.field_size_limit(limits.TABLE_BYTES)
    number = 0
    for shape, lines in parts:
        try:
            for cells in csv.reader(
                lines, delimiter=shape.separator, skipinitialspace=True, strict=True
            ):
                number += 1
                if sum(bool(cell.strip()) for cell in cells) > 1:
                    yield Place(file, number, is_row=True), shape, cells
        except csv.Error:
            raise Mistake(
                f"{Place(file, number + 1, is_row=True)}: a cell starts with a quote"
                " that does not close. Restore the row from git, or delete it."
            ) from None


def _as_action(
    place: Place, shape: Shape, cells: Sequence[str], problems: Problems
) -> Action | None:
    named = len(shape.columns) - next(
        at for at, name in enumerate(reversed(shape.columns)) if name
    )
    if len(cells) < named or any(cell.strip() for cell in cells[len(shape.columns) :]):
        problem = (
            f"this row has {count(len(cells), 'cell')}, but the header has {named}."
        )
        problems.add(
            place,
            f"{problem} Restore the row from git, or delete it.",
            "the wrong number of cells",
        )
        return None
    by_name = dict(zip(shape.columns, map(from_cell, cells), strict=False))
    action = Action(*(by_name.get(name, "").strip() for name in Action._fields))
    action = action._replace(
        action=fold(action.action), bucket=fold(action.bucket), queue=fold(action.queue)
    )
    if action.action not in ACTIONS:
        hint = suggest(action.action, ACTIONS)
        problems.add(place, f"'{action.action}' is not an action. {hint}", "no action")
        return None
    if action.action == "sort" and action.bucket not in REVIEW_BUCKETS:
        hint = suggest(action.bucket, REVIEW_BUCKETS)
        problems.add(place, f"'{action.bucket}' is not a bucket. {hint}", "no bucket")
        return None
    return action


def read_actions(path: Path, problems: Problems) -> tuple[list[Logged], Shape]:
    """Every row, and the layout in which to add more."""
    if not path.is_file() or not path.stat().st_size:
        return [], _NEW
    check_file(path, limits.TABLE_BYTES)
    parts = _parts(read_text(path, table=True), shown(path))
    actions = []
    for place, shape, cells in _rows(parts, shown(path)):
        if action := _as_action(place, shape, cells, problems):
            actions.append((place, action))
    return actions, parts[-1].shape
