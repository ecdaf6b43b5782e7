"""Checks on what a prompt shows the judge."""

import re
from collections.abc import Sequence

from judgecal.errors import Place, Problems
from judgecal.model import Criterion, ModelJudge
from judgecal.spec.located import Map
from judgecal.spec.material import Material
from judgecal.spec.templates import BadTemplate, template
from judgecal.text import field_name, suggest


def check_field(
    name: str, place: Place, material: Material, problems: Problems, also: Sequence[str] = ()
) -> None:
    """A field that the judge is to see must exist, and must not be a label."""
    if field_name(name) in material.layout.hidden:
        problems.add(place, f"'{name}' holds a person's label, which the judge must never see. Remove it.")
    elif material.table and field_name(name) not in material.fields:
        problems.add(
            place, f"no item or case has a field called '{name}'. {suggest(name, [*material.fields, *also])}"
        )


def _line_of(source: str, place: Place, line: int) -> Place:
    """Text after a | starts on the line below its key."""
    return Place(place.file, place.line + (line if "\n" in source else 0))


def check_template(source: str, place: Place, material: Material, problems: Problems) -> None:

    try:
        for name, line in template(source).variables.items():
            if name not in ("rubric", "examples"):
                check_field(name, _line_of(source, place, line), material, problems, ("rubric", "examples"))
    except BadTemplate as error:
        problems.add(_line_of(source, place, error.line), f"{error}.")


def check_shows_the_item(entry: Map, material: Material, problems: Problems) -> None:
    """A prompt that names no field asks the same about every item."""
    prompt, place = entry["prompt"], entry.at("prompt")
    if re.search(r"\{[{%]", prompt + entry.get("system", "")):
        return
    for found in re.finditer(r"\{ ?(\w+) ?\}", prompt):
        if field_name(found[1]) in material.fields:
            problems.add(
                _line_of(prompt, place, prompt.count("\n", 0, found.start()) + 1),
                f"a field needs double braces. Write {{{{ {found[1]} }}}}, and likewise for any other.",
            )
            return
    problems.warn(place, "every item gets the same prompt. Put the text to grade in it, as in {{ answer }}.")


def check_answers(
    judge: ModelJudge, criterion: Criterion, user: str, place: Place, material: Material, problems: Problems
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
    for field in criterion.answer_fields if material.table else ():
        if field not in material.fields:
            problems.add(
                place, f"{user} needs a field called '{field}'. Name its column: columns: {{{field}: COLUMN}}"
            )
        elif judge.prompt is not None and field not in seen:
            problems.add(
                place, f"{user} needs the prompt of '{judge.name}' to show {{{{ {field} }}}}. Add it there."
            )
