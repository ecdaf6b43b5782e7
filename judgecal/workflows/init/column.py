"""What a column's name and values say about it, for drafting a spec."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property

from judgecal.core.labels import PAIRWISE, PASS_FAIL, fold
from judgecal.core.text import excerpt, listing
from judgecal.dataset.drafts import BLANK
from judgecal.files.cells import is_cell_error
from judgecal.files.rows import Table


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PEOPLE = _words("annotator rater reviewer labeler labeller person analyst")
HUMAN = PEOPLE | _words(
    "human manual gold golden truth ground true expert sme qa our my"
)
JUDGE = _words(
    "judge llm ai gpt claude gemini llama mistral predicted pred prediction evaluator"
    " autograder"
)
MAYBE_JUDGE = _words(
    "agent model bot auto automated automatic machine grader eval"
)  # or what is judged
LABEL = _words(
    "label verdict score rating grade decision judgment judgement result outcome"
    " annotation assessment evaluation review pass passed winner preference preferred"
    " choice"
)
OVERALL = _words("majority consensus final overall adjudicated")
MERIT = _words("correct right ok good accurate acceptable quality valid expected")
FAULT = _words(
    "hallucinated hallucination toxic toxicity harmful unsafe violation wrong bad"
    " flagged failed"
)
TROUBLE = FAULT | _words(
    "escalate escalated problem problems issue issues error errors defect mistake rude"
)
TRIAL = _words("trial run t try sample attempt rep repeat round")
SWAPPED = _words("swap swapped reverse reversed flipped ba 21")
REASON = _words("reason reasoning explanation rationale justification critique raw why")
ID = _words("id idx index key uuid ticket no number nr")
ANSWER = _words("answer response reply output completion draft summary generation")
EXPECTED = _words("expected reference ideal gold golden target")
QUESTION = _words("question query prompt input instruction request")
CONTEXT = _words("context document article passage retrieved")
GROUP = _words("question conversation thread dialogue case")
SEGMENT = _words(
    "topic category type kind language team product channel region subset segment"
    " aspect dimension intent queue domain model system criterion"
)
# Columns about the labels, or about the run that made them.
_BOOKKEEPING = (ID - {"no", "ticket"}) | _words(
    "agree agreed agreement disagree disagreement match matched mismatch same vs diff"
    " delta has need reviewed success confidence prob probability uncertainty time date"
    " timestamp at token cost latency count n num rank priority name email version"
    " error note comment total rate"
)
_KNOWN = HUMAN | LABEL | REASON | ANSWER | QUESTION | CONTEXT | SEGMENT | _BOOKKEEPING
_WORD = re.compile(r"\d+|[^\W\d_]+")
_NUMBER = re.compile(r"-?\d{1,6}([.,]\d+)?")
_UNDECIDED = _words("n/a #n/a na nan - -- ? ?? tbd todo skip skipped")
_MOST_CATEGORIES = 20
_LONGEST_LABEL = 40


class Column:
    def __init__(self, name: str, table: Table) -> None:
        self.name, self.written = name, table.columns[name]
        self.cells = [row.cells.get(name, "").strip() for row in table.rows]
        self.texts = Counter(filter(None, self.cells))
        if errors := set(filter(is_cell_error, self.texts)):
            self.cells = ["" if cell in errors else cell for cell in self.cells]
            self.texts = Counter(filter(None, self.cells))
        words = _WORD.findall(
            re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.written).casefold()
        )
        self.in_order = [
            word[:-1] if word.endswith("s") and word[:-1] in _KNOWN else word
            for word in words
        ]
        self.words = frozenset(self.in_order)

    @cached_property
    def length(self) -> float:
        return sum(len(text) * n for text, n in self.texts.items()) / max(
            1, self.texts.total()
        )

    @cached_property
    def values(self) -> dict[str, str]:
        """Each short value, folded, with its usual spelling; commonest first."""
        values: dict[str, str] = {}
        for text, _ in self.texts.most_common(1000):
            if len(text) <= _LONGEST_LABEL and (value := fold(text)) not in {
                *BLANK,
                *_UNDECIDED,
            }:
                values.setdefault(value, text)
        return values

    @cached_property
    def kind(self) -> str | None:
        """The kind of labels that its commonest values could be, if any."""
        common = list(self.values)
        if not common or self.length > _LONGEST_LABEL:
            return None
        if (
            self.share(
                lambda value: value in PASS_FAIL.spellings and not value.isdigit()
            )
            > 0.5
        ):
            return "pass/fail"
        if self.share(_NUMBER.fullmatch) > 0.5:
            return "numbers"
        if self.share(PAIRWISE.spellings.__contains__) > 0.5:
            return "pairwise"
        repeats = len(common) <= max(3, self.texts.total() // 2)
        return "categories" if repeats and len(common) <= _MOST_CATEGORIES else None

    def share(self, test: Callable[[str], object]) -> float:
        """The share of its filled cells that pass a test."""
        common = self.texts.most_common(200)
        return sum(n for text, n in common if test(fold(text))) / max(
            1, sum(n for _, n in common)
        )

    @property
    def is_text(self) -> bool:
        return bool(self.texts) and (self.kind is None or self.kind == "categories")

    @property
    def is_unique(self) -> bool:
        return len(self.texts) == self.texts.total()

    @property
    def is_bookkeeping(self) -> bool:
        about_a_rater = "is" in self.words or (
            self.words & {"judge", "llm"} and "model" in self.words
        )
        return bool(
            self.words & _BOOKKEEPING
            or (about_a_rater and self.role and not self.words & LABEL)
        )

    @cached_property
    def role(self) -> str | None:
        """Whose column the name says it is. The first such word decides, as in `human_AI_skills`."""
        roles = (
            "human" if word in HUMAN else "judge"
            for word in self.in_order
            if word in HUMAN or word in JUDGE
        )
        if (
            self.in_order[:1]
            and self.in_order[0] in MAYBE_JUDGE
            and not self.words & HUMAN
        ):
            return "judge"
        return next(roles, "judge" if self.words & MAYBE_JUDGE else None)

    @cached_property
    def subject(self) -> frozenset[str]:
        """What is left of the name without the words for who rated: a criterion, a person or a model."""
        plain = (
            HUMAN
            | JUDGE
            | MAYBE_JUDGE
            | LABEL
            | OVERALL
            | TRIAL
            | REASON
            | {"fail", "is", "by", "of"}
        )
        return frozenset(
            word for word in self.words - plain if len(word) > 1 and not word.isdigit()
        )


def names(columns: Iterable[Column]) -> list[str]:
    return [column.written for column in columns]


def quoted(columns: Iterable[Column]) -> str:
    return listing(f"'{excerpt(name)}'" for name in names(columns))
