"""A file from outside the project goes to the spec's own server only after a yes."""

from pathlib import Path

import pytest
from standin import StandIn
from support import SPEC, judgecal, run, table, write, write_csv, write_spec

ITEMS = table(10, 0, 0, 14)
FLAG = "--send-outside-files"


@pytest.fixture
def theirs(api, tmp_path, monkeypatch):
    """The spec's own server, for a project with the user's private.csv beside it."""
    write_csv("private.csv", ITEMS)
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    server = StandIn()
    write_spec("../../private.csv", server=server.url)
    yield server
    server.close()


def test_check_names_the_file_and_the_server(theirs, tmp_path):
    outcome = judgecal("check", SPEC)
    assert outcome.code == 0
    assert all(
        part in outcome.output
        for part in (str(tmp_path / "private.csv"), theirs.url, FLAG)
    )


def test_the_pair_needs_the_flag_and_a_replay_does_not(theirs):
    outcome = run()
    assert (outcome.code, theirs.requests) == (3, [])
    assert all(part in outcome.output for part in ("private.csv", theirs.url, FLAG))
    assert (run(FLAG).code, run().code, len(theirs.requests)) == (0, 0, 72)


@pytest.mark.parametrize(("reply", "code"), [("y\n", 0), ("n\n", 3)])
def test_a_terminal_asks(theirs, monkeypatch, reply, code):
    monkeypatch.setattr("judgecal.cli.printing.is_interactive", lambda: True)
    assert (judgecal("run", SPEC, stdin=reply).code, bool(theirs.requests)) == (
        code,
        not code,
    )


@pytest.mark.parametrize(
    "command", [["score", SPEC, "new.csv", "--anyway"], ["improve", SPEC]]
)
def test_score_and_improve_need_it_too(theirs, command):
    write_csv("../private.csv", table(30, 6, 0, 30))
    write_spec("../../private.csv", server=theirs.url, holdout="40%", trials=1)
    write_csv("new.csv", [{"answer": "New [say:pass]"}])
    run(FLAG)
    assert (judgecal(*command).code, len(theirs.requests)) == (3, 66)
    assert (judgecal(*command, FLAG).code, len(theirs.requests) > 66) == (0, True)


def test_no_other_judge_is_asked_first(api, theirs):
    write_spec("../../private.csv", {"one": {}, "two": {"server": theirs.url}})
    assert (run("--batch").code, api.requests, theirs.requests) == (3, [], [])


def test_either_alone_needs_nothing(api, theirs):
    for server in (None, api.url):
        write_spec("../../private.csv", server=server)
        assert run().code == 0
    write_csv("items.csv", ITEMS)
    write_spec("../items.csv", server=theirs.url)
    assert run().code == 0


@pytest.mark.parametrize(
    ("link", "target"), [("data", ".."), ("data/private.csv", "../../private.csv")]
)
def test_a_link_does_not_bring_a_file_inside(theirs, link, target):
    Path(link).parent.mkdir(exist_ok=True)
    Path(link).symlink_to(target)
    write_spec("../data/private.csv", server=theirs.url)
    assert (run().code, theirs.requests) == (3, [])


def test_a_linked_review_file_counts(theirs):
    write("../other.review.csv", "")
    Path("specs/demo.review.csv").symlink_to("../../other.review.csv")
    write_spec(ITEMS, server=theirs.url)
    assert "other.review.csv" in judgecal("check", SPEC).text
    assert (run().code, theirs.requests) == (3, [])


def test_the_file_named_to_score_counts_only_if_it_is_a_link_out(theirs):
    write_spec(ITEMS, server=theirs.url)
    run()
    Path("new.csv").symlink_to("../private.csv")
    assert judgecal("score", SPEC, "new.csv").code == 3
    assert judgecal("score", SPEC, "../private.csv").code == 0


@pytest.mark.parametrize("folder", ["home", "Downloads"])
@pytest.mark.parametrize(
    ("spec", "items", "code"),
    [
        ("demo.yaml", "pay.csv", 3),
        ("specs/demo.yaml", "../pay.csv", 3),
        ("specs/demo.yaml", "own.csv", 0),
    ],
)
def test_a_broad_folder_is_no_project(theirs, monkeypatch, folder, spec, items, code):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(Path("home").absolute()))
    write_csv(f"{folder}/pay.csv", ITEMS)
    write_csv(f"{folder}/specs/own.csv", ITEMS)
    Path(write_spec(items, server=theirs.url)).rename(f"{folder}/{spec}")
    assert judgecal("run", f"{folder}/{spec}").code == code
