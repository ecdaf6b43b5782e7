"""The queues that each person has opened."""

from msgspec.structs import replace

from judgecal.core.errors import Mistake
from judgecal.core.labels import fold
from judgecal.core.text import excerpt, suggest
from judgecal.store.project import Project
from judgecal.store.review_actions import QueueName
from judgecal.web.page_requests import PageRequest, person_name
from judgecal.web.queues import QUEUE_KINDS, Queue, QueueSource
from judgecal.web.recorded import RecordedVerdicts
from judgecal.web.reviewed_items import ReviewedItems


class OpenQueues:
    """Keeps each queue between requests, so that its order holds."""

    def __init__(self, project: Project, items: ReviewedItems) -> None:
        self._items = items
        self._spec_name = project.typed
        self._recorded = RecordedVerdicts(project, items.spec)
        self._queues: dict[tuple[str, str], Queue] = {}  # by queue name and person

    def get(self, request: PageRequest, *, anew: bool = False) -> Queue:
        """The queue that a request is about, which is made on first use."""
        if request.queue not in QUEUE_KINDS:
            hint = suggest(request.queue, QUEUE_KINDS)
            raise Mistake(
                f"There is no queue called '{excerpt(request.queue)}'. {hint}"
            )
        who = person_name(request.who)
        key = (request.queue, fold(who))
        if anew or key not in self._queues:
            queue_kind = QUEUE_KINDS[request.queue]
            self._queues[key] = queue_kind(self._source_for(who))
        return self._queues[key]

    def update_item(self, item_id: str) -> None:
        """Bring every queue up to date after one item has changed."""
        for queue in self._queues.values():
            queue.update([item_id], self._items.by_id)

    def update_all(self) -> None:
        """Bring every queue up to date after any number of items have changed."""
        for queue in self._queues.values():
            queue.update(queue.item_ids, self._items.by_id)

    def _source_for(self, who: str) -> QueueSource:
        current_items = tuple(self._items.by_id.values())
        sorted_steps = self._items.done_by(who, queue=QueueName.DISAGREEMENTS)
        return QueueSource(
            spec=replace(self._items.spec, items=current_items),
            spec_name=self._spec_name,
            recorded=self._recorded,
            who=who,
            revealed=frozenset(step.item.id for step in sorted_steps),
        )
