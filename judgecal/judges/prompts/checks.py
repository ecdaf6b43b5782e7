"""Checks on what a prompt shows the judge."""

import re
from collections.abc import Sequence

from judgecal.core.errors import Place, Problems
from judgecal.core.items import Item
from judgecal.core.judge import ModelJudge
from judgecal.core.labels import Criterion
from judgecal.core.text import field_name, listing, suggest
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map
from judgecal.judges.prompts.templates import BadTemplate, template

_BY_A_PERSON = re.compile(r"human|rater|annotator|reviewer|labell?er")
_AN_ANSWER_KEY = re.compile(r"label|gold|truth|expected|majority|consensus|final")
_ENOUGH_TO_TELL = 10  # labelled items


def check_field(
    name: str,
    place: Place,
    dataset: Dataset,
    problems: Problems,
    also: Sequence[str] = (),
) -> None:
    """A field that the judge is to see must exist, and must not be a label."""
    if field_name(name) in dataset.layout.hidden:
        parts = [
            f"'{part}'"
            for part in dataset.fields
            if part.startswith(f"{field_name(name)}_")
        ]
        advice = (
            f"Name only its other parts, such as {listing(parts[:3], 'or')}."
            if parts
            else "Remove it."
        )
        problems.add(
            place,
            f"'{name}' holds a person's label, which the judge must never see."
            f" {advice}",
        )
    elif dataset.table and field_name(name) not in dataset.fields:
        problems.add(
            place,
            f"no item or case has a field called '{name}'."
            f" {suggest(name, [*dataset.fields, *also])}",
        )


def _repeats_the_labels(name: str, criterion: Criterion, items: Sequence[Item]) -> bool:
    filled = [
        item
        for item in items
        if item.fields.get(name, "").strip() and item.human(criterion)
    ]
    labels = [criterion.scale.read(item.fields[name]) for item in filled]
    if len(filled) < _ENOUGH_TO_TELL or None in labels or len(set(labels)) < 2:
        return False
    return bool(_BY_A_PERSON.search(name)) or labels == [
        item.blind(criterion) for item in filled
    ]


def check_shows_no_label(
    judge: ModelJudge, dataset: Dataset, problems: Problems
) -> None:
    """A column of labels that the spec does not list as one gives the answer away just the same."""
    always_shown = ("expected",) if judge.prompt is None else ()
    for name in dict.fromkeys((*always_shown, *judge.shows)):
        names = " ".join(dataset.layout.with_sources(name))
        if not _BY_A_PERSON.search(names) and not _AN_ANSWER_KEY.search(names):
            continue
        if any(
            _repeats_the_labels(name, criterion, dataset.items)
            for criterion in dataset.criteria
        ):
            problems.add(
                judge.place("prompt" if judge.prompt else "show"),
                f"'{dataset.layout.written.get(name, name)}' holds people's labels"
                f" too, and the judge '{judge.name}' would see it. Keep it out of the"
                " prompt, or give the column another name.",
            )


def _line_of(source: str, place: Place, line: int) -> Place:
    """Text after a | starts on the line below its key."""
    return Place(place.file, place.line + (line if "\n" in source else 0))


def check_template(
    source: str, place: Place, dataset: Dataset, problems: Problems
) -> None:

    try:
        for name, line in template(source).variables.items():
            if name not in ("rubric", "examples"):
                check_field(
                    name,
                    _line_of(source, place, line),
                    dataset,
                    problems,
                    ("rubric", "examples"),
                )
    except BadTemplate as error:
        problems.add(_line_of(source, place, error.line), f"{error}.")


def check_shows_the_item(entry: Map, dataset: Dataset, problems: Problems) -> None:
    """A prompt that names no field asks the same about every item."""
    prompt, place = entry["prompt"], entry.at("prompt")
    if re.search(r"\{[{%]", prompt + entry.get("system", "")):
        return
    for found in re.finditer(r"\{ ?(\w+) ?\}", prompt):
        if field_name(found[1]) in dataset.fields:
            problems.add(
                _line_of(prompt, place, prompt.count("\n", 0, found.start()) + 1),
                f"a field needs double braces. Write {{{{ {found[1]} }}}}, and"
                " likewise for any other.",
            )
            return
    problems.warn(
        place,
        "every item gets the same prompt. Put the text to grade in it, as in {{ answer"
        " }}.",
    )


def check_answers(
    judge: ModelJudge,
    criterion: Criterion,
    user: str,
    place: Place,
    dataset: Dataset,
    problems: Problems,
) -> None:
    """Whatever swaps or edits the answer has to know which field it is."""
    try:
        seen = {
            field_name(name)
            for text in (judge.prompt, judge.system)
            for name in template(text or "").variables
        }
    except BadTemplate:
        return
    for field in criterion.answer_fields if dataset.table else ():
        if field not in dataset.fields:
            problems.add(
                place,
                f"{user} needs a field called '{field}'. Name its column: columns:"
                f" {{{field}: COLUMN}}",
            )
        elif judge.prompt is not None and field not in seen:
            problems.add(
                place,
                f"{user} needs the prompt of '{judge.name}' to show {{{{ {field} }}}}."
                " Add it there.",
            )
