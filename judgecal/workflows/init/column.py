"""What a column's name and values say about it, for drafting a spec."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Set
from enum import Enum, auto
from functools import cached_property

from judgecal.core.labels import PAIRWISE, PASS_FAIL, fold
from judgecal.core.text import excerpt, listing
from judgecal.dataset.drafts import BLANK
from judgecal.files.cells import is_cell_error
from judgecal.files.rows import Table
from judgecal.workflows.init import words

HALF = 0.5

_WORD = re.compile(r"\d+|[^\W\d_]+")
_CAMEL_CASE_GAP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBER = re.compile(r"-?\d{1,6}([.,]\d+)?")
_UNDECIDED = ("n/a", "#n/a", "na", "nan", "-", "--", "?", "??", "tbd", "todo")
_NO_LABEL = frozenset({*BLANK, *_UNDECIDED, "skip", "skipped"})

_LONGEST_LABEL = 40  # characters
_FEW_CATEGORIES = 3  # so few count as categories even if none of them repeats
_MOST_CATEGORIES = 20
# A column can have as many texts as rows, so only the commonest are looked at.
_TEXTS_FOR_VALUES = 1000
_TEXTS_FOR_A_SHARE = 200


class ColumnKind(Enum):
    """The sort of labels that a column's commonest values could be."""

    PASS_FAIL = auto()
    NUMBERS = auto()
    PAIRWISE = auto()
    CATEGORIES = auto()
    NOT_LABELS = auto()


class ColumnRole(Enum):
    """Whose column its name says it is."""

    HUMAN = auto()
    JUDGE = auto()
    UNKNOWN = auto()


class Column:
    """One column of a label file."""

    def __init__(self, name: str, table: Table) -> None:
        self.name = name
        self.heading = table.columns[name]  # the name as the file writes it
        self.words = _words_of(self.heading)
        self.cells = [row.cells.get(name, "").strip() for row in table.rows]
        self.counts = Counter(filter(None, self.cells))
        # A spreadsheet's error, such as #REF!, counts as an empty cell.
        if errors := set(filter(is_cell_error, self.counts)):
            for index, cell in enumerate(self.cells):
                if cell in errors:
                    self.cells[index] = ""
            self.counts = Counter(filter(None, self.cells))

    def mentions(self, any_of: Set[str]) -> bool:
        """Whether its name has one of these words."""
        return not any_of.isdisjoint(self.words)

    @cached_property
    def role(self) -> ColumnRole:
        """Whose column it is. The first clear word decides, as in `human_AI_skills`."""
        for word in self.words:
            if word in words.HUMAN:
                return ColumnRole.HUMAN
            if word in words.JUDGE:
                return ColumnRole.JUDGE
        if self.mentions(words.MAYBE_JUDGE):
            return ColumnRole.JUDGE
        return ColumnRole.UNKNOWN

    @property
    def names_a_rater(self) -> bool:
        return self.role is not ColumnRole.UNKNOWN

    @property
    def is_named_like_labels(self) -> bool:
        return self.names_a_rater or self.mentions(words.GRADING)

    @cached_property
    def subject(self) -> frozenset[str]:
        """The words of its name that name a criterion, a person or a model.

        The subject of `human_tone_score` is "tone", and `judge_verdict_2` has none.
        """
        specific = set(self.words) - words.GENERIC
        return frozenset(word for word in specific if not is_number_or_letter(word))

    @property
    def is_bookkeeping(self) -> bool:
        """Whether it holds facts about the labels or the run, like `judge_cost`."""
        if self.mentions(words.BOOKKEEPING):
            return True
        if not self.names_a_rater or self.mentions(words.LABEL):
            return False
        # `is_human` and `judge_model` describe a rater, not what the rater said.
        if "is" in self.words:
            return True
        return "model" in self.words and self.mentions({"judge", "llm"})

    @property
    def is_empty(self) -> bool:
        return not self.counts

    @property
    def is_unique(self) -> bool:
        """Whether no two filled cells are the same."""
        return len(self.counts) == self.counts.total()

    @cached_property
    def mean_length(self) -> float:
        """The mean number of characters in a filled cell."""
        characters = sum(len(text) * times for text, times in self.counts.items())
        return characters / max(1, self.counts.total())

    @cached_property
    def values(self) -> dict[str, str]:
        """Each short value, folded, with its usual spelling. The commonest is first."""
        values: dict[str, str] = {}
        for text, _ in self.counts.most_common(_TEXTS_FOR_VALUES):
            if len(text) > _LONGEST_LABEL:
                continue
            value = fold(text)
            if value not in _NO_LABEL:
                values.setdefault(value, text)
        return values

    @cached_property
    def kind(self) -> ColumnKind:
        if not self.values or self.mean_length > _LONGEST_LABEL:
            return ColumnKind.NOT_LABELS
        if self.share(_is_pass_or_fail_word) > HALF:
            return ColumnKind.PASS_FAIL
        if self.share(_NUMBER.fullmatch) > HALF:
            return ColumnKind.NUMBERS
        if self.share(PAIRWISE.spellings.get) > HALF:
            return ColumnKind.PAIRWISE
        # A category comes up twice or more, on average.
        most_categories = max(_FEW_CATEGORIES, self.counts.total() // 2)
        if len(self.values) <= min(most_categories, _MOST_CATEGORIES):
            return ColumnKind.CATEGORIES
        return ColumnKind.NOT_LABELS

    @property
    def could_be_labels(self) -> bool:
        return self.kind is not ColumnKind.NOT_LABELS

    @property
    def could_be_text(self) -> bool:
        if self.is_empty:
            return False
        return self.kind in (ColumnKind.NOT_LABELS, ColumnKind.CATEGORIES)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of its filled cells whose folded text passes a test."""
        passed = 0
        total = 0
        for text, times in self.counts.most_common(_TEXTS_FOR_A_SHARE):
            total += times
            if test(fold(text)):
                passed += times
        return passed / max(1, total)

    def shares_values_with(self, columns: Iterable["Column"]) -> bool:
        """Whether one other column has the values of at least half of its cells."""
        for other in columns:
            if other is not self and self.share(other.values.get) >= HALF:
                return True
        return False


def _words_of(heading: str) -> list[str]:
    """The words of a heading: `humanLabels2` has "human", "label" and "2"."""
    spaced = _CAMEL_CASE_GAP.sub(" ", heading)
    return [_singular(word) for word in _WORD.findall(spaced.casefold())]


def _singular(word: str) -> str:
    singular = word.removesuffix("s")
    if singular in words.SINGULARS:
        return singular
    return word


def _is_pass_or_fail_word(value: str) -> bool:
    return value in PASS_FAIL.spellings and not value.isdigit()


def is_number_or_letter(word: str) -> bool:
    """Whether a word only tells columns apart, as in `rater_1` or `rater_b`."""
    return word.isdigit() or len(word) == 1


def without(columns: Iterable[Column], claimed: Container[object]) -> list[Column]:
    return [column for column in columns if column not in claimed]


def mentioning(columns: Iterable[Column], any_of: Set[str]) -> list[Column]:
    """The columns whose names have one of these words."""
    return [column for column in columns if column.mentions(any_of)]


def filled(columns: Iterable[Column]) -> list[Column]:
    """The columns that are not empty."""
    return [column for column in columns if not column.is_empty]


def if_only_one(columns: list[Column]) -> list[Column]:
    """The columns if there is just one, and otherwise none: two are a doubt."""
    if len(columns) == 1:
        return columns
    return []


def likeliest_labels_first(columns: Iterable[Column]) -> list[Column]:
    return sorted(columns, key=lambda column: column.is_named_like_labels, reverse=True)


def headings(columns: Iterable[Column]) -> list[str]:
    return [column.heading for column in columns]


def quoted(columns: Iterable[Column]) -> str:
    """The columns' headings for a sentence: `'a', 'b' and 'c'`."""
    return listing(f"'{excerpt(column.heading)}'" for column in columns)
