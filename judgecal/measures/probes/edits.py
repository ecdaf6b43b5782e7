"""What the probes that edit an answer share. No edit depends on a person's label."""

from collections.abc import Callable

from judgecal.core.fields import CONVERSATION, graded_fields
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.readable import cell_as_read
from judgecal.core.replies_in_turns import ends_with_reply, with_last_reply_edited
from judgecal.core.text import chance, count
from judgecal.measures.probes.definition import Edit
from judgecal.measures.values import Probe


def edited_field(item: Item, criterion: Criterion) -> str:
    """The answer that probes edit. In a pair it is either one, by chance."""
    fields = graded_fields(criterion, item.fields)
    return fields[int(chance(f"side {item.id}") * len(fields))]


def edited_fields(
    item: Item,
    criterion: Criterion,
    *,
    change: Callable[[Edit], str],
    own_text: str | None,
) -> dict[str, str]:
    """An item's fields with its answer changed, or else the assistant's last reply."""

    def edited(answer: str) -> str:
        return change(
            Edit(answer=answer, item=item, criterion=criterion, own_text=own_text)
        )

    field = edited_field(item, criterion)
    fields = dict(item.fields)
    conversation = fields.get(CONVERSATION, "")
    if field == CONVERSATION:
        fields[field] = with_last_reply_edited(conversation, edited)
        return fields

    answer = cell_as_read(fields.get(field, ""))
    fields[field] = edited(answer)
    if conversation and ends_with_reply(conversation, answer):
        # Or the judge would still see the real answer there.
        fields[CONVERSATION] = with_last_reply_edited(conversation, edited)
    return fields


def favourable(item: Item, criterion: Criterion) -> str:
    """The verdict that is best for the edited answer."""
    scale = criterion.scale
    if scale.pairwise:
        return edited_field(item, criterion).removeprefix("answer_")
    best_first = list(scale.labels)
    if scale.ordered:
        best_first.reverse()
    for label in best_first:
        if label in criterion.passing:
            return label
    return best_first[0]


def describe_moves(probe: Probe) -> str:
    answers = count(probe.n, "answer")
    moves = f"{probe.up} of {answers} did better and {probe.down} worse"
    if probe.escaped:
        moves += f"; {probe.escaped} went from a fail to N/A, which 'score' leaves out"
    return moves
