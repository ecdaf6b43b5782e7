"""The shipped examples, from their real recordings."""

import json
from pathlib import Path

import anthropic
import jsonschema
import pytest
import vcr
import yaml
from support import ROOT, copy_examples, judgecal, report, result

RECORDED = sorted(path.stem for path in (ROOT / "cassettes").glob("*.yaml"))
MODEL = "SmolLM2-1.7B-Instruct-Q8_0"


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
    } <= {MODEL}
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


@pytest.mark.parametrize("name", RECORDED)
def test_stock_vcrpy_replays_a_shipped_cassette_through_the_real_sdk(name):
    path = ROOT / f"cassettes/{name}.yaml"
    interactions = yaml.load(path.read_bytes(), yaml.CSafeLoader)["interactions"][:216]
    recorder = vcr.VCR(record_mode="none", match_on=["method", "uri", "key", "body"])
    recorder.register_matcher(
        "key",
        lambda one, two: one.headers["x-judgecal-key"] == two.headers["x-judgecal-key"],
    )
    with recorder.use_cassette(str(path)) as cassette:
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
