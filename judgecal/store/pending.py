"""The note of unfinished work, kept on disk so that the same command can finish it."""

import re
from pathlib import Path
from typing import Annotated, Self

import msgspec

from judgecal.core.errors import Mistake, Place
from judgecal.core.models import Model
from judgecal.core.paths import display_path
from judgecal.files.outputs import Output, check_replaceable, head, replace_file

_NOTE_START = re.compile(rb'\{\s*"fresh_round":')

_RequestsFile = Annotated[str, msgspec.Meta(pattern=r"^batch-[0-9a-f]{32}\.jsonl$")]
_Round = Annotated[int, msgspec.Meta(ge=0, le=99_999)]


def _is_note(path: Path) -> bool:
    return _NOTE_START.match(head(path)) is not None


class Batch(msgspec.Struct):
    """A batch that was sent, and whose replies are not yet recorded."""

    # Beside the note. It holds the requests, so editing the spec cannot strand them.
    file: _RequestsFile
    model: Model
    size: int
    older: list[str]  # ids of the account's batches from before it was sent
    # None from just before it is sent until the service has named it.
    id: str | None = None


class Pending(msgspec.Struct):
    """The round that a --fresh run did not finish, and the batches under way."""

    fresh_round: _Round | None = None
    batches: list[Batch] = []

    @classmethod
    def load(cls, path: Path) -> Self:
        check_replaceable([Output(path, _is_note)])
        if not path.exists():
            return cls()
        try:
            return msgspec.json.decode(path.read_bytes(), type=cls)
        except msgspec.DecodeError:
            raise Mistake.at(
                Place(display_path(path)),
                "this note of unfinished work is damaged. Delete it to start that work"
                " again.",
            ) from None

    def save(self, path: Path) -> None:
        """Write the note, or delete it if nothing is unfinished."""
        if self == Pending():
            path.unlink(missing_ok=True)
        else:
            replace_file(path, msgspec.json.format(msgspec.json.encode(self)))
