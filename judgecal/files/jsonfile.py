"""Tables from JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import shown
from judgecal.files.located import TOO_DEEP
from judgecal.files.opening import read_text
from judgecal.files.rows import Table, from_records, the_list


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return record


_JSON = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=_unique_keys)


class _Broken(Mistake):
    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(f"{place}: {problem}")
        self.place, self.problem = place, problem


def _hint(error: json.JSONDecodeError, *, is_line: bool) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    if after.startswith(("```", "//", "/*", "#")):
        return "JSON allows no comments or ``` marks. Delete this one."
    if (before.endswith(",") and after.startswith(("]", "}"))) or re.fullmatch(
        r",|,\s*[\]}].*", after, re.DOTALL
    ):
        return "Delete the comma after the last entry."
    if is_line:
        return "Check its quotes and commas, and keep each item on one line."
    if error.msg == "Extra data":
        return "For one item a line, name the file .jsonl."
    return "Check its quotes and commas." if error.doc.strip() else "The file is empty."


def _parse_json(text: str, place: Place) -> Any:
    try:
        return _JSON.decode(text)
    except json.JSONDecodeError as error:
        hint = _hint(error, is_line=bool(place.line))
        at = Place(place.file, place.line or error.lineno)
        raise _Broken(
            at, f"this is not valid JSON at character {error.colno}. {hint}"
        ) from None
    except KeyError as error:
        raise _Broken(
            place, f"the key {error} is there twice in one item. Remove one."
        ) from None
    except RecursionError:
        raise _Broken(place, TOO_DEEP) from None


def read_json(path: Path, problems: Problems) -> Table:
    file = shown(path)
    records = enumerate(the_list(_parse_json(read_text(path), Place(file)), file), 1)
    return from_records(
        ((Place(file, at, True), record) for at, record in records),
        Place(file),
        problems,
    )


def read_json_lines(path: Path, problems: Problems) -> Table:
    file, text = shown(path), read_text(path)
    if text.lstrip().startswith("["):
        raise Mistake(
            f"{file}: this starts with [ like one JSON list, not with an item. Name the"
            " file .json."
        )

    def records() -> Iterator[tuple[Place, Any]]:
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                try:
                    yield Place(file, number), _parse_json(line, Place(file, number))
                except _Broken as broken:
                    problems.add(broken.place, broken.problem, "broken JSON")

    return from_records(records(), Place(file), problems)
