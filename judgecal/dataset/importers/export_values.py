"""Reading the values in an export: entries of a known shape, times and JSON cells."""

import json
import math
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, TypeVar

import msgspec

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place
from judgecal.core.text import encodable, excerpt, fingerprint
from judgecal.files.located import TOO_DEEP

Shape = TypeVar("Shape")

EXPORT_AGAIN = "Export it again, and do not edit the file."

# As seconds this is the year 5138, and as milliseconds it is 1973.
_FEWEST_MILLISECONDS = 1e11
_FAULT_LENGTH = 200


def read_as(value: Any, shape: type[Shape], place: Place) -> Shape:
    """The value as a `Struct` or other type, or a mistake that names the odd field.

    Fields that the shape does not name are skipped. A table's "1" and "true" are read
    as a number and a boolean where the shape allows no text.
    """
    try:
        converted = msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        fault = excerpt(encodable(str(error)), _FAULT_LENGTH)
        problem = f"this is not as the tool writes it ({fault}). {EXPORT_AGAIN}"
        raise Mistake.at(place, problem) from None
    except RecursionError:
        raise Mistake.at(place, TOO_DEEP) from None
    check_nesting(converted, place)
    return converted


def check_nesting(value: Any, place: Place) -> None:
    """Stop if lists, mappings and structs lie inside each other past the limit."""
    level = [value]
    for _ in range(limits.NESTING + 1):
        level = _containers_among(level)
        if not level:
            return
        inner: list[Any] = []
        for container in level:
            inner.extend(_contents(container))
        level = inner
    raise Mistake.at(place, TOO_DEEP)


def _containers_among(values: list[Any]) -> list[Any]:
    containers = (dict, list, msgspec.Struct)
    return [value for value in values if isinstance(value, containers)]


def _contents(container: Any) -> Iterable[Any]:
    if isinstance(container, dict):
        return container.values()
    if isinstance(container, list):
        return container
    return msgspec.structs.astuple(container)


def decoded(value: Any, place: Place) -> Any:
    """The list, mapping or quoted text that a cell holds as JSON, or else the cell."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{", '"')):
        return value
    try:
        structure = json.loads(value)
    except ValueError:
        return value
    except RecursionError:
        raise Mistake.at(place, TOO_DEEP) from None
    check_nesting(structure, place)
    return structure


def read_time(value: str | float | None, place: Place) -> datetime | None:
    """An ISO 8601 time, or seconds or milliseconds since 1970. With no zone, UTC."""
    if value is None or value == "":
        return None
    try:
        time = _parse_time(value)
    except (ValueError, OverflowError, OSError):
        written = excerpt(encodable(str(value)))
        raise Mistake.at(place, f"'{written}' is not a time. {EXPORT_AGAIN}") from None
    if time.tzinfo is None:
        return time.replace(tzinfo=UTC)
    return time


def _parse_time(value: str | float) -> datetime:
    if isinstance(value, str) and not value.replace(".", "", 1).isdecimal():
        return datetime.fromisoformat(value.strip())
    seconds = float(value)
    if seconds >= _FEWEST_MILLISECONDS:
        seconds /= 1000
    return datetime.fromtimestamp(seconds, UTC)


def rating_value(value: str | float | bool | None) -> str | float | bool | None:
    """A rating as it is, or None for an empty text, NaN or an infinity."""
    if value == "" or (isinstance(value, float) and not math.isfinite(value)):
        return None
    return value


def hash_of(value: Any) -> str:
    """A short name for a value that has no id, which is the same in every export."""
    return fingerprint(json.dumps(value, sort_keys=True))
