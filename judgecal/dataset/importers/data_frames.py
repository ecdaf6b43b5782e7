"""Undoes what pandas does to records that a Python client hands over as a table."""

import ast
import json
import math
import re
from collections.abc import Iterator
from typing import Any

from judgecal.core.errors import Mistake, Place
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile, Record
from judgecal.dataset.importers.export_values import EXPORT_AGAIN, decoded

_ESCAPE = r"""\\[\\'"nrtxuU]"""  # those that Python prints
_TEXT = rf"""'(?:[^'\\]++|{_ESCAPE})*+'|"(?:[^"\\]++|{_ESCAPE})*+["]"""
_FILLER = r"(?:[\s,)]|array\(|dtype=\w++)*+"  # as in array(['a'], dtype=object)
_TOKEN = re.compile(
    rf"{_FILLER}(?:(?P<text>{_TEXT})"
    r"|(?P<word>[\w.+-]++)|(?P<mark>[][{}:]))"
)
_JSON_WORDS = {"None": "null", "nan": "null", "True": "true", "False": "false"}


def printed_structure(cell: Any, place: Place) -> Any:
    """The list or mapping that a cell holds as JSON or as Python prints it.

    Any other cell is returned as it is.
    """
    if not isinstance(cell, str) or not cell.startswith(("[", "{")):
        return cell
    structure = decoded(cell, place)
    if not isinstance(structure, str):
        return structure
    try:
        structure = decoded(_as_json(cell), place)
    except (ValueError, SyntaxError):
        return cell
    if isinstance(structure, str):
        return cell
    return structure


def _as_json(printed: str) -> str:
    """NumPy prints no commas, and Python itself would read ['a' 'b'] as ['ab']."""
    parts: list[str] = []
    for token in _json_tokens(printed.rstrip()):
        if parts and parts[-1] not in ("[", "{", ":") and token not in ("]", "}", ":"):
            parts.append(",")
        parts.append(token)
    return "".join(parts)


def _json_tokens(printed: str) -> Iterator[str]:
    position = 0
    while position < len(printed):
        token = _TOKEN.match(printed, position)
        if token is None:
            raise ValueError("not a printed structure")
        position = token.end()
        if token["text"]:
            yield json.dumps(_unquoted(token["text"]))
        elif token["word"]:
            yield _JSON_WORDS.get(token["word"], token["word"])
        else:
            yield token["mark"]


def _unquoted(literal: str) -> str:
    if "\\" not in literal:
        return literal[1:-1]
    return str(ast.literal_eval(literal))


def without_blanks(record: Record) -> Record:
    """A table gives each record every column, with null or NaN where it has none."""
    return {name: cell for name, cell in record.items() if not _is_blank(cell)}


def _is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def rows_of_columns(file: ExportFile, columns: Record) -> list[ExportEntry]:
    """The rows of a table of columns: {"a": [1, 2]} or {"a": {"0": 1, "1": 2}}."""
    rows: dict[object, Record] = {}
    lengths = set()
    for name, column in columns.items():
        if isinstance(column, list):
            column = dict(enumerate(column))
        if not isinstance(column, dict):
            column = {}
        lengths.add(len(column))
        for index, cell in column.items():
            rows.setdefault(index, {})[name] = cell
    if lengths != {len(rows)}:
        raise Mistake.at(file.place, f"its columns differ in length. {EXPORT_AGAIN}")
    return file.numbered(list(rows.values()))
