"""Results by segment, and the likely cause of each disagreement."""

import random

from invented import CRITERIA, item
from pytest import approx
from support import COLUMN_JUDGE, result, run, table, write_spec

from judgecal.analysis.segments import by_segment
from judgecal.measures.sample import Sample, codes


def rows_of(**topics):
    rows = [
        row | {"topic": topic.strip("_")}
        for topic, counts in topics.items()
        for row in table(*counts)
    ]
    return [
        row | {"id": f"i{n}", "answer": f"Answer {n}"} for n, row in enumerate(rows)
    ]


def segments(rows, **keys):
    write_spec(rows, COLUMN_JUDGE, segments=["topic"], **keys)
    run()
    return {segment["value"]: segment for segment in result()["segments"]}


def test_a_slice_that_is_really_worse_is_flagged():
    found = segments(rows_of(hard=(0, 4, 0, 2), easy=(20, 3, 0, 39)))
    assert {name: (s["n"], s["worse"]) for name, s in found.items()} == {
        "easy": (62, False),
        "hard": (6, True),
    }
    assert found["hard"]["p"] == approx(2 * 0.001240, abs=1e-6)
    assert (
        found["hard"]["metrics"]["fails_caught"]["value"],
        found["hard"]["metrics"]["kappa"]["value"],
    ) == (1 / 3, None)


def test_a_slice_is_not_blamed_for_holding_more_of_the_harder_label():
    found = segments(rows_of(fails=(4, 20, 0, 20), passes=(60, 2, 0, 2)))
    assert found["fails"]["metrics"]["agreement"]["value"] < 0.6
    assert not found["fails"]["worse"]


def test_spellings_of_a_value_are_one_segment_and_blanks_another():
    found = segments(
        rows_of(Refunds=(3, 0, 0, 3), REFUNDS=(2, 0, 0, 2), _=(1, 0, 0, 1))
    )
    assert {name: segment["n"] for name, segment in found.items()} == {
        "(blank)": 2,
        "REFUNDS": 10,
    }


def test_abstentions_are_no_errors_of_their_slice():
    rows = rows_of(hard=(5, 8, 0, 5), easy=(20, 0, 0, 20))
    rows = [
        row | {"judge": row["judge"] if row["judge"] == row["human"] else "unsure"}
        for row in rows
    ]
    hard = segments(rows, unsure="ask a person")["hard"]
    assert (hard["worse"], hard["metrics"]["coverage"]["value"]) == (False, 10 / 18)


def test_eight_equally_good_segments_seldom_raise_a_warning(monkeypatch):
    monkeypatch.setattr(
        "judgecal.analysis.segments.reported_metrics", lambda sample: []
    )  # only the test is needed, not the intervals
    rng, criterion = random.Random(1), CRITERIA["pass/fail"]
    items = [item(n, ("pass", "fail")[n % 2], topic=str(n // 12)) for n in range(96)]
    human = codes([i.human(criterion) for i in items], criterion)
    warned = 0
    for _ in range(200):
        sample = Sample.of_labels(
            criterion, items, human, human ^ [rng.random() < 0.15 for _ in items]
        )
        warned += any(segment.worse for segment in by_segment(sample, ["topic"]))
    assert warned <= 10


def test_disagreements_are_sorted_by_their_likely_cause():
    rows = rows_of(easy=(30, 4, 0, 30), _=(0, 5, 0, 0))
    for row in rows:
        row |= {"rater_2": row["human"], "other": row["human"], "again": row["judge"]}
    rows[30]["rater_2"], rows[31]["again"], rows[32]["other"] = "pass", "fail", "pass"
    judges = {
        "other": {"verdicts": "other"},
        "existing": {"verdicts": ["judge", "judge", "again"]},
    }
    write_spec(rows, judges, humans=["human", "rater_2"], segments=["topic"])
    run()
    buckets = [entry["bucket"] for entry in result()["disagreements"]]
    assert buckets == [
        *["unclear rubric"] * 2,
        "label may be wrong",
        "judge error",
        *["mishandled input"] * 5,
    ]
    assert result()["buckets"]["mishandled input"] == 5
