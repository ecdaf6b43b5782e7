"""What a spec means: values as typed, the holdout, the limits, and its schema."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from support import (
    COLUMN_JUDGE,
    ROOT,
    SPEC,
    judgecal,
    table,
    write,
    write_csv,
    write_spec,
)
from test_spec_mistakes import GOOD, edited

from judgecal.core import limits
from judgecal.core.bars import Bar
from judgecal.core.errors import Mistake, Problems
from judgecal.files.yamlfile import parse_yaml
from judgecal.llm.providers import PROVIDERS
from judgecal.measures.metrics import AGREEMENT, METRICS
from judgecal.measures.probes import PAID_PROBES, PROBES
from judgecal.spec.load import Overrides, load_spec
from judgecal.spec.schema import resolve, spec_schema
from judgecal.store.project import Project


def load():
    return load_spec(Project(Path(SPEC)), Overrides())


def refusal(*options):
    outcome = judgecal("check", SPEC, *options)
    assert outcome.code == 2, outcome.output
    return outcome.text


@pytest.mark.parametrize(
    "text", ["014", "no", "1.10", "12:30", "2026-13-45", "null", "[draft]", "=", "1e3"]
)
def test_values_stay_as_typed(text):
    edited(("No idea.", text))
    assert load().items[1].fields["answer"] == text


def test_categories_called_yes_and_no_are_text():
    edited(
        ("pass/fail", "[yes, no]\n    passing: yes"),
        ("human: pass", "human: Yes"),
        ("human: fail", "human: no"),
    )
    spec = load()
    assert [item.human(spec.criteria[0]) for item in spec.items] == ["yes", "no"]


def test_a_spec_saved_on_windows_means_the_same():
    edited()
    before = load()
    write(SPEC, "\ufeff" + GOOD.replace("\n", "\r\n"))
    assert (load().judges[0].instructions.prompt, load().gates) == (
        before.judges[0].instructions.prompt,
        before.gates,
    )


def test_anchors_and_merges_share_settings():
    edited(
        ("  first:", "  first: &shared"),
        ("cases:", "  second:\n    <<: *shared\n    effort: low\ncases:"),
    )
    first, second = load().judges
    assert (second.instructions.prompt, second.model.effort) == (
        first.instructions.prompt,
        "low",
    )


def cases(count):
    return [
        {
            "id": f"{n}-{label}",
            "case": f"c{n}",
            "answer": f"{n} {label}",
            "human": label,
            "judge": label,
        }
        for n in range(count)
        for label in ("pass", "fail")
    ]


def sides(rows):
    write_csv("specs/a.csv", rows)
    write_spec("a.csv", COLUMN_JUDGE, holdout="40%")
    return {item.id: item.holdout for item in load().items}


def test_the_holdout_takes_about_its_share_and_keeps_each_case_together():
    held = sides(cases(300))
    assert all(held[f"{n}-pass"] == held[f"{n}-fail"] for n in range(300))
    assert 0.33 < sum(held.values()) / 600 < 0.47


def test_adding_or_sorting_items_moves_none_across_the_split():
    assert sides(cases(20)).items() <= sides(cases(40)[::-1]).items()


def split(*rows, judges=COLUMN_JUDGE):
    names = ("id", "case", "split", "human")
    write_spec(
        [
            dict(zip(names, row.split(), strict=True), answer=row, judge="pass")
            for row in rows
        ],
        judges,
    )


BOTH_SIDES = ("1 a dev pass", "2 b dev fail", "3 c Holdout pass", "4 d holdout fail")


def test_a_split_column_chooses_the_sides():
    split(*BOTH_SIDES)
    assert [item.holdout for item in load().items] == [False, False, True, True]


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (BOTH_SIDES[:3], "the holdout side has no failing item"),
        (BOTH_SIDES[1:], "the dev side has no passing item"),
        ((*BOTH_SIDES, "5 a holdout pass"), "the case 'a' is on the other side"),
        ((*BOTH_SIDES, "5 e test pass"), "must be dev or holdout, not 'test'"),
    ],
)
def test_a_split_that_cannot_test_a_judge_is_refused(rows, words):
    split(*rows)
    assert words in refusal()


def test_a_holdout_item_cannot_be_an_example():
    split(*BOTH_SIDES, judges={"taught": {"examples": ["1", "3"]}})
    assert "'3' is in the holdout" in refusal()


def test_a_renamed_label_column_is_hidden_under_both_names():
    write_spec(
        [{"answer": "x", "grade": "pass"}],
        {"j": {"prompt": "{{ grade }}"}},
        columns={"human": "grade"},
    )
    assert "must never see" in refusal()


def test_an_unreadable_scale_does_not_make_every_label_a_mistake():
    write_spec([{"answer": "x", "human": "good"}], scale=["good"])
    assert "not a label" not in refusal()


ALIASES = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40)
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ALIASES, "limit of 5,000,000 values"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 2100}]", "200,000,000 characters"),
        ("a: &a [*a]", "a link to nothing"),
        ("a: " + "[" * 5000 + "]" * 5000, "limit of 30 levels"),
        (GOOD.replace("pass/fail", "-999999 to 999999"), "limit of 101 labels"),
        (GOOD.replace("Is this right?", "x" * 500_001), "limit of 500,000 characters"),
    ],
    ids=["values", "characters", "cycle", "nesting", "labels", "template"],
)
def test_a_spec_past_a_limit_is_refused(text, words):
    write(SPEC, text)
    assert words in refusal()


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        (
            (
                "{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{%"
                " endfor %}"
            ),
            "100,000 times",
        ),
        (
            "{% for a in range(99999) %}" + "x" * 999 + "{% endfor %}",
            "4,000,000 characters",
        ),
        ("{% set a = answer %}" + "{% set a = a ~ a %}" * 60, "4,000,000 characters"),
        (
            "{{ answer" + " | replace('', 'xxxxxxxxx')" * 12 + " }}",
            "4,000,000 characters",
        ),
        ("{{ answer * 9999999999 }}", "but not this"),
        ("{{ 9 ** 9 ** 9 }}", "but not this"),
        ("{{ answer.center(9999999999) }}", "but not this"),
        ("{% include 'other.txt' %}", "but not this"),
        ("{{ answer.__class__ }}", "cannot be filled in"),
        ("{{ " + "(" * 900 + "answer" + ")" * 900 + " }}", "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_prompt_cannot_run_away(prompt, words):
    write_spec(table(1, 0, 0, 1), {"only": {"prompt": prompt}})
    assert words in refusal()


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("YAML_BYTES", "demo.yaml is larger than the limit"),
        ("TABLE_BYTES", "a.csv is larger than the limit"),
        ("ROWS", "row 12: this is past the limit of 10 rows"),
        ("SEGMENT_VALUES", "more than the limit of 10 values"),
    ],
)
def test_files_past_a_limit_are_refused(monkeypatch, limit, words):
    write_csv("specs/a.csv", cases(12))
    write_spec("a.csv", COLUMN_JUDGE, segments=["case"])
    monkeypatch.setattr(limits, limit, 10)
    assert words in refusal()


def described(schema):
    if isinstance(schema, dict):
        yield from (
            (name, resolve(inner))
            for name, inner in schema.get("properties", {}).items()
        )
        for inner in schema.values():
            yield from described(inner)


def test_every_key_has_a_description_and_examples_that_are_valid():
    jsonschema.Draft202012Validator.check_schema(spec_schema())
    validator = jsonschema.Draft202012Validator(spec_schema())
    for name, schema in described(spec_schema()):
        assert schema["description"].endswith("."), name
        for example in schema.get("examples") or schema["enum"]:
            validator.evolve(schema=schema).validate(example)


@pytest.fixture
def fresh_schema():
    """Make the schema anew for a test that changes a table, and again after it."""
    spec_schema.cache_clear()
    yield
    spec_schema.cache_clear()


def test_a_new_row_of_metrics_can_have_a_bar(monkeypatch, fresh_schema):
    metric = replace(AGREEMENT, name="slips", higher_is_better=False)
    monkeypatch.setitem(METRICS, "slips", metric)
    write_spec(table(1, 0, 0, 1), COLUMN_JUDGE, gate={"slips": "5%"})
    assert load().gates["correct"] == (Bar("slips", 0.05, at_least=False),)


def test_a_metric_without_an_example_bar_is_no_key_of_a_gate():
    write_spec(table(1, 0, 0, 1), COLUMN_JUDGE, gate={"offset": "0.5"})
    assert "'offset' is not a key that can stand here" in refusal()


def test_a_new_row_of_probes_can_have_a_bar(monkeypatch, fresh_schema):
    probe = replace(
        PROBES["padding"], name="fine_words", no_effect=0.25, example_bar="at most 40%"
    )
    monkeypatch.setitem(PROBES, "fine_words", probe)
    monkeypatch.setitem(PAID_PROBES, "fine_words", probe)
    write_spec(table(1, 0, 0, 1), probes=["fine words"], gate={"fine_words": "10%"})
    assert "25% is no lean, so no judge can clear this" in refusal()
    assert "Write it like: at most 40%" in refusal()
    assert "fine words" in spec_schema()["properties"]["probes"]["description"]


def test_a_new_provider_is_a_choice_of_api(monkeypatch, fresh_schema):
    monkeypatch.setitem(PROVIDERS, "other", PROVIDERS["openai"])
    write_spec(table(1, 0, 0, 1), api="other")
    assert load().candidate.model.api == "other"


def test_the_schema_states_the_same_limit_on_trials_as_the_command_line():
    assert spec_schema()["properties"]["trials"]["maximum"] == limits.TRIALS


@pytest.mark.parametrize(
    "path", sorted((ROOT / "specs").glob("*.yaml")), ids=lambda path: path.stem
)
def test_an_editor_finds_no_fault_in_a_shipped_spec(path):
    jsonschema.Draft202012Validator(spec_schema()).validate(
        yaml.safe_load(path.read_bytes())
    )
    assert load_spec(Project(path), Overrides()).warnings == ()


@given(
    st.dictionaries(
        st.text("abc_", min_size=1), st.text(st.characters(codec="utf-8")), min_size=1
    )
)
def test_any_text_that_yaml_can_hold_is_read_unchanged(mapping):
    problems = Problems()
    assert parse_yaml(yaml.safe_dump(mapping), "a.yaml", problems) == mapping
    assert not problems


PIECES = st.sampled_from(
    [
        "",
        ":",
        "\t",
        "\n",
        "- ",
        "[",
        "{{",
        "}",
        '"',
        "'",
        "&a ",
        "*a",
        " #",
        "|",
        "\xa0",
        "9",
    ]
)
VALUES = st.recursive(
    st.sampled_from(["", "3", "human", "first", "{{", "1-5", "40%"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["file", "only", "a"]), inner)
    ),
    max_leaves=3,
)


def assert_read_or_explained():
    try:
        assert load().items
    except Mistake as mistake:
        assert all("demo.yaml" in str(problem) for problem in mistake.problems)


@given(st.integers(0, len(GOOD)), st.integers(0, 9), PIECES)
def test_any_slip_of_the_keyboard_gives_a_spec_or_a_placed_message(at, cut, piece):
    write(SPEC, GOOD[:at] + piece + GOOD[at + cut :])
    assert_read_or_explained()


@given(st.sampled_from(sorted(spec_schema()["properties"])), VALUES)
def test_any_value_under_any_key_gives_a_spec_or_a_placed_message(key, value):
    write(SPEC, json.dumps(yaml.safe_load(GOOD) | {key: value}, indent=1))
    assert_read_or_explained()
