"""Takes N/A out of a list of categories, since it is an outcome and not a label."""

from collections.abc import Set

from msgspec.structs import replace

from judgecal.core.labels import (
    NA_INITIALS,
    NA_SPELLINGS,
    NOT_APPLICABLE,
    PASS_FAIL,
    Scale,
)

_FEWEST_LABELS = 2


def set_na_apart(scale: Scale, *, passing: Set[str]) -> Scale:
    """The scale without its word for N/A. `passing` has the folded passing labels.

    The bare initials are a category, such as North America, unless other labels pass.
    The scale keeps the list as it was written, so that its prompts stay the same.
    """
    others = scale.spellings.keys() - NA_SPELLINGS
    if len(others) == len(scale.labels):
        return scale
    if len(others) < _FEWEST_LABELS:
        return _with_na_as_a_category(scale)

    is_pass_fail = others == set(PASS_FAIL.labels)
    na_spellings = NA_SPELLINGS
    has_passes = is_pass_fail or not passing.isdisjoint(others)
    if not has_passes and not NA_INITIALS.isdisjoint(scale.spellings):
        na_spellings -= NA_INITIALS

    spellings = {}
    for spelling, label in scale.spellings.items():
        if spelling not in na_spellings:
            spellings[spelling] = label
    labels = tuple(spellings.values())
    if is_pass_fail:
        for spelling, side in PASS_FAIL.spellings.items():
            spellings[spelling] = scale.spellings[side]
    return Scale(
        kind=scale.kind,
        labels=labels,
        spellings=spellings,
        na_spellings=na_spellings,
        written=scale.labels,
    )


def _with_na_as_a_category(scale: Scale) -> Scale:
    """A scale such as [applies, does not apply], where that is the very question."""
    if not NA_INITIALS.isdisjoint(scale.spellings):
        return replace(scale, na_spellings=NA_SPELLINGS - NA_INITIALS)
    spellings = dict(scale.spellings)
    if NOT_APPLICABLE in scale.labels:  # the label must not pass for the outcome
        spellings[NOT_APPLICABLE] = NOT_APPLICABLE.capitalize()
    return Scale(
        kind=scale.kind,
        labels=tuple(spellings.values()),
        spellings=spellings,
        na_spellings=frozenset(),
        written=scale.labels,
    )
