"""Prompt templates give the text that Jinja gives, within a budget of work."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jinja2.sandbox import SandboxedEnvironment
from support import SPEC, judgecal, table, write_spec

from judgecal.core import limits
from judgecal.judges.prompts.template_errors import BadTemplate, PastLimit
from judgecal.judges.prompts.templates import Template

LONG = {"answer": "Some words, and more.\n" * 20_000}
LINES = (
    "{% for line in answer.splitlines() %}{{ loop.index }}. {{ line | trim }}\n{%"
    " endfor %}"
)
COSTLY = "{% for n in range(9000) %}{% endfor %}{{ answer }}"

ORDINARY = [
    LINES,
    (
        "{% set lines = answer.split('\n') %}{% for n in range(lines | length) %}{{"
        " lines[n][:9] }}{% endfor %}"
    ),
    (
        "{% for word in answer.split() if word.lower() in ['some', 'a'] %}{{ word ~"
        " loop.last }}{% endfor %}"
    ),
    (
        "{{ answer | tojson }} {{ {'b': [answer], 'a': 1} | tojson(indent=2) }} {{"
        " answer | tojson + '<' }}"
    ),
    (
        "{{ answer | truncate(20) | upper }} {{ answer | title | replace('A', 'b') }}"
        " {{ answer | int + 1 }}"
    ),
    (
        "{{ answer.split() | sort(reverse=true) | join(', ') }} {{ answer[:5] | list }}"
        " {{ answer.strip('a.') }}"
    ),
    (
        "{% for key, text in {'x': answer}.items() %}{{ (key, text | length is even)"
        " }}{% endfor %}"
    ),
    (
        "{{ notes | default('none') }} {{ notes is defined }} {{ 1 < answer | length <"
        " 9 }} {{ -7 // 2 }}"
    ),
]


def assert_as_jinja(source, fields):
    jinja = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True).from_string(
        source
    )
    assert Template(source).render(fields, {}) == jinja.render(fields).strip()


@given(st.sampled_from(ORDINARY), st.text(st.sampled_from("aA .\n<'é1"), max_size=40))
def test_the_text_is_what_jinja_gives(source, answer):
    assert_as_jinja(source, {"answer": answer})


@pytest.mark.parametrize("source", ORDINARY, ids=range(len(ORDINARY)))
def test_a_long_field_is_within_the_budget(source):
    assert_as_jinja(source, LONG)


@pytest.mark.parametrize(
    "expression",
    [
        "range(100000) | sort | length",
        "range(100000) | list | first",
        "numbers | join | length",
        "numbers | tojson | length",
        "numbers == numbers",
        "-1 in numbers",
        "-1 is in numbers",
        "-1 is in(seq=numbers)",
        "numbers[1:] | length",
        "(numbers + numbers) | length",
        "[numbers] | length",
        "'z' in answer",
        "answer[1:] | length",
        "(answer ~ n) | length",
        "answer.split() | length",
        "answer.upper() | length",
        "answer | title | length",
        "answer | replace('z', '') | length",
        "answer is lower",
        "{'a': 1}[answer] is defined",
    ],
)
def test_every_operation_in_a_loop_is_paid_for(monkeypatch, expression):
    monkeypatch.setattr(limits, "TEMPLATE_STEPS", 1_000_000)
    source = (
        "{% set numbers = range(9999) | list %}{% for n in range(999) %}{{ X }}{%"
        " endfor %}"
    )
    with pytest.raises(PastLimit, match="1,000,000 steps"):
        Template(source.replace("X", expression)).render(LONG, {})


@pytest.mark.parametrize(
    "source",
    [
        "{{ [1] | tojson(indent=300000000) }}",
        "{{ range(99999) | list | tojson(answer) }}",
        "{{ answer.strip(answer) }}",
        "{{ answer | sort(attribute=answer) }}",
        "{{ answer | join(answer) }}",
        "{% set a = [1] %}" + "{% set a = [a, a] %}" * 60,
        "{% for n in range(99999) %}" + "{% if n %}{% endif %}" * 99 + "{% endfor %}",
        (
            "{{ answer | replace('Some words, and more.\n', 'ffffffffffffffffffff') |"
            " int(base=16) // 7 }}"
        ),
    ],
    ids=lambda source: source[:30],
)
def test_one_costly_operation_is_refused(source):
    with pytest.raises(PastLimit):
        Template(source).render(LONG, {})


@pytest.mark.parametrize(
    "source",
    [
        "{% set range = answer.center %}{{ range(9999) }}",
        "{{ {'split': answer.center}.split(9999) }}",
        "{{ '%9999d' is odd }}",
        "{{ answer.__class__ }}",
        "{% for n in range(1) %}{{ loop._iterator }}{% endfor %}",
    ],
)
def test_what_is_not_allowed_cannot_be_reached_another_way(source):
    with pytest.raises(BadTemplate):
        Template(source).render({"answer": "Hi"}, {})


def test_many_items_that_each_stay_below_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "TEMPLATE_STEPS", 200_000)
    write_spec(table(50, 0, 0, 50), {"only": {"prompt": COSTLY}})
    outcome = judgecal("check", SPEC)
    assert outcome.code == 2
    assert outcome.output.count("over the items so far") == 1


def test_work_in_proportion_to_the_items_never_adds_up(monkeypatch):
    monkeypatch.setattr(limits, "TEMPLATE_STEPS", 20_000)
    prompt = Template(LINES)
    for number in range(50):
        prompt.render({"answer": f"Line {number}\n" * 300}, {})


def test_a_prompt_that_passed_the_check_can_be_made_again_for_sending(monkeypatch):
    monkeypatch.setattr(limits, "TEMPLATE_STEPS", 200_000)
    prompt = Template(COSTLY)
    fields = {"answer": "Hi"}
    assert {prompt.render(fields, {}) for _ in range(20)} == {"Hi"}


def test_a_missing_field_called_credit_limit_does_not_hide_other_mistakes():
    items = table(2, 0, 0, 1)
    items[0]["credit_limit"] = "500"
    items[1]["plan"] = "Basic"
    write_spec(
        items,
        {"one": {"prompt": "{{ credit_limit }}"}, "two": {"prompt": "{{ plan }}"}},
    )
    output = judgecal("check", SPEC).output
    assert output.count("this item has no 'credit_limit'") == 2
    assert output.count("this item has no 'plan'") == 2


def test_a_missing_part_is_not_blamed_on_a_field_of_the_same_name():
    with pytest.raises(BadTemplate, match="something that is not there"):
        Template("{% if notes %}{% endif %}{{ answer.notes }}").render(
            {"answer": "Hi"}, {}
        )
