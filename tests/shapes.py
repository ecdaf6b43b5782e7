"""One invented set of ratings, written out in each of the shapes that files have."""

import json
import random
from pathlib import Path

from sklearn.metrics import cohen_kappa_score
from support import judgecal, result, value, write, write_csv

PEOPLE = ("rater_1", "rater_2", "rater_3")


def ratings(seed=0, n=24):
    """Items with three people's labels and a judge's verdict."""
    draw = random.Random(seed)
    items = []
    for number in range(n):
        truth = ["pass", "fail"][number % 2]
        other = ["fail", "pass"][number % 2]
        said = [truth if draw.random() < 0.8 else other for _ in range(4)]
        items.append(
            {
                "id": f"t{number:02}",
                "answer": f"This is our reply to ticket number {number}.",
                "labels": dict(zip(PEOPLE, said, strict=False)),
                "judge": said[3],
            }
        )
    return items


def kappa_of(items):
    labels = [list(item["labels"].values()) for item in items]
    majority = [max(said, key=said.count) for said in labels]
    return cohen_kappa_score(majority, [item["judge"] for item in items])


def write_json(path, document):
    return write(path, json.dumps(document))


def long_rows(items, **names):
    rows = []
    for item in items:
        for person, label in item["labels"].items():
            row = {**item, "annotator": person, "label": label}
            del row["labels"]
            rows.append({names.get(key, key): cell for key, cell in row.items()})
    return rows


def wide_rows(items):
    return [
        {"id": item["id"], "answer": item["answer"], "judge": item["judge"]}
        | item["labels"]
        for item in items
    ]


def a_row_for_each_rater(items):
    return [write_csv("a.csv", long_rows(items))]


def ids_that_number_the_ratings(items):
    rows = [row | {"id": number} for number, row in enumerate(long_rows(items))]
    return [write_csv("a.csv", rows)]


def no_id_and_other_names(items):
    rows = long_rows(items, answer="Bot reply", annotator="Reviewer", label="Verdict")
    return [write_csv("a.csv", [{k: row[k] for k in row if k != "id"} for row in rows])]


def the_judge_among_the_raters(items):
    rows = []
    for number, item in enumerate(items):
        key = {"suite": "ab"[number % 2], "task": number // 2}
        for source, said in (item["labels"] | {"llm_judge": item["judge"]}).items():
            rows.append(key | {"source": source, "metric": "correct", "value": said})
            rows.append(key | {"source": source, "metric": "tone", "value": number % 5})
    return [write_csv("a.csv", rows)]


def nested(items):
    records = []
    for item in items:
        labels = {name: {"correct": said} for name, said in item["labels"].items()}
        scores = {"grader": {"correct": {"value": item["judge"]}}}
        output = {"text": item["answer"]}
        records.append(
            {"id": item["id"], "output": output, "labels": labels, "scores": scores}
        )
    return [write_json("a.json", {"run": {"name": "x", "records": records}})]


def a_list_of_ratings_in_each_item(items):
    records = []
    for item in items:
        said = [{"rater": name, "label": x} for name, x in item["labels"].items()]
        records.append({**item, "labels": said})
    return [write("a.jsonl", "\n".join(map(json.dumps, records)))]


def a_list_of_labels_in_each_item(items):
    records = []
    for item in wide_rows(items):
        records.append({"human": [item.pop(person) for person in PEOPLE]} | item)
    return [write_json("a.json", records)]


def a_list_for_each_column(items):
    rows = wide_rows(items)
    columns = {name: [row[name] for row in rows] for name in rows[0]}
    return [write_json("a.json", columns | {"model": "x", "scale": ["pass", "fail"]})]


def rater_then_id(items):
    people = {name: {i["id"]: i["labels"][name] for i in items} for name in PEOPLE}
    judges = {"judge": {item["id"]: item["judge"] for item in reversed(items)}}
    return [write_json("a.json", people), write_json("b.json", judges)]


def records_by_id(items):
    return [write_json("a.json", {row.pop("id"): row for row in wide_rows(items)})]


def long_labels_beside_wide_verdicts(items):
    labels = [
        {"sample_id": row["id"], "annotator": row["annotator"], "label": row["label"]}
        for row in long_rows(items)
    ]
    verdicts = [{key: item[key] for key in ("id", "answer", "judge")} for item in items]
    return [write_csv("a.csv", labels), write_json("b.json", verdicts)]


def a_file_for_each_week(items):
    rows = wide_rows(items)
    return [write_csv("a.csv", rows[:10]), write_csv("b.csv", rows[10:])]


SHAPES = (
    a_row_for_each_rater,
    ids_that_number_the_ratings,
    no_id_and_other_names,
    the_judge_among_the_raters,
    nested,
    a_list_of_ratings_in_each_item,
    a_list_of_labels_in_each_item,
    a_list_for_each_column,
    rater_then_id,
    records_by_id,
    long_labels_beside_wide_verdicts,
    a_file_for_each_week,
)


def draft(files, *options, stdin=None):
    sources = [word for file in files for word in ("--from", file)]
    return judgecal("init", *sources, *options, stdin=stdin)


def figures(spec="specs/a.yaml", criterion=None):
    """The number of items with a label and a verdict, and kappa on those."""
    outcome = judgecal("run", spec)
    assert outcome.code in (0, 1), outcome.output
    answered = result(name=Path(spec).stem, criterion=criterion)["answered_only"]
    return answered["n"], round(value("kappa", answered), 4)
