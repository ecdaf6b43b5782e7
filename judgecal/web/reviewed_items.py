"""The items of a review, as the review file leaves them."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from judgecal.core.errors import Place, Problems
from judgecal.core.items import Item
from judgecal.core.labels import Criterion, fold
from judgecal.core.paths import display_path
from judgecal.dataset.reviews.ledger import Ledger
from judgecal.dataset.reviews.unusable import check_ledger
from judgecal.files.outputs import let_git_merge
from judgecal.spec.load import Overrides, load
from judgecal.store.history_log import add_line, read_lines
from judgecal.store.project import Project
from judgecal.store.review_actions import Action, ActionKind, time_text
from judgecal.web.journal import Journal
from judgecal.web.offer import read_offer
from judgecal.web.page_requests import ReviewDecision

_RENEWAL = ReviewDecision(kind=ActionKind.READ_AGAIN, who="judgecal")


class DoneStep(Struct, frozen=True, gc=False):
    """A person's action that still counts, with what it is about."""

    item: Item
    criterion: Criterion
    action: Action


class ReviewedItems:
    """The spec's items and those of `file`, kept in step with the review file."""

    def __init__(self, project: Project, file: Path | None, sheet: str | None) -> None:
        self._project = project
        self._started = datetime.now(UTC)
        overrides = Overrides(labelling=True, watch_verdicts=file is not None)
        self.spec, self._own_items = load(project, overrides)
        self._spec_items = {item.id: item for item in self.spec.items}
        self._memory_is_stored = not self.spec.memory_is_new

        self.journal = Journal(project)
        self.offer = read_offer(self.spec, project, file=file, sheet=sheet)
        self.saved: Counter[ActionKind] = Counter()  # the rows that this process added
        self.by_id: dict[str, Item] = {}
        self._read()

    def refresh(self) -> bool:
        """Read the review file again if someone else changed it, and say if so."""
        if not self.journal.has_changed():
            return False
        self._read()
        return True

    def find(self, item_id: str, fingerprint: str) -> Item | None:
        """The item with this text, even if its id has changed."""
        item = self._ledger.find(item_id, fingerprint)
        if item is None or item.fingerprint != fingerprint:
            return None
        return self.by_id[item.id]

    def done_by(self, who: str, queue: str) -> list[DoneStep]:
        """What a person has done in one queue, oldest first."""
        who = fold(who)
        done = []
        for key, entry in self._ledger.standing.items():
            if key.who != who or entry.action.queue != queue:
                continue
            if entry.item and entry.criterion and not entry.stale:
                done.append(DoneStep(entry.item, entry.criterion, entry.action))
        return done

    def save(self, item: Item, decision: ReviewDecision) -> None:
        """Add a row to the review file, and apply it to the item.

        The caller must hold the journal's lock, and have refreshed since taking it.
        """
        self._store_memory()
        action = Action(
            when=time_text(self._next_time()),
            who=decision.who,
            action=decision.kind,
            criterion=decision.criterion,
            queue=decision.queue,
            label=decision.label,
            bucket=decision.bucket,
            note=decision.note,
            **self._ledger.cells_for(item, label_was=decision.label_was),
        )
        self.journal.append(action)
        self.saved[decision.kind] += 1

        place = Place(display_path(self.journal.path))
        self._ledger.enter([(place, action)], Problems())
        self.by_id[item.id] = self._current(item.id)

    def renew_offered(self) -> int:
        """Save the offered fields of items labelled earlier, and count those items."""
        item_ids = self.offer.ids_to_renew(self._ledger)
        if not item_ids:
            return 0
        with self.journal.locked():
            self.refresh()
            for item_id in item_ids:
                self.save(self.by_id[item_id], _RENEWAL)
        return len(item_ids)

    def _read(self) -> None:
        """Build every item anew from the review file and the offer."""
        criteria = self.spec.criteria
        problems = Problems()
        with self.journal.read(problems) as actions:
            ledger = Ledger(self._own_items, criteria, self.spec.layout)
            ledger.enter(actions, problems)
            names = [criterion.name for criterion in criteria]
            check_ledger(ledger, problems, settled=names)
        self.offer.add_to(ledger)
        self._ledger = ledger
        self.by_id = {item_id: self._current(item_id) for item_id in ledger.items}

    def _current(self, item_id: str) -> Item:
        """An item with its labels from review, and the verdicts that `run` uses."""
        item = self._ledger.applied(self._ledger.items[item_id])
        if item_id not in self._ledger.outsiders or item_id in self.offer.ids:
            return item
        # The item came from an earlier offer, whose file may have newer verdicts than
        # the review file does. Loading the spec has looked those up.
        spec_item = self._spec_items.get(item_id)
        if spec_item is None:
            return item
        return replace(item, fields=spec_item.fields, outdated=spec_item.outdated)

    def _next_time(self) -> datetime:
        """A time after every row's, even if this clock is behind a colleague's."""
        after_latest = self._ledger.latest + timedelta(microseconds=1)
        return max(datetime.now(UTC), after_latest)

    def _store_memory(self) -> None:
        """Note in the history which columns make the fingerprints about to be saved."""
        if self._memory_is_stored:
            return
        lines = read_lines(self._project)
        has_newer_line = bool(lines) and lines[-1].at >= self._started
        if self.offer.rows or not has_newer_line:
            candidate = lines[-1].candidate if lines else self.spec.candidate.name
            let_git_merge(self._project.history, "*.history.jsonl")
            add_line(self._project, self.spec.memory, candidate, at=self._started)
        self._memory_is_stored = True
