"""Small things done to text everywhere: matching, hashing, escaping and wording."""

import hashlib
import re
from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache

_SEPARATORS = re.compile(r"[\s._\-]+")
_INVISIBLE = "\ufeff\u200b"  # a byte order mark and a zero-width space
_CONTROL = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f"  # control characters, except tab and line feed
    r"\u202a-\u202e\u2066-\u2069]"  # those that change the direction of writing
)

# What a spreadsheet would run. Apostrophes in front are matched too, so that `as_cell`
# can be undone for a text that starts with one.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")
_NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?")

_MERGE_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")

_FINGERPRINT_LENGTH = 12  # hexadecimal digits
_POSSIBLE_FINGERPRINTS: int = 16**_FINGERPRINT_LENGTH

_EXCERPT_LOOKAHEAD = 4  # times an excerpt's length is read, to allow for blank space
_ELLIPSIS = "..."

_CHARACTERS_COMPARED = 200  # comparing two texts takes quadratic time
_LEAST_SIMILARITY = 0.7
_CHOICES_LISTED = 20

_LEAST_SHOWN_IN_CENTS = 0.1
_LEAST_AMOUNT_SHOWN = 0.0001


@lru_cache(maxsize=4096)
def field_name(name: str) -> str:
    """The one spelling of a column's name.

    `Model Answer`, `model-answer` and `model.answer` are all `model_answer`.
    """
    name = name.strip(_INVISIBLE).strip().casefold()
    return _SEPARATORS.sub("_", name)


def fingerprint(*parts: str, length: int = _FINGERPRINT_LENGTH) -> str:
    """A short hash of some texts, which is the same on every run."""
    joined = "\x1f".join(parts)  # ASCII's unit separator
    return hashlib.sha256(joined.encode()).hexdigest()[:length]


def chance(text: str) -> float:
    """A number in [0, 1) that looks random and depends on `text` alone."""
    return int(fingerprint(text), 16) / _POSSIBLE_FINGERPRINTS


def encodable(text: str) -> str:
    """Replace lone surrogates, which JSON can hold but no file or request can."""
    if text.isascii():
        return text
    return text.encode(errors="replace").decode()


def printable(text: str) -> str:
    """Replace what could move a terminal's cursor or reorder a line."""
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def excerpt(text: str, length: int = 60) -> str:
    """The start of `text`, on one line of at most `length` characters."""
    start = text[: _EXCERPT_LOOKAHEAD * length]
    line = " ".join(start.split())
    if len(line) <= length and start == text:
        return line
    return line[: length - len(_ELLIPSIS)] + _ELLIPSIS


def as_cell(text: str) -> str:
    """Escape text that a spreadsheet would run as a formula on opening a CSV file."""
    if _FORMULA.match(text) and not _NEGATIVE_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def from_cell(text: str) -> str:
    """Undo `as_cell`."""
    if text.startswith("'") and _FORMULA.match(text):
        return text.removeprefix("'")
    return text


def count(n: int, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 row" or "1,200 rows"."""
    if n == 1:
        return f"{n:,} {noun}"
    plural = plural or f"{noun}s"
    return f"{n:,} {plural}"


def listing(names: Iterable[str], last: str = "and", most: int = 12) -> str:
    """Names as "a, b and c", cut short after `most` of them."""
    names = list(names)
    if len(names) > most:
        left_out = len(names) - most
        names = [*names[:most], f"{left_out:,} more"]
    if len(names) <= 1:
        return "".join(names)
    all_but_last = ", ".join(names[:-1])
    return f"{all_but_last} {last} {names[-1]}"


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
        listed = listing(choices, most=_CHOICES_LISTED)
        return f"The choices are {listed}."
    return f"Did you mean '{name}'?"


def _by_lower_case(names: Iterable[str]) -> dict[str, str]:
    return {name.casefold(): name for name in names}


def dollars(amount: float) -> str:
    """An amount such as "$1.50". A small one gets four decimals, and is never zero."""
    if amount == 0 or amount >= _LEAST_SHOWN_IN_CENTS:
        return f"${amount:,.2f}"
    amount = max(amount, _LEAST_AMOUNT_SHOWN)
    return f"${amount:.4f}"


def is_merge_mark(line: str) -> bool:
    """Whether git wrote this line around a conflict."""
    return line.startswith(_MERGE_MARKS)
