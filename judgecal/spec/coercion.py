"""Gives a spec's values the types that the schema asks for, and checks its keys.

YAML is read with every value as text, so that an id such as `014` stays as typed.
Here `3` becomes a number where a number is wanted, and `topic` a list of one. Text that
fits no such rule is left for validation to report.
"""

import re
from typing import Any

from judgecal.core.errors import Place, Problems
from judgecal.core.labels import fold
from judgecal.core.text import closest, excerpt, field_name, suggest
from judgecal.files.located import Map, Seq
from judgecal.spec.schema import Schema, resolve, spec_schema

_INTEGER = re.compile(r"-?\d{1,9}")
_AMOUNT = re.compile(r"\$?(\d{1,9}\.?\d*|\.\d+)")
_NULLS = ("", "null", "~")
_SWITCHES = {
    "yes": True,
    "true": True,
    "on": True,
    "no": False,
    "false": False,
    "off": False,
}

# For some of the schema's definitions, what their keys are written under.
_HOMES = {
    "block": "'gate'",
    "criterion": "a criterion's name",
    "judge": "a judge's name",
}


def coerce_mapping(mapping: Map, schema: Schema, problems: Problems) -> None:
    """Coerce each value in place. Unknown keys are reported and taken out."""
    known_keys = schema.get("properties", {})
    # A schema for all other keys, or False if there must be none.
    other_keys = schema.get("additionalProperties", {})
    for key in list(mapping):
        if key in known_keys:
            _coerce(mapping, key, schema=known_keys[key], problems=problems)
        elif other_keys is False:
            _reject_key(mapping, key, known_keys=known_keys, problems=problems)
        elif other_keys:
            _coerce(mapping, key, schema=other_keys, problems=problems)


def _coerce(parent: Map | Seq, key: Any, *, schema: Schema, problems: Problems) -> None:
    """Coerce one value of a mapping or a list, and all that it holds."""
    schema = resolve(schema)
    types = _types_of(schema)
    value = parent[key]
    if isinstance(value, Map | Seq) and value.source_text and _wants_text(types):
        value = value.source_text  # text such as [draft], which YAML took for a list

    if isinstance(value, str):
        parent[key] = _from_text(value, schema, parent.place_of(key))
    elif isinstance(value, Map) and "object" in types:
        coerce_mapping(value, schema, problems)
    elif isinstance(value, Seq) and "items" in schema:
        for index in range(len(value)):
            _coerce(value, index, schema=schema["items"], problems=problems)


def _types_of(schema: Schema) -> list[str]:
    """The types that a value may have. The first is the usual one."""
    types: str | list[str] = schema.get("type", [])
    if isinstance(types, str):
        return [types]
    return types


def _wants_text(types: list[str]) -> bool:
    return "string" in types and "array" not in types and "object" not in types


def _from_text(text: str, schema: Schema, place: Place) -> Any:
    """The value that a text stands for, or the text itself."""
    types = _types_of(schema)
    if "null" in types and text in _NULLS:
        return Map(place)  # a name with nothing below it
    if "enum" in schema:
        return _choice(text, schema)
    if types == ["integer"] and _INTEGER.fullmatch(fold(text)):
        return int(fold(text))
    if types == ["number"] and _AMOUNT.fullmatch(text):
        return float(text.removeprefix("$"))
    if not text.strip() and "description" in schema:
        return None  # so that validation says that this key is empty
    if types and types[0] == "array":
        list_of_one = Seq(place)
        list_of_one.append(text)
        return list_of_one
    return text


def _choice(text: str, schema: Schema) -> str | bool:
    """The choice that a text spells, as `Release_gate` does, or the text itself."""
    spelling = fold(re.sub("[_-]", " ", text))
    if "boolean" in _types_of(schema):
        return _SWITCHES.get(spelling, text)
    for choice in (spelling, spelling.replace(" ", "")):
        if choice in schema["enum"]:
            return choice
    return text


def _reject_key(
    mapping: Map, key: str, *, known_keys: dict[str, Schema], problems: Problems
) -> None:
    """Report a key that cannot stand in this mapping, and take it out."""
    value = mapping.pop(key)
    place = mapping.place_of(key)
    problem = f"'{excerpt(key)}' is not a key that can stand here."
    if key in spec_schema()["properties"]:
        hint = "It belongs at the top level: remove the spaces before it."
        problems.add(place, f"{problem} {hint}")
        return

    meant = closest(field_name(key), known_keys)
    home = _home_of(key)
    if home and not meant:
        hint = f"It belongs under {home}, indented with spaces."
    else:
        hint = suggest(field_name(key), known_keys)
    problems.add(place, f"{problem} {hint}")

    if meant and meant not in mapping:
        # Go on as if it were spelt right, so that one slip gives one message.
        mapping[meant] = value
        mapping.lines[meant] = mapping.lines[key]
        _coerce(mapping, meant, schema=known_keys[meant], problems=problems)


def _home_of(key: str) -> str | None:
    """What a key is written under, if it is a gate's, a criterion's or a judge's."""
    definitions = spec_schema()["$defs"]
    for name, home in _HOMES.items():
        if key in definitions[name]["properties"]:
            return home
    return None
