"""Where a spec's files live."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from judgecal.core.paths import shown
from judgecal.files import outputs
from judgecal.files.outputs import Output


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

    @property
    def reports(self) -> Path:
        return self.out or self.folder / "reports"

    def report(self, ending: str) -> Path:
        return self.reports / f"{self.name}.{ending}"

    def make_local(self) -> None:
        """Make `local` ready for this spec's files, and keep them out of git."""
        works = [f"{self.name}.pending", f"{self.name}.scores.pending"]
        locks = [f"{name}.lock" for name in (*works, f"{self.name}.review")]
        # Taking a lock can empty its file.
        outputs.check_replaceable(
            Output(self.local / name, outputs.is_lock) for name in locks
        )
        names = [self.scores_cassette.name, *locks, *(f"{name}.json" for name in works)]
        outputs.keep_out_of_git(
            self.local, names, wildcards=[f"batch-{'?' * 32}.jsonl"]
        )


def bundled(name: str) -> Path:
    """A file that ships with judgecal: inside the package once installed, else in the repository."""
    package = Path(__file__).parent.parent
    return (
        package / "bundled" / name
        if (package / "bundled").is_dir()
        else package.parent / name
    )
