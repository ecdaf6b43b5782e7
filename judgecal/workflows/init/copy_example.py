"""`judgecal init` with no file: copies a working example into a folder."""

from collections.abc import Iterator
from pathlib import Path

from judgecal.core.paths import display_path
from judgecal.store.project import Project
from judgecal.workflows.init.new_files import SCHEMA_FILE, create_file, schema_content

_EXAMPLE_FOLDER = Path(__file__).parent / "example"
_SPEC_FILE = "specs/billing.yaml"
_CASSETTE_FILE = "cassettes/billing.yaml"


def copy_example(folder: Path) -> Iterator[str]:
    """Write the example's files, and yield the lines to print along the way."""
    for name in (_SPEC_FILE, _CASSETTE_FILE):
        content = (_EXAMPLE_FOLDER / name).read_bytes()
        yield _write_or_keep(folder / name, content)
    yield _write_or_keep(folder / SCHEMA_FILE, schema_content())

    project = Project(folder / _SPEC_FILE)
    yield ""
    yield (
        "Next, run the example. Its replies are recorded, so it needs no key and"
        " costs nothing:"
    )
    yield f"  judgecal run {project.typed}"
    yield "To start from your own labels instead:"
    yield "  judgecal init --from labels.xlsx"


def _write_or_keep(path: Path, content: bytes) -> str:
    """Write a file unless it is there already, and say which happened."""
    if create_file(path, content):
        return f"Wrote {display_path(path)}"
    return f"Kept {display_path(path)}, which was already there."
