"""`judgecal review` through its web interface, and what `run` makes of its file."""

import csv
import errno
import json
import os
import socket
import threading
from collections import Counter
from pathlib import Path

import pytest
from standin import verdict
from support import (
    COLUMN_JUDGE,
    SPEC,
    items_for,
    judgecal,
    report,
    result,
    run,
    table,
    write,
    write_csv,
    write_spec,
)

from judgecal.spec.load import Overrides, load_spec
from judgecal.store.project import Project
from judgecal.web.app import LARGEST_REQUEST, make_app
from judgecal.web.session import Session

TOKEN = "the-token"
FILE = Path("specs/demo.review.csv")
TRIALS = {"existing": {"verdicts": ["t1", "t2", "t3"]}}


class Page:
    """One tab of one review process."""

    def __init__(self, queue="random", who="rater_1", file=None, beside=None):
        if beside:
            self.session = beside.session
        else:
            self.session = Session(Project(Path(SPEC)), file and Path(file))
        app = make_app(self.session, token=TOKEN, who=who, lock=threading.Lock())
        self.client = app.test_client()
        self.asker = {"who": who, "queue": queue}
        self.view = self.do("open")

    def post(self, action, **body):
        return self.client.post(f"/{TOKEN}/{action}", json=self.asker | body)

    def do(self, action, **body):
        response = self.post(action, **body)
        assert response.status_code == 200, response.text
        self.view = response.json
        return self.view

    @property
    def item(self):
        return self.view["subject"]["item"]

    def save(self, label="", **cells):
        name = self.item
        self.do("save", **self.view["subject"], label=label, **cells)
        return name

    def refused(self, **body):
        response = self.post("save", **self.view["subject"] | body)
        assert response.status_code >= 400
        return response.text

    def undo(self):
        return self.do("undo", **self.view["last"]["subject"])

    def save_all(self, label="", **cells):
        return [self.save(label, **cells) for _ in range(self.view["left"])]


def unlabelled(n, **fields):
    return [
        {"id": f"u{at:03}", "answer": f"New {at} [say:pass]", "judge": "pass"} | fields
        for at in range(n)
    ]


def loaded():
    return {
        item.id: item
        for item in load_spec(Project(Path(SPEC)), Overrides(labelling=True)).items
    }


def labels():
    return {
        name: item.labels["correct"]
        for name, item in loaded().items()
        if item.labels.get("correct")
    }


def rows():
    with FILE.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def save_as_a_spreadsheet_would(change=lambda row: row):
    """Save with semicolons, ids as numbers, reordered columns and an added one."""
    changed = [
        {"mine": "x"}
        | dict(reversed(change(row).items()))
        | {"item": row["item"].lstrip("0")}
        for row in rows()
    ]
    with FILE.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(changed[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(changed)


def test_labels_reach_the_next_run_and_the_users_files_stay_as_they_were():
    write_csv("specs/items.csv", unlabelled(6))
    write_spec("items.csv", COLUMN_JUDGE)
    before = {path: path.read_bytes() for path in Path("specs").iterdir()}
    page = Page()
    first = page.save("fail")
    page.save_all("pass")
    assert (page.view["done"], page.view["left"], "subject" in page.view) == (
        6,
        0,
        False,
    )
    assert [rows()[0][name] for name in ("who", "item", "queue")] == [
        "rater_1",
        first,
        "random",
    ]
    run()
    assert (result()["n"], [entry["id"] for entry in result()["disagreements"]]) == (
        6,
        [first],
    )
    assert before == {path: path.read_bytes() for path in before}


def test_random_order_gives_every_case_a_turn_and_survives_a_restart():
    items = [item | {"case": f"c{at // 5}"} for at, item in enumerate(unlabelled(20))]
    write_spec(items, COLUMN_JUDGE)
    page = Page()
    order = [page.save("pass") for _ in range(6)]
    assert Page().item == page.item
    order += page.save_all("pass")
    cases = [int(name[1:]) // 5 for name in order]
    assert all(sorted(cases[at : at + 4]) == [0, 1, 2, 3] for at in range(0, 20, 4))
    assert cases != [0, 1, 2, 3] * 5


def test_a_skipped_item_comes_back_last_and_is_not_saved():
    write_spec(unlabelled(3), COLUMN_JUDGE)
    page = Page()
    skipped = page.item
    page.do("skip", **page.view["subject"])
    assert not FILE.exists()
    assert page.save_all("pass")[-1] == skipped


def test_undo_goes_back_step_by_step_even_after_a_restart_and_only_adds_rows():
    write_spec(unlabelled(4), COLUMN_JUDGE)
    page = Page()
    first, second, third = (page.save("pass") for _ in range(3))
    before, page = FILE.read_bytes(), Page()
    last = page.view["last"]["subject"]
    assert page.undo()["subject"]["item"] == third
    assert page.do("undo", **last)["done"] == 2
    assert page.undo()["subject"]["item"] == second
    assert list(labels()) == [first]
    assert FILE.read_bytes().startswith(before)


def test_each_criterion_of_an_item_is_asked_in_turn():
    criteria = {
        "tone": {
            "description": "Polite.",
            "scale": "-2 to 2",
            "levels": {"-2": "Rude."},
        },
        "topic": {
            "description": "The topic.",
            "scale": ["=billing", "shipping"],
            "passing": "neither",
        },
    }
    write_spec(unlabelled(2), {"built in": {}}, criteria=criteria)
    page = Page()
    tone, topic = page.client.get(f"/{TOKEN}/about").json["rubrics"]
    assert tone["choices"][0] == {
        "label": "-2",
        "key": "-2",
        "meaning": "Rude.",
        "counts_as": "-2",
    }
    assert [choice["key"] for choice in topic["choices"]] == ["1", "2"]
    assert "from -2 to 2" in page.refused(label="3")
    assert (name := page.save("-2")) == page.save("=billing")
    assert loaded()[name].labels == {
        "tone": {"rater_1": "-2"},
        "topic": {"rater_1": "=billing"},
    }


@pytest.mark.parametrize("column", ["answer", "reply"])
@pytest.mark.parametrize("queue", ["random", "second opinion", "split votes"])
def test_no_verdict_reason_or_label_of_others_reaches_the_browser(queue, column):
    said = {
        "t1": "north",
        "t2": "south",
        "t3": "north",
        "why": "Because.",
        "old verdict": "was north",
    }
    items = [
        {"id": "a", column: "One", "human": "south", "rater_9": "north"},
        {"id": "b", column: "Two"},
    ]
    judges = {"existing": TRIALS["existing"] | {"reasons": "why"}}
    write_spec(
        [item | said for item in items], judges, ["north", "south"], passing="neither"
    )
    view = Page(queue).view
    assert [name for name, _ in view["texts"]] == [column]
    assert not [
        word for word in ("north", "south", "Because") if word in json.dumps(view)
    ]


def test_a_second_opinion_gives_the_agreement_among_people():
    write_spec(table(3, 0, 0, 3) + unlabelled(1), COLUMN_JUDGE)
    assert Page("second opinion", who="Human").view["left"] == 0
    assert len(Page("second opinion").save_all("pass")) == 6
    assert labels()["i004"] == {"human": "fail", "rater_1": "pass"}
    run()
    assert report()["humans"][0]["metrics"]["kappa"]["value"] == 0


def test_no_second_opinion_is_asked_of_someone_who_has_seen_the_label():
    write_spec(table(1, 1, 0, 0), COLUMN_JUDGE)
    Page("disagreements").save(bucket="judge error")
    assert Page("second opinion").save_all("pass") == ["i001"]


def test_split_votes_offers_dev_items_that_wavered_and_run_leaves_them_out():
    def item(name, split, votes, human=""):
        trials = dict(zip(("t1", "t2", "t3"), votes.split(), strict=True))
        return {"id": name, "answer": name, "split": split, "human": human} | trials

    known = [
        item(f"{side}-{label}", side, f"{label} " * 3, label)
        for side in ("dev", "holdout")
        for label in "10"
    ]
    new = [
        item("steady", "dev", "1 1 1"),
        item("wavers", "dev", "1 0 1"),
        item("held", "holdout", "1 0 1"),
    ]
    write_spec(known + new, TRIALS)
    page = Page("split votes")
    assert "not in this queue" in page.refused(
        item="held", fingerprint=loaded()["held"].fingerprint, label="1"
    )
    assert page.save_all("fail") == ["wavers"]
    run()
    assert (result()["counts"]["picked"], result()["dev"]["n"]) == (1, 2)


def test_split_votes_says_how_to_get_trials_and_then_finds_those_of_score(api):
    write_spec(table(10, 0, 0, 10))
    write_csv("new.csv", unlabelled(3))
    page = Page("split votes", file="new.csv")
    assert "judgecal score" in page.view["empty"]
    run()
    api.script = lambda asked: verdict(
        "fail" if "New 1 " in asked.prompt and asked.trial == 2 else "pass"
    )
    judgecal("score", SPEC, "new.csv")
    calls = len(api.requests)
    page.do("open")
    assert page.save_all("pass") == ["u001"]
    assert len(api.requests) == calls


def test_disagreements_wait_for_a_run_and_show_what_is_recorded(api):
    write_spec(table(2, 1, 0, 2) + unlabelled(1))
    page = Page("disagreements")
    assert f"'judgecal run {Path(SPEC)}' first" in page.view["notice"]
    assert not api.requests
    run()
    Page().save("fail")
    view = page.do("open")
    assert (view["left"], page.item, view["dispute"]["reason"]) == (
        1,
        "i003",
        "Scripted.",
    )
    assert (view["dispute"]["human"], view["dispute"]["judge"]) == ("fail", "pass")
    assert "1 labelled item " in view["notice"]


def test_disagreements_never_come_from_the_holdout():
    write_spec(table(0, 20, 0, 0), COLUMN_JUDGE, holdout="50%")
    dev = [name for name, item in loaded().items() if not item.holdout]
    assert Page("disagreements").save_all(bucket="judge error") == dev
    assert 0 < len(dev) < 20


def test_a_corrected_label_must_differ_and_can_be_undone():
    write_spec(table(2, 1, 0, 2), COLUMN_JUDGE)
    page = Page("disagreements")
    assert "'fail' already" in page.refused(bucket="label was wrong", label="fail")
    assert "not a bucket" in page.refused(bucket="other")
    page.save("pass", bucket="label was wrong")
    run()
    assert (report()["criteria"][0]["corrected"], result()["disagreements"]) == (1, [])
    page = Page("disagreements")
    assert page.undo()["dispute"]["human"] == "fail"
    run()
    assert (report()["criteria"][0]["corrected"], len(result()["disagreements"])) == (
        0,
        1,
    )


def test_rows_from_another_file_need_no_file_later_and_keep_clear_of_the_specs_ids():
    own = table(1, 0, 0, 1)
    write_spec(own, COLUMN_JUDGE)
    clash = {"id": "i001", "answer": "Something else", "judge": "fail"}
    write_csv("new.csv", [own[1] | {"id": "copy"}, clash, *unlabelled(2)])
    page = Page(file="new.csv")
    names = page.save_all("fail")
    assert len(names) == 3
    page.undo()
    Path("new.csv").unlink()
    assert list(loaded()) == ["i001", "i002", *names[:2]]
    page.save("fail")
    renamed = loaded()[next(name for name in names if name.startswith("i001-"))]
    assert (renamed.fields["answer"], renamed.case != "i001") == (
        "Something else",
        True,
    )
    assert labels()["i001"] == {"human": "pass"}


@pytest.mark.parametrize("holdout", ["50%", None])
def test_a_row_from_another_file_is_on_the_same_side_in_review_and_in_run(holdout):
    own = [item | {"split": "holdout", "case": "shared"} for item in table(1, 0, 0, 1)]
    write_spec(own, COLUMN_JUDGE, holdout=holdout)
    new = [
        item
        | {
            "id": f"00{at}",
            "case": ["", "shared", f"c{at // 6}"][at % 3],
            "split": "holdout" * (at % 2),
        }
        for at, item in enumerate(unlabelled(24))
    ]
    write_csv("new.csv", new)
    page = Page(file="new.csv")
    page.save_all("fail")
    shown_as_dev = set(
        Page("disagreements", beside=page).save_all(bucket="judge error")
    )
    save_as_a_spreadsheet_would(lambda row: row | {"case": row["case"].lstrip("0")})
    items = loaded().values()
    assert shown_as_dev == {
        item.id for item in items if not item.holdout and item.id.startswith("00")
    }
    assert 0 < len(shown_as_dev) < 24
    assert (
        max(
            Counter(
                case for case, _ in {(item.case, item.holdout) for item in items}
            ).values()
        )
        == 1
    )


def test_a_file_of_answers_must_hold_what_the_judge_reads():
    write_spec(unlabelled(1), {"built in": {}})
    write_csv("new.csv", [{"id": "a", "reply": "Hello"}])
    outcome = judgecal("review", SPEC, "--from", "new.csv", "--no-browser")
    assert (outcome.code, "needs 'answer'," in outcome.text) == (2, True)


def test_two_processes_at_once_lose_nothing():
    write_spec(unlabelled(30), COLUMN_JUDGE)
    pages, given = [Page(who=f"rater_{n}") for n in (1, 2)], []

    def work(page):
        while "subject" in page.view:
            given.append((page.save("pass"), page.asker["who"]))

    threads = [threading.Thread(target=work, args=(page,)) for page in pages]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(given) == sorted(
        (name, who) for name, people in labels().items() for who in people
    )
    assert len(labels()) == 30
    assert len(given) < 60


def test_a_tab_that_is_behind_labels_the_item_it_shows():
    write_spec(unlabelled(3), COLUMN_JUDGE)
    one = Page()
    two = Page(beside=one)
    first, second = one.save("pass"), one.save("pass")
    two.save("fail")
    assert labels() == {first: {"rater_1": "fail"}, second: {"rater_1": "pass"}}
    assert two.view["left"] == 1


@pytest.mark.parametrize("code", [errno.EACCES, errno.ENOSPC])
def test_a_failed_save_says_why_and_can_be_repeated(monkeypatch, code):
    def refuse(path, *_):
        raise OSError(code, os.strerror(code), str(path))

    write_spec(unlabelled(2), COLUMN_JUDGE)
    page = Page()
    with monkeypatch.context() as patch:
        patch.setattr("judgecal.store.review_log.append_line", refuse)
        assert f"{FILE}: {os.strerror(code)}. Close it" in page.refused(label="pass")
    assert page.do("open")["done"] == 0
    assert [page.save("pass")] == list(labels())


def test_nothing_is_written_under_a_spreadsheet_that_would_save_over_it():
    write_spec(unlabelled(1), COLUMN_JUDGE)
    write(f"specs/.~lock.{FILE.name}#", "")
    assert "is open in a spreadsheet" in Page().refused(label="pass")
    assert not FILE.exists()


def test_work_goes_on_after_a_spreadsheet_has_saved_the_file():
    items = [
        {"id": f"00{n}", "answer": f"Text {n // 2}", "judge": "pass"}
        for n in range(1, 6)
    ]
    write_spec(items, COLUMN_JUDGE)
    page = Page()
    names = [page.save("pass") for _ in range(4)]
    save_as_a_spreadsheet_would()
    page.undo()
    names += [page.save("fail"), page.save("fail")]
    assert labels() == {
        name: {"rater_1": "pass" if name in names[:3] else "fail"} for name in names
    }
    assert len(labels()) == 5


def test_a_file_spoilt_meanwhile_is_reported_by_row_and_not_added_to():
    write_spec(unlabelled(2), COLUMN_JUDGE)
    page = Page()
    page.save("pass")
    spoilt = FILE.read_bytes().replace(b",pass,", b",maybe,")
    write(FILE, spoilt)
    assert "row 2: 'maybe' is not a label" in page.refused(label="pass")
    assert FILE.read_bytes() == spoilt


def test_the_file_holds_no_live_formula_and_the_text_comes_back_whole():
    write_spec(items_for(("pass", "pass")), COLUMN_JUDGE)
    answer = 'a;=1+1,@b\n=2 "é"'
    write_csv("new.csv", [{"id": "=id", "answer": answer, "judge": "pass"}])
    page = Page(who="@rater", file="new.csv")
    page.save("fail")
    Page("disagreements", beside=page).save(bucket="judge error", note="=SUM(A1)\n-1")
    for separator in ",;":
        lines = csv.reader(
            FILE.read_text(encoding="utf-8-sig").splitlines(), delimiter=separator
        )
        assert not [
            cell
            for line in lines
            for cell in line
            if cell.startswith(("=", "@", "+", "-"))
        ]
    item = loaded()["=id"]
    assert (item.fields["answer"], item.reviews["correct"].note) == (
        answer,
        "=SUM(A1) -1",
    )
    assert item.labels == {"correct": {"@rater": "fail"}}


def test_an_answer_edited_after_its_label_is_offered_again():
    write_spec(unlabelled(1), COLUMN_JUDGE)
    Page().save("pass")
    write_spec(unlabelled(1, answer="Edited"), COLUMN_JUDGE)
    assert "edited afterwards" in judgecal("check", SPEC).text
    assert Page().save_all("fail") == ["u000"]
    assert "edited afterwards" not in judgecal("check", SPEC).text


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("another", {}),
        ("thé-token", {}),
        (TOKEN, {"Host": "site.test"}),
        (TOKEN, {"Host": "localhost.site.test"}),
        (TOKEN, {"Origin": "http://localhost:1"}),
        (TOKEN, {"Origin": "null"}),
        (TOKEN, {"Sec-Fetch-Site": "cross-site"}),
        (TOKEN, {"Sec-Fetch-Site": "same-site"}),
    ],
)
def test_only_this_page_with_its_token_gets_in(token, headers):
    write_spec(unlabelled(1), COLUMN_JUDGE)
    page = Page()
    body = page.asker | page.view["subject"] | {"label": "pass"}
    responses = [
        page.client.get(f"/{token}/{name}", headers=headers)
        for name in ("", "about", "page.js")
    ]
    responses.append(page.client.post(f"/{token}/save", json=body, headers=headers))
    assert {
        (response.status_code, TOKEN in response.text) for response in responses
    } == {(403, False)}
    assert not FILE.exists()


def test_only_small_well_formed_json_is_taken():
    write_spec(unlabelled(1), COLUMN_JUDGE)
    page = Page()
    body = page.view["subject"] | {"label": "pass"}
    as_form = page.client.post(
        f"/{TOKEN}/save", data=json.dumps(page.asker | body), content_type="text/plain"
    )
    assert as_form.status_code == 415
    assert page.post("save", **body, note="x" * LARGEST_REQUEST).status_code == 413
    assert page.post("save", **body, note=5).status_code == 400
    assert "with a name" in page.refused(label="pass", who=" ")
    assert not FILE.exists()


def test_the_page_may_load_nothing_from_elsewhere_and_has_the_reports_look():
    write_spec(unlabelled(1), COLUMN_JUDGE)
    client = Page().client
    headers = client.get(f"/{TOKEN}/").headers
    assert headers["Content-Security-Policy"].startswith(
        "default-src 'none'; script-src 'self';"
    )
    assert headers["Referrer-Policy"] == "no-referrer"
    assert "--accent:" in client.get(f"/{TOKEN}/look.css").text
    assert client.get(f"/{TOKEN}/app.py").status_code == 404


def test_the_command_opens_its_address_and_ctrl_c_ends_it_well(monkeypatch):
    opened, done = [], threading.Event()

    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(
        "webbrowser.open", lambda address: (opened.append(address), done.set())
    )
    monkeypatch.setattr("socketserver.BaseServer.service_actions", interrupt)
    write_spec(unlabelled(1), COLUMN_JUDGE)
    outcome = judgecal("review", SPEC, "--as", "rater_1")
    done.wait(10)
    assert (outcome.code, opened[0].startswith("http://127.0.0.1:")) == (0, True)
    assert opened[0] in outcome.output
    assert outcome.text.endswith(
        f"Nothing new was saved. Next: judgecal run {Path(SPEC)}"
    )


def test_a_port_in_use_is_a_mistake_to_mend():
    write_spec(unlabelled(1), COLUMN_JUDGE)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = judgecal(
            "review", SPEC, "--no-browser", "--port", taken.getsockname()[1]
        )
    assert (outcome.code, "leave out --port" in outcome.text) == (2, True)
