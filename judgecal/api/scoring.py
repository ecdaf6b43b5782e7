"""`judgecal.score`: grade many new answers, and estimate their pass rate."""

import os
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Literal, Unpack

import msgspec

from judgecal.analysis.scores import Scores
from judgecal.api.arguments import (
    FileName,
    JobOptions,
    Records,
    SpecSource,
    check_keywords,
    check_range,
    make_job,
)
from judgecal.api.grade import Grade, grades_by_item
from judgecal.core.errors import file_errors_explained
from judgecal.report.score_summary import as_text
from judgecal.workflows.job import Job
from judgecal.workflows.score import Scored, ScoreRequest, score_answers


class ScoreOptions(JobOptions, total=False):
    """The keywords of `score`. They match the options of `judgecal score`."""

    sheet: str | None
    min_pass_rate: float | None
    random_sample: bool
    anyway: bool
    format: Literal["csv", "xlsx"] | None


class ScoreResult(Scores, kw_only=True, dict=True):
    """Scored answers. Its attributes are the keys of the JSON summary."""

    @classmethod
    def of(cls, scored: Scored) -> "ScoreResult":
        result = cls(**msgspec.structs.asdict(scored.scores))
        vars(result)["scored"] = scored  # not a field, since the JSON does not have it
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        return ScoreResult.of, (self._scored,)

    def __copy__(self) -> "ScoreResult":
        return ScoreResult.of(self._scored)

    @property
    def _scored(self) -> Scored:
        scored: Scored = vars(self)["scored"]
        return scored

    @cached_property
    def grades(self) -> list[Grade]:
        """A grade for each answer, in their order. Empty if nothing was scored."""
        return grades_by_item(self._scored.grades)

    @property
    def files(self) -> Sequence[Path]:
        """The files that were written."""
        return self._scored.files

    @property
    def summary(self) -> str:
        """What the command prints."""
        return as_text(self)

    def to_dict(self) -> dict[str, Any]:
        """What the JSON summary holds."""
        values: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(self))
        return values

    def __bool__(self) -> bool:
        """So that `assert judgecal.score(...)` fails where the command does."""
        return self.passed

    def __repr__(self) -> str:
        return f"<ScoreResult of {self.file}: ready={self.ready} passed={self.passed}>"


def _request(answers: FileName | Records, options: ScoreOptions) -> ScoreRequest:
    check_keywords(options, ScoreOptions.__annotations__)
    check_range("min_pass_rate", options.get("min_pass_rate"), least=0, most=1)
    return ScoreRequest(
        answers=Path(answers) if isinstance(answers, str | os.PathLike) else answers,
        sheet=options.get("sheet"),
        anyway=options.get("anyway", False),
        random_sample=options.get("random_sample", False),
        min_pass_rate=options.get("min_pass_rate"),
        format=options.get("format"),
    )


@file_errors_explained()
def _score(job: Job, request: ScoreRequest) -> ScoreResult:
    return ScoreResult.of(score_answers(job, request))


def score(
    spec: SpecSource, answers: FileName | Records, **options: Unpack[ScoreOptions]
) -> ScoreResult:
    """Grade new answers, from a file or a list of dicts, with the calibrated judge.

    If the judge is not ready, nothing is scored: `.ready` and `.passed` are False, and
    `.untrusted` says why. Raises as `run` does.
    """
    request = _request(answers, options)
    return _score(make_job(spec, options), request)


async def score_async(
    spec: SpecSource, answers: FileName | Records, **options: Unpack[ScoreOptions]
) -> ScoreResult:
    """`score`, without holding up the event loop."""
    from judgecal.api.threads import in_a_thread

    request = _request(answers, options)
    if request.file is not None:
        request = request._replace(answers=request.file.absolute())
    job = make_job(spec, options)
    return await in_a_thread(partial(_score, request=request), job)
