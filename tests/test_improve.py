"""`judgecal improve`, with a scripted model that can learn one rule, or memorise."""

import re
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from standin import message, verdict
from support import (
    COLUMN_JUDGE,
    SPEC,
    judgecal,
    report,
    result,
    run,
    table,
    write,
    write_csv,
    write_spec,
)

from judgecal.core.calls import CUT_OFF, Reply
from judgecal.workflows.improve.amend import add_judge, entry_of
from judgecal.workflows.improve.notes import read_notes

TEXT = """\
# My own comment.
model:   claude-opus-5-5
trials: 1
items: items.csv
criteria:
  correct: {description: The answer is right.}

judges:
  mine:  # the first try
    prompt: |
      Is this right? <answer>{{ answer }}</answer>

# The bars.
gate:
  kappa: 0.8
"""
RULE = "A promise is always a fail."


@pytest.fixture
def project():
    """120 items. Untaught, the judge passes the third of them that make a promise."""
    kinds = ["good", "bad", "promise"]
    rows = [
        {
            "id": f"i{n}",
            "answer": f"{side}-{n:03} is {kinds[n % 3]}",
            "human": "fail" if n % 3 else "pass",
            "split": side,
        }
        for n in range(120)
        for side in ["dev" if n < 60 else "holdout"]
    ]
    write_csv("specs/items.csv", rows)
    write(SPEC, TEXT)


def scripted(notes, learns):
    def script(request):
        if "disagreed with people" in request.prompt:
            return notes
        answer = re.findall(r"<answer>(.*?)</answer>", request.prompt)[-1]
        caught = "bad" in answer or (
            "promise" in answer and notes in request.prompt and learns(answer)
        )
        return verdict("fail" if caught else "pass")

    return script


def test_a_real_gain_is_added_and_the_authors_layout_is_kept(api, project):
    api.script = scripted(RULE, lambda answer: True)
    outcome = judgecal("improve", SPEC, "--apply")
    assert outcome.code == 0
    assert "Real gain" in outcome.text
    assert "0.40 before, 1.00 after" in outcome.text
    assert f"+     - {RULE}" in outcome.output
    added = (
        "  mine_2:\n    prompt: |\n      Is this right? <answer>{{ answer }}</answer>\n"
        f"    notes: |\n      - {RULE}\n"
    )
    assert Path(SPEC).read_text(encoding="utf-8") == TEXT.replace(
        "\n# The bars", f"{added}\n# The bars"
    )
    assert run("--offline").code == 0
    assert (report()["candidate"], result()["comparison"]["outcome"]) == (
        "mine_2",
        "real gain",
    )


def test_a_memorised_gain_is_called_overfit_and_never_added(api, project):
    api.script = scripted(RULE, lambda answer: answer.startswith("dev"))
    outcome = judgecal("improve", SPEC, "--apply")
    assert "Overfit" in outcome.text
    assert Path(SPEC).read_text(encoding="utf-8") == TEXT


def test_only_the_best_draft_meets_the_holdout_and_the_drafter_never_does(api, project):
    api.script = scripted(RULE, lambda answer: True)
    judgecal("improve", SPEC)
    drafting = [
        request.prompt
        for request in api.requests
        if "disagreed with people" in request.prompt
    ]
    assert len(drafting) == 2
    assert all("dev-" in prompt and "holdout-" not in prompt for prompt in drafting)
    on_holdout = [
        request.prompt for request in api.requests if "holdout-" in request.prompt
    ]
    assert len(on_holdout) == 2 * 60  # the old judge and one draft
    assert all(prompt.count("holdout-") == 1 for prompt in on_holdout)


def test_without_apply_the_spec_is_unchanged_and_applying_later_is_free(api, project):
    api.script = scripted(RULE, lambda answer: True)
    assert "--apply" in judgecal("improve", SPEC).text
    assert Path(SPEC).read_text(encoding="utf-8") == TEXT
    assert "Added 'mine_2'" in judgecal("improve", SPEC, "--apply", "--offline").text


def test_the_holdout_is_spared_when_no_draft_helps_on_dev(api, project):
    api.script = scripted(RULE, lambda answer: False)
    assert "the holdout was not looked at" in judgecal("improve", SPEC).text
    assert not any("holdout-" in request.prompt for request in api.requests)


def test_looks_at_the_holdout_are_counted_until_it_is_worn_out(api, project):
    api.script = scripted(RULE, lambda answer: True)
    assert (
        "2 different judges have been tested on the holdout."
        in judgecal("improve", SPEC).text
    )
    spec = yaml.safe_load(TEXT)
    spec["judges"] = {f"try_{n}": {"verdicts": f"try_{n}"} for n in range(8)}
    spec["items"] = [
        row | {f"try_{n}": row["judge"] for n in range(8)}
        for row in table(20, 2, 2, 20)
    ]
    write(SPEC, yaml.safe_dump(spec | {"holdout": "50%"}))
    assert (
        "10 different judges have been tested on the holdout, so it is worn out"
        in run().text
    )


def test_drafting_is_capped_by_the_budget(api, project):
    api.script = scripted(RULE, lambda answer: True)
    outcome = judgecal("improve", SPEC, "--budget", "0.01")
    assert (outcome.code, api.requests) == (3, [])
    assert "--budget" in outcome.text


def test_a_refusal_to_draft_leaves_the_examples_to_try(api, project):
    grade = scripted(RULE, lambda answer: False)
    api.script = lambda r: (
        message("", stop_reason="refusal") if "disagreed with" in r.prompt else grade(r)
    )
    outcome = judgecal("improve", SPEC)
    assert "examples" in outcome.text
    assert "notes 1" not in outcome.text


@pytest.mark.parametrize(
    ("keys", "advice"),
    [
        ({}, "Add the line 'holdout: 40%'"),
        ({"holdout": "50%", "judges": COLUMN_JUDGE}, "no prompt to improve"),
    ],
)
def test_it_explains_what_it_needs(keys, advice):
    write_spec(table(20, 2, 2, 20), **keys)
    outcome = judgecal("improve", SPEC)
    assert outcome.code == 2
    assert advice in outcome.text


@pytest.mark.parametrize(
    ("text", "problem", "notes"),
    [
        (
            "Notes:\n1. Be strict.\n- Be fair.\n\n* Be strict.",
            None,
            ["Be strict.", "Be fair."],
        ),
        ('{"notes": ["Be strict."]}', None, ["Be strict."]),
        ("<think>Hm.</think>Be strict.\nBe fa", CUT_OFF, ["Be strict."]),
    ],
)
def test_notes_are_read_without_their_wrapping(text, problem, notes):
    assert (
        read_notes(Reply(text, problem, "scripted", cut_off=problem is CUT_OFF))
        == notes
    )


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        "judges:\n    mine: {reply: one word}  # last line",
        "judges:\n  mine:\ntrials: 3\n",
        "judges: {mine: {show: [plan]}}\ntitle: judges\n",
        "title: judges\nx: &p Ask é\njudges:\n  mine:\n    prompt: *p\n\n\n# end\n",
    ],
)
@given(
    notes=st.text(
        st.characters(exclude_categories=["C", "Zl", "Zp"], include_characters="\n#:"),
        min_size=1,
    )
)
def test_adding_a_judge_only_inserts_text(text, notes):
    path = Path(write("spec.yaml", text))
    entry = entry_of(path, "mine") | {
        "notes": f"- {' '.join(notes.split())}\n",
        "examples": ["007", "no"],
    }
    add_judge(path, "mine", "new", entry)
    amended = path.read_bytes().decode()
    assert entry_of(path, "new") == entry
    start = next(
        (at for at, (a, b) in enumerate(zip(text, amended, strict=False)) if a != b),
        len(text),
    )
    assert amended.endswith(text[start:])


def test_a_draft_cannot_win_by_abstaining(api, project):
    write(SPEC, TEXT + "unsure: ask a person\n")
    untaught = scripted(RULE, lambda answer: False)
    api.script = lambda r: (
        verdict("unsure")
        if RULE in r.prompt and "is bad" not in r.prompt.rpartition("<answer>")[2]
        else untaught(r)
    )
    assert "the holdout was not looked at" in judgecal("improve", SPEC).text


def test_the_new_judge_stands_after_its_parent_and_leaves_the_candidate_alone(
    api, project
):
    write(SPEC, TEXT.replace("\n# The bars", "  last: {}\n# The bars"))
    api.script = scripted(RULE, lambda answer: True)
    assert (
        "write 'candidate: mine_2'"
        in judgecal("improve", SPEC, "--judge", "mine", "--apply").text
    )
    assert list(yaml.safe_load(Path(SPEC).read_bytes())["judges"]) == [
        "mine",
        "mine_2",
        "last",
    ]


def test_a_judge_tested_with_another_model_is_not_added(api, project):
    api.script = scripted(RULE, lambda answer: True)
    assert (
        "Real gain"
        in judgecal("improve", SPEC, "--apply", "--model", "claude-sonnet-5-5").text
    )
    assert Path(SPEC).read_text(encoding="utf-8") == TEXT
