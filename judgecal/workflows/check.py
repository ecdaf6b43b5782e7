"""`judgecal check`: everything that can be known without a call."""

import shlex
from collections.abc import Iterator
from contextlib import closing

from judgecal.core.errors import Mistake
from judgecal.core.items import Item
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


def _item_to_show(spec: Spec, wanted: str) -> Item:
    """The item with this id. Among items without ids, a number counts from the top."""
    for item in spec.items:
        if item.id == wanted:
            return item
    if any(item.has_own_id for item in spec.items):
        dev = [item.id for item in spec.items if not item.holdout]
        hint = suggest(wanted, dev)
        raise Mistake(f"--show: there is no item with the id '{wanted}'. {hint}")
    for number, item in enumerate(spec.items, 1):
        if str(number) == wanted:
            return item
    raise Mistake(
        f"--show: there is no item with the id '{wanted}'. These items have no ids, so"
        f" give a number from 1 to {len(spec.items)}: --show 1 is the first."
    )


def _prompts(spec: Spec, wanted: str) -> Iterator[str]:
    item = _item_to_show(spec, wanted)
    item_id = item.id
    if item_id != wanted:
        item_id = f"item {wanted} ({item.place})"
    questions = Plan(spec, spec.judges, answers=[item]).questions()
    if not questions:
        yield "No judge here asks a model, so there is no prompt to show."
    for question in questions:
        prompt = question.prompt()
        subject = f"{question.asker.name} ({question.topic})"
        if prompt.system:
            yield f"\n--- {subject}: system prompt for {item_id} ---\n{prompt.system}"
        yield f"\n--- {subject}: prompt for {item_id} ---\n{prompt.user}"


def _next_step(project: Project, spec: Spec) -> str:
    """What to do with a spec that lacks nothing but labels."""
    first = spec.items[0]
    wanted = shlex.quote(first.id) if first.has_own_id else "1"
    return (
        f"Next: judgecal review {project.typed} lets you label the items. To read what"
        f" a judge is asked, run: judgecal check {project.typed} --show {wanted}"
    )


def _check_unlabelled(job: Job, show: str | None, mistake: Mistake) -> list[str]:
    """Go on after a mistake, if more labels are all that it takes to put it right."""
    try:
        spec = load_spec(job.project, job.overrides._replace(labelling=True))
    except Mistake:
        if show is not None:
            raise  # without the lack of labels, which is not in the way
        raise mistake from None
    if show is not None:
        lines = [f"Before a run: {problem}" for problem in mistake.problems]
        return [*lines, *_prompts(spec, show)]
    if spec.items and not any(map(spec.labelled, spec.criteria)):
        raise Mistake(*mistake.problems, _next_step(job.project, spec))
    raise mistake


def check(job: Job, show: str | None) -> list[str]:
    """The lines to print. `show` is the id of an item whose prompts to add."""
    try:
        spec = load_spec(job.project, job.overrides)
    except Mistake as mistake:
        return _check_unlabelled(job, show, mistake)
    lines = [_summary(job.project, spec)]
    lines += [f"Note: {warning}" for warning in warnings_about(job.project, spec)]
    lines += _exposure(job.project, spec)
    lines += _cost(job, spec)
    if show is not None:
        lines += _prompts(spec, show)
    return lines
