"""The arguments that the Python functions share, and the job that they describe."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from judgecal.api.silence import Silence
from judgecal.core import limits
from judgecal.core.console import Console
from judgecal.core.errors import Mistake
from judgecal.core.text import suggest
from judgecal.llm.options import DEFAULT_BUDGET, DEFAULT_MAX_CALLS, Options
from judgecal.spec.load import Overrides
from judgecal.store.project import PYTHON_PREFIX, Project
from judgecal.workflows.job import Job

FileName = str | os.PathLike[str]
SpecSource = FileName | Mapping[str, Any]
Records = Iterable[Mapping[str, Any]]

_LONGEST_NAME = 60
_CHECKED_WHEN_USED = {"items", "out", "cassette", "console"}


class AskingOptions(TypedDict, total=False):
    """The keywords that `run`, `score` and `grader` all take."""

    items: Records | None  # in place of the spec's own
    name: str | None  # what the stored files of a dict, or of `items`, are called
    judge: str | None
    model: str | None
    trials: int | None
    offline: bool
    fresh: bool
    budget: float
    max_calls: int
    concurrency: int | None
    send_outside_files: bool


class JobOptions(AskingOptions, total=False):
    """The keywords that `run` and `score` both take."""

    batch: bool
    write_reports: bool
    out: FileName | None  # where to write them; giving it implies `write_reports`
    console: Console | None  # where progress and questions go


def check_keywords(options: Mapping[str, object], types: Mapping[str, Any]) -> None:
    """Stop at a keyword that is unknown, or whose value is of the wrong type."""
    for keyword, value in options.items():
        if keyword not in types:
            hint = suggest(keyword, types)
            raise TypeError(f"There is no option called '{keyword}'. {hint}")
        if keyword in _CHECKED_WHEN_USED:
            continue
        try:
            msgspec.convert(value, types[keyword])
        except msgspec.ValidationError as error:
            raise Mistake(f"'{keyword}' cannot be {value!r}. {error}.") from None


def check_range(
    name: str, value: float | None, *, least: float, most: float = math.inf
) -> None:
    if value is None or (least <= value <= most and math.isfinite(value)):
        return
    if most == math.inf:
        raise Mistake(f"'{name}' must be a number from {least} up, not {value}.")
    raise Mistake(f"'{name}' must be from {least} to {most}, not {value}.")


def _fit_for_a_file_name(words: str) -> str:
    name = "-".join(re.findall(r"\w+", words.casefold()))
    return name[:_LONGEST_NAME]


def _default_name(document: Mapping[str, Any]) -> str:
    """A name for the stored files of a spec that has no file: its title or criteria."""
    criteria = document.get("criteria")
    if document.get("title") or not isinstance(criteria, Mapping):
        words = str(document.get("title", ""))
    else:
        words = " ".join(map(str, criteria))
    return PYTHON_PREFIX + (_fit_for_a_file_name(words) or "spec")


def _project(spec: SpecSource, options: JobOptions) -> Project:
    name = options.get("name")
    out = options.get("out")
    folder = None if out is None else Path(out)
    if isinstance(spec, Mapping):  # it is taken to be where it would be as a file
        return Project(Path(f"{name or _default_name(spec)}.yaml"), out=folder)
    if options.get("items") is not None:
        other_items = _fit_for_a_file_name(name or "items")
        return Project(Path(spec), out=folder, other_items=other_items)
    if name is not None:
        raise Mistake(
            "'name' is for a spec that is a dict, or for 'items'. A file has its own"
            " name."
        )
    return Project(Path(spec), out=folder)


def _overrides(spec: SpecSource, options: AskingOptions) -> Overrides:
    check_range("trials", options.get("trials"), least=1, most=limits.TRIALS)
    return Overrides(
        judge=options.get("judge"),
        model=options.get("model"),
        trials=options.get("trials"),
        document=spec if isinstance(spec, Mapping) else None,
        items=options.get("items"),
    )


def _asking_options(options: JobOptions) -> Options:
    asking = Options(
        offline=options.get("offline", False),
        fresh=options.get("fresh", False),
        budget=options.get("budget", DEFAULT_BUDGET),
        max_calls=options.get("max_calls", DEFAULT_MAX_CALLS),
        concurrency=options.get("concurrency"),
        batch=options.get("batch", False),
        send_outside_files=options.get("send_outside_files", False),
    )
    if asking.offline and asking.fresh:
        raise Mistake(
            "--fresh asks again and --offline never asks. Use one or the other."
        )
    check_range("budget", asking.budget, least=0)
    check_range("max_calls", asking.max_calls, least=0)
    check_range("concurrency", asking.concurrency, least=1)
    return asking


def make_job(spec: SpecSource, options: JobOptions) -> Job:
    return Job(
        project=_project(spec, options),
        overrides=_overrides(spec, options),
        options=_asking_options(options),
        console=options.get("console") or Silence(),
        write_reports=options.get("write_reports", options.get("out") is not None),
    )
