"""Prices calls, expecting their replies to be as long as the recorded ones."""

from collections import defaultdict
from collections.abc import Sequence

from judgecal.core.calls import Call
from judgecal.core.models import Model
from judgecal.llm.priced_calls import PricedCalls
from judgecal.llm.prices import typical_reply
from judgecal.llm.replay import Replay

_SAMPLE_SIZE = 30  # recorded replies from which a usual length is taken


def price_missing(replay: Replay, calls: Sequence[Call], *, batch: bool) -> PricedCalls:
    """Price those of the calls that have no reply yet."""
    _learn_usual_lengths(replay, calls)
    reply_tokens = {}
    for asker in {call.question.asker for call in calls}:
        usual_length = replay.usual_lengths.get((asker.model, asker.one_word))
        reply_tokens[asker.name] = usual_length or typical_reply(asker)
    return PricedCalls(replay.missing(calls), reply_tokens, batch=batch)


def _learn_usual_lengths(replay: Replay, calls: Sequence[Call]) -> None:
    """Note how long earlier replies were, for each model and way of asking it."""
    samples: defaultdict[tuple[Model, bool], list[int]] = defaultdict(list)
    for call in calls:
        question = call.question
        sample = samples[question.asker.model, question.asker.one_word]
        if len(sample) == _SAMPLE_SIZE:
            continue
        if rounds := replay.cassette.rounds(question.digest):
            earlier = Call(question, round=max(rounds), trial=1)
            if replay.holds(earlier):
                sample.append(replay.reply(earlier).output_tokens)

    for way_of_asking, sample in samples.items():
        # A reply may not say what it used.
        lengths = [length for length in sample if length]
        if lengths:
            replay.usual_lengths[way_of_asking] = sum(lengths) // len(lengths) + 1
