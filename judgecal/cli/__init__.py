"""The command line. Each command imports its job only when it runs, so that `--help` answers at once."""

import gc
import io
import os
import sys
from typing import Any

import click

from judgecal.cli import check, history, improve, init, review, run, score
from judgecal.cli.printing import say
from judgecal.core.errors import Mistake, Unfinished


class _Commands(click.Group):
    """The one place where a failure becomes a message and an exit code."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Mistake as mistake:
            message, code = str(mistake), 2
        except Unfinished as stop:
            message, code = f"Could not finish. {stop}", 3
        except (KeyboardInterrupt, click.Abort):
            message, code = "Could not finish. Interrupted.", 3
        except click.UsageError as error:
            hints = {
                "extra argument": (
                    'Put a name that has spaces in quotes, like "specs/my spec.yaml".'
                ),
                "No such command": f"The commands are {', '.join(self.commands)}.",
            }
            if hint := next(
                (hint for sign, hint in hints.items() if sign in error.message), None
            ):
                raise click.UsageError(f"{error.message}\n{hint}", error.ctx) from None
            raise
        except BrokenPipeError:
            raise
        except OSError as error:
            advice = (
                "Close it if another program has it open, and check the disk and its"
                " permissions."
            )
            message, code = (
                (
                    f"Could not finish. {error.filename or 'A file'}: {error.strerror}."
                    f" {advice}"
                ),
                3,
            )
        say(message, err=True)
        raise click.exceptions.Exit(code)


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


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                errors="replace"
            )  # a console that is not UTF-8 shows ? for what it lacks
    os.environ.setdefault(
        "OPENBLAS_NUM_THREADS", "1"
    )  # the tables are small; more threads only slow the start
    gc.set_threshold(
        100_000, 50, 50
    )  # a run makes many small objects and keeps nearly all of them
    commands()
