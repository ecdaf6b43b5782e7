"""The replies that a cassette already holds, and which round of them to use."""

from collections.abc import Collection, Iterable, Mapping

from judgecal.core.calls import Asker, Call, Question, Reply
from judgecal.core.models import Model
from judgecal.core.usage import Usage
from judgecal.llm.recordings import recorded_reply
from judgecal.store.cassette import Cassette


class Replay:
    """Reads a cassette for one job. It never asks a model."""

    def __init__(
        self,
        cassette: Cassette,
        *,
        finished_rounds: Mapping[str, int] | None = None,
        fresh_round: int | None = None,
    ) -> None:
        self.cassette = cassette
        self.fresh_round = fresh_round  # set with --fresh
        # By judge, the latest round that gave a result.
        self._finished_rounds = finished_rounds or {}
        # In tokens, by model and by whether it is asked for one word.
        self.usual_lengths: dict[tuple[Model, bool], int] = {}

    def close(self) -> None:
        self.cassette.close()

    def holds(self, call: Call) -> bool:
        return call.key in self.cassette

    def missing(self, calls: Iterable[Call]) -> list[Call]:
        """The calls still to make. Identical requests share one reply."""
        by_key = {}
        for call in calls:
            key = call.key
            if key not in self.cassette:
                by_key[key] = call
        return list(by_key.values())

    def reply(self, call: Call) -> Reply:
        return recorded_reply(self.cassette, call.key)

    def replies(self, question: Question, round: int, trials: int) -> list[Reply]:
        """The replies to the first trials of a question."""
        calls = [Call(question, round, trial) for trial in range(1, trials + 1)]
        return [self.reply(call) for call in calls]

    def note_usage(self, asker: Asker, usage: Usage) -> None:
        """Learn how long this asker's replies are, to price its next calls."""
        if usage.output_tokens:
            length = usage.output_tokens // usage.calls + 1
            self.usual_lengths[asker.model, asker.one_word] = length

    def round_for(self, questions: Collection[Question], trials: int) -> int:
        """The one round that a judge's replies come from, so old and new never mix.

        It is never older than the last round that gave a result, or drift would vanish.
        Among the rest it is the one that holds the most replies, so an unfinished
        --fresh run is passed over.
        """
        if self.fresh_round is not None:
            return self.fresh_round
        newest_first = sorted(self._usable_rounds(questions), reverse=True)
        if len(newest_first) < 2:
            return max(newest_first, default=0)
        best = newest_first[0]
        most = 0
        for number in newest_first:
            held = self._count_held(questions, number, trials)
            if held > most:
                best = number
                most = held
            if most == len(questions) * trials:
                break
        return best

    def _usable_rounds(self, questions: Collection[Question]) -> set[int]:
        rounds: set[int] = set()
        for question in questions:
            rounds.update(self.cassette.rounds(question.digest))
        if not rounds:
            return rounds
        asker = next(iter(questions)).asker
        finished = self._finished_rounds.get(asker.name, 0)
        if finished in rounds:
            return {number for number in rounds if number >= finished}
        return rounds

    def _count_held(
        self, questions: Collection[Question], round: int, trials: int
    ) -> int:
        held = 0
        for question in questions:
            for trial in range(1, trials + 1):
                held += self.holds(Call(question, round, trial))
        return held
