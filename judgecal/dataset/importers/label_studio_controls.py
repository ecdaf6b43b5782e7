"""Reads what a control of a Label Studio form holds, such as {"rating": 4}."""

from typing import Any

from judgecal.dataset.importers.export_values import rating_value

_CONTROL_KEYS = ("choices", "rating", "number", "taxonomy", "selected")
_REGION_KEYS = frozenset(("start", "x", "points", "labels"))


def is_control(value: Any) -> bool:
    """Whether a form wrote this, with a rating or with a marked region."""
    if not isinstance(value, dict):
        return False
    if len(value) == 1 and not value.keys().isdisjoint(_CONTROL_KEYS):
        return True
    return typed_text(value) is not None or {"start", "labels"} <= value.keys()


def typed_text(value: Any) -> str | None:
    """What was typed, if the control is a text area."""
    if not isinstance(value, dict) or value.keys() != {"text"}:
        return None
    if isinstance(value["text"], list):
        return "\n".join(map(str, value["text"]))
    return str(value["text"] or "")


def control_value(value: Any) -> str | float | bool | None:
    """The choice or number, if there is one and it is about the whole task.

    Several choices make one label together, so that none is taken for the only one.
    """
    if not isinstance(value, dict) or not _REGION_KEYS.isdisjoint(value):
        return None
    for key in _CONTROL_KEYS:
        held = value.get(key)
        if isinstance(held, list):
            return " + ".join(sorted(map(_choice, held))) or None
        if isinstance(held, str | int | float):
            return rating_value(held)
    return None


def _choice(choice: Any) -> str:
    if isinstance(choice, list):  # a path through nested choices
        return " > ".join(map(str, choice))
    return str(choice)
