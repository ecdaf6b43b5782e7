"""Inspect AI's logs."""

import json
import struct

import pytest
from exported import labels, verdicts, written

from judgecal.core.errors import Mistake
from judgecal.dataset.importers import inspect_archive
from judgecal.dataset.importers.export_file import ExportFile
from judgecal.dataset.importers.inspect_ai import IMPORTER

HEADER = {"eval": {"task": "shop", "model": "bot"}}
ASKED = {"role": "user", "content": "Where is it?"}
zipfile = inspect_archive.zipfile


def sample(scores=None, **changes):
    return {
        "id": 1,
        "epoch": 1,
        "messages": [ASKED, {"role": "assistant", "content": "In the van."}],
        "output": {"completion": "In the van."},
        "scores": scores,
    } | changes


def edit(value, author):
    return {"value": value, "answer": "UNCHANGED", "provenance": {"author": author}}


def read(folder, *samples):
    file = written(folder, "log.json", HEADER | {"samples": samples})
    assert IMPORTER.recognises(file)
    return IMPORTER.read([file])


def archive(folder, *samples):
    path = folder / "log.eval"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as packed:
        packed.writestr("header.json", json.dumps(HEADER))
        packed.writestr("reductions.json", "not read")
        for number, one in enumerate(samples):
            packed.writestr(f"samples/{number}.json", json.dumps(one))
    return ExportFile(path)


def test_an_edit_does_not_replace_the_judge(tmp_path):
    history = [{"value": "I"}, edit("C", "a"), edit("UNCHANGED", "b")]
    export = read(tmp_path, sample({"qa": {"value": "C", "history": history}}))
    assert verdicts(export) == [("qa", False)]
    assert labels(export) == [("qa", "a", True)]


def test_a_score_that_a_person_added_is_no_verdict(tmp_path):
    export = read(tmp_path, sample({"ok": {"value": 3, "history": [edit(3, "a")]}}))
    assert (verdicts(export), labels(export)) == ([], [("ok", "a", 3)])


def test_edits_without_an_author_are_counted_and_left_out(tmp_path):
    unsigned = {"value": "C", "answer": "UNCHANGED", "explanation": "Fine."}
    scores = {
        "qa": {"value": "C", "history": [{"value": "I"}, unsigned]},
        "added": {"value": "C", "history": [unsigned]},
    }
    export = read(tmp_path, sample(scores))
    assert (verdicts(export), labels(export)) == ([("qa", False)], [])
    assert "Left out 2 ratings of 'qa' and 'added'" in export.warnings[0]


@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ({"value": float("nan")}, [("qa", None)]),
        (
            {"value": "I", "explanation": "Grade not found in model output"},
            [("qa", None)],
        ),
        ({"value": "P"}, [("qa", 0.5)]),
        ({"value": {"tone": "C", "depth": 4}}, [("qa_tone", True), ("qa_depth", 4)]),
        ({"value": [1, 2]}, []),
    ],
)
def test_values(tmp_path, score, expected):
    code = {"includes": {"value": "C"}, "f11": {"value": 1}}
    assert verdicts(read(tmp_path, sample({"qa": score} | code))) == expected


def test_epochs_share_a_case_and_errors_are_left_out(tmp_path):
    samples = [sample(), sample(epoch=2), sample(epoch=3, error={"message": "503"})]
    export = IMPORTER.read([archive(tmp_path, *samples)])
    assert [item.id for item in export.items] == ["1/1", "1/2"]
    assert {item.fields["case"] for item in export.items} == {"1"}
    assert (export.items[0].input, export.items[0].output) == ([ASKED], "In the van.")
    assert export.left_out == 1


def test_logs_of_two_models_keep_their_answers_apart(tmp_path):
    other = {"eval": {"task": "shop", "model": "other"}, "samples": [sample()]}
    files = [archive(tmp_path, sample()), written(tmp_path, "other.json", other)]
    assert [item.id for item in IMPORTER.read(files).items] == ["bot/1/1", "other/1/1"]


def test_a_log_without_samples_is_a_mistake(tmp_path):
    with pytest.raises(Mistake, match="no samples"):
        IMPORTER.read([written(tmp_path, "log.json", HEADER)])


@pytest.mark.parametrize("limit", ["MEMBERS", "MEMBER_BYTES", "UNPACKED_BYTES"])
def test_an_archive_past_a_limit_is_refused(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(inspect_archive, limit, 2)
    with pytest.raises(Mistake, match="past the limit"):
        IMPORTER.read([archive(tmp_path, sample())])


def test_a_member_that_understates_its_size_is_refused(tmp_path):
    file = archive(tmp_path, sample(target="x" * 100_000))
    packed = bytearray(file.path.read_bytes())
    size_in_directory = packed.rindex(b"PK\x01\x02") + 24
    struct.pack_into("<I", packed, size_in_directory, 10)
    file.path.write_bytes(packed)
    with pytest.raises(Mistake, match="not a whole Inspect AI log"):
        IMPORTER.read([file])
