from contextlib import closing, suppress
from pathlib import Path

import click

from judgecal.cli.options import PATH, SHEET, SPEC
from judgecal.cli.printing import Terminal, say


@click.command("review")
@click.argument("spec", type=SPEC)
@click.option(
    "--from",
    "file",
    metavar="FILE",
    type=PATH,
    help="Also offer this file's rows for labelling.",
)
@SHEET
@click.option(
    "--as",
    "who",
    metavar="NAME",
    help="Save labels under this name. The default is your login name.",
)
@click.option(
    "--port",
    metavar="N",
    type=click.IntRange(0, 65535),
    default=0,
    help="The default is any free port.",
)
@click.option(
    "--no-browser", is_flag=True, help="Print the address without opening it."
)
def command(
    spec: Path,
    file: Path | None,
    sheet: str | None,
    who: str | None,
    port: int,
    no_browser: bool,
) -> None:
    """Label items and sort disagreements in your browser.

    Each action is saved at once to NAME.review.csv beside the spec, where 'run' finds it. No model is asked,
    and your own files are never changed.
    """
    from judgecal.core.paths import shown
    from judgecal.core.text import count
    from judgecal.store.project import Project
    from judgecal.web.server import Server, farewell, login_name
    from judgecal.web.session import Session, person

    if sheet is not None and file is None:
        raise click.UsageError(
            "--sheet names a sheet of the file given with --from. Add --from FILE."
        )
    who, terminal = person(login_name() if who is None else who), Terminal()
    desk = Session(Project(spec), terminal, file, sheet)
    for warning in desk.spec.warnings:
        terminal.say(f"Note: {warning}")
    if file:
        known = (
            f" The other {desk.offered - desk.new:,} are here already."
            if desk.new < desk.offered
            else ""
        )
        say(f"{shown(file)} has {count(desk.new, 'new answer')} to label.{known}")
    if desk.renewed:
        say(
            f"Saved its verdicts and fields anew for {count(desk.renewed, 'answer')}"
            " labelled before."
        )
    with closing(Server(desk, who, port)) as server, suppress(KeyboardInterrupt):
        say(
            f"Reviewing as {who}. Open this address, which works only on this"
            f" computer:\n\n  {server.address}\n"
        )
        say("Each action is saved at once. Press Ctrl-C here when you are done.")
        server.serve(browser=not no_browser)
    say(f"\n{farewell(desk)}")
