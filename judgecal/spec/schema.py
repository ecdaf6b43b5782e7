"""Checks a spec against `spec.schema.json`, and says what is wrong in the schema's own words."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from jsonschema import Draft202012Validator, ValidationError

from judgecal.core.errors import Mistake, Problems
from judgecal.core.labels import fold
from judgecal.core.text import excerpt, field_name, listing, suggest
from judgecal.dataset.sources import is_inline
from judgecal.files.located import Map, Seq, located
from judgecal.store.project import bundled

Schema = dict[str, Any]
FILL_IN = "FILL IN"  # marks what a drafted spec leaves to its author
_SWITCHES = {
    "yes": True,
    "true": True,
    "on": True,
    "no": False,
    "false": False,
    "off": False,
}


@cache
def spec_schema() -> Schema:
    schema: Schema = json.loads(bundled("schemas/spec.schema.json").read_bytes())
    return schema


def resolve(schema: Schema) -> Schema:
    if "$ref" not in schema:
        return schema
    target = spec_schema()
    for step in schema["$ref"].split("/")[1:]:
        target = target[step]
    return resolve(target)


def _left_to_fill_in(mapping: Map) -> Iterator[str]:
    for key, value in mapping.items():
        if isinstance(value, Map):
            yield from _left_to_fill_in(value)
        elif value == FILL_IN:
            yield (
                f"{mapping.at(key)}: '{key}' still says {FILL_IN}. Replace that as the"
                " comment above it explains."
            )


def check_filled_in(document: Map) -> None:
    """An unfinished draft is reported by itself, since other mistakes would only follow from it."""
    if messages := list(_left_to_fill_in(document)):
        raise Mistake(*messages)


def _settle(parent: Map | Seq, key: Any, schema: Schema, problems: Problems) -> None:
    """Give text the type that the schema asks for: `3` becomes a number, and `topic` a list of one."""
    schema, value = resolve(schema), parent[key]
    types = schema.get("type", [])
    types = [types] if isinstance(types, str) else types
    if (
        isinstance(value, Map | Seq)
        and value.typed
        and "string" in types
        and not {"array", "object"} & {*types}
    ):
        value = parent[key] = value.typed  # text such as [draft]
    if isinstance(value, Map) and "object" in types:
        _settle_keys(value, schema, problems)
    elif isinstance(value, Seq) and "items" in schema:
        for index in range(len(value)):
            _settle(value, index, schema["items"], problems)
    elif not isinstance(value, str):
        return
    elif "null" in types and value in ("", "null", "~"):
        parent[key] = located(Map, parent.at(key))
    elif "enum" in schema:
        choices = (
            _SWITCHES
            if "boolean" in types
            else {choice: choice for choice in schema["enum"]}
        )
        parent[key] = choices.get(fold(re.sub("[_-]", " ", value)), value)
    elif types == ["integer"] and re.fullmatch(r"-?\d{1,9}", fold(value)):
        parent[key] = int(fold(value))
    elif types == ["number"] and re.fullmatch(r"\$?(\d{1,9}\.?\d*|\.\d+)", value):
        parent[key] = float(value.lstrip("$"))
    elif not value.strip() and "description" in schema:
        parent[key] = None
    elif types[:1] == ["array"]:
        parent[key] = located(Seq, parent.at(key))
        parent[key].append(value)


def _home_of(key: str) -> str | None:
    homes = {
        "block": "'gate'",
        "criterion": "a criterion's name",
        "judge": "a judge's name",
    }
    return next(
        (
            home
            for name, home in homes.items()
            if key in spec_schema()["$defs"][name]["properties"]
        ),
        None,
    )


def _settle_keys(mapping: Map, schema: Schema, problems: Problems) -> None:
    known, others = schema.get("properties", {}), schema.get("additionalProperties", {})
    for key in list(mapping):
        if key not in known and others is False:
            hint = suggest(field_name(key), known)
            if key in spec_schema()["properties"]:
                hint = "It belongs at the top level: remove the spaces before it."
            elif not hint.startswith("Did") and (home := _home_of(key)):
                hint = f"It belongs under {home}, indented with spaces."
            problems.add(
                mapping.at(key),
                f"'{excerpt(key)}' is not a key that can stand here. {hint}",
            )
            value, meant = (
                mapping.pop(key),
                re.fullmatch(r"Did you mean '(.*)'\?", hint),
            )
            if not meant or meant[1] in mapping:
                continue
            # Go on as if it were spelt right, so that one slip gives one message.
            mapping[meant[1]], mapping.lines[meant[1]] = value, mapping.lines[key]
            key = meant[1]
        _settle(mapping, key, known.get(key, others), problems)


def _example(key: object, schema: Schema) -> str:
    """The key's description, and an example as it would be typed."""
    examples = schema.get("examples") or schema.get("enum")
    typed = (
        f" For example: {key}: {json.dumps(examples[0]).replace(chr(34), '')}"
        if examples
        else ""
    )
    named = typed if isinstance(key, str) else ""
    return f"{schema.get('description', 'It should be plain text.')}{named}"


def _explain(error: ValidationError, key: object) -> list[str]:
    schema: Any = error.schema
    value: Any = error.instance
    name = f"'{key}'" if isinstance(key, str) else "this entry"
    if error.validator == "required":
        missing = [key for key in schema["required"] if key not in value]
        return [
            f"'{key}' is missing. {_example(key, resolve(schema['properties'][key]))}"
            for key in missing
        ]
    if value in (None, "", [], {}):
        return [f"{name} is empty. {_example(key, schema)}"]
    if "enum" in schema and isinstance(value, str):
        choices = [choice for choice in schema["enum"] if isinstance(choice, str)]
        return [f"{name} cannot be '{excerpt(value)}'. {suggest(value, choices)}"]
    if error.validator in ("minimum", "maximum"):
        return [
            (
                f"{name} must be from {schema['minimum']:,} to {schema['maximum']:,},"
                f" not {value}."
            )
        ]
    if error.validator == "minItems":
        return [
            (
                f"{name} needs at least {schema['minItems']} entries."
                f" {_example(key, schema)}"
            )
        ]
    if isinstance(value, Map):
        found = f"keys ({listing(value, most=3)})"
    elif isinstance(value, Seq):
        found = "a list"
    else:  # an address may hold a password
        found = "this address" if key == "server" else f"'{excerpt(str(value))}'"
    return [f"{name} cannot hold {found}. {_example(key, schema)}"]


def validate(document: Map, problems: Problems) -> set[str]:
    """Note each mistake and take its value out, so that later checks can trust what is left.

    Returns the top-level keys under which something was taken out.
    """
    # Items written out are checked as rows, like those from a file; that is also many times faster.
    inline = document["items"] if is_inline(document.get("items")) else None
    if inline:
        document["items"] = "inline"
    _settle_keys(document, spec_schema(), problems)
    spoilt: list[tuple[Map, Any]] = []
    touched = set()
    for error in list(Draft202012Validator(spec_schema()).iter_errors(document)):
        value: Any = document
        place, holder, key = document.place, None, None
        for key in error.absolute_path:
            place, holder = (
                value.at(key),
                (value, key) if isinstance(value, Map) else holder,
            )
            value = value[key]
        for message in _explain(error, key):
            problems.add(place, message)
        if holder:
            spoilt.append(holder)
            touched.add(str(error.absolute_path[0]))
    for mapping, key in spoilt:
        mapping.pop(key, None)
    if inline:
        document["items"] = inline
    return touched
