"""Reads and writes NAME.history.jsonl, which gains a line whenever something is new.

A line has the judges' results, which `analysis` reads, and a memory of the items, which
`dataset` reads. Both can be long, so they stay undecoded until they are needed. Lines
are only ever added.
"""

import codecs
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Raw, Struct

from judgecal.core.errors import Mistake, Place
from judgecal.core.memory import Format1Naming, Memory, Seen, Verdicts
from judgecal.core.paths import display_path
from judgecal.core.text import is_merge_mark
from judgecal.files.outputs import Output, append_line, check_appendable, head
from judgecal.store.project import Project

FORMAT = 2

T = TypeVar("T")

_DECODING_ERRORS = (msgspec.DecodeError, UnicodeDecodeError)
_EMPTY_OBJECT = Raw(b"{}")
_LINE_START = re.compile(rb'^\{"format": ?\d+, ?"at": ?"', re.MULTILINE)
_LINE_START_WITH_ZERO = b'{"format":0,"at":"'
_MERGE_MARK_LENGTH = 7


class Line(Struct, omit_defaults=True):
    """One line of the history."""

    format: int
    at: datetime
    candidate: str
    records: Raw
    # By id, a `Seen`. In format 1, a hash of the item's labels and the fingerprint of
    # the text that they were given for.
    items: Raw
    columns: tuple[str, ...] = ()
    verdicts: Raw = _EMPTY_OBJECT
    format1: Format1Naming | None = None


class _AnyLine(Struct):
    """The part of a line that every format has."""

    format: int


def read_lines(project: Project) -> list[Line]:
    """Every line, oldest first, but for any that a crash cut short."""
    check_appendable(Output(project.history, _is_history))
    if not project.history.exists():
        return []
    file = display_path(project.history)
    lines = []
    for number, text in enumerate(project.history.read_bytes().splitlines(), start=1):
        text = text.removeprefix(codecs.BOM_UTF8).strip(b" \0")
        start = text[:_MERGE_MARK_LENGTH].decode(errors="replace")
        # After a conflict in git, the lines of both sides count.
        if not text or is_merge_mark(start):
            continue
        if line := _parse_line(text, Place(file, number)):
            lines.append(line)
    return lines


def _is_history(path: Path) -> bool:
    """Whether a file is a history, or what a crash left of the first line of one."""
    start = head(path)
    return bool(_LINE_START.search(start)) or _starts_like_a_line(start.rstrip(b"\0"))


def _starts_like_a_line(text: bytes) -> bool:
    if _LINE_START.match(text):
        return True
    # It may stop even before that pattern ends, whatever the number of its format.
    with_zeros = re.sub(rb"\d", b"0", text)
    return _LINE_START_WITH_ZERO.startswith(with_zeros)


def _parse_line(text: bytes, place: Place) -> Line | None:
    """Decode a line. One that a crash cut short gives None, and is written again."""
    try:
        line = msgspec.json.decode(text, type=Line)
    except _DECODING_ERRORS:
        line = None
    if line is None:
        _refuse_unless_cut_short(text, place)
        return None
    _refuse_later_format(line.format, place)
    if line.at.tzinfo is None:
        raise _unreadable(place)
    return line


def _refuse_unless_cut_short(text: bytes, place: Place) -> None:
    """Raise the mistake that says why a line could not be decoded."""
    try:
        line = msgspec.json.decode(text, type=_AnyLine)
    except msgspec.ValidationError:  # it is JSON, but not a line in any format
        raise _unreadable(place) from None
    except _DECODING_ERRORS:
        if _starts_like_a_line(text):
            return
        raise _unreadable(place) from None
    _refuse_later_format(line.format, place)
    raise _unreadable(place)


def _refuse_later_format(line_format: int, place: Place) -> None:
    if line_format > FORMAT:
        raise Mistake.at(
            place,
            "this history cannot be read. A later judgecal wrote it; install that one.",
        )


def _unreadable(place: Place) -> Mistake:
    return Mistake.at(
        place,
        "this history cannot be read. Restore the file from git, or delete the damaged"
        " line.",
    )


@contextmanager
def reading(project: Project) -> Iterator[None]:
    """Report an error in decoding as a damaged history.

    A line's long parts are decoded only when needed, so damage can show at any use.
    """
    try:
        yield
    except _DECODING_ERRORS:
        raise _unreadable(Place(display_path(project.history))) from None


def decoded(raw: Raw, kind: type[T]) -> T:
    """Decode one of the long parts of a line."""
    return msgspec.json.decode(raw, type=kind)


def memory_in(line: Line) -> Memory:
    """What a line in the present format remembers of the items."""
    return Memory(
        columns=line.columns,
        items=decoded(line.items, dict[str, Seen]),
        verdicts=decoded(line.verdicts, Verdicts),
        format1=line.format1,
    )


def add_line(
    project: Project,
    memory: Memory,
    candidate: str,
    records: Sequence[Struct] = (),
    *,
    at: datetime | None = None,
) -> None:
    """Append a line, dated now unless `at` gives another time."""
    line = Line(
        format=FORMAT,
        at=at or datetime.now(UTC),
        candidate=candidate,
        records=Raw(msgspec.json.encode(records)),
        items=Raw(msgspec.json.encode(memory.items)),
        columns=memory.columns,
        verdicts=Raw(msgspec.json.encode(memory.verdicts)),
        format1=memory.format1,
    )
    project.history.parent.mkdir(exist_ok=True)
    append_line(project.history, msgspec.json.encode(line))
