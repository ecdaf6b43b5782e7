"""Writing small exports, and working out what one says."""

import csv
import json
from collections import Counter, defaultdict

from judgecal.dataset.importers.export import RaterKind
from judgecal.dataset.importers.export_file import ExportFile


def index(data):
    return json.loads((data / "exports/index.json").read_text(encoding="utf-8"))


def written(folder, name, content):
    """An export file of records, in the form that its name's ending asks for."""
    path = folder / name
    if isinstance(content, str):
        path.write_text(content, encoding="utf-8")
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, content)), encoding="utf-8")
    elif path.suffix == ".csv":
        _write_csv(path, content)
    else:
        path.write_text(json.dumps(content), encoding="utf-8")
    return ExportFile(path)


def _write_csv(path, records):
    names = list(dict.fromkeys(name for record in records for name in record))
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(names)
        for record in records:
            writer.writerow(_cell(record.get(name)) for name in names)


def _cell(value):
    if value is None or isinstance(value, str):
        return value
    return json.dumps(value)


def verdicts(export):
    """The judge's ratings as (metric, value)."""
    judged = [rating for rating in export.ratings if rating.kind is RaterKind.JUDGE]
    return [(rating.metric, rating.value) for rating in judged]


def labels(export):
    """People's ratings as (metric, rater, value)."""
    given = [rating for rating in export.ratings if rating.kind is RaterKind.PERSON]
    return [(rating.metric, rating.rater, rating.value) for rating in given]


def agreement_table(export, *, judge, people):
    """[both pass, only people pass, only the judge passes, both fail]."""
    latest = defaultdict(dict)
    in_order = sorted(
        export.ratings, key=lambda one: one.at.timestamp() if one.at else 0
    )
    for rating in in_order:
        key = (rating.item, rating.kind, rating.metric)
        latest[key][rating.rater] = rating.value

    cells = Counter()
    for item in export.items:
        verdict = latest[item.id, RaterKind.JUDGE, judge].get("")
        votes = list(latest[item.id, RaterKind.PERSON, people].values())
        if verdict is not None and votes:
            cells[sum(votes) > len(votes) / 2, bool(verdict)] += 1
    return [
        cells[True, True],
        cells[True, False],
        cells[False, True],
        cells[False, False],
    ]
