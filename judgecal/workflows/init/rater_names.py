"""Finds the names by which a spec refers to each person's and each judge's columns.

With several criteria, a spec names `judge` and means `judge.tone`, `judge.facts` and so
on. Columns that are not called so get new names.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from judgecal.core.text import field_name
from judgecal.dataset.panels import HUMAN
from judgecal.workflows.init import words
from judgecal.workflows.init.column import Column, words_of
from judgecal.workflows.init.guess import Guess
from judgecal.workflows.init.questions import settled

_LAST_NUMBER = re.compile(r"_?\d+(?=\D*$)")

_ByCriterion = dict[str, Column]  # one rater's columns


class NamedJudge(NamedTuple):
    """An entry under `judges`."""

    verdicts: list[str]  # one for each trial
    reasons: list[str]
    scored: list[str]  # the criteria on which it gives scores


class RaterNames:
    """What a spec has under `humans` and `judges`, and needs under `columns`."""

    def __init__(self, guess: Guess) -> None:
        self.renames: dict[str, list[str]] = {}
        self._guess = guess
        self._criteria = guess.criteria
        self.humans = self._name_people()
        self.judges = self._name_judges()

    def _name(self, columns: _ByCriterion, *, new_name: str) -> str:
        """The name that leads to these columns. Failing one, they get the new name."""
        if len(self._criteria) == 1:
            return _first(columns).heading
        stems = {_stem(column, criterion) for criterion, column in columns.items()}
        stem = stems.pop()
        if not stems and re.fullmatch(r"\w+", stem):
            return stem
        self._rename(columns, new_name)
        return new_name

    def _rename(self, columns: _ByCriterion, new_name: str) -> None:
        for criterion, column in columns.items():
            name = f"{new_name}.{criterion}"
            if len(self._criteria) == 1 and not column.metric:
                name = new_name
            if field_name(name) != column.name or self._guess.files.is_plain:
                self.renames[name] = [column.heading]

    def _name_people(self) -> list[str]:
        labels = {}
        for criterion in self._criteria:
            labels[criterion.name] = settled(criterion.people)
            if criterion.agreement:
                column, key = criterion.agreement
                self._rename({criterion.name: column}, key)
        people = _by_rater(labels)
        if len(people) == 1 and not any(map(_is_spread, people[0].values())):
            self._rename(people[0], HUMAN)
            listed: list[str] = []
            for long_file in self._guess.files.long_files:
                listed += long_file.shape.people
            return listed
        names = []
        for number, columns in enumerate(people, start=1):
            names.append(self._name(columns, new_name=f"person {number}"))
        return names

    def _name_judges(self) -> dict[str, NamedJudge]:
        verdicts = {}
        for criterion in self._criteria:
            verdicts[criterion.name] = settled(criterion.verdicts)
        trials_by_judge: dict[object, list[_ByCriterion]] = {}
        for columns in _by_rater(verdicts):
            if len(columns) == len(self._criteria):
                key = _without_trial_number(_first(columns))
                trials_by_judge.setdefault(key, []).append(columns)

        judges: dict[str, NamedJudge] = {}
        for trials in sorted(trials_by_judge.values(), key=_claim_to_be_candidate):
            new_name = "judge"
            if judges:
                new_name = f"judge {len(judges) + 1}"
            judge = self._name_judge(trials, new_name=new_name)
            name = field_name(judge.verdicts[0])
            plural = _LAST_NUMBER.sub("s", name, count=1)  # gpt_run_1 makes gpt_runs
            if len(trials_by_judge) == 1:
                name = "current"
            elif len(trials) > 1 and plural not in judges:
                name = plural
            judges[name] = judge
        return judges

    def _name_judge(
        self, trials: Sequence[_ByCriterion], *, new_name: str
    ) -> NamedJudge:
        verdicts = []
        reasons = []
        for trial, columns in enumerate(trials, start=1):
            name = new_name
            if len(trials) > 1:
                name = f"{new_name} run {trial}"
            verdicts.append(self._name(columns, new_name=name))
            reasons.append(self._name_reasons(columns, new_name=f"{name} reason"))
        scored = []
        for criterion, column in trials[0].items():
            if self._guess.is_scored(criterion, column):
                scored.append(criterion)
        if not all(reasons):
            reasons = []
        return NamedJudge(verdicts=verdicts, reasons=reasons, scored=scored)

    def _name_reasons(self, verdicts: _ByCriterion, *, new_name: str) -> str:
        """The name of the reasons for these verdicts, if each has some."""
        reasons = {}
        for criterion in self._criteria:
            reason = criterion.reasons.get(verdicts[criterion.name])
            if reason is None:
                return ""
            reasons[criterion.name] = reason
        if len(set(reasons.values())) == 1:
            return _first(reasons).heading
        return self._name(reasons, new_name=new_name)


def _first(columns: _ByCriterion) -> Column:
    return next(iter(columns.values()))


def _stem(column: Column, criterion: str) -> str:
    """The `judge` of `judge_tone`. Nothing if it does not end in the criterion."""
    ending = field_name(f".{criterion}")
    if not ending or not column.name.endswith(ending):
        return ""
    return column.name.removesuffix(ending)


def _is_spread(column: Column) -> bool:
    """Whether it comes of one column of a long file, which the spec has to name."""
    return bool(column.metric) and not column.people


def _by_rater(columns: Mapping[str, Sequence[Column]]) -> list[_ByCriterion]:
    """Sort each criterion's columns by rater, going by the rest of their names."""
    if max(map(len, columns.values())) == 1:
        return [{criterion: own[0] for criterion, own in columns.items() if own}]
    raters: dict[object, _ByCriterion] = {}
    for criterion, own in columns.items():
        general = words.LABEL | words.OVERALL | set(words_of(criterion))
        for column in own:
            rater: object = column
            if len(columns) > 1:
                rater = tuple(word for word in column.words if word not in general)
            raters.setdefault(rater, {})[criterion] = column
    return list(raters.values())


def _without_trial_number(column: Column) -> tuple[str, ...]:
    """The words of its name, less the 2 of `judge_run_2`."""
    kept = []
    previous = ""
    for word in column.words:
        if not (word.isdigit() and previous in words.TRIAL):
            kept.append(word)
        previous = word
    return tuple(kept)


def _claim_to_be_candidate(trials: Sequence[_ByCriterion]) -> tuple[bool, bool]:
    """A sort key. The word "judge" counts most, and then a name with no subject."""
    first = _first(trials[0])
    return "judge" in first.words, not first.subject
