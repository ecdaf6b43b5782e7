"""The command line.

Each command imports its job only when it runs, so that `--help` answers at once.
"""

import atexit
import gc
import io
import os
import sys
from typing import Any, NoReturn

import click

from judgecal.cli import check, history, improve, init, review, run, score
from judgecal.cli.command import ExitCode
from judgecal.cli.printing import say
from judgecal.core.errors import Interrupted, Mistake, Unfinished, file_errors_explained
from judgecal.llm.open_files import raise_open_file_limit


def _stop(message: str, code: ExitCode) -> NoReturn:
    say(message, err=True)
    raise click.exceptions.Exit(code)


class _Commands(click.Group):
    """The one place where a failure becomes a message and an exit code."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.commands and not ctx.resilient_parsing:
            names = ", ".join(self.commands)
            ctx.fail(f"No such command {cmd_name!r}.\nThe commands are {names}.")
        return self.commands.get(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with file_errors_explained():
                return super().invoke(ctx)
        except Mistake as mistake:
            _stop(str(mistake), ExitCode.MISTAKE)
        except (Unfinished, Interrupted) as reason:
            _stop(f"Could not finish. {reason}", ExitCode.UNFINISHED)
        except (KeyboardInterrupt, click.Abort):
            _stop("Could not finish. Interrupted.", ExitCode.UNFINISHED)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="judgecal")
def commands() -> None:
    """Check whether an LLM judge agrees with people.

    \b
    To start from your own labels:  judgecal init --from labels.xlsx
    To start from an example:       judgecal init

    Exit codes: 0 ready or done, 1 not ready, 2 a mistake to mend, 3 could not finish.
    """


for _module in (init, check, run, review, improve, score, history):
    commands.add_command(_module.command)


def _set_up_the_process() -> None:
    """Settings that suit a command, and that the Python functions leave alone."""
    # A console that is not UTF-8 shows ? for what it lacks.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    # The tables are small, so more threads only slow the start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A run makes many small objects and keeps nearly all of them.
    gc.set_threshold(100_000, 50, 50)
    # Nor is there any use in collecting them just before the process ends.
    atexit.register(gc.freeze)
    raise_open_file_limit()


def main() -> None:
    _set_up_the_process()
    commands()
