"""Prices, the budget, prompt caching and batches, against the scripted stand-in."""

import json
import time
from pathlib import Path

import pytest
from standin import DROP, as_told, error, message
from support import (
    CASSETTE,
    SPEC,
    judgecal,
    report,
    result,
    run,
    table,
    value,
    write_csv,
    write_spec,
)

from judgecal.core.calls import Reply
from judgecal.core.models import Model
from judgecal.llm.prices import cost
from judgecal.llm.providers import PROVIDERS

ITEMS = table(10, 0, 0, 14)
PER_CALL = (
    100 * 4 + 20 * 20
) / 1e6  # the stand-in's usage at the price of claude-opus-5-5
LONG_RUBRIC = {
    "correct": {"description": "Right.", "reference": "A fact about refunds.\n" * 300}
}


def test_check_shows_the_calls_left_and_their_price_without_calling(api):
    write_spec(ITEMS)
    assert (
        "72 calls to make (3 trials of each item), for about $0.4"
        in judgecal("check", SPEC).text
    )
    assert (api.requests, Path("cassettes").exists()) == ([], False)
    run("--trials", "2")
    assert (
        "48 replies are recorded. 24 calls to make, for about $0.02"
        in judgecal("check", SPEC).text
    )


def test_reports_show_what_was_spent_and_the_price_of_1000_verdicts(api):
    write_spec(ITEMS)
    assert "72 new calls for $0.0576" in run().text
    assert report()["calls"]["spent"] == pytest.approx(72 * PER_CALL)
    assert result()["usage"]["cost_per_1000"] == pytest.approx(3000 * PER_CALL)


def test_over_the_budget_nothing_is_spent_and_the_flag_is_named(api):
    write_spec(table(200, 0, 0, 200))
    outcome = run()
    assert (outcome.code, api.requests) == (3, [])
    assert "over the budget of $5.00. To go on, add --budget 9" in outcome.text


@pytest.mark.parametrize(("reply", "code"), [("y\n", 0), ("n\n", 3)])
def test_over_the_budget_a_terminal_asks_first(api, monkeypatch, reply, code):
    monkeypatch.setattr("judgecal.cli.printing.is_interactive", lambda: True)
    write_spec(ITEMS)
    outcome = judgecal("run", SPEC, "--budget", "0.01", stdin=reply)
    assert (outcome.code, len(api.requests)) == (code, 0 if code else 72)
    assert "Go on, spending at most $1?" in outcome.text


def test_real_spending_stops_at_the_budget_and_the_next_run_goes_on(api):
    write_spec(ITEMS)
    api.script = lambda request: message(as_told(request), output_tokens=4000)
    outcome = run("--budget", "1")
    assert (outcome.code, "Stopped at the budget of $1.00" in outcome.text) == (3, True)
    assert 0.9 < report()["calls"]["spent"] <= 1
    assert (run("--budget", "10").code, len(api.requests)) == (0, 72)


def test_an_unknown_price_is_never_zero(api):
    write_spec(ITEMS, model="mystery")
    stopped = run("--max-calls", "71", "--budget", "1000")
    assert (stopped.code, api.requests) == (3, [])
    assert "The price of mystery is unknown" in stopped.text
    assert "add --max-calls" in stopped.text
    assert "at an unknown price" in run().text
    assert (report()["calls"]["spent"], result()["usage"]["cost"]) == (None, None)
    write_spec(ITEMS, model="mystery", price={"input": 1, "output": 5})
    run("--offline")
    assert result()["usage"]["cost"] == pytest.approx(72 * 200 / 1e6)


def test_above_1000_calls_at_an_unknown_price_it_asks(api):
    write_spec(table(200, 0, 0, 134), model="mystery")
    assert (run().code, api.requests) == (3, [])


@pytest.mark.parametrize(
    ("model", "reply", "dollars"),
    [
        (
            "claude-opus-5-5",
            Reply("", None, "", 10**6, 10**6, 10**6, 10**6),
            4 + 5 + 0.2 + 20,
        ),
        (
            "claude-haiku-4-5-20251001",
            Reply("", None, "", 1000, output_tokens=1000, batch=True),
            0.003,
        ),
        ("claude-haiku-5-5", Reply("", None, "", 200_000), 0.1),
    ],
)
def test_prices(model, reply, dollars):
    assert cost(Model(model), reply) == pytest.approx(dollars)


def test_cached_tokens_recorded_from_the_hosted_api_are_counted(data):
    written, read = (
        PROVIDERS["anthropic"].reply(
            json.loads((data / "wire" / f"anthropic_cache_{name}.json").read_bytes())[
                "body"
            ]
        )
        for name in ("write", "read")
    )
    assert written.cache_write == read.cache_read > 4096


@pytest.mark.parametrize(
    "judge", [{}, {"system": "{{ rubric }}", "prompt": "{{ answer }}"}]
)
def test_a_long_shared_rubric_is_cached_without_changing_the_words_or_the_key(
    api, judge
):
    write_spec(ITEMS[:1], {"mine": judge}, criteria=LONG_RUBRIC)
    run()
    assert "cache_control" not in str(api.requests[0].body)
    uncached = api.requests[0].prompt
    write_spec(ITEMS, {"mine": judge}, criteria=LONG_RUBRIC)
    run("--concurrency", "1")
    assert len(api.requests) == 72
    body = api.requests[3].body
    marked = [
        block
        for block in body.get("system") or body["messages"][0]["content"]
        if "cache_control" in block
    ]
    assert [block["text"].count("A fact") for block in marked] == [300]
    assert api.requests[3].prompt == uncached.replace("001", "002")


def test_a_short_prompt_is_not_cached(api):
    write_spec(ITEMS, {"mine": {}})
    run()
    assert "cache_control" not in CASSETTE.read_text(encoding="utf-8")


def test_a_batch_costs_half_and_joins_by_id(api):
    write_spec(ITEMS)
    assert (run("--batch").code, value("kappa"), len(api.batches)) == (0, 1, 1)
    assert report()["calls"]["spent"] == pytest.approx(72 * PER_CALL / 2)
    assert run("--offline").code == 0
    assert sorted(path.name for path in Path("cassettes/local").glob("*.json*")) == []


def test_errored_and_expired_entries_are_asked_again(api):
    write_spec(ITEMS)
    api.script = lambda request: (
        {1: DROP, 2: error(500, "Oops")}.get(len(api.requests)) or as_told(request)
    )
    assert run("--batch").code == 0
    assert [len(results) for results in api.batches.values()] == [72, 2]


def test_entries_that_always_fail_end_the_run_with_the_cause(api):
    write_spec(ITEMS)
    api.script = lambda request: error(
        400, "effort is not supported", "invalid_request_error"
    )
    outcome = run("--batch")
    assert (
        outcome.code,
        "effort is not supported" in outcome.text,
        len(api.batches),
    ) == (3, True, 1)


def test_batches_fit_the_size_limit_and_at_worst_the_budget(api, monkeypatch):
    write_spec(ITEMS)
    assert run("--batch", "--budget", "1").code == 0
    assert max(map(len, api.batches.values())) * 4096 * 10 / 1e6 <= 1
    api.batches.clear()
    monkeypatch.setattr("judgecal.llm.batches.MOST_REQUESTS", 50)
    run("--batch", "--fresh")
    assert [len(results) for results in api.batches.values()] == [50, 22]


@pytest.fixture
def laptop_closed(api, monkeypatch):
    """A run that was stopped while its batch was under way."""

    def interrupt(self, text):
        if text.startswith("Waiting for batch"):
            raise KeyboardInterrupt

    write_spec(ITEMS)
    api.batches_end = False
    with monkeypatch.context() as patch:
        patch.setattr("judgecal.cli.printing.Terminal.say", interrupt)
        assert run("--batch").code == 3
    api.batches_end = True


@pytest.mark.parametrize("options", [["--batch"], []])
def test_a_rerun_collects_the_batch_and_pays_nothing_twice(api, laptop_closed, options):
    assert (run(*options).code, len(api.requests)) == (0, 72)


def test_a_batch_is_collected_even_after_the_spec_has_changed(api, laptop_closed):
    write_spec(ITEMS, max_tokens=99)
    run()
    write_spec(ITEMS)
    assert run("--offline").code == 0


def test_a_batch_whose_answer_was_lost_is_found_and_not_sent_again(api):
    create = api.create_batch
    api.create_batch = lambda request: create(request) and DROP
    write_spec(ITEMS)
    assert (run("--batch").code, len(api.batches)) == (0, 1)


def test_a_server_without_batches_says_so(api):
    api.create_batch = lambda request: error(404, "File Not Found")
    write_spec(ITEMS)
    assert "without --batch" in run("--batch").text
    assert run().code == 0


def test_other_providers_are_asked_directly_in_a_batch_run(api):
    write_spec(ITEMS, {"one": {}, "two": {"api": "openai", "model": "gpt-test"}})
    assert run("--batch").code == 0
    assert [len(results) for results in api.batches.values()] == [72]


def test_long_replies_that_land_last_cannot_overshoot_the_budget(api):
    def some_long_and_slow(request):
        long = int(request.headers["x-judgecal-key"][0], 16) < 4
        time.sleep(0.05 * long)
        return message(as_told(request), output_tokens=4000 if long else 20)

    write_spec(table(80, 0, 0, 80))
    api.script = some_long_and_slow
    assert run("--budget", "4").code == 3
    assert 3.8 < report()["calls"]["spent"] <= 4 + 4096 * 20 / 1e6  # one call at most


@pytest.mark.parametrize("usage", [None, {"output_tokens": 1e308}])
def test_a_reply_with_no_believable_usage_is_not_free(api, usage):
    write_spec(ITEMS)
    api.script = lambda request: message(as_told(request), usage=usage)
    assert "$0.00." not in run().text
    assert report()["calls"]["spent"] != 0


def test_new_answers_are_priced_from_the_calibrations_replies(api):
    write_spec(ITEMS)
    run()
    write_csv("new.csv", [{"answer": f"New {n} [say:pass]"} for n in range(1000)])
    assert "about $1.8" in judgecal("score", SPEC, "new.csv", "--budget", "1").text


def test_a_lost_batch_is_not_forgotten_when_looking_for_it_fails_too(api):
    create, look_up = api.create_batch, api.look_up
    api.create_batch = lambda request: create(request) and DROP
    api.look_up = lambda path: error(429, "Slow") if api.batches else look_up(path)
    write_spec(ITEMS)
    assert run("--batch").code == 3
    api.look_up = look_up
    assert (run("--batch").code, len(api.requests)) == (0, 72)


def test_a_lost_batch_is_told_from_others_of_its_size(api):
    create = api.create_batch

    def among_others(request):
        create(request)
        api.batches["theirs"] = [{"custom_id": "x", "result": {"type": "expired"}}] * 72
        return DROP

    api.batches["older"] = [{"custom_id": "x", "result": {"type": "expired"}}] * 72
    api.create_batch = among_others
    write_spec(ITEMS)
    assert (run("--batch").code, len(api.requests)) == (0, 72)


def test_a_budget_too_small_for_a_batch_names_the_one_needed(api):
    write_spec(ITEMS[:1])
    outcome = run("--batch", "--budget", "0.03")
    assert (outcome.code, "add --budget 1" in outcome.text) == (3, True)


def test_a_setting_that_a_batch_rejects_is_named_by_its_line(api):
    write_spec(ITEMS, effort="low")
    api.script = lambda request: error(
        400, "effort is not supported", "invalid_request_error"
    )
    assert "rejects this 'effort'" in run("--batch").text


def test_an_unreadable_batch_entry_is_asked_again_and_never_recorded(api):
    write_spec(ITEMS)
    api.script = lambda request: (
        {"content": 5} if len(api.requests) == 1 else as_told(request)
    )
    assert (run("--batch").code, len(api.requests)) == (0, 73)


ASSUMED = "an assumed $15 per million tokens in and $75 out"


@pytest.mark.parametrize("options", [[], ["--batch"]])
def test_a_budget_of_nothing_makes_no_call_at_an_unknown_price(api, options):
    write_spec(ITEMS, model="mystery")
    outcome = run("--budget", "0", *options)
    assert (outcome.code, api.requests, ASSUMED in report()["unfinished"]) == (
        3,
        [],
        True,
    )
    assert ASSUMED in judgecal("check", SPEC, *options).text


@pytest.mark.parametrize("options", [[], ["--batch"]])
@pytest.mark.parametrize(
    "usage", [{"input_tokens": 100, "output_tokens": 4000}, {"input_tokens": 100}, None]
)
def test_calls_at_an_unknown_price_stop_at_the_budget(api, options, usage):
    write_spec(ITEMS, model="mystery")
    api.script = lambda request: message(as_told(request) + " " * 14_000, usage=usage)
    outcome = run("--budget", "2", *options)
    assert (
        outcome.code,
        report()["calls"]["spent"],
        ASSUMED in report()["unfinished"],
    ) == (3, None, True)
    assert 0 < len(api.requests) <= (14 if options else 7)


def test_replies_without_usage_do_not_lower_the_next_estimate(api):
    write_spec(ITEMS)
    before = judgecal("check", SPEC).text.partition("for about")[2]
    api.script = lambda request: message(as_told(request), usage=None)
    run()
    assert judgecal("check", SPEC, "--fresh").text.partition("for about")[2] == before


def test_a_server_on_this_computer_is_not_counted_at_the_assumed_price(api):
    write_spec(ITEMS, model="mystery", server=api.url)
    assert run("--budget", "0", "--max-calls", "71").code == 3
    outcome = run("--budget", "0")
    assert (outcome.code, "assumed" in outcome.text) == (0, False)
