"""Working out which lines a folder's .gitignore needs for judgecal's files."""

import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Sequence
from pathlib import Path

FILE_NAME = ".gitignore"
EVERYTHING = b"*"

_HEADING = b"# judgecal's own files, which can quote your answers"
_SPECIAL_CHARACTER = re.compile(rb"[\\*?\[\]]")
_LINE_BREAK = re.compile(rb"[\r\n]")


def lines_to_add(
    folder: Path, *, names: Iterable[str], wildcards: Iterable[str]
) -> list[bytes]:
    """The lines that the folder's .gitignore lacks to ignore these files."""
    patterns = [_pattern_for(name) for name in names]
    for wildcard in wildcards:
        patterns.append(f"/{wildcard}".encode())

    path = folder / FILE_NAME
    lines = []
    if path.exists():
        lines = path.read_bytes().removeprefix(BOM_UTF8).splitlines()
    elif not _is_top_of_project(folder):
        # The new file ignores itself, except at the top, where the user will want to
        # add to it and commit it.
        patterns.append(_pattern_for(FILE_NAME))

    missing = _missing_patterns(patterns, lines=lines)
    if missing and _HEADING not in lines:
        return [_HEADING, *missing]
    return missing


def _pattern_for(name: str) -> bytes:
    """The line that matches this one name, in this one folder."""
    escaped = _SPECIAL_CHARACTER.sub(rb"\\\g<0>", os.fsencode(name))
    # A pattern cannot hold a line break, but ? matches one.
    return b"/" + _LINE_BREAK.sub(b"?", escaped)


def _is_top_of_project(folder: Path) -> bool:
    return (folder / ".git").exists() or (folder / "specs").is_dir()


def _missing_patterns(
    patterns: Iterable[bytes], *, lines: Sequence[bytes]
) -> list[bytes]:
    """The patterns that the lines do not yet settle, each once."""
    has_exceptions = any(line.startswith(b"!") for line in lines)
    if EVERYTHING in lines and not has_exceptions:
        return []

    missing = []
    for pattern in dict.fromkeys(patterns):
        # A file that the user has let in by name, as with !demo.md, is left that way.
        name = pattern.removeprefix(b"/")
        is_let_in = b"!" + pattern in lines or b"!" + name in lines
        if pattern not in lines and not is_let_in:
            missing.append(pattern)
    return missing
