"""Both APIs against a real llama-server.

The model is tiny, so only shapes and counts are asserted.
"""

import os
import socket
import subprocess
import time
from contextlib import suppress
from urllib.request import urlopen

import pytest
from support import report, result, run, table, write_spec

MODEL = "SmolLM2-135M-Instruct-Q8_0"
ITEMS = table(2, 0, 0, 2)


@pytest.fixture(scope="module")
def server():
    if not (program := os.environ.get("JUDGECAL_LLAMA_SERVER")):
        pytest.skip("JUDGECAL_LLAMA_SERVER and JUDGECAL_GGUF are not set")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # The Messages route ignores schemas and this model follows no instruction, so a
    # grammar shapes replies.
    grammar = (
        r'root ::= "{\"explanation\": \"" [a-z ]{1,12}'
        r' "\", \"verdict\": \"" ("pass" | "fail") "\"}"'
    )
    settings = (
        f"--alias {MODEL} --host 127.0.0.1 --port {port} -c 1024 -np 1 -t 1 --temp 0"
    ).split()
    command = [
        program,
        "-m",
        os.environ["JUDGECAL_GGUF"],
        *settings,
        "--grammar",
        grammar,
    ]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as process:
        for _ in range(600):
            with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}"
        process.kill()


@pytest.mark.parametrize("api", ["anthropic", "openai"])
def test_a_run_records_what_the_server_really_says_and_replays_it(server, api):
    judges = {"mine": {"prompt": "Is this right? {{ answer }}", "reply": "one word"}}
    write_spec(
        ITEMS, judges, model="any-name", server=server, api=api, max_tokens=60, trials=2
    )
    assert run().code == 1  # four items are too few
    live = result()
    assert (report()["calls"]["live"], live["usage"]["models"]) == (8, {MODEL: 8})
    assert live["answered_only"]["n"] == 4
    assert live["usage"]["input_tokens"] > 8 * 20
    assert (run("--offline").code, result()) == (1, live)


@pytest.mark.parametrize("api", ["anthropic", "openai"])
def test_an_explained_reply_that_is_cut_off_has_no_verdict(server, api):
    write_spec(ITEMS[:1], model=MODEL, server=server, api=api, max_tokens=3, trials=1)
    run()
    assert [entry["reason"] for entry in result()["no_verdict"]] == [
        "cut off before it ended; raise max_tokens"
    ]


def test_a_prompt_past_the_context_and_a_batch_are_explained(server):
    write_spec(
        [ITEMS[0] | {"answer": "many words " * 2000}],
        model=MODEL,
        server=server,
        max_tokens=5,
        trials=1,
    )
    assert "The prompt is too long" in run().text
    assert "without --batch" in run("--batch").text
