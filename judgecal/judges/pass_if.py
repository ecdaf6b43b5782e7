"""Reads `pass_if`, the key that any kind of judge has if it gives numbers."""

import re

from judgecal.core.calls import Json
from judgecal.core.cuts import FIND_IT, Cut, PassIf, PassSide
from judgecal.core.errors import Mistake, Place
from judgecal.core.labels import Criterion, fold
from judgecal.core.numbers import read_number
from judgecal.core.text import excerpt, suggest
from judgecal.files.located import Map
from judgecal.judges.declaration import JudgeEntry

PASS_IF_KEY: Json = {
    "description": (
        "For a judge that gives numbers: which of them are a pass. Write 'at least"
        " 0.7', 'at most 0.3', or 'find it' to have the cut found from people's labels."
        " To give each criterion its own, list their names below this key."
    ),
    "type": ["string", "object"],
    "additionalProperties": {"type": "string"},
    "minProperties": 1,
    "examples": ["at least 0.7"],
}

# The ways to say each side. N stands for the number.
_WORDINGS = {
    PassSide.AT_LEAST: r"(?:at least|>=|=>|\u2265|minimum|min) ?N"
    r"|N ?(?:\+|(?:or|and) (?:more|above|higher|over|up))",
    PassSide.ABOVE: r"(?:above|over|(?:more|greater|higher) than|>) ?N",
    PassSide.AT_MOST: r"(?:at most|<=|=<|\u2264|maximum|max|up to) ?N"
    r"|N (?:or|and) (?:less|below|lower|under)",
    PassSide.BELOW: r"(?:below|under|(?:less|lower) than|<) ?N",
}
_NUMBER = re.compile(r"[-+]?[.,]?\d(?:[\d.,]|e[-+]?\d)*(?: ?%)?")


def _cut_in(text: str) -> Cut | None:
    number = _NUMBER.search(text)
    if not number:
        return None
    value = read_number(number[0])
    if value is None:
        return None
    wording = _NUMBER.sub("N", text)
    for side, pattern in _WORDINGS.items():
        if re.fullmatch(pattern, wording):
            return Cut(side, value)
    return None


def read_pass_if(text: str, place: Place) -> PassIf:
    """Read `find it`, or a cut such as `at least 0.7`, `>= 0,7` or `below 30%`."""
    folded = fold(text).replace("_", " ")
    if folded == FIND_IT:
        return PassIf(given=None, place=place)
    if cut := _cut_in(folded):
        return PassIf(given=cut, place=place)
    if read_number(folded) is not None:
        raise Mistake.at(
            place,
            f"it is not known which side of {folded} is a pass. Write 'at least"
            f" {folded}' if a high score is good, or 'at most {folded}' if a low one"
            " is.",
        )
    raise Mistake.at(
        place,
        f"'{excerpt(text)}' does not say which scores pass. Write it like 'at least"
        f" 0.7' or 'at most 0.3', or write '{FIND_IT}'.",
    )


def _check_has_two_sides(criterion: Criterion, place: Place) -> None:
    if criterion.scale.pairwise:
        fix = "Leave it out of 'pass_if'."
    elif not criterion.passing:
        fix = "Add 'passing' to it, with the labels that count as a pass."
    elif len(criterion.scale.labels) > 2:
        raise Mistake.at(
            place,
            f"this judge can only pass or fail an item, while another gives labels of"
            f" '{criterion.name}', so they cannot be compared. Give every judge a"
            " 'pass_if', or move this one to a spec of its own.",
        )
    else:
        return
    raise Mistake.at(
        place,
        f"'pass_if' makes a pass or a fail of a score, and '{criterion.name}' has"
        f" neither. {fix} To use 'pass_if' on some criteria only, list their names"
        " below it, as in 'NAME: at least 0.7'.",
    )


def _check_names(by_name: Map, entry: JudgeEntry) -> None:
    if "criteria" not in entry.document:
        return
    names = entry.document["criteria"].lines  # with those that have a mistake
    for name in by_name:
        if name not in names:
            hint = suggest(name, names)
            entry.problems.add(
                by_name.place_of(name),
                f"there is no criterion called '{excerpt(name)}'. {hint}",
            )


def parse_pass_if(entry: JudgeEntry) -> dict[str, PassIf]:
    """The rule for each criterion on which this judge gives numbers, by its name."""
    written = entry.keys.get("pass_if")
    if written is None:
        return {}
    if isinstance(written, Map):
        _check_names(written, entry)

    rules = {}
    for criterion in entry.dataset.criteria:
        if not isinstance(written, Map):
            text = written
            place = entry.keys.place_of("pass_if")
        elif criterion.name in written:
            text = written[criterion.name]
            place = written.place_of(criterion.name)
        else:
            continue
        with entry.problems.collecting(place):
            rules[criterion.name] = read_pass_if(text, place)
            _check_has_two_sides(criterion, place)
    return rules
