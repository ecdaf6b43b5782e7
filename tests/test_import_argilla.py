"""Argilla's exports, in invented examples."""

import pytest
from exported import labels, verdicts, written

from judgecal.core.errors import Mistake
from judgecal.dataset.importers.argilla import IMPORTER

CHAT = [{"role": "user", "content": "Where's it?"}]
NESTED = {
    "id": "t1",
    "fields": {"chat": CHAT, "code": "[1 2]"},
    "metadata": {"channel": "web"},
    "suggestions": {
        "correct": {"value": "no", "score": 0.9, "agent": None},
        "why": {"value": "Wrong"},
    },
    "responses": {
        "correct": [{"value": "yes", "user_id": "a"}, {"value": "no", "user_id": "b"}],
        "stars": [{"value": 4, "user_id": "b"}],
    },
    "status": "pending",
}
FLAT = {
    "id": "t1",
    "status": "pending",
    "chat": CHAT,
    "code": "[1 2]",
    "channel": "web",
    "embedding": [0.1, 0.2],
    "correct.suggestion": "no",
    "correct.suggestion.score": 0.9,
    "correct.suggestion.agent": None,
    "why.suggestion": "Wrong",
    "correct.responses": ["yes", "no", "no"],
    "correct.responses.users": ["a", "b", "c"],
    "correct.responses.status": ["submitted", "submitted", "discarded"],
    "stars.responses": [4],
    "stars.responses.users": ["b"],
}
SUBMISSIONS = NESTED | {
    "id": "on the server",
    "external_id": "t1",
    "suggestions": [
        {"question_name": "correct", "value": "no"},
        {"question_name": "why", "value": "Wrong"},
    ],
    "responses": [
        {"user_id": "a", "values": {"correct": {"value": "yes"}}},
        {"user_id": "b", "values": {"correct": {"value": "no"}, "stars": {"value": 4}}},
        {"user_id": "c", "values": {"correct": {"value": "no"}}, "status": "draft"},
    ],
}


def as_printed(record):
    return {name: value and str(value) for name, value in record.items()}


@pytest.fixture
def read(tmp_path):
    def read(content, name="records.json"):
        file = written(tmp_path, name, content)
        assert IMPORTER.recognises(file)
        return IMPORTER.read([file])

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("nested.json", [NESTED]),
        ("nested.jsonl", [NESTED]),
        ("nested.csv", [as_printed(NESTED)]),
        ("by_id.json", {"t1": NESTED}),
        ("columns.json", {name: [value] for name, value in NESTED.items()}),
        ("flat.json", [FLAT]),
        ("flat.csv", [as_printed(FLAT)]),
        (
            "numpy.csv",
            [as_printed(FLAT) | {"correct.responses": "['yes' 'no'\n 'no']"}],
        ),
        ("flat_by_id.json", {"t1": FLAT}),
        ("flat_columns.json", {name: {"0": value} for name, value in FLAT.items()}),
        ("page.json", {"items": [SUBMISSIONS], "total": 1}),
    ],
)
def test_every_form_gives_the_same_item_and_ratings(read, name, content):
    export = read(content, name)
    [item] = export.items
    assert item.id == "t1"
    assert item.fields == {"chat": CHAT, "code": "[1 2]", "channel": "web"}
    assert verdicts(export) == [("correct", "no")]
    assert labels(export) == [
        ("correct", "a", "yes"),
        ("correct", "b", "no"),
        ("stars", "b", 4),
    ]
    assert [rating.reason for rating in export.ratings] == ["Wrong", "", "", ""]
    assert not export.warnings


def with_responses(question, values):
    records = []
    for number, value in enumerate(values):
        responses = {question: [{"value": value, "user_id": "a"}]}
        records.append({"id": number, "fields": {"text": "Hi"}, "responses": responses})
    return records


@pytest.mark.parametrize(
    ("question", "values", "are_labels"),
    [
        ("notes", ["typo", "curt"], False),
        ("feedback", ["It is far too long.", "It is far too long."], False),
        ("better", ["say that it ships today", "ask for the order number"], False),
        ("feedback", ["good", "bad"], True),
        ("reasoning", ["good", "bad", "good", "bad"], True),
        ("good_explanation", ["yes", "no"], True),
        ("grade", ["right with a few small slips"] * 2 + ["wrong"] * 2, True),
    ],
)
def test_free_text_is_no_label(read, question, values, are_labels):
    assert bool(labels(read(with_responses(question, values)))) == are_labels


def test_texts_that_are_taken_for_notes_by_their_length_alone_are_named(read):
    export = read(with_responses("grade", ["It is right in every way."]))
    assert "'grade' are read as notes" in export.warnings[0]


def test_a_reason_that_names_a_question_goes_with_that_one_alone(read):
    values = {"correct": "no", "tone": 3, "tone_reason": "Curt"}
    suggestions = {name: {"value": value} for name, value in values.items()}
    export = read([NESTED | {"suggestions": suggestions, "responses": {}}])
    assert [rating.reason for rating in export.ratings] == ["", "Curt"]


def test_responses_without_a_user_are_different_peoples(read):
    nameless = [{"value": "yes", "user_id": "None"}, {"value": "no"}]
    export = read([NESTED | {"responses": {"correct": nameless}}])
    assert len({rater for _, rater, _ in labels(export)}) == 2


def test_rankings_and_suggestions_by_people_are_counted(read):
    suggestions = {
        "correct": {"value": "no", "type": "human"},
        "order": {"value": ["b", "a"]},
    }
    export = read([NESTED | {"suggestions": suggestions}])
    assert verdicts(export) == []
    assert len(export.warnings) == 2


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ([FLAT | {"correct.responses.users": ["a"]}], "one entry for each person"),
        ([NESTED | {"suggestions": [{"question_id": "q"}]}], "not name its questions"),
        ([{"text": "Hi", "ok-suggestion-metadata": {}}], "Argilla 1"),
    ],
)
def test_a_form_that_cannot_be_read_is_named(read, content, words):
    with pytest.raises(Mistake, match=f"{words}.*to_json"):
        read(content)
