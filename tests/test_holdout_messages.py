"""A run that stops short shows nothing of the holdout."""

from pathlib import Path

import pytest
from standin import as_told, error
from support import SPEC, judgecal, run, table, write_csv, write_spec


def items():
    rows = []
    for number, item in enumerate(table(20, 0, 0, 20)):
        if number % 2:
            rows.append(item | {"split": "dev"})
        else:
            answer = f"Secret {item['answer']}"
            rows.append(
                item | {"split": "holdout", "id": f"secret-{number}", "answer": answer}
            )
    return rows


def all_said(outcome):
    """The terminal's words, after checking them and the reports."""
    assert outcome.code in (2, 3)
    pages = [
        path.read_text(encoding="utf-8") for path in Path("reports").glob("demo.*")
    ]
    assert [text for text in (outcome.output, *pages) if "secret" in text.lower()] == []
    return outcome.text


@pytest.mark.parametrize("command", [["run"], ["improve"], ["score", "new.csv"]])
def test_a_changed_holdout_prompt_is_not_quoted(api, command):
    write_spec(items(), {"only": {}})
    write_csv("new.csv", [{"answer": "New [say:pass]"}])
    run()
    write_spec(
        [
            row | {"expected": "Another secret"} if row["split"] == "holdout" else row
            for row in items()
        ],
        {"only": {}},
    )
    outcome = judgecal(command[0], SPEC, *command[1:], "--offline")
    if command == [
        "improve"
    ]:  # it has no mistakes to learn from, so it never turns to the holdout
        assert "secret" not in outcome.text.lower()
    else:
        assert (
            "(for 20 in the holdout): its prompt for an item in the holdout changed."
            in all_said(outcome)
        )


def test_a_change_to_every_prompt_is_shown_on_a_dev_item(api):
    write_spec(items())
    run()
    write_spec(
        items(), {"only": {"prompt": "Is this true? <answer>{{ answer }}</answer>"}}
    )
    said = all_said(run("--offline"))
    assert (
        'and 20 in the holdout): its prompt for item i002 changed from "Is this right?'
        in said
    )


def test_a_dev_item_with_a_holdout_items_old_id_does_not_quote_it(api):
    rows = [item | {"id": f"r{number}"} for number, item in enumerate(items())]
    write_spec(rows)
    run()
    rows[0]["id"] = "moved"
    write_spec([*rows, rows[1] | {"id": "r0", "answer": "Fresh [say:pass]"}])
    assert 'for item r0 changed to "' in all_said(run("--offline"))


@pytest.mark.parametrize("options", [[], ["--batch"]])
@pytest.mark.parametrize(
    ("status", "words", "kind"),
    [
        (400, "Too long", "invalid_request_error"),
        (400, "Bad", "invalid_request_error"),
        (500, "Oops", "api_error"),
    ],
)
def test_a_providers_echo_is_not_quoted(api, options, status, words, kind):
    def echo(request):
        if "Secret Answer 003" in request.prompt:
            return error(status, f"{words}: {request.prompt}", kind)
        return as_told(request)

    write_spec(items())
    api.script = echo
    said = all_said(run(*options))
    assert "could quote the holdout" in said
    assert f"1 in the holdout, at {Path(SPEC)}:" in said


@pytest.mark.parametrize("options", [["--concurrency", "1"], ["--batch"]])
def test_an_error_that_every_call_meets_is_quoted_from_dev(api, options):
    write_spec(items())
    api.script = lambda request: error(
        400, f"Unheard of: {request.prompt}", "invalid_request_error"
    )
    assert "Unheard of" in all_said(run(*options))


def test_a_rejected_batch_is_not_quoted(api):
    write_spec(items())
    api.create_batch = lambda request: error(
        400, request.body["requests"][0]["custom_id"] + " Secret"
    )
    assert "HTTP 400" in all_said(run("--batch"))


def test_a_template_error_gives_the_row_and_not_the_text():
    write_spec(items(), {"only": {"prompt": "{{ answer }} {{ rubric[answer] }}"}})
    assert "is in the holdout and so is not quoted" in all_said(run())


def test_a_field_that_a_holdout_item_lacks_is_still_named():
    rows = items()
    write_spec(
        [rows[0], *(row | {"topic": "a"} for row in rows[1:])],
        {"only": {"prompt": "{{ topic }}"}},
    )
    assert "this item has no 'topic'" in all_said(run())


def test_holdout_ids_are_not_suggested():
    write_spec(items())
    all_said(judgecal("check", SPEC, "--show", "zzz"))
    write_spec(items(), {"only": {"examples": ["zzz"]}})
    all_said(run())


def test_new_answers_are_named_though_the_spec_has_a_holdout(api):
    write_spec(table(30, 0, 0, 30), holdout="50%")
    run()
    write_csv(
        "new.csv", [{"id": f"n{n}", "answer": f"New {n} [say:pass]"} for n in range(20)]
    )
    assert (
        "n3 and 16 more)"
        in judgecal("score", SPEC, "new.csv", "--offline", "--anyway").text
    )
