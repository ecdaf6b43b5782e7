"""Small things done to text everywhere: matching names, fingerprints, and plain English."""

import hashlib
import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

_SEPARATORS = re.compile(r"[\s._\-]+")
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NUMBER = re.compile(r"-\d+(\.\d+)?")

_CHARACTERS_COMPARED = 200  # comparing two texts takes quadratic time
_LEAST_SIMILARITY = 0.7
_CHOICES_LISTED = 20


@lru_cache(maxsize=4096)
def field_name(name: str) -> str:
    """The one spelling of a column's name: `Model Answer`, `model-answer` and `model.answer` are the same."""
    return _SEPARATORS.sub("_", name.strip("\ufeff\u200b").strip().casefold())


def fingerprint(*parts: str, length: int = 12) -> str:
    return hashlib.sha256("\x1f".join(parts).encode()).hexdigest()[:length]


def chance(text: str) -> float:
    """A number in [0, 1) that looks random and depends on `text` alone."""
    return int(fingerprint(text), 16) / 16**12


def encodable(text: str) -> str:
    """JSON can hold half a character (a lone surrogate), which no file or request can."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """Text that cannot move a terminal's cursor or reorder a line."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def excerpt(text: str, length: int = 60) -> str:
    """The start of `text`, on one line."""
    line = " ".join(text[: 4 * length].split())
    return (
        line
        if len(line) <= length and len(text) <= 4 * length
        else line[: length - 3] + "..."
    )


def as_cell(text: str) -> str:
    """Text that a spreadsheet opening a CSV file will not run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def from_cell(text: str) -> str:
    """Undo `as_cell`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def count(n: int, noun: str, plural: str = "") -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def listing(names: Iterable[str], last: str = "and", most: int = 12) -> str:
    """`a, b and c`, cut short after `most` names."""
    names = list(names)
    if len(names) > most:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return (
        f"{', '.join(names[:-1])} {last} {names[-1]}"
        if len(names) > 1
        else "".join(names)
    )


def closest(typed: str, known: Iterable[str]) -> str | None:
    """The known name that `typed` most likely misspells, if any is close enough."""
    names = _by_lower_case(known)
    start = typed.casefold()[:_CHARACTERS_COMPARED]
    matches = get_close_matches(start, names, n=1, cutoff=_LEAST_SIMILARITY)
    if not matches:
        return None
    return names[matches[0]]


def suggest(typed: str, known: Iterable[str]) -> str:
    """A hint for an unknown name: "Did you mean ...?", or else the choices."""
    choices = _by_lower_case(known).values()
    if not choices:
        return "There are none."
    name = closest(typed, choices)
    if name is None:
        return f"The choices are {listing(choices, most=_CHOICES_LISTED)}."
    return f"Did you mean '{name}'?"


def _by_lower_case(names: Iterable[str]) -> dict[str, str]:
    return {name.casefold(): name for name in names}


def dollars(amount: float) -> str:
    return (
        f"${amount:,.2f}"
        if amount >= 0.1 or not amount
        else f"${max(amount, 0.0001):.4f}"
    )


def is_merge_mark(line: str) -> bool:
    """Whether git wrote this line around a conflict."""
    return line[:7] in ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
