"""Scales and criteria."""

import re
from collections.abc import Sequence

from judgecal.core import limits
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.labels import (
    PAIRWISE,
    PASS_FAIL,
    Criterion,
    Scale,
    ScaleKind,
    fold,
    off_scale,
)
from judgecal.core.text import excerpt
from judgecal.files.located import Map

NEITHER = "neither"  # under `passing`: of two labels, none is better than the other
_RANGE = re.compile(r"(-?\d{1,6}) ?(?:-|\u2013|to|\.\.) ?\+?(-?\d{1,6})")


def parse_scale(written: str | Sequence[str], place: Place) -> Scale:
    if isinstance(written, str):
        text = fold(written)
        if re.fullmatch(r"pass ?(/|-|or) ?fail", text):
            return PASS_FAIL
        if text == "pairwise":
            return PAIRWISE
        ends = _RANGE.fullmatch(text)
        if not ends or int(ends[1]) >= int(ends[2]):
            raise Mistake(
                f"{place}: '{excerpt(written)}' is not a scale. Write pass/fail, a"
                " range from low to high such as 1-5, a list of categories such as"
                " [billing, shipping], or pairwise."
            )
        labels = [
            str(score)
            for score in range(int(ends[1]), int(ends[2]) + 1)[: limits.LABELS + 1]
        ]
    else:
        labels = [label.strip() for label in written]
    spellings = {fold(label): label for label in labels}
    if len(labels) > limits.LABELS:
        raise Mistake(
            f"{place}: this scale is past the limit of {limits.LABELS} labels. Use a"
            " coarser one."
        )
    if len(spellings) < len(labels) or "" in spellings:
        raise Mistake(
            f"{place}: a category is blank or there twice. Give each its own name."
        )
    if spellings.keys() == {"pass", "fail"}:
        return PASS_FAIL
    return Scale(
        ScaleKind.RANGE if isinstance(written, str) else ScaleKind.CATEGORIES,
        tuple(labels),
        spellings,
    )


def parse_criterion(name: str, entry: Map, problems: Problems) -> Criterion:
    scale = parse_scale(entry.get("scale", "pass/fail"), entry.at("scale"))

    def label(text: str, place: Place) -> str | None:
        if (found := scale.read(text)) is None:
            problems.add(place, off_scale(text, name, scale))
        return found

    levels = {
        found: meaning.strip()
        for text, meaning in entry.get("levels", {}).items()
        if (found := label(text, entry["levels"].at(text)))
    }
    return Criterion(
        name=name,
        description=entry.get("description", "").strip(),
        scale=scale,
        reference=entry.get("reference", "").strip(),
        levels=levels,
        passing=_passing(name, entry, scale, problems),
        formerly=_formerly(entry),
    )


def _formerly(entry: Map) -> tuple[str, ...] | None:
    if "formerly" not in entry:
        return None
    return tuple(name.strip() for name in entry["formerly"] if fold(name) != "none")


def _passing(name: str, entry: Map, scale: Scale, problems: Problems) -> frozenset[str]:
    """With two labels, the gate would lose its bar on fails if this were left open."""
    written = entry.get("passing", ())
    place = entry.at("passing")
    if scale.kind is ScaleKind.PASS_FAIL and not written:
        return frozenset({"pass"})
    if not written and len(scale.labels) == 2 and not entry.lost("passing"):
        one, other = scale.labels
        problems.add(
            entry.at("scale"),
            f"it is not known which of '{excerpt(one)}' and '{excerpt(other)}' marks a"
            " good answer. Below 'scale', add 'passing:' and that label. If neither is"
            f" better, add 'passing: {NEITHER}'.",
        )
    if (
        scale.kind is not ScaleKind.PASS_FAIL
        and [fold(text) for text in written] == [NEITHER]
        and not scale.read(NEITHER)
    ):
        return frozenset()
    passing = set()
    for text in written:
        if label := scale.read(text):
            passing.add(label)
        else:
            problems.add(place, off_scale(text, name, scale))
    if passing and (scale is PAIRWISE or (scale is PASS_FAIL and passing != {"pass"})):
        problems.add(
            place, f"'passing' has no meaning for {scale.kind}. Remove this line."
        )
    elif len(passing) == len(scale.labels):
        problems.add(
            place, "every label is listed as passing. Leave out those that are a fail."
        )
    return frozenset({"pass"} if scale is PASS_FAIL else passing)
