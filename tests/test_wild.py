"""Label files as found in public projects.

Each gives its known figures, or a message with the cause.
"""

import csv
import json
from pathlib import Path

import pytest
from support import SPEC, judgecal, result, run, value, write_csv, write_spec

METRICS = {
    "agreement": "agreement",
    "cohen_kappa": "kappa",
    "kappa_quadratic": "weighted_kappa",
    "spearman": "spearman",
}


@pytest.fixture
def wild(data):
    return data / "wild"


def expected(wild, name):
    return next(
        entry["expected"]
        for entry in json.loads((wild / "index.json").read_bytes())
        if entry["file"] == name
    )


def assert_figures(known, spec=SPEC):
    outcome = judgecal("run", spec)
    assert outcome.code in (0, 1), outcome.output
    answered = result(name=Path(spec).stem)["answered_only"]
    assert answered["n"] == known["n"]
    for theirs in METRICS.keys() & known.keys():
        assert value(METRICS[theirs], answered) == pytest.approx(
            known[theirs], abs=1e-6
        ), theirs


def verdicts(column):
    return {"existing": {"verdicts": column}}


def file(path, **columns):
    return {"file": str(path), "columns": columns}


@pytest.mark.parametrize(
    "name",
    [
        "support_drafts_pass_fail.csv",
        "fitness_myths_3class.csv",
        "recipe_bot_predictions.json",
    ],
)
def test_a_draft_gives_the_known_figures_unaided(wild, name):
    judgecal("init", "--from", wild / name)
    assert_figures(expected(wild, name), f"specs/{Path(name).stem}.yaml")


def test_two_labels_that_do_not_say_which_passes_need_one_answer(wild):
    name = "paper_screening_german.csv"
    judgecal("init", "--from", wild / name, "--pass", "include")
    assert_figures(expected(wild, name), f"specs/{Path(name).stem}.yaml")


def test_a_judge_that_no_name_gives_away_is_asked_for(wild, monkeypatch):
    monkeypatch.setattr("judgecal.cli.init.is_interactive", lambda: True)
    name = "value_alignment_mostly_blank.csv"
    assert (
        "1  persisted_label"
        in judgecal("init", "--from", wild / name, stdin="1\n").output
    )
    assert_figures(expected(wild, name), f"specs/{Path(name).stem}.yaml")


def test_another_pair_of_columns_in_german(wild):
    name = "paper_screening_german.csv"
    write_spec(
        str(wild / name),
        verdicts("agent_Gender"),
        ["Ja", "Nein"],
        passing="neither",
        humans=["human_Gender"],
    )
    assert_figures(expected(wild, name)["human_Gender_vs_agent_Gender"])


def test_unquoted_commas_are_named_and_the_mended_file_is_right(wild):
    name = "code_qa_scores_tiny.csv"
    outcome = judgecal("init", "--from", wild / name)
    assert outcome.code == 2
    assert (
        "row 12: this row has 11 cells, but the header on row 1 has 9. Put quotes"
        in outcome.output
    )
    header, *rows = csv.reader((wild / name).read_text(encoding="utf-8").splitlines())
    write_csv(
        name,
        [dict(zip(header, [*row[:8], ",".join(row[8:])], strict=True)) for row in rows],
    )
    judgecal("init", "--from", name)
    assert_figures(expected(wild, name), f"specs/{Path(name).stem}.yaml")


@pytest.mark.parametrize(
    ("name", "second", "options"),
    [
        ("llm_rubric_human.tsv", "llm_rubric_judge.tsv", ["--human", "Q0"]),
        ("nq301_human.tsv", "nq301_gpt4.tsv", []),
        (
            "paper_screening_judge.xlsx",
            "paper_screening_german.csv",
            ["--id", "title", "--judge", "Decision", "--pass", "include"],
        ),
    ],
)
def test_two_files_are_drafted_together(wild, name, second, options):
    judgecal("init", "--from", wild / name, "--from", wild / second, *options)
    assert_figures(expected(wild, name), f"specs/{Path(name).stem}.yaml")


def test_a_wide_file_joins_one_criterion_of_a_long_one(wild):
    items = [
        str(wild / "llm_rubric_human.tsv"),
        {"file": str(wild / "llm_rubric_judge.tsv"), "only": {"criterion": "Q0"}},
    ]
    write_spec(
        items, verdicts("sample_llm"), "1-4", columns={"id": "text_id", "human": "Q0"}
    )
    assert_figures(expected(wild, "llm_rubric_human.tsv"))


@pytest.mark.parametrize(
    ("people_id", "judge_id", "words"),
    [
        ("paper_id", "Zotero_Key", "so nothing can be joined"),
        ("title", "Title", "is repeated from"),
    ],
)
def test_files_with_no_usable_id_are_not_joined(wild, people_id, judge_id, words):
    items = [
        file(wild / "paper_screening_german.csv", id=people_id),
        file(wild / "paper_screening_judge.xlsx", id=judge_id),
    ]
    write_spec(
        items,
        verdicts("Decision"),
        ["Include", "Exclude", "Unclear"],
        humans=["human_decision"],
    )
    outcome = run()
    assert outcome.code == 2
    assert words in outcome.output


def test_a_join_on_an_id_that_names_a_question_is_refused(wild):
    people, judged = wild / "nq301_human.tsv", wild / "nq301_gpt4.tsv"
    write_spec(
        [file(people, human="Acceptable?"), file(judged, judge="Acceptable?")],
        verdicts("judge"),
    )
    outcome = run()
    assert outcome.code == 2
    assert "the id '2' is repeated" in outcome.output


def test_a_missing_tab_is_named(wild):
    outcome = judgecal("init", "--from", wild / "nq301_davinci_missing_tab.tsv")
    assert outcome.code == 2
    assert (
        "row 2: this row has 4 cells, but the header on row 1 has 5. Add the missing"
        " tab" in outcome.output
    )
