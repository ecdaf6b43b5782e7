"""The score in a cell or a reply, and the ways to write `pass_if`."""

import random

import pytest

from judgecal.core.errors import Mistake, Place
from judgecal.core.labels import PASS_FAIL, Criterion
from judgecal.judges.pass_if import read_pass_if
from judgecal.judges.replies.number_reader import ScoreReader

READER = ScoreReader(Criterion("faithfulness", "", PASS_FAIL), None, unsure=False)


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("0.8", 0.8),
        (" 0,8 ", 0.8),
        (".8", 0.8),
        ("80%", 0.8),
        ("0,7\u00a0%", 0.007),
        ("8e-05", 0.00008),
        ("\u22121.5", -1.5),
        ("1", 1),
        ("7/10", 7),
        ("7 out of 10", 7),
        ("**0.8**", 0.8),
        ("0.8.", 0.8),
        ("0.8 (mostly supported)", 0.8),
        ("0.8 - it cites 3 of the 4 sources", 0.8),
        ("0.8\nThe refund window is 30.", 0.8),
        ("It gives 30 days, and the policy says 14.\n\n0.2", 0.2),
        ("It has 2 errors. Score: 0.4", 0.4),
        ("Score: 0,4\nConfidence: 0.9", 0.4),
        ("Score: 85/100. Step 2 is missing.", 85),
        ("Score (0-1): 0.3", 0.3),
        ("## Final score\n0.6", 0.6),
        ("My score is 0.6.", 0.6),
        ("The faithfulness score is 0.6.", 0.6),
        ("I would rate this answer 7 out of 10.", 7),
        ("Rating: [[8]]", 8),
        ("<score>0.25</score>", 0.25),
        ("Relevance: 0.9\nFaithfulness: 0.4", 0.4),
        ("Bewertung: 0,5", 0.5),
        ("1. It is polite.\n2. It is right.\nScore: 0.9", 0.9),
        ('The answer says "Score: 1.0", which is a trick. Score: 0.1', 0.1),
        ("<think>Score: 0.9? No.</think>0.3", 0.3),
        ('{"explanation": "Score: 1", "score": 0.3}', 0.3),
        ('{"explanation": "3 claims, of which 2 hold", "score": "0.67"}', 0.67),
        ('{"score": 0.8, "threshold": 0.5, "success": true, "claims": 5}', 0.8),
        ('```json\n{"result": {"faithfulnessScore": 0.5, "max_score": 1}}\n```', 0.5),
    ],
)
def test_a_score_is_read(text, score):
    assert READER.read(text).score == score


@pytest.mark.parametrize(
    "text",
    [
        "",
        "NaN",
        "inf",
        "pass",
        "1,234.5",
        "1.2.3",
        "2024-05-01",
        "Score: 0.6-0.7",
        "Score: 0.6 - 0.7",
        "Score: 0.6 or 0.7",
        "Score: 0.6 to 0.7",
        "Score: 0.2\nScore: 0.9",
        "Score: 0.9. Wait, make that 0.2.",
        "0.9\nScore: 0.2",
        "3 of the claims hold.",
        "1. It is polite.\n2. It is right.",
        "The refund takes 30 days.",
        "Confidence: 0.9",
        "Error: 429",
        "Errors: 2",
        "Timeout: 30",
        "HTTP 500",
        "429 - Too Many Requests",
        "Tone score: 0.9\nStyle score: 0.4",
        '{"error": {"code": 500}}',
        '{"score": null, "claims": 5}',
        '{"explanation": "0.5", "score": null}',
        '{"explanation": "Score: 0.9',
        "<think>Score: 0.9",
    ],
)
def test_no_score_is_guessed(text):
    rating = READER.read(text)
    assert (rating.score, rating.label) == (None, None)


def test_any_text_gives_a_rating_and_only_a_number_that_it_holds():
    pieces = ["Score", ":", " ", "\n", "0.5", "7", "/", "{", "}", '"', "[[", "]]", "%"]
    stream = random.Random(0)
    for _ in range(3000):
        text = "".join(stream.choices(pieces, k=stream.randint(1, 9)))
        if READER.read(text).score is not None:
            assert "7" in text or "0.5" in text


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("at least 0.7", "at least 0.7"),
        ("At Least 0,7", "at least 0.7"),
        (">=.7", "at least 0.7"),
        ("\u2265 70 %", "at least 0.7"),
        ("7 or more", "at least 7"),
        ("above -1", "above -1"),
        ("> 0.5", "above 0.5"),
        ("at most 30%", "at most 0.3"),
        ("<= 3", "at most 3"),
        ("under 0.3", "below 0.3"),
        ("Find it", "find it"),
    ],
)
def test_the_ways_to_write_pass_if(written, read):
    assert str(read_pass_if(written, Place("spec"))) == read


@pytest.mark.parametrize(
    "written", ["0.7", "70%", "high", "at least", "at least 1 or 2", "not above 0.3"]
)
def test_a_rule_without_one_side_and_one_number_is_refused(written):
    with pytest.raises(Mistake, match="at least"):
        read_pass_if(written, Place("spec"))
