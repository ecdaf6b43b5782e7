"""Finding and opening the user's files."""

import os
from pathlib import Path

from judgecal.core.errors import Mistake, Place, Problem
from judgecal.core.paths import display_path
from judgecal.core.text import suggest

MEGABYTE = 1_000_000


def check_file(path: Path, most_bytes: int, named_at: Place | None = None) -> None:
    """Stop unless `path` is a file of at most `most_bytes`.

    `named_at` is the line of the spec that names the file.
    """
    # Path.is_dir and Path.is_file would raise on a name that is too long.
    if os.path.isdir(path):  # noqa: PTH112
        fault = "is a folder. Name a file in it."
    elif not os.path.isfile(path):  # noqa: PTH113
        fault = f"is not there. {_missing_file_hint(path)}"
        if named_at:
            fault += " Paths in a spec start from the spec's own folder."
    elif path.stat().st_size > most_bytes:
        megabytes = most_bytes // MEGABYTE
        fault = (
            f"is larger than the limit of {megabytes} MB. Split it, or use fewer rows."
        )
    else:
        return
    raise Mistake(Problem(named_at, f"{display_path(path)} {fault}"))


def _missing_file_hint(path: Path) -> str:
    if names := _similar_names(path):
        return suggest(path.name, names)
    return "Check its name and folder."


def _similar_names(path: Path) -> list[str]:
    """The files beside `path` that have its ending, or its name before the ending."""
    try:
        neighbours = [other for other in path.parent.iterdir() if other.is_file()]
    except (OSError, ValueError):
        return []
    names = []
    for neighbour in neighbours:
        if neighbour.suffix == path.suffix or neighbour.stem == path.stem:
            names.append(neighbour.name)
    return sorted(names)


def read_text(path: Path, *, table: bool = False) -> str:
    """Read a UTF-8 file. For a `table`, a refusal says how to save it in Excel."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        if table:
            fix = "In Excel, choose Save As, then 'CSV UTF-8' or .xlsx."
        else:
            fix = "Save it again as UTF-8."
        raise Mistake.at(
            Place(display_path(path), line),
            f"this is not UTF-8 text, so its letters cannot be read safely. {fix}",
        ) from None


def path_from(folder: Path, file: Path) -> str:
    """The path by which a spec in `folder` would name `file`."""
    absolute = file.parent.resolve() / file.name
    try:
        relative = os.path.relpath(absolute, start=folder.resolve())
    except ValueError:  # on another drive
        return absolute.as_posix()
    return Path(relative).as_posix()
