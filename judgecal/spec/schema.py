"""The JSON Schema of a spec, which editors, error messages and the reference share.

`schema_base.json` is the part that is written by hand. The rest comes from the tables
of metrics, probes, purposes, kinds of judge, providers and importers, so a new row in
one of them needs no edit here.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any

from judgecal.dataset import importers
from judgecal.judges.kinds import judge_keys
from judgecal.llm.providers import PROVIDERS
from judgecal.measures.metrics import METRICS
from judgecal.measures.probes import PAID_PROBES, PROBES
from judgecal.spec.purposes import Purpose

Schema = dict[str, Any]

FILL_IN = "FILL IN"  # marks what a drafted spec leaves to its author

_BASE_FILE = Path(__file__).with_name("schema_base.json")


@cache
def spec_schema() -> Schema:
    """The whole schema."""
    schema: Schema = json.loads(_BASE_FILE.read_bytes())
    top_level = schema["properties"]
    definitions = schema["$defs"]

    block = definitions["block"]
    block["properties"] = _metric_keys() | _probe_keys() | block["properties"]
    # A gate can be a list of blocks, or hold the keys of one block itself.
    for key in block["properties"]:
        reference = f"#/$defs/block/properties/{key}"
        top_level["gate"]["properties"][key] = {"$ref": reference}

    probes = top_level["probes"]
    paid_probes = ", ".join(name.replace("_", " ") for name in PAID_PROBES)
    probes["description"] = probes["description"].format(paid_probes=paid_probes)

    top_level["purpose"]["enum"] = [purpose.value for purpose in Purpose]
    definitions["judge"]["properties"] = judge_keys()
    definitions["format"]["enum"] = list(importers.MODULES)
    definitions["api"]["enum"] = list(PROVIDERS)
    return schema


def resolve(schema: Schema) -> Schema:
    """The part of the schema that a `$ref` leads to. Any other part is itself."""
    if "$ref" not in schema:
        return schema
    target = spec_schema()
    for step in schema["$ref"].removeprefix("#/").split("/"):
        target = target[step]
    return resolve(target)


def typed_examples(schema: Schema) -> list[str]:
    """A key's examples, or else its choices, as they would be typed in a spec."""
    examples = schema.get("examples") or schema.get("enum", [])
    return [json.dumps(example).replace('"', "") for example in examples]


def _metric_keys() -> dict[str, Schema]:
    """The key in a gate of each metric that can have a bar."""
    keys = {}
    for name, metric in METRICS.items():
        if metric.example_bar:
            description = metric.bar_help or _as_sentence(metric.meaning)
            keys[name] = _bar_key(description, example=metric.example_bar)
    return keys


def _probe_keys() -> dict[str, Schema]:
    """The key in a gate of each probe."""
    keys = {}
    for name, probe in PROBES.items():
        description = (
            f"A bar on the probe for {probe.bias}: 'not detected', or the largest"
            " effect allowed."
        )
        keys[name] = _bar_key(description, example=probe.example_bar)
    return keys


def _bar_key(description: str, *, example: str) -> Schema:
    return {
        "description": description,
        "type": ["string", "number"],
        "examples": [example],
    }


def _as_sentence(phrase: str) -> str:
    return phrase[0].upper() + phrase[1:] + "."
