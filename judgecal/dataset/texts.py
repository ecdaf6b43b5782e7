"""The texts of an item, in the form in which they are compared and hashed."""

from collections.abc import Mapping, Sequence

from judgecal.core.fields import GRADED_FIELDS

Fields = Mapping[str, str]

_MOST_WORDS_IN_A_CATEGORY = 2
_FIRST_UNSPACED_LETTER = "\u0e01"  # Thai; Chinese and Japanese come later in Unicode
_FEWEST_UNSPACED_LETTERS = 6


def is_prose(text: str) -> bool:
    """Whether the text is more than a word or two, also in a script without spaces."""
    words = text.split(maxsplit=_MOST_WORDS_IN_A_CATEGORY)
    if len(words) > _MOST_WORDS_IN_A_CATEGORY:
        return True
    if text.isascii():
        return False
    unspaced_letters = sum(letter >= _FIRST_UNSPACED_LETTER for letter in text)
    return unspaced_letters >= _FEWEST_UNSPACED_LETTERS


def tidy(text: str) -> str:
    """Collapse spaces and line ends, which differ from one save to the next."""
    return " ".join(text.split())


def texts_in(fields: Fields, columns: Sequence[str]) -> list[str]:
    """The tidied texts under `columns`.

    The list starts with one entry for each of `GRADED_FIELDS`, which is empty if the
    field is not among `columns`. The other columns follow.
    """
    texts = []
    for name in GRADED_FIELDS:
        if name in fields and name in columns:
            texts.append(tidy(fields[name]))
        else:
            texts.append("")
    for name in columns:
        if name not in GRADED_FIELDS:
            texts.append(tidy(fields.get(name, "")))
    return texts
