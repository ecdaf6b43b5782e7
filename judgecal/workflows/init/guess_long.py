"""Works out what the columns say in a file with one row a rating."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from judgecal.core.layout import FileShape
from judgecal.core.text import count, field_name, listing
from judgecal.dataset.derived_columns import add_paths, list_in, with_a_row_for_each
from judgecal.dataset.long_rows import CRITERION, RATER, names_a_judge
from judgecal.dataset.panels import HUMAN, RatedTable
from judgecal.workflows.init import words
from judgecal.workflows.init.column import (
    Column,
    ColumnKind,
    ColumnRole,
    called,
    columns_of,
    headings,
    mentioning,
    with_role,
    without,
)
from judgecal.workflows.init.guess_grouping import Grouping, GroupingFinder
from judgecal.workflows.init.questions import (
    Answers,
    Ask,
    OpenQuestion,
    about_columns,
    insist,
)

_WHICH_LABELS = OpenQuestion(
    "Which column holds the label in each row? Choose one for each criterion.",
    option="--human",
    allows_several=True,
)


class LongFile(NamedTuple):
    """A file with one row a rating."""

    columns: dict[str, Any]  # what the file's own `columns` have to say
    shape: FileShape  # `people` is set only if some of its raters are not

    def describe(self, *, items: int) -> str:
        parts = filter(None, map(self.columns.get, (RATER, CRITERION)))
        each = listing(f"'{heading}'" for heading in parts)
        return f"Those are {count(items, 'item')}, with a row for each {each}."


def guess_long(sheet: RatedTable, answers: Answers, ask: Ask) -> LongFile | None:
    """How to read the file, or None if each of its rows is an item."""
    paths = [heading for heading in sheet.table.columns.values() if list_in(heading)]
    sheet = _with_a_row_for_each_rating(sheet, paths)
    columns = columns_of(sheet)
    finder = GroupingFinder(sheet.table.rows, columns, answers)
    grouping = finder.find(ask)
    if grouping is None:
        return None

    renames = _names_for(grouping, finder.texts)
    rest = without(columns, [*grouping.key, *grouping.by.values()])
    ratings = called(rest, [*answers.human, *answers.judge])
    ratings += filter(_may_hold_ratings, without(rest, ratings))
    verdicts = headings(ratings)
    people: list[str] = []
    if raters := grouping.by.get(RATER):
        labels = called(ratings, answers.human) or _label_columns(ratings, ask)
        for column in labels:
            is_only = len(labels) == 1 and not column.subject
            name = HUMAN if is_only else f"{HUMAN}.{column.name_of_subject}"
            renames[name] = column.heading
        judges = _judges_among(raters, answers)
        people = _people_among(raters, judges, answers)
        verdicts = headings(with_role(without(ratings, labels), ColumnRole.JUDGE))
        verdicts += judges
    shape = FileShape(
        paths=tuple(paths),
        people=tuple(people),
        verdicts=tuple(verdicts),
        reasons=tuple(headings(mentioning(rest, words.REASON))),
    )
    return LongFile(renames, shape)


def _with_a_row_for_each_rating(sheet: RatedTable, paths: Sequence[str]) -> RatedTable:
    """If each item has a list of ratings, a copy with a row for each of those.

    The paths into that list are taken out of `sheet`, since they give lists there.
    """
    inner = called(columns_of(sheet), paths)
    for column in mentioning(inner, words.RATER | words.CRITERION)[:1]:
        start = list_in(column.heading)
        inside = [path for path in paths if path.startswith(start)]
        for name in map(field_name, inside):
            del sheet.table.columns[name]
            for row in sheet.table.rows:
                row.cells.pop(name, None)
        table = with_a_row_for_each(sheet.table, start)
        table = table._replace(columns=dict(table.columns))
        add_paths(table, inside, of_one=start)
        return sheet._replace(table=table)
    return sheet


def _names_for(grouping: Grouping, texts: dict[str, Column]) -> dict[str, Any]:
    renames: dict[str, Any] = {}
    if len(grouping.key) > 1:
        renames["id"] = headings(grouping.key)
    elif grouping.key:
        renames["id"] = grouping.key[0].heading
    for name, column in (texts | grouping.by).items():
        if name != column.name or name in grouping.by:
            renames[name] = column.heading
    return renames


def _may_hold_ratings(column: Column) -> bool:
    if column.is_bookkeeping or column.mentions(words.REASON):
        return False
    if column.kind is ColumnKind.CATEGORIES:
        return column.is_named_like_labels
    return column.could_be_labels or "judge" in column.words


def _label_columns(ratings: Sequence[Column], ask: Ask) -> list[Column]:
    """The columns that hold what each row's rater said."""
    verdicts = with_role(ratings, ColumnRole.JUDGE)
    likely = without(ratings, verdicts)
    judged = {column.subject for column in verdicts if column.subject}
    if matched := [column for column in likely if column.subject in judged]:
        return matched
    if len(likely) == 1:
        return likely
    named = [column for column in likely if column.is_named_like_labels]
    if len(named) == 1 and not named[0].subject:
        return named
    chosen = insist(ask, about_columns(_WHICH_LABELS, likely))
    return [likely[index] for index in chosen]


def _among(raters: Column, names: Sequence[str]) -> list[str]:
    fields = set(map(field_name, names))
    return [rater for rater in raters.values_as_written if field_name(rater) in fields]


def _judges_among(raters: Column, answers: Answers) -> list[str]:
    if answers.judge:
        return _among(raters, answers.judge)
    people = _among(raters, answers.human)
    likely = filter(names_a_judge, raters.values_as_written)
    return [rater for rater in likely if rater not in people]


def _people_among(raters: Column, judges: Sequence[str], answers: Answers) -> list[str]:
    """The raters who are people, unless they all are."""
    everyone = raters.values_as_written
    people = [one for one in everyone if one not in judges and not names_a_judge(one)]
    if len(people) == len(everyone):
        people = []
    return _among(raters, answers.human) or people
