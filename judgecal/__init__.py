"""Check an LLM judge against people's labels, then put it to work.

    report = judgecal.run("specs/billing.yaml")
    grade = judgecal.grader("specs/billing.yaml").grade({"answer": "..."})

docs/python.md describes these names. Each is imported when it is first used, so that
the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "CriterionGrade",
    "Grade",
    "Grader",
    "Mistake",
    "NotReady",
    "RunResult",
    "ScoreResult",
    "Unfinished",
    "grader",
    "grader_async",
    "run",
    "run_async",
    "score",
    "score_async",
]

if TYPE_CHECKING:
    from judgecal.api.grade import CriterionGrade, Grade
    from judgecal.api.grading import Grader, grader, grader_async
    from judgecal.api.running import RunResult, run, run_async
    from judgecal.api.scoring import ScoreResult, score, score_async
    from judgecal.core.errors import Mistake, NotReady, Unfinished
else:
    _HOMES = {
        "api.grade": ("CriterionGrade", "Grade"),
        "api.grading": ("Grader", "grader", "grader_async"),
        "api.running": ("RunResult", "run", "run_async"),
        "api.scoring": ("ScoreResult", "score", "score_async"),
        "core.errors": ("Mistake", "NotReady", "Unfinished"),
    }

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"judgecal.{module}"), name)
        raise AttributeError(f"module 'judgecal' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
