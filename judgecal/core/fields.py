"""The fields of an item that have a meaning of their own."""

from collections.abc import Container, Iterable, Mapping

from judgecal.core.conversation import read_turns
from judgecal.core.labels import ANSWER_FIELDS, Criterion
from judgecal.core.layout import Layout
from judgecal.core.readable import (
    cell_as_read,
    conversation_as_read,
    structured_turns,
    turns_text,
)
from judgecal.core.turns import Turn

CONVERSATION = "conversation"
ASKED_FIELDS = ("question", "context")
GRADED_FIELDS = (*ASKED_FIELDS, *ANSWER_FIELDS)  # what a label is about


def graded_fields(criterion: Criterion, fields: Container[str]) -> tuple[str, ...]:
    """The answer or the pair. Among `fields` with no answer, it is the conversation."""
    if (
        CONVERSATION in fields
        and "answer" not in fields
        and not criterion.scale.pairwise
    ):
        return (CONVERSATION,)
    return criterion.answer_fields


def text_for_a_judge(field: str, cell: str) -> str:
    """A field as a prompt prints it. Only the conversation is turned into turns."""
    if field == CONVERSATION:
        return conversation_as_read(cell)
    return cell_as_read(cell)


def turns_of(field: str, cell: str) -> list[Turn] | None:
    """The turns in any field. Elsewhere than in the conversation it takes several.

    A lone {"from": "customer", "text": ...} may be a record whose other keys matter.
    """
    if field == CONVERSATION:
        return read_turns(cell)
    turns = structured_turns(cell)
    if turns and len(turns) > 1:
        return turns
    return None


def _text_for_people(field: str, cell: str) -> str:
    if field != CONVERSATION and (turns := turns_of(field, cell)):
        return turns_text(turns)
    return text_for_a_judge(field, cell)


def fields_for_people(layout: Layout, seen_by_judge: Iterable[str]) -> list[str]:
    """What the judge sees, what `show` adds, and last the conversation."""
    names = [*layout.show, *seen_by_judge]
    if CONVERSATION in (*names, *layout.texts, *layout.shared_fields):
        # A prompt may use the conversation under the file's own name for it.
        repeats = layout.with_sources(CONVERSATION)
        names = [name for name in names if name not in repeats]
        names.append(CONVERSATION)
    return list(dict.fromkeys(names))


def texts_to_show(fields: Mapping[str, str], *, also: Iterable[str]) -> dict[str, str]:
    """An item's text for people: what was asked, any other fields, then the answer.

    An empty field is left out, unless it is an answer.
    """
    others = [name for name in also if name not in GRADED_FIELDS]
    texts = {}
    for name in (*ASKED_FIELDS, *others, *ANSWER_FIELDS):
        if name in fields and (fields[name] or name in ANSWER_FIELDS):
            texts[name] = _text_for_people(name, fields[name])
    return texts
