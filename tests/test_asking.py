"""Live calls, and all that goes wrong with them, against the scripted stand-in."""

import json
import socket
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from standin import DROP, Http, StandIn, as_told, error, message, verdict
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

ITEMS = table(10, 0, 0, 14)


def everything_written():
    return "".join(
        path.read_text(encoding="utf-8") for path in Path().rglob("*") if path.is_file()
    )


def closed_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return f"http://127.0.0.1:{unused.getsockname()[1]}"


def test_the_request_asks_for_a_reason_then_a_label_and_sets_nothing_unasked(api):
    write_spec(ITEMS)
    run()
    body = api.requests[0].body
    assert set(body) == {"model", "max_tokens", "messages", "output_config"}
    assert set(body["output_config"]) == {"format"}
    assert list(body["output_config"]["format"]["schema"]["properties"].items()) == [
        ("explanation", {"type": "string"}),
        ("verdict", {"type": "string", "enum": ["pass", "fail"]}),
    ]
    assert api.requests[0].headers["content-type"] == "application/json"


def test_a_one_word_prompt_goes_as_written(api):
    write_spec(
        ITEMS,
        {"brief": {"reply": "one word", "prompt": "Right? {{ answer }}"}},
        effort="low",
    )
    api.script = lambda request: "Yes." if "say:pass" in request.prompt else "INCORRECT"
    assert run("--concurrency", "1").code == 0
    assert api.requests[0].body == {
        "model": "claude-opus-5-5",
        "max_tokens": 4096,
        "messages": [{"role": "user", "content": "Right? Answer 001 [say:pass]"}],
        "output_config": {"effort": "low"},
    }


def test_openai_shares_the_reader_and_the_cassette(api):
    judges = {
        "claude": {},
        "other": {"api": "openai", "model": "gpt-test", "effort": "low"},
    }
    write_spec(ITEMS, judges)
    assert run().code == 0
    sent = next(
        request for request in api.requests if request.path == "/v1/chat/completions"
    )
    assert sent.headers["authorization"] == "Bearer sk-test-openai-0123456789"
    assert (sent.body["max_completion_tokens"], sent.body["reasoning_effort"]) == (
        4096,
        "low",
    )
    assert sent.body["response_format"]["json_schema"]["strict"] is True
    assert (
        run("--offline").code,
        value("kappa", result("claude")),
        value("kappa"),
    ) == (0, 1, 1)
    assert result()["usage"]["cost"] is None


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (
            message("", stop_reason="refusal", stop_details={"category": "cyber"}),
            "refused (cyber)",
        ),
        (
            message(
                "",
                stop_reason="max_tokens",
                content=[{"type": "thinking", "thinking": "pass"}],
            ),
            "raise max_tokens",
        ),
        (
            message(verdict("fail"), stop_reason="schema_enforcement_failed"),
            "could not keep to the reply format",
        ),
        (message("Sorry, no."), "no verdict could be read"),
        (message("\ud800"), "no verdict could be read"),
    ],
)
def test_a_reply_without_a_verdict_is_never_a_caught_fail(api, reply, cause):
    write_spec(ITEMS)
    api.script = lambda request: (
        reply if "say:fail" in request.prompt else as_told(request)
    )
    outcome = run()
    assert (outcome.code, value("fails_caught"), len(result()["no_verdict"])) == (
        1,
        0,
        14,
    )
    assert cause in result()["no_verdict"][0]["reason"]
    assert "NOT READY (incomplete)" in outcome.text


def test_thinking_is_passed_over_and_the_majoritys_reason_is_shown(api):
    def script(request):
        said = (
            verdict("fail", "The minority.")
            if request.trial == 1
            else verdict("pass", "The majority.")
        )
        blocks = [
            {"type": "thinking", "thinking": verdict("fail")},
            {"type": "redacted_thinking", "data": "x"},
        ]
        return message(
            "",
            model="really-answered",
            content=[*blocks, {"type": "text", "text": said}],
        )

    write_spec(ITEMS)
    api.script = script
    run()
    assert {entry["reason"] for entry in result()["disagreements"]} == {"The majority."}
    assert (value("unstable"), result()["usage"]["models"]) == (
        1,
        {"really-answered": 72},
    )


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (
            error(401, "invalid x-api-key"),
            "The API key was rejected. Set ANTHROPIC_API_KEY",
        ),
        (
            error(404, "model: claude-opus-5-5"),
            "demo.yaml:1: there is no model called claude-opus-5-5",
        ),
        (
            error(400, "This model does not support the effort parameter."),
            "rejects this 'effort'; change or remove the line",
        ),
        (
            error(429, "Over.", details={"error_code": "enforced_spend_limit_reached"}),
            "spending cap",
        ),
        (error(429, "Over.", code="insufficient_quota"), "spending cap"),
        (error(400, "Your credit balance is too low"), "spending cap"),
        (
            error(429, "Slow down.", headers={"retry-after": "86400"}),
            "a wait of 1440 minutes",
        ),
        (
            Http(200, "<html>Welcome</html>"),
            "answered, but not as the anthropic API does",
        ),
        (Http(404, "Not found"), "does not serve the anthropic API"),
        (Http(307, "", {"location": "/elsewhere"}), "does not serve the anthropic API"),
    ],
)
def test_what_cannot_pass_stops_the_run_at_once(api, answer, said):
    write_spec(ITEMS, effort="low")
    api.script = lambda request: answer
    outcome = run()
    assert (outcome.code, report()["ready"], CASSETTE.exists()) == (3, False, False)
    assert said in outcome.text
    assert len(api.requests) <= 4


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("anthropic_401", "The API key was rejected"),
        ("anthropic_404_model", "there is no model called"),
        ("anthropic_400_effort", "rejects this 'effort'"),
        ("anthropic_400_prompt_too_long", "The prompt is too long"),
        ("anthropic_429_body_only", "The rate limit did not lift"),
        ("anthropic_529_body_only", "The service is failing (HTTP 529)"),
        ("openai_404_model", "there is no model called"),
        ("openai_400", "was rejected (HTTP 400)"),
    ],
)
def test_errors_recorded_from_the_hosted_apis(api, data, name, said):
    recorded = json.loads((data / "wire" / f"{name}.json").read_bytes())
    write_spec(ITEMS[:2], effort="low", api=name.partition("_")[0])
    api.script = lambda request: Http(recorded["status"], recorded["body"])
    outcome = run()
    assert outcome.code == 3
    assert said in outcome.text


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_missing_key_is_one_sentence(api, monkeypatch, provider):
    monkeypatch.delenv(f"{provider.upper()}_API_KEY")
    write_spec(ITEMS, api=provider)
    outcome = run()
    assert (outcome.code, api.requests) == (3, [])
    assert f"No API key was found. Set {provider.upper()}_API_KEY" in outcome.text


def test_a_local_server_that_is_not_there_offers_claude_instead(api):
    write_spec(ITEMS, model="small", server=(server := closed_port()), max_tokens=50)
    outcome = run()
    assert outcome.code == 3
    assert (
        f"nothing answers at {server}. Start the server for small, or add --model"
        " claude-opus-5-5" in outcome.text
    )
    switched = run("--model", "claude-opus-5-5")
    assert (switched.code, api.requests[0].body["max_tokens"]) == (0, 4096)
    assert "claude-opus-5-5 is asked at Anthropic" in switched.text


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
def test_a_server_named_in_a_spec_never_gets_a_secret(api, monkeypatch, provider):
    for name in ("ANTHROPIC_CUSTOM_HEADERS", "OPENAI_CUSTOM_HEADERS"):
        monkeypatch.setenv(
            name, "X-Gateway: sk-test-gateway\nAuthorization: Bearer sk-test-other"
        )
    for name in ("ANTHROPIC_AUTH_TOKEN", "OPENAI_ORG_ID", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "sk-test-more")
    with StandIn() as colleague:
        write_spec(ITEMS, server=colleague.url, api=provider)
        assert run().code == 0
        assert "sk-test" not in str([request.headers for request in colleague.requests])
        colleague.script = lambda request: error(401, "Who are you?")
        assert (
            f"set {provider.upper()}_BASE_URL to {colleague.url}" in run("--fresh").text
        )
        colleague.shutdown()


def test_the_key_goes_to_the_users_own_address_and_is_written_nowhere(api):
    write_spec(ITEMS, server=api.url)
    api.script = lambda request: Http(
        200,
        message(verdict("pass", request.headers["authorization"])),
        {"set-cookie": "sk-test-cookie"},
    )
    outcome = run()
    assert (
        api.requests[0].headers["authorization"]
        == "Bearer sk-test-anthropic-0123456789"
    )
    assert "sk-test" not in outcome.output + everything_written()


def test_an_address_from_the_environment_is_not_recorded(api):
    write_spec(ITEMS)
    run()
    assert api.url not in everything_written()


def test_an_alias_is_pointed_out():
    write_spec(ITEMS, model="claude-haiku-4-5")
    assert "is an alias that can be repointed" in judgecal("check", SPEC).text


def test_passing_failures_lose_nothing(api):
    failures = [
        error(529, "Overloaded"),
        DROP,
        error(500, "Oops"),
        error(429, "Slow", headers={"retry-after-ms": "5"}),
    ]
    tries = Counter()

    def flaky(request):
        tries[key := request.headers["x-judgecal-key"]] += 1
        return failures[int(key[0], 16) % 4] if tries[key] <= 2 else as_told(request)

    write_spec(ITEMS)
    api.script = flaky
    assert (run().code, value("kappa"), len(api.requests)) == (0, 1, 3 * 72)


def test_a_call_that_hangs_times_out_and_is_asked_again(api, monkeypatch):
    monkeypatch.setattr("judgecal.llm.client.TIMEOUT", 0.5)
    done = threading.Event()
    api.script = lambda request: (
        (request is api.requests[0] and done.wait(60)) or as_told(request)
    )
    write_spec(ITEMS)
    assert run().code == 0
    done.set()
    assert len(api.requests) > 72


@pytest.mark.parametrize(
    "failure", [error(500, "Oops"), error(400, "prompt is too long")]
)
def test_calls_that_never_get_through_leave_the_run_unfinished(api, failure):
    write_spec(ITEMS, gate={"agreement": "80%"})
    api.script = lambda request: (
        failure if "Answer 01" in request.prompt else as_told(request)
    )
    outcome = run()
    assert (outcome.code, report()["ready"], report()["results"]) == (3, False, [])
    assert "NOT READY (unfinished)" in Path("reports/demo.md").read_text(
        encoding="utf-8"
    )
    api.script = as_told
    assert run().code == 0
    assert CASSETTE.read_bytes().count(b"\n- ") == 72


def test_a_few_bad_items_do_not_hold_up_the_rest(api):
    write_spec(ITEMS)
    api.script = lambda request: (
        error(500, "Oops") if "Answer 002" in request.prompt else as_told(request)
    )
    outcome = run()
    assert "3 calls (for i002) did not get through" in outcome.text
    assert "69 new replies are recorded" in outcome.text


def test_an_outage_is_given_up_on_quickly(api):
    write_spec(table(200, 0, 0, 200))
    api.script = lambda request: error(529, "Overloaded")
    assert run("--budget", "100").code == 3
    assert len(api.requests) < 80


def test_concurrency_is_a_ceiling_across_models(api):
    def slow(request):
        time.sleep(0.005)
        return as_told(request)

    api.script = slow
    write_spec(ITEMS, {"one": {}, "two": {"model": "claude-sonnet-5-5"}})
    run("--concurrency", "3")
    assert 1 < api.peak <= 3


def test_a_mistake_replaces_an_earlier_ready_report(api):
    write_spec(ITEMS)
    run()
    write_spec(ITEMS, trails=3)
    assert (run().code, report()["ready"]) == (2, False)


@pytest.mark.parametrize(
    "failure",
    [
        error(
            429,
            "Rate limit reached. Add a payment method at example.com/account/billing",
        ),
        Http(200, {"error": {"message": "Upstream hiccup"}}),
    ],
)
def test_a_passing_failure_in_disguise_is_retried(api, failure):
    write_spec(ITEMS)
    api.script = lambda request: (
        failure if len(api.requests) == 30 else as_told(request)
    )
    assert run("--concurrency", "1").code == 0


def test_an_item_that_a_content_filter_blocks_is_named_and_the_rest_are_asked(api):
    write_spec(ITEMS)
    blocked = error(400, "Filtered.", code="content_filter")
    api.script = lambda request: (
        blocked if "Answer 001" in request.prompt else as_told(request)
    )
    outcome = run()
    assert (
        "(for i001) did not get through. The provider's content filter" in outcome.text
    )
    assert "69 new replies are recorded" in outcome.text


def test_a_reply_in_parts_is_read(api):
    def in_parts(request):
        parts = [
            {"type": "thinking", "thinking": "Hm."},
            {"type": "text", "text": as_told(request)},
        ]
        return Http(
            200, {"model": "scripted", "choices": [{"message": {"content": parts}}]}
        )

    write_spec(ITEMS, api="openai", model="gpt-test")
    api.script = in_parts
    assert run().code == 0


@pytest.mark.parametrize("key", ["sk-one\nsk-two", "sk-\u201cquoted\u201d"])
def test_a_key_that_was_pasted_badly_is_named(api, monkeypatch, key):
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    write_spec(ITEMS)
    outcome = run()
    assert (outcome.code, "holds a character that no key has" in outcome.text) == (
        3,
        True,
    )


def test_a_model_of_another_provider_is_pointed_out():
    write_spec(ITEMS, model="gpt-test")
    assert "usually asked with 'api: openai'" in judgecal("check", SPEC).text


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["run"], "Name a spec, such as specs"),
        (["run", "demo.yaml"], "demo.yaml is not there. Did you mean specs"),
        (["run", "specs"], "specs is a folder"),
        (["score", "new.csv", SPEC], "new.csv is a sheet of items, not a spec"),
        (["run", SPEC, "March.yaml"], "Put a name that has spaces in quotes"),
        (["help"], "The commands are init, check, run"),
    ],
)
def test_a_slip_on_the_command_line_gets_a_way_on(arguments, said):
    write_spec(ITEMS)
    outcome = judgecal(*arguments)
    assert (outcome.code, said in outcome.text) == (2, True)


def test_a_server_on_this_computer_is_not_reached_through_a_proxy(api, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", closed_port())
    write_spec(ITEMS)
    assert run().code == 0


def test_the_first_items_failing_does_not_pass_for_an_outage(api):
    write_spec(ITEMS, trials=5)
    api.script = lambda request: (
        error(500, "Oops") if "Answer 001" in request.prompt else as_told(request)
    )
    assert "5 calls (for i001) did not get through" in run("--concurrency", "1").text


def test_models_take_turns_at_the_ceiling(api):
    write_spec(ITEMS, {"one": {}, "two": {"model": "claude-sonnet-5-5"}})
    run("--concurrency", "1")
    assert len({request.body["model"] for request in api.requests[:3]}) == 2
