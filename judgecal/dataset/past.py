"""What the history remembers of the items, whichever format it is in."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from judgecal.core.memory import Format1Naming, Memory, Seen
from judgecal.dataset import format1
from judgecal.store.history_log import Line, decoded, memory_in


class Past:
    """Answers questions about the history's lines, and decodes only what is needed."""

    def __init__(
        self, lines: Sequence[Line] = (), cited_fingerprints: Iterable[str] = ()
    ) -> None:
        """`cited_fingerprints` are those in the review file and in judges' examples."""
        self.lines = lines
        self.is_format1 = bool(lines) and lines[-1].format == 1
        self._cited_fingerprints = cited_fingerprints

    @cached_property
    def memory(self) -> Memory:
        """What the last line remembers."""
        if not self.lines:
            return Memory()
        if not self.is_format1:
            return memory_in(self.lines[-1])
        items = {}
        for item_id, stored in format1.labelled_items(self.lines[-1]).items():
            items[item_id] = Seen(stored.fingerprint)
        return Memory(items=items)

    @cached_property
    def ids_by_fingerprint(self) -> dict[str, list[str]]:
        """The ids in the last line that each text had."""
        ids: dict[str, list[str]] = {}
        for item_id, seen in self.memory.items.items():
            ids.setdefault(seen.text, []).append(item_id)
        return ids

    @cached_property
    def unexplained(self) -> Collection[str]:
        """Stored fingerprints of which no line says how they were made."""
        if not self.lines:
            return set(self._cited_fingerprints)
        if self.is_format1:
            return {*self._cited_fingerprints, *self.ids_by_fingerprint}
        return ()

    @property
    def format1_naming(self) -> Format1Naming | None:
        """How format 1 made its fingerprints, if a later line says so."""
        for line in reversed(self.lines):
            if line.format1:
                return line.format1
        return None

    @property
    def text_columns(self) -> list[tuple[str, ...]]:
        """Each set of columns that has made fingerprints, the latest first."""
        columns = [line.columns for line in reversed(self.lines) if line.format > 1]
        return list(dict.fromkeys(columns))

    def last_seen(self, ids: Collection[str]) -> dict[str, Seen]:
        """Look these items up in the lines before the last.

        A filter may have left them out for a while.
        """
        last_seen: dict[str, Seen] = {}
        for line in reversed(self.lines[:-1]):
            if len(last_seen) == len(ids) or line.format == 1:
                break
            items = decoded(line.items, dict[str, Seen])
            for item_id in ids:
                if item_id in items:
                    last_seen.setdefault(item_id, items[item_id])
        return last_seen

    def lacks(self, memory: Memory) -> bool:
        """Whether a later run needs a new line to know the items as this one does."""
        if not self.lines:
            return True
        if self.is_format1:
            return self._format1_lacks(memory)
        if not memory.verdicts:  # that none are kept any more is not worth a line
            return memory != replace(self.memory, verdicts={})
        return memory != self.memory

    def _format1_lacks(self, memory: Memory) -> bool:
        naming = memory.format1
        if naming and (naming.shown or naming.others):
            return True  # the naming depends on the spec, which may change
        for item_id, seen in memory.items.items():
            if seen.given_for or item_id not in self.memory.items:
                return True
        return bool(memory.verdicts)
