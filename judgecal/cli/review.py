"""`judgecal review`: serve the review page on this computer until Ctrl-C."""

from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from judgecal.cli.command import Command
from judgecal.cli.parameters import PATH, SHEET, SPEC
from judgecal.cli.printing import say
from judgecal.core.paths import display_path
from judgecal.core.text import count, listing
from judgecal.store.project import Project

if TYPE_CHECKING:
    from judgecal.web.session import Session

_HIGHEST_PORT = 65535


@click.command("review", cls=Command)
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
    type=click.IntRange(0, _HIGHEST_PORT),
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

    Each action is saved at once to NAME.review.csv beside the spec, where 'run' finds
    it. No model is asked, and your own files are never changed.
    """
    from judgecal.web.page_requests import person_name
    from judgecal.web.server import Server
    from judgecal.web.session import Session

    if sheet is not None and file is None:
        raise click.UsageError(
            "--sheet names a sheet of the file given with --from. Add --from FILE."
        )
    if who is None:
        who = _login_name()
    who = person_name(who)

    session = Session(Project(spec), file=file, sheet=sheet)
    for warning in session.spec.warnings:
        say(f"Note: {warning}", err=True)
    if file:
        say(_offer_summary(session, file))

    server = Server(session, who, port)
    with closing(server), suppress(KeyboardInterrupt):
        say(
            f"Reviewing as {who}. Open this address, which works only on this"
            f" computer:\n\n  {server.address}\n"
        )
        say("Each action is saved at once. Press Ctrl-C here when you are done.")
        server.serve(browser=not no_browser)
    say(f"\n{_saved_summary(session)} Next: {session.run_command}")


def _login_name() -> str:
    import getpass

    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        # The account has no name, as in a container.
        return "reviewer"


def _offer_summary(session: "Session", file: Path) -> str:
    """Say what the file given with --from has brought."""
    offer = session.items.offer
    new = len(offer.new_ids())
    known = len(offer.rows) - new
    new_answers = count(new, "new answer")
    summary = f"{display_path(file)} has {new_answers} to label."
    if known:
        summary += f" The other {known:,} are here already."
    if session.renewed:
        renewed = count(session.renewed, "answer")
        summary += (
            f"\nSaved its verdicts and fields anew for {renewed} labelled before."
        )
    return summary


def _saved_summary(session: "Session") -> str:
    """Say what people saved during the session."""
    from judgecal.store.review_actions import ActionKind

    saved = session.items.saved
    totals = {
        "label": saved[ActionKind.LABEL],
        "sorted disagreement": saved[ActionKind.SORT],
        "undo": saved[ActionKind.UNDO_LABEL] + saved[ActionKind.UNDO_SORT],
    }
    parts = [count(total, noun) for noun, total in totals.items() if total]
    if not parts:
        return "Nothing new was saved."
    return f"Saved {listing(parts)} to {display_path(session.items.journal.path)}."
