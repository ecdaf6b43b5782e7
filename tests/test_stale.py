"""Labels and verdicts count only for what they were given for.

That holds in any order of the review file.
"""

import random
import shutil
import subprocess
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
    value,
    write,
    write_csv,
    write_spec,
)
from test_review import FILE, Page, labels, loaded, rows, unlabelled

TRUTH = table(40, 0, 0, 40)
BARE = [row | {"human": ""} for row in TRUTH]


def label_truly(page, truth=TRUTH):
    by_id = {row["id"]: row["human"] for row in truth}
    while "subject" in page.view:
        page.save(by_id[page.item])


def reworded(items, **more):
    return [row | {"answer": f"Rewritten {row['answer']}"} | more for row in items]


def test_labels_from_review_do_not_count_for_replaced_answers():
    write_spec(BARE, COLUMN_JUDGE)
    label_truly(Page())
    assert "READY (confirmed)" in run().text
    write_spec(reworded(BARE), COLUMN_JUDGE)
    for options in ((), ("--new-baseline",), ("--keep-labels",)):
        outcome = run(*options)
        assert (outcome.code, "the answer was edited afterwards" in outcome.text) == (
            2,
            True,
        )
    write_spec(BARE[:50] + reworded(BARE[50:]), COLUMN_JUDGE)
    assert "30 left out because the text changed" in run().text
    label_truly(Page())
    assert (run().code, result()["n"], report()["warnings"]) == (0, 80, [])
    write_spec(BARE, COLUMN_JUDGE)
    assert (run().code, result()["n"]) == (0, 80)


@pytest.fixture
def edited():
    """Ten of eighty answers were replaced after a run, but not their labels."""
    write_spec(TRUTH, COLUMN_JUDGE)
    run()
    items = reworded(TRUTH[:10]) + TRUTH[10:]
    write_spec(items, COLUMN_JUDGE)
    assert [run() and result()["n"] for _ in range(2)] == [70, 70]
    return items


def test_a_changed_cell_is_a_new_label(edited):
    write_spec([edited[0] | {"human": "fail"}, *edited[1:]], COLUMN_JUDGE)
    assert run() and result()["n"] == 71


def test_respelling_or_renumbering_gives_no_label_again(edited):
    respelt = [
        row | {"id": f"n{row['id']}", "human": row["human"].replace("pass", "YES")}
        for row in edited
    ]
    write_spec(respelt, COLUMN_JUDGE)
    assert run() and result()["n"] == 70


def test_a_label_in_the_file_counts_again_with_its_old_text(edited):
    write_spec(TRUTH, COLUMN_JUDGE)
    assert run() and result()["n"] == 80


def test_review_asks_again_for_a_label_in_the_file(edited):
    page = Page()
    assert page.view["left"] == 10
    label_truly(page)
    assert (run().code, result()["n"], report()["warnings"]) == (0, 80, [])


def test_the_user_can_vouch_for_the_labels_without_moving_the_baseline(edited):
    run("--keep-labels")
    assert (run().code, result()["n"], report()["warnings"]) == (0, 80, [])
    assert [moment["baseline"] for moment in report()["history"]] == [
        True,
        False,
        False,
    ]


def test_each_persons_cell_is_a_label_of_its_own():
    items = [row | {"second": row["human"]} for row in TRUTH]
    write_spec(items, COLUMN_JUDGE, humans=["human", "second"])
    run()
    write_spec(
        [*reworded(items[:1], second="fail"), *items[1:]],
        COLUMN_JUDGE,
        humans=["human", "second"],
    )
    assert labels()["i001"] == {"second": "fail"}


def weekly(week, *, questions):
    """An export that is numbered from 1, with answers and labels of its own."""
    rows = random.Random(week).sample(table(180, 4, 4, 12), 200)
    asked = [
        {"question": f"Week {week}, about {n}?"} if questions else {}
        for n in range(200)
    ]
    return [
        row | {"id": n, "answer": f"Reply {n} of week {week}"} | asked[n]
        for n, row in enumerate(rows)
    ]


@pytest.mark.parametrize("questions", [False, True])
def test_an_export_that_reuses_its_ids_holds_new_items(questions):
    for week in range(3):
        write_spec(weekly(week, questions=questions), COLUMN_JUDGE)
        assert (run().code, result()["n"], report()["warnings"]) == (1, 200, [])


def test_the_few_labels_that_changed_with_their_answers_make_no_judge_ready():
    """They hold as many fails as passes, which would flatter kappa."""
    for week in range(2):
        rows = [
            row | {"question": f"About {row['id']}?"}
            for row in weekly(week, questions=False)
        ]
        write_spec(rows, COLUMN_JUDGE, gate={"kappa": "at least 0.1"})
        run()
    assert not result()["ready"]
    assert result()["unmet"][-1].endswith("edited items, which outnumber the rest")
    assert (run("--keep-labels").code, result()["n"]) == (0, 200)


ASKED = [row | {"question": f"About {row['id']}?"} for row in TRUTH]
REPLACED = reworded(ASKED)
WORDS = {"pass": "good", "fail": "bad"}
STILL_STALE = {
    "questions edited too": (
        [row | {"question": "Hello. " + row["question"]} for row in REPLACED[1:]]
        + [REPLACED[0] | {"question": "Other?", "human": ""}],
        {},
    ),
    "labels respelt": (
        [
            row | {"human": WORDS[row["human"]], "judge": WORDS[row["judge"]]}
            for row in REPLACED
        ],
        {"criteria": {"correct": {"scale": ["good", "bad"], "passing": ["good"]}}},
    ),
    "column renamed": (
        [
            {name.replace("human", "lead"): cell for name, cell in row.items()}
            for row in REPLACED
        ],
        {"humans": ["lead"]},
    ),
    "rows copied": (REPLACED + [row | {"id": f"{row['id']}b"} for row in REPLACED], {}),
    "old text kept": (
        REPLACED + [row | {"id": f"{row['id']}b", "human": ""} for row in ASKED],
        {},
    ),
}


@pytest.mark.parametrize(("items", "more"), STILL_STALE.values(), ids=STILL_STALE)
def test_no_other_edit_gives_a_stale_label_again(items, more):
    write_spec(ASKED, COLUMN_JUDGE)
    run()
    write_spec(items, COLUMN_JUDGE, **more)
    outcome = run()
    assert (outcome.code, "edited after being labelled" in outcome.text) == (2, True)


def test_a_label_is_still_stale_after_a_run_without_its_row(edited):
    write_spec(edited[10:], COLUMN_JUDGE)
    run()
    write_spec(edited, COLUMN_JUDGE)
    assert run() and result()["n"] == 70


def test_a_correction_lapses_when_the_cell_that_it_corrected_changes():
    items = [{"id": "a", "answer": "Text", "human": "2", "judge": "4"}]
    write_spec(items, COLUMN_JUDGE, "1-5")
    Page("disagreements").save("4", bucket="label was wrong")
    assert run() and result()["ratings"][0]["human"] == "4"
    write_spec([items[0] | {"human": "1"}], COLUMN_JUDGE, "1-5")
    assert run() and result()["ratings"][0]["human"] == "1"


def export(rows, name="new.csv"):
    return write_csv(
        name, [{key: row[key] for key in ("id", "answer", "judge")} for row in rows]
    )


def catching_half(items):
    return [row | {"judge": "pass"} if n % 2 else row for n, row in enumerate(items)]


OWN = [
    row | {"id": f"own{row['id']}", "answer": f"Own {row['answer']}"}
    for row in table(12, 0, 0, 12)
]


@pytest.mark.parametrize("has_run", [False, True])
def test_saved_verdicts_follow_the_file_that_they_came_from(has_run):
    write_spec(OWN, COLUMN_JUDGE)
    label_truly(Page(file=export(TRUTH)))
    assert not has_run or "READY (confirmed)" in run().text
    export(catching_half(TRUTH))
    assert [(run().code, value("fails_caught")) for _ in range(2)] == [(1, 32 / 52)] * 2
    assert not has_run or result()["drift"]["detected"]


@pytest.mark.parametrize("has_run", [False, True])
@pytest.mark.parametrize("file_stays", [False, True])
def test_a_new_export_outdates_saved_verdicts_until_they_are_read_again(
    has_run, file_stays
):
    write_spec(OWN, COLUMN_JUDGE)
    label_truly(Page(file=export(TRUTH)))
    if has_run:
        run()
    if not file_stays:
        Path("new.csv").unlink()
    write_spec(catching_half(OWN), COLUMN_JUDGE)
    for _ in range(2):
        assert "80 labels are left out" in run().text
        assert (value("fails_caught"), result()["counts"]["outdated"]) == (0.5, 80)
    assert Page(file=export(catching_half(TRUTH), "again.csv")).session.renewed == 80
    Path("again.csv").unlink()
    assert (run().code, result()["n"], value("fails_caught"), report()["warnings"]) == (
        1,
        104,
        0.5,
        [],
    )


@pytest.mark.parametrize(
    "replace", [catching_half, lambda items: reworded(items, id="")]
)
def test_a_sheet_without_labels_of_its_own_outdates_them_too(replace):
    own = [row | {"human": ""} for row in OWN]
    write_spec(own, COLUMN_JUDGE)
    page = Page(file=export(TRUTH))
    by_id = {row["id"]: row["human"] for row in TRUTH}
    for _ in range(page.view["left"]):
        page.save(by_id[page.item]) if page.item in by_id else page.do(
            "skip", **page.view["subject"]
        )
    assert run().code == 0
    write_spec(replace(own), COLUMN_JUDGE)
    outcome = run()
    assert (outcome.code, "exported anew" in outcome.text) == (2, True)


def test_a_better_judges_export_keeps_the_labels_whose_verdicts_did_not_change():
    write_spec(OWN, COLUMN_JUDGE)
    label_truly(Page(file=export([row | {"judge": "pass"} for row in TRUTH])))
    run()
    Page(file=export(catching_half(TRUTH), "better.csv"))
    assert (run().code, result()["n"], value("fails_caught")) == (1, 104, 32 / 52)


def test_drift_does_not_vanish_with_the_file_that_showed_it():
    write_spec(
        OWN, COLUMN_JUDGE, gate={"agreement": "at least 50%", "drift": "not detected"}
    )
    label_truly(Page(file=export(TRUTH)))
    run()
    export(catching_half(TRUTH))
    assert run() and result()["drift"]["detected"]
    Path("new.csv").unlink()
    assert (run().code, "to test drift on" in result()["unmet"][0]) == (1, True)


def test_drift_shows_in_an_export_without_text_that_reuses_its_ids():
    for week, counts in enumerate([(149, 1, 1, 149), (122, 28, 28, 122)]):
        rows = random.Random(week).sample(table(*counts), 300)
        write_spec(
            [
                {"id": n, "human": r["human"], "judge": r["judge"]}
                for n, r in enumerate(rows)
            ],
            COLUMN_JUDGE,
        )
        run()
    assert result()["drift"]["detected"]


def test_a_label_stays_on_its_own_row_among_copies_without_ids():
    rows = [{"answer": row["answer"], "judge": row["judge"]} for row in TRUTH[25:55]]
    write_spec([*rows, *(row | {"judge": "pass"} for row in rows)], COLUMN_JUDGE)
    page = Page()
    for turn in range(25):
        page.save(["pass", "fail"][turn % 2])
    before = labels()
    ratings = [run() and result()["ratings"] for _ in range(3)]
    assert (labels(), ratings) == (before, ratings[:1] * 3)


def test_more_rows_another_spelling_or_next_weeks_file_outdate_nothing():
    write_spec(OWN, COLUMN_JUDGE)
    label_truly(Page(file=export(TRUTH)))
    run()
    export(unlabelled(5))
    write_spec(
        [*(row | {"judge": row["judge"].upper()} for row in OWN), *unlabelled(3)],
        COLUMN_JUDGE,
    )
    assert (run().code, result()["n"], report()["warnings"]) == (0, 104, [])


def test_only_the_fields_that_the_spec_uses_are_saved():
    write_spec(
        [
            row
            | {
                "topic": "a",
                "email": "Own at <own@example.com>",
                "account_summary": "All paid up",
            }
            for row in OWN
        ],
        COLUMN_JUDGE,
        segments=["topic"],
    )
    private = {
        "email": "Kim at <kim@example.com>",
        "account_summary": "Owes us a lot",
        "phone": "555 0100",
    }
    write_csv("new.csv", unlabelled(1, topic="b", **private))
    Page(file="new.csv").save("pass")
    assert [
        text for text in private.values() if text in FILE.read_text(encoding="utf-8")
    ] == []
    Path("new.csv").unlink()
    assert loaded()["u000"].fields == unlabelled(1, topic="b")[0]


def test_a_field_that_a_later_prompt_needs_is_fetched_from_the_file():
    own = [row | {"plan": "basic"} for row in OWN]
    write_spec(own)
    write_csv("new.csv", unlabelled(1, plan="gold"))
    Page(file="new.csv").save("pass")
    write_spec(own, {"mine": {"prompt": "{{ plan }} {{ answer }}"}})
    assert loaded()["u000"].fields["plan"] == "gold"


def test_new_rows_with_a_stock_answer_and_another_conversation_are_offered():
    write_spec(
        [row | {"transcript": f"Customer: about {row['id']}"} for row in OWN],
        COLUMN_JUDGE,
    )
    stock = {"answer": OWN[0]["answer"], "judge": "pass"}
    write_csv(
        "new.csv", [stock | {"transcript": f"Customer: order {n}"} for n in range(3)]
    )
    assert len(Page(file="new.csv").save_all("pass")) == 3
    assert len(labels()) == 27


@pytest.mark.parametrize("seed", range(3))
def test_the_review_file_means_the_same_in_any_row_order(seed):
    rng = random.Random(seed)
    write_spec(unlabelled(6), COLUMN_JUDGE)
    write_csv(
        "new.csv", [row | {"answer": f"Other {row['answer']}"} for row in unlabelled(6)]
    )
    page = Page(file="new.csv")
    while "subject" in page.view:
        page.undo() if page.view["last"] and rng.random() < 0.4 else page.save(
            rng.choice(("pass", "fail"))
        )
    page.undo()
    Page("disagreements").save("pass", bucket="label was wrong", note="Mine.")
    Page("second opinion", who="rater_2").save_all("pass")

    def state():
        return {name: (item.labels, item.reviews) for name, item in loaded().items()}

    before, log = state(), rows()
    for order in (log[::-1], rng.sample(log, len(log)), log + rng.sample(log, 5)):
        write_csv(FILE, order)
        assert state() == before


def test_a_label_outranks_an_earlier_one_from_a_clock_that_is_ahead():
    write_spec(unlabelled(1), COLUMN_JUDGE)
    Page().save("pass")
    write_csv(FILE, [row | {"when": "2999-01-01T00:00:00Z"} for row in rows()])
    page = Page()
    page.undo()
    page.save("fail")
    assert labels() == {"u000": {"rater_1": "fail"}}


def test_a_time_that_a_spreadsheet_rewrote_is_named_where_it_matters():
    write_spec(unlabelled(2), COLUMN_JUDGE)
    page = Page()
    page.save_all("pass")
    write_csv(FILE, [row | {"when": "1/2/27 10:00"} for row in rows()])
    assert len(labels()) == 2
    Page().undo()
    assert "'1/2/27 10:00' under 'when' is not a time" in run().text


def git(*arguments):
    settings = [
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
    ]
    return subprocess.run(
        ["git", *settings, *arguments], capture_output=True, check=False
    ).returncode


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("attributes", [None, "*.png binary\n"])
@pytest.mark.parametrize("file_is_older", [False, True])
def test_two_peoples_labels_are_all_there_after_a_git_merge(attributes, file_is_older):
    write_spec(table(10, 0, 0, 10) + unlabelled(8), COLUMN_JUDGE)
    if attributes:
        write("specs/.gitattributes", attributes)
        write("cassettes/.gitattributes", attributes)
    if file_is_older:
        Page("second opinion", who="rater_0").save("pass")
    run()
    given = {}
    for step in (("init", "-b", "start"), ("add", "-A"), ("commit", "-m", "Start")):
        git(*step)
    for who in ("rater_1", "rater_2"):
        git("checkout", "-b", who, "start")
        page = Page(who=who)
        given[who] = {page.save("pass") for _ in range(3)}
        git("add", "-A")
        git("commit", "-m", who)
    assert git("merge", "rater_1") == (1 if attributes else 0)
    assert {
        who: {name for name, people in labels().items() if who in people}
        for who in given
    } == given
    Page(who="rater_3").save("fail")
    assert run().code < 2


def test_a_renamed_criterion_says_how_to_keep_its_labels():
    write_spec(BARE, COLUMN_JUDGE)
    label_truly(Page())
    run()
    write_spec(BARE, COLUMN_JUDGE, criteria={"accurate": {}})
    outcome = run()
    assert (
        outcome.code,
        "add the line 'formerly: correct' under accurate" in outcome.text,
    ) == (2, True)
    write_spec(BARE, COLUMN_JUDGE, criteria={"accurate": {"formerly": "correct"}})
    assert (run().code, result()["n"], len(report()["history"])) == (0, 80, 1)
    assert Page().undo()["left"] == 1
    write_spec(TRUTH, COLUMN_JUDGE, criteria={"polite": {"formerly": "none"}})
    assert "cannot be used" in judgecal("check", SPEC).text
