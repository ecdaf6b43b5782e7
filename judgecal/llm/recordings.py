"""A call as a cassette stores it, and a stored reply as a `Reply`."""

import json
from datetime import datetime

from judgecal.core.calls import Call, Json, Question, Reply
from judgecal.core.text import encodable
from judgecal.llm.providers import PROVIDERS, address
from judgecal.store.cassette import UNREADABLE, Cassette, compact

KEY_HEADER = "x-judgecal-key"  # lets vcrpy replay the very same trial


def subject_of(question: Question) -> Json:
    """The fields that say which judge was asked about what."""
    return {
        "judge": question.asker.name,
        "topic": question.topic,
        "item": question.item,
    }


def interaction_for(call: Call, body: Json) -> Json:
    """All that is recorded of a call but its reply. No real header is ever kept."""
    model = call.question.asker.model
    request = {
        "method": "POST",
        "uri": address(model),
        "headers": {"content-type": ["application/json"], KEY_HEADER: [call.key]},
        "body": compact(body),
    }
    subject = subject_of(call.question)
    return {"key": call.key, **subject, "api": model.api, "request": request}


def recorded_reply(cassette: Cassette, key: str) -> Reply:
    recording = cassette.recording(key)
    try:
        body = json.loads(recording.response.body.string)
        reply = PROVIDERS[recording.api].reply(body)
        recorded_at = datetime.fromisoformat(recording.at)
    except UNREADABLE:
        raise cassette.damaged(key) from None
    if recorded_at.tzinfo is None:
        raise cassette.damaged(key)

    reply.text = encodable(reply.text)
    reply.model = encodable(reply.model)
    reply.at = recording.at
    reply.batch = recording.batch
    return reply
