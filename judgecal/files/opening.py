"""Opening the user's files."""

import os
from pathlib import Path

from judgecal.core.errors import Mistake, Place
from judgecal.core.paths import shown
from judgecal.core.text import suggest


def _neighbours(path: Path) -> list[str]:
    """Files that could have been meant: with the same ending, or the same name before it."""
    try:
        others = [other for other in path.parent.iterdir() if other.is_file()]
    except (OSError, ValueError):
        return []
    return sorted(
        other.name
        for other in others
        if other.suffix == path.suffix or other.stem == path.stem
    )


def check_file(path: Path, most_bytes: int, named_at: Place | None = None) -> None:
    start = f"{named_at}: {shown(path)}" if named_at else shown(path)
    if os.path.isdir(path):  # noqa: PTH112 (Path's own tests raise on a name that is too long)
        raise Mistake(f"{start} is a folder. Name a file in it.")
    if not os.path.isfile(path):  # noqa: PTH113
        hint = (
            suggest(path.name, similar)
            if (similar := _neighbours(path))
            else "Check its name and folder."
        )
        relative = (
            " Paths in a spec start from the spec's own folder." if named_at else ""
        )
        raise Mistake(f"{start} is not there. {hint}{relative}")
    if path.stat().st_size > most_bytes:
        raise Mistake(
            f"{start} is larger than the limit of {most_bytes // 10**6} MB. Split it,"
            " or use fewer rows."
        )


def read_text(path: Path, *, table: bool = False) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        place = Place(shown(path), error.object[: error.start].count(b"\n") + 1)
        how = (
            "In Excel, choose Save As, then 'CSV UTF-8' or .xlsx."
            if table
            else "Save it again as UTF-8."
        )
        raise Mistake(
            f"{place}: this is not UTF-8 text, so its letters cannot be read safely."
            f" {how}"
        ) from None


def path_from(folder: Path, file: Path) -> str:
    """As a spec in `folder` would name it."""
    file = file.parent.resolve() / file.name
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # on another drive
        return file.as_posix()
