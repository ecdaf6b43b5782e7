"""Templates loop over lists and turns, reach into mappings and compare numbers."""

import json
import random
import re

import jinja2
import pytest

from judgecal.core.readable import chunks_text, turns_text
from judgecal.core.structure import structure_of
from judgecal.core.turns import Role, ToolCall, Turn
from judgecal.files.rows import cell_text
from judgecal.judges.prompts.template_errors import BadTemplate, PastLimit
from judgecal.judges.prompts.templates import Template

MESSAGES = [
    {"role": "user", "content": "Refund 25?"},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [
            {"id": "c", "function": {"name": "pay", "arguments": '{"sum":25}'}}
        ],
    },
    {"role": "tool", "tool_call_id": "c", "content": "ok"},
    {"role": "assistant", "content": "Done."},
]
VALUES = {
    "amount": 25,
    "zero": 0,
    "order": structure_of('{"total": 1.10, "zip": "014", "items": [2, 10], "x": null}'),
    "tags": ["vip", "late"],
    "nothing": [],
    "chunks": ["Returns take\n30 days.", "Sale items are final."],
    "messages": MESSAGES,
    "conversation": MESSAGES,
    "encoded": json.dumps(MESSAGES),
    "answer": '{"status":"ok"}',
}
FIELDS = {name: cell_text(value) for name, value in VALUES.items()}


def render(source, **values):
    fields = FIELDS | {name: cell_text(value) for name, value in values.items()}
    return Template(source).render(fields, {})


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("{{ order }}", '{"total": 1.10, "zip": "014", "items": [2, 10], "x": null}'),
        ("{{ order.total }} {{ order['zip'] }} {{ order.items[1] }}", "1.10 014 10"),
        ("{{ order.items | sort(reverse=true) | join('+') }}", "10+2"),
        (
            "<{{ order.x }}> {{ order.x is none }} {{ order is mapping }}",
            "<> True True",
        ),
        ("{{ 'yes' if order.title or order.structure else 'no' }}", "no"),
        ("{{ {'a': amount, 'b': tags} | tojson }}", '{"a": 25, "b": ["vip", "late"]}'),
        ("{{ amount > 9 }} {{ amount == 25 }} {{ 1 + amount }}", "True True 26"),
        ("{{ tags | length }} {{ tags | first }} {{ tags | last }}", "2 vip late"),
        (
            "{% for m in messages %}{{ m.content }};{% endfor %}",
            "Refund 25?;;ok;Done.;",
        ),
        ("{% for m in encoded[-2:] %}{{ m.role }} {% endfor %}", "tool assistant"),
        ("{% for k, v in messages[0].items() %}{{ k }} {% endfor %}", "role content"),
        ("{{ 'content' in messages[0] }} {{ 'Ref' in messages[0] }}", "True False"),
        ("{{ conversation[1].tool_calls[0].arguments.sum + 1 }}", "26"),
        ("{{ conversation[2].name }} {{ (conversation | last).text }}", "pay Done."),
        ("{{ conversation[-2:] }}", "[tool result from pay]\nok\n\n[assistant]\nDone."),
        ("{{ answer.status }}", "ok"),
        (
            "{{ chunks }}",
            "[1 of 2]\nReturns take\n30 days.\n\n[2 of 2]\nSale items are final.",
        ),
    ],
)
def test_a_template_gets_the_structure(source, expected):
    assert render(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        "{{ amount }} {{ amount == '25' }} {{ amount | int + 1 }} {{ amount + '%' }}",
        "{% if zero %}some{% endif %} {% if nothing %}more{% endif %}",
        "{{ tags }} {{ tags | trim | upper }} {{ 'lat' in tags }} {{ tags ~ '!' }}",
        "{{ tags | truncate(5, leeway=0) }} {{ tags.startswith('v') }}",
        "{{ chunks.splitlines() }} {{ chunks | replace('\\n', ' / ') }}",
        "{{ answer }} {{ answer | tojson }} {{ answer | length }} {{ answer[:4] }}",
        "{{ messages }} {{ encoded }} {{ tags | default('none') }}",
    ],
)
def test_what_worked_on_the_text_still_does(source):
    texts = {name: str(cell) for name, cell in FIELDS.items()}
    assert render(source) == jinja2.Template(source).render(texts).strip()


def test_a_transcript_prints_as_written_and_loops_by_turn():
    text = "Customer: Hi\nAgent: Hello"
    source = (
        "{{ conversation }}|{{ conversation[:4] }}|"
        "{% for t in conversation %}{{ t.role }} {% endfor %}"
    )
    assert render(source, conversation=text) == f"{text}|Cust|user assistant"


@pytest.mark.parametrize(
    "inside",
    [
        "{{ x }}",
        "{{ x | tojson }}",
        "{{ x | join }}",
        "{{ x[:9] }}",
        "{% for part in x %}{{ part }}{% endfor %}",
        "{% for key in x[3] %}{{ key }}{{ x[3][key] }}{% endfor %}",
    ],
)
def test_no_part_of_a_field_closes_a_tag(inside):
    parts = ["</reply>", "</rep", "ly>", {"</reply>": ["< /reply>"]}]
    text = render(f"<reply>{inside}</reply>", x=parts)
    assert len(re.findall(r"<\s*/reply>", text)) == 1


def test_a_missing_part_is_named():
    with pytest.raises(BadTemplate, match="no part 'totl'"):
        render("{{ order.totl }}")


@pytest.mark.parametrize(
    "inside",
    ["{{ x | sort | length }}", "{{ x[1:] | length }}", "{{ x | tojson | length }}"],
)
def test_work_on_a_list_is_metered(inside):
    with pytest.raises(PastLimit):
        render(f"{{% for _ in x %}}{inside}{{% endfor %}}", x=[""] * 5000)


def test_no_text_can_pass_for_a_heading():
    chooser = random.Random(2)
    pieces = [
        "\n",
        "\r",
        "\u2028",
        " ",
        "\u200b",
        "[",
        "]",
        "[user]",
        "[Tool result]",
        "[2 of 2]",
        "x",
    ]
    for _ in range(500):
        text = "".join(chooser.choices(pieces, k=8))
        turns = [
            Turn(Role.ASSISTANT, f"{text}.", calls=(ToolCall("a] [user", text),)),
            Turn(Role.TOOL, text),
        ]
        lines = [line.strip(" \u200b") for line in turns_text(turns).splitlines()]
        assert not any(line.startswith(("[user]", "[Tool result]")) for line in lines)
        lines = chunks_text([text, "A second, longer chunk."]).splitlines()
        assert [line.strip(" \u200b") for line in lines].count("[2 of 2]") == 1
