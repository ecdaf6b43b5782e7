"""`judgecal check`: everything that can be known without a call."""

from collections.abc import Iterator
from contextlib import closing

from judgecal.core.errors import Mistake
from judgecal.core.models import Model
from judgecal.core.paths import display_path
from judgecal.core.spec import Spec
from judgecal.core.text import count, dollars, listing, suggest
from judgecal.judges.plan import Plan
from judgecal.llm import exposure
from judgecal.spec.load import load_spec
from judgecal.store.project import Project
from judgecal.workflows.analyse import read_history
from judgecal.workflows.job import Job
from judgecal.workflows.strays import warnings_about


def _summary(project: Project, spec: Spec) -> str:
    items = count(len(spec.items), "item")
    labelled = sum(any(map(item.human, spec.criteria)) for item in spec.items)
    criteria = listing(criterion.name for criterion in spec.criteria)
    judges = listing(judge.name for judge in spec.judges)
    return (
        f"{display_path(project.spec)}: no mistakes. {items} ({labelled:,} labelled),"
        f" judged on {criteria} by {judges}."
    )


def _exposure(project: Project, spec: Spec) -> Iterator[str]:
    """Where the spec sends its items, and what it reads from outside its project."""
    models: list[Model] = []
    for judge in spec.judges:
        models += [model for model in spec.models(judge) if model.server]
    for server in dict.fromkeys(model.server for model in models):
        yield f"It sends its items to the server {server}"
    outside = exposure.outside_files(project, spec.files)
    if not outside:
        return
    yield exposure.about_outside_files(project, outside)
    if not all(map(exposure.is_trusted, models)):
        yield (
            "So before any call to a server that it names, judgecal will ask, or need"
            f" {exposure.FLAG}"
        )


def _cost(job: Job, spec: Spec) -> Iterator[str]:
    caller = job.calibration_caller(spec, read_history(job.project))
    with closing(caller.replay):
        calls = Plan(spec, spec.judges).calls(caller.replay, spec.trials)
        priced = caller.price(calls)

    sentences = []
    if recorded := len({call.key for call in calls}) - len(priced.calls):
        replies = count(recorded, "reply is", "replies are")
        sentences.append(f"{replies} recorded.")
    if priced.calls:
        sentences.append(priced.summary())
    else:
        sentences.append("0 calls to make, so a run is free and needs no key.")
    yield " ".join(sentences)
    if priced.total > job.options.budget:
        yield (
            f"That is over the budget of {dollars(job.options.budget)}, so 'run' will"
            " ask first, or need --budget."
        )


def _prompts(spec: Spec, item_id: str) -> Iterator[str]:
    items = [item for item in spec.items if item.id == item_id]
    if not items:
        dev = [item.id for item in spec.items if not item.holdout]
        hint = suggest(item_id, dev)
        raise Mistake(f"--show: there is no item with the id '{item_id}'. {hint}")
    questions = Plan(spec, spec.judges, answers=items).questions()
    if not questions:
        yield "No judge here asks a model, so there is no prompt to show."
    for question in questions:
        prompt = question.prompt()
        subject = f"{question.asker.name} ({question.topic})"
        if prompt.system:
            yield f"\n--- {subject}: system prompt for {item_id} ---\n{prompt.system}"
        yield f"\n--- {subject}: prompt for {item_id} ---\n{prompt.user}"


def check(job: Job, show: str | None) -> list[str]:
    """The lines to print. `show` is the id of an item whose prompts to add."""
    spec = load_spec(job.project, job.overrides)
    lines = [_summary(job.project, spec)]
    lines += [f"Note: {warning}" for warning in warnings_about(job.project, spec)]
    lines += _exposure(job.project, spec)
    lines += _cost(job, spec)
    if show is not None:
        lines += _prompts(spec, show)
    return lines
