"""The lists, mappings and numbers that stand behind an item's texts."""

import json
from typing import Any


def structure_of(text: str) -> Any:
    """The list or mapping that a cell holds, or else its text."""
    if not text.lstrip().startswith(("[", "{")):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
