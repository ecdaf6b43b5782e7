"""What a template gets for a field that holds a list, a mapping, turns or a number.

Each is a `str`, so that it prints, and takes filters and methods, as any field does.
The sandbox turns to its entries where a template loops over it or reaches into it.
"""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

from judgecal.core.conversation import as_messages, read_turns
from judgecal.core.fields import CONVERSATION
from judgecal.core.readable import (
    cell_as_read,
    chunks_text,
    structure_text,
    structured_turns,
    turn_text,
    turns_text,
)
from judgecal.core.structure import (
    Numeral,
    StructuredCell,
    may_have_structure,
    structure_of,
)
from judgecal.core.turns import Turn

Escape = Callable[[str], str]

_FILTERS_OF_ENTRIES = {"first", "join", "last", "list", "sort"}
# The "<" of "</ans", which the next entry of a loop could finish with "wer>".
_UNFINISHED_TAG = re.compile(
    r"<(?=(?:[\s/]{0,9}|(?:\s{0,9}/[\s/]{0,9})?[\w-]++\s*+)\Z)"
)


class EntryList(list[Any]):
    """Some entries of a list, which print as the whole list does."""

    def __str__(self) -> str:
        if all(isinstance(entry, _TurnValue) for entry in self):
            return "\n\n".join(self)
        return chunks_text([str(entry) for entry in self])


class StructuredValue(str):
    """A list, a mapping or a null inside a field. Its text is already escaped."""

    structure: Any  # not escaped, so only for `tojson` and for tests of its type
    escape: Escape

    @classmethod
    def of(cls, structure: Any, *, text: str, escape: Escape) -> Self:
        value = cls(escape(text))
        value.structure = structure
        value.escape = escape
        return value

    @property
    def was_text(self) -> bool:
        """Whether its length, its slices and its JSON are those of its text."""
        return False

    @property
    def lines(self) -> str:
        """The text for `split` and `replace` to work on."""
        return str(self)

    @cached_property
    def entries(self) -> Any:
        """What it holds, escaped. Each is made only once, as that is not metered."""
        return self._make_entries()

    def _make_entries(self) -> Any:
        return _entries_of(self.structure, self.escape)

    def for_filter(self, name: str) -> Any:
        """What a filter works on: the entries, the text, or this value itself."""
        if name in _FILTERS_OF_ENTRIES or (name == "length" and not self.was_text):
            return self.entries
        if name == "replace":
            return self.lines
        if name in ("default", "length"):
            return self
        return str(self)

    def __iter__(self) -> Iterator[Any]:
        yield from self.entries

    def __bool__(self) -> bool:
        return bool(self.structure)

    def __contains__(self, part: object) -> bool:
        return part in self.entries

    def __getitem__(self, key: Any) -> Any:
        # Jinja compiles a slice to plain Python. The sandbox looks up any other key.
        if self.was_text or not isinstance(self.structure, list):
            return str.__getitem__(self, key)
        return EntryList(self.entries[key])


class _TurnValue(StructuredValue):
    """One turn, which prints with its speaker."""

    turn: Turn

    def _make_entries(self) -> Any:
        calls = []
        for call in self.turn.calls:
            function = {"name": call.name, "arguments": structure_of(call.arguments)}
            calls.append(function | {"function": function})
        parts = {
            "role": self.turn.role.value,
            "text": self.turn.text,
            "content": self.turn.text,
            "name": self.turn.name,
            "is_error": self.turn.is_error,
            "tool_calls": calls,
        }
        return _entries_of(parts, self.escape)


class _FieldValue(StructuredValue):
    """A whole field. `if` and `in` ask about its text, as with any other field."""

    cell: str
    turns: Sequence[Turn] = ()  # if it is the conversation

    @cached_property
    def was_text(self) -> bool:
        if isinstance(self.cell, StructuredCell):
            return False
        return not structured_turns(self.cell)

    @cached_property
    def lines(self) -> str:
        """A list of texts has one on each line here, without their numbers."""
        is_list = isinstance(self.structure, list)
        if is_list and all(isinstance(entry, str) for entry in self.structure):
            return self.escape(str(self.cell))
        return str(self)

    def _make_entries(self) -> Any:
        if not self.turns:
            return super()._make_entries()
        values = []
        for turn, message in zip(self.turns, self.structure, strict=True):
            text = _without_unfinished_tag(turn_text(turn))
            value = _TurnValue.of(message, text=text, escape=self.escape)
            value.turn = turn
            values.append(value)
        return values

    def __bool__(self) -> bool:
        return len(self) > 0

    def __contains__(self, part: object) -> bool:
        if isinstance(part, str):
            return str.__contains__(self, part)
        return part in self.entries


def _as_number(
    operation: Callable[[Any, Any], Any], *, is_reflected: bool = False
) -> Any:
    """An operator that takes a number as such beside another, and else as its text."""

    def method(value: "NumberValue", other: Any) -> Any:
        own: Any = str(value)
        if isinstance(other, NumberValue):
            other = other.number
        if isinstance(other, int | float):
            own = value.number
        if is_reflected:
            return operation(other, own)
        return operation(own, other)

    return method


class NumberValue(str):
    """A field that is a number. It equals both 25 and "25", and is true even if 0."""

    number: float

    __eq__ = _as_number(operator.eq)
    __ne__ = _as_number(operator.ne)
    __lt__ = _as_number(operator.lt)
    __le__ = _as_number(operator.le)
    __gt__ = _as_number(operator.gt)
    __ge__ = _as_number(operator.ge)
    __add__ = _as_number(operator.add)
    __sub__ = _as_number(operator.sub)
    __truediv__ = _as_number(operator.truediv)
    __floordiv__ = _as_number(operator.floordiv)
    __radd__ = _as_number(operator.add, is_reflected=True)
    __rsub__ = _as_number(operator.sub, is_reflected=True)
    __rtruediv__ = _as_number(operator.truediv, is_reflected=True)
    __rfloordiv__ = _as_number(operator.floordiv, is_reflected=True)
    __hash__ = str.__hash__


def _without_unfinished_tag(text: str) -> str:
    return _UNFINISHED_TAG.sub("&lt;", text)


def _entries_of(structure: Any, escape: Escape) -> Any:
    if isinstance(structure, dict):
        mapping = {}
        for key, entry in structure.items():
            mapping[_entry_value(key, escape)] = _entry_value(entry, escape)
        return mapping
    return [_entry_value(entry, escape) for entry in structure or ()]


def _entry_value(entry: Any, escape: Escape) -> Any:
    if isinstance(entry, str):
        return _without_unfinished_tag(escape(entry))
    if entry is None:
        return StructuredValue.of(None, text="", escape=escape)
    if isinstance(entry, list | dict):
        text = _without_unfinished_tag(structure_text(entry))
        return StructuredValue.of(entry, text=text, escape=escape)
    return entry


def _conversation_value(cell: str, escape: Escape) -> _FieldValue | None:
    if turns := structured_turns(cell):
        text = turns_text(turns)
    elif turns := read_turns(cell):
        text = str(cell)
    else:
        return None
    value = _FieldValue.of(as_messages(turns), text=text, escape=escape)
    value.cell = cell
    value.turns = turns
    return value


def template_value(field: str, cell: str, escape: Escape) -> str:
    """What a template gets for one field of an item."""
    if isinstance(cell, Numeral):
        number = NumberValue(cell)
        number.number = structure_of(cell)
        return number
    if field == CONVERSATION and (turns := _conversation_value(cell, escape)):
        return turns
    if not may_have_structure(cell):
        return escape(cell)

    structure = structure_of(cell)
    if isinstance(structure, str):
        return escape(cell)
    value = _FieldValue.of(structure, text=cell_as_read(cell), escape=escape)
    value.cell = cell
    return value


def as_data(value: Any) -> Any:
    """The plain list, mapping, number or null that a value stands for."""
    if isinstance(value, NumberValue):
        return value.number
    if isinstance(value, StructuredValue) and not value.was_text:
        return value.structure
    if isinstance(value, list | tuple):
        return [as_data(entry) for entry in value]
    if isinstance(value, dict):
        return {key: as_data(entry) for key, entry in value.items()}
    return value
