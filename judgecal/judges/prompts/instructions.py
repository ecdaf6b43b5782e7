"""What an author tells a model judge, and the parts of it that a template can use."""

from msgspec import Struct

from judgecal.core.fields import ASKED_FIELDS, CONVERSATION
from judgecal.core.items import Item
from judgecal.core.labels import NOT_APPLICABLE, Criterion
from judgecal.core.text import listing

_ALWAYS_SHOWN = (*ASKED_FIELDS, "expected")


class Instructions(Struct, frozen=True, kw_only=True):
    """Everything in a spec that shapes one judge's prompts."""

    prompt: str | None = None  # None for the built-in prompt
    system: str | None = None
    notes: str = ""
    examples: tuple[Item, ...] = ()
    named_fields: tuple[str, ...] = ()  # in its own templates, or under `show`
    one_word: bool = False
    several_criteria: bool = False
    has_conversations: bool = False  # the spec's items do
    has_answers: bool = True
    scored: frozenset[str] = frozenset()  # the criteria on which it gives a number

    def shown_fields(self, criterion: Criterion) -> tuple[str, ...]:
        """The fields that the judge may see, in the order of its prompt."""
        if self.prompt is not None:
            return self.named_fields
        fields = [*_ALWAYS_SHOWN, *self.named_fields]
        if self.has_conversations:
            fields.append(CONVERSATION)
        fields += criterion.answer_fields
        return tuple(dict.fromkeys(fields))


def not_applicable_word(criterion: Criterion) -> str:
    """How the judge is told to say that the criterion does not apply."""
    return criterion.scale.as_listed(NOT_APPLICABLE)


def offered_labels(criterion: Criterion) -> list[str]:
    """The scale's labels, and the word for N/A if the judge may give it."""
    labels = list(criterion.scale.listed)
    if criterion.applies and not_applicable_word(criterion) not in labels:
        labels.append(not_applicable_word(criterion))
    return labels


def when_it_applies(criterion: Criterion) -> str:
    """The paragraph that says so. It is empty if the criterion always applies."""
    if not criterion.applies:
        return ""
    return (
        f"When this criterion applies:\n{criterion.applies}\nIn any other case, the"
        f' verdict is "{not_applicable_word(criterion)}".'
    )


class Rubric:
    """`{{ rubric }}` prints all of it, and `{{ rubric.reference }}` one part."""

    def __init__(self, criterion: Criterion, notes: str) -> None:
        levels = [f"{label}: {text}" for label, text in criterion.levels.items()]
        self.name = criterion.name
        self.description = criterion.description
        self.reference = criterion.reference
        self.levels = "\n".join(levels)
        labels = offered_labels(criterion)
        self.labels = listing(labels, "or", most=len(labels))
        self.applies = criterion.applies
        self._when_it_applies = when_it_applies(criterion)
        self.notes = notes

    def __str__(self) -> str:
        parts = []
        if self.description:
            parts.append(self.description)
        if self.applies:
            parts.append(self._when_it_applies)
        if self.reference:
            parts.append(f"Reference facts:\n{self.reference}")
        if self.levels:
            parts.append(f"What the labels mean:\n{self.levels}")
        if self.notes:
            parts.append(f"Notes:\n{self.notes}")
        return "\n\n".join(parts)


class Examples(list[dict[str, str]]):
    """`{{ examples }}` prints them all. A loop gives each one's fields and verdict."""

    text = ""

    def __str__(self) -> str:
        return self.text
