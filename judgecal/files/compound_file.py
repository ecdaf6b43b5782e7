"""One stream from a compound file, the container of an .xls workbook ([MS-CFB]).

Nothing read here is larger than the file, whatever sizes the file claims. Damage
raises `ValueError`, `LookupError` or `struct.error`.
"""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

SIGNATURE = bytes.fromhex("d0cf11e0a1b11ae1")

_HEADER = struct.Struct("<30xH12xII8xI4xI4x")
_HEADER_BYTES = 512
_ENTRY = struct.Struct("<64s4xIII36xII4x")
_SECTOR_BYTES = {9: 512, 12: 4096}  # by the header's exponent
_MINI_SECTOR_BYTES = 64
_LEAST_FULL_STREAM_BYTES = 4096  # a shorter stream lies in mini sectors
_LAST_NUMBER = 0xFFFFFFFA  # higher numbers mean "none"


class _Header(NamedTuple):
    sector_exponent: int
    table_sector_count: int
    directory_start: int
    mini_table_start: int
    table_list_start: int


class _DirectoryEntry(NamedTuple):
    name: bytes
    left: int
    right: int
    child: int
    start: int
    size: int


class _Sectors(NamedTuple):
    """Equal pieces of some bytes, and the table that says which follows which."""

    content: memoryview
    size: int
    following: Sequence[int] = ()

    def sector(self, number: int) -> memoryview:
        return self.content[number * self.size : (number + 1) * self.size]

    def chain(self, start: int) -> bytes:
        pieces: dict[int, memoryview] = {}
        number = start
        while number <= _LAST_NUMBER:
            if number in pieces:
                raise ValueError("a chain of sectors is a loop")
            pieces[number] = self.sector(number)
            number = self.following[number]
        return b"".join(pieces.values())


def read_stream(content: bytes, names: Sequence[str]) -> bytes:
    """The first of the named streams that the file has at its top level."""
    header = _Header._make(_HEADER.unpack_from(content))
    sectors = _full_sectors(content, header)
    directory = sectors.chain(header.directory_start)
    entries = list(map(_DirectoryEntry._make, _ENTRY.iter_unpack(directory)))
    entry = _find_entry(entries, names)

    if entry.size < _LEAST_FULL_STREAM_BYTES:
        sectors = _Sectors(
            content=memoryview(sectors.chain(entries[0].start)),
            size=_MINI_SECTOR_BYTES,
            following=_numbers(sectors.chain(header.mini_table_start)),
        )
    return sectors.chain(entry.start)[: entry.size]


def _full_sectors(content: bytes, header: _Header) -> _Sectors:
    size = _SECTOR_BYTES[header.sector_exponent]
    if header.table_sector_count * size > len(content):
        raise ValueError("the table of sectors is larger than the file")
    sectors = _Sectors(memoryview(content)[size:], size)

    # The header lists the table's first sectors. Each later list ends in a link.
    listed = _numbers(content[_HEADER.size : _HEADER_BYTES])
    next_list = header.table_list_start
    while len(listed) < header.table_sector_count:
        *more, next_list = _numbers(sectors.sector(next_list))
        if not more:
            raise ValueError("the list of sectors is cut short")
        listed.extend(more)

    table = b"".join(map(sectors.sector, listed[: header.table_sector_count]))
    return sectors._replace(following=_numbers(table))


def _numbers(content: bytes | memoryview) -> list[int]:
    return [number for (number,) in struct.iter_unpack("<I", content)]


def _find_entry(
    entries: Sequence[_DirectoryEntry], names: Sequence[str]
) -> _DirectoryEntry:
    by_name = {}
    for entry in _top_level(entries):
        name = entry.name.decode("utf-16-le", errors="replace").partition("\0")[0]
        by_name[name.casefold()] = entry
    for name in names:
        if name.casefold() in by_name:
            return by_name[name.casefold()]
    raise LookupError("there is no such stream")


def _top_level(entries: Sequence[_DirectoryEntry]) -> Iterator[_DirectoryEntry]:
    """The entries in the root folder, which form a binary tree."""
    waiting = [entries[0].child]
    seen = set()
    while waiting:
        number = waiting.pop()
        if number > _LAST_NUMBER or number in seen:
            continue
        seen.add(number)
        entry = entries[number]
        waiting += [entry.left, entry.right]
        yield entry
