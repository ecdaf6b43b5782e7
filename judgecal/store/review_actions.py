"""What one row of the review file says: who did what to which item, and when."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple, Self

from judgecal.core.errors import Place
from judgecal.core.structure import restored, structures_to_store
from judgecal.core.text import encodable

# A spreadsheet that expects the other separator would start a cell here, and run it.
_BEFORE_FORMULA = re.compile(r"[,;](?= *[=+\-@])")


class QueueName(StrEnum):
    """The queues that `review` offers."""

    RANDOM = "random"
    SECOND_OPINION = "second opinion"
    SPLIT_VOTES = "split votes"
    DISAGREEMENTS = "disagreements"


class ActionKind(StrEnum):
    """What the `action` cell can say."""

    LABEL = "label"
    UNDO_LABEL = "undo label"
    SORT = "sort"  # a disagreement was put in a bucket
    UNDO_SORT = "undo sort"
    READ_AGAIN = "read again"  # a row from another file was saved anew


_UNDONE_BY: Mapping[str, ActionKind] = {
    ActionKind.UNDO_LABEL: ActionKind.LABEL,
    ActionKind.UNDO_SORT: ActionKind.SORT,
}


class Action(NamedTuple):
    """One row, with a field for each column.

    It replaces any earlier action of its kind by the same person on the same item.
    """

    when: str
    who: str
    action: str  # an `ActionKind`, once the row has been checked
    item: str
    criterion: str
    queue: str  # as a rule a `QueueName`, but a file may hold any text here
    label: str = ""
    bucket: str = ""
    note: str = ""
    case: str = ""
    fields: str = ""  # `Details`, as JSON
    # The fingerprint of the text that the person saw. It also finds the item if a
    # spreadsheet alters the id. It stands last because it is never empty, and a
    # spreadsheet may drop empty cells at the end of a row.
    fingerprint: str = ""

    @property
    def bare_fingerprint(self) -> str:
        """The fingerprint without the # that keeps it from being read as a number."""
        return self.fingerprint.lstrip("#")

    @property
    def undoes(self) -> bool:
        return self.action in _UNDONE_BY

    @property
    def kind(self) -> ActionKind:
        """The kind of action that this row does, or undoes."""
        if self.undoes:
            return _UNDONE_BY[self.action]
        return ActionKind(self.action)


Logged = tuple[Place, Action]


class Details(NamedTuple):
    """What the `fields` cell holds, as one JSON object.

    No field's name has a space, so the keys that have one are judgecal's.
    """

    fields: Mapping[str, str]  # of an item that is not in the spec's own files
    from_file: str = ""  # starting from the spec's folder
    from_sheet: str = ""
    read_at: str = ""
    label_was: str = ""  # the label that a correction corrected

    @classmethod
    def parse(cls, cell: str) -> Self:
        if not cell:
            return cls(fields={})
        values = json.loads(cell)
        structures = values.pop("with structure", {})
        fields = {name: encodable(str(value)) for name, value in values.items()}
        from_file = fields.pop("from file", "")
        from_sheet = fields.pop("from sheet", "")
        read_at = fields.pop("read at", "")
        label_was = fields.pop("label was", "")
        for name in fields.keys() & structures.keys():
            fields[name] = restored(fields[name], str(structures[name]))
        return cls(
            fields=fields,
            from_file=from_file,
            from_sheet=from_sheet,
            read_at=read_at,
            label_was=label_was,
        )

    def as_cell(self) -> str:
        notes = {
            "from file": self.from_file,
            "from sheet": self.from_sheet,
            "read at": self.read_at,
            "label was": self.label_was,
        }
        values: dict[str, Any] = dict(self.fields)
        if structures := structures_to_store(self.fields):
            values["with structure"] = structures
        values.update({key: text for key, text in notes.items() if text})
        if not values:
            return ""
        cell = json.dumps(values, ensure_ascii=False)
        return _BEFORE_FORMULA.sub(_as_json_escape, cell)


def _as_json_escape(character: re.Match[str]) -> str:
    code_point = ord(character.group())
    return f"\\u{code_point:04x}"


def parse_time(text: str) -> datetime | None:
    """The time in a cell, if it holds one. A time without a zone is taken as UTC."""
    try:
        time = datetime.fromisoformat(text.strip())
    except ValueError:
        return None
    if time.tzinfo is None:
        return time.replace(tzinfo=UTC)
    return time


def time_text(time: datetime) -> str:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
