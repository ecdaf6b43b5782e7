"""What the history remembers of the items, whichever format it is in."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from judgecal.core.memory import Format1Naming, Memory, Seen
from judgecal.dataset import format1
from judgecal.store.history_log import Line, decoded, memory_in


class Past:
    def __init__(self, lines: Sequence[Line] = (), names: Iterable[str] = ()) -> None:
        """`names` are the fingerprints that the review file and the judges' examples go by."""
        self.lines = lines
        self._names = names
        self.is_format1 = bool(lines) and lines[-1].format == 1

    @cached_property
    def memory(self) -> Memory:
        """The last line's."""
        if not self.lines:
            return Memory()
        if not self.is_format1:
            return memory_in(self.lines[-1])
        labelled = format1.labelled_items(self.lines[-1])
        return Memory(items={name: Seen(text) for name, (_, text) in labelled.items()})

    def last_seen(self, ids: Collection[str]) -> dict[str, Seen]:
        """Those of these items that an older line has, as when a filter left them out for a while."""
        found: dict[str, Seen] = {}
        for line in reversed(self.lines[:-1]):
            if len(found) == len(ids) or line.format == 1:
                break
            items = decoded(line.items, dict[str, Seen])
            found = {name: items[name] for name in ids if name in items} | found
        return found

    @cached_property
    def ids_by_text(self) -> dict[str, list[str]]:
        ids: dict[str, list[str]] = {}
        for name, seen in self.memory.items.items():
            ids.setdefault(seen.text, []).append(name)
        return ids

    @cached_property
    def unexplained(self) -> Collection[str]:
        """Stored fingerprints of which no line says how they were made."""
        if self.lines and not self.is_format1:
            return ()
        names = set(self._names)
        if self.is_format1:
            names.update(self.ids_by_text)
        return names

    def lacks(self, memory: Memory) -> bool:
        """Whether a line is needed for a later run to know the items as this one does."""
        if not self.lines:
            return True
        if not self.is_format1:
            return memory != replace(
                self.memory, verdicts=memory.verdicts and self.memory.verdicts
            )
        naming = memory.format1
        depends_on_the_spec = bool(naming and (naming.shown or naming.others))
        remembered = self.memory.items
        has_changed = any(
            seen.given_for or name not in remembered
            for name, seen in memory.items.items()
        )
        return depends_on_the_spec or has_changed or bool(memory.verdicts)

    @property
    def format1(self) -> Format1Naming | None:
        return next(
            (line.format1 for line in reversed(self.lines) if line.format1), None
        )

    @property
    def text_columns(self) -> list[tuple[str, ...]]:
        """Each set of columns that has made fingerprints, the latest first."""
        return list(
            dict.fromkeys(
                line.columns for line in reversed(self.lines) if line.format > 1
            )
        )
