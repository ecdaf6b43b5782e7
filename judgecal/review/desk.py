"""The state of a review: the items as the review file leaves them, and each person's queues."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judgecal.errors import Mistake, Place, Problems
from judgecal.judging.calls import Console
from judgecal.judging.cassette import now
from judgecal.judging.prompts import needed_fields
from judgecal.model import Criterion, Item, Spec, fold, model_judges
from judgecal.project import Project, shown
from judgecal.review import views
from judgecal.review.journal import Journal
from judgecal.review.queues import KINDS, Queue, Setting, Step
from judgecal.review.recorded import Recorded
from judgecal.spec.answers import load_answers
from judgecal.spec.criteria import off_scale
from judgecal.spec.load import Overrides, load_spec
from judgecal.spec.reviews import BUCKETS, DISAGREEMENTS, RANDOM, WRONG_LABEL, Action, Entry, Ledger
from judgecal.text import encodable, excerpt, printable, suggest

LONGEST_NAME = 60
LONGEST_NOTE = 2000


class Ask(Struct, frozen=True, forbid_unknown_fields=True):
    """One request from the page."""

    who: str
    queue: str = ""
    item: str = ""
    fingerprint: str = ""
    criterion: str = ""
    label: str = ""
    bucket: str = ""
    note: str = ""


def _one_line(text: str) -> str:
    return printable(" ".join(encodable(text).split()))


def person(name: str) -> str:
    if not 0 < len(name := _one_line(name)) <= LONGEST_NAME:
        raise Mistake(f"Each label is saved with a name. Give one of 1 to {LONGEST_NAME} characters.")
    return name


def _new_answers(spec: Spec, file: Path, sheet: str | None) -> list[Item]:
    """The rows of another file. They must bring what `run` will need to grade them."""
    judges = [spec.candidate, *(voter for judge in spec.judges for voter in model_judges(judge))]
    items = load_answers(spec, file, sheet, needed_fields(spec, judges))[1]
    verdicts = [name for name in needed_fields(spec, [spec.candidate]) if name in spec.layout.verdicts]
    if verdicts and not any(item.fields.get(name, "").strip() for item in items for name in verdicts):
        raise Mistake(
            f"{shown(file)}: '{spec.layout.written[verdicts[0]]}' is empty, so these labels would have no"
            " verdict to check. Fill in the judge's verdicts first, or make a judge that asks a model the"
            " candidate."
        )
    return items


class Desk:
    """Not for two threads at once."""

    def __init__(
        self, project: Project, console: Console, file: Path | None = None, sheet: str | None = None
    ) -> None:
        self.spec = spec = load_spec(project, Overrides(labelling=True))
        self.spec_name = project.typed
        self.journal, self.saved = Journal(project), Counter[str]()
        self._recorded = Recorded(project, spec, console)
        self._offered = _new_answers(spec, file, sheet) if file else []
        self._queues: dict[tuple[str, str], Queue] = {}
        self._own = [item for item in spec.items if item.place.file != shown(project.reviews)]
        self._read(loaded=True)
        known = {item.fingerprint for item in spec.items}
        self.offered = len(self._offered)
        self.new = len({item.fingerprint for item in self._offered} - known)

    def _read(self, *, loaded: bool = False) -> None:
        with self.journal.read() as (actions, problems):
            ledger = Ledger(self._own, self.spec.criteria, self.spec.layout)
            ledger.enter(actions, problems)
            ledger.check(problems)
        if loaded:  # these items came with the actions applied, which an undo must be able to take off
            self._own = [_without(item, ledger.entries(item)) for item in self._own]
            ledger.items.update((item.id, item) for item in self._own)
        for item in self._offered:
            ledger.adopt(item.fields, item.case, item.fingerprint, item.place)
        self._ledger = ledger
        self._items = {name: self._current(name) for name in ledger.items}
        for queue in self._queues.values():
            queue.update(queue.members, self._items)

    def _refresh(self) -> None:
        if self.journal.changed():
            self._read()

    def _current(self, name: str) -> Item:
        """A label of an answer that was edited since is left off, so the item is offered again."""
        item = self._ledger.items[name]
        return self._ledger.applied(item, (entry for entry in self._ledger.entries(item) if not entry.stale))

    def _done_by(self, who: str, queue: str) -> list[Entry]:
        who = fold(who)
        return [
            entry
            for key, entry in self._ledger.standing.items()
            if key.who == who and entry.action.queue == queue and entry.item and not entry.stale
        ]

    def _queue(self, ask: Ask, *, anew: bool = False) -> Queue:
        if ask.queue not in KINDS:
            raise Mistake(f"There is no queue called '{excerpt(ask.queue)}'. {suggest(ask.queue, KINDS)}")
        key = ask.queue, fold(who := person(ask.who))
        if anew or key not in self._queues:
            spec = replace(self.spec, items=tuple(self._items.values()))
            seen = frozenset(entry.item.id for entry in self._done_by(who, DISAGREEMENTS) if entry.item)
            self._queues[key] = KINDS[ask.queue](Setting(spec, who, self._recorded, self.spec_name, seen))
        return self._queues[key]

    def _subject(self, ask: Ask) -> tuple[Item, Criterion]:
        item = self._ledger.find(ask.item, ask.fingerprint)
        criterion = next((c for c in self.spec.criteria if c.name == ask.criterion), None)
        if item is None or criterion is None or item.fingerprint != ask.fingerprint:
            raise Mistake(f"The item '{excerpt(ask.item)}' is no longer here as shown. Reload this page.")
        return self._items[item.id], criterion

    def _view(self, ask: Ask, step: Step | None = None) -> views.View:
        queue, done = self._queue(ask), self._done_by(person(ask.who), ask.queue)
        view: views.View = {
            "queue": ask.queue,
            "done": len(done),
            "left": len(queue.waiting),
            "notice": queue.notice,
            "last": None,
        }
        if done and (item := done[-1].item):
            action = done[-1].action
            view["last"] = {
                "subject": views.subject(item, action.criterion),
                "said": action.bucket or action.label,
            }
        if (step := step if step in queue.waiting else next(iter(queue.waiting), None)) is None:
            return view | {"empty": queue.when_empty}
        item = self._items[step.item]
        view |= {
            "subject": views.subject(item, step.criterion.name),
            "texts": views.texts(self.spec, item, step.criterion),
        }
        if step in queue.verdicts:
            view["dispute"] = views.dispute(item, step.criterion, queue.verdicts[step])
        return view

    def _write(self, ask: Ask, kind: str, item: Item, **cells: str) -> None:
        action = Action(
            now(),
            person(ask.who),
            kind,
            criterion=ask.criterion,
            queue=ask.queue,
            **self._ledger.naming(item),
            **cells,
        )
        self.journal.append(action)
        self.saved[kind] += 1
        self._ledger.enter([(Place(shown(self.journal.path)), action)], Problems())
        self._items[item.id] = self._current(item.id)
        for queue in self._queues.values():
            queue.update([item.id], self._items)

    def open(self, ask: Ask) -> views.View:
        """The front of a queue. With none named: unlabelled items if there are any, else disagreements."""
        self._refresh()
        for name in [ask.queue] if ask.queue else [RANDOM, DISAGREEMENTS]:
            if self._queue(chosen := replace(ask, queue=name), anew=True).waiting:
                return self._view(chosen)
        return self._view(replace(ask, queue=ask.queue or RANDOM))

    def save(self, ask: Ask) -> views.View:
        self._queue(ask)  # making one may take a moment, which no other process should wait for
        with self.journal.alone():
            self._refresh()
            queue, (item, criterion) = self._queue(ask), self._subject(ask)
            if item.id not in queue.members:
                raise Mistake(f"The item '{excerpt(item.id)}' is not in this queue. Reload this page.")
            if queue.action == "sort":
                cells = _sorting(ask, item, criterion)
            else:
                cells = {"label": _label(ask, criterion)}
            self._write(ask, queue.action, item, **cells)
        return self._view(ask)

    def undo(self, ask: Ask) -> views.View:
        """The page names what to undo, so that asking twice never takes back two things."""
        queue = self._queue(ask)
        with self.journal.alone():
            self._refresh()
            item, criterion = self._subject(ask)
            if any(
                entry.item and (entry.item.id, entry.action.criterion) == (item.id, criterion.name)
                for entry in self._done_by(person(ask.who), ask.queue)
            ):
                self._write(ask, f"undo {queue.action}", item)
        queue.move(item.id, to_end=False)
        return self._view(ask, Step(item.id, criterion))

    def skip(self, ask: Ask) -> views.View:
        self._refresh()
        self._queue(ask).move(self._subject(ask)[0].id, to_end=True)
        return self._view(ask)


def _without(item: Item, entries: Sequence[Entry]) -> Item:
    if not entries:
        return item
    added = {(action.criterion, fold(action.who)) for _, action, _ in entries if action.action == "label"}
    labels = {
        criterion: {who: label for who, label in given.items() if (criterion, fold(who)) not in added}
        for criterion, given in item.labels.items()
    }
    return replace(item, labels=labels, picked=False, reviews=None)


def _label(ask: Ask, criterion: Criterion) -> str:
    if (label := criterion.scale.read(ask.label)) is None:
        raise Mistake(off_scale(ask.label, criterion.name, criterion.scale))
    return label


def _sorting(ask: Ask, item: Item, criterion: Criterion) -> dict[str, str]:
    if ask.bucket not in BUCKETS:
        raise Mistake(f"'{excerpt(ask.bucket)}' is not a bucket. {suggest(ask.bucket, BUCKETS)}")
    if len(note := _one_line(ask.note)) > LONGEST_NOTE:
        raise Mistake(f"The note is longer than {LONGEST_NOTE:,} characters. Shorten it.")
    label = _label(ask, criterion) if ask.bucket == WRONG_LABEL else ""
    if label == replace(item, reviews=None).human(criterion):
        raise Mistake(f"The label is '{label}' already. Choose the label that it should have had.")
    return {"bucket": ask.bucket, "note": note, "label": label}
