"""The state of a review: the items as the review file leaves them, and each person's queues."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judgecal.core.buckets import REVIEW_BUCKETS, Bucket
from judgecal.core.console import Console
from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.items import Item
from judgecal.core.labels import Criterion, fold, off_scale
from judgecal.core.paths import shown
from judgecal.core.text import encodable, excerpt, printable, suggest
from judgecal.dataset.reviews.ledger import Ledger, StandingAction
from judgecal.dataset.reviews.unusable import check_ledger
from judgecal.files.outputs import let_git_merge
from judgecal.spec.load import Overrides, load
from judgecal.store.history_log import add_line, read_lines
from judgecal.store.project import Project
from judgecal.store.review_log import (
    DISAGREEMENTS,
    RANDOM,
    READ_AGAIN,
    Action,
    time_text,
)
from judgecal.web import views
from judgecal.web.journal import Journal
from judgecal.web.offer import read_offer
from judgecal.web.queues import KINDS, Queue, Setting, Step
from judgecal.web.recorded import Recorded

LONGEST_NAME = 60
LONGEST_NOTE = 2000


class PageRequest(Struct, frozen=True, forbid_unknown_fields=True):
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
        raise Mistake(
            f"Each label is saved with a name. Give one of 1 to {LONGEST_NAME}"
            " characters."
        )
    return name


class Session:
    """Not for two threads at once."""

    def __init__(
        self,
        project: Project,
        console: Console,
        file: Path | None = None,
        sheet: str | None = None,
    ) -> None:
        self._started = datetime.now(UTC)
        self.spec, self._own = load(
            project, Overrides(labelling=True, watch_verdicts=file is not None)
        )
        self.spec_name = project.typed
        self.journal, self.saved = Journal(project), Counter[str]()
        self._project = project
        self._memory_is_stored = not self.spec.memory_is_new
        self._recorded = Recorded(project, self.spec)
        self._offer = read_offer(self.spec, project, file, sheet) if file else []
        self._as_run = {item.id: item for item in self.spec.items}
        self._queues: dict[tuple[str, str], Queue] = {}
        self._read()
        self.offered = len(self._offer)
        self.new = len(self._from_offer - self._as_run.keys())
        self.renewed = self._renew()

    def _read(self) -> None:
        with self.journal.read() as (actions, problems):
            ledger = Ledger(self._own, self.spec.criteria, self.spec.layout)
            ledger.enter(actions, problems)
            check_ledger(
                ledger,
                problems,
                settled=[criterion.name for criterion in self.spec.criteria],
            )
        self._as_saved = dict(ledger.outsiders)
        self._from_offer = {
            ledger.adopt(outsider, place).id for place, outsider in self._offer
        }
        self._ledger = ledger
        self._items = {name: self._current(name) for name in ledger.items}
        for queue in self._queues.values():
            queue.update(queue.members, self._items)

    def _is_out_of_date(self, name: str) -> bool:
        saved, offered = (
            self._as_saved[name].details.fields,
            self._ledger.items[name].fields,
        )
        differs = any(
            saved.get(field) != offered[field]
            for field in self.spec.layout.used.intersection(offered)
        )
        return differs or bool(self._as_run[name].outdated)

    def _renew(self) -> int:
        """If the offered file is a new export, all its labelled rows are saved again, changed or not."""
        names = sorted(self._from_offer & self._as_saved.keys() & self._as_run.keys())
        if not any(map(self._is_out_of_date, names)):
            return 0
        with self.journal.alone():
            self._refresh()
            for name in names:
                self._write(PageRequest(who="judgecal"), READ_AGAIN, self._items[name])
        return len(names)

    def _refresh(self) -> None:
        if self.journal.changed():
            self._read()

    def _current(self, name: str) -> Item:
        """With its labels from review, and the verdicts that `run` would use."""
        item = self._ledger.applied(self._ledger.items[name])
        if (
            name in self._ledger.outsiders
            and name not in self._from_offer
            and name in self._as_run
        ):
            return replace(
                item,
                fields=self._as_run[name].fields,
                outdated=self._as_run[name].outdated,
            )
        return item

    def _done_by(self, who: str, queue: str) -> list[StandingAction]:
        who = fold(who)
        return [
            entry
            for key, entry in self._ledger.standing.items()
            if key.who == who
            and entry.action.queue == queue
            and entry.item
            and entry.criterion
            and not entry.stale
        ]

    def _queue(self, ask: PageRequest, *, anew: bool = False) -> Queue:
        if ask.queue not in KINDS:
            raise Mistake(
                f"There is no queue called '{excerpt(ask.queue)}'."
                f" {suggest(ask.queue, KINDS)}"
            )
        key = ask.queue, fold(who := person(ask.who))
        if anew or key not in self._queues:
            spec = replace(self.spec, items=tuple(self._items.values()))
            seen = frozenset(
                entry.item.id
                for entry in self._done_by(who, DISAGREEMENTS)
                if entry.item
            )
            self._queues[key] = KINDS[ask.queue](
                Setting(spec, who, self._recorded, self.spec_name, seen)
            )
        return self._queues[key]

    def _subject(self, ask: PageRequest) -> tuple[Item, Criterion]:
        item = self._ledger.find(ask.item, ask.fingerprint)
        criterion = next(
            (c for c in self.spec.criteria if c.name == ask.criterion), None
        )
        if item is None or criterion is None or item.fingerprint != ask.fingerprint:
            raise Mistake(
                f"The item '{excerpt(ask.item)}' is no longer here as shown. Reload"
                " this page."
            )
        return self._items[item.id], criterion

    def _view(self, ask: PageRequest, step: Step | None = None) -> views.View:
        queue, done = self._queue(ask), self._done_by(person(ask.who), ask.queue)
        view: views.View = {
            "queue": ask.queue,
            "done": len(done),
            "left": len(queue.waiting),
            "notice": queue.notice,
            "last": None,
        }
        if done and (item := done[-1].item) and (criterion := done[-1].criterion):
            action = done[-1].action
            view["last"] = {
                "subject": views.subject(item, criterion.name),
                "said": action.bucket or action.label,
            }
        if (
            step := step if step in queue.waiting else next(iter(queue.waiting), None)
        ) is None:
            return view | {"empty": queue.when_empty}
        item = self._items[step.item]
        view |= {
            "subject": views.subject(item, step.criterion.name),
            "texts": views.texts(self.spec, item, step.criterion),
        }
        if step in queue.verdicts:
            view["dispute"] = views.dispute(item, step.criterion, queue.verdicts[step])
        return view

    def _store_memory(self) -> None:
        """The history must say which columns made the fingerprints that are about to be saved."""
        if self._memory_is_stored:
            return
        lines = read_lines(self._project)
        if not lines or lines[-1].at < self._started or self._offer:
            candidate = lines[-1].candidate if lines else self.spec.candidate.name
            let_git_merge(self._project.history, "*.history.jsonl")
            add_line(self._project, self.spec.memory, candidate, at=self._started)
        self._memory_is_stored = True

    def _write(
        self, ask: PageRequest, kind: str, item: Item, label_was: str = "", **cells: str
    ) -> None:
        self._store_memory()
        # Later than every row so far, even if this computer's clock is behind a colleague's.
        when = max(datetime.now(UTC), self._ledger.latest + timedelta(microseconds=1))
        action = Action(
            when=time_text(when),
            who=person(ask.who),
            action=kind,
            criterion=ask.criterion,
            queue=ask.queue,
            **self._ledger.naming(item, label_was=label_was),
            **cells,
        )
        self.journal.append(action)
        self.saved[kind] += 1
        self._ledger.enter([(Place(shown(self.journal.path)), action)], Problems())
        self._items[item.id] = self._current(item.id)
        for queue in self._queues.values():
            queue.update([item.id], self._items)

    def open(self, ask: PageRequest) -> views.View:
        """The front of a queue. With none named: unlabelled items if there are any, else disagreements."""
        self._refresh()
        for name in [ask.queue] if ask.queue else [RANDOM, DISAGREEMENTS]:
            if self._queue(chosen := replace(ask, queue=name), anew=True).waiting:
                return self._view(chosen)
        return self._view(replace(ask, queue=ask.queue or RANDOM))

    def save(self, ask: PageRequest) -> views.View:
        self._queue(
            ask
        )  # making one may take a moment, which no other process should wait for
        with self.journal.alone():
            self._refresh()
            queue, (item, criterion) = self._queue(ask), self._subject(ask)
            if item.id not in queue.members:
                raise Mistake(
                    f"The item '{excerpt(item.id)}' is not in this queue. Reload this"
                    " page."
                )
            if queue.action == "sort":
                cells = _sorting(ask, item, criterion)
            else:
                cells = {"label": _label(ask, criterion)}
            self._write(ask, queue.action, item, **cells)
        return self._view(ask)

    def undo(self, ask: PageRequest) -> views.View:
        """The page names what to undo, so that asking twice never takes back two things."""
        queue = self._queue(ask)
        with self.journal.alone():
            self._refresh()
            item, criterion = self._subject(ask)
            if any(
                entry.item and entry.item.id == item.id and entry.criterion is criterion
                for entry in self._done_by(person(ask.who), ask.queue)
            ):
                self._write(ask, f"undo {queue.action}", item)
        queue.move(item.id, to_end=False)
        return self._view(ask, Step(item.id, criterion))

    def skip(self, ask: PageRequest) -> views.View:
        self._refresh()
        self._queue(ask).move(self._subject(ask)[0].id, to_end=True)
        return self._view(ask)


def _label(ask: PageRequest, criterion: Criterion) -> str:
    if (label := criterion.scale.read(ask.label)) is None:
        raise Mistake(off_scale(ask.label, criterion.name, criterion.scale))
    return label


def _sorting(ask: PageRequest, item: Item, criterion: Criterion) -> dict[str, str]:
    if ask.bucket not in REVIEW_BUCKETS:
        raise Mistake(
            f"'{excerpt(ask.bucket)}' is not a bucket."
            f" {suggest(ask.bucket, REVIEW_BUCKETS)}"
        )
    if len(note := _one_line(ask.note)) > LONGEST_NOTE:
        raise Mistake(
            f"The note is longer than {LONGEST_NOTE:,} characters. Shorten it."
        )
    label = _label(ask, criterion) if ask.bucket == Bucket.LABEL_WAS_WRONG else ""
    blind = item.blind(criterion)
    if label == blind:
        raise Mistake(
            f"The label is '{label}' already. Choose the label that it should have had."
        )
    label_was = blind if label else None
    return {
        "bucket": ask.bucket,
        "note": note,
        "label": label,
        "label_was": label_was or "",
    }
