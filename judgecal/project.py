"""Where a spec's files live, and how they are written so that nothing is lost."""

import os
import re
from pathlib import Path
from typing import NamedTuple


class Project(NamedTuple):
    """The files that belong to one spec, whatever the working directory."""

    spec: Path
    out: Path | None = None

    @property
    def name(self) -> str:
        return self.spec.stem

    @property
    def typed(self) -> str:
        """The spec's path as it is typed in a command."""
        path = shown(self.spec)
        return path if re.fullmatch(r"[\w./\\:-]+", path) else f'"{path}"'

    @property
    def folder(self) -> Path:
        parent = Path(os.path.abspath(self.spec)).parent  # noqa: PTH100 (a link's own place counts)
        return parent.parent if parent.name.casefold() == "specs" else parent

    @property
    def cassette(self) -> Path:
        return self.folder / "cassettes" / f"{self.name}.yaml"

    @property
    def history(self) -> Path:
        return self.cassette.with_suffix(".history.jsonl")

    @property
    def local(self) -> Path:
        """A folder for what stays on this computer: production answers, locks, unfinished work."""
        return self.folder / "cassettes" / "local"

    @property
    def scores_cassette(self) -> Path:
        return self.local / f"{self.name}.scores.yaml"

    @property
    def reviews(self) -> Path:
        return self.spec.with_suffix(".review.csv")

    def report(self, ending: str) -> Path:
        return (self.out or self.folder / "reports") / f"{self.name}.{ending}"


def bundled(name: str) -> Path:
    """A file that ships with judgecal: inside the package once installed, else in the repository."""
    package = Path(__file__).parent
    return package / "bundled" / name if (package / "bundled").is_dir() else package.parent / name


def shown(path: Path) -> str:
    """A path as the user would type it from where they stand."""
    path = Path(os.path.normpath(path))
    return os.fsencode(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).decode(
        errors="replace"
    )


def make_ignored(folder: Path, *, even_if_there: bool = False) -> None:
    """Create a folder that git leaves alone, in any repository."""
    if not folder.is_dir() or (even_if_there and not (folder / ".gitignore").exists()):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def replace_file(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def append_line(path: Path, line: bytes, header: bytes = b"") -> int:
    """Add one line, after `header` if the file is new, and return where the line starts.

    A write that fails half-way, as on a full disk, is taken back.
    """
    with path.open("a+b", buffering=0) as file:
        end = file.seek(0, os.SEEK_END)
        if end:
            file.seek(end - 1)
            header = b"" if file.read(1) == b"\n" else b"\n"
        rest = header + line + b"\n"
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except OSError as error:
            file.truncate(end)
            raise OSError(error.errno, error.strerror, str(path)) from error
    return end + len(header)
