"""Checks on what a prompt shows the judge: the item, and never its label."""

import re
from collections.abc import Collection, Sequence

from judgecal.core.conversation import read_turns
from judgecal.core.errors import Place, Problems
from judgecal.core.fields import graded_fields
from judgecal.core.grades import JudgeFacts
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.text import field_name, listing, suggest
from judgecal.dataset.contents import Dataset
from judgecal.judges.prompts.template_errors import BadTemplate
from judgecal.judges.prompts.variables import NOT_FIELDS, variables_in

_BY_A_PERSON = re.compile(r"human|rater|annotator|reviewer|labell?er")
_AN_ANSWER_KEY = re.compile(r"label|gold|truth|expected|majority|consensus|final")
_JINJA = re.compile(r"\{[{%]")
_IN_SINGLE_BRACES = re.compile(r"\{ ?(\w+) ?\}")
_ENOUGH_TO_TELL = 10  # labelled items
_PARTS_NAMED = 3


def _line_of(source: str, place: Place, line: int) -> Place:
    """Where a template's line stands. Text after a | starts below its key."""
    if "\n" in source:
        return Place(place.file, place.line + line)
    return Place(place.file, place.line)


def _repeats_the_labels(name: str, criterion: Criterion, items: Sequence[Item]) -> bool:
    in_field = []
    from_people = []
    for item in items:
        text = item.fields.get(name, "")
        if text.strip() and item.human(criterion):
            in_field.append(criterion.scale.read(text))
            from_people.append(item.blind(criterion))
    if len(in_field) < _ENOUGH_TO_TELL or None in in_field or len(set(in_field)) == 1:
        return False
    return bool(_BY_A_PERSON.search(name)) or in_field == from_people


class PromptChecker:
    """Checks prompts against the spec's items, and notes what is wrong."""

    def __init__(self, dataset: Dataset, problems: Problems) -> None:
        self._dataset = dataset
        self._problems = problems

    def check_field(self, name: str, place: Place, also: Sequence[str] = ()) -> None:
        """A field that the judge is to see must exist, and must not be a label."""
        dataset = self._dataset
        field = field_name(name)
        if field in dataset.layout.hidden:
            problem = (
                f"'{name}' holds a person's label, which the judge must never see."
            )
            self._problems.add(place, f"{problem} {self._how_to_hide(field)}")
        elif dataset.table and field not in dataset.fields:
            hint = suggest(name, [*dataset.fields, *also])
            problem = f"no item or case has a field called '{name}'."
            self._problems.add(place, f"{problem} {hint}")

    def _how_to_hide(self, field: str) -> str:
        parts = []
        for name in self._dataset.fields:
            if name.startswith(f"{field}_"):
                parts.append(f"'{name}'")
        if not parts:
            return "Remove it."
        examples = listing(parts[:_PARTS_NAMED], "or")
        return f"Name only its other parts, such as {examples}."

    def check_template(self, source: str, place: Place) -> bool:
        """Check each field that a template uses. False if it cannot be read at all."""
        try:
            variables = variables_in(source)
        except BadTemplate as error:
            self._problems.add(_line_of(source, place, error.line), f"{error}.")
            return False
        for name, line in variables.items():
            if name not in NOT_FIELDS:
                where = _line_of(source, place, line)
                self.check_field(name, where, also=NOT_FIELDS)
        return True

    def check_shows_the_item(self, prompt: str, system: str, place: Place) -> None:
        """A prompt that names no field asks the same about every item."""
        if _JINJA.search(prompt + system):
            return
        for match in _IN_SINGLE_BRACES.finditer(prompt):
            name = match[1]
            if field_name(name) in self._dataset.fields:
                line = prompt.count("\n", 0, match.start()) + 1
                self._problems.add(
                    _line_of(prompt, place, line),
                    f"a field needs double braces. Write {{{{ {name} }}}}, and likewise"
                    " for any other.",
                )
                return
        self._problems.warn(
            place,
            "every item gets the same prompt. Put the text to grade in it, as in"
            " {{ answer }}.",
        )

    def holds_labels(self, field: str) -> bool:
        """Whether a field that the spec does not name as labels holds them too."""
        dataset = self._dataset
        names = " ".join(dataset.layout.with_sources(field))
        if not _BY_A_PERSON.search(names) and not _AN_ANSWER_KEY.search(names):
            return False
        for criterion in dataset.criteria:
            if _repeats_the_labels(field, criterion, dataset.items):
                return True
        return False

    def check_shows_no_label(
        self, judge: str, fields: Collection[str], place: Place
    ) -> None:
        """A column of labels gives the answer away, even if the spec omits it."""
        for field in fields:
            if self.holds_labels(field):
                written = self._dataset.layout.written.get(field, field)
                self._problems.add(
                    place,
                    f"'{written}' holds people's labels too, and the judge '{judge}'"
                    " would see it. Keep it out of the prompt, or give the column"
                    " another name.",
                )

    def _how_to_grade_a_conversation(self) -> str:
        """A further hint, if the first item has a column that holds one."""
        for item in self._dataset.items[:1]:
            for name, cell in item.fields.items():
                if read_turns(cell):
                    column = self._dataset.layout.written.get(name, name)
                    return (
                        ". To grade the whole conversation, write:"
                        f" columns: {{conversation: {column}}}"
                    )
        return ""

    def check_shows_the_answers(
        self, judge: JudgeFacts, criterion: Criterion, *, needed_by: str, place: Place
    ) -> None:
        """Whatever swaps or edits the answer has to know which field it is."""
        if not self._dataset.table:
            return
        for field in graded_fields(criterion, self._dataset.fields):
            if field not in self._dataset.fields:
                problem = (
                    f"{needed_by} needs a field called '{field}'. Name its column:"
                    f" columns: {{{field}: COLUMN}}"
                )
                if not criterion.scale.pairwise:
                    problem += self._how_to_grade_a_conversation()
                self._problems.add(place, problem)
            elif field not in judge.shown_fields:
                self._problems.add(
                    place,
                    f"{needed_by} needs the prompt of '{judge.name}' to show"
                    f" {{{{ {field} }}}}. Add it there.",
                )
