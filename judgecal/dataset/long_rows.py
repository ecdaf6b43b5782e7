"""Turns a table with one row a rating into one with one row an item.

`rater` says who gave each row's label, and `criterion` what it is about. A table may
have either or both.
"""

from collections.abc import Collection, Iterable, Sequence

from judgecal.core.errors import Mistake, Problems
from judgecal.core.labels import fold
from judgecal.core.layout import FileShape
from judgecal.core.text import excerpt, field_name
from judgecal.dataset.listed_people import check_people_are_known
from judgecal.dataset.panels import (
    HUMAN,
    NOBODY_NAMED,
    GatheredCells,
    RatedTable,
    RatedTableBuilder,
)
from judgecal.dataset.row_groups import TEXTS, rows_by_item
from judgecal.dataset.spellings import usual_spellings
from judgecal.dataset.texts import tidy
from judgecal.files.rows import Row, Table

RATER = "rater"
CRITERION = "criterion"
AGREES = "agrees"
DISAGREES = "disagrees"

_MUST_AGREE = (*TEXTS, "expected", "case", "split")


def is_label_column(name: str) -> bool:
    """Whether it is `human`, or like `human.tone`."""
    return name.partition("_")[0] == HUMAN


def one_row_an_item(
    table: Table,
    *,
    by: Collection[str],
    shape: FileShape,
    old_names: Collection[str],
    problems: Problems,
) -> RatedTable:
    """Gather each item's rows. `by` has `RATER`, `CRITERION` or both.

    `old_names` are the file's own names for those columns and for the label's.
    """
    if RATER in by and not any(map(is_label_column, table.columns)):
        raise Mistake.at(
            table.place,
            "'rater' says who gave each label, but not where the label is. Under"
            " 'columns', also name that column, as in: human: label",
        )
    gatherer = _Gatherer(table, by=by, shape=shape, problems=problems)
    gatherer.leave_out(old_names)
    items = rows_by_item(table, fields=gatherer.fields, by=by, problems=problems)
    if not items.share_an_id:
        gatherer.leave_out(["id"])
    for rows in items.groups:
        gatherer.add_item(rows)
    return gatherer.finish()


def _stems(names: Iterable[str]) -> set[str]:
    """The names as fields, also without the criterion that may follow a dot."""
    stems = set()
    for name in names:
        stem, _, _ = name.rpartition(".")
        stems.update([field_name(name), field_name(stem or name)])
    return stems


def _names_under(column: str, table: Table) -> dict[str, str]:
    """For each cell of the column, the name that it stands for."""
    spellings = usual_spellings(row.cells.get(column, "") for row in table.rows)
    return {cell: tidy(name) for cell, name in spellings.items()}


class _Gatherer:
    """Makes one row of the rows of each item."""

    def __init__(
        self, table: Table, *, by: Collection[str], shape: FileShape, problems: Problems
    ) -> None:
        self._table = table
        self._by = by
        self._shape = shape
        self._problems = problems
        self._builder = RatedTableBuilder(table.place)
        self._raters = _names_under(RATER, table)
        self._criteria = _names_under(CRITERION, table)

        ratings = _stems([*shape.verdicts, *shape.reasons, AGREES, DISAGREES])
        if RATER not in by:
            ratings |= _stems([HUMAN, *shape.people])
        # These hold a rating, or its reason, whoever the row's rater is.
        self._rating_columns = [name for name in table.columns if name in ratings]
        self._reasons = _stems(shape.reasons) - set(map(field_name, shape.verdicts))
        self._reason_columns: set[str] = set()  # the item's, such as `reason.tone`
        self._judges = _stems(shape.verdicts).difference(table.columns)  # as raters
        self._has_judges = self._has_judges_among_raters()

        self.fields = dict(table.columns)
        self._labels = {}  # by column of the rater's labels, the criterion in its name
        if RATER in by:
            for name in filter(is_label_column, table.columns):
                self._labels[name] = name.partition("_")[2]
        self.leave_out([*by, *self._rating_columns, *self._labels])
        self._about_ratings: set[str] = set()  # fields that differ within an item

    def _has_judges_among_raters(self) -> bool:
        if RATER not in self._by:
            return False
        return not self._judges.isdisjoint(map(field_name, self._raters.values()))

    def leave_out(self, names: Collection[str]) -> None:
        for name in names:
            self.fields.pop(name, None)

    def add_item(self, rows: Sequence[Row]) -> None:
        cells = self._builder.add_row(rows[0].place)
        for row in rows:
            self._add_fields(row, cells)
            self._add_ratings(row, cells)

    def _add_fields(self, row: Row, cells: GatheredCells) -> None:
        for name in self.fields:
            text = row.cells.get(name, "")
            earlier = cells.get(name)
            if not earlier:
                cells[name] = text
            elif text != earlier and text.strip() and fold(text) != fold(earlier):
                self._about_ratings.add(name)
                if name in _MUST_AGREE:
                    self._report_other_text(name, row, cells)

    def _report_other_text(self, name: str, row: Row, cells: GatheredCells) -> None:
        self._problems.add(
            row.place,
            f"'{self._table.columns[name]}' is not as in {cells.place}, though both"
            " rows have one id. Make them the same, or if they are two items, name the"
            " columns that tell them apart, as in: columns: {id: [ticket, version]}",
            kind="another text under one id",
        )

    def _add_ratings(self, row: Row, cells: GatheredCells) -> None:
        criterion = ""
        if CRITERION in self._by:
            criterion = self._criteria[row.cells.get(CRITERION, "")]
        ratings = self._ratings_in(row, criterion)
        for column, text in ratings.items():
            if not text.strip():
                continue
            earlier = cells.get(column)
            if CRITERION in self._by and not criterion:
                problem = "this row has a rating but no criterion. Fill that in."
                self._problems.add(row.place, problem, kind="no criterion")
            elif earlier is None:
                cells.put(column, text, row.place)
            elif fold(text) != fold(earlier) and column not in self._reason_columns:
                self._report_two_ratings(column, row, cells)

    def _beside_labels(
        self, row: Row, criterion: str, *, is_judge: bool
    ) -> dict[str, str]:
        """The ratings and reasons that are not in the columns of the rater's labels."""
        ratings = {}
        for name in self._rating_columns:
            is_a_reason = name in self._reasons
            if is_a_reason and self._has_judges and not is_judge:
                continue  # a person's comment is not the judge's reason
            column = self._builder.column(self._table.columns[name], criterion)
            ratings[column] = row.cells.get(name, "")
            if is_a_reason:
                self._reason_columns.add(column)
        return ratings

    def _ratings_in(self, row: Row, criterion: str) -> dict[str, str]:
        """The row's ratings and reasons, by the item's column for each."""
        builder = self._builder
        rater = self._raters[row.cells.get(RATER, "")]
        is_judge = self._has_judges and field_name(rater) in self._judges
        ratings = self._beside_labels(row, criterion, is_judge=is_judge)
        for name, own_criterion in self._labels.items():
            label = row.cells.get(name, "")
            about = own_criterion or criterion
            if is_judge:
                ratings[builder.column(rater, about)] = label
            elif label.strip() and fold(rater) not in self._shape.ignore:
                ratings[builder.persons_column(self._person(rater, row), about)] = label
        return ratings

    def _person(self, rater: str, row: Row) -> str:
        if not rater and self._has_judges:
            problem = "this row has a rating but no rater. Fill that in."
            self._problems.add(row.place, problem, kind="no rater")
        return rater or NOBODY_NAMED

    def _report_two_ratings(self, column: str, row: Row, cells: GatheredCells) -> None:
        heading = self._builder.rated.table.columns[column]
        self._problems.add(
            row.place,
            f"this item has another rating under '{excerpt(heading)}' in"
            f" {cells.place_of(column)}. Delete the one that does not hold. If they are"
            " about different things, add the column that tells them apart under"
            " 'columns': to 'id', or as 'rater' or 'criterion'.",
            kind="a second rating",
        )

    def finish(self) -> RatedTable:
        """The items, without the columns that are about a rating, such as its date."""
        rated = self._builder.rated
        check_people_are_known(
            rated,
            self._shape.people,
            has_judges=self._has_judges,
            problems=self._problems,
        )
        for row in rated.table.rows:
            for name in self._about_ratings:
                del row.cells[name]
        self.leave_out(self._about_ratings)
        columns = self.fields | rated.table.columns
        table = self._table._replace(columns=columns, rows=rated.table.rows)
        return rated._replace(table=table)
