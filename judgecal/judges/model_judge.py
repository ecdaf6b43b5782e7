"""A judge that asks a model, and how a spec describes one."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from judgecal.core.calls import Asker
from judgecal.core.cuts import PassIf
from judgecal.core.errors import Place, Problems
from judgecal.core.fields import CONVERSATION
from judgecal.core.grades import JudgeFacts, JudgeKind
from judgecal.core.items import Item
from judgecal.core.judge import Assignment, Judge, Task
from judgecal.core.labels import ANSWER_FIELDS, Criterion
from judgecal.core.models import Model
from judgecal.core.text import field_name, suggest
from judgecal.dataset.contents import Dataset
from judgecal.dataset.drafts import check_cells
from judgecal.judges.declaration import (
    Declaration,
    JudgeEntry,
    names_key,
    shared_key,
    text_key,
)
from judgecal.judges.model_settings import MODEL_KEYS, parse_model, setting_places
from judgecal.judges.pass_if import PASS_IF_KEY, parse_pass_if
from judgecal.judges.prompts.checks import PromptChecker
from judgecal.judges.prompts.instructions import Instructions
from judgecal.judges.prompts.score_request import sign_asked_for, why_cut_does_not_fit
from judgecal.judges.prompts.variables import fields_in


class ModelJudge(Struct, frozen=True, eq=False, kw_only=True):
    """A model with instructions, which is asked several times about each item."""

    name: str
    model: Model
    instructions: Instructions
    trials: int
    place: Place
    setting_places: Mapping[str, Place] = {}
    members: tuple[Judge, ...] = ()
    pass_if: Mapping[str, PassIf] = {}  # by criterion, where it gives numbers

    @property
    def asker(self) -> Asker:
        return Asker(
            name=self.name,
            model=self.model,
            place=self.place,
            setting_places=self.setting_places,
            one_word=self.instructions.one_word,
        )

    def facts(self, criterion: Criterion) -> JudgeFacts:
        return JudgeFacts(
            name=self.name,
            kind=JudgeKind.MODEL,
            trials=self.trials,
            makers=(self.model.name,),
            models=(self.model,),
            examples=self.instructions.examples,
            shown_fields=self.instructions.shown_fields(criterion),
            both_orders=True,
            can_be_probed=True,
            pass_if=self.pass_if.get(criterion.name),
        )

    def task(self, assignment: Assignment, problems: Problems) -> Task:
        # This imports Jinja, which reading a spec can often do without.
        from judgecal.judges.model_task import ModelTask

        return ModelTask(
            assignment,
            problems,
            facts=self.facts(assignment.criterion),
            asker=self.asker,
            instructions=self.instructions,
        )


def placeholder(name: str, place: Place, *, trials: int) -> ModelJudge:
    """Stands in for a judge with a mistake, so that the rest can still be checked."""
    return ModelJudge(
        name=name,
        model=Model(""),
        instructions=Instructions(),
        trials=trials,
        place=place,
    )


def _why_no_example(name: str, items: Mapping[str, Item]) -> str | None:
    item = items.get(name.strip())
    if item is None:
        dev = [other.id for other in items.values() if not other.holdout]
        return f"there is no item with the id '{name}'. {suggest(name, dev)}"
    if item.holdout:
        return (
            f"'{name}' is in the holdout, which the judge must not learn from."
            " Choose a dev item."
        )
    if not any(item.labels.values()):
        return (
            f"'{name}' has no label, so it cannot be an example."
            " Label it, or choose another."
        )
    return None


def _examples(entry: JudgeEntry) -> tuple[Item, ...]:
    names = entry.keys.get("examples")
    if not names or not entry.dataset.items:
        return ()
    items = {item.id: item for item in entry.dataset.items}
    examples = []
    for index, name in enumerate(names):
        if problem := _why_no_example(name, items):
            entry.problems.add(names.place_of(index), problem)
        else:
            examples.append(items[name.strip()])
    return tuple(examples)


def _has_conversations(dataset: Dataset) -> bool:
    """Beside an answer, a column of that name may only hold a conversation's number."""
    if CONVERSATION in dataset.layout.texts:
        return True
    if CONVERSATION in dataset.layout.shared_fields:
        return True
    return CONVERSATION in dataset.fields and set(ANSWER_FIELDS).isdisjoint(
        dataset.fields
    )


def _instructions(entry: JudgeEntry, *, scored: frozenset[str]) -> Instructions:
    keys = entry.keys
    dataset = entry.dataset
    under_show: tuple[str, ...] = ()
    if "prompt" not in keys:
        under_show = (*map(field_name, keys.get("show", ())), *dataset.layout.show)
    in_templates = fields_in(keys.get("system"), keys.get("prompt"))
    return Instructions(
        prompt=keys.get("prompt"),
        system=keys.get("system"),
        notes=keys.get("notes", "").strip(),
        examples=_examples(entry),
        named_fields=under_show + in_templates,
        one_word=keys.get("reply") == "one word",
        several_criteria=len(dataset.criteria) > 1,
        has_conversations=_has_conversations(dataset),
        has_answers="answer" in dataset.fields,
        scored=scored,
    )


def _pass_if(entry: JudgeEntry) -> dict[str, PassIf]:
    """By criterion, the judge's rule. The built-in prompt fixes its direction."""
    rules = parse_pass_if(entry)
    if "prompt" in entry.keys:
        return rules
    for criterion in entry.dataset.criteria:
        if rule := rules.get(criterion.name):
            rules[criterion.name] = replace(rule, sign=sign_asked_for(criterion))
    return rules


def _check_cuts_fit_the_prompt(judge: ModelJudge, entry: JudgeEntry) -> None:
    if "prompt" in entry.keys:
        return
    for criterion in entry.dataset.criteria:
        pass_if = judge.pass_if.get(criterion.name)
        if not pass_if or not pass_if.given:
            continue
        if problem := why_cut_does_not_fit(pass_if.given, criterion):
            entry.problems.add(pass_if.place, problem)


def _check_descriptions(entry: JudgeEntry) -> None:
    for criterion in entry.dataset.criteria:
        criteria = entry.document["criteria"]
        if criterion.description or criteria[criterion.name].was_rejected(
            "description"
        ):
            continue
        entry.problems.add(
            criteria.place_of(criterion.name),
            "the built-in prompt needs to know what to ask. Give"
            f" '{criterion.name}' a 'description'.",
        )


def _check_wording(entry: JudgeEntry, checker: PromptChecker) -> bool:
    """Check the judge's templates and `show`. False if a template cannot be read."""
    keys = entry.keys
    is_readable = True
    for key in ("prompt", "system"):
        if key in keys and not checker.check_template(keys[key], keys.place_of(key)):
            is_readable = False
    if "prompt" in keys:
        system = keys.get("system", "")
        checker.check_shows_the_item(keys["prompt"], system, keys.place_of("prompt"))
    else:
        _check_descriptions(entry)
    for name in keys.get("show", ()):
        checker.check_field(name, keys.place_of("show"))
    if "prompt" in keys and "show" in keys:
        entry.problems.add(
            keys.place_of("show"),
            "'show' is for the built-in prompt. Put {{ name }} in your own prompt"
            " instead.",
        )
    return is_readable


def _check_extra_fields(
    judge: ModelJudge, entry: JudgeEntry, checker: PromptChecker
) -> None:
    """Check that the other fields which it sees hold no label and no cell error."""
    fields = judge.instructions.named_fields
    place = judge.asker.place_of("prompt")
    if judge.instructions.prompt is None:
        for_all = entry.dataset.layout.show  # checked where the spec names them
        fields = ("expected", *[name for name in fields if name not in for_all])
        place = judge.asker.place_of("show")
    checker.check_shows_no_label(judge.name, dict.fromkeys(fields), place)
    check_cells(entry.dataset.items, fields, entry.dataset.layout, entry.problems)


def _parse(entry: JudgeEntry) -> Judge:
    checker = PromptChecker(entry.dataset, entry.problems)
    is_readable = _check_wording(entry, checker)
    pass_if = _pass_if(entry)
    judge = ModelJudge(
        name=entry.name,
        model=parse_model(entry),
        instructions=_instructions(entry, scored=frozenset(pass_if)),
        pass_if=pass_if,
        trials=entry.trials,
        place=entry.place,
        setting_places=setting_places(entry),
    )
    _check_extra_fields(judge, entry, checker)
    _check_cuts_fit_the_prompt(judge, entry)
    if not is_readable:
        return replace(judge, instructions=Instructions())
    for criterion in entry.dataset.criteria:
        if judge.instructions.prompt is None or criterion.scale.pairwise:
            facts = judge.facts(criterion)
            checker.check_shows_the_answers(
                facts, criterion, needed_by="this judge", place=entry.place
            )
    return judge


KIND = Declaration(
    marker=None,
    keys={
        "prompt": text_key(
            "What the model is asked. {{ name }} puts in a field of the item or its"
            " case, {{ rubric }} the criterion, and {{ examples }} the examples. Leave"
            " it out for the built-in prompt.",
            example="Is this reply right? {{ question }} {{ answer }}",
        ),
        "system": text_key(
            "Standing instructions, sent as the system prompt.",
            example="You check one thing about a support reply.",
        ),
        "notes": text_key(
            "Advice for this judge alone. It joins {{ rubric }}, or goes first if the"
            " prompt has no rubric.",
            example="A promise that we cannot keep is a fail.",
        ),
        "examples": names_key(
            "Ids of labelled items to show the judge as worked examples. They are left"
            " out of its figures, and cannot come from the holdout.",
            example=["b01", "b02"],
        ),
        "show": names_key(
            "Fields for the built-in prompt to show, besides question, context,"
            " expected, the conversation and the answer.",
            example=["plan"],
        ),
        "reply": {
            "description": (
                "explained (the default) asks for a short reason and then the verdict."
                " one word sends your prompt as written."
            ),
            "type": "string",
            "enum": ["explained", "one word"],
        },
        "pass_if": PASS_IF_KEY,
        **{key: shared_key(key) for key in MODEL_KEYS},
    },
    parse=_parse,
)
