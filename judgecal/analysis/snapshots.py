"""A calibration in the form that the history keeps, and what differs between two of them."""

from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from msgspec import Struct

from judgecal.analysis.results import Moment
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.spec import Spec
from judgecal.core.text import fingerprint, listing
from judgecal.measures.sample import NONE, Sample

NO_LABEL = "-"
_CAUSES = {
    "model": "the model or its settings",
    "answered_by": "the model that answered",
    "prompt": "the prompt",
    "items": "the items",
    "labels": "the labels",
    "settings": "the gate, trials or probes",
    "passing": "which labels pass",
}


class Marks(Struct, frozen=True):
    """Fingerprints of what a result depends on, so that a change can be put down to its cause."""

    model: str
    answered_by: str
    prompt: str
    items: str
    labels: str
    settings: str
    replies: str
    passing: str = ""  # this and the next are empty in format 1
    columns: str = ""  # of a judge that asks no model

    @property
    def judge(self) -> tuple[str, str]:
        return self.model, self.prompt

    def is_same_judge(self, now: "Marks") -> bool:
        """Verdicts from one column are one judge's, however the labels are spelt."""
        return self.judge == now.judge or (
            bool(self.columns) and self.columns == now.columns
        )

    def changed(self, now: "Marks") -> set[str]:
        names = {
            name
            for name in (*_CAUSES, "replies")
            if getattr(self, name) != getattr(now, name)
        }
        return names if self.passing else names - {"passing"}


class Trials(NamedTuple):
    """What a judge said about one item."""

    text: str  # the item's fingerprint
    asked: str  # a fingerprint of all that the judge was shown
    labels: Annotated[
        str, msgspec.Meta(pattern=r"^(-|[0-9]{1,3})(,(-|[0-9]{1,3}))*$")
    ]  # places on the scale
    # Format 1 has none of the rest.
    human: int = (
        NONE  # a place on the scale, unless the item gives no fair figure of its own
    )
    case: int = 0
    held: bool | None = None


class Record(Struct):
    """One judge on one criterion."""

    summary: Moment
    marks: Marks
    round: int
    holdout: bool
    trials: msgspec.Raw  # by id; left undecoded, since few records are ever opened

    def read_trials(self) -> dict[str, Trials]:
        return msgspec.json.decode(self.trials, type=dict[str, Trials])


def _trials(grades: Grades, sample: Sample) -> dict[str, Trials]:
    index: dict[str | None, str] = {
        label: str(at) for at, label in enumerate(grades.criterion.scale.labels)
    }
    humans = np.where(sample.firsts, sample.human, NONE).tolist()
    rows = zip(
        grades.items,
        grades.asked[PLAIN],
        grades.verdicts[PLAIN],
        humans,
        sample.case.tolist(),
        strict=True,
    )
    trials = {}
    for item, asked, verdict, human, case in rows:
        labels = ",".join(
            [index.get(rating.label, NO_LABEL) for rating in verdict.ratings]
        )
        trials[item.id] = Trials(
            item.fingerprint,
            asked,
            labels,
            NONE if item.picked else human,
            case,
            item.holdout,
        )
    return trials


def _columns_mark(grades: Grades, model: str) -> str:
    if grades.judge.models:
        return ""
    size = str(len(grades.criterion.scale.labels))
    return fingerprint(model, size, *grades.judge.verdict_columns)


class Snapshot:
    def __init__(self, spec: Spec, grades: Grades, sample: Sample) -> None:
        self.grades, self.trials = grades, _trials(grades, sample)
        self.asks_a_model = bool(grades.judge.models)
        self.has_text = bool(spec.layout.texts)
        criterion = grades.criterion
        model = fingerprint(*grades.identity.model)
        prompt = fingerprint(
            criterion.names[-1], *criterion.scale.labels, *grades.identity.prompt
        )
        bars = [
            f"{b.metric} {b.threshold} {b.only} {b.confirmed}"
            for b in spec.gates[grades.criterion.name]
        ]
        labels = zip(self.trials, sample.human.tolist(), strict=True)
        self.marks = Marks(
            model=model,
            answered_by=listing(sorted(grades.usage.models)),
            prompt=prompt,
            items=fingerprint(
                *sorted(
                    f"{item.id} {item.first_fingerprint} {item.holdout}"
                    for item in grades.items
                )
            ),
            labels=fingerprint(*sorted(f"{name} {label}" for name, label in labels)),
            settings=fingerprint(
                *bars,
                *grades.verdicts,
                str(grades.usage.calls_per_verdict),
                str(spec.unsure),
            ),
            replies=fingerprint(
                str(grades.round),
                *sorted(
                    f"{name} {t.asked} {t.labels}" for name, t in self.trials.items()
                ),
            ),
            passing=fingerprint(*sorted(grades.criterion.passing)),
            columns=_columns_mark(grades, model),
        )

    def as_record(self, summary: Moment, *, holdout: bool) -> Record:
        trials = msgspec.Raw(msgspec.json.encode(self.trials))
        return Record(summary, self.marks, self.grades.round, holdout, trials)

    def changes_since(self, record: Record) -> list[str]:
        changed = record.marks.changed(self.marks)
        before = record.read_trials()
        shared = [
            (before[name], now) for name, now in self.trials.items() if name in before
        ]
        if before.keys() != self.trials.keys():  # labels came or went with their items
            changed.discard("labels")
        if "model" in changed:
            changed.discard("answered_by")
        elif any(
            old.text == new.text and old.asked != new.asked for old, new in shared
        ):
            changed.add(
                "prompt"
            )  # a field that only the prompt shows, such as a case's notes
        causes = [cause for name, cause in _CAUSES.items() if name in changed]
        if "answered_by" in changed:
            causes[0] += f" ({record.marks.answered_by} to {self.marks.answered_by})"
        if self.grades.round > record.round:
            return [*causes, "the replies (asked afresh)"]
        redone = any(
            old.asked == new.asked and old.labels != new.labels for old, new in shared
        )
        return (
            [*causes, "the verdicts"]
            if redone and not self.grades.usage.calls
            else causes
        )
