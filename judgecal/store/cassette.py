"""Recorded replies: append-only, one interaction a line, and at the same time a vcrpy cassette.

Lines are pure ASCII, which keeps every character intact under both JSON and YAML.
"""

import json
import os
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

import msgspec

from judgecal.core import clock
from judgecal.core.calls import Call, Json, Reply
from judgecal.core.errors import Mistake, Place, Unfinished
from judgecal.core.paths import shown
from judgecal.core.text import encodable, is_merge_mark
from judgecal.files.outputs import Output, append_line, check_appendable, head
from judgecal.llm.providers import PROVIDERS, address

UNREADABLE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    RecursionError,
)

_HEADER = b"version: 1\ninteractions:\n"
_START, _END = b'- {"key":"', b'"}}}'
_DIGEST = 32


class _Body(msgspec.Struct):
    string: str


class _Response(msgspec.Struct):
    body: _Body


class _Interaction(msgspec.Struct):
    api: str
    at: str
    response: _Response
    batch: bool = False


_DECODER = msgspec.json.Decoder(_Interaction)


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def _subject(call: Call) -> Json:
    return {
        "judge": call.question.asker.name,
        "topic": call.question.topic,
        "item": call.question.item,
    }


def interaction(call: Call, body: Json) -> Json:
    """Everything about a call but its reply. No real header is ever kept."""
    model = call.question.asker.model
    headers = {"content-type": ["application/json"], "x-judgecal-key": [call.key]}
    request = {
        "method": "POST",
        "uri": address(model),
        "headers": headers,
        "body": compact(body),
    }
    return {"key": call.key, **_subject(call), "api": model.api, "request": request}


def _is_cassette(path: Path) -> bool:
    """It holds a reply, or else nothing but as much of its start as was written before a crash."""
    start = head(path).rstrip(b"\0")
    if start.startswith(_START) or b"\n" + _START in start:
        return True
    if (_HEADER + _START).startswith(start):
        return True
    lines = [
        line
        for line in start.splitlines()
        if line.strip() and not line.startswith(b"#")
    ]
    return lines == _HEADER.splitlines()


class Cassette:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._offsets: dict[str, int] = {}
        self._rounds: dict[str, int] = {}  # digest -> a bit for each round
        self._end = self._lines = 0  # of what is whole
        self._torn = False
        self._file: BinaryIO | None = None
        self.refresh()

    def __contains__(self, key: str) -> bool:
        return key in self._offsets

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def refresh(self, *, anew: bool = False) -> None:
        """Take in the lines that were added since the last look; all of them, if the file was rewritten."""
        self.close()
        if anew or (self._end and not self._is_intact()):
            self._offsets, self._rounds, self._end, self._lines = {}, {}, 0, 0
        self._torn = False
        check_appendable(Output(self.path, _is_cassette))
        if not self.path.exists():
            return
        with self.path.open("rb", buffering=1 << 20) as file:
            file.seek(self._end)
            for raw in file:
                line = raw.removeprefix(b"\xef\xbb\xbf").rstrip()
                cut_short = _START.startswith(line[: len(_START)]) or not line.strip(
                    b"\0"
                )
                if line.startswith(_START) and line.endswith(_END):
                    self._index(
                        line[len(_START) : len(_START) + 64]
                        .partition(b'"')[0]
                        .decode("latin-1"),
                        self._end,
                    )
                elif not raw.endswith(b"\n") and (cut_short or line in _HEADER):
                    self._torn = True
                    return
                elif not (
                    cut_short or line in _HEADER.split(b"\n") or line.startswith(b"#")
                ):
                    raise self._damaged(self._lines + 1, line)
                self._end += len(raw)
                self._lines += 1

    def _is_intact(self) -> bool:
        if not self.path.exists() or self.path.stat().st_size < self._end:
            return False
        last = next(reversed(self._offsets), None)
        intact = last is None or last.encode("latin-1") in self._line_of(last)[:100]
        self.close()
        return intact

    def _index(self, key: str, offset: int) -> None:
        number = key[_DIGEST + 1 :].partition("-")[0]
        if not (number.isascii() and number.isdigit() and len(number) <= 5):
            raise self._damaged(self._lines + 1)
        self._offsets.setdefault(key, offset)
        self._rounds[key[:_DIGEST]] = self._rounds.get(key[:_DIGEST], 0) | 1 << int(
            number
        )

    def _damaged(self, number: int, line: bytes = b"") -> Mistake:
        advice = (
            "Restore the file from git, or delete the line; only its reply is asked"
            " again."
        )
        if line.startswith(b"version:"):
            advice = "A later judgecal wrote it; install that one."
        elif is_merge_mark(line[:7].decode(errors="replace")):
            advice = (
                "It is a mark from a git merge: delete the marks and keep the lines of"
                " both sides."
            )
        return Mistake(
            f"{Place(shown(self.path), number)}: this line is not a recorded reply."
            f" {advice}"
        )

    def rounds(self, digest: str) -> list[int]:
        """The rounds that hold a reply to this request."""
        bits = self._rounds.get(digest, 0)
        return [number for number in range(bits.bit_length()) if bits >> number & 1]

    def next_round(self) -> int:
        return max(self._rounds.values(), default=0).bit_length()

    def _line_of(self, key: str) -> bytes:
        self._file = self._file or self.path.open("rb")
        self._file.seek(self._offsets[key])
        return self._file.readline()

    def reply(self, key: str) -> Reply:
        if not (line := self._line_of(key)).startswith(
            start := b'%s%s"' % (_START, key.encode())
        ):
            self.refresh(
                anew=True
            )  # something else, such as git, has rewritten the file meanwhile
            if key not in self or not (line := self._line_of(key)).startswith(start):
                raise Unfinished(
                    f"{shown(self.path)} was changed during the run. Run the same"
                    " command again."
                )
        try:
            recorded = _DECODER.decode(line[2:])
            reply = PROVIDERS[recorded.api].reply(
                json.loads(recorded.response.body.string)
            )
            if not datetime.fromisoformat(recorded.at).tzinfo:
                raise ValueError(recorded.at)
        except UNREADABLE:
            with self.path.open("rb") as file:
                raise self._damaged(
                    file.read(self._offsets[key]).count(b"\n") + 1
                ) from None
        reply.text, reply.model = encodable(reply.text), encodable(reply.model)
        reply.at, reply.batch = recorded.at, recorded.batch
        return reply

    def add(self, asked: Json, body: Json, *, batch: bool = False) -> None:
        """Put a reply on disk. The caller holds the lock and has refreshed since taking it."""
        if self._torn:
            self.refresh()
        if self._torn:
            os.truncate(self.path, self._end)
            self._torn = False
        response = {
            "status": {"code": 200, "message": "OK"},
            "headers": {"content-type": ["application/json"]},
            "body": {"string": compact(body)},
        }
        line = (
            b"- "
            + compact(
                asked
                | {"at": clock.now()}
                | ({"batch": True} if batch else {})
                | {"response": response}
            ).encode()
        )
        if (
            not self._offsets
            and self.path.exists()
            and b"interactions:" not in self.path.read_bytes()
        ):
            os.truncate(self.path, 0)  # half a header
        offset = append_line(self.path, line, _HEADER)
        self._index(asked["key"], offset)
        self._end, self._lines = offset + len(line) + 1, self._lines + 1

    def earlier_requests(self, call: Call) -> Iterator[Json]:
        """What the same judge was asked about the same item, oldest first."""
        subject = compact(_subject(call))[1:-1].encode()
        if self._offsets:
            with self.path.open("rb") as file:
                for line in file:
                    if subject in line and line.rstrip().endswith(_END):
                        try:
                            request = json.loads(line[2:])["request"]
                            yield {
                                "server": request["uri"],
                                **json.loads(request["body"]),
                            }
                        except UNREADABLE:
                            continue
