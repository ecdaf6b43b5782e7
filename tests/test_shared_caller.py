"""A long-lived caller that many tasks, and several processes, use at once."""

import asyncio
import subprocess
import sys
import threading
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import yaml
from filelock import FileLock
from standin import StandIn, as_told, error

from judgecal.core.calls import Asker, Call, Prompt
from judgecal.core.errors import Place, Unfinished
from judgecal.core.models import Model
from judgecal.llm.changes import NotRecorded
from judgecal.llm.options import Options
from judgecal.llm.requests import make_question
from judgecal.llm.shared_caller import SharedCaller
from judgecal.store.project import Project

PROJECT = Project(Path("specs/demo.yaml"))
CASSETTE = Path("tests/recorded/answers.yaml")
OPUS = Model("claude-opus-5-5", max_tokens=50)


class Transcript:
    """A console with nobody at it."""

    def __init__(self):
        self.said = []

    def say(self, text):
        self.said.append(text)

    def confirm(self, question):
        return False

    def progress(self, done, total):
        pass


def call_about(number, model=OPUS, round_number=0):
    asker = Asker(name="only", model=model, place=Place("specs/demo.yaml", 1))
    prompt = Prompt(system="", user=f"Answer {number} [say:pass]")
    question = make_question(asker, lambda: prompt, topic="correct", item=str(number))
    return Call(question, round_number, 1)


@asynccontextmanager
async def opened(path=CASSETTE, console=None, outside_files=(), **options):
    caller = SharedCaller(
        PROJECT,
        path,
        options=Options(**options),
        console=console or Transcript(),
        items=[],
        outside_files=list(outside_files),
    )
    async with asyncio.timeout(60):
        try:
            yield caller
        finally:
            await caller.close()


async def fetch_each(caller, calls):
    """Fetch each call in a task of its own, and return the errors."""
    fetches = [caller.fetch([call]) for call in calls]
    outcomes = await asyncio.gather(*fetches, return_exceptions=True)
    return [outcome for outcome in outcomes if outcome is not None]


def fetch_all(calls, **keywords):
    async def scenario():
        async with opened(**keywords) as caller:
            return await fetch_each(caller, calls)

    return asyncio.run(scenario())


async def until(condition):
    while not condition():
        await asyncio.sleep(0.005)


def recorded_keys(path=CASSETTE):
    interactions = yaml.load(path.read_bytes(), yaml.CSafeLoader)["interactions"]
    return sorted(interaction["key"] for interaction in interactions)


@pytest.fixture
def release(api):
    """The stand-in holds every reply until this event is set."""
    event = threading.Event()
    api.script = lambda request: event.wait(60) and as_told(request)
    yield event
    event.set()


def test_fetches_overlap_quietly_and_identical_calls_are_made_once(api, release):
    console = Transcript()
    calls = [call_about(number % 3) for number in range(30)]

    async def scenario():
        async with opened(console=console) as caller:
            fetching = asyncio.create_task(fetch_each(caller, calls))
            await until(lambda: api.in_flight == 3)
            release.set()
            assert await fetching == []
            assert "pass" in caller.replay.reply(calls[0]).text
            assert caller.budget.spent > 0

    asyncio.run(scenario())
    assert (len(api.requests), len(recorded_keys()), console.said) == (3, 3, [])


def test_concurrency_is_a_ceiling_across_fetches(api):
    assert fetch_all([call_about(n) for n in range(40)], concurrency=2) == []
    assert api.peak <= 2


def test_offline_replays_and_names_what_is_missing(api):
    (missing,) = fetch_all([call_about(1)], offline=True)
    assert isinstance(missing, NotRecorded)
    assert list(Path().iterdir()) == []
    fetch_all([call_about(1)])
    assert fetch_all([call_about(1)], offline=True) == []
    assert len(api.requests) == 1


def test_fresh_starts_a_new_round_and_batch_is_ignored(api):
    fetch_all([call_about(1)])

    async def scenario():
        async with opened(fresh=True, batch=True) as caller:
            assert caller.replay.round_for([call_about(1).question], trials=1) == 1
            await caller.fetch([call_about(1, round_number=1)])

    asyncio.run(scenario())
    assert (len(recorded_keys()), api.batches) == (2, {})


def test_the_budget_holds_across_fetches(api):
    errors = fetch_all([call_about(n) for n in range(40)], budget=0.005)
    assert 0 < len(api.requests) <= 6  # each costs $0.0008
    assert len(errors) == 40 - len(api.requests)
    assert all(isinstance(stop, Unfinished) for stop in errors)


def test_max_calls_counts_the_calls_under_way(api):
    local = Model("small", server=api.url)
    errors = fetch_all([call_about(n, local) for n in range(20)], max_calls=5)
    assert (len(api.requests), len(errors)) == (5, 15)
    assert "--max-calls" in str(errors[0])


def test_a_cassette_that_cannot_be_written_does_not_lift_the_budget(api, monkeypatch):
    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr("judgecal.store.cassette.append_line", full_disk)
    errors = fetch_all([call_about(n) for n in range(40)], budget=0.005)
    assert (len(errors), isinstance(errors[0], OSError)) == (40, True)
    assert len(api.requests) <= 6


def test_outside_files_go_to_a_specs_server_only_with_consent(api):
    colleague = StandIn()
    calls = [call_about(1, Model("small", server=colleague.url))]
    outside = [Path("../secret.csv")]
    (refusal,) = fetch_all(calls, outside_files=outside)
    assert ("--send-outside-files" in str(refusal), colleague.requests) == (True, [])
    assert fetch_all(calls, outside_files=outside, send_outside_files=True) == []
    colleague.close()


@pytest.mark.parametrize("status", [401, 413, 500])
def test_failed_fetches_do_not_spoil_later_ones(api, status):
    calls = [call_about(number) for number in range(10)]

    async def scenario():
        async with opened() as caller:
            api.script = lambda request: error(status, "No.")
            errors = await fetch_each(caller, calls)
            assert [type(stop) for stop in errors] == [Unfinished] * 10
            api.script = as_told
            assert await fetch_each(caller, calls) == []

    asyncio.run(scenario())


def test_a_cancelled_fetch_lets_its_calls_in_flight_land(api, release):
    async def scenario():
        async with opened(concurrency=2) as caller:
            calls = [call_about(number) for number in range(10)]
            fetching = asyncio.create_task(caller.fetch(calls))
            await until(lambda: api.in_flight == 2)
            fetching.cancel()
            with pytest.raises(asyncio.CancelledError):
                await fetching
            release.set()

    asyncio.run(scenario())
    assert (len(api.requests), len(recorded_keys())) == (2, 2)


def test_a_fetch_takes_over_the_calls_of_one_that_is_cancelled(api, release):
    async def scenario():
        async with opened(concurrency=2) as caller:
            calls = [call_about(number) for number in range(10)]
            first = asyncio.create_task(caller.fetch(calls))
            second = asyncio.create_task(caller.fetch(calls))
            await until(lambda: api.in_flight == 2)
            first.cancel()
            release.set()
            await second

    asyncio.run(scenario())
    assert (len(api.requests), len(recorded_keys())) == (10, 10)


def test_it_sees_what_another_has_recorded_since_it_opened(api):
    async def scenario():
        async with opened() as one, opened(offline=True) as other:
            await one.fetch([call_about(1)])
            await other.fetch([call_about(1)])

    asyncio.run(scenario())


def test_a_held_lock_delays_recording_but_not_the_event_loop(api):
    async def scenario():
        async with opened() as caller:
            await caller.fetch([call_about(1)])
            with FileLock(PROJECT.local / "answers.pending.lock"):
                fetching = asyncio.create_task(caller.fetch([call_about(2)]))
                await until(lambda: len(api.requests) == 2)
                await asyncio.sleep(0.1)
                assert len(recorded_keys()) == 1
            await fetching

    asyncio.run(scenario())
    assert len(recorded_keys()) == 2


def test_only_a_cassette_in_the_local_folder_is_kept_out_of_git(api):
    PROJECT.local.mkdir(parents=True)
    fetch_all([call_about(1)])
    fetch_all([call_about(1)], path=PROJECT.local / "mine.yaml")
    ignored = (PROJECT.local / ".gitignore").read_text(encoding="utf-8").splitlines()
    assert {"/mine.yaml", "/mine.pending.lock", "/answers.pending.lock"} <= set(ignored)
    assert list(CASSETTE.parent.iterdir()) == [CASSETTE]


def test_two_processes_share_one_cassette(api, release):
    program = (
        f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\n"
        "from test_shared_caller import call_about, fetch_all\n"
        "first = int(sys.argv[1])\n"
        "assert fetch_all([call_about(n) for n in range(first, first + 150)]) == []"
    )
    with (
        subprocess.Popen([sys.executable, "-c", program, "0"]) as one,
        subprocess.Popen([sys.executable, "-c", program, "100"]) as other,
    ):
        # Each starts with four calls at once.
        asyncio.run(asyncio.wait_for(until(lambda: api.in_flight == 8), 60))
        release.set()
    assert (one.returncode, other.returncode) == (0, 0)
    assert recorded_keys() == sorted(call_about(n).key for n in range(250))
