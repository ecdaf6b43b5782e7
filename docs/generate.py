"""Writes the files that are made from the code or copied from other files.

Run it after changing a spec's keys, a result, a command or the billing example:

    python docs/generate.py
"""

import json
from pathlib import Path

import click
import msgspec

from judgecal.analysis.results import Report
from judgecal.analysis.scores import Scores
from judgecal.cli import commands
from judgecal.spec.schema import Schema, resolve, spec_schema, typed_examples
from judgecal.workflows.init.new_files import SCHEMA_FILE, schema_content

ROOT = Path(__file__).parent.parent

# `judgecal init` writes this example, so the package needs its own copy.
EXAMPLE_FILES = ("specs/billing.yaml", "cassettes/billing.yaml")
EXAMPLE_FOLDER = "judgecal/workflows/init/example"

HELP_WIDTH = 100

SPEC_REFERENCE_START = """\
# Spec reference

<!-- Made by docs/generate.py from judgecal/spec/schema.py. Do not edit. -->

Every key of a spec. [Writing a spec](specs.md) shows them at work.
"""

COMMAND_REFERENCE_START = """\
# Commands

<!-- Made by docs/generate.py from the commands' own help. Do not edit. -->

| Exit code | Meaning |
|---|---|
| 0 | Ready, or done |
| 1 | Not ready |
| 2 | A mistake in the spec, the data or the command |
| 3 | Could not finish: an outage, a rejected key, a missing recording, the budget, \
Ctrl-C |
"""


def json_schema(result_type: type) -> str:
    """The JSON Schema of a result that judgecal writes as JSON."""
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **msgspec.json.schema(result_type),
    }
    return json.dumps(schema, indent=1) + "\n"


def key_table(title: str, schema: Schema) -> str:
    """A section that lists the keys of one part of a spec."""
    lines = [
        f"## {title}",
        "",
        schema["description"],
        "",
        "| Key | Meaning | Example |",
        "|---|---|---|",
    ]
    for key, key_schema in schema["properties"].items():
        key_schema = resolve(key_schema)
        meaning = key_schema["description"]
        if key in schema.get("required", ()):
            meaning += " Required."
        examples = ", ".join(f"`{example}`" for example in typed_examples(key_schema))
        lines.append(f"| `{key}` | {meaning} | {examples} |")
    return "\n".join(lines) + "\n"


def spec_reference() -> str:
    schema = spec_schema()
    definitions = schema["$defs"]
    sections = [
        SPEC_REFERENCE_START,
        key_table("The top level", schema),
        key_table("A criterion", definitions["criterion"]),
        key_table("A judge", definitions["judge"]),
        key_table("An entry under items", definitions["source"]),
        key_table("A gate block", definitions["block"]),
        key_table("price", definitions["price"]),
        key_table("recalibrate", schema["properties"]["recalibrate"]),
    ]
    return "\n".join(sections)


def command_reference() -> str:
    sections = [COMMAND_REFERENCE_START]
    for name, command in commands.commands.items():
        context = click.Context(
            command,
            info_name=f"judgecal {name}",
            terminal_width=HELP_WIDTH,
            help_option_names=[],
        )
        help_text = command.get_help(context)
        sections.append(f"## {name}\n\n```text\n{help_text}\n```\n")
    return "\n".join(sections)


def generated() -> dict[str, str]:
    """The text of each generated file, by its path in the repository."""
    files = {
        SCHEMA_FILE: schema_content().decode(),
        "schemas/report.schema.json": json_schema(Report),
        "schemas/scores.schema.json": json_schema(Scores),
        "docs/spec-reference.md": spec_reference(),
        "docs/commands.md": command_reference(),
    }
    for name in EXAMPLE_FILES:
        files[f"{EXAMPLE_FOLDER}/{name}"] = (ROOT / name).read_text(encoding="utf-8")
    return files


def main() -> None:
    for name, text in generated().items():
        (ROOT / name).write_bytes(text.encode())


if __name__ == "__main__":
    main()
