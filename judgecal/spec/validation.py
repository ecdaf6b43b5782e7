"""Checks a spec against its schema, and says what is wrong in the schema's words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError

from judgecal.core.errors import Mistake, Problem, Problems
from judgecal.core.text import excerpt, listing, suggest
from judgecal.dataset.sources import is_inline
from judgecal.files.located import Map, Seq
from judgecal.spec.coercion import coerce_mapping
from judgecal.spec.schema import FILL_IN, Schema, resolve, spec_schema, typed_examples

_KEYS_LISTED = 3


class _PathStep(NamedTuple):
    """One step on the way from the top of a document to a value."""

    container: Any  # a Map or a Seq
    key: str | int


def check_filled_in(document: Map) -> None:
    """Stop at an unfinished draft, since other mistakes would only follow from it."""
    if unfinished := list(_left_to_fill_in(document)):
        raise Mistake(*unfinished)


def _left_to_fill_in(mapping: Map) -> Iterator[Problem]:
    for key, value in mapping.items():
        if isinstance(value, Map):
            yield from _left_to_fill_in(value)
        elif value == FILL_IN:
            yield Problem(
                mapping.place_of(key),
                f"'{key}' still says {FILL_IN}. Replace that as the comment above it"
                " explains.",
            )


def validate(document: Map, problems: Problems) -> set[str]:
    """Report each invalid value and take it out, so later checks can trust the rest.

    Returns the top-level keys under which something was taken out.
    """
    items = document.get("items")
    if not is_inline(items):
        return _remove_invalid(document, problems)
    # Items that are written out are checked later as rows, like those from a file.
    # That is also many times faster. Until then, a file's name stands in for them.
    document["items"] = "inline"
    spoilt_keys = _remove_invalid(document, problems)
    document["items"] = items
    return spoilt_keys


def _remove_invalid(document: Map, problems: Problems) -> set[str]:
    coerce_mapping(document, spec_schema(), problems)
    validator = Draft202012Validator(spec_schema())
    invalid_paths = []
    for error in validator.iter_errors(document):
        path = _path_to(error, document)
        if path:
            last = path[-1]
            place = last.container.place_of(last.key)
            invalid_paths.append(path)
        else:
            place = document.place
        for message in _explain(error):
            problems.add(place, message)

    spoilt_keys = set()
    for path in invalid_paths:
        _remove_last_key(path)
        spoilt_keys.add(str(path[0].key))
    return spoilt_keys


def _path_to(error: ValidationError, document: Map) -> list[_PathStep]:
    """The steps to the value that is wrong. There are none to the document itself."""
    path = []
    container: Any = document
    for key in error.absolute_path:
        path.append(_PathStep(container, key))
        container = container[key]
    return path


def _remove_last_key(path: list[_PathStep]) -> None:
    """Take out the last key on a path, so a list goes whole if one entry is wrong."""
    for step in reversed(path):
        if isinstance(step.container, dict):
            step.container.pop(step.key, None)
            return


def _explain(error: ValidationError) -> list[str]:
    """The messages for one error of the validator."""
    schema: Any = error.schema
    value: Any = error.instance
    if error.validator != "required":
        return [_explain_value(error)]
    messages = []
    for key in schema["required"]:
        if key not in value:
            help_text = _help_for(key, resolve(schema["properties"][key]))
            messages.append(f"'{key}' is missing. {help_text}")
    return messages


def _explain_value(error: ValidationError) -> str:
    """What is wrong with a value, and what should stand there."""
    schema: Any = error.schema
    value: Any = error.instance
    key = _key_of(error)
    name = "this entry" if key is None else f"'{key}'"
    help_text = _help_for(key, schema)

    if value in (None, "", [], {}):
        return f"{name} is empty. {help_text}"
    if "enum" in schema and isinstance(value, str):
        choices = [choice for choice in schema["enum"] if isinstance(choice, str)]
        return f"{name} cannot be '{excerpt(value)}'. {suggest(value, choices)}"
    if error.validator in ("minimum", "maximum"):
        lowest = schema["minimum"]
        highest = schema["maximum"]
        return f"{name} must be from {lowest:,} to {highest:,}, not {value}."
    if error.validator == "minItems":
        return f"{name} needs at least {schema['minItems']} entries. {help_text}"
    return f"{name} cannot hold {_describe_value(value, key)}. {help_text}"


def _key_of(error: ValidationError) -> str | None:
    """The key of the value that is wrong, or None for an entry of a list."""
    path = error.absolute_path
    if not path:
        return None
    last = path[-1]
    return last if isinstance(last, str) else None


def _describe_value(value: object, key: str | None) -> str:
    if isinstance(value, Map):
        return f"keys ({listing(value, most=_KEYS_LISTED)})"
    if isinstance(value, Seq):
        return "a list"
    if key == "server":
        return "this address"  # it may hold a password
    return f"'{excerpt(str(value))}'"


def _help_for(key: str | None, schema: Schema) -> str:
    """A key's description, and an example as it would be typed."""
    description: str = schema.get("description", "It should be plain text.")
    examples = typed_examples(schema)
    if key is None or not examples:
        return description
    return f"{description} For example: {key}: {examples[0]}"
