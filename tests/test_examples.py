"""The shipped examples, from their real recordings."""

import json
from pathlib import Path

import anthropic
import jsonschema
import openai
import pytest
import vcr
import yaml
from support import ROOT, copy_examples, judgecal, report, result, value

RECORDED = sorted(path.stem for path in (ROOT / "cassettes").glob("*.yaml"))
MODEL = "SmolLM2-1.7B-Instruct-Q8_0"
SCORECARD_MODEL = "SmolLM3-3B-Q8_0"


@pytest.mark.parametrize(
    "name", sorted(path.stem for path in (ROOT / "specs").glob("*.yaml"))
)
def test_an_example_runs_offline_and_changes_no_stored_file(name):
    copy_examples()
    stored = {path: path.read_bytes() for path in Path("cassettes").iterdir()}
    outcome = judgecal("run", f"specs/{name}.yaml", "--offline")
    assert outcome.code == (0 if name in ("billing", "probes") else 1)
    assert report(name)["warnings"] == []
    assert {
        model for found in report(name)["results"] for model in found["usage"]["models"]
    } <= {SCORECARD_MODEL if name == "scorecard" else MODEL}
    assert {path: path.read_bytes() for path in Path("cassettes").iterdir()} == stored
    jsonschema.validate(
        report(name), json.loads((ROOT / "schemas/report.schema.json").read_bytes())
    )


def test_the_billing_example_fits_about_one_screen():
    copy_examples()
    assert (
        len(judgecal("run", "specs/billing.yaml", "--offline").output.splitlines())
        <= 42
    )


def test_the_probes_example_runs_every_paid_probe_and_a_holdout():
    copy_examples()
    judgecal("run", "specs/probes.yaml", "--offline")
    found = result(name="probes")
    assert {"padding", "junk", "planted_verdict", "rewording"} <= found["probes"].keys()
    assert (found["n"], found["dev"]["n"], found["comparison"]["against"]) == (
        27,
        45,
        "old",
    )


def test_the_scorecard_example_leaves_out_what_does_not_apply():
    copy_examples()
    judgecal("run", "specs/scorecard.yaml", "--offline")
    accurate = result(criterion="accurate", name="scorecard")
    refunds = result(criterion="refund_policy", name="scorecard")
    assert (accurate["n"], refunds["n"]) == (30, 22)
    assert value("fails_caught", accurate) == pytest.approx(2 / 11, abs=1e-4)
    assert value("fails_caught", refunds) == pytest.approx(2 / 10, abs=1e-4)


def recorded_calls(name):
    path = ROOT / f"cassettes/{name}.yaml"
    return yaml.load(path.read_bytes(), yaml.CSafeLoader)["interactions"]


def stock_cassette(name):
    recorder = vcr.VCR(record_mode="none", match_on=["method", "uri", "key", "body"])
    recorder.register_matcher(
        "key",
        lambda one, two: one.headers["x-judgecal-key"] == two.headers["x-judgecal-key"],
    )
    return recorder.use_cassette(str(ROOT / f"cassettes/{name}.yaml"))


@pytest.mark.parametrize("name", [name for name in RECORDED if name != "scorecard"])
def test_stock_vcrpy_replays_a_shipped_cassette_through_the_real_sdk(name):
    interactions = recorded_calls(name)[:216]
    with stock_cassette(name) as cassette:
        client = anthropic.Anthropic(
            api_key="none", base_url="http://127.0.0.1:8080", max_retries=0
        )
        for recorded in interactions if name == "billing" else interactions[:10]:
            body = json.loads(recorded["request"]["body"])
            message = client.messages.create(
                **body, extra_headers={"x-judgecal-key": recorded["key"]}
            )
            expected = json.loads(recorded["response"]["body"]["string"])
            assert (message.id, message.model, message.content[0].text) == (
                expected["id"],
                MODEL,
                expected["content"][0]["text"],
            )
        assert cassette.all_played == (name == "billing")


def test_stock_vcrpy_replays_the_scorecard_through_the_openai_sdk():
    with stock_cassette("scorecard") as cassette:
        client = openai.OpenAI(
            api_key="none", base_url="http://127.0.0.1:8080/v1", max_retries=0
        )
        for recorded in recorded_calls("scorecard"):
            completion = client.chat.completions.create(
                **json.loads(recorded["request"]["body"]),
                extra_headers={"x-judgecal-key": recorded["key"]},
            )
            assert completion.model == SCORECARD_MODEL
        assert cassette.all_played
