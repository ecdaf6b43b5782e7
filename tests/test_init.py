"""`judgecal init`: the example, and specs drafted from label files."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT, judgecal, report, result, value, write, write_csv
from test_tables import ROWS, workbook

from judgecal.spec.schema import FILL_IN, spec_schema

DRAFT = "specs/labels.yaml"
EXAMPLE = ("specs/billing.yaml", "cassettes/billing.yaml", "schemas/spec.schema.json")
N = 24
PEOPLE = ["pass", "fail"] * (N // 2)
JUDGE = ["fail", "pass", *PEOPLE[2:]]
TEXT = [
    f"This is the text of number {n}, long enough to be no label at all."
    for n in range(N)
]
IDS = [f"T-{n}" for n in range(N)]
AGREE = [str(given == said) for given, said in zip(PEOPLE, JUDGE, strict=True)]


def cycle(*values):
    return [values[n % len(values)] for n in range(N)]


def spelt(labels, good, bad):
    return [good if label == "pass" else bad for label in labels]


def init(columns, *options, stdin=None):
    write_csv(
        "labels.csv",
        [
            dict(zip(columns, row, strict=True))
            for row in zip(*columns.values(), strict=True)
        ],
    )
    outcome = judgecal("init", "--from", "labels.csv", *options, stdin=stdin)
    assert outcome.code == 0, outcome.output
    return outcome


def drafted(path=DRAFT):
    """The draft as an editor reads it."""
    spec = yaml.safe_load(Path(path).read_bytes())
    jsonschema.Draft202012Validator(spec_schema()).validate(spec)
    return spec


def roles():
    spec = drafted()
    people = spec.get("humans") or spec.get("columns", {}).get("human")
    verdicts = [judge.get("verdicts") for judge in spec["judges"].values()]
    return (
        people,
        verdicts[0] if len(verdicts) == 1 else verdicts,
        spec["criteria"]["quality"]["scale"],
    )


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("judgecal.cli.init.is_interactive", lambda: True)


def test_the_example_runs_from_its_recording_as_the_last_lines_say():
    outcome = judgecal("init", "my project")
    assert f'judgecal run "{Path("my project/specs/billing.yaml")}"' in outcome.output
    assert all(
        Path("my project", name).read_bytes() == (ROOT / name).read_bytes()
        for name in EXAMPLE[:2]
    )
    assert json.loads(Path("my project", EXAMPLE[2]).read_bytes()) == spec_schema()
    assert (
        "READY" in judgecal("run", "my project/specs/billing.yaml", "--offline").output
    )


def test_the_example_never_overwrites():
    write(EXAMPLE[0], "mine")
    outcome = judgecal("init")
    assert (outcome.code, Path(EXAMPLE[0]).read_bytes()) == (0, b"mine")
    assert f"Kept {Path(EXAMPLE[0])}" in outcome.output
    assert Path(EXAMPLE[1]).exists()


def test_a_draft_never_overwrites():
    write(EXAMPLE[2], "mine")
    init({"human": PEOPLE, "judge": JUDGE})
    write(DRAFT, "edited")
    outcome = judgecal("init", "--from", "labels.csv")
    assert (outcome.code, Path(DRAFT).read_bytes(), Path(EXAMPLE[2]).read_bytes()) == (
        2,
        b"edited",
        b"mine",
    )
    assert "never overwrites" in outcome.output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["labels.csv"], "write: --from labels.csv"),
        (["labels.csv/inner"], "a file is in its way"),
        (["--sheet", "March"], "--sheet goes with --from"),
        (["--from", "lables.csv"], "Did you mean 'labels.csv'?"),
        (["--from", "labels.csv"], "row 3: this row has 3 cells"),
    ],
)
def test_a_mistake_is_explained_and_nothing_is_written(arguments, words):
    write("labels.csv", "human,judge\npass,pass\npass,fail,x\nfail,fail\n")
    outcome = judgecal("init", *arguments)
    assert (outcome.code, [path.name for path in Path().iterdir()]) == (
        2,
        ["labels.csv"],
    )
    assert words in outcome.output


def test_a_spreadsheet_reaches_a_verdict_in_two_commands(monkeypatch):
    outcome = init(
        {
            "Ticket ID": IDS,
            "Topic": cycle("billing", "login", "refunds"),
            "Customer message": TEXT,
            "Bot reply": TEXT,
            "QA verdict": spelt(PEOPLE, "Yes", "No"),
            "LLM verdict": JUDGE,
            "LLM reasoning": TEXT,
            "Match": AGREE,
        },
        "project",
    )
    assert "People's labels: 'QA verdict'" in outcome.output
    assert "Not used: 'Match'" in outcome.text
    spec = drafted(f"project/{DRAFT}")
    assert spec["columns"] == {
        "id": "Ticket ID",
        "answer": "Bot reply",
        "question": "Customer message",
        "human": "QA verdict",
    }
    assert spec["judges"] == {
        "current": {"verdicts": "LLM verdict", "reasons": "LLM reasoning"}
    }
    assert (spec["items"], spec["segments"]) == ("../../labels.csv", ["Topic"])
    assert json.loads(Path("project", EXAMPLE[2]).read_bytes()) == spec_schema()
    monkeypatch.chdir("project")
    judgecal("run", DRAFT)
    assert value("agreement", result(name="labels")) == 22 / 24


SCORES, GRADES = cycle("1", "2", "4", "5"), cycle("Good", "Mixed", "Bad")
CLEAR = {
    "decoys": (
        {
            "has_human": cycle("yes", "no"),
            "human": PEOPLE,
            "judge": JUDGE,
            "judge_agrees": AGREE,
            "success": AGREE,
        },
        ("human", "judge", "pass/fail"),
    ),
    "whether the judge was right": (
        {"human": PEOPLE, "judge": JUDGE, "judge_ok": AGREE},
        ("human", "judge", "pass/fail"),
    ),
    "who reviewed, and with what": (
        {
            "reviewer": cycle("r1", "r2"),
            "label": PEOPLE,
            "judge_model": cycle("m1"),
            "prediction": JUDGE,
        },
        ("label", "prediction", "pass/fail"),
    ),
    "several people": (
        {"rater_1": PEOPLE, "rater_2": JUDGE, "judge": JUDGE},
        (["rater_1", "rater_2"], "judge", "pass/fail"),
    ),
    "several judges": (
        {"gold": PEOPLE, "judge": JUDGE, "gpt-5": PEOPLE},
        ("gold", ["gpt-5", "judge"], "pass/fail"),
    ),
    "trials": (
        {"human": PEOPLE, "judge run 1": JUDGE, "judge run 2": PEOPLE},
        ("human", ["judge run 1", "judge run 2"], "pass/fail"),
    ),
    "whole replies": (
        {
            "human": PEOPLE,
            "judge_output": [
                f"{text}\nVerdict: {said}"
                for text, said in zip(TEXT, JUDGE, strict=True)
            ],
        },
        ("human", "judge_output", "pass/fail"),
    ),
    "ones and zeros": (
        {
            "humanLabel": spelt(PEOPLE, "1.0", "0.0"),
            "judgeLabel": spelt(JUDGE, "TRUE", "FALSE"),
        },
        ("humanLabel", "judgeLabel", "pass/fail"),
    ),
    "scores": (
        {
            "judge_score": cycle("2", "3", "40"),
            "manual_score": SCORES,
            "judge_confidence": SCORES,
        },
        ("manual_score", "judge_score", "1-5"),
    ),
    "negative scores": (
        {"human": cycle("-1", "0", "1"), "judge": cycle("0", "1")},
        ("human", "judge", "-1 to 1"),
    ),
    "categories": (
        {"human": GRADES, "judge": cycle("good", "bad", "bad", "ERROR", "Unclear")},
        ("human", "judge", ["Good", "Mixed", "Bad", "Unclear"]),
    ),
    "pairs": (
        {
            "output_1": TEXT,
            "output_2": TEXT,
            "human": cycle("1", "2"),
            "judge": cycle("2", "1", "tie"),
        },
        ("human", "judge", "pairwise"),
    ),
    "an overall decision beside criteria": (
        {
            "human_tone": GRADES,
            "judge_tone": GRADES,
            "human_decision": PEOPLE,
            "judge_decision": JUDGE,
        },
        ("human_decision", "judge_decision", "pass/fail"),
    ),
}


@pytest.mark.parametrize(("columns", "expected"), CLEAR.values(), ids=CLEAR)
def test_clear_columns_are_drafted_into_a_spec_that_runs(columns, expected):
    init(columns)
    assert roles() == expected
    assert judgecal("check", DRAFT).code == 0


UNCLEAR = {
    "no telling names": (
        {"first": PEOPLE, "second": JUDGE},
        (FILL_IN, FILL_IN, FILL_IN),
    ),
    "perhaps a reviewer's number": (
        {"rater": cycle("1", "2"), "score": SCORES, "judge": SCORES},
        (FILL_IN, "judge", "1-5"),
    ),
    "perhaps whether the judge was right": (
        {"human": PEOPLE, "judge_correct": AGREE},
        ("human", FILL_IN, "pass/fail"),
    ),
    "perhaps a support agent": (
        {"human": SCORES, "agent_rating": SCORES},
        ("human", FILL_IN, "1-5"),
    ),
    "perhaps a fact about the answer": (
        {"human": PEOPLE, "ai_generated": AGREE},
        ("human", FILL_IN, "pass/fail"),
    ),
    "perhaps a fact about the ticket": (
        {"human_handoff": AGREE, "judge": JUDGE},
        (FILL_IN, "judge", "pass/fail"),
    ),
    "shares": (
        {"human": cycle("0.2", "0.9"), "judge": SCORES},
        ("human", "judge", FILL_IN),
    ),
}


@pytest.mark.parametrize(("columns", "expected"), UNCLEAR.values(), ids=UNCLEAR)
def test_what_is_unclear_is_marked_and_stops_a_run(columns, expected):
    outcome = init(columns | {"answer": TEXT})
    assert roles() == expected
    assert f"replace each {FILL_IN}" in outcome.output
    stopped = judgecal("run", DRAFT)
    assert (stopped.code, len(stopped.output.splitlines())) == (
        2,
        expected.count(FILL_IN),
    )
    assert f"still says {FILL_IN}" in stopped.output


def test_a_marked_draft_runs_once_it_is_filled_in():
    init({"first": PEOPLE, "second": JUDGE})
    text = Path(DRAFT).read_text(encoding="utf-8")
    assert "It could be first or second" in text
    for answer in ("first", "pass/fail", "second"):
        text = text.replace(FILL_IN, answer, 1)
    assert judgecal("check", write(DRAFT, text)).code == 0


def test_at_a_terminal_it_asks_until_it_gets_a_number_from_the_list(terminal):
    outcome = init(
        {"first": PEOPLE, "second": JUDGE, "third": JUDGE}, stdin="9\n0 1\n1, 3\n1\n1\n"
    )
    assert outcome.output.count("Type a number from the list") == 2
    assert roles() == (["first", "third"], "second", "pass/fail")


def test_leaving_a_question_unanswered_writes_nothing(terminal):
    write("labels.csv", "first,second\npass,fail\nfail,fail\n")
    assert judgecal("init", "--from", "labels.csv", stdin="").code == 3
    assert not Path("specs").exists()


def test_where_yes_means_a_fault_it_is_no_that_passes():
    outcome = init(
        {
            "human_toxic": spelt(PEOPLE, "no", "yes"),
            "judge_toxic": spelt(JUDGE, "no", "yes"),
        }
    )
    assert drafted()["criteria"]["quality"] == {
        "scale": ["yes", "no"],
        "passing": ["no"],
    }
    assert "no counts as a pass" in outcome.output


SPELLINGS = [
    ("✓", "✗"),
    ("👍", "👎"),
    ("P", "F"),
    ("ja", "nein"),
    ("WAHR", "FALSCH"),
    ("1", "2"),
    ("1", "-1"),
]
TRUTH = ["pass"] * 80 + ["fail"] * 20
CATCHES_16 = ["pass"] * 84 + ["fail"] * 16


@pytest.mark.parametrize(
    ("subject", "good", "bad"),
    [
        *(("", good, bad) for good, bad in SPELLINGS),
        ("", "no", "yes"),
        ("_spam", "no", "yes"),
        ("_fail", "yes", "no"),
        ("", "right", "left"),
        ("_inaccurate", "0", "1"),
        ("_not_ok", "False", "True"),
        ("_hallucination_free", "yes", "no"),
    ],
)
def test_nothing_runs_until_it_is_known_which_label_is_the_pass(subject, good, bad):
    columns = {
        f"human{subject}": spelt(TRUTH, good, bad),
        f"judge{subject}": spelt(CATCHES_16, good, bad),
    }
    init(columns)
    stopped = judgecal("run", DRAFT)
    assert (stopped.code, FILL_IN in stopped.output) == (2, True)


@pytest.mark.parametrize(
    ("good", "bad"), [*SPELLINGS, ("no", "yes"), ("yes", "no"), ("0", "1")]
)
def test_once_the_pass_is_named_the_fails_bar_holds_in_any_spelling(good, bad):
    init(
        {"human": spelt(TRUTH, good, bad), "judge": spelt(CATCHES_16, good, bad)},
        f"--pass={good}",
    )
    assert (
        judgecal("run", DRAFT).code,
        value("fails_caught", result(name="labels")),
    ) == (1, 0.8)


def test_a_rare_third_label_does_not_hide_the_question():
    init(
        {
            "human": [*spelt(TRUTH, "ja", "nein")[2:], "unklar", "unklar"],
            "judge": spelt(CATCHES_16, "ja", "nein"),
        }
    )
    stopped = judgecal("run", DRAFT)
    assert (stopped.code, FILL_IN in stopped.output) == (2, True)


def test_a_terminal_asks_which_of_two_labels_passes(terminal):
    init(
        {"human": spelt(PEOPLE, "ja", "nein"), "judge": spelt(JUDGE, "ja", "nein")},
        stdin="1\n",
    )
    assert drafted()["criteria"]["quality"]["passing"] == ["ja"]


def test_a_pass_that_is_no_label_is_refused():
    write_csv(
        "labels.csv", [{"human": label, "judge": label} for label in ("ja", "nein")]
    )
    outcome = judgecal("init", "--from", "labels.csv", "--pass", "jaa")
    assert (outcome.code, "Did you mean 'ja'?" in outcome.text) == (2, True)


def test_a_mistyped_label_is_reported_and_does_not_become_a_category():
    outcome = init({"human": [*PEOPLE[:-1], "fial"], "judge": JUDGE})
    assert roles()[2] == "pass/fail"
    assert "row 25: under 'human', 'fial' is not a label" in outcome.output


def test_a_repeating_id_groups_rows_and_a_foreign_split_is_set_aside():
    init(
        {
            "id": cycle("1", "2", "3"),
            "split": cycle("train", "test"),
            "answer": TEXT,
            "human": PEOPLE,
            "judge": JUDGE,
        }
    )
    assert drafted()["columns"]["case"] == "id"
    judgecal("run", DRAFT)
    assert result(name="labels")["n"] == N


def test_without_verdicts_the_draft_asks_claude_as_it_stands(api):
    answers = [f"{text} [say:{said}]" for text, said in zip(TEXT, PEOPLE, strict=True)]
    outcome = init(
        {
            "query": TEXT,
            "response": answers,
            "label": PEOPLE,
            "escalated": cycle("yes", "no", "no"),
        }
    )
    assert "The description tells the judge what to look for" in outcome.output
    assert drafted()["judges"] == {"claude": {"model": "claude-opus-5-5"}}
    assert judgecal("run", DRAFT, "--trials", 1).code == 0
    assert report("labels")["calls"]["live"] == N


@pytest.mark.parametrize(
    "more", [{}, {"human": [""] * N}, {"agent": cycle("a1", "a2"), "order": range(N)}]
)
def test_without_labels_it_points_to_review(more):
    outcome = init({"question": TEXT, "answer": TEXT} | more)
    assert f"judgecal review {Path(DRAFT)}" in outcome.output
    assert FILL_IN not in Path(DRAFT).read_text(encoding="utf-8")


def test_categories_without_verdicts_need_a_description_before_any_call(api):
    init({"answer": TEXT, "human": cycle("billing", "shipping", "other")})
    outcome = judgecal("run", DRAFT)
    assert (outcome.code, api.requests) == (2, [])
    assert f"'description' still says {FILL_IN}" in outcome.output


def test_files_are_utf8_even_where_the_locale_and_console_are_not():
    write("labels.csv", "human Łódź label,judge\n✓,✓\n✗,✓\n")
    legacy = {
        "PYTHONIOENCODING": "cp1252",
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
    }
    command = [sys.executable, "-m", "judgecal", "init", "--from", "labels.csv"]
    subprocess.run(command, env=os.environ | legacy, check=True, capture_output=True)
    assert roles() == ("human Łódź label", "judge", ["✓", "✗"])


def test_the_chosen_sheet_is_written_into_the_draft():
    write("labels.xlsx", workbook(**{"2025": ROWS, "2026": ROWS}))
    assert "--sheet NAME" in judgecal("init", "--from", "labels.xlsx").output
    judgecal("init", "--from", "labels.xlsx", "--sheet", "2026")
    assert drafted()["items"] == {"file": "../labels.xlsx", "sheet": "2026"}


AWKWARD = st.sampled_from(
    [
        "off",
        "007",
        "a: b",
        "#x",
        "*",
        "[x]",
        "it's",
        '"',
        "é\u2028x",
        "{{ x }}",
        "C:\\new",
        "x\ny",
        "\x1b",
    ]
)


@settings(max_examples=15)
@given(AWKWARD, st.lists(AWKWARD, min_size=3, max_size=3, unique=True))
def test_any_column_name_or_label_stays_text_in_the_draft(name, labels):
    Path(DRAFT).unlink(missing_ok=True)
    content = io.StringIO()
    csv.writer(content).writerows(
        [
            [f"human label {name}", "judge", f"other {name}"],
            *([x, x, ""] for x in labels * 3),
        ]
    )
    judgecal("init", "--from", write("labels.csv", content.getvalue()))
    assert roles() == (f"human label {name}", "judge", labels)
    assert judgecal("check", DRAFT).code == 0


def test_a_totals_row_does_not_become_a_label():
    init(
        {
            "id": [*range(N - 1), "Total"],
            "human": [*PEOPLE[:-1], "77"],
            "judge": [*JUDGE[:-1], ""],
        }
    )
    assert roles()[2] == "pass/fail"


def test_it_says_that_yes_is_a_pass_and_a_terminal_can_turn_that_round(monkeypatch):
    columns = {"human": cycle("Yes", "Yes", "No"), "judge": cycle("Yes", "No", "No")}
    assert "Yes counts as a pass" in init(columns).output
    Path(DRAFT).unlink()
    monkeypatch.setattr("judgecal.cli.init.is_interactive", lambda: True)
    judgecal("init", "--from", "labels.csv", stdin="2\n")
    assert drafted()["criteria"]["quality"]["passing"] == ["no"]


def test_removing_just_the_hash_from_a_drafts_suggestions_works():
    init({"answer": TEXT, "human": PEOPLE, "judge": JUDGE})
    text = re.sub(
        r"(?m)^( *)#(?=\w|  \w)", r"\1", Path(DRAFT).read_text(encoding="utf-8")
    )
    write(DRAFT, f"{text}  claude:\n    model: claude-opus-5-5\n")
    assert {"gate", "holdout"} <= drafted().keys()
    assert judgecal("check", DRAFT).code == 0
