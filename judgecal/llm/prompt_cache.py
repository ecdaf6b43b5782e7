"""The start that many prompts share, which a provider can cache at a lower price."""

from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

from judgecal.core.calls import Prompt, Question
from judgecal.llm.prices import smallest_cached, tokens_in

# The first few calls go out together, and each of those pays to write the cache.
_FEWEST_CALLS = 8
# A start that adds less than this part of the smallest cached is not worth a split.
_SMALL_PART = 4


class SharedStart(NamedTuple):
    """The system prompt, and as much of the user's prompt as never changes."""

    user_characters: int
    tokens: int  # of both


def start_to_cache(questions: Sequence[Question]) -> SharedStart | None:
    """The start that these calls' prompts share, if caching it pays."""
    smallest = smallest_cached(questions[0].asker.model)
    if smallest is None or len(questions) < _FEWEST_CALLS:
        return None
    if any(question.tokens < smallest for question in questions):
        return None
    shared = _shared_lines(questions)
    if shared is None:
        return None

    user_start = shared.user
    adds_little = tokens_in(user_start) < smallest // _SMALL_PART
    if adds_little and tokens_in(shared.system) >= smallest:
        user_start = ""
    tokens = tokens_in(shared.system + user_start)
    if tokens < smallest:
        return None
    return SharedStart(user_characters=len(user_start), tokens=tokens)


def _shared_lines(questions: Sequence[Question]) -> Prompt | None:
    """The whole lines that every prompt starts with. None if system prompts differ."""
    first = questions[0].prompt()
    start = first.user
    for question in dict.fromkeys(questions):
        prompt = question.prompt()
        if prompt.system != first.system:
            return None
        if not prompt.user.startswith(start):
            start = commonprefix([start, prompt.user])  # noqa: RUF071
    end_of_last_line = start.rfind("\n") + 1
    return Prompt(system=first.system, user=start[:end_of_last_line])
