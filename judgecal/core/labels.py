"""Labels, the scales that they lie on, and criteria."""

import re
import unicodedata
from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct

from judgecal.core.text import excerpt, listing, suggest

UNSURE = "unsure"
NOT_APPLICABLE = "does not apply"  # an outcome on any scale, but no label of it
A_PASS = "a pass"  # any label that passes
A_FAIL = "a fail"
PAIR_FIELDS = ("answer_a", "answer_b")
ANSWER_FIELDS = ("answer", *PAIR_FIELDS)
LABELS_IN_A_FULL_MATRIX = 11  # on longer scales, only the labels in use are shown

# These may be the initials of something else, such as North America.
NA_INITIALS = frozenset({"na", "n.a.", "n.a", "n. a.", "n a"})
NA_SPELLINGS = NA_INITIALS | {
    NOT_APPLICABLE,
    "n/a",
    "n/a.",
    "n / a",
    "n\\a",
    "(n/a)",
    "not applicable",
    "not applicable.",
    "not_applicable",
    "not-applicable",
    "notapplicable",
    "non-applicable",
    "non applicable",
    "inapplicable",
    "does not apply.",
    "does_not_apply",
    "does-not-apply",
    "doesn't apply",
    "doesn\u2019t apply",
    "doesnt apply",
    "did not apply",
    "didn't apply",
    "didn\u2019t apply",
}

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)(?:[.,]0+)?")


def fold(text: str) -> str:
    """The one spelling of a label or a value: `PASS ` is `pass`, and `1.0` is `1`."""
    text = text.replace("\u200b", "").replace("\u2212", "-")
    text = " ".join(text.split()).casefold()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return number[1]
    return text


def in_plain_letters(text: str) -> str:
    """Like `fold`, but also alike for full-width letters and separate accents."""
    return fold(unicodedata.normalize("NFKC", text))


def means_not_applicable(text: str) -> bool:
    """Whether a text is N/A in any spelling. A spreadsheet's #N/A error is not."""
    return fold(text) in NA_SPELLINGS


class ScaleKind(StrEnum):
    """What sort of labels a scale has."""

    PASS_FAIL = "pass/fail"
    RANGE = "range"
    CATEGORIES = "categories"
    PAIRWISE = "pairwise"


class Scale(Struct, frozen=True, eq=False):
    """The labels that an item can get, and the ways that people spell them."""

    kind: ScaleKind
    labels: tuple[str, ...]  # lowest first on a range
    spellings: Mapping[str, str]  # folded text -> label
    na_spellings: frozenset[str] = NA_SPELLINGS  # fewer if a category looks like one
    written: tuple[str, ...] = ()  # the spec's list, if that is not just `labels`
    merged_from: "Scale | None" = None  # the spec's, if it is read as pass or fail

    @property
    def ordered(self) -> bool:
        return self.kind is ScaleKind.RANGE

    @property
    def pairwise(self) -> bool:
        return self.kind is ScaleKind.PAIRWISE

    @property
    def unmerged(self) -> "Scale":
        """The spec's own scale, on which people give their labels."""
        return self.merged_from or self

    @property
    def choices(self) -> str:
        return listing(self.listed, "or", most=len(self.listed))

    @property
    def listed(self) -> tuple[str, ...]:
        """The labels as a prompt offers them, with N/A if the spec lists it."""
        return self.written or self.labels

    @property
    def listed_not_applicable(self) -> str:
        """The spec's word for N/A, if it lists one among the labels."""
        for text in self.written:
            if fold(text) in self.na_spellings:
                return text
        return ""

    def as_listed(self, outcome: str) -> str:
        """A label or NOT_APPLICABLE, as the spec's list spells it."""
        for text in self.written:
            if self.outcome(text) == outcome:
                return text
        return outcome

    def read(self, text: str) -> str | None:
        """The label that all of `text` spells, if there is one."""
        label = self.spellings.get(text) or self.spellings.get(fold(text))
        if label or text.isascii():
            return label
        return self.spellings.get(in_plain_letters(text))

    def outcome(self, text: str) -> str | None:
        """Like `read`, but NOT_APPLICABLE for a text that says so."""
        if label := self.read(text):
            return label
        if fold(text) in self.na_spellings:
            return NOT_APPLICABLE
        return None


_PASS_WORDS = ("pass", "passed", "yes", "y", "true", "correct", "1")
_FAIL_WORDS = ("fail", "failed", "no", "n", "false", "incorrect", "0")

PASS_FAIL = Scale(
    kind=ScaleKind.PASS_FAIL,
    labels=("pass", "fail"),
    spellings=dict.fromkeys(_PASS_WORDS, "pass") | dict.fromkeys(_FAIL_WORDS, "fail"),
)
PAIRWISE = Scale(
    kind=ScaleKind.PAIRWISE,
    labels=("a", "b", "tie"),
    spellings={"a": "a", "1": "a", "b": "b", "2": "b", "tie": "tie"},
)


class Criterion(Struct, frozen=True, eq=False):
    """One thing that items are graded on."""

    name: str
    description: str
    scale: Scale
    reference: str = ""
    levels: Mapping[str, str] = {}
    passing: frozenset[str] = frozenset()  # empty when no label is a pass or a fail
    applies: str = ""  # when it applies, if the judge may say that it does not
    formerly: tuple[str, ...] | None = None  # its earlier names, if the spec says

    @property
    def names(self) -> tuple[str, ...]:
        """Each name under which stored labels and results are this criterion's."""
        return self.name, *(self.formerly or ())

    @property
    def answer_fields(self) -> tuple[str, ...]:
        if self.scale.pairwise:
            return PAIR_FIELDS
        return ("answer",)

    @property
    def may_not_apply(self) -> bool:
        """Whether a model is told that it may answer "does not apply"."""
        return bool(self.applies or self.scale.listed_not_applicable)

    @property
    def has_merit(self) -> bool:
        """Whether some labels are better than others."""
        return self.scale.ordered or bool(self.passing)

    def side_of(self, outcome: str | None) -> str | None:
        """A_PASS or A_FAIL for a label. Any other outcome stays as it is."""
        if outcome not in self.scale.labels:
            return outcome
        return A_PASS if outcome in self.passing else A_FAIL


def off_scale(text: str, criterion_name: str, scale: Scale) -> str:
    """The problem with a label that is not on its scale."""
    scale = scale.unmerged
    if scale.ordered:
        hint = f"Use a whole number from {scale.labels[0]} to {scale.labels[-1]}."
    else:
        hint = suggest(text, scale.labels)
    return f"'{excerpt(text)}' is not a label of '{criterion_name}'. {hint}"
