"""The records of an .xls workbook, and the sizes of its shared texts ([MS-XLS])."""

import struct
from collections.abc import Iterator, Sequence
from enum import IntEnum

_RECORD_HEAD = struct.Struct("<HH")  # its type and its length
_TEXT_COUNT = struct.Struct("<4xI")

# The flags of a shared text.
_TWO_BYTES_A_CHARACTER = 0x01
_HAS_PHONETICS = 0x04
_HAS_FORMATTING = 0x08
_BYTES_A_FORMAT = 4


class RecordType(IntEnum):
    """The records that bear on a workbook's size or its formulas."""

    FORMULA = 0x0006
    END = 0x000A
    PASSWORD = 0x002F
    CONTINUE = 0x003C
    SHEET = 0x0085
    NUMBERS = 0x00BD
    FORMATTED_TEXT = 0x00D6
    SHARED_TEXTS = 0x00FC
    SHARED_TEXT_CELL = 0x00FD
    CALCULATED_BY = 0x01C1
    DIMENSIONS = 0x0200
    NUMBER = 0x0203
    TEXT = 0x0204
    BOOLEAN_OR_ERROR = 0x0205
    SHORT_NUMBER = 0x027E
    BEGIN = 0x0809


def records(stream: bytes, *, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """The type and body of each record in one part, leaving out charts inside it."""
    position = start
    depth = 0
    while position < end:
        kind, length = _RECORD_HEAD.unpack_from(stream, position)
        position += _RECORD_HEAD.size + length
        if kind == RecordType.BEGIN:
            depth += 1
        elif kind == RecordType.END:
            depth -= 1
        elif depth == 1:
            yield kind, stream[position - length : position]
        if depth == 0 and kind == RecordType.END:
            return
        if depth <= 0:
            break
    raise ValueError("a part of the workbook lacks its beginning or its end")


def shared_text_lengths(bodies: Sequence[bytes]) -> list[int]:
    """The characters in each shared text, from their record and its continuations."""
    (count,) = _TEXT_COUNT.unpack_from(bodies[0])
    cursor = _TextCursor(bodies)
    cursor.skip(_TEXT_COUNT.size)
    lengths = []
    while cursor.has_more():
        lengths.append(cursor.skip_text())
    # Writers miscount a little, but calamine may set memory aside by this number.
    if count > sum(map(len, bodies)):
        raise ValueError("there are fewer shared texts than the workbook claims")
    return lengths


class _TextCursor:
    """A position among shared texts, which may break off at the end of a record."""

    def __init__(self, bodies: Sequence[bytes]) -> None:
        self._bodies = bodies
        self._index = 0
        self._position = 0

    def has_more(self) -> bool:
        return self._bytes_left() > 0 or self._index + 1 < len(self._bodies)

    def skip(self, size: int) -> None:
        while size > self._bytes_left():
            size -= self._bytes_left()
            self._next_body()
        self._position += size

    def skip_text(self) -> int:
        """Pass over one text, and give its number of characters."""
        length = self._number(size=2)
        flags = self._number(size=1)
        extra_bytes = 0
        if flags & _HAS_FORMATTING:
            extra_bytes += self._number(size=2) * _BYTES_A_FORMAT
        if flags & _HAS_PHONETICS:
            extra_bytes += self._number(size=4)
        self._skip_characters(length, flags)
        self.skip(extra_bytes)
        return length

    def _skip_characters(self, count: int, flags: int) -> None:
        while True:
            width = 2 if flags & _TWO_BYTES_A_CHARACTER else 1
            here = min(count, self._bytes_left() // width)
            self._position += here * width
            count -= here
            if not count:
                return
            self._next_body()
            flags = self._number(size=1)  # the rest of a text has flags of its own

    def _number(self, *, size: int) -> int:
        if not self._bytes_left():
            self._next_body()
        start = self._position
        self.skip(size)
        return int.from_bytes(self._bodies[self._index][start : start + size], "little")

    def _bytes_left(self) -> int:
        return len(self._bodies[self._index]) - self._position

    def _next_body(self) -> None:
        self._index += 1
        self._position = 0
