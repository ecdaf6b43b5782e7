"""No paid reply is lost, and none is paid for twice."""

import errno
import io
import json
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from standin import as_told, error, message, verdict
from support import (
    CASSETTE,
    SPEC,
    judgecal,
    report,
    result,
    run,
    table,
    value,
    write_spec,
)

from judgecal.llm.recordings import recorded_reply
from judgecal.store.cassette import Cassette

ITEMS = table(10, 0, 0, 14)


def start(*options):
    command = [sys.executable, "-m", "judgecal", "run", SPEC, *options]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def files():
    return {
        path: path.read_bytes()
        for path in Path("cassettes").rglob("*")
        if path.is_file()
    }


@pytest.fixture
def recorded(api):
    write_spec(ITEMS)
    assert run().code == 0
    api.requests.clear()


def test_a_replay_needs_no_key_imports_no_sdk_and_touches_no_file(
    recorded, monkeypatch
):
    before, first = files(), result()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    replay = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "judgecal", "run", SPEC],
        capture_output=True,
        text=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in replay.stderr.splitlines()}
    assert replay.returncode == 0
    assert "numpy" in imported
    assert not imported & {"anthropic", "openai", "httpx2", "scipy"}
    assert (files(), result()) == (before, first)
    assert report()["calls"] == {"live": 0, "replayed": 72, "spent": 0}


def test_editing_one_case_asks_only_about_its_items(api):
    cases = {"one": {"expected": "A date."}, "two": {"expected": "A price."}}
    items = [item | {"case": "one" if n < 4 else "two"} for n, item in enumerate(ITEMS)]
    judges = {"mine": {"prompt": "Expected: {{ expected }} {{ answer }}"}}
    write_spec(items, judges, cases=cases)
    run()
    write_spec(items, judges, cases=cases | {"one": {"expected": "A time."}})
    missing = run("--offline")
    assert missing.code == 3
    assert (
        "Judge 'mine' lacks 12 replies (for i001, i002, i003 and i004)" in missing.text
    )
    assert 'from "Expected: A date.' in missing.text
    assert 'to "Expected: A time.' in missing.text
    run()
    assert report()["calls"]["live"] == 12


def test_thresholds_segments_labels_and_order_cost_no_call(api, recorded):
    items = [item | {"topic": "x"} for item in reversed(ITEMS)]
    items[0]["human"] = "pass"
    write_spec(items, gate={"kappa": "0.99"}, segments=["topic"])
    assert (run().code, api.requests) == (1, [])


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (
            {"model": "claude-sonnet-5-5"},
            "its model changed from claude-opus-5-5 to claude-sonnet-5-5",
        ),
        ({"max_tokens": 50}, "its max_tokens changed from 4096 to 50"),
        ({"effort": "low"}, "its effort or its scale changed"),
        ({"trials": 5}, "trial 4 of item i001 was not recorded"),
    ],
)
def test_every_setting_is_part_of_the_key(recorded, keys, said):
    write_spec(ITEMS, **keys)
    outcome = run("--offline")
    assert (outcome.code, report()["ready"], report()["results"]) == (3, False, [])
    assert said in outcome.text


def test_identical_prompts_share_their_replies(api):
    write_spec([*ITEMS, ITEMS[0] | {"id": "copy", "batch": "2"}])
    run()
    assert (len(api.requests), result()["n"]) == (72, 25)


def test_fresh_keeps_the_earlier_replies_and_later_runs_use_the_new(api, recorded):
    before = CASSETTE.read_bytes()
    api.script = lambda request: verdict("pass")
    assert run("--fresh").code == 1
    assert CASSETTE.read_bytes().startswith(before)
    assert (run("--offline").code, value("kappa"), len(api.requests)) == (1, 0, 72)


def test_an_interrupted_fresh_run_is_never_mixed_in_and_can_be_finished(api, recorded):
    api.script = lambda request: (
        verdict("pass") if len(api.requests) <= 40 else error(401, "Expired")
    )
    assert run("--fresh", "--concurrency", "1").code == 3
    replay = run("--offline")
    assert (replay.code, value("kappa")) == (0, 1)
    assert "A --fresh run was interrupted" in replay.text
    api.script = lambda request: verdict("pass")
    run("--fresh")
    assert (report()["calls"]["live"], value("fails_caught")) == (32, 0)
    run("--fresh")
    assert report()["calls"]["live"] == 72


@pytest.mark.parametrize(
    ("damage", "asked"),
    [
        (lambda text: text[:-200], 1),
        (lambda text: text[:-200] + b"\n", 1),
        (lambda text: text + b'- {"k', 0),
        (lambda text: text + b"\0" * 50, 0),
        (lambda text: text.rstrip(), 0),
        (lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"), 0),
        (lambda text: text[:15], 72),
        (lambda text: b"", 72),
    ],
)
def test_a_torn_or_converted_cassette_loses_only_what_was_torn(
    api, recorded, damage, asked
):
    CASSETTE.write_bytes(damage(CASSETTE.read_bytes()))
    write_spec([*ITEMS, ITEMS[0] | {"id": "new", "answer": "New [say:pass]"}])
    assert (run().code, len(api.requests)) == (0, asked + 3)
    assert run("--offline").code == 0


def test_a_torn_last_line_is_cut_off_so_that_the_file_is_yaml_again(recorded):
    CASSETTE.write_bytes(CASSETTE.read_bytes()[:-200])
    run()
    assert len(yaml.load(CASSETTE.read_bytes(), yaml.CSafeLoader)["interactions"]) == 72


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            b"interactions:\n",
            b"interactions:\n<<<<<<< HEAD\n",
            "demo.yaml:3: this line is not a recorded reply. It is a mark",
        ),
        (b"version: 1", b"version: 2", "A later judgecal wrote it"),
        (
            b'\\"content\\":[',
            b'\\"content\\":',
            "demo.yaml:3: this line is not a recorded reply. Restore",
        ),
    ],
)
def test_a_damaged_line_is_named_and_the_file_left_alone(recorded, old, new, said):
    CASSETTE.write_bytes(damaged := CASSETTE.read_bytes().replace(old, new, 1))
    outcome = run()
    assert (outcome.code, CASSETTE.read_bytes()) == (2, damaged)
    assert said in outcome.text


def test_a_full_disk_keeps_every_earlier_reply(api, monkeypatch):
    class Full(io.FileIO):
        def write(self, content):
            if self.tell() + len(content) <= 20_000:
                return super().write(content)
            super().write(content[:100])
            raise OSError(errno.ENOSPC, "No space left on device")

    write_spec(ITEMS)
    opener = Path.open
    with monkeypatch.context() as patch:
        patch.setattr(
            Path,
            "open",
            lambda p, mode="r", *a, **k: (
                Full(p, "a+") if mode == "a+b" else opener(p, mode, *a, **k)
            ),
        )
        outcome = run("--concurrency", "1")
    kept = len(yaml.load(CASSETTE.read_bytes(), yaml.CSafeLoader)["interactions"])
    assert (outcome.code, len(api.requests)) == (3, kept + 1)
    assert "demo.yaml cannot be written (No space left on device)" in outcome.text
    assert (run().code, report()["calls"]["live"]) == (0, 72 - kept)


def test_two_runs_at_once_pay_once(api):
    write_spec(ITEMS)
    asking, waiting = threading.Event(), threading.Event()

    def held(request):
        asking.set()
        waiting.wait(60)
        return as_told(request)

    api.script = held
    with start() as first:
        asking.wait(60)
        with start() as second:
            assert "Another run is asking" in second.stdout.readline()
            waiting.set()
            assert [
                process.communicate()[1] or process.returncode
                for process in (first, second)
            ] == [0, 0]
    assert len(api.requests) == 72


@pytest.mark.parametrize("name", ["SIGKILL", "SIGTERM", "SIGINT"])
@pytest.mark.skipif(sys.platform == "win32", reason="signals")
def test_a_killed_run_loses_only_the_calls_in_flight(api, name, request):
    # A shell's background job ignores SIGINT, and so would the run, unless a handler
    # is set here.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    write_spec(ITEMS)
    hanging, released = threading.Event(), threading.Event()

    def hang_at_the_end(request):
        if len(api.requests) == 72:
            hanging.set()
            released.wait(60)
        return as_told(request)

    api.script = hang_at_the_end
    with start("--concurrency", "1") as process:
        hanging.wait(60)
        process.send_signal(getattr(signal, name))
        output = process.communicate()[0]
    released.set()
    assert "Traceback" not in output
    if name == "SIGINT":
        assert (process.returncode, "71 new replies are recorded" in output) == (
            3,
            True,
        )
    assert (run().code, report()["calls"]["live"]) == (0, 1)


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_any_text_survives_both_as_json_and_as_yaml(text):
    path = Path("any.yaml")
    path.unlink(missing_ok=True)
    key = "0" * 32 + "-0-1"
    Cassette(path).add(
        {"key": key, "api": "anthropic", "request": {"body": json.dumps(text)}},
        message(text),
    )
    cassette = Cassette(path)
    assert recorded_reply(cassette, key).text == text
    cassette.close()
    (recorded,) = yaml.safe_load(path.read_bytes())["interactions"]
    assert json.loads(recorded["request"]["body"]) == text


def test_files_go_to_the_project_folder_whatever_the_working_directory(
    recorded, tmp_path, monkeypatch
):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    assert judgecal("run", tmp_path / SPEC, "--offline").code == 0
    assert not list(elsewhere.iterdir())
    judgecal("run", tmp_path / SPEC, "--out", "mine")
    assert {"demo.html", "demo.json", "demo.md"} <= {
        path.name for path in Path("mine").iterdir()
    }


def test_an_unfinished_fresh_round_never_hides_a_whole_one(api, recorded):
    api.script = lambda request: (
        verdict("pass") if len(api.requests) <= 60 else error(401, "Expired")
    )
    run("--fresh")
    shutil.rmtree("cassettes/local")  # as in another checkout
    assert run("--offline").code == 0


def test_a_cassette_rewritten_during_a_run_never_gives_another_items_reply(
    api, recorded
):
    def reorder_once(request):
        if len(api.requests) == 1:
            lines = CASSETTE.read_bytes().splitlines(keepends=True)
            CASSETTE.write_bytes(b"".join(lines[:2] + lines[:1:-1]))
        return as_told(request)

    api.script = reorder_once
    write_spec([*ITEMS, ITEMS[0] | {"id": "new", "answer": "New [say:pass]"}])
    assert (run("--concurrency", "1").code, value("agreement"), len(api.requests)) == (
        0,
        1,
        3,
    )


def test_no_earlier_ready_stands_while_new_replies_are_asked_for(api, recorded):
    seen = []
    api.script = lambda request: seen.append(report()["ready"]) or as_told(request)
    run("--fresh")
    assert set(seen) == {False}


def test_a_renamed_spec_is_told_of_the_replies_it_left_behind(recorded):
    Path(SPEC).rename("specs/march.yaml")
    assert (
        "rename those to start with 'march' too"
        in judgecal("check", "specs/march.yaml").text
    )


@pytest.mark.parametrize(
    "content", ['{"fresh_round": -1}', '{"fresh_round": 99999999999}', "{"]
)
def test_a_damaged_note_of_unfinished_work_is_named(recorded, content):
    Path("cassettes/local/demo.pending.json").write_text(content, encoding="utf-8")
    outcome = run()
    assert (outcome.code, "demo.pending.json" in outcome.text) == (2, True)
