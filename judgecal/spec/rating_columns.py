"""Finds the columns that hold people's labels and judges' verdicts."""

from collections.abc import Iterable, Sequence

from judgecal.core.errors import Problems
from judgecal.core.fields import GRADED_FIELDS
from judgecal.core.labels import Criterion
from judgecal.core.text import field_name
from judgecal.dataset.drafts import column_for
from judgecal.dataset.sources import Source, no_such_column
from judgecal.files.located import Map
from judgecal.files.rows import Table
from judgecal.judges.column_judge import COLUMN_KEYS

_DEFAULT_PERSON = "human"


class RatingColumns:
    """The columns in which a spec expects ratings."""

    def __init__(self, document: Map, criteria: Sequence[Criterion]) -> None:
        self._document = document
        self._criteria = criteria
        self._people = document.get("humans", [_DEFAULT_PERSON])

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
        fields = self._for_each_criterion([*self._people, _DEFAULT_PERSON])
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

    def by_person(self, table: Table, problems: Problems) -> dict[str, dict[str, str]]:
        """By criterion and then by person, the column that holds the labels."""
        place = self._document.place_of("humans")
        alone = len(self._criteria) == 1
        columns: dict[str, dict[str, str]] = {}
        for criterion in self._criteria:
            columns[criterion.name] = {}

        listed = set()
        for person in self._people:
            if person in listed:
                problems.add(place, f"'{person}' is listed twice. Remove one.")
                continue
            listed.add(person)
            has_a_column = False
            for criterion in self._criteria:
                if column := column_for(person, criterion, alone=alone, table=table):
                    columns[criterion.name][person] = column
                    has_a_column = True
            if not has_a_column and "humans" in self._document:
                expected = person if alone else f"{person}.{self._criteria[0].name}"
                problems.add(place, no_such_column(expected, table))
        return columns
