"""Turns a table with one row a rating into one with one row an item.

`rater` says who gave each row's label, and `criterion` what it is about. A table may
have either or both.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from judgecal.core.errors import Mistake, Problems
from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.labels import ANSWER_FIELDS, fold
from judgecal.core.layout import FileShape
from judgecal.core.text import excerpt, field_name, listing
from judgecal.dataset.panels import (
    HUMAN,
    NOBODY_NAMED,
    GatheredCells,
    RatedTable,
    SheetBuilder,
)
from judgecal.dataset.texts import tidy
from judgecal.files.rows import Row, Table

RATER = "rater"
CRITERION = "criterion"
AGREES = "agrees"
DISAGREES = "disagrees"

_TEXTS = (*GRADED_FIELDS, "conversation")
_NAMES_SHOWN = 12
_MUST_AGREE = (*_TEXTS, "expected", "case", "split")
_NAMES_A_JUDGE = re.compile(
    r"judge|llm|gpt|claude|gemini|llama|mistral|qwen|deepseek|prometheus|sonnet|haiku"
    r"|(?:^|_)auto|(?:^|_)(?:ai|model|bot|grader|mini|opus|o\d|\d+b)(?:_|$)"
)


def names_a_judge(rater: str) -> bool:
    return bool(_NAMES_A_JUDGE.search(field_name(rater)))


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
    for rows in _rows_by_item(gatherer, table, problems):
        gatherer.add_item(rows)
    return gatherer.finish()


def _rows_by_item(
    gatherer: "_Gatherer", table: Table, problems: Problems
) -> Collection[list[Row]]:
    """The rows with each id, or where ids only number the rows, with each text."""
    has_texts = not table.columns.keys().isdisjoint((*ANSWER_FIELDS, "conversation"))
    if "id" in table.columns:
        by_id = _grouped(table.rows, ["id"])
        for row in by_id.pop(("",), []):
            problem = "this row has no id, so its item is not known. Give it one."
            problems.add(row.place, problem, kind="no id")
        if not has_texts or any(len(rows) > 1 for rows in by_id.values()):
            return by_id.values()
    elif not has_texts:
        raise Mistake.at(
            table.place,
            "this file has one row a rating, but nothing says which rows are about one"
            " item. Under 'columns', name its 'id' or its 'answer'.",
        )
    texts = [name for name in (*_TEXTS, "expected", "case") if name in gatherer.fields]
    by_text = _grouped(table.rows, texts)
    if "id" in table.columns and not gatherer.are_ratings_of_items(by_text.values()):
        return by_id.values()
    gatherer.leave_out(["id"])
    return by_text.values()


def _grouped(
    rows: Sequence[Row], names: Sequence[str]
) -> dict[tuple[str, ...], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple([tidy(row.cells.get(name, "")) for name in names])].append(row)
    return groups


def _stems(names: Iterable[str]) -> set[str]:
    """The names as fields, also without the criterion that may follow a dot."""
    stems = set()
    for name in names:
        stem, _, _ = name.rpartition(".")
        stems.update([field_name(name), field_name(stem or name)])
    return stems


class _Gatherer:
    """Makes one row of the rows of each item."""

    def __init__(
        self, table: Table, *, by: Collection[str], shape: FileShape, problems: Problems
    ) -> None:
        self._table = table
        self._by = by
        self._shape = shape
        self._problems = problems
        self._builder = SheetBuilder(table.place)

        ratings = _stems([*shape.verdicts, *shape.reasons, AGREES, DISAGREES])
        if RATER not in by:
            ratings |= _stems([HUMAN, *shape.people])
        # These hold a rating, or its reason, whoever the row's rater is.
        self._rating_columns = [name for name in table.columns if name in ratings]
        self._reasons = _stems(shape.reasons)
        self._judges = _stems(shape.verdicts).difference(table.columns)  # as raters
        self._has_judges = self._has_judges_among_raters()

        self.fields = dict(table.columns)
        self._labels = {}  # by column of the rater's labels, the criterion in its name
        for name in filter(is_label_column, table.columns if RATER in by else ()):
            self._labels[name] = name.partition("_")[2]
        self.leave_out([*by, *self._rating_columns, *self._labels])
        self._about_ratings: set[str] = set()  # fields that differ within an item

    def _has_judges_among_raters(self) -> bool:
        if RATER not in self._by:
            return False
        raters = {row.cells.get(RATER, "") for row in self._table.rows}
        return not self._judges.isdisjoint(map(field_name, raters))

    def leave_out(self, names: Collection[str]) -> None:
        for name in names:
            self.fields.pop(name, None)

    def are_ratings_of_items(self, groups: Collection[list[Row]]) -> bool:
        """Whether some of these have several rows, and nearly none two alike."""
        several = [rows for rows in groups if len(rows) > 1]
        alike = 0
        for rows in several:
            alike += len(_grouped(rows, list(self._by))) < len(rows)
        return 2 * alike < len(several)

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
            criterion = tidy(row.cells.get(CRITERION, ""))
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
            elif fold(text) != fold(earlier) and not self._is_a_reason(column):
                self._report_two_ratings(column, row, cells)

    def _is_a_reason(self, column: str) -> bool:
        return column.startswith(tuple(self._reasons))

    def _ratings_in(self, row: Row, criterion: str) -> dict[str, str]:
        """The row's ratings and reasons, by the item's column for each."""
        builder = self._builder
        rater = tidy(row.cells.get(RATER, ""))
        is_judge = self._has_judges and field_name(rater) in self._judges
        ratings = {}
        for name in self._rating_columns:
            # A person's comment is not the judge's reason.
            if name not in self._reasons or is_judge or not self._has_judges:
                column = builder.column(self._table.columns[name], criterion)
                ratings[column] = row.cells.get(name, "")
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
        heading = self._builder.sheet.table.columns[column]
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
        table = self._builder.sheet.table
        self._check_that_people_are_known()
        for row in table.rows:
            for name in self._about_ratings:
                del row.cells[name]
        self.leave_out(self._about_ratings)
        table = self._table._replace(
            columns=self.fields | table.columns, rows=table.rows
        )
        return self._builder.sheet._replace(table=table)

    def _check_that_people_are_known(self) -> None:
        """A judge that the spec does not name must not be taken for a person."""
        people: dict[str, str] = {}
        for panel in self._builder.sheet.panels.values():
            people.update(panel)
        listed = set(map(field_name, self._shape.people))
        unsure = [name for name in people if field_name(name) not in listed]
        plain = [name for name in unsure if not names_a_judge(name)]
        if self._shape.people:
            self._check_unlisted(unsure, plain=plain)
        elif len(people) > 1 and (self._has_judges or plain != unsure):
            names = ", ".join(map(excerpt, plain[:_NAMES_SHOWN]))
            self._problems.add(
                self._table.place,
                f"the raters {_quoted(people)} may not all be people. List those who"
                f" are, as in: humans: [{names}]",
            )

    def _check_unlisted(self, unlisted: Sequence[str], *, plain: Sequence[str]) -> None:
        """A person whom `humans` lacks must not lose their labels in silence."""
        if plain and self._has_judges:
            self._problems.add(
                self._table.place,
                f"it is not known whether the ratings by {_quoted(plain)} are people's."
                " Add each name to 'humans', to a judge's 'verdicts' or to 'ignore'.",
            )
        elif unlisted:
            self._problems.warn(
                self._table.place,
                f"the ratings by {_quoted(unlisted)} are left out, since 'humans' does"
                " not list them.",
            )


def _quoted(names: Iterable[str]) -> str:
    return listing(f"'{excerpt(name)}'" for name in names)
