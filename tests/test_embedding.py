"""A job's calls inside another program, with its own event loop and settings."""

import asyncio
import random
import signal
import sys
import threading

import pytest
from standin import as_told, error
from test_shared_caller import PROJECT, Transcript, call_about, recorded_keys

from judgecal.core.errors import Unfinished
from judgecal.llm.caller import Caller
from judgecal.llm.open_files import most_connections, raise_open_file_limit
from judgecal.llm.options import Options

CALLS = [call_about(number) for number in range(20)]


def make_caller(console=None, **options):
    return Caller(
        PROJECT,
        PROJECT.cassette,
        options=Options(**options),
        console=console or Transcript(),
        items=[],
        outside_files=[],
    )


def fetch_inside_a_loop(caller):
    """As in Jupyter, whose loop leaves Ctrl-C to raise KeyboardInterrupt."""

    async def cell():
        caller.fetch(CALLS)

    loop = asyncio.new_event_loop()
    try:
        loop.run_until_complete(cell())
    finally:
        loop.close()


@pytest.mark.parametrize("batch", [False, True])
def test_fetch_works_while_an_event_loop_is_running(api, batch):
    caller = make_caller(batch=batch)
    fetch_inside_a_loop(caller)
    assert (caller.live, len(recorded_keys(PROJECT.cassette))) == (20, 20)


def test_a_failure_reaches_the_thread_whose_loop_is_running(api):
    api.script = lambda request: error(401, "Expired")
    with pytest.raises(Unfinished, match="The API key was rejected"):
        fetch_inside_a_loop(make_caller())


@pytest.mark.skipif(sys.platform == "win32", reason="signals")
def test_ctrl_c_stops_the_calls_while_an_event_loop_is_running(api, request):
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, inherited))
    released = threading.Event()

    def interrupt_at_the_third(request):
        if len(api.requests) == 3:
            signal.raise_signal(signal.SIGINT)
            released.wait(60)
        return as_told(request)

    api.script = interrupt_at_the_third
    caller = make_caller(concurrency=1)
    with pytest.raises(KeyboardInterrupt):
        fetch_inside_a_loop(caller)
    released.set()
    assert (caller.live, len(api.requests)) == (2, 3)


@pytest.mark.parametrize("stop", [RuntimeError, asyncio.CancelledError])
def test_a_console_that_raises_stops_the_job_and_calls_in_flight_land(api, stop):
    all_sent = threading.Barrier(4)
    cancelled = threading.Event()

    def answer_one_first(request):
        if all_sent.wait(60) > 0:
            cancelled.wait(60)
        return as_told(request)

    class Cancelling(Transcript):
        def progress(self, done, total):
            if done == 1:
                cancelled.set()
                raise stop

    api.script = answer_one_first
    caller = make_caller(Cancelling())
    with pytest.raises(stop):
        caller.fetch(CALLS)
    assert len(api.requests) == len(recorded_keys(PROJECT.cassette)) == caller.live == 4


def test_retries_leave_the_programs_random_numbers_alone(api):
    api.script = lambda request: error(500, "Oops")
    before = random.getstate()
    with pytest.raises(Unfinished):
        make_caller().fetch(CALLS[:1])
    assert random.getstate() == before


def test_calls_only_read_the_limit_on_open_files(api, monkeypatch):
    resource = pytest.importorskip("resource")
    limits = [(256, 1024)]
    monkeypatch.setattr(resource, "getrlimit", lambda _: limits[-1])
    monkeypatch.setattr(resource, "setrlimit", lambda _, pair: limits.append(pair))
    make_caller().fetch(CALLS)
    assert most_connections() == 128
    raise_open_file_limit()
    assert most_connections() == 512


@pytest.mark.parametrize(
    ("variable", "setting"),
    [
        ("ANTHROPIC_AUTH_TOKEN", "sk-test-token"),
        ("ANTHROPIC_CUSTOM_HEADERS", "Authorization: Bearer sk-test-token"),
    ],
)
def test_credentials_other_than_a_key_are_used(api, monkeypatch, variable, setting):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    # The SDK wants a profile in a folder that is named, but not in the usual one.
    monkeypatch.delenv("ANTHROPIC_CONFIG_DIR")
    for home in ("HOME", "APPDATA", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(home, str(PROJECT.folder))
    monkeypatch.setenv(variable, setting)
    make_caller().fetch(CALLS[:1])
    assert api.requests[0].headers["authorization"] == "Bearer sk-test-token"
