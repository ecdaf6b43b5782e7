"""Verdicts that `review --from` saved beside its labels, once the judge has graded again.

A judge whose verdicts come from a column is known only by those verdicts. When any file shows other
verdicts for the same answers, or the spec's own file is replaced by a new export, the saved ones are an
earlier judge's.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from itertools import pairwise
from typing import NamedTuple

from judgecal.core.items import Item
from judgecal.core.judge import Judge
from judgecal.core.labels import Criterion, Scale, fold
from judgecal.core.memory import Verdicts
from judgecal.core.text import fingerprint
from judgecal.dataset import format1
from judgecal.dataset.past import Past
from judgecal.store.history_log import decoded

OWN = ""  # the spec's own files, as a source of verdicts

_WATCHED = 1000  # rows of the spec's own files that are enough to notice a new export
_WORDY = "#"  # starts the hash of a cell that holds more than a label


class Saved(NamedTuple):
    """Where and when a row's verdicts were read."""

    file: str
    at: datetime
    still_there: bool = (
        False  # the file holds the row now, so its verdicts were read again
    )


def _mark(cell: str, scale: Scale) -> str:
    if not cell.strip():
        return ""
    return scale.read(cell) or _WORDY + fingerprint(fold(cell), length=6)


def _differ(old: str, new: str) -> bool:
    """Filling a gap is no change. Nor can a whole reply be compared with a label."""
    return (
        bool(old and new)
        and old != new
        and old.startswith(_WORDY) == new.startswith(_WORDY)
    )


class VerdictColumns:
    def __init__(self, judges: Sequence[Judge], criteria: Sequence[Criterion]) -> None:
        self._labels = {
            criterion.name: criterion.scale.labels for criterion in criteria
        }
        self._by_judge: dict[tuple[str, str], tuple[str, ...]] = {}
        self.scales: dict[str, Scale] = {}  # by column
        for judge in judges:
            if judge.members:
                continue
            for criterion in criteria:
                names = judge.facts(criterion).verdict_columns
                self._by_judge[judge.name, criterion.name] = names
                self.scales.update(dict.fromkeys(names, criterion.scale))

    def table(self, items: Sequence[Item], saved: Mapping[str, Saved]) -> Verdicts:
        """Today's verdicts, for the history. Copies that were judged differently say nothing."""
        own = (item.fingerprint for item in items if item.id not in saved)
        watched = set(heapq.nsmallest(_WATCHED, own))
        rows = [
            item for item in items if item.id in saved or item.fingerprint in watched
        ]
        table: Verdicts = {}
        for column, scale in self.scales.items():
            marks = table[column] = {}
            for item in rows:
                mark = _mark(item.fields.get(column, ""), scale)
                if marks.setdefault(item.fingerprint, mark) != mark:
                    marks[item.fingerprint] = ""
        return table

    def _earlier_tables(
        self, past: Past, items: Sequence[Item]
    ) -> Iterator[tuple[datetime, Verdicts]]:
        today = {text: item.fingerprint for item in items for text in item.earlier}
        for line in past.lines:
            if line.format == 1:
                table = format1.verdicts_in(line, self._by_judge, self._labels)
            else:
                table = decoded(line.verdicts, Verdicts)
            renamed = {
                column: {today.get(text, text): mark for text, mark in marks.items()}
                for column, marks in table.items()
            }
            yield line.at, renamed

    def outdated(
        self, items: Sequence[Item], saved: Mapping[str, Saved], past: Past
    ) -> dict[str, set[str]]:
        """By id, the columns whose saved verdicts are older than the judge's latest."""
        tables = [
            *self._earlier_tables(past, items),
            (datetime.now(UTC), self.table(items, saved)),
        ]
        sources = {
            item.fingerprint: saved[item.id] for item in items if item.id in saved
        }
        outdated: dict[str, set[str]] = {}
        for column in self.scales:
            exports = _exports(
                [(at, table[column]) for at, table in tables if table.get(column)],
                sources,
            )
            for name, source in saved.items() if exports else ():
                read_at = (
                    max(source.at, exports.get(source.file, source.at))
                    if source.still_there
                    else source.at
                )
                if read_at < max(exports.values()):
                    outdated.setdefault(name, set()).add(column)
        return outdated


def _exports(
    tables: Sequence[tuple[datetime, Mapping[str, str]]], sources: Mapping[str, Saved]
) -> dict[str, datetime]:
    """By file, when its verdicts were last seen to be new."""
    exports: dict[str, datetime] = {}
    for (then, old), (at, new) in pairwise(tables):
        own = old.keys() - sources.keys()
        if own and own.isdisjoint(new) and new.keys() - sources.keys():
            exports[OWN] = at
        for text in old.keys() & new.keys():
            if not _differ(old[text], new[text]):
                continue
            if text not in sources:
                exports[OWN] = at
                continue
            source = sources[text]
            exports[source.file] = source.at if then <= source.at <= at else at
    return exports
