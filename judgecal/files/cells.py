"""What a cell holds: a spreadsheet's error, or a value like those in its column."""

import re
from collections import Counter
from collections.abc import Iterable

from judgecal.core.labels import PAIRWISE, PASS_FAIL, fold

# Stands for a formula that was saved without its result.
NOT_CALCULATED = "#NOT_CALCULATED!"
SAMPLE_ROWS = 1000  # enough to learn what a column holds

_SPREADSHEET_ERROR = re.compile(
    r"#(N/A|GETTING_DATA|NAME\?|(BLOCKED|BUSY|CALC|CONNECT|DIV/0|ERROR|EXTERNAL"
    r"|FIELD|NULL|NUM|PYTHON|REF|SPILL|TIMEOUT|UNKNOWN|VALUE)!)"
)
_NUMBER_OR_CODE = re.compile(r"\b[^\W\d]*\d\w*")  # 7, T104 or 3f9a
_ANY_NUMBER = "0"  # how a pattern writes each of those
_LABEL_WORDS = frozenset(
    word for word in (*PASS_FAIL.spellings, *PAIRWISE.spellings) if not word.isdigit()
)
_LONGEST_VALUE = 40  # anything longer is free text
_MOST_PATTERNS = 20

# The evidence that a value belongs in a column. A number is the weaker sign.
_UNUSUAL_VALUE = -1
_NO_EVIDENCE = 0
_USUAL_NUMBER = 1
_USUAL_WORD = 2


def is_cell_error(text: str) -> bool:
    """Whether a cell holds a spreadsheet's error, such as #N/A, or `NOT_CALCULATED`."""
    return text == NOT_CALCULATED or _SPREADSHEET_ERROR.fullmatch(text) is not None


def as_cell_error(text: str) -> str:
    """An error that a workbook reports, in words that `is_cell_error` knows."""
    return text if is_cell_error(text) else "#ERROR!"


def cell_problem(error: str) -> str:
    """The message for a cell that holds this error."""
    if error == NOT_CALCULATED:
        return (
            "a formula has no saved result. Open the workbook in Excel, let it"
            " calculate, and save it."
        )
    return f"the cell shows the error {error}. Fix its formula, or type the value."


def _has_value(text: str) -> bool:
    return bool(text.strip()) and not is_cell_error(text)


def _pattern(text: str) -> str:
    """A value with each number or code written as 0, so that all ids are alike.

    Free text has no pattern.
    """
    if len(text) > _LONGEST_VALUE:
        return ""
    return _NUMBER_OR_CODE.sub(_ANY_NUMBER, fold(text))


def _usual_patterns(counts: Counter[str]) -> set[str]:
    """The commonest patterns that are repeated, or are a number or a label."""
    usual = set()
    for pattern, times in counts.most_common(_MOST_PATTERNS):
        if not pattern:
            continue
        if times > 1 or pattern == _ANY_NUMBER or pattern in _LABEL_WORDS:
            usual.add(pattern)
    return usual


class Profile:
    """The sort of values that a column holds.

    A column is regular if most of its values follow a few patterns, as ids, labels
    and categories do and free text does not. It is numbered if most of them follow
    such a pattern with a number in it.
    """

    def __init__(self, cells: Iterable[str]) -> None:
        values = filter(_has_value, cells)
        counts = Counter(map(_pattern, values))
        self._usual = _usual_patterns(counts)

        regular_cells = 0
        numbered_cells = 0
        for pattern in self._usual:
            regular_cells += counts[pattern]
            if _ANY_NUMBER in pattern:
                numbered_cells += counts[pattern]
        self.is_regular = regular_cells > counts.total() / 2
        self.is_numbered = numbered_cells > counts.total() / 2

        # One label stands for all of them: the rows in doubt may hold every fail.
        if self._usual & _LABEL_WORDS:
            self._usual |= _LABEL_WORDS

    def evidence(self, text: str) -> int:
        """Above 0 if `text` belongs in the column, and below 0 if it does not."""
        if not self.is_regular or not _has_value(text):
            return _NO_EVIDENCE
        pattern = _pattern(text)
        if pattern not in self._usual:
            return _UNUSUAL_VALUE
        if _ANY_NUMBER in pattern:
            return _USUAL_NUMBER
        return _USUAL_WORD


def total_evidence(cells: Iterable[str], columns: Iterable[Profile]) -> int:
    """The evidence that each cell belongs in the column at its position, summed."""
    pairs = zip(cells, columns, strict=False)
    return sum(column.evidence(cell) for cell, column in pairs)
