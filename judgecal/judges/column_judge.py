"""A judge whose verdicts were made elsewhere, and stand in columns of the items."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import cycle
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from judgecal.core import verdicts
from judgecal.core.cuts import PassIf
from judgecal.core.errors import Place, Problems
from judgecal.core.grades import (
    ASKED_LENGTH,
    PLAIN,
    Grades,
    Identity,
    JudgeFacts,
    JudgeKind,
)
from judgecal.core.items import Item
from judgecal.core.judge import Assignment, Evidence, Judge, Task
from judgecal.core.labels import Criterion
from judgecal.core.ratings import Rating, Verdict
from judgecal.dataset.drafts import column_for
from judgecal.dataset.missing_columns import no_such_column
from judgecal.judges.declaration import Declaration, JudgeEntry, names_key, shared_key
from judgecal.judges.pass_if import PASS_IF_KEY, parse_pass_if
from judgecal.judges.replies.number_reader import reader_for, score_reason
from judgecal.judges.unread import ReadingCheck, said_in

COLUMN_KEYS = ("verdicts", "swapped", "reasons")

_NOWHERE = Place("spec")


class Columns(NamedTuple):
    """The fields that hold one criterion's verdicts: one for each trial."""

    verdicts: tuple[str, ...]
    swapped: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()


class ColumnJudge(Struct, frozen=True, eq=False):
    """Verdicts that the user's file already holds."""

    name: str
    columns: Mapping[str, Columns]  # by criterion
    place: Place = _NOWHERE  # of its `verdicts`
    headers: Mapping[str, str] = {}  # field -> its column's name as the file has it
    made_by: str = ""  # the model, when the spec says
    pass_if: Mapping[str, PassIf] = {}  # by criterion, where it gives numbers
    members: tuple[Judge, ...] = ()

    def facts(self, criterion: Criterion) -> JudgeFacts:
        columns = self.columns[criterion.name]
        return JudgeFacts(
            name=self.name,
            kind=JudgeKind.VERDICTS,
            trials=len(columns.verdicts),
            makers=(self.made_by or self.name,),
            verdict_columns=columns.verdicts + columns.swapped,
            both_orders=bool(columns.swapped),
            pass_if=self.pass_if.get(criterion.name),
        )

    def task(self, assignment: Assignment, problems: Problems) -> Task:
        task = _ColumnTask(self, assignment)
        if assignment.must_be_read:
            task.check_columns(problems)
        return task


class _ColumnTask(Task):
    """Reads the verdicts in the items' cells."""

    def __init__(self, judge: ColumnJudge, assignment: Assignment) -> None:
        self._judge = judge
        self._assignment = assignment
        self._columns = judge.columns[assignment.criterion.name]
        self._pass_if = judge.pass_if.get(assignment.criterion.name)
        self._read = cache(reader_for(assignment, self._pass_if).read)

    def check_columns(self, problems: Problems) -> None:
        """Report the first column that cannot be made into figures."""
        items = self._assignment.items
        criterion = self._assignment.criterion
        for name in self._columns.verdicts + self._columns.swapped:
            cells = [item.fields.get(name, "") for item in items]
            if all(map(self._is_plain, set(cells))):
                continue  # the usual case, which need not wait for the check
            said = said_in(zip(items, cells, strict=True), criterion)
            check = ReadingCheck(
                said, self._assignment, read=self._read, pass_if=self._pass_if
            )
            header = self._judge.headers.get(name, name)
            if problem := check.about_anything(f"cells under '{header}'"):
                problems.add(self._judge.place, problem)
                return

    def _is_plain(self, cell: str) -> bool:
        """Whether a cell is empty, or gives a label without any cut or rounding."""
        if not cell:
            return True
        rating = self._read(cell)
        return bool(rating.label) and rating.score is None and rating.exact is None

    def _rating(self, cell: str, reason: str) -> Rating:
        if not cell.strip():
            return Rating(None, "the cell is empty")
        rating = self._read(cell)
        if not reason.strip():
            return rating
        if rating.score is not None:
            return replace(rating, reason=score_reason(rating.score, reason.strip()))
        if rating.label:
            return replace(rating, reason=reason.strip())
        return rating

    def _trials(
        self, item: Item, columns: Sequence[str], reasons: Sequence[str] = ()
    ) -> list[Rating]:
        """A rating for each column. One column of reasons can serve them all."""
        texts = [item.fields.get(name, "") for name in reasons] or [""]
        ratings = []
        for name, reason in zip(columns, cycle(texts)):
            ratings.append(self._rating(item.fields.get(name, ""), reason))
        return ratings

    def _verdict(self, item: Item) -> Verdict:
        columns = self._columns
        orders = [self._trials(item, columns.verdicts, columns.reasons)]
        if columns.swapped:
            orders.append(self._trials(item, columns.swapped))
        assignment = self._assignment
        return verdicts.of_trials(orders, assignment.criterion, assignment.unsure)

    def _verdicts(self) -> list[Verdict]:
        """Rows with the same cells share one verdict, which is read only once."""
        columns = self._columns
        names = columns.verdicts + columns.swapped + columns.reasons
        by_cells: dict[tuple[str | None, ...], Verdict] = {}
        in_order = []
        for item in self._assignment.items:
            cells = tuple(map(item.fields.get, names))
            if cells not in by_cells:
                by_cells[cells] = self._verdict(item)
            in_order.append(by_cells[cells])
        return in_order

    def grades(self, evidence: Evidence) -> Grades:
        criterion = self._assignment.criterion
        items = self._assignment.items
        facts = self._judge.facts(criterion)
        asked = [item.first_fingerprint[:ASKED_LENGTH] for item in items]
        return Grades(
            judge=facts,
            identity=Identity((self._judge.made_by,), prompt=facts.verdict_columns),
            criterion=criterion,
            items=items,
            verdicts={PLAIN: self._verdicts()},
            asked={PLAIN: asked},
        )


def _fields_under(key: str, criterion: Criterion, entry: JudgeEntry) -> tuple[str, ...]:
    """The fields that one key names for a criterion."""
    table = entry.dataset.table
    if table is None:
        return ()
    is_only_criterion = len(entry.dataset.criteria) == 1
    may_be_plain = is_only_criterion or key == "reasons"
    place = entry.keys.place_of(key)
    fields = []
    for written in entry.keys.get(key, ()):
        field = column_for(written, criterion, may_be_plain, table)
        if field is None:
            wanted = written if is_only_criterion else f"{written}.{criterion.name}"
            entry.problems.add(place, no_such_column(wanted, table))
        elif field in entry.dataset.layout.hidden:
            problem = f"'{written}' holds people's labels. Name the judge's own column."
            entry.problems.add(place, problem)
        fields.append(field or "")
    return tuple(fields)


def _check_keys(entry: JudgeEntry) -> None:
    keys = entry.keys
    has_pairs = any(criterion.scale.pairwise for criterion in entry.dataset.criteria)
    if "swapped" in keys and not has_pairs:
        problem = "'swapped' is for 'scale: pairwise'. Remove this line."
        entry.problems.add(keys.place_of("swapped"), problem)
    trials = len(keys["verdicts"])
    allowed_lengths = {"swapped": [trials], "reasons": [1, trials]}
    for key, lengths in allowed_lengths.items():
        if key in keys and len(keys[key]) not in lengths:
            problem = f"'{key}' needs one column for each column under 'verdicts'."
            entry.problems.add(keys.place_of(key), problem)


def _parse(entry: JudgeEntry) -> Judge:
    _check_keys(entry)
    columns = {}
    for criterion in entry.dataset.criteria:
        verdict_fields = _fields_under("verdicts", criterion, entry)
        swapped: tuple[str, ...] = ()
        if criterion.scale.pairwise:
            swapped = _fields_under("swapped", criterion, entry)
        reasons = _fields_under("reasons", criterion, entry)
        columns[criterion.name] = Columns(verdict_fields, swapped, reasons)
    return ColumnJudge(
        name=entry.name,
        columns=columns,
        place=entry.keys.place_of("verdicts"),
        headers=entry.dataset.layout.written,
        made_by=entry.keys.get("model", ""),
        pass_if=parse_pass_if(entry),
    )


KIND = Declaration(
    marker="verdicts",
    keys={
        "verdicts": names_key(
            "The column that holds verdicts made elsewhere, or several columns for"
            " several trials. Cells may hold a label or the judge's whole reply.",
            example=["judge"],
        ),
        "reasons": names_key(
            "The column that holds the reason for each verdict, or one for each"
            " verdicts column.",
            example=["judge_reason"],
        ),
        "swapped": names_key(
            "For pairwise: the verdicts with the answers shown in the other order,"
            " already mapped back to the same a and b.",
            example=["judge_swapped"],
        ),
        "pass_if": PASS_IF_KEY,
        "model": shared_key("model"),
    },
    parse=_parse,
)
