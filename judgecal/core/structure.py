"""The lists, mappings and numbers that stand behind an item's texts.

Every cell is a `str`, whose text goes into fingerprints and so must never change. The
subclasses here also remember what the cell was made from. msgspec cannot encode them,
so pass a cell through `str` before it goes into a result or a stored file.
"""

import json
import re
from collections.abc import Mapping
from typing import Any, Self

from judgecal.core import limits
from judgecal.core.text import encodable

NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")  # in JSON

_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,99}")
_OPENS_A_STRUCTURE = re.compile(r"\s*[\[{]")
_write_json = json.JSONEncoder(ensure_ascii=False).encode


class Numeral(str):
    """The text of a number, exactly as it was written."""

    __slots__ = ()


class StructuredCell(str):
    """The text of a list, a mapping, true, false or null, with that value."""

    __slots__ = ("is_as_typed", "value")

    value: Any  # a number inside it may be a `Numeral`, and true or null such a cell
    is_as_typed: bool  # the text is what its author typed, as in YAML's [a, b]

    @classmethod
    def of(cls, value: Any, *, text: str, is_as_typed: bool = False) -> Self:
        cell = cls(text)
        cell.value = value
        cell.is_as_typed = is_as_typed
        return cell


class WrittenNumber(float):
    """A number that prints as it was written, so that 1.10 does not become 1.1."""

    text: str

    def __repr__(self) -> str:
        return self.text


# JMESPath's functions know a number by the name of its type.
WrittenNumber.__name__ = "float"


def _number(text: str) -> int | WrittenNumber:
    if _PLAIN_INTEGER.fullmatch(text):
        return int(text)
    number = WrittenNumber(text)
    number.text = str(text)
    return number


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise ValueError("a value under a repeated key would be lost")
    return mapping


_DECODER = json.JSONDecoder(
    parse_float=Numeral, parse_int=Numeral, object_pairs_hook=_without_repeats
)


def may_have_structure(cell: str) -> bool:
    """A quick test, which is false for nearly every cell that is only text."""
    return isinstance(cell, StructuredCell) or bool(_OPENS_A_STRUCTURE.match(cell))


def structure_of(cell: str) -> Any:
    """The list, mapping or number that a cell holds, or else its text.

    A text holds the list or mapping that it spells in JSON. The result is the caller's
    own copy, and is made of plain dicts, lists, texts, numbers, booleans and None.
    """
    if isinstance(cell, Numeral | StructuredCell):
        return plain_structure(cell)
    if not _OPENS_A_STRUCTURE.match(cell):
        return cell
    try:
        return plain_structure(_DECODER.decode(cell))
    except (ValueError, RecursionError):
        return cell


def plain_structure(value: Any, depth: int = 0) -> Any:
    """A copy of decoded JSON, with each cell in it replaced by what it stands for."""
    if depth > limits.NESTING + 1:
        raise RecursionError
    if isinstance(value, Numeral):
        return _number(value)
    if isinstance(value, StructuredCell):
        return plain_structure(value.value, depth)
    if isinstance(value, str):
        return encodable(value)
    if isinstance(value, dict):
        mapping = {}
        for key, entry in value.items():
            mapping[encodable(key)] = plain_structure(entry, depth + 1)
        return mapping
    if isinstance(value, list):
        return [plain_structure(entry, depth + 1) for entry in value]
    return value


def as_json(structure: Any, *, sort_keys: bool = False) -> str:
    """A structure as JSON on one line, with its numbers as they were written."""
    if isinstance(structure, dict):
        keys = sorted(structure) if sort_keys else structure
        pairs = []
        for key in keys:
            entry = as_json(structure[key], sort_keys=sort_keys)
            pairs.append(f"{_write_json(key)}: {entry}")
        return "{" + ", ".join(pairs) + "}"
    if isinstance(structure, list):
        entries = [as_json(entry, sort_keys=sort_keys) for entry in structure]
        return "[" + ", ".join(entries) + "]"
    if isinstance(structure, WrittenNumber):
        return structure.text
    return _write_json(structure)


_NUMERAL = "number"
_AS_TYPED = "typed"
_AS_MADE = "made"


def structures_to_store(fields: Mapping[str, str]) -> dict[str, str]:
    """For each field that has a structure, a text from which `restored` rebuilds it."""
    stored = {}
    for name, cell in fields.items():
        if isinstance(cell, Numeral):
            stored[name] = _NUMERAL
        elif isinstance(cell, StructuredCell):
            stored[name] = _AS_TYPED if cell.is_as_typed else _AS_MADE
            written = as_json(structure_of(cell))
            if written != cell:
                stored[name] += f" {written}"
    return stored


def restored(text: str, stored: str) -> str:
    """A cell again, from its text and its entry in `structures_to_store`."""
    kind, _, written = stored.partition(" ")
    if kind == _NUMERAL and NUMBER.fullmatch(text):
        return Numeral(text)
    structure = structure_of(written or text)
    if isinstance(structure, str):
        return text
    return StructuredCell.of(structure, text=text, is_as_typed=kind == _AS_TYPED)
