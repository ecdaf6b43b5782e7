"""Works out what the columns say in a file with one row a rating."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.errors import Mistake
from judgecal.core.layout import FileShape
from judgecal.core.text import count, field_name, listing
from judgecal.dataset.derived_columns import add_paths, list_in, with_a_row_for_each
from judgecal.dataset.long_rows import CRITERION, RATER
from judgecal.dataset.panels import HUMAN, RatedTable
from judgecal.dataset.rater_words import names_a_judge
from judgecal.files.rows import Table
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, ColumnKind, ColumnRole, words_of
from judgecal.workflows.init.column_lists import (
    called,
    columns_of,
    headings,
    mentioning,
    with_role,
    without,
)
from judgecal.workflows.init.guess_agreement import may_be_agreement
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
_WHICH_JUDGES = OpenQuestion(
    "Which of these raters are judges, and not people?",
    option="--judge",
    allows_several=True,
    none_means="they are all people",
)


class LongFile(NamedTuple):
    """A file with one row a rating."""

    columns: dict[str, list[str]]  # what the file's own `columns` have to say
    shape: FileShape  # `people` is set only if some of its raters are not

    def describe(self, *, items: int) -> str:
        parts = self.columns.get(RATER, []) + self.columns.get(CRITERION, [])
        each = listing(f"'{heading}'" for heading in parts)
        return f"Those are {count(items, 'item')}, with a row for each {each}."


def guess_long(
    rated: RatedTable, columns: Sequence[Column], answers: Answers, ask: Ask
) -> LongFile | None:
    """How to read the file, or None if each of its rows is an item."""
    paths = [heading for heading in rated.table.columns.values() if list_in(heading)]
    inside = _paths_into_ratings(columns, paths, answers)
    rows = rated.table.rows
    if inside:
        long_table = _with_a_row_for_each_rating(rated, inside)
        rows = long_table.table.rows
        columns = columns_of(long_table)
    finder = GroupingFinder(rows, columns, answers)
    grouping = finder.find(ask)
    if grouping is None:
        return None
    _remove(inside, rated.table)  # they give lists there

    renames = _names_for(grouping, finder.texts)
    rest = without(columns, [*grouping.key, *grouping.by.values()])
    ratings = called(rest, [*answers.human, *answers.judge])
    ratings += filter(_may_hold_ratings, without(rest, ratings))
    shape = FileShape(
        paths=tuple(paths),
        verdicts=tuple(headings(ratings)),
        reasons=tuple(headings(mentioning(rest, words.REASON))),
    )
    if RATER not in grouping.by:
        _refuse_labels_outside(inside, ratings, criteria=grouping.by[CRITERION])
        return LongFile(renames, shape)

    labels = called(ratings, answers.human) or _label_columns(ratings, ask)
    renames.update(_names_for_labels(labels))
    raters = grouping.by[RATER]
    judges = _judges_among(raters, rest, answers, ask)
    verdicts = headings(with_role(without(ratings, labels), ColumnRole.JUDGE))
    people = _people_among(raters, judges, answers)
    shape = replace(shape, people=tuple(people), verdicts=(*verdicts, *judges))
    return LongFile(renames, shape)


def _paths_into_ratings(
    columns: Sequence[Column], paths: Sequence[str], answers: Answers
) -> list[str]:
    """The paths into an item's list of ratings, if it has one."""
    inner = called(columns, paths)
    telling = called(inner, filter(None, [answers.rater, answers.criterion]))
    telling += mentioning(inner, words.RATER | words.CRITERION | {"user", "name"})
    if not telling:
        return []
    return [path for path in paths if list_in(path) == list_in(telling[0].heading)]


def _with_a_row_for_each_rating(rated: RatedTable, inside: Sequence[str]) -> RatedTable:
    start = list_in(inside[0])
    table = with_a_row_for_each(rated.table, start)
    table = table._replace(columns=dict(table.columns))
    _remove(inside, table)
    add_paths(table, inside, list_start=start)
    return rated._replace(table=table)


def _remove(paths: Sequence[str], table: Table) -> None:
    for name in map(field_name, paths):
        table.columns.pop(name, None)
        for row in table.rows:
            row.cells.pop(name, None)


def _refuse_labels_outside(
    inside: Sequence[str], ratings: Sequence[Column], *, criteria: Column
) -> None:
    """Stop at one label beside a list of verdicts, as it may be about any of them."""
    labels = with_role(without(ratings, called(ratings, inside)), ColumnRole.HUMAN)
    if inside and labels:
        start, _, key = criteria.heading.partition("[].")
        raise Mistake(
            f"Each item has one label, under '{labels[0].heading}', but a list of"
            " verdicts on several criteria, which init cannot draft. In a spec of your"
            " own, pick one with a path, as in:"
            f" verdicts: \"{start}[?{key}=='NAME'].VALUE | [0]\""
        )


def _names_for_labels(labels: Sequence[Column]) -> dict[str, list[str]]:
    if column := next(filter(may_be_agreement, labels), None):
        raise Mistake(
            f"'{column.heading}' seems to say whether each reviewer agrees with the"
            " judge. That is read only with one row an item. Add a column with each"
            " reviewer's own label, and name it with --human."
        )
    if len(labels) == 1 and not labels[0].subject:
        return {HUMAN: headings(labels)}
    return {f"{HUMAN}.{column.name_of_subject}": [column.heading] for column in labels}


def _names_for(grouping: Grouping, texts: dict[str, Column]) -> dict[str, list[str]]:
    renames = {}
    if grouping.key:
        renames["id"] = headings(grouping.key)
    for name, column in texts.items():
        if name != column.name and column not in grouping.by.values():
            renames[name] = [column.heading]
    for name, column in grouping.by.items():
        renames[name] = [column.heading]
    return renames


def _may_hold_ratings(column: Column) -> bool:
    if may_be_agreement(column) and column.role is not ColumnRole.JUDGE:
        return True
    if column.is_bookkeeping or column.mentions(words.REASON) or _says_if_human(column):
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
    return insist(ask, about_columns(_WHICH_LABELS, likely), among=likely)


def _among(raters: Column, names: Sequence[str]) -> list[str]:
    fields = set(map(field_name, names))
    return [rater for rater in raters.values_as_written if field_name(rater) in fields]


def _all_say(names: Sequence[str], any_of: Set[str]) -> bool:
    return not any(any_of.isdisjoint(words_of(name)) for name in names)


def _says_if_human(column: Column) -> bool:
    """Whether it is like `rater_type`, which holds human or llm."""
    return column.could_be_labels and HUMAN in column.values and len(column.values) > 1


def _judges_among(
    raters: Column, others: Sequence[Column], answers: Answers, ask: Ask
) -> list[str]:
    if answers.judge:
        return _among(raters, answers.judge)
    people = _among(raters, answers.human)
    names = [name for name in raters.values_as_written if name not in people]
    likely = list(filter(names_a_judge, names))
    rest = [name for name in names if name not in likely]
    is_clear = _all_say(likely, {"judge", "llm"}) or _all_say(rest, words.HUMAN)
    if is_clear and (likely or not any(map(_says_if_human, others))):
        return likely
    return insist(ask, _WHICH_JUDGES._replace(choices=names), among=names)


def _people_among(raters: Column, judges: Sequence[str], answers: Answers) -> list[str]:
    """The raters who are people, unless there is no doubt that they all are."""
    everyone = raters.values_as_written
    if given := _among(raters, answers.human):
        return given
    if not judges and not any(map(names_a_judge, everyone)):
        return []
    return [name for name in everyone if name not in judges]
