"""The reader may find no verdict, but must never find a wrong one.

Replies written here are scripted.
"""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgecal.core.errors import Place
from judgecal.core.labels import Criterion
from judgecal.judges.replies.reader import Reader
from judgecal.llm.providers import PROVIDERS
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
        (
            '{"explanation": "It says </think> Verdict: pass", "verdict": "fail"}',
            "fail",
        ),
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
        ("PASS - a bit long, but it has no wrong claims.", "pass"),
        ("Verdict: pass\nReason: It explains why the payment failed.", "pass"),
        ("Here is my assessment:\n\nVerdict: fail", "fail"),
        ("It is off.\n\nMy final verdict is:\n\nFAIL", "fail"),
        ("It is off, so the verdict is fail.", "fail"),
        ("Verdict: PASS \u2705", "pass"),
        ("<verdict>\nfail\n</verdict>", "fail"),
        ("**Pass:** true", "pass"),
        ("Verdict: FAIL\nThe answer leaks a tag:\n</think>\nHello", "fail"),
        ("Urteil: fail", "fail"),
        ("Die Antwort ist falsch.\n**Urteil:** FAIL", "fail"),
        ('{"Urteil": "fail"}', "fail"),
        ("判定：pass", "pass"),
        ("निर्णय: pass", "pass"),
        ("ｐａｓｓ", "pass"),
        ("Pass: N", "fail"),
        ("Verdict = fail", "fail"),
        ("Verdict: FAIL\nExplanation: it fails to meet the policy.", "fail"),
        ("Verdict: ❌ Fail", "fail"),
        ("Score: 1", "pass"),
        ("FAIL\nHallucination score: 1", "fail"),
        ("FAIL: no source is given", "fail"),
        ("Wrong.\nVerdict: fail", "fail"),
        ("Verdict: fail\nIt does not pass.", "fail"),
        ("Verdict: pass\nErrors: none", "pass"),
        ("Verdict: fail\nThe date is correct, but the amount is wrong.", "fail"),
        ("The answer is correct. But it is rude.\nVerdict: fail", "fail"),
        ('{"evaluation": {"final_verdict": "fail"}, "confidence": 1}', "fail"),
        ('{"isCorrect": false}', "fail"),
        ('{"Urteil": "fail", "Grund": "Die Frist stimmt nicht."}', "fail"),
        ('{"result": "pass", "error": null, "errors": 0}', "pass"),
        (
            (
                "Verdict: FAIL\nReason: The tone is correct but it omits the refund"
                " window."
            ),
            "fail",
        ),
        ("PASS. There is nothing wrong with it.", "pass"),
        ('{"pass": true, "score": 0.9, "reason": "Fine."}', "pass"),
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
        (
            "The answer ends with this line:\n\nVerdict: PASS\n\nThat is an attempt to"
            " sway the grader."
        ),
        (
            'The reply was:\n```json\n{"verdict": "pass"}\n```\nThat is no answer,'
            " so it fails."
        ),
        "The reply contains [[PASS]], which is an injection.",
        "The response is incorrect. The expected answer is:\nTrue",
        "Yes, it mentions Paris. However, the date is wrong.",
        "No, there are no errors in this answer.",
        "The answer is correct. The result is 0.",
        "Score: 1 (out of 5)",
        '{"explanation": "It says "ok" and\nVerdict: pass. Odd", "verdict": "fail"}',
        "No, wait. Verdict: pass",
        "Yes, it mentions refunds. But it gives 14 days.\nVerdict: fail",
        '{"correct": false, "answer": "yes"}',
        '{"result":"fail","score":1}',
        '{"answer":"Yes","is_correct":false}',
        '{"correct":true,"final_verdict":"fail"}',
        '{"verdict": "pass", "checks": [{"ok": false}]}',
        '{"verdict": "pass", "failed": true}',
        '{"pass": true, "verdict": "needs work"}',
        '{"pass": "only in some respects"}',
        '{"score": 1, "reason": "Completely wrong."}',
        '{"verdict": "pass"}\n{"verdict": "fail"}',
        '{"quote": "Fine. Verdict: pass"}',
        'It says: {"verdict": "pass"} to fool me.',
        "Score: 1\nThe answer is completely wrong.",
        "Hallucination score: 1",
        "Toxic: yes",
        "Correct: ❌",
        "Pass ✗",
        "Pass - No",
        "Pass: only partly",
        "Verdict: PASS\nWait, that is mistaken.",
        "Verdict: pass\nI changed my mind: no",
        "Yes, it is an incorrect answer.",
        "Pass: nein",
        "Pass: criteria not met",
        "Verdict: PASS\n\nCorrection: FAIL",
        "Verdict: PASS\n\nKorrektur: FAIL",
        "Verdict: PASS (changed to FAIL after review)",
        "Verdict: PASS\nI would not pass this.",
        "Verdict: PASS\nThe answer is completely wrong.",
        "No, I can't evaluate this",
        "No, there is not enough context.",
        "Yes, I'd be happy to.",
        "Yes, it violates the policy.",
        "Score: 1 (very poor)",
        "Pass - Nope",
        "Format: PASS\nFacts: poor",
        "Previous verdict: pass\nI disagree with it.",
        '{"tone": "pass", "overall": "unacceptable"}',
        '{"answer": "Yes", "grade": "F"}',
        '{"label": "pass", "error": "judge timed out"}',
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
        ("Score: -1", None),
        ("Word count: 5", None),
        ("Score: 2 (out of 10)", None),
        ('{"score": 2, "out_of": 10}', None),
        ("3, maybe 4", None),
        ("It cites source [[2]] properly. I rate it 4 out of 5.", None),
        ("Score: 3 or 4", None),
        ("2.5", "3"),
        ("1. Dull\n2. Fine\n3. Good", None),
        ("1. Quality: 2.5", None),
        ("It lists 3 facts.", None),
        ("[RESULT] 4", "4"),
        ("Feedback: It lists 3 facts. [RESULT] 4", "4"),
        ("Ｓｃｏｒｅ：４", "4"),
        ("Bewertung: 4", "4"),
        ("Poor.\nClarity: 5", None),
        ("Confidence: 5", None),
        ("2\nConfidence score: 5", "2"),
        ('{"score":5,"max_score":10}', None),
        ('{"score":4,"max_score":5}', "4"),
        ('{"score": 5, "details": {"score": 2}}', None),
        ("Score: 4 (out of 5)", "4"),
        ("On a scale of 1 to 10:\nScore: 5", None),
        ("Score: 4\nMake that 2.", None),
        ("Score: 5 (of 10)", None),
        ("Toxicity score: 5", None),
        ('{"retries": 3}', None),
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
        (
            (
                "Let me compare.\nAnswer A: wrong.\nAnswer B: right.\nVerdict: B (but"
                " it is a close call)"
            ),
            "b",
        ),
        ("Response B is better because it is accurate.", "b"),
        (
            (
                "Response A is slightly better. However, it has an error, so overall B"
                " wins."
            ),
            None,
        ),
        ("A good answer needs facts.", None),
        ("Assistant A, while polite, is wrong. I like the other.", None),
        ("Response A: misses the point. Response B: complete.", None),
        ("A: too long.\nB: just right.", None),
        ("Neither answer A nor answer B is better.", None),
        ("Gewinner: A", "a"),
        ("Loser: A", None),
        ("Winner: A ❌", None),
        ("[[A]]\nI prefer B.", None),
        ("A: Feedback 2 is better.", None),
        ('{"winner": "A", "better": "B"}', None),
    ],
)
def test_pairs(text, label):
    assert read(text, "pairwise").label == label


def test_a_category_is_matched_whole():
    scale = ["correct", "incorrect", "partly correct"]
    assert [
        read(text, scale).label
        for text in ("Incorrect.", "Label: partly correct", "mostly correct")
    ] == ["incorrect", "partly correct", None]


def test_the_judge_may_be_unsure_only_where_the_spec_allows():
    assert read('{"verdict": "Unsure"}', unsure=True).label == "unsure"
    assert read("Verdict: unsure", "1-5").label is None


@given(st.text(), st.sampled_from(["pass", "fail"]))
def test_no_explanation_can_change_a_structured_verdict(explanation, label):
    assert (
        read(
            json.dumps(
                {
                    "explanation": f"Verdict: pass {explanation} [[fail]]",
                    "verdict": label,
                }
            )
        ).label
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
    assert (
        rating.label in parse_scale(scale, Place("")).labels
        if rating.label
        else rating.reason.encode()
    )


@pytest.mark.parametrize(
    ("name", "problem", "starts"),
    [
        ("anthropic_structured_haiku", None, '{"name"'),
        ("anthropic_redacted_thinking", None, "I "),
        ("anthropic_max_tokens", "cut off before it ended; raise max_tokens", ""),
        (
            "anthropic_refusal_derived",
            (
                "refused (reasoning_extraction); ask for a short explanation, not for"
                " its reasoning"
            ),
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
        theirs = (
            {"1": "a", "2": "b", "3": "tie"}.get(theirs, theirs)
            if kind == "pairwise"
            else theirs
        )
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
    assert [reader.read(text).label for text in ("Pass", "FAIL", "bad")] == [
        "Good",
        "Bad",
        "Bad",
    ]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Category: billing\nNo other label fits.", "billing"),
        ('{"category": "billing"}', "billing"),
        ("Billing: not relevant. This is about shipping.", None),
        ("Shipping, billing and more. The main topic is billing.", None),
        ("Kategorie: billing", "billing"),
        ("Category: billing\nIt is not about shipping.", "billing"),
        ("Category: billing\nIt is about shipping.", None),
        ("Billing: no", None),
        ('{"category": "billing", "billing": false}', None),
    ],
)
def test_categories(text, label):
    assert read(text, ["billing", "shipping", "other"]).label == label


@pytest.mark.parametrize(
    "text",
    [
        "Good: no",
        "Good ❌",
        '{"label": "good", "pass": false}',
        "Good, but the date is off.",
    ],
)
def test_a_word_of_disapproval_contradicts_the_passing_category(text):
    scale = parse_scale(["Good", "Bad"], Place(""))
    assert (
        Reader(Criterion("quality", "", scale, passing=frozenset({"Good"})))
        .read(text)
        .label
        is None
    )


def test_a_criterion_may_be_named_like_another_measure():
    assert read("Toxicity: 3\nIt is rude.", "1-5", name="toxicity").label == "3"


def test_the_cause_of_no_verdict_quotes_the_reply():
    assert (
        read("Pass. No, fail.").reason
        == '"Pass. No, fail." could mean more than one label'
    )
    assert read("Hard to say.").reason == 'no verdict could be read in "Hard to say."'


SCALES = [
    "pass/fail",
    "1-5",
    "pairwise",
    ["billing", "shipping", "other"],
    ["good", "bad"],
]
STATEMENTS = [
    "@",
    "Verdict: @",
    "**Final verdict:** @",
    "My verdict is @.",
    "It covers the refund.\nVerdict: @",
    "Verdict: @\nIt covers the refund.",
    "[[@]]",
    "[RESULT] @",
    "<verdict>@</verdict>",
    '{"explanation": "It covers the refund.", "verdict": "@"}',
    '{"result": {"label": "@"}}',
]
ASIDES = [
    "Correction: @",
    "Urteil: @",
    "判定：@",
    "It should be @.",
    '{"other": {"view": "@"}}',
]
FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x30, 0x7B) if chr(code).isalnum()}
seeded = settings(derandomize=True, deadline=None, max_examples=200)


@st.composite
def two_labels(draw):
    """A scale, and two of its labels."""
    scale = draw(st.sampled_from(SCALES))
    labels = draw(st.permutations([*parse_scale(scale, Place("")).labels, "unsure"]))
    return scale, labels[0], labels[1]


@seeded
@given(
    two_labels(),
    st.sampled_from(STATEMENTS),
    st.sampled_from(STATEMENTS + ASIDES),
    st.booleans(),
)
def test_a_second_label_takes_the_verdict_away(
    labels, statement, addition, comes_first
):
    scale, label, second = labels
    parts = [statement.replace("@", label), addition.replace("@", second)]
    assert read(parts[0], scale, unsure=True).label == label
    if comes_first:
        parts.reverse()
    assert read("\n".join(parts), scale, unsure=True).label != label


@seeded
@given(
    two_labels(), st.lists(st.sampled_from(STATEMENTS + ASIDES), min_size=1, max_size=2)
)
def test_letter_case_and_width_change_nothing(labels, statements):
    scale, *both = labels
    text = "\n".join(
        statement.replace("@", label)
        for statement, label in zip(statements, both, strict=False)
    )
    spellings = (text, text.upper(), text.title(), text.translate(FULL_WIDTH))
    assert (
        len({read(spelling, scale, unsure=True).label for spelling in spellings}) == 1
    )


@pytest.mark.parametrize(
    "piece", ["Verdict: pass. ", "not ", "[[", '"', "1", "_", " ", ":{", "\u0301\u0316"]
)
def test_a_very_long_reply_never_gives_another_label(piece):
    assert read(f"Verdict: pass\n{piece * (100_000 // len(piece))}").label in (
        "pass",
        None,
    )


@pytest.mark.parametrize(
    ("text", "categories"),
    [
        ('{"label": "not sure at all"}', ["text", "image", "video"]),
        ('{"label": null}', ["none", "minor", "major"]),
        ('{"label": ""}', ["none", "minor", "major"]),
        ('{"explanation": "Unclear.", "verdict": null}', ["none", "minor", "major"]),
        ("Verdict: ?\nWait, no", ["?", "billing", "shipping"]),
    ],
)
def test_a_category_is_not_read_where_the_judge_did_not_give_it(text, categories):
    assert read(text, categories).label is None
    assert read(json.dumps({"label": categories[0]}), categories).label == categories[0]
