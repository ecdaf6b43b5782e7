"""`judgecal init`, and the questions that it asks at a terminal."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from judgecal.cli.command import Command
from judgecal.cli.parameters import PATH, SHEET
from judgecal.cli.printing import is_interactive, say
from judgecal.core.text import excerpt
from judgecal.store.project import Project

if TYPE_CHECKING:
    from judgecal.workflows.init.questions import OpenQuestion

_NONE_OF_THEM = "0"


@click.command("init", cls=Command)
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

    Writes a spec under DIR/specs (DIR is this folder unless you name one), and never
    overwrites a file. FILE can be CSV, TSV, XLSX, JSON, JSON Lines or YAML.
    """
    if folder.is_file():
        typed = Project(folder).typed
        raise click.UsageError(
            f"{folder} is a file. To draft a spec from it, write: --from {typed}"
        )

    if file is None:
        from judgecal.workflows.init.copy_example import copy_example

        if sheet is not None:
            raise click.UsageError("--sheet goes with --from FILE.")
        if passing:
            raise click.UsageError("--pass goes with --from FILE.")
        lines = copy_example(folder)
    else:
        from judgecal.workflows.init.draft_spec import draft_spec

        _refuse_unquoted_name(file=file, folder=folder)
        lines = draft_spec(folder, file=file, sheet=sheet, passing=passing, ask=_ask)

    for line in lines:
        say(line)


def _refuse_unquoted_name(*, file: Path, folder: Path) -> None:
    """Catch `--from my labels.csv`, which a shell splits into a file and a folder."""
    whole_name = Path(f"{file} {folder}")
    if not file.exists() and whole_name.is_file():
        raise click.UsageError(
            f'Put a name that has spaces in quotes: --from "{whole_name}"'
        )


def _ask(question: "OpenQuestion") -> list[int] | None:
    """Show a numbered menu, and return the indexes chosen. None without a terminal."""
    if not is_interactive():
        return None

    menu = {}
    for number, choice in enumerate(question.choices, start=1):
        menu[str(number)] = excerpt(choice)
    if question.none_means:
        menu[_NONE_OF_THEM] = question.none_means

    say(f"\n{question.text}", err=True)
    for key, text in menu.items():
        say(f"{key:>4}  {text}", err=True)

    prompt = "Its number"
    if question.allows_several:
        prompt += " (or several, like 1 2)"

    def read(typed: str) -> list[int]:
        return _read_choices(typed, menu, allows_several=question.allows_several)

    chosen: list[int] = click.prompt(prompt, value_proc=read, err=True)
    return chosen


def _read_choices(
    typed: str, menu: dict[str, str], *, allows_several: bool
) -> list[int]:
    """The indexes that typed numbers stand for. After an error, click asks again."""
    numbers = list(dict.fromkeys(re.findall(r"[^\s,]+", typed)))
    are_on_the_menu = bool(numbers) and set(numbers) <= menu.keys()
    must_be_one = not allows_several or _NONE_OF_THEM in numbers
    if not are_on_the_menu or (must_be_one and len(numbers) > 1):
        raise click.UsageError("Type a number from the list.")
    if numbers == [_NONE_OF_THEM]:
        return []
    return [int(number) - 1 for number in numbers]
