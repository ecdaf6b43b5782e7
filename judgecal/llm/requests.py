"""A prompt as a question that can be priced, sent and found again in a cassette."""

from collections.abc import Callable

from judgecal.core.calls import Asker, Prompt, Question
from judgecal.core.errors import Place
from judgecal.llm.prices import tokens_in
from judgecal.llm.providers import digest

_SCHEMA_TOKENS = 60


def make_question(
    asker: Asker,
    make_prompt: Callable[[], Prompt],
    *,
    topic: str,
    item: str,
    holdout: bool = False,
    place: Place | None = None,
) -> Question:
    prompt = make_prompt()
    tokens = tokens_in(prompt.system + prompt.user)
    if prompt.schema:
        tokens += _SCHEMA_TOKENS
    return Question(
        asker=asker,
        topic=topic,
        item=item,
        digest=digest(asker.model, prompt),
        tokens=tokens,
        prompt=make_prompt,
        holdout=holdout,
        place=place,
    )
