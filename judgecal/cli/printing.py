"""Printing, asking and the progress bar."""

import re
import shutil
import sys
from typing import Any

import click

from judgecal.core.text import printable

_VERDICT = re.compile(r"\bNOT READY\b|\bREADY\b|\bMISSED\b")


def width() -> int:
    return max(60, min(110, shutil.get_terminal_size((100, 24)).columns - 1))


def say(text: str, *, err: bool = False) -> None:
    """Print text that may hold anything. Only our own colours reach the terminal."""
    click.echo(
        _VERDICT.sub(
            lambda m: click.style(
                m[0], "green" if m[0] == "READY" else "red", bold=True
            ),
            printable(text),
        ),
        err=err,
    )


def is_interactive() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


class Terminal:
    """Talks on standard error, so that standard output holds the result alone."""

    def __init__(self) -> None:
        self._bar: Any = None

    def say(self, text: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        say(text, err=True)

    def confirm(self, question: str) -> bool:
        return is_interactive() and click.confirm(question, err=True)

    def progress(self, done: int, total: int) -> None:
        if self._bar is None and done < total and sys.stderr.isatty():
            from tqdm import tqdm

            self._bar = tqdm(total=total, desc="Asking", unit="call", leave=False)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)
            if done >= total:
                self._bar.close()
                self._bar = None
