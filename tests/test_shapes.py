"""Files that are not one row an item with a column for each rater."""

import json
import random
import shutil
from pathlib import Path

import pytest
import shapes
from hypothesis import given, settings
from hypothesis import strategies as st
from shapes import PEOPLE, SHAPES, draft, figures, kappa_of, long_rows, write_json
from support import (
    COLUMN_JUDGE,
    SPEC,
    judgecal,
    report,
    result,
    run,
    write,
    write_csv,
    write_spec,
)

ITEMS = shapes.ratings()
RIGHT = (24, round(kappa_of(ITEMS), 4))
BY_RATER = {"rater": "annotator", "human": "label"}


def spec_for(rows, judges=COLUMN_JUDGE, **keys):
    write_csv("specs/a.csv", rows)
    write_spec("a.csv", judges, **keys)


def refusal():
    outcome = run()
    assert outcome.code == 2, outcome.output
    return outcome.text


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_figures_unaided(shape):
    assert draft(shape(ITEMS)).code == 0
    assert figures() == RIGHT
    assert len(report("a")["humans"][0]["people"]) == len(PEOPLE)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.sampled_from(SHAPES))
def test_whatever_the_ratings_and_their_order(seed, shape):
    for folder in ("specs", "cassettes"):
        shutil.rmtree(folder, ignore_errors=True)
    items = shapes.ratings(seed)
    random.Random(seed).shuffle(items)
    assert draft(shape(items)).code == 0
    assert figures() == (24, round(kappa_of(items), 4))


@pytest.mark.parametrize("shape", [s for s in SHAPES if s is not shapes.rater_then_id])
def test_new_answers_in_the_same_shape_are_scored(shape):
    draft(shape(ITEMS))
    figures()
    Path("new").mkdir()
    for file in shape(ITEMS):
        last = shutil.copy(file, "new")
    assert judgecal("score", "specs/a.yaml", last, "--anyway").code in (0, 1)
    scores = json.loads(Path("reports/a.scores.json").read_bytes())["results"][0]
    assert (scores["n"], scores["no_verdict"]) in ((24, 0), (14, 0))


def test_next_weeks_file_may_have_another_rater():
    rows = long_rows(ITEMS)
    spec_for(rows, columns=BY_RATER)
    run()
    spec_for([*rows, rows[0] | {"annotator": "rater_4"}], columns=BY_RATER)
    run()
    assert report()["humans"][0]["people"] == [*PEOPLE, "rater_4"]


def test_humans_chooses_among_the_raters():
    spec_for(long_rows(ITEMS), columns=BY_RATER, humans=["Rater 2"])
    only = [item | {"labels": {"": item["labels"]["rater_2"]}} for item in ITEMS]
    assert figures(SPEC) == (24, round(kappa_of(only), 4))
    spec_for(long_rows(ITEMS), columns=BY_RATER, humans=["rater_22"])
    assert "Did you mean 'rater_2'?" in refusal()


@pytest.mark.parametrize("left_out", [("id",), ("answer",), ()])
def test_ratings_are_never_counted_as_items(left_out):
    rows = long_rows(ITEMS, label="human", id="item" if left_out else "ticket")
    names = {"id": "item"}
    dropped = [names.get(name, name) for name in left_out]
    spec_for([{key: row[key] for key in row if key not in dropped} for row in rows])
    assert "rater: annotator}" in refusal()


def test_rows_can_be_declared_items_all_the_same():
    spec_for(long_rows(ITEMS, label="human", id="x"), columns={"who": "annotator"})
    assert run().code in (0, 1)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"label": "pas"}, "row 74: under 'human (rater_9)', 'pas' is not a label"),
        (
            {"annotator": "RATER 1", "label": "x"},
            "row 74: this item has another rating",
        ),
        ({"judge": "x"}, "another rating under 'judge' in specs/a.csv, row 2"),
        ({"answer": "Other"}, "row 74: 'answer' is not as in specs/a.csv, row 2"),
        ({"id": ""}, "row 74: this row has no id"),
        ({"annotator": "gpt-5"}, "may not all be people"),
    ],
)
def test_a_doubtful_rating_is_named_by_its_row(change, words):
    rows = long_rows(ITEMS)
    spec_for([*rows, rows[0] | {"annotator": "rater_9"} | change], columns=BY_RATER)
    assert words in refusal()


def test_what_is_about_one_rating_never_reaches_a_judge():
    rows = [row | {"comment": f"I say {row['label']}"} for row in long_rows(ITEMS)]
    for field in ("comment", "label", "human"):
        judges = {"own": {"prompt": "{{ answer }} {{ " + field + " }}"}}
        spec_for(rows, judges, columns=BY_RATER)
        assert f"'{field}'" in refusal()


def test_a_persons_comment_is_not_the_judges_reason():
    rows = []
    for item in ITEMS:
        for source, said in (
            ("human", item["labels"]["rater_1"]),
            ("ai", item["judge"]),
        ):
            rows.append(
                {"id": item["id"], "by": source, "x": said, "why": f"As {source}"}
            )
    judges = {"ai": {"verdicts": "ai", "reasons": "why"}}
    spec_for(rows, judges, columns={"rater": "by", "human": "x"})
    output = run().output
    assert ("As ai" in output, "As human" in output) == (True, False)


def test_a_form_with_a_row_for_each_reviewer_and_a_column_for_each_criterion():
    rows = []
    for row in long_rows(ITEMS, label="Solved", judge="AI solved"):
        rows.append(
            row | {"Tone": len(rows) // 3 % 5 + 1, "AI tone": len(rows) // 6 % 5 + 1}
        )
    assert draft([write_csv("a.csv", rows)]).code == 0
    assert figures(criterion="solved") == RIGHT
    assert result(name="a", criterion="tone")["n"] == 24


def scored(item):
    return [
        {"source": "judge", "value": item["judge"]},
        *({"source": "person", "value": said} for said in item["labels"].values()),
    ]


def test_a_path_can_filter_a_list():
    records = [{"id": item["id"], "Scores": scored(item)} for item in ITEMS]
    write_json("specs/a.json", records)
    judges = {"ours": {"verdicts": "scores[?source=='judge'].value | [0]"}}
    write_spec("a.json", judges, columns={"human": "scores[?source=='person'].value"})
    assert figures(SPEC) == RIGHT


def test_a_path_leads_into_json_in_a_cell_and_keeps_the_label_from_the_judge():
    rows = []
    for item in ITEMS:
        meta = json.dumps({"by rater": {"all": list(item["labels"].values())}})
        rows.append({"answer": item["answer"], "judge": item["judge"], "meta": meta})
    spec_for(rows, columns={"human": "meta.by rater.all"})
    assert figures(SPEC) == RIGHT
    judges = {"own": {"prompt": "{{ answer }} {{ meta }}"}}
    spec_for(rows, judges, columns={"human": "meta.by rater.all"})
    assert "'meta'" in refusal()


@pytest.mark.parametrize(
    "path",
    ["scores" + " | [@, @]" * 40, "scores[].to_string(@)", "scores[", "scores.x"],
)
def test_a_path_that_finds_nothing_or_could_grow_is_no_column(path):
    write_json("specs/a.json", [{"scores": scored(item), "judge": 1} for item in ITEMS])
    write_spec("a.json", COLUMN_JUDGE, columns={"human": path})
    assert "no column or field called 'scores" in refusal()


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (
            {"human": [1, 0, 1], "judge": [1, 0]},
            "'human' has 3 entries and 'judge' has 2",
        ),
        ({"dev": ITEMS, "test": ITEMS}, "They could be under 'dev' or 'test'"),
        ([["human", "judge"], [1, 0]], "It holds a list of lists"),
        ("text", "should hold one list of items"),
    ],
)
def test_a_json_layout_that_cannot_be_read_is_named(document, words):
    write_json("specs/a.json", document)
    write_spec("a.json", COLUMN_JUDGE)
    assert words in refusal()


def test_rows_says_where_the_items_are():
    rows = shapes.wide_rows(ITEMS)
    file = write_json("a.json", {"dev": rows[:6], "test": rows})
    assert "Answer with --rows" in draft([file]).output
    assert "could be under dev or test" in draft([file], "--rows", "tets").text
    draft([file], "--rows", "test")
    assert figures() == RIGHT


def test_a_key_of_texts_never_shows_them_and_rows_that_repeat_can_be_left_out():
    rows = shapes.wide_rows(ITEMS)
    labels = [
        {"q": "Why?", "answer": row["answer"], "human": row["rater_1"]} for row in rows
    ]
    verdicts = [{"q": "Why?", "answer": row["answer"], "judge": "pass"} for row in rows]
    write_csv("specs/a.csv", labels)
    write_csv("specs/b.csv", [*verdicts, verdicts[0] | {"judge": "fail"}])
    write_spec(["a.csv", "b.csv"], COLUMN_JUDGE, columns={"id": ["q", "answer"]})
    assert "b.csv, row 26: the id 'Why?/" in refusal()
    assert "ticket" not in refusal()
    items = ["a.csv", {"file": "b.csv", "repeated_ids": "leave out"}]
    write_spec(items, COLUMN_JUDGE, columns={"id": ["q", "answer"]})
    assert figures(SPEC)[0] == 23
    assert "2 rows are left out for a repeated or missing id" in run().text


def test_a_repeated_heading_that_the_spec_names_is_explained():
    lines = ["human,judge,topic,topic"] + [f"pass,pass,a{n},b{n}" for n in range(5)]
    write("specs/a.csv", "\n".join(lines))
    write_spec({"file": "a.csv", "only": {"topic": "a1"}}, COLUMN_JUDGE)
    assert "Write 'topic (column 3)' or 'topic (column 4)'" in refusal()


def agreeing(words=("yes", "no")):
    rows = []
    for item in ITEMS:
        said = list(item["labels"].values())
        has_agreed = max(said, key=said.count) == item["judge"]
        row = {key: item[key] for key in ("id", "answer", "judge")}
        rows.append(row | {"Reviewer agrees?": words[not has_agreed]})
    return rows


@pytest.mark.parametrize("words", [("Yes", "No"), ("agree", "disagree"), ("1", "0")])
def test_agreement_with_the_judge_gives_labels(words):
    draft([write_csv("a.csv", agreeing(words))])
    assert figures() == RIGHT


@pytest.mark.parametrize(
    ("change", "keys", "words"),
    [
        ({"Reviewer agrees?": "partly"}, {}, "'partly' says neither yes nor no"),
        ({"judge": ""}, {}, "there is no verdict to agree with"),
        ({}, {"scale": ["pass", "mixed", "fail"]}, "does not say what the label is"),
        (
            {},
            {"judges": COLUMN_JUDGE | {"b": {"verdicts": "id"}}},
            "add 'agrees_with:'",
        ),
        (
            {},
            {"judges": COLUMN_JUDGE | {"b": {"prompt": "{{ answer }} {{ agrees }}"}}},
            "'agrees'",
        ),
    ],
)
def test_agreement_that_gives_no_label_is_refused(change, keys, words):
    first, *rest = agreeing()
    spec_for([first | change, *rest], columns={"agrees": "Reviewer agrees?"}, **keys)
    assert words in refusal()


def test_a_crowd_gives_the_same_figures_without_naming_each_person():
    rows = long_rows(ITEMS)
    crowd = [row | {"annotator": f"w{number}"} for number, row in enumerate(rows)]
    spec_for(crowd, columns=BY_RATER)
    assert figures(SPEC) == RIGHT
    assert report()["humans"][0]["people"] == ["label 1", "label 2", "label 3"]
    spec_for([*crowd[:-1], crowd[-1] | {"label": "x"}], columns=BY_RATER)
    assert "row 73: under" in refusal()
    spec_for([rows[0] | {"annotator": f"w{n}"} for n in range(201)], columns=BY_RATER)
    assert "the limit of 200 labels" in refusal()
