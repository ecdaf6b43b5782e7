"""Reading a YAML file past its slips, so that all of them are explained at once."""

import re
from pathlib import Path
from typing import Any

import yaml

from judgecal.core import limits
from judgecal.core.errors import Place, Problems
from judgecal.core.paths import display_path
from judgecal.files.located import TOO_DEEP
from judgecal.files.opening import check_file, read_text
from judgecal.files.yaml_repairs import repair_line
from judgecal.files.yamltree import TreeBuilder

_MOST_REPAIRS = 20
_LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")  # as YAML counts lines


def read_yaml(path: Path, problems: Problems) -> Any:
    check_file(path, limits.YAML_BYTES)
    return parse_yaml(read_text(path), file=display_path(path), problems=problems)


def parse_yaml(text: str, file: str, problems: Problems) -> Any:
    """Read YAML, adding every slip to `problems`.

    After a familiar slip, the line is repaired and reading starts again. This raises
    only when reading cannot go on.
    """
    lines = _LINE_BREAK.split(text)
    for _ in range(_MOST_REPAIRS):
        builder = TreeBuilder(file, lines)
        try:
            document = builder.build()
        except yaml.reader.ReaderError as error:
            line = text.encode()[: error.position].count(b"\n") + 1
            problem = "this line holds an invisible control character. Retype it."
            problems.add(Place(file, line), problem)
            break
        except yaml.MarkedYAMLError as error:
            failure = _ParseFailure(
                error, file=file, lines=lines, in_brackets=builder.is_inside_brackets
            )
            if failure.is_too_deep():
                problems.add(failure.place, TOO_DEEP)
                break
            if failure.repair(problems):
                continue
            failure.explain(problems)
            break

        for place, slip in builder.slips:
            problems.add(place, slip)
        for place, doubt in builder.doubts:
            problems.warn(place, doubt)
        return document
    raise problems.as_mistake()


class _ParseFailure:
    """An error from the parser, understood by where it points in the lines.

    The error has up to two marks: where the parser stopped, and the start of what it
    was reading then.
    """

    def __init__(
        self,
        error: yaml.MarkedYAMLError,
        *,
        file: str,
        lines: list[str],
        in_brackets: bool,
    ) -> None:
        self._file = file
        self._lines = lines
        self._in_brackets = in_brackets
        self._stop: Any = error.problem_mark
        self._start: Any = error.context_mark
        # A ParserError means that a token is out of place. A ScannerError means that
        # one, such as a quoted text, could not be read at all.
        self._is_token_out_of_place = isinstance(error, yaml.parser.ParserError)

    @property
    def place(self) -> Place:
        return self._place(self._stop.line)

    def is_too_deep(self) -> bool:
        """Whether the parser, which looks ahead, met its own limit on nesting.

        That is the only error that both starts and stops at an opening bracket.
        """
        if self._start is None or self._start.index != self._stop.index:
            return False
        return self._text_from_start().startswith(("[", "{"))

    def repair(self, problems: Problems) -> bool:
        """Repair and report a familiar slip near the error, if there is one."""
        suspects = [self._stop.line]
        if self._start is not None:
            suspects.append(self._start.line)
        suspects.append(max(0, self._stop.line - 1))

        for index in suspects:
            if slip := repair_line(self._lines, self._within_file(index)):
                problems.add(self._place(index), slip)
                return True
        return False

    def explain(self, problems: Problems) -> None:
        """Report an error that is no familiar slip, with the likeliest fix."""
        if self._is_unclosed():
            place = self._place(self._start.line)
            fix = "Close each bracket and quote."
        else:
            place = self.place
            fix = "Line it up with the lines around it."
        problems.add(place, f"YAML cannot read this line. {fix}")

    def _is_unclosed(self) -> bool:
        """Whether the parser stopped in search of the end of a bracket or a quote."""
        if self._start is None:
            return False
        text = self._text_from_start()
        if not self._is_token_out_of_place:
            return _starts_with_broken_quote(text)
        # At a !tag or an &anchor, the fault is an unknown tag, not the brackets.
        return self._in_brackets and not text.startswith(("!", "&"))

    def _text_from_start(self) -> str:
        # The parser does not count a byte order mark.
        text = "\n".join(self._lines).removeprefix("\ufeff")
        return text[self._start.index :]

    def _within_file(self, index: int) -> int:
        """Clamp a line's index, since a mark may stand past the last line."""
        return min(index, len(self._lines) - 1)

    def _place(self, index: int) -> Place:
        return Place(self._file, self._within_file(index) + 1)


def _starts_with_broken_quote(text: str) -> bool:
    """Whether `text` starts with quoted text that cannot be read to its end."""
    if not text.startswith(("'", '"')):
        return False
    # Read as a value, so that the scanner does not look past it for a colon.
    tokens = yaml.scan(f"key: {text}", Loader=yaml.CBaseLoader)
    try:
        next(token for token in tokens if _is_quoted(token))
    except yaml.YAMLError:
        return True
    return False


def _is_quoted(token: yaml.Token) -> bool:
    return isinstance(token, yaml.ScalarToken) and not token.plain
