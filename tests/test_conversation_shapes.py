"""Every shape of a conversation reads as the same turns."""

import json
import random

import pytest

from judgecal.core.conversation import as_messages, read_turns
from judgecal.core.turns import Role, ToolCall, Turn
from judgecal.files.rows import cell_text

ARGUMENTS = {"order": 700}
ENCODED = '{"order":700}'
RESULT = '{"amount": 25}'
TURNS = [
    Turn(Role.SYSTEM, "Be brief."),
    Turn(Role.USER, "Where is my refund?"),
    Turn(Role.ASSISTANT, calls=(ToolCall("look_up", '{"order": 700}'),)),
    Turn(Role.TOOL, RESULT, name="look_up"),
    Turn(Role.ASSISTANT, "It is on its way."),
]
SYSTEM, ASKED, _, _, REPLY = (turn.text for turn in TURNS)

OPENAI = [
    {"role": "system", "content": SYSTEM},
    {"role": "user", "content": [{"type": "text", "text": ASKED}]},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [
            {"id": "c", "function": {"name": "look_up", "arguments": ENCODED}}
        ],
    },
    {"role": "tool", "tool_call_id": "c", "content": RESULT},
    {"role": "assistant", "content": REPLY},
]
LANGCHAIN = [
    {"type": "system", "content": SYSTEM},
    {"type": "human", "content": ASKED, "name": None},
    {
        "type": "ai",
        "content": "",
        "tool_calls": [{"name": "look_up", "args": ARGUMENTS}],
    },
    {"type": "tool", "content": RESULT},
    {"type": "ai", "content": REPLY, "tool_calls": None},
]
CLASSES = {"system": "System", "human": "Human", "ai": "AI", "tool": "Tool"}
SHAPES = {
    "openai": OPENAI,
    "under messages": {"messages": OPENAI},
    "encoded under input": {"input": json.dumps(OPENAI)},
    "choices": {"messages": OPENAI[:-1], "choices": [{"message": OPENAI[-1]}]},
    "repeated input": {"inputs": {"messages": OPENAI[:2]}, "outputs": OPENAI},
    "responses": {
        "instructions": SYSTEM,
        "input": [
            {"role": "user", "content": [{"type": "input_text", "text": ASKED}]},
            {
                "type": "function_call",
                "call_id": "x",
                "name": "look_up",
                "arguments": ENCODED,
            },
            {"type": "function_call_output", "call_id": "x", "output": RESULT},
        ],
        "output": [
            {
                "type": "message",
                "role": "assistant",
                "content": [{"type": "output_text", "text": REPLY}],
            }
        ],
    },
    "anthropic": {
        "system": [{"type": "text", "text": SYSTEM}],
        "messages": [
            {"role": "user", "content": ASKED},
            {
                "role": "assistant",
                "content": [
                    {
                        "type": "tool_use",
                        "id": "t",
                        "name": "look_up",
                        "input": ARGUMENTS,
                    }
                ],
            },
            {
                "role": "user",
                "content": [
                    {
                        "type": "tool_result",
                        "tool_use_id": "t",
                        "content": [{"type": "text", "text": RESULT}],
                    }
                ],
            },
            {"role": "assistant", "content": [{"type": "text", "text": REPLY}]},
        ],
    },
    "sharegpt": {
        "system": SYSTEM,
        "conversations": [
            {"from": "human", "value": ASKED},
            {
                "from": "function_call",
                "value": json.dumps({"name": "look_up", "arguments": ARGUMENTS}),
            },
            {"from": "observation", "value": RESULT},
            {"from": "gpt", "value": REPLY},
        ],
    },
    "langchain": LANGCHAIN,
    "langchain batch": {"messages": [LANGCHAIN]},
    "langchain data": [{"type": entry["type"], "data": entry} for entry in LANGCHAIN],
    "langchain constructor": [
        {
            "lc": 1,
            "type": "constructor",
            "id": ["langchain", f"{CLASSES[entry['type']]}Message"],
            "kwargs": entry,
        }
        for entry in LANGCHAIN
    ],
    "opentelemetry": {
        "gen_ai.system_instructions": [{"type": "text", "content": SYSTEM}],
        "gen_ai.input.messages": [
            {"role": "user", "parts": [{"type": "text", "content": ASKED}]},
            {
                "role": "assistant",
                "parts": [
                    {
                        "type": "tool_call",
                        "id": "o",
                        "name": "look_up",
                        "arguments": ARGUMENTS,
                    }
                ],
            },
            {
                "role": "tool",
                "parts": [
                    {
                        "type": "tool_call_response",
                        "id": "o",
                        "response": {"amount": 25},
                    }
                ],
            },
        ],
        "gen_ai.output.messages": json.dumps(
            [{"role": "assistant", "parts": [{"type": "text", "content": REPLY}]}]
        ),
    },
    "inspect": [
        *OPENAI[:2],
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [
                {
                    "id": "i",
                    "function": "look_up",
                    "arguments": ARGUMENTS,
                    "type": "function",
                }
            ],
        },
        {"role": "tool", "content": RESULT, "tool_call_id": "i", "function": "look_up"},
        OPENAI[-1],
    ],
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("written", [lambda value: value, json.dumps, cell_text])
def test_every_shape_gives_the_same_turns(shape, written):
    assert read_turns(written(SHAPES[shape])) == TURNS


@pytest.mark.parametrize(
    "text",
    [
        "Customer: Hello there\nAgent: Hi.\nHow can I help?",
        "Customer: Hello there Agent: Hi.\nHow can I help?",
        "[10:02] customer: Hello there\n\n[10:03] agent (Sam): Hi.\nHow can I help?",
        "**User:** Hello there\n**Assistant**: Hi.\nHow can I help?",
        ["Customer: Hello there", "Agent: Hi.\nHow can I help?"],
        [["human", "Hello there"], ["ai", "Hi.\nHow can I help?"]],
        [
            {"author": "Customer", "text": "Hello there"},
            {"author": "Bot", "text": "Hi.\nHow can I help?"},
        ],
    ],
)
def test_speakers_in_text_are_read(text):
    assert [(turn.role, turn.text) for turn in read_turns(text)] == [
        (Role.USER, "Hello there"),
        (Role.ASSISTANT, "Hi.\nHow can I help?"),
    ]


@pytest.mark.parametrize(
    "value",
    [
        "",
        None,
        25,
        [],
        "Ask our Agent: she knows every Customer: all of them.",
        "Agent: hello",
        ["a chunk", "another"],
        {"input": "a question", "output": "an answer"},
        {"role": "user", "plan": "gold"},
        [{"type": "sales_call", "name": "Renewal"}],
        [{"role": "user", "content": "Hi"}, {"role": "narrator", "content": "Later"}],
        "[" * 100_000,
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_values_are_no_conversation(value):
    assert read_turns(value) is None


def test_an_image_is_marked_and_told_from_another():
    def text_with(url):
        image = {"type": "image_url", "image_url": {"url": url}}
        (turn,) = read_turns({"role": "user", "content": ["See this", image]})
        return turn.text

    assert text_with("a.png").startswith("See this\n\n[image ")
    assert text_with("a.png").endswith(", not shown]")
    assert text_with("a.png") != text_with("b.png")


def test_results_follow_the_order_of_their_calls():
    calls = [{"id": city, "name": "weather", "args": {"city": city}} for city in "ab"]
    turns = read_turns(
        [
            {"role": "assistant", "tool_calls": calls},
            {"role": "tool", "tool_call_id": "b", "content": "rain", "status": "error"},
            {"role": "tool", "tool_call_id": "a", "content": "sun"},
        ]
    )
    assert turns[1:] == [
        Turn(Role.TOOL, "sun", name="weather"),
        Turn(Role.TOOL, "rain", name="weather", is_error=True),
    ]


@pytest.mark.parametrize(
    ("value", "last"),
    [
        (
            [{"type": "mcp_call", "name": "f", "arguments": "{}", "output": "ok"}],
            Turn(Role.TOOL, "ok", name="f"),
        ),
        (
            {"role": "assistant", "content": "", "refusal": "No."},
            Turn(Role.ASSISTANT, "No."),
        ),
        ({"messages": OPENAI[:2], "response": REPLY}, Turn(Role.ASSISTANT, REPLY)),
        ([OPENAI[1], {"role": "assistant"}], Turn(Role.ASSISTANT)),
        (
            {"from": "function_call", "value": '[{"name": "a"}, {"name": "b"}]'},
            Turn(Role.ASSISTANT, calls=(ToolCall("a", "{}"), ToolCall("b", "{}"))),
        ),
    ],
)
def test_nothing_that_was_said_is_dropped(value, last):
    assert read_turns(value)[-1] == last


def _damaged(value, chooser):
    if chooser.random() < 0.04:
        return chooser.choice([None, 3, True, "", "text", [], {}, [[]], {"a": 1}])
    if isinstance(value, list):
        return [_damaged(entry, chooser) for entry in value if chooser.random() > 0.1]
    if isinstance(value, dict):
        return {key: _damaged(entry, chooser) for key, entry in value.items()}
    return value


def test_whatever_is_read_is_read_back_the_same():
    chooser = random.Random(1)
    read = 0
    for _ in range(3000):
        turns = read_turns(_damaged(chooser.choice(list(SHAPES.values())), chooser))
        if turns:
            read += 1
            assert read_turns(json.dumps(as_messages(turns))) == turns
    assert read > 1000
