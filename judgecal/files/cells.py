"""What a cell's text says about it: a spreadsheet's error, or a value of the sort that its column holds."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from judgecal.core.labels import PAIRWISE, PASS_FAIL, fold

NOT_CALCULATED = (
    "#NOT_CALCULATED!"  # stands for a formula that was saved without its result
)
SAMPLE_ROWS = 1000  # enough to learn what a column holds

_ERRORS = re.compile(
    r"#(N/A|GETTING_DATA|NAME\?|(BLOCKED|BUSY|CALC|CONNECT|DIV/0|ERROR|EXTERNAL|FIELD|NULL|NUM|PYTHON|REF"
    r"|SPILL|TIMEOUT|UNKNOWN|VALUE)!)"
)
_SERIAL = re.compile(r"\b[^\W\d]*\d\w*")  # 7, T104 or 3f9a
_LABELS = frozenset(
    word for word in (*PASS_FAIL.spellings, *PAIRWISE.spellings) if not word.isdigit()
)
_LONGEST_VALUE = 40
_MOST_PATTERNS = 20


def is_cell_error(text: str) -> bool:
    """Whether a cell holds no value but a spreadsheet's error, such as #N/A, or `NOT_CALCULATED`."""
    return text == NOT_CALCULATED or _ERRORS.fullmatch(text) is not None


def cell_problem(error: str) -> str:
    if error == NOT_CALCULATED:
        return (
            "a formula has no saved result. Open the workbook in Excel, let it"
            " calculate, and save it."
        )
    return f"the cell shows the error {error}. Fix its formula, or type the value."


def _has_value(text: str) -> bool:
    return bool(text.strip()) and not is_cell_error(text)


def _pattern(text: str) -> str:
    """A short value with each number or code written as 0, so that all ids are alike."""
    if len(text) > _LONGEST_VALUE:
        return ""
    return _SERIAL.sub("0", fold(text))


class Profile:
    """The sort of values in a column. Ids, labels and categories are regular; free text is not."""

    def __init__(self, cells: Iterable[str]) -> None:
        patterns = Counter(map(_pattern, filter(_has_value, cells)))
        self._usual: set[str] = set()
        for pattern, times in patterns.most_common(_MOST_PATTERNS):
            if pattern and (times > 1 or pattern == "0" or pattern in _LABELS):
                self._usual.add(pattern)
        covered = sum(patterns[pattern] for pattern in self._usual)
        self.is_regular = 2 * covered > patterns.total()
        self.is_numbered = (
            2 * sum(patterns[usual] for usual in self._usual if "0" in usual)
            > patterns.total()
        )
        if self._usual & _LABELS:
            self._usual |= _LABELS  # the rows in doubt may hold every fail

    def evidence(self, text: str) -> int:
        """Above 0 if `text` belongs in the column, below if it does not. A number is the weaker sign."""
        if not self.is_regular or not _has_value(text):
            return 0
        pattern = _pattern(text)
        if pattern not in self._usual:
            return -1
        return 1 if "0" in pattern else 2


def profiles(rows: Sequence[dict[str, str]], names: Iterable[str]) -> list[Profile]:
    return [Profile(cells.get(name, "") for cells in rows) for name in names]
