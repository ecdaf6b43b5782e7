"""Tables from JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.core.structure import Numeral
from judgecal.files.located import TOO_DEEP
from judgecal.files.opening import read_text
from judgecal.files.records import from_records
from judgecal.files.rows import Table

_WHITESPACE = " \t\n\r"  # all that JSON allows
_COMMENT_MARKS = ("```", "//", "/*", "#")
_FINAL_COMMA = re.compile(r",(\Z|\s*[\]}])")


class _TextAfterValue(json.JSONDecodeError):
    """The first value is sound, but more follows it."""


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Make an object's dict, or raise `KeyError` with a key that it repeats."""
    record = dict(pairs)
    if len(record) < len(pairs):
        uses = Counter(key for key, _ in pairs)
        raise KeyError(max(uses, key=uses.__getitem__))
    return record


# Numbers stay text, exactly as they were written.
_numeral = lru_cache(maxsize=1024)(Numeral)  # labels and scores repeat
_DECODER = json.JSONDecoder(
    parse_float=_numeral, parse_int=_numeral, object_pairs_hook=_unique_keys
)


def read_json_value(path: Path) -> Any:
    """The one value in a JSON file."""
    return _parse(read_text(path), Place(display_path(path)))


def read_json_lines(path: Path, problems: Problems) -> Table:
    file = display_path(path)
    text = read_text(path)
    if text.lstrip().startswith("["):
        raise Mistake.at(
            Place(file),
            "this starts with [ like one JSON list, not with an item. Name the file"
            " .json.",
        )
    records = _parse_lines(text, file=file, problems=problems)
    return from_records(records, Place(file), problems)


def _parse_lines(
    text: str, *, file: str, problems: Problems
) -> Iterator[tuple[Place, Any]]:
    """Yield each line's place and value. A broken line is added to `problems`."""
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        place = Place(file, number)
        try:
            record = _parse(line, place)
        except Mistake as mistake:
            for problem in mistake.problems:
                problems.add(place, problem.text, kind="broken JSON")
        else:
            yield place, record


def _parse(text: str, place: Place) -> Any:
    """Parse a whole file, or a single line if `place` names one."""
    try:
        return _decode(text)
    except json.JSONDecodeError as error:
        hint = _hint(error, is_one_line=bool(place.line))
        raise Mistake.at(
            Place(place.file, place.line or error.lineno),
            f"this is not valid JSON at character {error.colno}. {hint}",
        ) from None
    except KeyError as repeated_key:
        raise Mistake.at(
            place, f"the key {repeated_key} is there twice in one item. Remove one."
        ) from None
    except RecursionError:
        raise Mistake.at(place, TOO_DEEP) from None


def _decode(text: str) -> Any:
    """Decode the one value in a text, telling a broken value from text after it."""
    start = len(text) - len(text.lstrip(_WHITESPACE))
    value, end = _DECODER.raw_decode(text, start)
    if rest := text[end:].lstrip(_WHITESPACE):
        raise _TextAfterValue("text after the value", text, len(text) - len(rest))
    return value


def _hint(error: json.JSONDecodeError, *, is_one_line: bool) -> str:
    """How to fix the text, going by what stands around the error."""
    text = error.doc
    before = text[: error.pos].rstrip()
    after = text[error.pos :].strip()

    if after.startswith(_COMMENT_MARKS):
        return "JSON allows no comments or ``` marks. Delete this one."
    # The error may point at a final comma, or at the bracket that follows it.
    follows_final_comma = before.endswith(",") and after.startswith(("]", "}"))
    if follows_final_comma or _FINAL_COMMA.match(after):
        return "Delete the comma after the last entry."
    if is_one_line:
        return "Check its quotes and commas, and keep each item on one line."
    if isinstance(error, _TextAfterValue):
        return "For one item a line, name the file .jsonl."
    if not text.strip():
        return "The file is empty."
    return "Check its quotes and commas."
