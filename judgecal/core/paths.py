"""Paths as the user sees them."""

import os
from pathlib import Path


def shown(path: Path) -> str:
    """A path as the user would type it from where they stand."""
    path = Path(os.path.normpath(path))
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return os.fsencode(path).decode(errors="replace")


def real(path: Path) -> Path:
    """Where a path leads, with links followed. Unlike `Path.resolve`, it never raises on a loop."""
    return Path(os.path.realpath(path))
