"""What `init` asks about several criteria, files and exports, and its options."""

import json
from pathlib import Path

import pytest
import shapes
import support
import yaml
from shapes import draft, figures, kappa_of, long_rows, write_json
from support import judgecal, report, write_csv

from judgecal.spec.schema import FILL_IN

ITEMS = shapes.ratings()
RIGHT = (24, round(kappa_of(ITEMS), 4))
CHECKS = ("Greeted", "Solved", "Refund policy followed")
ON_ITS_SIDE = {
    "id": ",".join("abcdefgh"),
    "human": ",".join("10101010"),
    "judge": ",".join("11101010"),
}


@pytest.fixture
def terminal(monkeypatch):
    monkeypatch.setattr("judgecal.cli.init.is_interactive", lambda: True)


def drafted():
    return yaml.safe_load(Path("specs/a.yaml").read_bytes())


def scorecard(*patterns):
    rows = []
    for number in range(30):
        row = {"Transcript": f"Customer: Where is order {number}?\nAgent: On its way."}
        for offset, pattern in enumerate(patterns):
            for check in CHECKS:
                is_met = (number + len(check) + offset * (number < 5)) % 3
                row[pattern.format(check)] = "Yes" if is_met else "No"
        rows.append(row)
    return [write_csv("a.csv", rows)]


@pytest.mark.parametrize(
    "patterns",
    [
        ("QA: {}", "AI: {}"),
        ("{}", "{} (LLM)"),
        ("human_{}", "judge_{}"),
        ("Rater 1 {}", "Rater 2 {}", "Judge {}"),
    ],
)
def test_a_scorecard_is_criteria_and_not_people(patterns):
    assert draft(scorecard(*patterns), "--pass", "yes").code == 0
    assert list(drafted()["criteria"]) == [check.lower() for check in CHECKS]
    assert drafted()["columns"]["conversation"] == "Transcript"
    assert figures(criterion="solved")[0] == 30
    people = [len(humans["people"]) for humans in report("a")["humans"]]
    assert people == [2] * 3 * (len(patterns) == 3)


def test_one_answer_says_which_label_passes_on_all_criteria(terminal):
    outcome = draft(scorecard("QA: {}", "AI: {}"), stdin="1\n")
    assert outcome.output.count("which marks a good answer?") == 1
    assert figures()[0] == 30


def test_the_pass_can_differ_between_criteria(terminal):
    draft(scorecard("QA: {}", "AI: {}"), stdin="3\n2\n1\n")
    by_asking = drafted()["criteria"]
    assert by_asking["greeted"]["passing"] == ["no"]
    Path("specs/a.yaml").unlink()
    draft(["a.csv"], "--pass", "yes", "--pass", "Greeted=no")
    assert drafted()["criteria"] == by_asking


def test_columns_that_may_be_people_or_criteria_are_asked_about():
    files = scorecard("{}")
    humans = [word for check in CHECKS for word in ("--human", check)]
    stopped = draft(files, *humans, "--judge", "none")
    assert (stopped.code, "Answer with --each" in stopped.output) == (2, True)
    draft(files, *humans, "--judge", "none", "--each", "criterion")
    assert len(drafted()["criteria"]) == 3
    assert drafted()["criteria"]["solved"]["description"] == FILL_IN


def test_a_question_shows_samples_and_its_option_answers_it():
    rows = shapes.wide_rows(ITEMS)
    names = {"rater_1": "ana", "rater_2": "bo", "rater_3": "cy", "judge": "v2"}
    files = [write_csv("a.csv", [{names.get(k, k): r[k] for k in r} for r in rows])]
    output = draft(files).output
    assert "  ana  (" in output and "pass" in output
    assert "Answer with --human" in output and "Answer with --judge" in output
    Path("specs/a.yaml").unlink()
    assert "Did you mean 'ana'?" in draft(files, "--human", "anna").output
    draft(files, "--human", "ana", "--human", "bo", "--human", "cy", "--judge", "v2")
    assert figures() == RIGHT


def test_a_rater_whose_heading_says_nothing_is_asked_for(monkeypatch):
    files = [write_csv("a.csv", long_rows(ITEMS, annotator="Prüfer", id="Nr"))]
    stopped = draft(files)
    assert (stopped.code, "Prüfer  (rater_1" in stopped.output) == (2, True)
    draft(files, "--rater", "prüfer")
    assert figures() == RIGHT
    Path("specs/a.yaml").unlink()
    monkeypatch.setattr("judgecal.cli.init.is_interactive", lambda: True)
    draft(files, stdin="1\n")
    assert figures() == RIGHT


def test_a_judge_among_the_raters_can_be_named():
    rows = []
    for item in ITEMS:
        for rater, said in (item["labels"] | {"v7": item["judge"]}).items():
            rows.append({"item": item["id"], "rater": rater, "label": said})
    draft([write_csv("a.csv", rows)], "--judge", "v7")
    assert drafted()["humans"] == list(shapes.PEOPLE)
    assert figures() == RIGHT


def rated(item, *raters):
    for rater in raters:
        said = item["labels"].get(rater, item["judge"])
        yield {
            "item": item["id"],
            "answer": item["answer"],
            "rater": rater,
            "label": said,
        }


def test_a_rater_who_may_be_a_judge_or_a_person_is_asked_about():
    names = {"rater_1": "Ana", "rater_2": "Bo", "rater_3": "Claude"}
    rows = [row for item in ITEMS for row in rated(item, *names, "gpt-5")]
    files = [
        write_csv(
            "a.csv", [r | {"rater": names.get(r["rater"], "gpt-5")} for r in rows]
        )
    ]
    assert "Which of these raters are judges" in draft(files).output
    assert "by Ana, Bo and Claude" in draft(files, "--judge", "gpt-5").output
    assert figures() == RIGHT


def test_a_new_rater_beside_a_judge_is_neither_dropped_nor_guessed():
    def save(*people):
        rows = [row for item in ITEMS for row in rated(item, *people, "llm")]
        return write_csv("a.csv", rows)

    draft([save("rater_1", "rater_2")])
    save("rater_1")
    assert "no label for this spec's criteria is by 'rater_2'" in run_draft().text
    assert run_draft().code != 2
    save(*shapes.PEOPLE)
    assert (run_draft().code, "ratings by 'rater_3'" in run_draft().text) == (2, True)
    with Path("specs/a.yaml").open("a", encoding="utf-8") as spec:
        spec.write("ignore: [rater_3]\n")
    assert run_draft().code != 2


def run_draft():
    return judgecal("run", "specs/a.yaml")


def test_a_new_column_of_a_numbered_rater_is_noted():
    rows = shapes.wide_rows(ITEMS)
    draft([write_csv("a.csv", rows)])
    write_csv("a.csv", [row | {"rater_4": "pass"} for row in rows])
    assert "'humans' lacks 'rater_4'" in run_draft().text


@pytest.mark.parametrize("heading", ["metric", "name", "question"])
def test_criteria_are_never_pooled_as_items(heading):
    rows = []
    for item in ITEMS:
        for row in rated(item, *shapes.PEOPLE, "judge"):
            rows.append(row | {heading: "solved"})
            rows.append(row | {heading: "polite", "label": item["judge"]})
    files = [write_csv("a.csv", rows)]
    if heading != "metric":
        assert "Answer with --criterion" in draft(files).output
        assert (
            "same column"
            in draft(files, "--rater", heading, "--criterion", heading).text
        )
    draft(files, *(["--criterion", heading] * (heading != "metric")))
    assert figures(criterion="solved") == RIGHT


def test_a_form_without_texts_is_not_counted_row_by_row():
    rows = long_rows(
        ITEMS, annotator="Email Address", id="Ticket number", label="human"
    )
    files = [write_csv("a.csv", [{k: r[k] for k in r if k != "answer"} for r in rows])]
    assert "Answer with --rater" in draft(files).output
    draft(files, "--rater", "Email Address")
    assert figures() == RIGHT


def yes_or_no(heading, meaning):
    rows = []
    for item in ITEMS:
        said = list(item["labels"].values())
        label = max(said, key=said.count)
        is_yes = {
            "--agrees": label == item["judge"],
            "--disagrees": label != item["judge"],
            "--human": label == "pass",
        }[meaning]
        rows.append(
            {"judge": item["judge"], heading: "yes" if is_yes else "no", "x": label}
        )
    return rows


@pytest.mark.parametrize(
    ("heading", "meaning"),
    [
        ("Is the AI answer correct?", "--human"),
        ("Judge correct?", "--agrees"),
        ("Reviewer confirms", "--agrees"),
        ("Reviewer does not agree", "--disagrees"),
    ],
)
def test_a_yes_that_may_be_about_the_judge_or_the_answer_is_asked_about(
    heading, meaning
):
    files = [write_csv("a.csv", yes_or_no(heading, meaning))]
    assert (
        "What does a yes under"
        in draft(files, "--human", heading, "--judge", "judge").output
    )
    more = ["--agrees", "none"] * (meaning == "--human")
    draft(files, meaning, heading, "--judge", "judge", *more)
    assert figures() == RIGHT


def test_a_label_that_is_written_only_on_a_no_is_read_with_the_yeses():
    rows = yes_or_no("Reviewer agrees", "--agrees")
    for row in rows:
        label = row.pop("x")
        row["human"] = label if row["Reviewer agrees"] == "no" else ""
    draft([write_csv("a.csv", rows)])
    assert figures() == RIGHT


def test_a_file_for_each_person_is_joined_on_the_columns_given():
    files = []
    for name, person in zip("abc", shapes.PEOPLE, strict=True):
        rows = [{"ref": item["id"], "human": item["labels"][person]} for item in ITEMS]
        files.append(write_csv(f"{name}.csv", rows))
    verdicts = [
        {"nr": n, "x": i["id"], "judge": i["judge"]} for n, i in enumerate(ITEMS)
    ]
    draft([*files, write_json("d.json", verdicts)], "--id", "ref", "--id", "x")
    assert figures() == RIGHT


def test_files_that_share_no_ids_are_not_joined():
    first = write_csv("a.csv", [{"ticket": n, "human": "pass"} for n in range(9)])
    second = write_csv("b.csv", [{"id": f"x{n}", "judge": "pass"} for n in range(9)])
    stopped = draft([first, second])
    assert (stopped.code, "Answer with --id" in stopped.output) == (2, True)


def test_scores_against_passes_get_a_cut():
    rows = []
    for number in range(40):
        label = "pass" if number >= 18 else "fail"
        rows.append({"id": number, "human": label, "judge_score": number / 40})
    files = [write_csv("a.csv", rows)]
    assert "does not say which scores pass" in draft(files, "--pass-if", "high").output
    draft(files)
    assert drafted()["judges"]["current"]["pass_if"] == "find it"
    Path("specs/a.yaml").unlink()
    draft(files, "--pass-if", "at least 0.45")
    assert figures() == (40, 1.0)


def test_words_that_are_no_label_are_ignored_and_na_is_no_category():
    rows = [{"human": n % 2, "judge": n % 3 % 2} for n in range(24)]
    rows += [{"human": word, "judge": 1} for word in ("Duplicate", "unsure", "N/A")]
    draft([write_csv("a.csv", rows)])
    assert drafted()["ignore"] == ["duplicate", "unsure"]
    assert figures()[0] == 24


def test_a_file_without_labels_leads_straight_to_review(terminal, monkeypatch):
    served = []
    monkeypatch.setattr(
        "judgecal.web.server.Server.serve", lambda self, browser: served.append(browser)
    )
    files = [write_csv("a.csv", [{"answer": item["answer"]} for item in ITEMS])]
    outcome = draft(files, stdin="\n")
    assert (outcome.code, served) == (0, [True])
    assert "Reviewing as" in outcome.output


def entries(data, folder):
    return json.loads((data / folder / "index.json").read_bytes())


@pytest.mark.parametrize("number", range(15))
def test_each_sample_export_gives_its_table_unaided(data, number):
    entry = entries(data, "exports")[number]
    files = [data / "exports" / name for name in entry["files"]]
    draft(files)
    spec = f"specs/{files[0].stem}.yaml"
    assert figures(spec, entry["criterion"]) == (entry["n"], entry["kappa"])
    scored = judgecal("score", spec, files[0], "--anyway")
    assert scored.code in (0, 1), scored.output


def test_an_export_that_a_spec_takes_for_a_plain_file_is_named(data):
    for name in ("promptfoo/results.json", "argilla/records.json"):
        support.write_spec(str(data / "exports" / name), support.COLUMN_JUDGE)
        assert f"format: {name.partition('/')[0]}}}" in support.run().output


ANSWERS = {
    "by-rater-people.json": ["--judge", "small-model"],
    "decimal-judge.csv": ["--judge", "faithfulness_score", "--pass-if", "at least 0.6"],
    "scorecard.xlsx": ["--pass", "yes"],
}


@pytest.mark.parametrize("number", range(12))
def test_each_sample_shape_gives_its_figures_within_two_answers(data, number):
    entry = entries(data, "shapes")[number]
    files = [data / "shapes" / name for name in entry["files"]]
    draft(files, *ANSWERS.get(files[0].name, []))
    spec = f"specs/{files[0].stem}.yaml"
    assert figures(spec, entry.get("criterion")) == (entry["n"], entry["kappa"])


def test_a_label_in_full_width_letters_is_no_third_category():
    rows = [{"human": "Pass", "verdict": "pass"}, {"human": "Fail", "verdict": "fail"}]
    draft([write_csv("a.csv", [*rows * 12, {"human": "Ｐａｓｓ", "verdict": "pass"}])])
    assert figures() == (25, 1.0)


def test_a_terminal_asks_for_the_cut_until_it_is_one(terminal):
    rows = [{"human": ["fail", "pass"][n // 20], "judge": n / 40} for n in range(40)]
    outcome = draft([write_csv("a.csv", rows)], stdin="0.5\nat least 0.5\n")
    assert "which side of 0.5 is a pass" in outcome.text
    assert figures() == (40, 1.0)


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (
            ["id,QA,,AI,x", ",Solved,Tone,Solved,Tone"]
            + [f"t{n},pass,fail,pass,fail" for n in range(20)],
            "row 2: this looks like a second row of column names",
        ),
        (
            [f"{name},{cells}" for name, cells in ON_ITS_SIDE.items()],
            "a column for each item",
        ),
    ],
)
def test_a_layout_that_is_out_of_reach_is_named(lines, words):
    outcome = draft([support.write("a.csv", "\n".join(lines))])
    assert (outcome.code, words in outcome.text) == (2, True)
