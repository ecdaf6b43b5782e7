"""Labels and verdicts count only for what they were given for, in any order of the review file."""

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
        assert (outcome.code, "the answer was edited afterwards" in outcome.text) == (2, True)
    write_spec(BARE[:50] + reworded(BARE[50:]), COLUMN_JUDGE)
    assert "30 left out because the text changed" in run().text
    label_truly(Page())
    assert (run().code, result()["n"], report()["warnings"]) == (0, 80, [])
    write_spec(BARE, COLUMN_JUDGE)
    assert (run().code, result()["n"]) == (0, 80)


@pytest.fixture
def edited():
    """Ten of eighty answers were replaced after a run, and their labels left as they were."""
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
    respelt = [row | {"id": f"n{row['id']}", "human": row["human"].replace("pass", "YES")} for row in edited]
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
    assert [moment["baseline"] for moment in report()["history"]] == [True, False, False]


def test_each_persons_cell_is_a_label_of_its_own():
    items = [row | {"second": row["human"]} for row in TRUTH]
    write_spec(items, COLUMN_JUDGE, humans=["human", "second"])
    run()
    write_spec([*reworded(items[:1], second="fail"), *items[1:]], COLUMN_JUDGE, humans=["human", "second"])
    assert labels()["i001"] == {"second": "fail"}


@pytest.mark.parametrize(("relabelled", "code"), [(True, 1), (False, 2)])
def test_an_export_that_reuses_its_ids_for_other_questions_holds_new_items(relabelled, code):
    write_spec([row | {"question": f"Old {row['id']}?"} for row in TRUTH], COLUMN_JUDGE)
    run()
    items = reworded(table(30, 20, 0, 30) if relabelled else TRUTH)
    write_spec([row | {"question": f"New {row['id']}?"} for row in items], COLUMN_JUDGE)
    assert run().code == code
    assert not relabelled or (result()["n"], result()["drift"]["detected"]) == (80, True)


def test_a_correction_lapses_when_the_cell_that_it_corrected_changes():
    items = [{"id": "a", "answer": "Text", "human": "2", "judge": "4"}]
    write_spec(items, COLUMN_JUDGE, "1-5")
    Page("disagreements").save("4", bucket="label was wrong")
    assert run() and result()["ratings"][0]["human"] == "4"
    write_spec([items[0] | {"human": "1"}], COLUMN_JUDGE, "1-5")
    assert run() and result()["ratings"][0]["human"] == "1"


def export(rows, name="new.csv"):
    return write_csv(name, [{key: row[key] for key in ("id", "answer", "judge")} for row in rows])


def catching_half(items):
    return [row | {"judge": "pass"} if n % 2 else row for n, row in enumerate(items)]


OWN = [row | {"id": f"own{row['id']}", "answer": f"Own {row['answer']}"} for row in table(12, 0, 0, 12)]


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
def test_a_new_export_outdates_saved_verdicts_until_they_are_read_again(has_run, file_stays):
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
    assert Page(file=export(catching_half(TRUTH), "again.csv")).desk.renewed == 80
    Path("again.csv").unlink()
    assert (run().code, result()["n"], value("fails_caught"), report()["warnings"]) == (1, 104, 0.5, [])


@pytest.mark.parametrize("replace", [catching_half, lambda items: reworded(items, id="")])
def test_a_sheet_without_labels_of_its_own_outdates_them_too(replace):
    own = [row | {"human": ""} for row in OWN]
    write_spec(own, COLUMN_JUDGE)
    page = Page(file=export(TRUTH))
    by_id = {row["id"]: row["human"] for row in TRUTH}
    for _ in range(page.view["left"]):
        page.save(by_id[page.item]) if page.item in by_id else page.do("skip", **page.view["subject"])
    assert run().code == 0
    write_spec(replace(own), COLUMN_JUDGE)
    outcome = run()
    assert (outcome.code, "exported anew" in outcome.text) == (2, True)


def test_more_rows_another_spelling_or_next_weeks_file_outdate_nothing():
    write_spec(OWN, COLUMN_JUDGE)
    label_truly(Page(file=export(TRUTH)))
    run()
    export(unlabelled(5))
    write_spec([*(row | {"judge": row["judge"].upper()} for row in OWN), *unlabelled(3)], COLUMN_JUDGE)
    assert (run().code, result()["n"], report()["warnings"]) == (0, 104, [])


def test_only_the_fields_that_the_spec_uses_are_saved():
    write_spec(
        [row | {"topic": "a", "email": "own@example.com"} for row in OWN], COLUMN_JUDGE, segments=["topic"]
    )
    private = {"email": "kim@example.com", "internal notes": "Owes us a lot", "phone": "555 0100"}
    write_csv("new.csv", unlabelled(1, topic="b", **private))
    Page(file="new.csv").save("pass")
    assert [text for text in private.values() if text in FILE.read_text(encoding="utf-8")] == []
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
    write_spec([row | {"transcript": f"Customer: about {row['id']}"} for row in OWN], COLUMN_JUDGE)
    stock = {"answer": OWN[0]["answer"], "judge": "pass"}
    write_csv("new.csv", [stock | {"transcript": f"Customer: order {n}"} for n in range(3)])
    assert len(Page(file="new.csv").save_all("pass")) == 3
    assert len(labels()) == 27


@pytest.mark.parametrize("seed", range(3))
def test_the_review_file_means_the_same_in_any_row_order(seed):
    rng = random.Random(seed)
    write_spec(unlabelled(6), COLUMN_JUDGE)
    write_csv("new.csv", [row | {"answer": f"Other {row['answer']}"} for row in unlabelled(6)])
    page = Page(file="new.csv")
    while "subject" in page.view:
        page.undo() if page.view["last"] and rng.random() < 0.4 else page.save(rng.choice(("pass", "fail")))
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
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *settings, *arguments], capture_output=True, check=False).returncode


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("attributes", [None, "*.png binary\n"])
@pytest.mark.parametrize("file_is_older", [False, True])
def test_two_peoples_labels_are_all_there_after_a_git_merge(attributes, file_is_older):
    write_spec(table(10, 0, 0, 10) + unlabelled(8), COLUMN_JUDGE)
    if attributes:
        write("specs/.gitattributes", attributes)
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
    assert {who: {name for name, people in labels().items() if who in people} for who in given} == given
    Page(who="rater_3").save("fail")
    assert run().code < 2


def test_a_renamed_criterion_says_how_to_keep_its_labels():
    write_spec(BARE, COLUMN_JUDGE)
    label_truly(Page())
    run()
    write_spec(BARE, COLUMN_JUDGE, criteria={"accurate": {}})
    outcome = run()
    assert (outcome.code, "add the line 'formerly: correct' under accurate" in outcome.text) == (2, True)
    write_spec(BARE, COLUMN_JUDGE, criteria={"accurate": {"formerly": "correct"}})
    assert (run().code, result()["n"], len(report()["history"])) == (0, 80, 1)
    assert Page().undo()["left"] == 1
    write_spec(TRUTH, COLUMN_JUDGE, criteria={"polite": {"formerly": "none"}})
    assert "cannot be used" in judgecal("check", SPEC).text
