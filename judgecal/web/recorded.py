"""What the candidate has already said about items. Nothing here asks a model."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack, closing
from functools import partial

from msgspec.structs import replace

from judgecal.core.calls import Call, Question, Reply
from judgecal.core.errors import Problems
from judgecal.core.grades import PLAIN
from judgecal.core.items import Item
from judgecal.core.judge import Assignment, Evidence
from judgecal.core.labels import Criterion
from judgecal.core.ratings import Verdict
from judgecal.core.spec import Spec
from judgecal.judges.plan import Plan
from judgecal.llm.replay import Replay
from judgecal.store.cassette import Cassette
from judgecal.store.project import Project
from judgecal.workflows.analyse import calibration_replay, read_history


class Recorded:
    """Reads the cassettes anew each time, so that a run made meanwhile counts."""

    def __init__(self, project: Project, spec: Spec) -> None:
        self._project = project
        self._spec = spec

    def _calibration(self) -> Replay:
        return calibration_replay(self._project, read_history(self._project))

    def verdicts(
        self, criterion: Criterion, items: Sequence[Item]
    ) -> dict[str, Verdict]:
        """By id, the verdicts that `run` would report, where no reply is missing."""
        spec = replace(self._spec, criteria=(criterion,))
        with closing(self._calibration()) as replay:
            plan = Plan(spec, [spec.candidate], answers=items)
            lacking = set()
            for call in plan.calls(replay, spec.trials):
                if not replay.holds(call):
                    lacking.add(call.question.item)
            if lacking:
                items = [item for item in items if item.id not in lacking]
                plan = Plan(spec, [spec.candidate], answers=items, rounds=plan.rounds)
            (grades,) = plan.grades(replay)
        ids = [item.id for item in items]
        return dict(zip(ids, grades.verdicts[PLAIN], strict=True))

    def _replies(self, replays: Sequence[Replay], question: Question) -> list[Reply]:
        replies = []
        for replay in replays:
            newest = replay.round_for([question], trials=1)
            for trial in range(1, self._spec.trials + 1):
                call = Call(question, newest, trial)
                if replay.holds(call):
                    replies.append(replay.reply(call))
        return replies

    def votes(
        self, criterion: Criterion, items: Sequence[Item]
    ) -> dict[str, list[str]]:
        """By id, the label of every trial there is: from `run`, `score` or columns."""
        candidate = self._spec.candidate
        assignment = Assignment(criterion, items, probes={}, unsure=self._spec.unsure)
        votes: dict[str, list[str]] = defaultdict(list)
        with ExitStack() as stack:
            replays = [
                stack.enter_context(closing(self._calibration())),
                stack.enter_context(
                    closing(Replay(Cassette(self._project.scores_cassette)))
                ),
            ]
            evidence = Evidence(replies=partial(self._replies, replays))
            for voter in candidate.members or [candidate]:
                # An item that has no prompt has no reply, so its problem is no matter.
                grades = voter.task(assignment, Problems()).grades(evidence)
                for item, verdict in zip(
                    grades.items, grades.verdicts[PLAIN], strict=True
                ):
                    votes[item.id] += [r.label for r in verdict.ratings if r.label]
        return votes
