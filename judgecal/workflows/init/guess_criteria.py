"""Sorts the columns of ratings into criteria, each with its people and its judges."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from judgecal.core.text import field_name
from judgecal.dataset.derived_columns import key_name
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, ColumnRole
from judgecal.workflows.init.column_lists import (
    filled,
    mentioning,
    quoted,
    with_role,
    without,
)
from judgecal.workflows.init.guess_agreement import (
    Agreement,
    given_agreement,
    guess_agreement,
)
from judgecal.workflows.init.guess_fields import guess_pair
from judgecal.workflows.init.guess_files import Files
from judgecal.workflows.init.guess_judges import (
    guess_verdicts,
    may_hold_verdicts,
    reason_for,
    without_whole_replies,
)
from judgecal.workflows.init.guess_people import guess_people, judged_subject
from judgecal.workflows.init.guess_scale import guess_scale
from judgecal.workflows.init.questions import (
    NONE,
    Answers,
    Ask,
    Each,
    OpenQuestion,
    choose_columns,
    insist,
    named_by,
    settled,
)

_Subject = frozenset[str]
_Groups = dict[_Subject, list[Column]]  # people's columns, by what they are about

_ONLY_CRITERION = "quality"
_WHICH_LABELS_MATCH = OpenQuestion(
    "Which of people's labels are on the question that the judge answers?",
    option="--human",
)


class CriterionGuess(NamedTuple):
    """One criterion's columns. An `OpenQuestion` stands for what is not settled."""

    name: str
    people: Sequence[Column] | OpenQuestion
    verdicts: Sequence[Column] | OpenQuestion  # none if a model has to give them
    reasons: Mapping[Column, Column] = {}  # by column of verdicts
    agreement: Agreement | None = None  # if people said yes or no to the verdicts

    @property
    def may_have_labels(self) -> bool:
        """Whether people's columns have something in them, or are not settled."""
        return isinstance(self.people, OpenQuestion) or bool(filled(self.people))

    @property
    def labels(self) -> list[Column]:
        """The columns that show what its labels are."""
        people = filled(settled(self.people))
        if self.agreement or not people:
            return list(settled(self.verdicts))
        return people

    @property
    def columns(self) -> list[Column]:
        columns = [*settled(self.people), *settled(self.verdicts)]
        columns += self.reasons.values()
        if self.agreement:
            columns.append(self.agreement.column)
        return columns


def guess_criteria(files: Files, answers: Answers, ask: Ask) -> list[CriterionGuess]:
    given_judges = _given_judges(files, answers)
    people = _people(files, answers, ask, given_judges=given_judges)
    others = without(files.columns, settled(people))
    candidates = list(filter(may_hold_verdicts, others))
    judges = without_whole_replies(with_role(candidates, ColumnRole.JUDGE))
    if answers.judge:
        judges = given_judges

    groups = _group(settled(people), judges, answers, ask)
    if not people:
        groups = {judge.subject: [] for judge in judges if judge.metric}
    criteria = _matched(groups, judges, in_order=bool(given_judges))
    if len(criteria) == 1:
        criteria = [_named(criteria[0]._replace(name=_ONLY_CRITERION))]
    if criteria:
        for index, criterion in enumerate(criteria):
            criteria[index] = _with_agreement(criterion, [], answers, ask)
    else:
        criterion = _only_criterion(people, judges, groups, ask)
        criterion = _with_agreement(criterion, others, answers, ask)
        verdicts: Sequence[Column] | OpenQuestion = given_judges
        if not answers.judge:
            verdicts = _verdicts_on(criterion, candidates, files, ask)
        criteria = [_named(criterion._replace(verdicts=verdicts))]
    return [_with_reasons(criterion, others) for criterion in criteria]


def _with_agreement(
    criterion: CriterionGuess, others: Sequence[Column], answers: Answers, ask: Ask
) -> CriterionGuess:
    people = settled(criterion.people)
    agreement = guess_agreement(people, others, answers, ask)
    if agreement is None:
        return criterion
    return criterion._replace(
        people=without(people, [agreement.column]), agreement=agreement
    )


def _unspent(names: Sequence[str], files: Files) -> list[str]:
    """An option's names, less those that have served to read a long file."""
    spent: set[str] = set()
    for long_file in files.long_files:
        spent.update(map(field_name, long_file.shape.people))
        spent.update(field_name(key_name(old)) for old in long_file.columns.values())
    return [name for name in names if field_name(name) not in spent]


def _given_judges(files: Files, answers: Answers) -> list[Column]:
    columns = [column for column in files.columns if not column.people]
    return named_by("--judge", _unspent(answers.judge, files), columns)


def _given_people(files: Files, answers: Answers) -> list[Column]:
    columns = files.columns
    if files.is_export:  # its other columns with a metric are the judge's
        columns = [column for column in columns if column.people or not column.metric]
    given = named_by("--human", _unspent(answers.human, files), columns)
    given += named_by("--agrees", answers.agrees, files.columns)
    given += named_by("--disagrees", answers.disagrees, files.columns)
    return list(dict.fromkeys(given))


def _people(
    files: Files, answers: Answers, ask: Ask, *, given_judges: Sequence[Column]
) -> list[Column] | OpenQuestion:
    given = _given_people(files, answers)
    if given or NONE in map(field_name, answers.human):
        return given
    panels = [column for column in files.columns if column.people]
    if files.is_export:
        panels.sort(key=lambda panel: panel.counts.total(), reverse=True)
    if panels or (files.is_export and len(files.options) == 1):
        return panels
    return guess_people(without(files.columns, given_judges), ask)


def _by_own_subject(columns: Sequence[Column]) -> _Groups:
    return _by(lambda column: column.subject, columns)


def _by(subject_of: Callable[[Column], _Subject], columns: Sequence[Column]) -> _Groups:
    groups: _Groups = {}
    for column in columns:
        groups.setdefault(subject_of(column), []).append(column)
    return groups


def _group(
    people: Sequence[Column], judges: Sequence[Column], answers: Answers, ask: Ask
) -> _Groups:
    each = answers.each
    if given_agreement(people, answers) and len(people) == 2:  # with corrections
        each = Each.PERSON
    if any(column.metric for column in people):
        return _by_own_subject(people)
    if each is None:
        by_judged = _by(lambda column: judged_subject(column, judges), people)
        by_own = _by_own_subject(people)
        if any(by_judged):
            return by_judged
        # As in rater_1 and rater_2, or rater_1_tone, rater_2_tone, rater_1_facts...
        if len(by_own) <= 1 or min(map(len, by_own.values())) > 1:
            return by_own
        each = _what_each_is(people, answers, ask)
    if each is Each.PERSON:
        return {frozenset(): list(people)}
    return _by(lambda column: column.subject or frozenset(column.words), people)


def _what_each_is(people: Sequence[Column], answers: Answers, ask: Ask) -> Each:
    """People, if given beside one judge and not named like criteria. Else it asks."""
    like_criteria = mentioning(people, words.MERIT | words.TROUBLE | {"human", "qa"})
    if len(answers.judge) == 1 and NONE not in answers.judge and not like_criteria:
        return Each.PERSON
    question = OpenQuestion(
        f"What is each of {quoted(people)}?",
        choices=list(Each),
        samples=["all on the same question", "each on a question of its own"],
        option="--each",
    )
    return insist(ask, question, among=list(Each))[0]


def _matched(
    groups: _Groups, judges: Sequence[Column], *, in_order: bool
) -> list[CriterionGuess]:
    """The criteria whose verdicts can be told by their names, or by their order."""
    if not any(groups):
        return []
    by_subject = _by(lambda judge: _closest(judge.subject, groups), judges)
    criteria = []
    for subject, people in groups.items():
        verdicts = by_subject.get(subject, [])
        name = _name(subject, verdicts + people)
        criteria.append(CriterionGuess(name, people, verdicts))
    if judged := [criterion for criterion in criteria if criterion.verdicts]:
        return judged
    if len(criteria) == 1:
        return []
    if not judges:
        return criteria
    if in_order and len(judges) == len(criteria):
        pairs = zip(criteria, judges, strict=True)
        return [criterion._replace(verdicts=[judge]) for criterion, judge in pairs]
    return []


def _closest(judged: _Subject, groups: _Groups) -> _Subject:
    """The subject of people's that a judge's column is on, or else its own."""
    if judged in groups or not judged:
        return judged
    related = []
    for subject in groups:
        if subject and (subject <= judged or judged <= subject):
            related.append(subject)
    return max(related, key=len, default=judged)


def _name(subject: _Subject, columns: Sequence[Column]) -> str:
    for column in columns:
        if column.metric or (subject and column.subject == subject):
            return column.name_of_subject
    return " ".join(sorted(subject)) or "overall"


def _only_criterion(
    people: Sequence[Column] | OpenQuestion,
    judges: Sequence[Column],
    groups: _Groups,
    ask: Ask,
) -> CriterionGuess:
    """One criterion. If people labelled several, it is the one that fits the judge."""
    columns = settled(people)
    if len(groups) > 1 and columns:
        fitting = [column for column in columns if column.shares_values_with(judges)]
        if len(_by_own_subject(fitting)) == 1:
            people = fitting
        else:
            people = choose_columns(ask, _WHICH_LABELS_MATCH, columns)
    return CriterionGuess(_ONLY_CRITERION, people, verdicts=[])


def _verdicts_on(
    criterion: CriterionGuess, candidates: Sequence[Column], files: Files, ask: Ask
) -> Sequence[Column] | OpenQuestion:
    has_pairs = bool(guess_pair(files.columns))
    scale = guess_scale(criterion.labels, has_pairs=has_pairs)
    return guess_verdicts(
        candidates,
        people=criterion.labels,
        scale=scale,
        is_export=files.is_export,
        ask=ask,
    )


def _named(criterion: CriterionGuess) -> CriterionGuess:
    """The criterion under the name that the files have for it, if they have one."""
    for column in (*settled(criterion.verdicts), *settled(criterion.people)):
        if column.metric:
            return criterion._replace(name=column.metric)
    return criterion


def _with_reasons(
    criterion: CriterionGuess, columns: Sequence[Column]
) -> CriterionGuess:
    verdicts = settled(criterion.verdicts)
    others = without(columns, verdicts)
    reasons = {}
    for column in verdicts:
        if reason := reason_for(column, others, is_alone=len(verdicts) == 1):
            reasons[column] = reason
    return criterion._replace(reasons=reasons)
