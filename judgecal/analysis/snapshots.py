"""A calibration in the form that the history keeps, and what differs between two.

Histories in format 1, which earlier releases wrote, lack some of the fields.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct

from judgecal.analysis.results import Moment
from judgecal.core.cuts import Cut
from judgecal.core.grades import PLAIN, Grades
from judgecal.core.ratings import Verdict
from judgecal.core.recutting import verdicts_at
from judgecal.core.spec import Spec
from judgecal.core.text import fingerprint, listing
from judgecal.measures.sample import NONE, Sample

# The labels of an item's trials, as indexes on the scale: "0,1,-".
StoredLabels = Annotated[str, Meta(pattern=r"^(-|[0-9]{1,3})(,(-|[0-9]{1,3}))*$")]
_LOST_TRIAL = "-"

# How reports name a change in each field of `Marks`, in the order that they list them.
_CAUSES = {
    "model": "the model or its settings",
    "answered_by": "the model that answered",
    "prompt": "the prompt",
    "items": "the items",
    "labels": "the labels",
    "settings": "the gate, trials or probes",
    "passing": "which labels pass",
    "pass_if": "the cut",
}
# A mark of the prompt also covers the criterion's scale and any verdict columns.
_NOT_A_PROMPT = "the scale or the verdict columns"
_NA_SET_APART = "how N/A counts"


def label_indexes(stored: StoredLabels) -> list[int | None]:
    """Each trial's index on the scale, or None where it gave no label."""
    indexes: list[int | None] = []
    for text in stored.split(","):
        indexes.append(None if text == _LOST_TRIAL else int(text))
    return indexes


class Marks(Struct, frozen=True):
    """Fingerprints of what a result depends on, to trace a change to its cause."""

    model: str
    answered_by: str
    prompt: str
    items: str
    labels: str
    settings: str
    replies: str
    # Format 1 has none of the rest.
    passing: str = ""
    columns: str = ""  # of a judge that asks no model
    pass_if: str = ""  # of a judge that gives scores

    @property
    def judge(self) -> tuple[str, str]:
        return self.model, self.prompt

    @property
    def look(self) -> tuple[str, ...]:
        """What is tried on a holdout. Another cut is another try, but no new judge."""
        return *self.judge, self.pass_if

    def is_same_judge(self, now: "Marks") -> bool:
        """Whether both are of one judge.

        Verdicts from one column are one judge's, however the labels are spelt.
        """
        if self.columns and self.columns == now.columns:
            return True
        return self.judge == now.judge

    def changed(self, now: "Marks") -> set[str]:
        """The names of the fields that differ from today's."""
        names = set()
        for name in (*_CAUSES, "replies"):
            if getattr(self, name) != getattr(now, name):
                names.add(name)
        if not self.passing:
            names.discard("passing")
        return names


class Trials(NamedTuple):
    """What a judge said about one item."""

    text: str  # the item's fingerprint
    asked: str  # a fingerprint of all that the judge was shown
    labels: StoredLabels
    # Format 1 has none of the rest.
    human: int = NONE  # an index on the scale; NONE for a copy or a picked item
    case: int = 0
    held: bool | None = None

    @property
    def is_format_1(self) -> bool:
        return self.held is None


class Record(Struct, omit_defaults=True):
    """One judge on one criterion, as the history has it."""

    summary: Moment
    marks: Marks
    round: int
    holdout: bool
    trials: msgspec.Raw  # by id; left undecoded, since few records are ever opened
    cuts: list[Cut] = []  # that labelled the scores in `trials`

    def read_trials(self) -> dict[str, Trials]:
        return msgspec.json.decode(self.trials, type=dict[str, Trials])


def _trials_by_id(
    grades: Grades, sample: Sample, verdicts: Sequence[Verdict]
) -> dict[str, Trials]:
    stored: dict[str | None, str] = {}
    for index, label in enumerate(grades.criterion.scale.labels):
        stored[label] = str(index)
    humans = np.where(sample.firsts, sample.human, NONE).tolist()
    cases = sample.case.tolist()
    asked = grades.asked[PLAIN]

    trials = {}
    for row, item in enumerate(grades.items):
        labels = []
        for order in verdicts[row].orders:
            for rating in order:
                labels.append(stored.get(rating.label, _LOST_TRIAL))
        trials[item.id] = Trials(
            text=item.fingerprint,
            asked=asked[row],
            labels=",".join(labels),
            human=NONE if item.picked else humans[row],
            case=cases[row],
            held=item.holdout,
        )
    return trials


def _prompt_mark(grades: Grades, labels: Sequence[str]) -> str:
    first_name = grades.criterion.names[-1]  # so that renaming it makes no new judge
    return fingerprint(first_name, *labels, *grades.identity.prompt)


def _pass_if_mark(grades: Grades) -> str:
    rules = [voter.judge.pass_if for voter in grades.voters]
    if not any(rules):
        return ""
    return fingerprint(*map(str, rules))


def _items_mark(grades: Grades) -> str:
    lines = []
    for item in grades.items:
        lines.append(f"{item.id} {item.first_fingerprint} {item.holdout}")
    return fingerprint(*sorted(lines))


def _labels_mark(trials: dict[str, Trials], sample: Sample) -> str:
    labels = zip(trials, sample.human.tolist(), strict=True)
    lines = [f"{item_id} {label}" for item_id, label in labels]
    return fingerprint(*sorted(lines))


def _settings_mark(spec: Spec, grades: Grades) -> str:
    settings = []
    for bar in spec.gates[grades.criterion.name]:
        settings.append(f"{bar.metric} {bar.threshold} {bar.only} {bar.must_confirm}")
    settings += grades.verdicts.keys()
    settings += [str(grades.usage.calls_per_verdict), str(spec.unsure)]
    return fingerprint(*settings)


def _replies_mark(grades: Grades, trials: dict[str, Trials]) -> str:
    lines = []
    for item_id, said in trials.items():
        lines.append(f"{item_id} {said.asked} {said.labels}")
    return fingerprint(str(grades.round), *sorted(lines))


def _columns_mark(grades: Grades, model_mark: str) -> str:
    if grades.judge.models:
        return ""
    scale_size = len(grades.criterion.scale.labels)
    return fingerprint(model_mark, str(scale_size), *grades.judge.verdict_columns)


class Snapshot:
    """Today's grades of one judge on one criterion, to compare with the history.

    Scores are labelled by the cuts that new answers get, or else by `other_cuts`.
    """

    def __init__(
        self, spec: Spec, grades: Grades, sample: Sample, other_cuts: Sequence[Cut] = ()
    ) -> None:
        self.grades = grades
        self._spec = spec
        self._sample = sample
        verdicts = grades.verdicts[PLAIN]
        if other_cuts or grades.is_cross_fitted:
            verdicts = verdicts_at(
                other_cuts or grades.cuts, grades, unsure=spec.unsure
            )
        self.trials = _trials_by_id(grades, sample, verdicts)
        self.asks_a_model = bool(grades.judge.models)
        self.has_text = bool(spec.layout.texts)
        model_mark = fingerprint(*grades.identity.model)
        self.marks = Marks(
            model=model_mark,
            answered_by=listing(sorted(grades.usage.models)),
            prompt=_prompt_mark(grades, grades.criterion.scale.labels),
            items=_items_mark(grades),
            labels=_labels_mark(self.trials, sample),
            settings=_settings_mark(spec, grades),
            replies=_replies_mark(grades, self.trials),
            passing=fingerprint(*sorted(grades.criterion.passing)),
            columns=_columns_mark(grades, model_mark),
            pass_if=_pass_if_mark(grades),
        )

    def at(self, cuts: Sequence[Cut]) -> "Snapshot":
        """The same scores, labelled by other cuts."""
        return Snapshot(self._spec, self.grades, self._sample, cuts)

    def as_record(self, summary: Moment, *, holdout: bool) -> Record:
        return Record(
            summary=summary,
            marks=self.marks,
            round=self.grades.round,
            holdout=holdout,
            trials=msgspec.Raw(msgspec.json.encode(self.trials)),
            cuts=self.grades.cuts,
        )

    def changes_since(self, record: Record) -> list[str]:
        """What has changed since a record was made, in the words of a report."""
        old_trials = record.read_trials()
        changed = record.marks.changed(self.marks)
        if old_trials.keys() != self.trials.keys():
            changed.discard("labels")  # they came or went with their items
        if record.cuts != self.grades.cuts:
            changed.add("pass_if")
        if "model" in changed:
            changed.discard("answered_by")
        elif self._asks_differently(old_trials):
            changed.add("prompt")

        causes = {name: cause for name, cause in _CAUSES.items() if name in changed}
        if "answered_by" in causes:
            models = f"{record.marks.answered_by} to {self.marks.answered_by}"
            causes["answered_by"] += f" ({models})"
        if record.marks.prompt != self.marks.prompt:
            causes["prompt"] = self._why_prompt_mark_differs(record)
        changes = list(causes.values())
        if self.grades.round > record.round:
            changes.append("the replies (asked afresh)")
        elif not self.grades.usage.calls and self._answers_differently(old_trials):
            changes.append("the verdicts")
        return changes

    def _why_prompt_mark_differs(self, record: Record) -> str:
        # Format 1 took an N/A that the scale lists for one of its labels.
        with_na = _prompt_mark(self.grades, self.grades.criterion.scale.listed)
        if record.marks.prompt == with_na:
            return _NA_SET_APART
        if self.asks_a_model:
            return _CAUSES["prompt"]
        return _NOT_A_PROMPT

    def _asks_differently(self, old_trials: dict[str, Trials]) -> bool:
        """Whether the judge is shown something else for an item with the same text.

        That happens when a field changes that only the prompt has, such as notes.
        """
        for item_id, new in self.trials.items():
            old = old_trials.get(item_id)
            if old and old.text == new.text and old.asked != new.asked:
                return True
        return False

    def _answers_differently(self, old_trials: dict[str, Trials]) -> bool:
        """Whether the judge gave other labels when it was shown the same."""
        for item_id, new in self.trials.items():
            old = old_trials.get(item_id)
            if old and old.asked == new.asked and old.labels != new.labels:
                return True
        return False
