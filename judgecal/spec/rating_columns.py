"""Finds the columns that hold people's labels and judges' verdicts."""

import re
from collections.abc import Iterable, Sequence
from string import digits

from judgecal.core.errors import Problems
from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.labels import Criterion
from judgecal.core.text import excerpt, field_name, listing, suggest
from judgecal.dataset.crowds import without_a_crowd
from judgecal.dataset.drafts import column_for
from judgecal.dataset.missing_columns import no_such_column
from judgecal.dataset.panels import HUMAN
from judgecal.dataset.sources import Source
from judgecal.files.located import Map
from judgecal.files.rows import Table
from judgecal.judges.column_judge import COLUMN_KEYS
from judgecal.spec.agreement import agreement_columns

_UP_TO_A_NUMBER = re.compile(r"\D+\d+")


class RatingColumns:
    """The columns in which a spec expects ratings."""

    def __init__(self, document: Map, criteria: Sequence[Criterion]) -> None:
        self._document = document
        self._criteria = criteria
        self._people = document.get("humans", [HUMAN])

    def _for_each_criterion(self, names: Iterable[str]) -> set[str]:
        """Each name as a field, both plain and as `name.criterion`."""
        fields = set()
        for name in names:
            fields.add(field_name(name))
            for criterion in self._criteria:
                fields.add(field_name(f"{name}.{criterion.name}"))
        return fields

    def named_labels(self) -> set[str]:
        """The fields in which the spec's people may have labels."""
        return self._for_each_criterion(self._people)

    def named_verdicts(self) -> set[str]:
        """The fields in which the spec's judges may have verdicts or reasons."""
        names = []
        for judge in self._document.get("judges", {}).values():
            for key in COLUMN_KEYS:
                names.extend(judge.get(key, ()))
        return self._for_each_criterion(names)

    def all_labels(self, source: Source) -> frozenset[str]:
        """Every name of a field that is a label. `human` is one even if unlisted."""
        fields = self._for_each_criterion([*self._people, HUMAN])
        fields.update(source.panels, source.rated.peoples_columns)
        agreement = agreement_columns(self._document, source.table, self._criteria)
        fields.update(agreement.values())
        return source.with_other_names(fields)

    def hidden(self, source: Source, problems: Problems) -> frozenset[str]:
        """The fields that are a person's label, or have one inside."""
        labels = self.all_labels(source)
        wholes = [field.whole for field in source.nested if field.part in labels]
        containers = source.with_other_names(wholes) - labels
        key = "columns" if "columns" in self._document else "items"
        for name in sorted(containers & {"expected", *GRADED_FIELDS}):
            problems.add(
                self._document.place_of(key),
                f"'{name}' has a person's label inside it, which the judge must never"
                " see. Under 'columns', name just the part that it needs, as in:"
                f" {name}: COLUMN.PART",
            )
        return labels | containers

    def by_person(
        self, source: Source, problems: Problems
    ) -> dict[str, dict[str, str]]:
        """By criterion and then by person, the column that holds the labels."""
        place = self._document.place_of("humans")
        columns: dict[str, dict[str, str]] = {}
        for criterion in self._criteria:
            columns[criterion.name] = {}

        listed = set()
        absent = []
        for person in self._people:
            if person in listed:
                problems.add(place, f"'{person}' is listed twice. Remove one.")
                continue
            listed.add(person)
            has_a_column = False
            for criterion in self._criteria:
                if found := self._columns_of(person, criterion, source):
                    columns[criterion.name].update(found)
                    has_a_column = True
            if not has_a_column and "humans" in self._document:
                absent.append(person)
        self._check_people(absent, source, problems)
        for name, found in columns.items():
            columns[name] = dict(
                without_a_crowd(source.rated, found, criterion=name, problems=problems)
            )
        return columns

    def _columns_of(
        self, person: str, criterion: Criterion, source: Source
    ) -> dict[str, str]:
        """One person's column, or those of the panel that has this name."""
        alone = len(self._criteria) == 1
        if "humans" in self._document:
            labels = column_for(HUMAN, criterion, alone=alone, table=source.table)
            for rater, column in source.panels.get(labels or "", {}).items():
                if field_name(rater) == field_name(person):
                    return {person: column}
        found = column_for(person, criterion, alone=alone, table=source.table)
        if found is None:
            return {}
        if found not in source.panels:
            return {person: found}
        if len(self._people) == 1:
            return source.panels[found]
        panel = source.panels[found]
        return {f"{person} ({rater})": column for rater, column in panel.items()}

    def _check_people(
        self, absent: Sequence[str], source: Source, problems: Problems
    ) -> None:
        """Report those who are listed but have no column, and the reverse."""
        place = self._document.place_of("humans")
        # One of the raters in a file's rows may well have had a week off.
        may_be_away = bool(source.panels) and len(absent) < len(self._people)
        for person in absent:
            problem = self._no_such_person(person, source)
            if may_be_away:
                problems.warn(place, problem)
            else:
                problems.add(place, problem)
        if unlisted := _numbered_alike(self._people, source.table):
            names = listing(f"'{excerpt(heading)}'" for heading in unlisted)
            problems.warn(
                place, f"'humans' lacks {names}, so those labels are left out."
            )

    def _no_such_person(self, person: str, source: Source) -> str:
        if raters := source.rated.people:
            hint = suggest(person, raters)
            return f"no label for this spec's criteria is by '{person}'. {hint}"
        if len(self._criteria) > 1:
            person = f"{person}.{self._criteria[0].name}"
        return no_such_column(person, source.table)


def _numbered_alike(people: Sequence[str], table: Table) -> list[str]:
    """The other columns like `rater_3`, if several such as `rater_1` are listed."""
    listed = set()
    for person in people:
        if start := _UP_TO_A_NUMBER.match(field_name(person)):
            listed.add(start[0])
    stems = {name.rstrip(digits) for name in listed}
    if len(listed) < 2 or len(stems) > 1:
        return []
    alike = []
    for name, heading in table.columns.items():
        if name not in listed and name[-1:].isdigit() and name.rstrip(digits) in stems:
            alike.append(heading)
    return alike
