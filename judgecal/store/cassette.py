"""Recorded replies: an append-only file with one interaction a line.

The file is also a vcrpy cassette. Its lines are pure ASCII, which keeps every character
intact under both JSON and YAML.
"""

import json
import os
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from judgecal.core import clock
from judgecal.core.calls import Json
from judgecal.core.errors import Mistake, Place, Unfinished
from judgecal.core.paths import display_path
from judgecal.core.text import is_merge_mark
from judgecal.files.outputs import Output, append_line, check_appendable, head

# What reading JSON can raise when it does not have the expected shape.
UNREADABLE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
)

_HEADER = b"version: 1\ninteractions:\n"
_BULLET = b"- "
_LINE_START = _BULLET + b'{"key":"'
_LINE_END = b'"}}}'

# A key is DIGEST-ROUND-TRIAL, and stands at the start of its line.
_DIGEST_LENGTH = 32
_MOST_ROUND_DIGITS = 5
_LONGEST_KEY = 64
_KEY_SPAN = slice(len(_LINE_START), len(_LINE_START) + _LONGEST_KEY)

_MERGE_MARK_LENGTH = 7
_READ_BUFFER_BYTES = 1024 * 1024


class _Body(msgspec.Struct):
    """A response's body, in vcrpy's shape."""

    string: str


class _Response(msgspec.Struct):
    """An HTTP response, in vcrpy's shape."""

    body: _Body


class Recording(msgspec.Struct):
    """A reply as the provider gave it, with when and how it was asked for."""

    api: str
    at: str
    response: _Response
    batch: bool = False


_DECODER = msgspec.json.Decoder(Recording)


def compact(value: object) -> str:
    """JSON on one line, in ASCII and without spaces."""
    return json.dumps(value, separators=(",", ":"))


def _is_cassette(path: Path) -> bool:
    """Whether a file holds a reply, or only as much as was written before a crash."""
    start = head(path).rstrip(b"\0")
    if start.startswith(_LINE_START) or b"\n" + _LINE_START in start:
        return True
    if (_HEADER + _LINE_START).startswith(start):
        return True
    lines = []
    for line in start.splitlines():
        if line.strip() and not line.startswith(b"#"):
            lines.append(line)
    return lines == _HEADER.splitlines()


def _is_cut_short(line: bytes) -> bool:
    """Whether a line that is no whole reply is blank, or the start of one."""
    if _LINE_START.startswith(line[: len(_LINE_START)]):
        return True
    return not line.strip(b"\0")  # a crash can leave zeros


def _is_torn(line: bytes) -> bool:
    """Whether an unended last line is what is left of an interrupted write."""
    return _is_cut_short(line) or line in _HEADER


def _can_be_skipped(line: bytes) -> bool:
    return _is_cut_short(line) or line in _HEADER.splitlines() or line.startswith(b"#")


def _line_for(interaction: Json, body: Json, *, batch: bool) -> bytes:
    fields = {**interaction, "at": clock.now()}
    if batch:
        fields["batch"] = True
    fields["response"] = {
        "status": {"code": 200, "message": "OK"},
        "headers": {"content-type": ["application/json"]},
        "body": {"string": compact(body)},
    }
    return _BULLET + compact(fields).encode()


class Cassette:
    """A file of recordings, by key. Only an index of it is kept in memory."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._offsets: dict[str, int] = {}  # of each key's line
        self._digests_by_round: defaultdict[int, set[str]] = defaultdict(set)
        self._bytes_read = 0  # up to the end of the last whole line
        self._lines_read = 0
        self._ends_torn = False
        self._file: BinaryIO | None = None
        self.refresh()

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def close(self) -> None:
        """Let go of the file. It is opened again if a recording is asked for."""
        if self._file:
            self._file.close()
        self._file = None

    def rounds(self, digest: str) -> list[int]:
        """The rounds that hold a reply to this request, in no set order."""
        rounds = []
        for number, digests in self._digests_by_round.items():
            if digest in digests:
                rounds.append(number)
        return rounds

    def next_round(self) -> int:
        return max(self._digests_by_round, default=-1) + 1

    def refresh(self) -> None:
        """Take in the lines added since the last look, or all if it was rewritten."""
        self.close()
        if self._bytes_read and not self._is_intact():
            self._forget_index()
        self._ends_torn = False
        check_appendable(Output(self.path, _is_cassette))
        if self.path.exists():
            self._read_new_lines()

    def refresh_if_resized(self) -> None:
        """Refresh only if the file's size has changed, which is far quicker to see."""
        try:
            size = self.path.stat().st_size
        except FileNotFoundError:
            size = 0
        if size != self._bytes_read:
            self.refresh()

    def _is_intact(self) -> bool:
        """Whether the last recording that was indexed is still where it was."""
        if not self.path.exists() or self.path.stat().st_size < self._bytes_read:
            return False
        last_key = next(reversed(self._offsets), None)
        if last_key is None:
            return True
        line = self._line_of(last_key)
        self.close()
        return line is not None

    def _forget_index(self) -> None:
        self._offsets.clear()
        self._digests_by_round.clear()
        self._bytes_read = 0
        self._lines_read = 0

    def _read_new_lines(self) -> None:
        with self.path.open("rb", buffering=_READ_BUFFER_BYTES) as file:
            file.seek(self._bytes_read)
            for raw_line in file:
                line = raw_line.removeprefix(BOM_UTF8).rstrip()
                if line.startswith(_LINE_START) and line.endswith(_LINE_END):
                    key, _, _ = line[_KEY_SPAN].decode("latin-1").partition('"')
                    self._index(key, self._bytes_read)
                elif not raw_line.endswith(b"\n") and _is_torn(line):
                    self._ends_torn = True
                    return
                elif not _can_be_skipped(line):
                    raise self._damaged_line(self._lines_read + 1, line)
                self._bytes_read += len(raw_line)
                self._lines_read += 1

    def _index(self, key: str, offset: int) -> None:
        digest = key[:_DIGEST_LENGTH]
        round_text, _, _ = key[_DIGEST_LENGTH + 1 :].partition("-")
        is_number = round_text.isascii() and round_text.isdigit()
        if not is_number or len(round_text) > _MOST_ROUND_DIGITS:
            raise self._damaged_line(self._lines_read + 1)
        self._offsets.setdefault(key, offset)
        self._digests_by_round[int(round_text)].add(digest)

    def recording(self, key: str) -> Recording:
        line = self._line_of(key)
        if line is None:
            line = self._line_after_rewrite(key)
        try:
            return _DECODER.decode(line.removeprefix(_BULLET))
        except UNREADABLE:
            raise self.damaged(key) from None

    def _line_of(self, key: str) -> bytes | None:
        """The key's line, or None if it is no longer where the index says."""
        if self._file is None:
            self._file = self.path.open("rb")
        self._file.seek(self._offsets[key])
        line = self._file.readline()
        if line.startswith(b'%s%s"' % (_LINE_START, key.encode())):
            return line
        return None

    def _line_after_rewrite(self, key: str) -> bytes:
        """Find a line again after something else, such as git, rewrote the file."""
        self._forget_index()
        self.refresh()
        if key in self:
            line = self._line_of(key)
            if line is not None:
                return line
        raise Unfinished(
            f"{display_path(self.path)} was changed during the run. Run the same"
            " command again."
        )

    def damaged(self, key: str) -> Mistake:
        """The mistake to raise when a key's recording cannot be read."""
        with self.path.open("rb") as file:
            lines_before = file.read(self._offsets[key]).count(b"\n")
        return self._damaged_line(lines_before + 1)

    def _damaged_line(self, number: int, line: bytes = b"") -> Mistake:
        if line.startswith(b"version:"):
            advice = "A later judgecal wrote it; install that one."
        elif is_merge_mark(line[:_MERGE_MARK_LENGTH].decode(errors="replace")):
            advice = (
                "It is a mark from a git merge: delete the marks and keep the lines of"
                " both sides."
            )
        else:
            advice = (
                "Restore the file from git, or delete the line; only its reply is asked"
                " again."
            )
        place = Place(display_path(self.path), number)
        return Mistake.at(place, f"this line is not a recorded reply. {advice}")

    def add(self, interaction: Json, body: Json, *, batch: bool = False) -> None:
        """Put an interaction on disk, with `body` as its reply.

        The caller holds the lock, and has refreshed since taking it.
        """
        self._remove_torn_writes()
        line = _line_for(interaction, body, batch=batch)
        offset = append_line(self.path, line, _HEADER)
        self._index(interaction["key"], offset)
        self._bytes_read = offset + len(line) + 1
        self._lines_read += 1

    def _remove_torn_writes(self) -> None:
        """Cut off half a line or half a header, so that the file is YAML again."""
        if self._ends_torn:
            self.refresh()  # the line may have been finished since
        if self._ends_torn:
            os.truncate(self.path, self._bytes_read)
            self._ends_torn = False
        if self._offsets or not self.path.exists():
            return
        if b"interactions:" not in self.path.read_bytes():
            os.truncate(self.path, 0)

    def requests_about(self, subject: Json) -> Iterator[Json]:
        """The requests of the interactions that have these fields, oldest first.

        Each is its body, with its address under "server".
        """
        if not self._offsets:
            return
        fields = compact(subject).removeprefix("{").removesuffix("}").encode()
        with self.path.open("rb") as file:
            for line in file:
                if fields not in line or not line.rstrip().endswith(_LINE_END):
                    continue
                try:
                    request = json.loads(line.removeprefix(_BULLET))["request"]
                    yield {"server": request["uri"], **json.loads(request["body"])}
                except UNREADABLE:
                    continue
