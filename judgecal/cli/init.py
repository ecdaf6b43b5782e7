"""`judgecal init`, and the questions that it asks at a terminal."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from judgecal.cli import review
from judgecal.cli.command import Command
from judgecal.cli.parameters import PATH, SHEET
from judgecal.cli.printing import is_interactive, say
from judgecal.core.errors import Mistake, Place
from judgecal.store.project import Project

if TYPE_CHECKING:
    from judgecal.workflows.init.questions import OpenQuestion

_NONE_OF_THEM = "0"


@click.command("init", cls=Command)
@click.argument("folder", metavar="[DIR]", type=PATH, default=".")
@click.option(
    "--from",
    "files",
    metavar="FILE",
    type=PATH,
    multiple=True,
    help="Draft a spec from this file or export. Repeat it for several.",
)
@SHEET
@click.option("--rows", metavar="PATH", help="Where the items lie in a JSON file.")
@click.option(
    "--human",
    metavar="COLUMN",
    multiple=True,
    help="A column of people's labels. Repeat it for several, or write none.",
)
@click.option(
    "--each",
    type=click.Choice(["person", "criterion"], case_sensitive=False),
    help="What each of several such columns is.",
)
@click.option(
    "--judge",
    metavar="COLUMN",
    multiple=True,
    help="A column of verdicts, or a rater that is a judge. Repeat it, or write none.",
)
@click.option(
    "--agrees",
    metavar="COLUMN",
    multiple=True,
    help="A column in which a yes says that the judge was right, or none.",
)
@click.option(
    "--disagrees",
    metavar="COLUMN",
    multiple=True,
    help="A column in which a yes says that the judge was wrong.",
)
@click.option(
    "--id",
    metavar="COLUMN",
    multiple=True,
    help="The column that names each item. Repeat it for several, or for each file.",
)
@click.option(
    "--rater",
    metavar="COLUMN",
    help="With one row a rating: the column that says whose it is, or none.",
)
@click.option(
    "--criterion",
    metavar="COLUMN",
    help="With one row a rating: the column that says what it is about, or none.",
)
@click.option(
    "--pass",
    "passing",
    metavar="LABEL",
    multiple=True,
    help=(
        "The label that marks a good answer, or CRITERION=LABEL. Repeat it for several,"
        " or write neither."
    ),
)
@click.option(
    "--pass-if",
    metavar="CUT",
    help="Which of a judge's scores pass, like 'at least 0.7', or else find it.",
)
@click.pass_context
def command(
    context: click.Context, /, folder: Path, files: tuple[Path, ...], **given: Any
) -> None:
    """Start from a working example, or from your own files.

    Writes a spec under DIR/specs (DIR is this folder unless you name one), and never
    overwrites a file. FILE can be CSV, TSV, XLSX, XLS, ODS, JSON, JSON Lines or YAML.
    It asks what the files do not settle; the other options answer beforehand.
    """
    if folder.is_file():
        typed = Project(folder).typed
        raise click.UsageError(
            f"{folder} is a file. To draft a spec from it, write: --from {typed}"
        )
    if not files:
        _copy_example(context, folder, given)
        return

    from judgecal.workflows.init.draft_spec import draft_spec
    from judgecal.workflows.init.questions import Answers, Each

    _refuse_unquoted_name(file=files[-1], folder=folder)
    if given["each"]:
        given["each"] = Each(given["each"])
    paths = list(dict.fromkeys(files))
    unlabelled = draft_spec(
        folder, paths, Answers(**given), ask=_ask, ask_for_cut=_ask_for_cut, say=say
    )
    if unlabelled is None or not is_interactive():
        return
    if click.confirm("\nLabel some now?", default=True, err=True):
        context.invoke(review.command, spec=unlabelled)


def _copy_example(context: click.Context, folder: Path, given: dict[str, Any]) -> None:
    from judgecal.workflows.init.copy_example import copy_example

    for parameter in context.command.params:
        if given.get(parameter.name or "") not in (None, ()):
            raise click.UsageError(f"{parameter.opts[0]} goes with --from FILE.")
    for line in copy_example(folder):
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
    for number, choice in enumerate(question.described_choices(), start=1):
        menu[str(number)] = choice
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


def _ask_for_cut() -> str | None:
    from judgecal.core.cuts import FIND_IT
    from judgecal.judges.pass_if import read_pass_if

    if not is_interactive():
        return None

    def read(typed: str) -> str:
        try:
            read_pass_if(typed, Place("the cut"))
        except Mistake as mistake:
            raise click.UsageError(mistake.problems[0].text) from None
        return typed

    say("\nThe judge gives scores. Which of them do you count as a pass?", err=True)
    prompt = "Type a cut such as 'at least 0.7', or press Enter to have it found"
    cut: str = click.prompt(prompt, default=FIND_IT, value_proc=read, err=True)
    return cut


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
