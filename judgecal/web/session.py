"""A review in progress: what each request from the page does."""

from pathlib import Path

from msgspec.structs import replace

from judgecal.core.errors import Mistake
from judgecal.core.items import Item
from judgecal.core.labels import Criterion
from judgecal.core.text import excerpt
from judgecal.store.project import Project
from judgecal.store.review_actions import ActionKind, QueueName
from judgecal.web.open_queues import OpenQueues
from judgecal.web.page_requests import (
    PageRequest,
    bare_decision,
    label_decision,
    person_name,
    sort_decision,
)
from judgecal.web.queues import Step
from judgecal.web.reviewed_items import DoneStep, ReviewedItems
from judgecal.web.views import QueueView, queue_view

# Tried in this order when the page names no queue.
_STARTING_QUEUES = (QueueName.RANDOM, QueueName.DISAGREEMENTS)


class Session:
    """Answers the page's requests. Only one thread may use it at a time."""

    def __init__(
        self, project: Project, file: Path | None = None, sheet: str | None = None
    ) -> None:
        self.items = ReviewedItems(project, file=file, sheet=sheet)
        self.spec = self.items.spec
        self.run_command = f"judgecal run {project.typed}"
        self.renewed = self.items.renew_offered()  # a number of items
        self._queues = OpenQueues(project, self.items)

    def open(self, request: PageRequest) -> QueueView:
        """Make a queue anew and show its front.

        With none named, it is the unlabelled items, or failing those, disagreements.
        """
        self._refresh()
        if request.queue:
            self._queues.get(request, anew=True)
            return self._view(request)
        for name in _STARTING_QUEUES:
            named_request = replace(request, queue=name)
            if self._queues.get(named_request, anew=True).waiting:
                return self._view(named_request)
        return self._view(replace(request, queue=QueueName.RANDOM))

    def save(self, request: PageRequest) -> QueueView:
        """Save a label or a sorted disagreement, and show the next step."""
        # Making a queue may take a moment, so it is done before taking the lock.
        queue = self._queues.get(request)
        with self.items.journal.locked():
            self._refresh()
            item, criterion = self._subject(request)
            if item.id not in queue.item_ids:
                raise Mistake(
                    f"The item '{excerpt(item.id)}' is not in this queue. Reload this"
                    " page."
                )
            if queue.action is ActionKind.SORT:
                decision = sort_decision(request, item, criterion)
            else:
                decision = label_decision(request, criterion)
            self.items.save(item, decision)
            self._queues.update_item(item.id)
        return self._view(request)

    def undo(self, request: PageRequest) -> QueueView:
        """Take back a step, and show it again.

        The page names the step, so that asking twice never takes back two.
        """
        queue = self._queues.get(request)
        with self.items.journal.locked():
            self._refresh()
            item, criterion = self._subject(request)
            step = Step(item.id, criterion)
            if self._is_done(request, step):
                self.items.save(item, bare_decision(request, queue.undo_action))
                self._queues.update_item(item.id)
        queue.move_to_front(item.id)
        return self._view(request, preferred_step=step)

    def skip(self, request: PageRequest) -> QueueView:
        """Send an item to the back of the queue, and show the next."""
        self._refresh()
        queue = self._queues.get(request)
        item, _ = self._subject(request)
        queue.move_to_back(item.id)
        return self._view(request)

    def _refresh(self) -> None:
        """Take in whatever others have written to the review file."""
        if self.items.refresh():
            self._queues.update_all()

    def _subject(self, request: PageRequest) -> tuple[Item, Criterion]:
        """The item and the criterion that a request is about."""
        item = self.items.find(request.item, fingerprint=request.fingerprint)
        criteria = {criterion.name: criterion for criterion in self.spec.criteria}
        if item is None or request.criterion not in criteria:
            raise Mistake(
                f"The item '{excerpt(request.item)}' is no longer here as shown. Reload"
                " this page."
            )
        return item, criteria[request.criterion]

    def _done_steps(self, request: PageRequest) -> list[DoneStep]:
        return self.items.done_by(person_name(request.who), queue=request.queue)

    def _is_done(self, request: PageRequest, step: Step) -> bool:
        for done in self._done_steps(request):
            if done.item.id == step.item_id and done.criterion is step.criterion:
                return True
        return False

    def _view(
        self, request: PageRequest, preferred_step: Step | None = None
    ) -> QueueView:
        """Show the preferred step if it is waiting, and otherwise the first."""
        queue = self._queues.get(request)
        step = preferred_step if preferred_step in queue.waiting else queue.first()
        return queue_view(
            name=request.queue,
            queue=queue,
            done=self._done_steps(request),
            step=step,
            items=self.items.by_id,
        )
