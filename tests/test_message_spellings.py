"""Calls and context reach the judge under any usual key, and ratings under none."""

import json

import pytest
from standin import verdict
from support import COLUMN_JUDGE, run, write_spec

from judgecal.core.conversation import as_messages, read_turns, unknown_keys_in
from judgecal.core.readable import turns_text
from judgecal.core.turns import Role, ToolCall, Turn

ARGUMENTS = {"order": 7}
PAID = {"paid": False}
TURNS = [
    Turn(Role.ASSISTANT, calls=(ToolCall("refund", '{"order": 7}'),)),
    Turn(Role.TOOL, '{"paid": false}', name="refund"),
    Turn(Role.ASSISTANT, "Done."),
]
REPLY = {"role": "assistant", "content": "Done."}
TEXT = {"type": "text", "text": "Done."}
CALL = {"toolCallId": "c", "toolName": "refund", "args": ARGUMENTS}
INVOCATION = CALL | {"state": "result", "result": PAID}
DEEPEVAL = {"name": "refund", "output": PAID, "reasoning": None}
SHAPES = {
    "toolCalls": [REPLY | {"toolCalls": [CALL], "toolResults": [INVOCATION]}],
    "toolInvocations": [REPLY | {"toolInvocations": [INVOCATION]}],
    "vercel 4": [
        REPLY
        | {
            "toolInvocations": [INVOCATION],
            "parts": [{"type": "tool-invocation", "toolInvocation": INVOCATION}, TEXT],
        }
    ],
    "vercel 5": [
        {
            "role": "assistant",
            "parts": [
                {"type": "step-start"},
                {
                    "type": "tool-refund",
                    "toolCallId": "c",
                    "state": "output-available",
                    "input": ARGUMENTS,
                    "output": PAID,
                },
                TEXT,
                {"type": "data-feedback", "data": "fail"},
            ],
        }
    ],
    "deepeval": [
        REPLY | {"tools_called": [DEEPEVAL | {"input_parameters": ARGUMENTS}]}
    ],
    "deepeval by alias": [
        REPLY | {"toolsCalled": [DEEPEVAL | {"inputParameters": ARGUMENTS}]}
    ],
    "gemini": [
        {
            "role": "model",
            "parts": [{"functionCall": {"name": "refund", "args": ARGUMENTS}}],
        },
        {
            "role": "user",
            "parts": [
                {
                    "text": None,
                    "function_response": {"name": "refund", "response": PAID},
                }
            ],
        },
        {"role": "model", "parts": [{"text": "Done.", "thoughtSignature": "x"}]},
    ],
    "bedrock": [
        {
            "role": "assistant",
            "content": [
                {"toolUse": {"toolUseId": "c", "name": "refund", "input": ARGUMENTS}}
            ],
        },
        {
            "role": "user",
            "content": [
                {"toolResult": {"toolUseId": "c", "content": [{"json": PAID}]}}
            ],
        },
        {"role": "assistant", "content": [{"text": "Done."}]},
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_spelling_gives_the_same_turns(shape):
    assert read_turns(SHAPES[shape]) == TURNS
    assert unknown_keys_in(SHAPES[shape]) == set()


@pytest.mark.parametrize("key", ["context", "retrieval_context", "retrievalContext"])
def test_what_was_retrieved_stands_before_the_reply(key):
    turns = read_turns([REPLY | {key: ["30 days.", {"text": "No sales.", "id": 4}]}])
    assert turns == [
        Turn(Role.TOOL, "30 days.", name="retrieval"),
        Turn(Role.TOOL, '{"text": "No sales."}', name="retrieval"),
        TURNS[-1],
    ]
    assert read_turns(json.dumps(as_messages(turns))) == turns


@pytest.mark.parametrize(
    "key",
    [
        "id",
        "createdAt",
        "total_tokens",
        "metadata",
        "userFeedback",
        "labels",
        "qa_score",
    ],
)
def test_ratings_and_bookkeeping_are_left_out_without_a_word(key):
    extra = {key: "SECRET"}
    message = REPLY | extra | {"context": [{"text": "A"} | extra]}
    message["parts"] = [{"text": "Done."} | extra]
    message["toolCalls"] = [CALL | extra, {"name": "flat"} | extra]
    assert "SECRET" not in turns_text(read_turns([message]))
    assert unknown_keys_in([message]) == set()


def test_any_other_key_is_named_but_not_shown():
    message = REPLY | {"qa": "SECRET", "empty": [], "context": {"plan": "SECRET"}}
    assert read_turns([message]) == TURNS[-1:]
    assert unknown_keys_in(json.dumps({"messages": [message]})) == {"qa", "plan"}


def test_conversations_that_differ_in_a_call_are_no_copies(api):
    api.script = lambda request: verdict("pass")
    items = []
    for name in ("refund", "delete_account"):
        reply = REPLY | {"toolCalls": [{"name": name, "args": {}}], "steps": ["a"]}
        items.append({"human": "pass", "judge": "pass", "conversation": [reply]})
    write_spec(items, {"built in": {}}, trials=1)
    assert "'steps'" in run().text
    assert len({request.prompt for request in api.requests}) == 2
    columns = {"steps": "conversation[*].steps"}
    write_spec(items, {"built in": {}}, trials=1, columns=columns, show=["steps"])
    assert "leave out" not in run().text
    assert '[["a"]]' in api.requests[-1].prompt
    write_spec(items, COLUMN_JUDGE)
    assert "'steps'" not in run().text
