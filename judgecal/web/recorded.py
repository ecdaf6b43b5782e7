"""What the candidate has already said about items. Nothing here asks a model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from msgspec.structs import replace

from judgecal.core.calls import Call
from judgecal.core.console import Console
from judgecal.core.errors import Problems
from judgecal.core.grades import PLAIN
from judgecal.core.items import Item
from judgecal.core.judge import ColumnJudge, ModelJudge, voters
from judgecal.core.labels import Criterion
from judgecal.core.ratings import Rating, Verdict
from judgecal.core.spec import Spec
from judgecal.judges.column_judge import from_columns
from judgecal.judges.model_task import Task
from judgecal.judges.plan import Plan
from judgecal.llm.caller import Caller, Options
from judgecal.store.project import Project
from judgecal.workflows.job import open_calibration


class Recorded:
    """Reads the cassettes anew each time, so that a run made meanwhile counts."""

    def __init__(self, project: Project, spec: Spec, console: Console) -> None:
        self._project, self._spec, self._console = project, spec, console

    def _caller(self, path: Path) -> Caller:
        if path == self._project.cassette:
            return open_calibration(
                self._project, Options(offline=True), self._console
            )[0]
        return Caller(self._project, path, Options(offline=True), self._console)

    def verdicts(
        self, criterion: Criterion, items: Sequence[Item]
    ) -> dict[str, Verdict]:
        """By id, the verdicts that `run` would report, for the items that have all their replies."""
        spec, caller = (
            replace(self._spec, criteria=(criterion,)),
            self._caller(self._project.cassette),
        )
        with closing(caller.cassette):
            plan = Plan(spec, [spec.candidate], items)
            calls = plan.calls(caller, spec.trials)
            if lacking := {
                call.question.item for call in calls if call.key not in caller.cassette
            }:
                items = [item for item in items if item.id not in lacking]
                plan = Plan(spec, [spec.candidate], items, plan.rounds)
                plan.calls(caller, spec.trials)
            found = plan.read(caller, {})[0].verdicts[PLAIN]
        return {item.id: verdict for item, verdict in zip(items, found, strict=True)}

    def votes(
        self, criterion: Criterion, items: Sequence[Item]
    ) -> dict[str, list[str]]:
        """By id, the label of every trial there is, from `run`, from `score` or from columns."""
        votes = defaultdict(list)
        for voter in voters(self._spec.candidate):
            ratings = (
                self._in_columns(voter, criterion, items)
                if isinstance(voter, ColumnJudge)
                else self._in_cassettes(voter, criterion, items)
            )
            for name, rating in ratings:
                if rating.label:
                    votes[name].append(rating.label)
        return votes

    def _in_columns(
        self, judge: ColumnJudge, criterion: Criterion, items: Sequence[Item]
    ) -> Iterator[tuple[str, Rating]]:
        found = from_columns(self._spec, judge, criterion, items).verdicts[PLAIN]
        for item, verdict in zip(items, found, strict=True):
            yield from ((item.id, rating) for rating in verdict.ratings)

    def _in_cassettes(
        self, judge: ModelJudge, criterion: Criterion, items: Sequence[Item]
    ) -> Iterator[tuple[str, Rating]]:
        paths = (self._project.cassette, self._project.scores_cassette)
        if not (callers := [self._caller(path) for path in paths if path.is_file()]):
            return
        # An item for which no prompt can be made has no reply either, so its problem is of no concern here.
        task = Task(self._spec, judge, criterion, items, False, Problems())
        with ExitStack() as stack:
            for caller in callers:
                stack.callback(caller.cassette.close)
            for orders in task.questions[PLAIN]:
                for order, question in enumerate(orders):
                    for caller in callers:
                        newest = caller.round_for([question], 1)
                        for trial in range(1, self._spec.trials + 1):
                            if (
                                call := Call(question, newest, trial)
                            ).key in caller.cassette:
                                yield (
                                    question.item,
                                    task.rating(caller.reply(call), swapped=order == 1),
                                )
