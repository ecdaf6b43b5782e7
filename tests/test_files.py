"""The files that judgecal writes.

It replaces only its own, keeps them out of git, and leaves no stale READY.
"""

import errno
import json
import re
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from support import (
    CASSETTE,
    COLUMN_JUDGE,
    SPEC,
    judgecal,
    report,
    run,
    table,
    write,
    write_csv,
    write_spec,
)

from judgecal.store.project import Project
from judgecal.web.journal import Journal

ITEMS = table(10, 0, 0, 14)
NEW = [{"answer": f"New {n} [say:pass]", "judge": "pass"} for n in range(5)]
HISTORY = Path("cassettes/demo.history.jsonl")
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git")


def score(*options, spec=SPEC):
    return judgecal("score", spec, "new.csv", *options)


def every_file():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def successes(names="demo*"):
    """The files that say READY or passed."""
    claim = re.compile(r'(?<!NOT )READY|"(ready|passed)": true')
    pages = [
        path
        for ending in ("json", "md", "html")
        for path in Path().rglob(f"{names}.{ending}")
    ]
    return [
        str(page)
        for page in pages
        if page.is_file() and claim.search(page.read_text("utf-8"))
    ]


def staged():
    def git(*arguments):
        return subprocess.run(
            ["git", *arguments], check=True, capture_output=True
        ).stdout.decode()

    git("init", "-q")
    git("-c", "core.excludesFile=", "add", "-A")
    return set(git("ls-files", "-z").split("\0")) - {""}


@pytest.fixture
def project(api):
    write_spec(ITEMS)
    write_csv("new.csv", NEW)


@pytest.fixture
def passed():
    write_spec(ITEMS, COLUMN_JUDGE)
    write_csv("new.csv", NEW)
    assert (run().code, score().code, len(successes())) == (0, 0, 5)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("demo.json", '{"format": 1, "title": "Mine", "ready": true}'),
        ("demo.json", ""),
        ("demo.md", "# Launch: READY\n\nMy notes on judgecal.\n"),
        ("demo.html", "<!doctype html>\n<title>Mine</title>"),
        ("cassettes/demo.yaml", "# To do: record these\n"),
        ("cassettes/demo.yaml", "- id: 1\n"),
        ("cassettes/demo.yaml", "-"),
        ("cassettes/demo.history.jsonl", '{"mine": 1'),
        ("cassettes/local/demo.pending.json", '{"mine": 1}'),
    ],
)
@pytest.mark.parametrize("option", ["--fresh", "--offline"])
def test_run_refuses_before_any_call_or_write(api, project, name, text, option):
    write(name, text)
    before = every_file()
    outcome = run("--out", ".", option)
    assert (outcome.code, api.requests, every_file()) == (2, [], before)
    assert f"{Path(name)} is not judgecal's own" in outcome.text


def test_a_file_of_items_is_not_replaced():
    write("demo.json", json.dumps(ITEMS))
    write_spec("../demo.json", COLUMN_JUDGE)
    assert "--out" in run("--out", ".").text
    write_spec("../demo.json", COLUMN_JUDGE, trails=3)
    assert (run("--out", ".").code, json.loads(Path("demo.json").read_bytes())) == (
        2,
        ITEMS,
    )


@pytest.mark.parametrize(
    "name",
    [
        *(f"reports/demo.scores.{ending}" for ending in ("csv", "xlsx", "md", "json")),
        "reports/.demo.scores.stamp",
        "cassettes/local/demo.scores.yaml",
    ],
)
def test_score_refuses_before_any_call_or_write(api, project, name):
    run()
    write(name, "# Mine")
    before = every_file()
    assert (score().code, len(api.requests), every_file()) == (2, 72, before)


def test_a_file_in_the_place_of_a_lock_is_kept(api, project):
    lock = Path(write("cassettes/local/demo.pending.lock", "Mine"))
    assert (run().code, api.requests, lock.read_bytes()) == (2, [], b"Mine")


def test_a_file_put_in_place_of_scored_rows_is_not_moved(passed):
    rows = Path(write("reports/demo.scores.csv", "id,mine\n1,2\n"))
    assert (score().code, rows.read_bytes()) == (2, b"id,mine\n1,2\n")


def test_scored_rows_that_became_items_are_not_moved(passed):
    write_csv("new.csv", ITEMS)
    score()
    write_spec("../reports/demo.scores.csv", COLUMN_JUDGE)
    assert "written over this very file" in score().text


def test_a_workbook_that_was_saved_again_is_kept_among_the_earlier(passed):
    score("--format", "xlsx")
    openpyxl.load_workbook("reports/demo.scores.xlsx").save("reports/demo.scores.xlsx")
    assert "demo.scores-1.xlsx" in score().text


def test_notes_with_a_report_pasted_in_are_the_users(passed):
    write("demo.md", b"# Launch: READY\n\n" + Path("reports/demo.md").read_bytes())
    assert run("--out", ".").code == 2


@pytest.mark.parametrize(
    "name", ["reports/demo.md", "reports/.gitignore", CASSETTE, HISTORY]
)
@pytest.mark.parametrize("text", ["Mine", "", None])
def test_nothing_is_written_through_or_over_a_link(api, project, name, text):
    if text is not None:
        write("mine.txt", text)
    Path(name).parent.mkdir()
    Path(name).symlink_to("../mine.txt")
    before = every_file()
    assert (run().code, api.requests, every_file(), Path(name).is_symlink()) == (
        2,
        [],
        before,
        True,
    )


def test_a_link_to_a_real_cassette_still_serves(api, project):
    run("--trials", "1")
    CASSETTE.rename("shared.yaml")
    CASSETTE.symlink_to("../shared.yaml")
    assert (run().code, len(api.requests)) == (0, 72)


@pytest.mark.parametrize("finished", [True, False])
def test_reports_from_before_the_mark_are_replaced(passed, finished):
    if not finished:
        run("--judge", "nobody")
    for path in [*Path("reports").glob("*.md"), Path("reports/demo.html")]:
        lines = path.read_bytes().splitlines(keepends=True)
        assert b"judgecal" in lines.pop(1)
        path.write_bytes(b"".join(lines))
    assert (run().code, score().code) == (0, 0)


@needs_git
@pytest.mark.parametrize("name", ["demo", "my [new] #1", "!a b"])
@pytest.mark.parametrize("out", ["reports", ".", "my out"])
@pytest.mark.parametrize("ignored", [None, "*.log\r\n!*.md"])
def test_only_judgecals_files_are_ignored_in_a_folder_that_was_there(
    name, out, ignored
):
    spec = Path(write_spec(ITEMS, COLUMN_JUDGE)).rename(f"specs/{name}.yaml")
    write_csv("new.csv", NEW)
    for own in ("notes.md", f"{name}.txt", f"deeper/{name}.md", "earlier/mine.csv"):
        write(Path(out, own), "Mine")
    if ignored:
        write(Path(out, ".gitignore"), ignored)
    mine = staged()
    assert judgecal("run", spec, "--out", out).code == 0
    score("--out", out, spec=spec)
    write_csv("other.csv", NEW)
    assert "earlier" in judgecal("score", spec, "other.csv", "--out", out).text
    write(Path(out, ".judgecal-0123.tmp"), "As a killed run leaves it")
    Path(".git/index").unlink()
    assert staged() | {".gitignore"} == mine | {
        ".gitignore",
        "other.csv",
        f"cassettes/{name}.history.jsonl",
    }
    lines = Path(out, ".gitignore").read_bytes()
    assert lines.startswith((ignored or "").encode())
    judgecal("run", spec, "--out", out)
    assert Path(out, ".gitignore").read_bytes() == lines


@needs_git
def test_a_report_that_the_user_lets_in_by_name_stays_in(passed):
    write("reports/.gitignore", "*\n!demo.md\n")
    run()
    assert {name for name in staged() if name.startswith("reports")} == {
        "reports/demo.md"
    }


@needs_git
@pytest.mark.parametrize("ignored", [None, "*.log\n"])
def test_a_local_folder_that_was_there_keeps_judgecals_files_out_of_git(
    project, ignored
):
    write("cassettes/local/mine.txt", "Mine")
    if ignored:
        write("cassettes/local/.gitignore", ignored)
    with Journal(Project(Path(SPEC))).locked():
        assert not [name for name in staged() if name.endswith(".lock")]
    assert (run().code, score().code) == (0, 0)
    local = {Path(name).name for name in staged() if "local" in name}
    assert local - {".gitignore"} == {"mine.txt"}


@pytest.mark.parametrize(
    "name", [SPEC, HISTORY, CASSETTE, "reports/demo.json", "reports/demo.html"]
)
def test_no_success_survives_a_file_that_cannot_be_used(passed, name):
    Path(name).unlink(missing_ok=True)
    Path(name).mkdir()
    assert (run().code in (2, 3), successes("demo")) == (True, [])


@pytest.mark.parametrize(
    "options", [["--budget", "lots"], ["--ofline"], ["--offline", "--fresh"]]
)
def test_no_success_survives_a_mistyped_command(passed, options):
    assert (run(*options).code, successes("demo")) == (2, [])
    assert (run().code, score().code) == (0, 0)


@pytest.mark.parametrize(
    "arguments", [[SPEC, "--help"], ["demo.yaml"], ["specs/demo.csv"]]
)
def test_help_and_a_wrong_path_withdraw_nothing(passed, arguments):
    judgecal("run", *arguments)
    assert len(successes()) == 5


@pytest.mark.parametrize("ending", [".json", ".md", ".html"])
def test_no_success_survives_a_report_that_is_written_in_part(
    passed, monkeypatch, ending
):
    replace = Path.replace

    def full(draft, path):
        if path.suffix == ending:
            raise OSError(errno.ENOSPC, "No space left on device")
        return replace(draft, path)

    monkeypatch.setattr(Path, "replace", full)
    assert (run().code, successes("demo"), list(Path("reports").glob("*.tmp"))) == (
        3,
        [],
        [],
    )


@pytest.mark.parametrize(
    "step",
    ["workflows.calibrate.load_spec", "report.html.render", "report.terminal.render"],
)
@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_no_success_survives_ctrl_c_or_a_crash(passed, monkeypatch, step, error):
    def fail(*_):
        raise error

    monkeypatch.setattr(f"judgecal.{step}", fail)
    if error is KeyboardInterrupt:
        assert run().code == 3
    else:
        with pytest.raises(error):
            run()
    assert successes("demo") == []


def test_a_failed_run_withdraws_the_report_in_its_own_folder_alone(passed):
    assert (run("--out", "monday").code, run("--out", "tuesday").code) == (0, 0)
    write_spec(ITEMS, COLUMN_JUDGE, trails=3)
    assert run("--out", "tuesday").code == 2
    assert {Path(page).parent.name for page in successes("demo")} == {
        "monday",
        "reports",
    }


def test_a_refusal_withdraws_judgecals_files_and_keeps_the_users(passed):
    write("reports/demo.md", "Mine")
    assert (run().code, successes("demo"), Path("reports/demo.md").read_bytes()) == (
        2,
        [],
        b"Mine",
    )


def test_score_withdraws_the_report_only_if_the_calibration_is_at_fault(passed):
    assert judgecal("score", SPEC, "absent.csv").code == 2
    assert (report()["ready"], report("demo.scores")["passed"]) == (True, False)
    write_spec(ITEMS)
    assert (score().code, successes()) == (3, [])
