"""Work that was started and not finished, kept on disk so that the same command can finish it."""

import re
from pathlib import Path
from typing import Annotated

import msgspec

from judgecal.core.errors import Mistake
from judgecal.core.models import Model
from judgecal.core.paths import shown
from judgecal.files.outputs import Output, check_replaceable, head, replace_file


def _is_note(path: Path) -> bool:
    return bool(re.match(rb'\{\s*"fresh_round":', head(path)))


class Batch(msgspec.Struct):
    # Beside this record. It holds the requests, so a later edit of the spec cannot strand them.
    file: Annotated[str, msgspec.Meta(pattern=r"^batch-[0-9a-f]{32}\.jsonl$")]
    model: Model
    size: int
    older: list[str]  # ids of the account's batches from before it was sent
    id: str | None = (
        None  # None from just before it is sent until the service has named it
    )


class Pending(msgspec.Struct):
    fresh_round: Annotated[int, msgspec.Meta(ge=0, le=99_999)] | None = None
    batches: list[Batch] = []

    @classmethod
    def load(cls, path: Path) -> "Pending":
        check_replaceable([Output(path, _is_note)])
        try:
            return (
                msgspec.json.decode(path.read_bytes(), type=cls)
                if path.exists()
                else cls()
            )
        except msgspec.DecodeError:
            raise Mistake(
                f"{shown(path)}: this note of unfinished work is damaged. Delete it to"
                " start that work again."
            ) from None

    def save(self, path: Path) -> None:
        if self == Pending():
            path.unlink(missing_ok=True)
        else:
            replace_file(path, msgspec.json.format(msgspec.json.encode(self)))
