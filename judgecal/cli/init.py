import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from judgecal.cli.options import PATH, SHEET
from judgecal.cli.printing import is_interactive, say
from judgecal.core.text import excerpt
from judgecal.store.project import Project

if TYPE_CHECKING:
    from judgecal.workflows.init.questions import OpenQuestion


def _ask(question: "OpenQuestion") -> list[int] | None:
    if not is_interactive():
        return None
    options = {
        str(number): excerpt(choice)
        for number, choice in enumerate(question.choices, 1)
    }
    options |= {"0": question.none} if question.none else {}
    say(
        "\n".join(
            [
                f"\n{question.text}",
                *(f"{number:>4}  {text}" for number, text in options.items()),
            ]
        ),
        err=True,
    )

    def chosen(typed: str) -> list[int]:
        numbers = list(dict.fromkeys(re.findall(r"[^\s,]+", typed)))
        alone = not question.several or "0" in numbers
        if (
            not numbers
            or not options.keys() >= set(numbers)
            or (alone and len(numbers) > 1)
        ):
            raise click.UsageError("Type a number from the list.")
        return [int(number) - 1 for number in numbers if number != "0"]

    prompt = "Its number (or several, like 1 2)" if question.several else "Its number"
    answer: list[int] = click.prompt(prompt, value_proc=chosen, err=True)
    return answer


@click.command("init")
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option(
    "--from",
    "file",
    metavar="FILE",
    type=PATH,
    help="Draft a spec from this file of labels.",
)
@SHEET
@click.option(
    "--pass",
    "passing",
    metavar="LABEL",
    multiple=True,
    help=(
        "The label in FILE that marks a good answer. Repeat it for several, or write"
        " neither."
    ),
)
def command(
    folder: Path, file: Path | None, sheet: str | None, passing: tuple[str, ...]
) -> None:
    """Start from a working example, or from your own label file.

    Writes a spec under DIR/specs (DIR is this folder unless you name one), and never overwrites a file.
    FILE can be CSV, TSV, XLSX, JSON, JSON Lines or YAML.
    """
    from judgecal.workflows.init.start import copy_example, draft_spec

    if folder.is_file():
        raise click.UsageError(
            f"{folder} is a file. To draft a spec from it, write: --from"
            f" {Project(folder).typed}"
        )
    if file and not file.exists() and (whole := Path(f"{file} {folder}")).is_file():
        raise click.UsageError(
            f'Put a name that has spaces in quotes: --from "{whole}"'
        )
    if sheet is not None and file is None:
        raise click.UsageError("--sheet goes with --from FILE.")
    if passing and file is None:
        raise click.UsageError("--pass goes with --from FILE.")
    for line in (
        draft_spec(folder, file, sheet, _ask, passing) if file else copy_example(folder)
    ):
        say(line)
