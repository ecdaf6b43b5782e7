"""Checks the raters of a file with one row a rating against the spec's `humans`.

A judge must not be taken for a person, and no person may lose their labels in silence.
"""

from collections.abc import Collection, Iterable

from judgecal.core.errors import Problems
from judgecal.core.text import excerpt, field_name, listing
from judgecal.dataset.panels import RatedTable
from judgecal.dataset.rater_words import names_a_judge

_NAMES_SHOWN = 12


def check_people_are_known(
    rated: RatedTable, humans: Collection[str], *, has_judges: bool, problems: Problems
) -> None:
    """Report doubtful raters. `has_judges` says that the spec names some as judges."""
    place = rated.table.place
    raters = rated.people
    listed = set(map(field_name, humans))
    unlisted = [name for name in raters if field_name(name) not in listed]
    like_people = [name for name in unlisted if not names_a_judge(name)]
    if not humans:
        if len(raters) > 1 and (has_judges or like_people != raters):
            names = ", ".join(map(excerpt, like_people[:_NAMES_SHOWN]))
            problems.add(
                place,
                f"the raters {_quoted(raters)} may not all be people. List those who"
                f" are, as in: humans: [{names}]",
            )
    elif like_people and has_judges:
        problems.add(
            place,
            f"it is not known whether the ratings by {_quoted(like_people)} are"
            " people's. Add each name to 'humans', to a judge's 'verdicts' or to"
            " 'ignore'.",
        )
    elif unlisted:
        problems.warn(
            place,
            f"the ratings by {_quoted(unlisted)} are left out, since 'humans' does not"
            " list them.",
        )


def _quoted(names: Iterable[str]) -> str:
    return listing(f"'{excerpt(name)}'" for name in names)
