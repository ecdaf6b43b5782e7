"""What a column's name and values say about it, for drafting a spec."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Set
from enum import Enum, auto
from functools import cached_property

from judgecal.core.conversation import read_turns
from judgecal.core.labels import (
    PAIRWISE,
    PASS_FAIL,
    fold,
    in_plain_letters,
    means_not_applicable,
)
from judgecal.core.numbers import read_number
from judgecal.core.text import excerpt, field_name
from judgecal.dataset.derived_columns import list_in
from judgecal.dataset.drafts import BLANK
from judgecal.dataset.panels import RatedTable
from judgecal.files.cells import is_cell_error
from judgecal.workflows.init import words

HALF = 0.5

_WORD = re.compile(r"\d+|[^\W\d_]+")
_CAMEL_CASE_GAP = re.compile(r"(?<=[a-z])(?=[A-Z])")

_LONGEST_LABEL = 40  # characters
_FEW_CATEGORIES = 3  # so few count as categories even if none of them repeats
_MOST_CATEGORIES = 20
# A column can have as many texts as rows, so only the commonest are looked at.
_TEXTS_FOR_VALUES = 1000
_TEXTS_FOR_A_SHARE = 200
_SAMPLES = 3
_SAMPLE_LENGTH = 24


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
    """One column of a label file, or a panel of several people's columns."""

    def __init__(self, name: str, rated: RatedTable) -> None:
        self.name = name
        self.heading = rated.table.columns[name]  # the name as the file writes it
        self.words = words_of(self.heading.removeprefix(list_in(self.heading)))
        self._panel = rated.panels.get(name, {})
        self.people = list(self._panel)  # none unless it is a panel
        # What it is about, if an export or a column of criteria says so.
        self.metric = rated.metrics.get(name, "")
        self.rows = rated.table.rows

    @cached_property
    def counts(self) -> Counter[str]:
        """How often it holds each text. An error such as #REF! counts as no text."""
        counts = Counter(map(str.strip, self._cells()))
        for text in ["", *filter(is_cell_error, counts)]:
            del counts[text]
        return counts

    def _cells(self) -> list[str]:
        if not self.people:
            return [row.cells.get(self.name, "") for row in self.rows]
        names = set(self._panel.values())
        cells = []
        for row in self.rows:
            cells += [row.cells[name] for name in names.intersection(row.cells)]
        return cells

    @property
    def samples(self) -> str:
        """Its commonest texts, to know it by."""
        texts = [text for text, _ in self.counts.most_common(_SAMPLES)]
        return " | ".join(excerpt(text, _SAMPLE_LENGTH) for text in texts) or "empty"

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
        subject = frozenset(word for word in specific if not is_number_or_letter(word))
        if self.metric:
            of_metric = frozenset(words_of(self.metric))
            return of_metric - words.GENERIC or of_metric
        return subject

    @property
    def name_of_subject(self) -> str:
        """Its subject as the name of a criterion, or else all of its name."""
        if self.metric:
            return self.metric
        about = [index for index, word in enumerate(self.words) if word in self.subject]
        if not about:
            return " ".join(self.words)
        return " ".join(self.words[about[0] : about[-1] + 1])

    @property
    def is_bookkeeping(self) -> bool:
        """Whether it holds facts about the labels or the run, like `judge_cost`."""
        if self.people or self.metric:
            return False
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
            value = in_plain_letters(text)
            is_no_label = value in BLANK or value in words.UNDECIDED
            if not is_no_label and not means_not_applicable(value):
                values.setdefault(value, text)
        return values

    @property
    def values_as_written(self) -> list[str]:
        """Each of its different texts, in one spelling."""
        return list({field_name(text): text for text in self.counts}.values())

    @cached_property
    def kind(self) -> ColumnKind:
        if not self.values or self.mean_length > _LONGEST_LABEL:
            return ColumnKind.NOT_LABELS
        if self.mostly(_is_pass_or_fail_word):
            return ColumnKind.PASS_FAIL
        if self.mostly(lambda text: read_number(text) is not None):
            return ColumnKind.NUMBERS
        if self.mostly(PAIRWISE.spellings.get):
            return ColumnKind.PAIRWISE
        # A category comes up twice or more, on average.
        most_categories = max(_FEW_CATEGORIES, self.counts.total() // 2)
        if len(self.values) <= min(most_categories, _MOST_CATEGORIES):
            return ColumnKind.CATEGORIES
        return ColumnKind.NOT_LABELS

    @cached_property
    def _numbers(self) -> list[float]:
        numbers = map(read_number, self.values)
        return [number for number in numbers if number is not None]

    @property
    def has_decimals(self) -> bool:
        return any(not number.is_integer() for number in self._numbers)

    def is_within(self, low: float, high: float) -> bool:
        return all(low <= number <= high for number in self._numbers)

    @property
    def could_be_labels(self) -> bool:
        return self.kind is not ColumnKind.NOT_LABELS

    @property
    def could_be_text(self) -> bool:
        if self.is_empty:
            return False
        return self.kind in (ColumnKind.NOT_LABELS, ColumnKind.CATEGORIES)

    @property
    def holds_conversations(self) -> bool:
        texts = [text for text, _ in self.counts.most_common(_SAMPLES)]
        return bool(texts) and all(len(read_turns(text) or ()) > 1 for text in texts)

    def share(self, test: Callable[[str], object]) -> float:
        """The share of its filled cells whose folded text passes a test."""
        passed = 0
        total = 0
        for text, times in self.counts.most_common(_TEXTS_FOR_A_SHARE):
            if not means_not_applicable(text):
                total += times
                if test(fold(text)):
                    passed += times
        return passed / max(1, total)

    def mostly(self, test: Callable[[str], object]) -> bool:
        """Whether more than half of its filled cells pass a test."""
        return self.share(test) > HALF

    def shares_values_with(self, columns: Iterable["Column"]) -> bool:
        """Whether one other column has the values of at least half of its cells."""
        for other in columns:
            if other is not self and self.share(other.values.get) >= HALF:
                return True
        return False


def words_of(heading: str) -> list[str]:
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
