"""The members of an Inspect AI .eval file, which is a zip packed with Zstandard."""

import sys
import zlib
from collections.abc import Iterator
from typing import Any

from judgecal.core.errors import Mistake, Place
from judgecal.core.text import excerpt
from judgecal.dataset.importers.export_file import ExportEntry, ExportFile, decode_json
from judgecal.files.opening import MEGABYTE

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

MEMBERS = 200_000
MEMBER_BYTES = 100 * MEGABYTE  # once unpacked; one member is in memory at a time
UNPACKED_BYTES = 2_000 * MEGABYTE

_HEADERS = ("header.json", "_journal/start.json")  # a run that was cut has the second
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD)
_DAMAGE = (
    zipfile.BadZipFile,
    ZstdError,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,  # a password, or a feature that zipfile lacks
    ValueError,
)


def read_header(file: ExportFile) -> ExportEntry:
    try:
        with zipfile.ZipFile(file.path) as archive:
            members = _members(archive, file.place)
            for name in _HEADERS:
                if name in members:
                    return _entry(archive, members[name], file)
    except _DAMAGE:
        raise _damaged(file.place) from None
    raise _damaged(file.place)


def read_samples(file: ExportFile) -> Iterator[ExportEntry]:
    try:
        with zipfile.ZipFile(file.path) as archive:
            for name, member in _members(archive, file.place).items():
                if name.startswith("samples/") and name.endswith(".json"):
                    yield _entry(archive, member, file)
    except _DAMAGE:
        raise _damaged(file.place) from None


def _members(archive: zipfile.ZipFile, place: Place) -> dict[str, zipfile.ZipInfo]:
    """Each member by name. Inspect adds a new copy of one that it changes."""
    members = archive.infolist()
    if len(members) > MEMBERS:
        raise _past_limit(place, f"{MEMBERS:,} samples and other parts")
    if sum(member.file_size for member in members) > UNPACKED_BYTES:
        raise _past_limit(place, f"{UNPACKED_BYTES // MEGABYTE:,} MB once unpacked")
    return {member.filename: member for member in members}


def _entry(
    archive: zipfile.ZipFile, member: zipfile.ZipInfo, file: ExportFile
) -> ExportEntry:
    place = Place(f"{file.place.file}, {excerpt(member.filename, 100)}")
    if member.file_size > MEMBER_BYTES:
        raise _past_limit(place, f"{MEMBER_BYTES // MEGABYTE} MB for one sample")
    if member.compress_type not in _METHODS:
        raise _damaged(place)
    with archive.open(member) as stream:
        # Without a size, a member that understates its own would be unpacked whole.
        record: Any = decode_json(stream.read(member.file_size), place)
    return ExportEntry(record, place)


def _past_limit(place: Place, limit: str) -> Mistake:
    return Mistake.at(
        place, f"this is past the limit of {limit}. Use a log with less in it."
    )


def _damaged(place: Place) -> Mistake:
    return Mistake.at(
        place,
        "this is not a whole Inspect AI log. Copy it again from Inspect's folder of"
        " logs, once the run has ended.",
    )
