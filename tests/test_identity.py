"""What counts as one item: copies, names and holdout sides. Verdicts are scripted."""

from pathlib import Path

import pytest
from support import (
    COLUMN_JUDGE,
    SPEC,
    judgecal,
    report,
    result,
    run,
    table,
    write_csv,
    write_spec,
)

from judgecal.spec.load import Overrides, load_spec
from judgecal.store.project import Project


def pasted(rows, times, **differing):
    """Each copy has an id of its own, and its number in each `differing` field."""
    return [
        row
        | {"id": f"{row['id']}-{n}"}
        | {name: f"{text} {row['id']} {n}" for name, text in differing.items()}
        for n in range(times)
        for row in rows
    ]


def sides(field="answer"):
    items = load_spec(Project(Path(SPEC)), Overrides()).items
    return {(item.fields[field], item.holdout) for item in items}


@pytest.mark.parametrize(
    "differing", [{}, {"exported": "at"}, {"extra": "a remark about the row"}]
)
def test_pasted_rows_are_no_surer_than_the_answers_that_they_repeat(differing):
    write_spec(table(10, 0, 0, 14), COLUMN_JUDGE)
    run()
    alone = result()["metrics"]
    write_spec(pasted(table(10, 0, 0, 14), 5, **differing), COLUMN_JUDGE)
    outcome = run()
    assert "READY (provisional)" in outcome.text
    assert "96 copies" in outcome.text or "96 left out as copies" in outcome.text
    for name in ("kappa", "fails_caught", "agreement"):
        assert result()["metrics"][name]["interval"] == pytest.approx(
            alone[name]["interval"], abs=0.011
        )


@pytest.mark.parametrize("differing", [{}, {"exported": "at"}])
def test_the_minimums_count_different_answers(differing):
    write_spec(pasted(table(1, 0, 0, 1), 40, **differing), COLUMN_JUDGE)
    assert run().code == 1
    assert result()["unmet"][0].startswith("20 labelled items (there are 2")


def test_repeating_what_the_judge_gets_right_does_not_clear_a_bar():
    rows = table(30, 4, 0, 16)
    write_spec([*rows, *pasted(rows[-16:], 4, exported="at")], COLUMN_JUDGE)
    outcome = run()
    assert (outcome.code, result()["metrics"]["fails_caught"]["value"]) == (1, 80 / 84)
    assert "With copies counted once, the judge caught 16 of 20" in outcome.text


def test_letter_case_spacing_and_the_order_of_a_pair_make_no_new_answer():
    rows = [
        {
            "id": f"{n}{kind}",
            "answer_a": first,
            "answer_b": second,
            "human": label,
            "judge": label,
        }
        for n in range(12)
        for kind, first, second, label in (
            ("x", f"Reply {n}", "No idea", "a"),
            ("y", f"REPLY  {n} ", "no idea", "a"),
            ("z", "No idea", f"Reply {n}", "b"),
        )
    ]
    write_spec(rows, COLUMN_JUDGE, "pairwise")
    run()
    assert result()["unmet"] == [
        "20 labelled items (there are 12, not counting copies)"
    ]


@pytest.mark.parametrize(
    "column",
    ["transcript", "Customer message", "article", "expected", "case", "Anliegen"],
)
def test_a_stock_answer_to_different_questions_is_no_copy(column):
    rows = [
        row | {"answer": "Approved", column: f"About order {row['id']}, please"}
        for row in table(40, 0, 0, 40)
    ]
    write_spec(rows, COLUMN_JUDGE)
    assert "READY (confirmed)" in run().text
    assert (report()["criteria"][0]["copies"], report()["criteria"][0]["repeats"]) == (
        0,
        0,
    )


@pytest.mark.parametrize(
    "column",
    ["log_message", "run_summary", "date_text", "gpt4_response", "system_prompt"],
)
def test_a_column_that_only_sounds_like_text_makes_no_copy_a_new_answer(column):
    rows = pasted(table(10, 0, 0, 14), 5)
    write_spec(
        [row | {column: f"It was number {n}"} for n, row in enumerate(rows)],
        COLUMN_JUDGE,
    )
    assert "READY (provisional)" in run().text


@pytest.mark.parametrize(
    "column", ["suggested_reply", "raw_output", "answer_to_evaluate", "clinical_note"]
)
def test_copies_are_found_whatever_the_answers_column_is_called(column):
    rows = pasted(
        [row | {"answer": f"All about {row['id']}"} for row in table(10, 0, 0, 14)], 5
    )
    write_spec(
        [
            {name.replace("answer", column): cell for name, cell in row.items()}
            for row in rows
        ],
        COLUMN_JUDGE,
    )
    assert "96 left out as copies" in run().text


def test_a_column_that_tells_copies_apart_can_be_named():
    rows = [
        row | {"answer": "I cannot say that.", "sku": row["id"]}
        for row in table(40, 0, 0, 40)
    ]
    write_spec(rows, COLUMN_JUDGE)
    assert "columns: {other_text: COLUMN}" in run().text
    write_spec(rows, COLUMN_JUDGE, columns={"other_text": "sku"})
    assert "READY (confirmed)" in run().text


def test_a_column_of_text_in_which_copies_differ_is_pointed_out():
    rows = [
        row | {"Kundenfrage": f"Wo bleibt Bestellung {row['id']}?"}
        for row in table(20, 0, 0, 20)
    ]
    write_spec(
        [*rows, rows[0] | {"id": "x", "Kundenfrage": "Was kostet der Versand?"}],
        COLUMN_JUDGE,
    )
    assert "other_text: Kundenfrage" in run().text


def test_rows_without_text_are_told_apart_by_their_ids():
    rows = [
        {
            "id": r["id"],
            "human": r["human"],
            "judge": r["judge"],
            "topic": "returns and refunds",
        }
        for r in table(40, 0, 0, 40)
    ]
    write_spec(rows, COLUMN_JUDGE)
    assert "READY (confirmed)" in run().text


def test_no_held_out_text_is_printed_through_its_copy():
    write_spec(
        pasted(table(10, 20, 20, 10), 3, exported="at"), COLUMN_JUDGE, holdout="50%"
    )
    shown = run().output + Path("reports/demo.json").read_text(encoding="utf-8")
    assert len(sides()) == 60
    assert [text for text, held in sides() if held and text in shown] == []
    assert any(text in shown for text, held in sides() if not held)


def test_copies_that_a_split_column_puts_on_both_sides_share_one():
    rows = [
        row | {"split": ["dev", "holdout"][n % 2]}
        for n, row in enumerate(table(20, 0, 0, 20))
    ]
    copies = [
        rows[0] | {"id": "a", "split": "holdout"},
        rows[1] | {"id": "b", "split": "dev"},
    ]
    write_spec(rows + copies, COLUMN_JUDGE)
    assert {(rows[0]["answer"], True), (rows[1]["answer"], True)} < sides()
    write_spec(rows, COLUMN_JUDGE)
    run()
    before = sides()
    write_spec(rows + copies, COLUMN_JUDGE)
    assert sides() == before


def test_renumbering_the_rows_moves_none_across_the_holdout():
    rows = table(30, 0, 0, 30)
    write_spec(rows, COLUMN_JUDGE, holdout="50%")
    run()
    before = sides()
    for ids in ([row["id"] for row in rows[::-1]], [""] * 60):
        write_spec(
            [row | {"id": name} for row, name in zip(rows, ids, strict=True)],
            COLUMN_JUDGE,
            holdout="50%",
        )
        assert (run().code, sides(), report()["warnings"]) == (0, before, [])


@pytest.mark.parametrize("has_run", [False, True])
@pytest.mark.parametrize("answer", ["answer", "reply", "Antwort"])
def test_adding_a_judge_moves_no_item_of_a_sheet_without_ids(answer, has_run):
    rows = [
        {
            "topic": f"t{n % 3}",
            answer: f"{row['answer']} and so on, at length",
            "human": row["human"],
            "judge": row["judge"],
        }
        | {
            "old": "pass",
            "old reason": (
                f"It seemed fine on reading number {n}, all things considered, to me"
            ),
        }
        for n, row in enumerate(table(30, 0, 0, 30))
    ]
    write_spec(rows, COLUMN_JUDGE, holdout="50%")
    before = sides(answer.lower())
    if has_run:
        run()
    for first in (
        {"prompt": f"{{{{ topic }}}} {{{{ {answer} }}}}"},
        {"verdicts": "old", "reasons": "old reason"},
    ):
        write_spec(rows, {"first": first, **COLUMN_JUDGE}, holdout="50%")
        assert sides(answer.lower()) == before


def test_naming_the_columns_later_keeps_every_side_and_label():
    rows = [
        {
            "query": f"Question {n}?",
            "reply": r["answer"],
            "human": r["human"],
            "judge": r["judge"],
        }
        for n, r in enumerate(table(30, 0, 0, 30))
    ]
    write_spec(rows, COLUMN_JUDGE, holdout="50%")
    run()
    before = result()["ratings"]
    write_spec(
        rows,
        COLUMN_JUDGE,
        holdout="50%",
        columns={"question": "query", "answer": "reply"},
    )
    for _ in range(2):
        run()
        assert (result()["ratings"], result()["drift"], report()["warnings"]) == (
            before,
            None,
            [],
        )


def test_rows_known_only_by_their_number_cannot_have_a_holdout():
    write_csv(
        "specs/rows.csv",
        [{"human": row["human"], "judge": row["judge"]} for row in table(30, 0, 0, 30)],
    )
    write_spec("rows.csv", COLUMN_JUDGE, holdout="50%")
    outcome = run()
    assert (outcome.code, "Add a column 'id'" in outcome.text) == (2, True)


def test_a_copy_of_an_example_does_not_measure_the_judge(api):
    rows = table(10, 0, 0, 14)
    write_spec(
        [*rows, rows[0] | {"id": "again", "batch": "2"}],
        {"mine": {"examples": ["i001"]}},
    )
    run()
    assert (result()["n"], result()["counts"]["examples"]) == (23, 2)


def test_pasted_new_answers_confirm_no_pass_rate():
    write_spec(table(200, 0, 0, 200), COLUMN_JUDGE)
    run()
    write_csv("new.csv", pasted(table(20, 0, 0, 0), 20))
    assert (
        "MET (provisional)"
        in judgecal("score", SPEC, "new.csv", "--min-pass-rate", "90%").text
    )


NESTED = [
    {
        "id": r["id"],
        "answer": r["answer"],
        "meta": {"label": r["human"], "plan": "gold"},
    }
    for r in table(10, 0, 0, 14)
]


@pytest.mark.parametrize(
    ("judge", "columns"),
    [
        ({"show": ["meta"]}, {}),
        ({"prompt": "{{ meta }} {{ answer }}"}, {}),
        ({"prompt": "{{ about }} {{ answer }}"}, {"about": "meta"}),
        ({}, {"context": "meta"}),
    ],
)
def test_a_field_with_the_label_inside_never_reaches_the_judge(judge, columns):
    write_spec(NESTED, {"mine": judge}, columns={"human": "meta.label"} | columns)
    outcome = judgecal("check", SPEC)
    assert (outcome.code, "the judge must never see" in outcome.text) == (2, True)


def test_the_other_parts_of_that_field_can_be_shown():
    write_spec(
        NESTED, {"mine": {"show": ["meta.plan"]}}, columns={"human": "meta.label"}
    )
    outcome = judgecal("check", SPEC, "--show", "i024")
    assert (outcome.code, "gold" in outcome.text) == (0, True)


@pytest.mark.parametrize(
    ("column", "judge"), [("rater_2", {"show": ["rater_2"]}), ("expected", {})]
)
def test_another_column_of_the_same_labels_never_reaches_the_judge(column, judge):
    write_spec(
        [row | {column: row["human"]} for row in table(10, 0, 0, 14)], {"mine": judge}
    )
    outcome = judgecal("check", SPEC)
    assert (outcome.code, f"'{column}' holds people's labels too" in outcome.text) == (
        2,
        True,
    )
