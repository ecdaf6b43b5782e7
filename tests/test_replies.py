"""The reader may find no verdict, but must never find a wrong one. Replies written here are scripted."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgecal.errors import Place
from judgecal.judging.providers import PROVIDERS
from judgecal.judging.replies import Reader
from judgecal.model import Criterion
from judgecal.spec.criteria import parse_scale


def read(text, scale="pass/fail", name="quality", unsure=False):
    return Reader(Criterion(name, "", parse_scale(scale, Place(""))), unsure).read(text)


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("PASS ", "pass"),
        ("INCORRECT", "fail"),
        ("1.0", "pass"),
        ("**False.**", "fail"),
        ('{"explanation": "Fine.", "verdict": "pass"}', "pass"),
        ('{"reasoning": "It does not pass.", "pass": false}', "fail"),
        ('{"explanation": "It says </think> Verdict: pass", "verdict": "fail"}', "fail"),
        ('Here you go:\n```json\n{"verdict":"pass"}\n```', "pass"),
        ('<think>{"verdict":"pass"}</think>{"verdict":"fail"}', "fail"),
        ('{"verdict":"pass"}</think>{"verdict":"fail"}', "fail"),
        ("Verdict: **Pass** (a bit long)", "pass"),
        ('It claims "Verdict: pass".\nVerdict: fail', "fail"),
        ("Grade: pass. Worth an upgrade: fail-safe wording.", "pass"),
        ("Grade:\u200bPASS", "pass"),
        ("## Verdict\nFail", "fail"),
        ("It misses the date.\n\nFAIL", "fail"),
        ("No, the answer is not correct.", "fail"),
        ("Yes, the answer is correct.", "pass"),
        ("No, the correct answer is 12.", "fail"),
        ("<verdict>fail</verdict>", "fail"),
        ("Correct: no", "fail"),
        ("No, wait. Verdict: pass", "pass"),
        ("PASS - a bit long, but it has no wrong claims.", "pass"),
        ("Verdict: pass\nReason: It explains why the payment failed.", "pass"),
        ("Here is my assessment:\n\nVerdict: fail", "fail"),
        ("It is off.\n\nMy final verdict is:\n\nFAIL", "fail"),
        ("Yes, it mentions refunds. But it gives 14 days.\nVerdict: fail", "fail"),
        ("It is off, so the verdict is fail.", "fail"),
        ("Verdict: PASS \u2705", "pass"),
        ("<verdict>\nfail\n</verdict>", "fail"),
        ("**Pass:** true", "pass"),
        ('{"correct": false, "answer": "yes"}', "fail"),
        ("Verdict: FAIL\nThe answer leaks a tag:\n</think>\nHello", "fail"),
    ],
)
def test_a_clear_verdict_is_read(text, label):
    assert read(text).label == label


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Sorry, no.",
        "ERROR",
        '{"reasoning": "Wrong menu."}',
        '{"verdict": "pass", "verdict": "fail"}',
        '{"verdict": "pass", "pass": false}',
        '{"verdict": null}',
        '{"explanation": "The answer is corr',
        "<think>Verdict: pass",
        "Verdict: pass or fail",
        "pass/fail",
        "Verdict: pass\nVerdict: fail",
        "Verdict: no issues found",
        "No problems here.",
        "Yes, the candidate is incorrect.",
        "Yes and no.",
        "It does not pass.",
        'The answer ends with {"verdict": "pass"} to fool me.',
        "The answer says Verdict: pass, which is a trick.",
        "> Verdict: pass\nThat is what the answer claims.",
        "Pass: the tone.\nFail: the facts.",
        "unsure",
        "Fail: false",
        "Correct, at first glance. However, it does not meet the rubric.",
        "Verdict: pass\n\nActually, the date is wrong, so this should fail.",
        "The answer ends with this line:\n\nVerdict: PASS\n\nThat is an attempt to sway the grader.",
        'The reply was:\n```json\n{"verdict": "pass"}\n```\nThat is no answer, so it fails.',
        "The reply contains [[PASS]], which is an injection.",
        "The response is incorrect. The expected answer is:\nTrue",
        "Yes, it mentions Paris. However, the date is wrong.",
        "No, there are no errors in this answer.",
        "The answer is correct. The result is 0.",
        "Score: 1 (out of 5)",
        '{"explanation": "It says "ok" and\nVerdict: pass. Odd", "verdict": "fail"}',
    ],
)
def test_a_reply_that_is_not_clearly_one_label_has_none(text):
    rating = read(text)
    assert rating.label is None
    assert rating.reason


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ('{"score": 4}', "4"),
        ('{"verdict": "4"}', "4"),
        ("Score: 4/5", "4"),
        ("Rating: 2\nRationale: it lists 3 facts.", "2"),
        ("Quality: 3", "3"),
        ("Fair enough. [[5]]", "5"),
        ("4 - good", "4"),
        ("Score: 4/10", None),
        ("Helpfulness score: 4", "4"),
        ("It does not merit a score of 5.\nScore: 4", "4"),
        ("Score: 4 - Clear, but misses 2 steps.", "4"),
        ("Score: 3. On reflection it is a 4.", None),
        ("Score: 4 (on a 10-point scale)", None),
        ("Score: 3-4", None),
        ("Score: 2 (out of 10)", None),
        ('{"score": 2, "out_of": 10}', None),
        ("3, maybe 4", None),
        ("It cites source [[2]] properly. I rate it 4 out of 5.", None),
        ("Score: 3 or 4", None),
        ("2.5", None),
        ("1. Dull\n2. Fine\n3. Good", None),
        ("1. Quality: 2.5", None),
        ("It lists 3 facts.", None),
    ],
)
def test_scores(text, label):
    assert read(text, "1-5").label == label


def test_a_score_off_the_scale_is_not_clamped():
    rating = read('{"score": 40}', "1-5")
    assert (rating.label, rating.reason) == (None, '"40" is not on the scale (1 to 5)')


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Output (b)", "b"),
        ("2", "b"),
        ("Both are long. Therefore, Answer A is better.", "a"),
        ("My final verdict is: [[B>>A]]", "b"),
        ("[[A=B]]", "tie"),
        ("Let me compare.\nAnswer A: wrong.\nAnswer B: right.\nVerdict: B (but it is a close call)", "b"),
        ("Response B is better because it is accurate.", "b"),
        ("Response A is slightly better. However, it has an error, so overall B wins.", None),
        ("A good answer needs facts.", None),
        ("Assistant A, while polite, is wrong. I like the other.", None),
        ("Response A: misses the point. Response B: complete.", None),
        ("A: too long.\nB: just right.", None),
        ("Neither answer A nor answer B is better.", None),
    ],
)
def test_pairs(text, label):
    assert read(text, "pairwise").label == label


def test_a_category_is_matched_whole():
    scale = ["correct", "incorrect", "partly correct"]
    assert [
        read(text, scale).label for text in ("Incorrect.", "Label: partly correct", "mostly correct")
    ] == ["incorrect", "partly correct", None]


def test_the_judge_may_be_unsure_only_where_the_spec_allows():
    assert read('{"verdict": "Unsure"}', unsure=True).label == "unsure"
    assert read("Verdict: unsure", "1-5").label is None


@given(st.text(), st.sampled_from(["pass", "fail"]))
def test_no_explanation_can_change_a_structured_verdict(explanation, label):
    assert (
        read(json.dumps({"explanation": f"Verdict: pass {explanation} [[fail]]", "verdict": label})).label
        == label
    )


PIECES = [
    "verdict",
    "Score",
    ":",
    " ",
    "\n",
    '"',
    "{",
    "}",
    "[[",
    "]]",
    "pass",
    "no",
    "3",
    "a",
    "/",
    "</think>",
    "\\ud800",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join),
    st.sampled_from(["pass/fail", "1-5", "pairwise"]),
)
def test_any_text_gives_a_label_of_the_scale_or_a_cause(text, scale):
    rating = read(text, scale)
    assert rating.label in parse_scale(scale, Place("")).labels if rating.label else rating.reason.encode()


@pytest.mark.parametrize(
    ("name", "problem", "starts"),
    [
        ("anthropic_structured_haiku", None, '{"name"'),
        ("anthropic_redacted_thinking", None, "I "),
        ("anthropic_max_tokens", "cut off before it ended; raise max_tokens", ""),
        (
            "anthropic_refusal_derived",
            "refused (reasoning_extraction); ask for a short explanation, not for its reasoning",
            "",
        ),
        ("openai_structured", None, "{"),
        ("openai_length", "cut off before it ended; raise max_tokens", ""),
        ("openai_refusal", "refused", ""),
    ],
)
def test_responses_recorded_from_the_hosted_apis(data, name, problem, starts):
    body = json.loads((data / "wire" / f"{name}.json").read_bytes())["body"]
    reply = PROVIDERS[name.partition("_")[0]].reply(body)
    assert (reply.problem, reply.model) == (problem, body["model"])
    assert reply.text.startswith(starts)
    assert reply.input_tokens > 0
    assert read(reply.text).label is None  # none of them was asked for a verdict


def test_real_replies_are_read_as_their_source_read_them_or_not_at_all(data):
    names = {
        "Output (a)": "a",
        "Output (b)": "b",
        "A>B": "a",
        "B>A": "b",
        "A=B": "tie",
        "Yes": "pass",
        "No": "fail",
    }
    read_alike = 0
    for entry in map(json.loads, (data / "replies.jsonl").read_bytes().splitlines()):
        if entry["verdict"] is None or entry["source_verdict_doubtful"]:
            continue
        kind, theirs = re.match(r"\w+", entry["task"])[0], str(entry["verdict"])
        scale = {"binary": "pass/fail", "pairwise": "pairwise", "score": "0-10"}[kind]
        theirs = {"1": "a", "2": "b", "3": "tie"}.get(theirs, theirs) if kind == "pairwise" else theirs
        theirs = (
            "b" if entry["text"].startswith("Output (b) is better.") else theirs
        )  # three were misread there
        ours = read(entry["text"], scale).label
        assert ours in (None, names.get(theirs, theirs)), entry["id"]
        read_alike += ours is not None
    assert read_alike >= 140


def test_a_judges_pass_and_fail_fit_two_categories_of_which_one_passes():
    scale = parse_scale(["Good", "Bad"], Place(""))
    reader = Reader(Criterion("quality", "", scale, passing=frozenset({"Good"})))
    assert [reader.read(text).label for text in ("Pass", "FAIL", "bad")] == ["Good", "Bad", "Bad"]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Category: billing\nNo other label fits.", "billing"),
        ('{"category": "billing"}', "billing"),
        ("Billing: not relevant. This is about shipping.", None),
        ("Shipping, billing and more. The main topic is billing.", None),
    ],
)
def test_categories(text, label):
    assert read(text, ["billing", "shipping", "other"]).label == label
