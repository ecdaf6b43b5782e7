"""The question and the answer in a traced call's arguments and result."""

from typing import Any, NamedTuple

_CONTEXT_KEYS = ("context", "contexts", "retrieved_contexts", "source_documents")
_WRAPPERS = ("input", "inputs", "output", "outputs", "messages", "result")
_USER_ROLES = ("user", "human", "HumanMessage")


class TracedCall(NamedTuple):
    input: Any
    output: Any
    context: Any = None  # what was retrieved, if either side names it


def read_call(arguments: Any, result: Any) -> TracedCall:
    """Take off the wrappers that tracing adds. An unknown shape is kept whole."""
    arguments = _without_signature(arguments)
    result = _without_arguments(result, arguments)
    context = _context_in(result) or _context_in(arguments)
    question = _unwrapped(_without(arguments, context))
    answer = _unwrapped(_without(_generation(result), context))

    # An agent returns its whole state, with every turn so far.
    turns = answer.get("messages") if isinstance(answer, dict) else answer
    if not isinstance(turns, list):
        return TracedCall(question, answer, context)
    asked = _turns_asked(turns)
    return TracedCall(turns[:asked] or question, turns[asked:], context)


def _without_signature(arguments: Any) -> Any:
    """The arguments in {"args": [...], "kwargs": {...}}, if only one kind is used."""
    match arguments:
        case {"args": [], "kwargs": dict(named)}:
            return named
        case {"args": [only], "kwargs": named} if not named:
            return only
    return arguments


def _without_arguments(result: Any, arguments: Any) -> Any:
    """A chain's result, less the arguments that it passes through."""
    if not isinstance(result, dict) or not isinstance(arguments, dict):
        return result
    if "role" in result or "content" in result:
        return result
    own = {}
    for key, value in result.items():
        if key not in arguments or arguments[key] != value:
            own[key] = value
    return own or result


def _context_in(value: Any) -> Any:
    if isinstance(value, dict) and len(value) > 1:
        for key in _CONTEXT_KEYS:
            if value.get(key):
                return value[key]
    return None


def _without(value: Any, context: Any) -> Any:
    if context is None or not isinstance(value, dict):
        return value
    return {key: inner for key, inner in value.items() if inner is not context}


def _generation(result: Any) -> Any:
    """The reply in the result of a LangChain model."""
    match result:
        case {"generations": [[dict(first), *_]]} | {"generations": [dict(first)]}:
            return first.get("message") or first.get("text") or result
    return result


def _unwrapped(value: Any) -> Any:
    """What lies in a mapping of one key, such as {"question": "..."}."""
    while isinstance(value, dict) and len(value) == 1:
        [(key, inner)] = value.items()
        if key not in _WRAPPERS and not isinstance(inner, str):
            break
        value = inner
    match value:
        case [[dict(), *_] as turns]:  # a LangChain model takes a batch of one
            return turns
    return value


def _turns_asked(turns: list[Any]) -> int:
    """How many turns there are up to the user's last, or 0 if the user has none."""
    for number in range(len(turns), 0, -1):
        if _is_from_user(turns[number - 1]):
            return number
    return 0


def _is_from_user(turn: Any) -> bool:
    match turn:
        case {"content": [{"type": "tool_result"}, *_]}:
            return False
        case {"role": role} | {"lc": _, "id": [*_, role]} | {"type": role}:
            return role in _USER_ROLES
    return False
