"""`judgecal.grader`: a calibrated judge, to call on one answer at a time."""

import asyncio
import os
import threading
import weakref
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Self, Unpack, cast

from judgecal.api.arguments import (
    AskingOptions,
    FileName,
    JobOptions,
    SpecSource,
    check_keywords,
    make_job,
)
from judgecal.api.grade import Grade, grades_by_item
from judgecal.api.threads import BackgroundLoop
from judgecal.core.errors import file_errors_explained
from judgecal.core.grades import Grades
from judgecal.llm.shared_caller import SharedCaller
from judgecal.workflows.ready_judge import ReadyJudge


class GraderOptions(AskingOptions, total=False):
    """The keywords of `grader`."""

    cassette: FileName | None  # where to record, if the replies are to be committed


class _Worker(NamedTuple):
    """The thread that makes a grader's calls, and its open connections."""

    process: int
    loop: BackgroundLoop
    caller: SharedCaller

    def stop(self) -> None:
        if self.process == os.getpid():  # a forked process has no such thread
            self.loop.stop_after(self.caller.close())


class Grader:
    """A judge that is READY. Any number of threads and tasks can share one.

    It keeps its connections open until it is closed, or no longer used.
    """

    def __init__(self, judge: ReadyJudge) -> None:
        self._judge = judge
        self._lock = threading.Lock()
        self._worker: _Worker | None = None
        self._stop_worker: weakref.finalize[[], Grader] | None = None

    def _submit(self, item: Mapping[str, Any]) -> Future[list[Grades]]:
        answer = self._judge.read(item)
        with self._lock:
            if self._worker is None or self._worker.process != os.getpid():
                caller = self._judge.new_caller()
                self._worker = _Worker(os.getpid(), BackgroundLoop(), caller)
                self._stop_worker = weakref.finalize(self, self._worker.stop)
            worker = self._worker
            return worker.loop.submit(self._judge.grade(answer, worker.caller))

    def grade(self, item: Mapping[str, Any]) -> Grade:
        """Grade one answer, given as a dict of its fields.

        Raises `Mistake` if it lacks a field that the judge needs, `Unfinished` if the
        model cannot be reached or the budget is spent, and `NotReady` if the
        calibration has expired or another model answers.
        """
        with file_errors_explained():
            outcome = self._submit(item)
            try:
                (grade,) = grades_by_item(outcome.result())
            finally:
                outcome.cancel()  # after Ctrl-C, no further call is made
        return grade

    async def grade_async(self, item: Mapping[str, Any]) -> Grade:
        """`grade`, without holding up the event loop."""
        with file_errors_explained():
            (grade,) = grades_by_item(await asyncio.wrap_future(self._submit(item)))
        return grade

    def close(self) -> None:
        """Finish the answers that are being graded, and close the connections."""
        with self._lock:
            if self._stop_worker:
                self._stop_worker()
            self._worker = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Grader '{self._judge.name}'>"


def _judge_maker(spec: SpecSource, options: GraderOptions) -> Callable[[], ReadyJudge]:
    """Settle the paths now, as the working directory may change in a grader's life."""
    check_keywords(options, GraderOptions.__annotations__)
    job = make_job(spec, cast(JobOptions, options))
    job = job._replace(project=job.project.absolute())
    cassette = options.get("cassette") or job.project.grades_cassette
    return partial(ReadyJudge, job, cassette=Path(cassette).absolute())


def grader(spec: SpecSource, **options: Unpack[GraderOptions]) -> Grader:
    """The candidate of a spec, which is a path or a dict, as a grader.

    This replays the calibration and makes no call. It raises `NotReady` unless the
    judge is READY as the spec now has it.
    """
    make_judge = _judge_maker(spec, options)
    with file_errors_explained():
        return Grader(make_judge())


async def grader_async(spec: SpecSource, **options: Unpack[GraderOptions]) -> Grader:
    """`grader`, without holding up the event loop."""
    make_judge = _judge_maker(spec, options)
    with file_errors_explained():
        return Grader(await asyncio.to_thread(make_judge))
