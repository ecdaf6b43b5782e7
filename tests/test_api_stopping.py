"""Python jobs that are cancelled, interrupted or cannot write, against the stand-in."""

import asyncio
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import support
from filelock import FileLock
from standin import as_told, error, verdict
from support import CASSETTE, SPEC, table, write_spec

import judgecal

GOOD = table(15, 0, 0, 15)
PASS = {"answer": "New [say:pass]"}


@pytest.fixture
def calibrated(api):
    write_spec(GOOD)
    assert judgecal.run(SPEC).ready
    api.requests.clear()
    return api


class Listener:
    """A console that notes when the job says certain words."""

    def __init__(self, words):
        self.heard = threading.Event()
        self._words = words

    def say(self, text):
        if self._words in text:
            self.heard.set()

    def progress(self, done, total):
        pass


def cancel_a_run(when, then=lambda: None, **options):
    async def cancel():
        task = asyncio.create_task(judgecal.run_async(SPEC, **options))
        assert await asyncio.to_thread(when.wait, 30)
        task.cancel()
        await asyncio.sleep(0)
        then()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())


def test_cancelling_stops_the_calls_and_keeps_every_paid_reply(api):
    write_spec(GOOD)
    asked = threading.Event()
    cancelled = threading.Event()

    def script(request):
        asked.set()
        cancelled.wait(10)
        return as_told(request)

    api.script = script
    cancel_a_run(when=asked, then=cancelled.set)
    paid = len(api.requests)
    assert 0 < paid < 90
    assert judgecal.run(SPEC).calls.live == 90 - paid


def test_cancelling_in_an_outage_tries_no_call_again(api, monkeypatch):
    monkeypatch.setattr("judgecal.llm.retries.FIRST_WAIT", 2)
    write_spec(GOOD)
    asked = threading.Event()

    def script(request):
        asked.set()
        return error(500, "Down")

    api.script = script
    cancel_a_run(when=asked, concurrency=1)
    assert len(api.requests) == 1


def test_cancelling_ends_the_wait_for_a_batch_which_is_collected_later(api):
    write_spec(GOOD)
    api.batches_end = False
    console = Listener("Waiting for batch")
    cancel_a_run(when=console.heard, batch=True, console=console)
    api.batches_end = True
    assert judgecal.run(SPEC, batch=True).ready
    assert len(api.batches) == 1


def test_cancelling_ends_the_wait_for_another_run(api):
    write_spec(GOOD)
    console = Listener("Another run")
    with FileLock("cassettes/local/demo.pending.lock"):
        cancel_a_run(when=console.heard, console=console)
    assert api.requests == []


def test_an_async_run_keeps_to_the_directory_that_it_started_in(api, monkeypatch):
    write_spec(GOOD)
    home = Path.cwd()
    Path("elsewhere").mkdir()

    def script(request):
        os.chdir(home / "elsewhere")
        return as_told(request)

    api.script = script
    assert asyncio.run(judgecal.run_async(SPEC, out="pages")).ready
    assert list((home / "elsewhere").iterdir()) == []


def test_ctrl_c_stays_an_interrupt(api):
    class Impatient:
        def say(self, text):
            raise KeyboardInterrupt

    write_spec(GOOD)
    with pytest.raises(KeyboardInterrupt):
        judgecal.run(SPEC, console=Impatient())


def split_vote(request):
    """Makes the first two trials differ, so that a third is due."""
    return verdict("fail" if request.trial == 2 else "pass")


def test_after_ctrl_c_a_grader_asks_no_further_trial(calibrated, request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    interrupted = threading.Event()

    def script(request):
        if request.trial == 1:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        interrupted.wait(10)
        return split_vote(request)

    calibrated.script = script
    with judgecal.grader(SPEC) as grader:
        with pytest.raises(KeyboardInterrupt):
            grader.grade(PASS)
        interrupted.set()
    assert 3 not in [request.trial for request in calibrated.requests]


def test_closing_a_grader_finishes_the_answers_under_way(calibrated):
    asked = threading.Event()

    def script(request):
        asked.set()
        return split_vote(request)

    calibrated.script = script
    grader = judgecal.grader(SPEC)
    with ThreadPoolExecutor() as pool:
        grading = pool.submit(grader.grade, PASS)
        asked.wait(10)
        grader.close()
        assert len(calibrated.requests) == 3
        assert grading.result(timeout=10).passed is True


@pytest.fixture
def make_read_only(monkeypatch):
    """Permissions do not bind root, so this scripts what the system says of them."""

    def make(path):
        protected = path.absolute()

        def access(asked, mode):
            return not Path(asked).absolute().is_relative_to(protected)

        monkeypatch.setattr(os, "access", access)

    return make


def test_nothing_is_paid_for_that_could_not_be_recorded(calibrated, make_read_only):
    make_read_only(Path("cassettes"))
    with pytest.raises(judgecal.Unfinished, match="read-only"):
        judgecal.grader(SPEC).grade(PASS)
    make_read_only(CASSETTE)
    outcome = support.run("--fresh")
    assert outcome.code == 3
    assert "cassettes/demo.yaml cannot be written (It is read-only)" in outcome.text
    assert calibrated.requests == []


def test_a_read_only_project_can_record_elsewhere(
    calibrated, make_read_only, tmp_path_factory
):
    cassette = tmp_path_factory.mktemp("state") / "replies.yaml"
    before = sorted(Path().rglob("*"))
    make_read_only(Path())
    assert judgecal.grader(SPEC, cassette=cassette).grade(PASS).passed is True
    assert sorted(Path().rglob("*")) == before


def test_a_folder_in_place_of_a_file_is_explained(calibrated):
    with pytest.raises(judgecal.Unfinished, match="specs: A folder is in its place"):
        judgecal.grader(SPEC, cassette="specs").grade(PASS)
