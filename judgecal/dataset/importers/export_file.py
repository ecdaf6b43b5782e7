"""One file of an export, read only as far as it is needed, and only once."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.paths import display_path
from judgecal.files.formats import read_table
from judgecal.files.opening import check_file, read_text

Record = dict[str, Any]


class ExportFile:
    """A file that another tool wrote. Its numbers are read as numbers."""

    def __init__(self, path: Path, named_at: Place | None = None) -> None:
        check_file(path, limits.TABLE_BYTES, named_at)
        self.path = path
        self.place = Place(display_path(path))
        self.ending = path.suffix.casefold()

    @cached_property
    def document(self) -> Any:
        """The value in a .json file, the lines of a .jsonl file, or a table's rows."""
        if self.ending == ".json":
            return self._decode(read_text(self.path))
        if self.ending in (".jsonl", ".ndjson"):
            lines = read_text(self.path).split("\n")
            return [self._decode(line) for line in lines if line.strip()]
        if self.ending in (".csv", ".tsv", ".xlsx"):
            return self._rows()
        return None

    def place_of(self, index: int) -> Place:
        """The place of an entry in the file's list of records."""
        return Place(self.place.file, index + 1, is_row=True)

    def _decode(self, text: str) -> Any:
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            problem = "this is not valid JSON. Export it again."
            raise Mistake.at(self.place, problem) from None

    def _rows(self) -> list[Record]:
        problems = Problems()
        table = read_table(self.path, problems)
        problems.stop_if_any()
        rows = []
        for row in table.rows:
            rows.append({table.columns[name]: text for name, text in row.cells.items()})
        return rows
