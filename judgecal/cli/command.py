"""What all commands have in common."""

from enum import IntEnum

import click


class ExitCode(IntEnum):
    """How a command that did not succeed ended."""

    NOT_READY = 1
    MISTAKE = 2
    UNFINISHED = 3


class Command(click.Command):
    """A command that explains left-over words, which are mostly a name with spaces."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        left_over = super().parse_args(ctx, args)
        if left_over and not ctx.resilient_parsing:
            noun = "argument" if len(left_over) == 1 else "arguments"
            words = " ".join(left_over)
            ctx.fail(
                f"Got unexpected extra {noun} ({words})\n"
                'Put a name that has spaces in quotes, like "specs/my spec.yaml".'
            )
        return left_over
