"""Finds the names of a criterion or a rater that are one name, typed in two ways."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from judgecal.core.text import field_name


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """For each name, the spelling of it that comes up most often."""
    usual: dict[str, str] = {}
    spellings = {}
    for name, _ in Counter(names).most_common():
        spellings[name] = usual.setdefault(_plain(name), name)
    return spellings


def _plain(name: str) -> str:
    """Alike for full-width letters, separate accents and a full stop at the end."""
    in_plain_letters = unicodedata.normalize("NFKC", name)
    return field_name(in_plain_letters.rstrip(". ")) or name
