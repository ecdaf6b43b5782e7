"""Paths as the user sees them, and as the file system does."""

import os
from pathlib import Path


def display_path(path: Path) -> str:
    """A path as the user would type it in the working directory."""
    path = Path(os.path.normpath(path))
    working_directory = Path.cwd()
    if path.is_relative_to(working_directory):
        path = path.relative_to(working_directory)
    # A file's name can hold bytes that are not UTF-8, and could not be printed.
    return os.fsencode(path).decode(errors="replace")


def real(path: Path) -> Path:
    """Where a path leads, with links followed.

    Unlike `Path.resolve`, this never raises on a loop of links.
    """
    return Path(os.path.realpath(path))
