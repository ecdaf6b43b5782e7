"""Seeded properties of `judgecal run`.

What adds no evidence makes no verdict better, and moves no item.
"""

import random
import shutil
from pathlib import Path

import pytest
from support import SPEC, report, result, run, write_csv, write_spec

from judgecal.spec.load import Overrides, load_spec
from judgecal.store.project import Project

ORDER = [
    (False, "clearly"),
    (False, "uncertain"),
    (True, "provisional"),
    (True, "confirmed"),
]
WORDS = [
    "refund",
    "invoice",
    "parcel",
    "late",
    "card",
    "plan",
    "we",
    "your",
    "today",
    "sorry",
]
SPELLINGS = [("yes", "no"), ("0", "1"), ("✓", "✗"), ("nein", "ja"), ("PASS", "Fail ")]


class Sheet:
    """A random project whose judge is near the bars, so a small gain would show."""

    def __init__(self, rng):
        self.rng = rng
        self.answer = rng.choice(["answer", "answer", "reply", "antwort"])
        self.has_ids = rng.random() < 0.5
        self.people = rng.choice([["human"], ["human", "second"]])
        self.keys = {"holdout": "50%"} if rng.random() < 0.6 else {}
        self.keys["purpose"] = rng.choice(["release gate", "regression signal"])
        self.judges = {"mine": {"verdicts": "judge"}}
        has_questions, has_cases = rng.random() < 0.5, rng.random() < 0.3
        errors = rng.choice([0, 0.03, 0.08, 0.15])
        self.rows = []
        for n in range(rng.choice([50, 70, 140])):
            truth, other = rng.sample(["pass", "fail"], 2)
            row = {"id": f"r{n}"} if self.has_ids else {}
            row |= {"case": f"c{n // 2}"} if has_cases else {}
            row |= {"question": f"What about order {n // 2}?"} if has_questions else {}
            row[self.answer] = f"{self.text(9)} {n}."
            row |= {
                person: other if person == "second" and rng.random() < 0.04 else truth
                for person in self.people
            }
            self.rows.append(row | {"judge": other if rng.random() < errors else truth})

    def text(self, words):
        return " ".join(self.rng.choices(WORDS, k=words))

    def outcome(self):
        """How good the verdict is, and each text's side."""
        write_csv("specs/items.csv", self.rows)
        write_spec("items.csv", self.judges, humans=self.people, **self.keys)
        printed = run()
        assert printed.code < 2, printed.output
        assert report()["warnings"] == []
        items = load_spec(Project(Path(SPEC)), Overrides()).items
        sides = {
            (item.fields[self.answer].strip().lower(), item.holdout) for item in items
        }
        return ORDER.index((result()["ready"], result()["certainty"])), sides


def shuffle(sheet):
    sheet.rng.shuffle(sheet.rows)


def copy_rows(sheet):
    """Most often the rows that the judge gets right, since those could help it."""
    rng = sheet.rng
    chosen = [
        row for row in sheet.rows if row["judge"] == row["human"] or rng.random() < 0.1
    ]
    stamped = rng.random() < 0.5
    for n, row in enumerate(chosen * rng.randint(1, 4)):
        copy = row | (
            {"id": f"{row['id']}-copy-{len(sheet.rows)}"} if sheet.has_ids else {}
        )
        copy |= {"exported": f"batch {n}"} if stamped else {}
        sheet.rows.append(
            copy | {sheet.answer: row[sheet.answer].upper() + " "}
            if n % 5 == 0
            else copy
        )


def respell(sheet):
    good, bad = sheet.rng.choice(SPELLINGS)
    for row in sheet.rows:
        for name in {*sheet.people, "judge", "old"} & row.keys():
            row[name] = good if row[name] == "pass" else bad
    sheet.keys |= {"scale": [good, bad], "passing": good}


def add_column(sheet):
    name = sheet.rng.choice(["notes", "extra", "aaa", "batch"])
    words = sheet.rng.choice([0, 4])
    sheet.rows = [
        {name: f"{sheet.text(words)} {n}"} | row for n, row in enumerate(sheet.rows)
    ]


def add_judge(sheet):
    for n, row in enumerate(sheet.rows):
        row |= {
            "old": sheet.rng.choice(sheet.rows)["judge"],
            "because": f"{sheet.text(20)} {n}",
        }
    sheet.judges = {"old": {"verdicts": "old", "reasons": "because"}} | sheet.judges


def add_rows_without_a_label(sheet):
    """People mark them N/A or with an ignored word, and the judge often agrees."""
    sheet.keys["ignore"] = ["skip"]
    for n, row in enumerate(sheet.rows[:40]):
        word = sheet.rng.choice(["N/A", "not applicable", "Skip"])
        row = row | dict.fromkeys(sheet.people, word)
        row |= {"id": f"extra-{n}"} if sheet.has_ids else {}
        row |= {"judge": "n/a"} if n % 4 else {}
        sheet.rows.append(row | {sheet.answer: f"extra {sheet.text(9)} {n}."})


CHANGES = [shuffle, copy_rows, respell, add_column, add_judge]


def forget():
    shutil.rmtree("cassettes")


@pytest.mark.parametrize("remembers", [True, False])
@pytest.mark.parametrize("change", CHANGES)
def test_one_change_makes_no_verdict_better_and_moves_no_item(change, remembers):
    for seed in range(6):
        sheet = Sheet(random.Random(f"{change.__name__} {seed}"))
        verdict, sides = sheet.outcome()
        if not remembers:
            forget()
        change(sheet)
        after, sides_after = sheet.outcome()
        assert sides_after == sides, seed
        assert after <= verdict if change is copy_rows else after == verdict, seed
        forget()


@pytest.mark.parametrize("seed", range(8))
def test_nor_do_all_the_changes_together(seed):
    rng = random.Random(seed)
    sheet = Sheet(rng)
    verdict, sides = sheet.outcome()
    for change in rng.sample(CHANGES, len(CHANGES)):
        change(sheet)
        after, sides_after = sheet.outcome()
        assert (after <= verdict, sides_after) == (True, sides), change.__name__


@pytest.mark.parametrize("seed", range(10))
def test_rows_without_a_label_change_no_figure(seed):
    sheet = Sheet(random.Random(f"unlabelled {seed}"))
    verdict, sides = sheet.outcome()
    metrics = result()["metrics"]
    forget()
    add_rows_without_a_label(sheet)
    after, sides_after = sheet.outcome()
    assert (after, result()["metrics"]) == (verdict, metrics)
    assert sides_after > sides


@pytest.mark.parametrize("seed", range(16))
def test_a_judge_gains_nothing_by_calling_its_mistakes_not_applicable(seed):
    sheet = Sheet(random.Random(f"hard items {seed}"))
    verdict, _ = sheet.outcome()
    forget()
    for row in sheet.rows:
        if row["judge"] != row["human"] and len({row[p] for p in sheet.people}) == 1:
            row["judge"] = "N/A"
    assert sheet.outcome()[0] <= verdict


def test_the_random_projects_end_in_every_kind_of_verdict():
    verdicts = set()
    for seed in range(16):
        verdicts.add(Sheet(random.Random(seed)).outcome()[0])
        forget()
    assert verdicts >= {1, 2, 3}
