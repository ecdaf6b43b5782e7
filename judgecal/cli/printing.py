"""Printing, asking and the progress bar."""

import shutil
import sys
from typing import Any

import click

from judgecal.core.text import printable
from judgecal.report.highlights import Tone, highlights_in

_COLOURS = {Tone.GOOD: "green", Tone.WARN: "yellow", Tone.BAD: "red"}
_NARROWEST = 60
_WIDEST = 110
_SIZE_WITHOUT_A_TERMINAL = (100, 24)


def width() -> int:
    """How many columns to wrap text to."""
    columns = shutil.get_terminal_size(_SIZE_WITHOUT_A_TERMINAL).columns
    return max(_NARROWEST, min(_WIDEST, columns - 1))


def say(text: str, *, err: bool = False) -> None:
    """Print text that may hold anything, and colour its highlights if it has any.

    No control character in the text reaches the terminal.
    """
    pieces = []
    position = 0
    for start, end, tone in highlights_in(text):
        pieces.append(printable(text[position:start]))
        pieces.append(click.style(text[start:end], _COLOURS[tone], bold=True))
        position = end
    pieces.append(printable(text[position:]))
    click.echo("".join(pieces), err=err)


def is_interactive() -> bool:
    """Whether there is a person to answer a question."""
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


class Terminal:
    """A console on standard error, so that standard output holds the result alone."""

    def __init__(self) -> None:
        self._bar: Any = None

    def say(self, text: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        say(text, err=True)

    def confirm(self, question: str) -> bool:
        return is_interactive() and click.confirm(question, err=True)

    def progress(self, done: int, total: int) -> None:
        if self._bar is None:
            if done >= total or not sys.stderr.isatty():
                return
            from tqdm import tqdm

            self._bar = tqdm(total=total, desc="Asking", unit="call", leave=False)
        self._bar.update(done - self._bar.n)
        if done >= total:
            self._bar.close()
            self._bar = None
