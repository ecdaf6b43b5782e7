"""Brings turns into one form, so that every shape of a conversation reads the same."""

from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from judgecal.core.message_parts import REASONING
from judgecal.core.turns import Role, ToolCall, Turn


def in_one_form(turns: Sequence[Turn]) -> list[Turn]:
    """Join each reply with its calls, and put results in the order of those calls.

    A result takes the name of its tool. That leaves no need for ids, so they go.
    """
    ordered: list[Turn] = []
    calls: list[ToolCall] = []  # since the last results
    tools_by_id: dict[str, str] = {}
    for role, group in groupby(turns, key=lambda turn: turn.role):
        run = list(group)
        if role is Role.TOOL:
            ordered += _named_results(run, calls, tools_by_id)
            calls = []
            continue
        if role is Role.ASSISTANT:
            run = _joined(run)
            calls = [call for turn in run for call in turn.calls]
            tools_by_id.update({call.id: call.name for call in calls if call.id})
        ordered += map(_without_ids, run)
    return ordered


def _joined(replies: Sequence[Turn]) -> list[Turn]:
    """Some shapes give a reply's reasoning and each of its calls an entry."""
    groups = [[replies[0]]]
    for reply in replies[1:]:
        group = groups[-1]
        only_reasoned = len(group) == 1 and group[0].text == REASONING
        if only_reasoned or (reply.calls and not reply.text):
            group.append(reply)
        else:
            groups.append([reply])

    joined = []
    for group in groups:
        texts = [reply.text for reply in group if reply.text]
        calls = [call for reply in group for call in reply.calls]
        joined.append(replace(group[0], text="\n\n".join(texts), calls=tuple(calls)))
    return joined


def _named_results(
    results: Sequence[Turn], calls: Sequence[ToolCall], tools_by_id: dict[str, str]
) -> list[Turn]:
    positions = {call.id: index for index, call in enumerate(calls) if call.id}
    if all(result.call_id in positions for result in results):
        results = sorted(results, key=lambda result: positions[result.call_id])

    named = []
    for result in results:
        name = result.name or tools_by_id.get(result.call_id, "")
        if not name and len(calls) == 1:
            name = calls[0].name
        named.append(replace(result, name=name, call_id=""))
    return named


def _without_ids(turn: Turn) -> Turn:
    if not turn.calls:
        return turn
    return replace(turn, calls=tuple(replace(call, id="") for call in turn.calls))
