"""Creates the files of a new project, and never overwrites one."""

import json
from pathlib import Path

from judgecal.core.errors import Mistake
from judgecal.core.paths import display_path
from judgecal.spec.schema import spec_schema

SCHEMA_FILE = "schemas/spec.schema.json"


def schema_content() -> bytes:
    """The spec's JSON Schema, with which an editor checks a spec as it is typed."""
    text = json.dumps(spec_schema(), indent=2) + "\n"
    return text.encode()


def create_file(path: Path, content: bytes) -> bool:
    """Write a file unless something is there already. True if it was written."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise Mistake(
            f"{display_path(path.parent)} cannot be made, as a file is in its way. Name"
            " another folder."
        ) from None
    try:
        file = path.open("xb")
    except FileExistsError:
        return False
    try:
        with file:
            file.write(content)
    except OSError:
        path.unlink()  # half a file would be kept by the next try
        raise
    return True
