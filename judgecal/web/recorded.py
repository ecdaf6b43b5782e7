"""What the candidate has already said about items. Nothing here asks a model."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from judgecal.core.calls import Call, Question, Reply
from judgecal.core.errors import Problems
from judgecal.core.grades import PLAIN
from judgecal.core.items import Item
from judgecal.core.judge import Evidence
from judgecal.core.labels import Criterion
from judgecal.core.ratings import Verdict
from judgecal.core.spec import Spec
from judgecal.judges.recorded_cuts import recorded_grades, with_recorded_cuts
from judgecal.llm.replay import Replay
from judgecal.store.cassette import Cassette
from judgecal.store.project import Project
from judgecal.workflows.analyse import calibration_replay, read_history


class RecordedVerdicts:
    """Looks up the candidate's verdicts in the cassettes and the items' columns.

    The cassettes are read anew each time, so that a run made meanwhile counts.
    """

    def __init__(self, project: Project, spec: Spec) -> None:
        self._project = project
        self._spec = spec

    def verdicts(
        self, criterion: Criterion, items: Sequence[Item]
    ) -> dict[str, Verdict]:
        """By id, the verdicts that recordings give, where no reply is missing."""
        with closing(self._run_replay()) as replay:
            spec = with_recorded_cuts(self._spec, criterion, replay)
            grades = recorded_grades(
                spec, spec.candidate, criterion, items=items, replay=replay
            )
        item_ids = [item.id for item in grades.items]
        return dict(zip(item_ids, grades.verdicts[PLAIN], strict=True))

    def votes(
        self, criterion: Criterion, items: Sequence[Item]
    ) -> dict[str, list[str]]:
        """By id, the label of every trial there is: from `run`, `score` or columns."""
        candidate = self._spec.candidate
        voters = candidate.members or [candidate]
        votes: dict[str, list[str]] = defaultdict(list)
        with (
            closing(self._run_replay()) as run_replay,
            closing(self._score_replay()) as score_replay,
        ):
            replays = [run_replay, score_replay]
            evidence = Evidence(replies=partial(self._replies, replays))
            spec = with_recorded_cuts(self._spec, criterion, run_replay)
            for voter in voters:
                assignment = spec.assignment(voter, criterion, items)
                # Problems are dropped: an item that has no prompt has no reply either.
                grades = voter.task(assignment, Problems()).grades(evidence)
                verdicts = grades.verdicts[PLAIN]
                for item, verdict in zip(grades.items, verdicts, strict=True):
                    for rating in verdict.ratings:
                        if rating.label:
                            votes[item.id].append(rating.label)
        return votes

    def _run_replay(self) -> Replay:
        return calibration_replay(self._project, read_history(self._project))

    def _score_replay(self) -> Replay:
        return Replay(Cassette(self._project.scores_cassette))

    def _replies(self, replays: Sequence[Replay], question: Question) -> list[Reply]:
        """The replies to a question in the newest round of each replay."""
        replies = []
        for replay in replays:
            newest_round = replay.round_for([question], trials=1)
            for trial in range(1, self._spec.trials + 1):
                call = Call(question, round=newest_round, trial=trial)
                if replay.holds(call):
                    replies.append(replay.reply(call))
        return replies
