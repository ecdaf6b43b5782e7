"""Paths into JSON values, in the JMESPath language: `labels.rater_1.helpful`."""

import json
from collections.abc import Iterator
from typing import Any

from judgecal.core import limits

_LONGEST_PATH = 500  # characters
_NEEDS_QUOTES = frozenset(".[]\"|*&!<>=()`@{},:?'")
# These only choose or reduce. The others could make a value grow without end.
_FUNCTIONS = frozenset(
    [
        "avg",
        "contains",
        "ends_with",
        "keys",
        "length",
        "max",
        "max_by",
        "min",
        "min_by",
        "not_null",
        "reverse",
        "sort",
        "sort_by",
        "starts_with",
        "sum",
        "to_number",
        "values",
    ]
)


class JsonPath:
    """One path. A text that is no valid path is read as keys with dots between them."""

    def __init__(self, written: str) -> None:
        import jmespath

        self.written = written
        try:
            self._compiled = jmespath.compile(written[:_LONGEST_PATH])
            is_usable = len(written) <= _LONGEST_PATH and self._only_chooses()
        except (ValueError, RecursionError):
            is_usable = False
        if not is_usable:  # such as `labels.rater 1`
            keys = written.split(".", maxsplit=limits.NESTING)
            self._compiled = jmespath.compile(".".join(map(json.dumps, keys)))

    def _only_chooses(self) -> bool:
        for node in _nodes(self._compiled.parsed):
            kind = node["type"]
            if kind in ("multi_select_list", "multi_select_dict"):
                return False
            if kind == "function_expression" and node["value"] not in _FUNCTIONS:
                return False
            if kind == "literal" and isinstance(node["value"], list | dict):
                return False
        return True

    def names(self) -> list[str]:
        """Every key that it names, at any depth."""
        nodes = _nodes(self._compiled.parsed)
        return [node["value"] for node in nodes if node["type"] == "field"]

    def find(self, value: Any) -> Any:
        """What lies at this path, or None."""
        try:
            return self._compiled.search(value)
        except (ValueError, TypeError):  # a function met a value of another type
            return None


def _nodes(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)


def path_to(*keys: str) -> str:
    """The path through these keys, with quotes only where a key needs them."""
    if _NEEDS_QUOTES.isdisjoint("".join(keys)):
        return ".".join(keys)
    return ".".join(json.dumps(key, ensure_ascii=False) for key in keys)
