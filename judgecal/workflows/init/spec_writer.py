"""Writes YAML line by line, with comments and with lines left to fill in."""

import math
import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import yaml

from judgecal.core.text import excerpt, listing
from judgecal.spec.schema import FILL_IN
from judgecal.workflows.init.questions import MOST_CHOICES_SHOWN, OpenQuestion

_PLAIN_TEXT = re.compile(r"[\w.](?:[\w ./\-]*[\w.])?")
_INDENT = "  "
_COMMENT_WIDTH = 100


class OpenLine(NamedTuple):
    """A line that the user has to fill in."""

    number: int
    key: str


class SpecWriter:
    """The text of a spec so far, and the lines in it that are left open."""

    def __init__(self) -> None:
        self.open_lines: list[OpenLine] = []
        self.open_questions: list[OpenQuestion] = []  # that an option could answer
        self._lines: list[str] = []
        self._indent = ""
        self._starts_an_entry = False

    @property
    def text(self) -> str:
        return "\n".join(self._lines) + "\n"

    def line(self, text: str, *, note: str = "") -> None:
        """Add a line as it is, with `note` as a comment at its end."""
        if note:
            text += f"  # {note}"
        indent = self._indent
        if self._starts_an_entry:
            indent = indent.removesuffix(_INDENT) + "- "
            self._starts_an_entry = False
        self._lines.append(indent + text)

    def lines(self, text: str) -> None:
        self._lines += text.splitlines()

    def blank_line(self) -> None:
        self._lines.append("")

    def section(self, comment: str) -> None:
        """Start a part of the spec, with a blank line and a comment."""
        self.blank_line()
        self.comment(comment)

    def setting(self, key: str, value: str) -> None:
        """Add a key whose value is any text. The value FILL IN leaves it open."""
        self.line(f"{key}: {yaml_text(value)}")
        if value == FILL_IN:
            self.open_lines.append(OpenLine(number=len(self._lines), key=key))

    @contextmanager
    def block(self, key: str, *, note: str = "") -> Iterator[None]:
        """Add a key, and indent under it all that is added inside the `with`."""
        self.line(f"{key}:", note=note)
        self._indent += _INDENT
        yield
        self._indent = self._indent.removesuffix(_INDENT)

    @contextmanager
    def list_entry(self, *, is_alone: bool) -> Iterator[None]:
        """Make the keys added inside an entry of a list, unless it is the only one."""
        indent = self._indent
        if not is_alone:
            self._indent += _INDENT
            self._starts_an_entry = True
        yield
        self._indent = indent

    def comment(self, text: str) -> None:
        """Add any text as a comment, over as many lines as it needs."""
        legible = "".join(map(_printable_or_space, text))
        start = f"{self._indent}# "
        self._lines += textwrap.wrap(
            legible,
            width=_COMMENT_WIDTH,
            initial_indent=start,
            subsequent_indent=start,
            break_on_hyphens=False,
        )

    def leave_open(self, key: str, question: OpenQuestion, *, advice: str = "") -> None:
        """Add a key to fill in, under a comment that asks the question."""
        sentences = [question.text]
        choices = map(excerpt, question.choices)
        if likely := listing(choices, "or", most=MOST_CHOICES_SHOWN):
            sentences.append(f"It could be {likely}.")
        if advice:
            sentences.append(advice)
        self.comment(" ".join(sentences))
        self.setting(key, FILL_IN)
        if question.option and question not in self.open_questions:
            self.open_questions.append(question)


def _printable_or_space(character: str) -> str:
    if character.isprintable():
        return character
    return " "


def yaml_text(text: str) -> str:
    """Text that any YAML reader reads back as it is, even `no`, `007` or `a: b`."""
    if _needs_no_quotes(text):
        return text
    quoted = yaml.safe_dump(text, default_style='"', allow_unicode=True, width=math.inf)
    return quoted.strip()


def _needs_no_quotes(text: str) -> bool:
    if not _PLAIN_TEXT.fullmatch(text) or not text.isascii() or text[0].isdigit():
        return False
    return bool(yaml.safe_load(text) == text)


def yaml_list(texts: Iterable[str]) -> str:
    entries = ", ".join(map(yaml_text, texts))
    return f"[{entries}]"
