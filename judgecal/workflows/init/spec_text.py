"""The text of a drafted spec, with comments that teach the format."""

import re
from collections.abc import Mapping, Sequence

from judgecal.core.labels import Scale, ScaleKind
from judgecal.core.models import SUGGESTED_MODEL
from judgecal.spec.criteria import NEITHER
from judgecal.workflows.init.column import Column, headings, quoted
from judgecal.workflows.init.guess import Guess
from judgecal.workflows.init.guess_fields import FILE_ID, FILE_SPLIT
from judgecal.workflows.init.guess_judges import JudgeColumns
from judgecal.workflows.init.guess_passing import Grading
from judgecal.workflows.init.questions import OpenQuestion
from judgecal.workflows.init.spec_writer import SpecWriter, yaml_list, yaml_text

_HEADER = """\
# yaml-language-server: $schema=../schemas/spec.schema.json
#
# Drafted by `judgecal init` from the names and values of your columns. Read it over.
# A # starts a comment. `judgecal check` on this file explains any mistake.
"""
_FIELD_NOTES = {
    "id": "names each row",
    "case": "rows that share this belong together",
    FILE_ID: "not one for each row, so it cannot be the id",
    FILE_SPLIT: "'split' is kept for a column of dev and holdout",
    "human": "people's labels",
    "question": "what was asked",
    "context": "what the answer could draw on",
    "expected": "what a good answer holds",
    "answer": "the text that is graded",
    "answer_a": "the first answer of the pair",
    "answer_b": "the second",
}
_USUAL_DESCRIPTIONS = {
    ScaleKind.PASS_FAIL: (
        "The answer is correct, and gives the person what they asked for."
    ),
    ScaleKind.RANGE: "How correct and helpful the answer is. Higher is better.",
    ScaleKind.PAIRWISE: "The better answer is the more correct and helpful one.",
}
_EXAMPLE_DESCRIPTION = "The reply answers the question and keeps to our refund policy."
_LAST_NUMBER = re.compile(r"_?\d+(?=\D*$)")


def write_spec(guess: Guess, *, title: str, file: str, sheet: str | None) -> SpecWriter:
    """Write out a guess. `file` is the label file's path from the spec's folder."""
    spec = SpecWriter()
    for line in _HEADER.splitlines():
        spec.line(line)
    spec.setting("title", title)
    _write_items(spec, file=file, sheet=sheet)
    _write_people_and_fields(spec, guess)
    _write_criterion(spec, guess)
    _write_segments(spec, guess.segments)
    _write_gate_and_holdout(spec)
    if guess.unused:
        spec.blank_line()
        spec.comment(f"Columns not used: {quoted(guess.unused)}.")
    _write_judges(spec, guess)
    return spec


def usual_description(guess: Guess) -> str | None:
    """A description to get a first verdict, if the scale says which way is better."""
    if isinstance(guess.grading, OpenQuestion):
        return None
    return _USUAL_DESCRIPTIONS.get(guess.grading.scale.kind)


def scale_name(scale: Scale) -> str:
    """How a spec writes a scale that is not a list of categories."""
    if not scale.ordered:
        return scale.kind.value
    low = scale.labels[0]
    high = scale.labels[-1]
    if int(low) < 0:
        return f"{low} to {high}"
    return f"{low}-{high}"


def _heading_or_list(columns: Sequence[Column]) -> str:
    if len(columns) == 1:
        return yaml_text(columns[0].heading)
    return yaml_list(headings(columns))


def _write_items(spec: SpecWriter, *, file: str, sheet: str | None) -> None:
    spec.blank_line()
    spec.comment("The file of answers, starting from this spec's folder.")
    if sheet is None:
        spec.setting("items", file)
        return
    with spec.block("items"):
        spec.setting("file", file)
        spec.setting("sheet", sheet)


def _write_people_and_fields(spec: SpecWriter, guess: Guess) -> None:
    fields = dict(guess.fields)
    fields.pop("split", None)  # it already has judgecal's name

    if isinstance(guess.people, OpenQuestion):
        advice = (
            "For several people, write a list like [first, second]. If nobody has,"
            " delete the line."
        )
        spec.blank_line()
        spec.leave_open("humans", guess.people, advice=advice)
    elif len(guess.people) > 1:
        spec.blank_line()
        spec.comment("One column for each person who labelled.")
        spec.line(f"humans: {_heading_or_list(guess.people)}")
    elif guess.people:
        fields["human"] = guess.people[0]

    if fields:
        _write_fields(spec, fields)


def _write_fields(
    spec: SpecWriter, fields: Mapping[str, Column | OpenQuestion]
) -> None:
    spec.blank_line()
    spec.comment(
        "What each column is: judgecal's name first, then the name in your file."
    )
    with spec.block("columns"):
        for field, column in fields.items():
            if isinstance(column, OpenQuestion):
                spec.leave_open(field, column)
            else:
                heading = yaml_text(column.heading)
                spec.line(f"{field}: {heading}", note=_FIELD_NOTES[field])


def _write_criterion(spec: SpecWriter, guess: Guess) -> None:
    spec.blank_line()
    spec.comment("What is measured.")
    with spec.block("criteria"), spec.block("quality", note="a name of your choice"):
        _write_description(spec, guess)
        if isinstance(guess.grading, OpenQuestion):
            advice = (
                "Any range of whole numbers works, as does a list of categories like"
                " [good, mixed, bad]."
            )
            spec.leave_open("scale", guess.grading, advice=advice)
        else:
            _write_scale(spec, guess.grading.scale)
            _write_passing(spec, guess.grading)


def _write_description(spec: SpecWriter, guess: Guess) -> None:
    if not guess.needs_a_model:
        spec.line(f"#description: {_EXAMPLE_DESCRIPTION}")
    elif description := usual_description(guess):
        spec.comment(
            "This is what the judge looks for. Make it say what your people looked"
            " for, such as:"
        )
        spec.comment(_EXAMPLE_DESCRIPTION)
        spec.line(f"description: {description}")
    else:
        question = OpenQuestion("What should the judge look for?", choices=())
        advice = f"Say it as you would to a colleague, such as: {_EXAMPLE_DESCRIPTION}"
        spec.leave_open("description", question, advice=advice)


def _write_scale(spec: SpecWriter, scale: Scale) -> None:
    if scale.kind is ScaleKind.CATEGORIES:
        spec.line(f"scale: {yaml_list(scale.labels)}")
    else:
        note = "pass/fail, a range such as 1-5, a list of categories, or pairwise"
        spec.line(f"scale: {scale_name(scale)}", note=note)


def _write_passing(spec: SpecWriter, grading: Grading) -> None:
    scale, passing = grading
    if isinstance(passing, OpenQuestion):
        advice = f"If one is no better than the other, write {NEITHER}."
        spec.leave_open("passing", passing, advice=advice)
    elif passing:
        note = "the labels that count as a pass"
        spec.line(f"passing: {yaml_list(passing)}", note=note)
    elif scale.kind in (ScaleKind.RANGE, ScaleKind.CATEGORIES):
        # The example is the highest score, or the commonest category.
        example = scale.labels[-1] if scale.ordered else scale.labels[0]
        spec.comment(
            "To see how many fails the judge catches, say which labels count as a pass:"
        )
        spec.line(f"#passing: [{yaml_text(example)}]")


def _write_segments(spec: SpecWriter, segments: Sequence[Column]) -> None:
    if not segments:
        return
    spec.blank_line()
    spec.line(
        f"segments: {yaml_list(headings(segments))}",
        note="results are also given for each value of these",
    )


def _write_gate_and_holdout(spec: SpecWriter) -> None:
    spec.blank_line()
    spec.comment(
        "This sets the bars that the judge must clear: release gate (the strictest),"
        " regression signal"
    )
    spec.comment(
        "or triage filter. For bars of your own, remove the # from the two lines below"
        " it."
    )
    spec.line("purpose: release gate")
    spec.line("#gate:")
    spec.line("#  kappa: at least 0.70")
    spec.blank_line()
    spec.comment(
        "If you mean to tune a judge, remove this # first. It keeps some answers"
        " unseen, as a fair test."
    )
    spec.line("#holdout: 40%")


def _write_judges(spec: SpecWriter, guess: Guess) -> None:
    spec.blank_line()
    spec.comment(
        "All judges are measured. The last is the candidate, which the gate decides on."
    )
    with spec.block("judges"):
        if guess.needs_a_model:
            _write_model_judge(spec, guess.unused)
        elif isinstance(guess.judges, OpenQuestion):
            advice = (
                f"If there is none, put 'model: {SUGGESTED_MODEL}' in place of the"
                " line, and add a description above."
            )
            with spec.block("current"):
                spec.leave_open("verdicts", guess.judges, advice=advice)
        else:
            names = _judge_names(guess.judges)
            for name, judge in zip(names, guess.judges, strict=True):
                _write_column_judge(spec, name, judge)


def _write_model_judge(spec: SpecWriter, unused: Sequence[Column]) -> None:
    note = (
        "with no prompt of its own, it uses judgecal's, built around your description"
    )
    with spec.block("claude", note=note):
        spec.line(f"model: {SUGGESTED_MODEL}")
        if column := next(filter(_is_worth_showing, unused), None):
            spec.comment(
                "It sees the question, context, expected and answer. To show it"
                " another column:"
            )
            spec.line(f"#show: [{yaml_text(column.heading)}]")


def _is_worth_showing(column: Column) -> bool:
    """Whether it holds text that is not a rater's, and so gives no label away."""
    return not (column.is_empty or column.could_be_labels or column.names_a_rater)


def _judge_names(judges: Sequence[JudgeColumns]) -> list[str]:
    """Name judges for their columns: `gpt_run_1` and `gpt_run_2` make `gpt_runs`."""
    if len(judges) == 1:
        return ["current"]
    names = []
    for judge in judges:
        name = judge.trials[0].name
        plural = _LAST_NUMBER.sub("s", name, count=1)
        if len(judge.trials) > 1 and plural not in names:
            name = plural
        names.append(name)
    return names


def _write_column_judge(spec: SpecWriter, name: str, judge: JudgeColumns) -> None:
    if len(judge.trials) > 1:
        note = "one column for each trial"
    else:
        note = "the column with its verdicts"
    with spec.block(yaml_text(name)):
        spec.line(f"verdicts: {_heading_or_list(judge.trials)}", note=note)
        if judge.reasons:
            reasons = _heading_or_list(judge.reasons)
            spec.line(f"reasons: {reasons}", note="shown beside each disagreement")
