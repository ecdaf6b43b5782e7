"""NAME.history.jsonl: a line for each time that something was new. Lines are only ever added.

A line has the judges' results, which `analysis` reads, and a memory of the items, which `dataset` reads.
Both can be long, so they stay undecoded until they are needed.
"""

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
from judgecal.core.paths import shown
from judgecal.core.text import is_merge_mark
from judgecal.files.outputs import Output, append_line, check_appendable, head
from judgecal.store.project import Project

FORMAT = 2

T = TypeVar("T")

_EMPTY = Raw(b"{}")
_LINE_START = re.compile(rb'^\{"format": ?\d+, ?"at": ?"', re.MULTILINE)


class Line(Struct, omit_defaults=True):
    format: int
    at: datetime
    candidate: str
    records: Raw
    items: Raw  # in format 1: by id, a hash of its labels and the fingerprint that they were given for
    columns: tuple[str, ...] = ()
    verdicts: Raw = _EMPTY
    format1: Format1Naming | None = None


class _Version(Struct):
    format: int


def _unreadable(place: Place) -> Mistake:
    return Mistake(
        f"{place}: this history cannot be read. Restore the file from git, or delete"
        " the damaged line."
    )


@contextmanager
def reading(project: Project) -> Iterator[None]:
    """The long tables in a line are decoded only when needed, so damage can show at any use."""
    try:
        yield
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise _unreadable(Place(shown(project.history))) from None


def decoded(raw: Raw, kind: type[T]) -> T:
    return msgspec.json.decode(raw, type=kind)


def _encoded(value: object) -> Raw:
    return Raw(msgspec.json.encode(value))


def _is_cut_short(text: bytes) -> bool:
    """Whether text that is not whole JSON is the start of a line."""
    return bool(_LINE_START.match(text)) or b'{"format":2,"at":"'.startswith(
        re.sub(rb"\d", b"2", text)
    )


def _parse(text: bytes, place: Place) -> Line | None:
    """None for a line that a crash cut short, which is simply written again."""
    try:
        version = msgspec.json.decode(text, type=_Version).format
    except msgspec.ValidationError:
        raise _unreadable(place) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        if _is_cut_short(text):
            return None
        raise _unreadable(place) from None
    if version > FORMAT:
        raise Mistake(
            f"{place}: this history cannot be read. A later judgecal wrote it; install"
            " that one."
        )
    try:
        line = msgspec.json.decode(text, type=Line)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise _unreadable(place) from None
    if line.at.tzinfo is None:
        raise _unreadable(place)
    return line


def _is_history(path: Path) -> bool:
    """A crash can leave a history that is empty, or holds only the start of its first line."""
    start = head(path)
    return bool(_LINE_START.search(start)) or _is_cut_short(start.rstrip(b"\0"))


def read_lines(project: Project) -> list[Line]:
    check_appendable(Output(project.history, _is_history))
    if not project.history.exists():
        return []
    file = shown(project.history)
    lines = []
    for number, text in enumerate(project.history.read_bytes().splitlines(), 1):
        text = text.removeprefix(b"\xef\xbb\xbf").strip(b" \0")
        if is_merge_mark(
            text[:7].decode(errors="replace")
        ):  # the lines of both sides hold
            continue
        if text and (line := _parse(text, Place(file, number))):
            lines.append(line)
    return lines


def memory_in(line: Line) -> Memory:
    """Of a line in the present format."""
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
    line = Line(
        format=FORMAT,
        at=at or datetime.now(UTC),
        candidate=candidate,
        records=_encoded(records),
        items=_encoded(memory.items),
        columns=memory.columns,
        verdicts=_encoded(memory.verdicts),
        format1=memory.format1,
    )
    project.history.parent.mkdir(exist_ok=True)
    append_line(project.history, msgspec.json.encode(line))
