"""Finds verdicts that `review --from` saved before the judge graded again.

A judge whose verdicts come from a column is known only by those verdicts. When any file
shows other verdicts for the same answers, or the spec's own file is replaced by a new
export, the saved ones are an earlier judge's.
"""

import heapq
from collections.abc import Mapping, Sequence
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

_SPEC_FILES = ""  # in place of a file's name, the spec's own files
_WATCHED_ROWS = 1000  # of the spec's own files; enough to notice a new export
_HASH_PREFIX = "#"  # starts the hash of a cell that holds more than a label
_HASH_LENGTH = 6


class RowOrigin(NamedTuple):
    """Where and when a saved row's verdicts were read."""

    file: str
    read_at: datetime
    still_there: bool  # the file holds the row now, so its verdicts were read again


class _DatedVerdicts(NamedTuple):
    """The verdicts of all columns at one time."""

    time: datetime
    verdicts: Verdicts


class VerdictColumns:
    """The columns that judges take their verdicts from."""

    def __init__(self, judges: Sequence[Judge], criteria: Sequence[Criterion]) -> None:
        self._criteria = criteria
        self._scales: dict[str, Scale] = {}  # by column
        # By the names of a judge and a criterion.
        self._columns: dict[tuple[str, str], Sequence[str]] = {}
        for judge in judges:
            if judge.members:  # a jury's members are among the judges themselves
                continue
            for criterion in criteria:
                columns = judge.facts(criterion).verdict_columns
                self._columns[judge.name, criterion.name] = columns
                self._scales.update(dict.fromkeys(columns, criterion.scale))

    def to_remember(
        self, items: Sequence[Item], origins: Mapping[str, RowOrigin]
    ) -> Verdicts:
        """Today's verdicts on the saved rows and on a sample of the spec's own.

        `origins` has each saved row by id.
        """
        in_spec_files = (item.fingerprint for item in items if item.id not in origins)
        watched = set(heapq.nsmallest(_WATCHED_ROWS, in_spec_files))
        rows = [row for row in items if row.id in origins or row.fingerprint in watched]
        verdicts: Verdicts = {}
        for column, scale in self._scales.items():
            by_fingerprint = verdicts[column] = {}
            for row in rows:
                verdict = _short_verdict(row.fields.get(column, ""), scale)
                if by_fingerprint.setdefault(row.fingerprint, verdict) != verdict:
                    # Copies that were judged differently say nothing.
                    by_fingerprint[row.fingerprint] = ""
        return verdicts

    def outdated(
        self, items: Sequence[Item], origins: Mapping[str, RowOrigin], past: Past
    ) -> dict[str, set[str]]:
        """By id, the columns whose saved verdicts are older than the judge's latest."""
        history = self._in_history(items, past)
        today = self.to_remember(items, origins)
        history.append(_DatedVerdicts(datetime.now(UTC), today))
        origins_by_fingerprint = {
            item.fingerprint: origins[item.id] for item in items if item.id in origins
        }

        outdated: dict[str, set[str]] = {}
        for column in self._scales:
            export_times = _export_times(column, history, origins_by_fingerprint)
            if not export_times:
                continue
            latest_export = max(export_times.values())
            for item_id, origin in origins.items():
                read_at = origin.read_at
                if origin.still_there and origin.file in export_times:
                    read_at = max(read_at, export_times[origin.file])
                if read_at < latest_export:
                    outdated.setdefault(item_id, set()).add(column)
        return outdated

    def _in_history(self, items: Sequence[Item], past: Past) -> list[_DatedVerdicts]:
        """The verdicts in each line of the history, under today's fingerprints."""
        todays_fingerprints = {}
        for item in items:
            for earlier in item.earlier:
                todays_fingerprints[earlier] = item.fingerprint
        scales = {
            criterion.name: criterion.scale.labels for criterion in self._criteria
        }

        history = []
        for line in past.lines:
            if line.format == 1:
                stored = format1.verdicts_in(line, columns=self._columns, scales=scales)
            else:
                stored = decoded(line.verdicts, Verdicts)
            verdicts = {}
            for column, by_fingerprint in stored.items():
                verdicts[column] = _with_new_keys(by_fingerprint, todays_fingerprints)
            history.append(_DatedVerdicts(line.at, verdicts))
        return history


def _with_new_keys(
    values: Mapping[str, str], new_keys: Mapping[str, str]
) -> dict[str, str]:
    return {new_keys.get(key, key): value for key, value in values.items()}


def _short_verdict(cell: str, scale: Scale) -> str:
    """The label in a cell, or the cell's hash if it holds more than a label."""
    if not cell.strip():
        return ""
    if label := scale.outcome(cell):
        return label
    return _HASH_PREFIX + fingerprint(fold(cell), length=_HASH_LENGTH)


def _has_changed(old: str, new: str) -> bool:
    if not old or not new:
        return False  # filling a gap is no change
    if old.startswith(_HASH_PREFIX) != new.startswith(_HASH_PREFIX):
        return False  # a whole reply cannot be compared with a label
    return old != new


def _export_of(
    origin: RowOrigin | None, earliest: datetime, latest: datetime
) -> tuple[str, datetime]:
    """The file and the time of a verdict that changed between two runs."""
    if origin is None:
        return _SPEC_FILES, latest
    if earliest <= origin.read_at <= latest:
        return origin.file, origin.read_at
    return origin.file, latest


def _export_times(
    column: str, history: Sequence[_DatedVerdicts], origins: Mapping[str, RowOrigin]
) -> dict[str, datetime]:
    """By file, when its verdicts in a column were last seen to be new.

    `origins` has each saved row by fingerprint.
    """
    with_column = [entry for entry in history if entry.verdicts.get(column)]
    export_times: dict[str, datetime] = {}
    for before, after in pairwise(with_column):
        old = before.verdicts[column]
        new = after.verdicts[column]
        old_spec_rows = old.keys() - origins.keys()
        new_spec_rows = new.keys() - origins.keys()
        if old_spec_rows and new_spec_rows and old_spec_rows.isdisjoint(new_spec_rows):
            export_times[_SPEC_FILES] = after.time

        for row in old.keys() & new.keys():
            if not _has_changed(old[row], new[row]):
                continue
            file, time = _export_of(origins.get(row), before.time, after.time)
            export_times[file] = max(time, export_times.get(file, time))
    return export_times
