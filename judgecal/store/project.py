"""Where a spec's files live."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from judgecal.core.paths import display_path
from judgecal.files import outputs
from judgecal.files.outputs import Output

PYTHON_PREFIX = "python-"  # starts the name of a spec or of items that have no file

_NEEDS_NO_QUOTES = re.compile(r"[\w./\\:-]+")
_BATCH_ID_LENGTH = 32
_BATCH_FILES = "batch-" + "?" * _BATCH_ID_LENGTH + ".jsonl"


class Project(NamedTuple):
    """The files that belong to one spec."""

    spec: Path
    out: Path | None = None  # the folder for reports, if not the usual one
    # Set when a program puts other items in place of the spec's. They share the spec's
    # cassette, but not its history or its reviews, which are about its own items.
    other_items: str | None = None

    @property
    def name(self) -> str:
        return self.spec.stem

    @property
    def typed(self) -> str:
        """The spec's path as it is typed in a command."""
        path = display_path(self.spec)
        if _NEEDS_NO_QUOTES.fullmatch(path):
            return path
        return f'"{path}"'

    @property
    def folder(self) -> Path:
        """The project's folder: the spec's own, or the one above if that is `specs`."""
        # Not `resolve`: a spec that is a link belongs where the link is.
        parent = Path(os.path.abspath(self.spec)).parent  # noqa: PTH100
        if parent.name.casefold() == "specs":
            return parent.parent
        return parent

    @property
    def cassette(self) -> Path:
        return self.folder / "cassettes" / f"{self.name}.yaml"

    @property
    def history(self) -> Path:
        return self.cassette.with_name(f"{self._items_name}.history.jsonl")

    @property
    def _items_name(self) -> str:
        if self.other_items is None:
            return self.name
        return f"{self.name}.{PYTHON_PREFIX}{self.other_items}"

    @property
    def local(self) -> Path:
        """The folder for what stays on this computer.

        That is production answers, locks and unfinished work.
        """
        return self.folder / "cassettes" / "local"

    @property
    def scores_cassette(self) -> Path:
        return self.local / f"{self.name}.scores.yaml"

    @property
    def grades_cassette(self) -> Path:
        """Where a grader records, unless it is told another place."""
        return self.local / f"{self.name}.grades.yaml"

    @property
    def reviews(self) -> Path:
        return self.spec.parent / f"{self._items_name}.review.csv"

    @property
    def reports(self) -> Path:
        return self.out or self.folder / "reports"

    def report(self, ending: str) -> Path:
        return self.reports / f"{self.name}.{ending}"

    def absolute(self) -> "Project":
        """The same project, even if the working directory changes from now on."""
        out = None if self.out is None else self.out.absolute()
        return self._replace(spec=self.spec.absolute(), out=out)

    def make_local(self) -> None:
        """Make `local` ready for this spec's files, and keep them out of git."""
        locks = [
            f"{self.name}.pending.lock",
            f"{self.name}.scores.pending.lock",
            f"{self.name}.review.lock",
        ]
        unfinished_work = [
            f"{self.name}.pending.json",
            f"{self.name}.scores.pending.json",
        ]
        # Taking a lock can empty its file, so none may be a file of the user's.
        outputs.check_replaceable(
            Output(self.local / name, outputs.is_lock) for name in locks
        )
        names = [self.scores_cassette.name, *locks, *unfinished_work]
        outputs.keep_out_of_git(self.local, names, wildcards=[_BATCH_FILES])
