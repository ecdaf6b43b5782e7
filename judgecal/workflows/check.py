"""`judgecal check`: everything that can be known without a call."""

from collections.abc import Iterator

from judgecal.core.errors import Mistake
from judgecal.core.grades import PLAIN
from judgecal.core.paths import shown
from judgecal.core.spec import Spec
from judgecal.core.text import count, dollars, listing, suggest
from judgecal.judges.plan import Plan
from judgecal.llm import exposure
from judgecal.spec.load import load_spec
from judgecal.store.project import Project
from judgecal.workflows.job import Job, open_calibration
from judgecal.workflows.strays import warnings_about


def _prompts(spec: Spec, name: str) -> Iterator[str]:
    by_id = {item.id: item for item in spec.items}
    if name not in by_id:
        dev = [item.id for item in spec.items if not item.holdout]
        raise Mistake(
            f"--show: there is no item with the id '{name}'. {suggest(name, dev)}"
        )
    tasks = Plan(spec, spec.judges, [by_id[name]]).tasks.values()
    if not tasks:
        yield "No judge here asks a model, so there is no prompt to show."
    for task in tasks:
        for question in task.questions[PLAIN][0]:
            prompt = question.prompt()
            for part, text in (
                ("system prompt", prompt.system),
                ("prompt", prompt.user),
            ):
                if text:
                    yield (
                        f"\n--- {task.judge.name} ({question.topic}): {part} for {name}"
                        f" ---\n{text}"
                    )


def _exposure(project: Project, spec: Spec) -> Iterator[str]:
    models = exposure.models_with_servers(spec)
    for server in dict.fromkeys(model.server for model in models):
        yield f"It sends its items to the server {server}"
    outside = exposure.outside_files(project, spec)
    if not outside:
        return
    yield exposure.about_outside_files(project, outside)
    if not all(map(exposure.is_trusted, models)):
        yield (
            "So before any call to a server that it names, judgecal will ask, or need"
            f" {exposure.FLAG}"
        )


def check(job: Job, show: str | None) -> Iterator[str]:
    spec = load_spec(job.project, job.overrides)
    caller, _ = open_calibration(job.project, job.options, job.console, spec)
    calls = Plan(spec, spec.judges).calls(caller, spec.trials)
    order, labelled = (
        caller.order(calls),
        sum(any(map(item.human, spec.criteria)) for item in spec.items),
    )
    caller.cassette.close()
    yield (
        f"{shown(job.project.spec)}: no mistakes. {count(len(spec.items), 'item')}"
        f" ({labelled:,} labelled), judged on"
        f" {listing(criterion.name for criterion in spec.criteria)} by"
        f" {listing(judge.name for judge in spec.judges)}."
    )
    yield from (f"Note: {warning}" for warning in warnings_about(job.project, spec))
    yield from _exposure(job.project, spec)
    recorded = len({call.key for call in calls}) - len(order.calls)
    yield (
        f"{count(recorded, 'reply is', 'replies are')} recorded. " if recorded else ""
    ) + (
        order.summary()
        if order.calls
        else "0 calls to make, so a run is free and needs no key."
    )
    if order.total > job.options.budget:
        yield (
            f"That is over the budget of {dollars(job.options.budget)}, so 'run' will"
            " ask first, or need --budget."
        )
    if show is not None:
        yield from _prompts(spec, show)
