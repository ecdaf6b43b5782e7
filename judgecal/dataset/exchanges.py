"""Makes an item's texts of what another tool calls its input and its output."""

from typing import Any

from judgecal.core.conversation import Role, Turn, as_messages, read_turns

_QUESTION_KEYS = ("question", "query", "user_input", "input", "prompt", "text")
_ANSWER_KEYS = ("answer", "response", "output", "completion", "result", "text")


def texts_of(given: Any, replied: Any) -> dict[str, Any]:
    """The `question` or the `conversation`, and the `answer`, with any other parts."""
    turns = _turns_in(given)
    reply = _turns_in(replied)
    if turns is None and reply is None:
        question = _main_part(given, "question", _QUESTION_KEYS)
        return question | _main_part(replied, "answer", _ANSWER_KEYS)

    texts: dict[str, Any] = {}
    if turns is None:
        texts = _main_part(given, "question", _QUESTION_KEYS)
        turns = []
        if isinstance(texts.get("question"), str):
            turns.append(Turn(Role.USER, texts.pop("question")))
    if reply is None:
        answer = _main_part(replied, "answer", _ANSWER_KEYS)
        return texts | _as_asked(turns) | answer

    if reply[: len(turns)] == turns:  # the output repeats the input
        turns = []
    *earlier, last = turns + reply
    if _is_only_text(last, Role.ASSISTANT):
        return texts | _as_asked(earlier) | {"answer": last.text}
    return texts | _as_asked([*earlier, last])


def _as_asked(turns: list[Turn]) -> dict[str, Any]:
    """The turns as a question if they are no more than that, else as a conversation."""
    if not turns:
        return {}
    if len(turns) == 1 and _is_only_text(turns[0], Role.USER):
        return {"question": turns[0].text}
    return {"conversation": as_messages(turns)}


def _turns_in(value: Any) -> list[Turn] | None:
    """The turns of a list or a mapping. A text is left as it was written."""
    if isinstance(value, list | dict):
        return read_turns(value)
    return None


def _is_only_text(turn: Turn, role: Role) -> bool:
    return turn.role is role and not turn.calls


def _main_part(value: Any, field: str, usual_keys: tuple[str, ...]) -> dict[str, Any]:
    """The value under this field. Of a mapping, the rest keep their own names."""
    if value is None:
        return {}
    if not isinstance(value, dict):
        return {field: value}
    keys = [key for key in usual_keys if key in value]
    if len(value) == 1:
        keys = list(value)
    if not keys:
        return {field: value}
    texts = {field: value[keys[0]]}
    for key, part in value.items():
        if key == keys[0]:
            continue
        # An input's `answer`, say, is no part of the output.
        if key in ("id", "question", "answer", "conversation"):
            key = f"{field} {key}"
        texts[key] = part
    return texts
