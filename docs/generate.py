"""Writes the files that are made from the code. Run it after changing the spec schema, a result or a command.

python docs/generate.py
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import msgspec

from judgecal.analysis.results import Report
from judgecal.analysis.scores import Scores
from judgecal.cli import commands

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Made by docs/generate.py from {}. Do not edit. -->"


def json_schema(kind: type) -> str:
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(kind),
    }
    return json.dumps(schema, indent=1) + "\n"


def spec_reference() -> Iterator[str]:
    schema = json.loads((ROOT / "schemas/spec.schema.json").read_bytes())
    shared = schema["$defs"]

    def resolved(part: Any) -> Any:
        for step in part.get("$ref", "#").split("/")[1:]:
            part = schema[step] if step == "$defs" else part[step]
        return part

    def table(title: str, part: Any) -> Iterator[str]:
        yield from (
            "",
            f"## {title}",
            "",
            part["description"],
            "",
            "| Key | Meaning | Example |",
            "|---|---|---|",
        )
        for name, key in (
            (name, resolved(key)) for name, key in part["properties"].items()
        ):
            examples = key.get("examples") or key["enum"]
            typed = ", ".join(
                f"`{json.dumps(example).replace(chr(34), '')}`" for example in examples
            )
            required = " Required." * (name in part.get("required", ()))
            yield f"| `{name}` | {key['description']}{required} | {typed} |"

    yield from ("# Spec reference", "", NOTICE.format("schemas/spec.schema.json"), "")
    yield "Every key of a spec. [Writing a spec](specs.md) shows them at work."
    yield from table("The top level", schema)
    yield from table("A criterion", shared["criterion"])
    yield from table("A judge", shared["judge"])
    yield from table("An entry under items", shared["source"])
    yield from table("A gate block", shared["block"])
    yield from table("price", shared["price"])
    yield from table("recalibrate", schema["properties"]["recalibrate"])


def command_reference() -> Iterator[str]:
    yield from ("# Commands", "", NOTICE.format("the commands' own help"), "")
    yield from (
        "| Exit code | Meaning |",
        "|---|---|",
        "| 0 | Ready, or done |",
        "| 1 | Not ready |",
    )
    yield "| 2 | A mistake in the spec, the data or the command |"
    yield (
        "| 3 | Could not finish: an outage, a rejected key, a missing recording, the"
        " budget, Ctrl-C |"
    )
    for name, command in commands.commands.items():
        context = click.Context(
            command,
            info_name=f"judgecal {name}",
            terminal_width=100,
            help_option_names=[],
        )
        yield from ("", f"## {name}", "", "```text", command.get_help(context), "```")


def generated() -> dict[str, str]:
    return {
        "schemas/report.schema.json": json_schema(Report),
        "schemas/scores.schema.json": json_schema(Scores),
        "docs/spec-reference.md": "\n".join(spec_reference()) + "\n",
        "docs/commands.md": "\n".join(command_reference()) + "\n",
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (ROOT / name).write_bytes(text.encode())
