"""Drafts of a better judge: the same one with notes, with examples, or with both."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from judgecal.core.calls import Call
from judgecal.core.grades import PLAIN, Grades
from judgecal.judges.model_judge import ModelJudge
from judgecal.judges.prompts.instructions import Instructions
from judgecal.llm.caller import Caller
from judgecal.workflows.improve.examples import Judged, choose_examples
from judgecal.workflows.improve.notes import ask_for_notes, read_notes


class DraftJudge(NamedTuple):
    """A changed judge, and a few words on what was added."""

    title: str
    judge: ModelJudge


def _judged(grades: Grades) -> list[Judged]:
    judged = []
    for item, verdict in zip(grades.items, grades.verdicts[PLAIN], strict=True):
        judged.append(Judged(item, item.human(grades.criterion) or "", verdict))
    return judged


def _new_notes(
    judge: ModelJudge, on_dev: Grades, misses: Sequence[Judged], caller: Caller
) -> list[str]:
    """Each different list of notes that the judge's model writes, as text."""
    criterion = on_dev.criterion
    calls = []
    for question in ask_for_notes(judge, criterion, misses, on_dev.cut):
        round_number = caller.replay.round_for([question], trials=1)
        calls.append(Call(question, round_number, trial=1))
    caller.fetch(calls)

    bullet = "- "
    if judge.instructions.several_criteria:
        bullet = f"- For {criterion.name}: "
    texts = []
    for call in calls:
        if notes := read_notes(caller.replay.reply(call)):
            texts.append("\n".join(bullet + note for note in notes))
    return list(dict.fromkeys(texts))


def make_drafts(judge: ModelJudge, on_dev: Grades, caller: Caller) -> list[DraftJudge]:
    """Drafts that learn from the judge's mistakes on dev. None if it made none."""
    dev = _judged(on_dev)
    misses = [judged for judged in dev if judged.is_miss]
    if not misses:
        return []
    old = judge.instructions
    by_title: dict[str, Instructions] = {}
    for number, text in enumerate(_new_notes(judge, on_dev, misses, caller)):
        notes = f"{old.notes}\n{text}".strip()
        by_title[f"notes {number + 1}"] = replace(old, notes=notes)
    if chosen := choose_examples(dev):
        examples = (*old.examples, *chosen)
        by_title["examples"] = replace(old, examples=examples)
        if with_notes := by_title.get("notes 1"):
            by_title["notes 1 and examples"] = replace(with_notes, examples=examples)

    drafts = []
    for title, instructions in by_title.items():
        name = f"{judge.name} with {title}"
        changed = replace(judge, name=name, instructions=instructions)
        drafts.append(DraftJudge(title, changed))
    return drafts
