"""The text of a drafted spec, with comments that teach the format."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from judgecal.core.cuts import FIND_IT
from judgecal.core.labels import Scale, ScaleKind, means_not_applicable
from judgecal.core.models import SUGGESTED_MODEL
from judgecal.files.opening import path_from
from judgecal.spec.criteria import NEITHER
from judgecal.workflows.init.column import Column
from judgecal.workflows.init.column_lists import headings, quoted
from judgecal.workflows.init.guess import WHICH_SCALE, Guess
from judgecal.workflows.init.guess_criteria import CriterionGuess
from judgecal.workflows.init.guess_fields import FILE_ID, FILE_SPLIT
from judgecal.workflows.init.guess_passing import Grading
from judgecal.workflows.init.guess_scale import scale_name
from judgecal.workflows.init.questions import OpenQuestion
from judgecal.workflows.init.rater_names import NamedJudge, RaterNames
from judgecal.workflows.init.spec_writer import SpecWriter, yaml_list, yaml_text

_HEADER = """\
# yaml-language-server: $schema=../schemas/spec.schema.json
#
# Drafted by `judgecal init` from the names and values of your columns. Read it over.
# A # starts a comment. `judgecal check` on this file explains any mistake.
"""
_GATE_AND_HOLDOUT = """
# This sets the bars that the judge must clear: release gate (the strictest), \
regression signal
# or triage filter. For bars of your own, remove the # from the two lines below it.
purpose: release gate
#gate:
#  kappa: at least 0.70

# If you mean to tune a judge, remove this # first. It keeps some answers \
unseen, as a fair test.
#holdout: 40%
"""
_FIELD_NOTES = {
    "id": "names each row",
    "case": "rows that share this belong together",
    FILE_ID: "not one for each row, so it cannot be the id",
    FILE_SPLIT: "'split' is kept for a column of dev and holdout",
    "human": "people's labels",
    "agrees": "whether a person agreed with the judge",
    "disagrees": "whether a person disagreed with the judge",
    "rater": "whose label each row has",
    "criterion": "what each row's label is about",
    "conversation": "the turns",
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
_WHEN_IT_APPLIES = OpenQuestion("People marked some items N/A. When does it apply?")
_EXAMPLE_DESCRIPTION = "The reply answers the question and keeps to our refund policy."


def write_spec(
    guess: Guess, *, title: str, folder: Path, pass_if: str | None
) -> SpecWriter:
    """Write out a guess. `folder` is where the spec will be."""
    spec = SpecWriter()
    names = RaterNames(guess)
    spec.lines(_HEADER)
    spec.setting("title", title)
    _write_items(spec, guess.files.options, folder)
    _write_people_and_fields(spec, guess, names)
    spec.section("What is measured.")
    with spec.block("criteria"):
        for criterion in guess.criteria:
            _write_criterion(spec, criterion, guess)
    _write_segments(spec, guess.segments)
    spec.lines(_GATE_AND_HOLDOUT)
    if guess.unused:
        spec.section(f"Columns not used: {quoted(guess.unused)}.")
    _write_judges(spec, guess, names, pass_if=pass_if or FIND_IT)
    return spec


def usual_description(guess: Guess) -> str | None:
    """A description to get a first verdict, if the scale says which way is better."""
    grading = guess.gradings.get(guess.criteria[0].name)
    if grading is None or len(guess.criteria) > 1:
        return None
    description = _USUAL_DESCRIPTIONS.get(grading.scale.kind)
    if description and "conversation" in guess.fields and "answer" not in guess.fields:
        return description.replace("answer", "agent's help")
    return description


def _one_or_list(names: Sequence[str]) -> str:
    if len(names) == 1:
        return yaml_text(names[0])
    return yaml_list(names)


def _write_items(
    spec: SpecWriter, files: Mapping[Path, Mapping[str, Any]], folder: Path
) -> None:
    spec.section("Where the answers are, starting from this spec's folder.")
    if len(files) == 1 and not any(files.values()):
        spec.setting("items", path_from(folder, next(iter(files))))
        return
    with spec.block("items"):
        for file, own in files.items():
            with spec.list_entry(is_alone=len(files) == 1):
                spec.setting("file", path_from(folder, file))
                for key, value in own.items():
                    if key == "columns":
                        _write_columns(spec, value)
                    else:
                        spec.setting(key, value)


def _write_columns(
    spec: SpecWriter, columns: Mapping[str, list[str] | OpenQuestion]
) -> None:
    if not columns:
        return
    with spec.block("columns"):
        for name, written in columns.items():
            if isinstance(written, OpenQuestion):
                spec.leave_open(name, written)
            else:
                note = _FIELD_NOTES.get(name, "")
                spec.line(f"{yaml_text(name)}: {_one_or_list(written)}", note=note)


def _write_people_and_fields(spec: SpecWriter, guess: Guess, names: RaterNames) -> None:
    people = guess.criteria[0].people
    if isinstance(people, OpenQuestion):
        advice = (
            "For several people, write a list like [first, second]. If nobody has,"
            " delete the line."
        )
        spec.blank_line()
        spec.leave_open("humans", people, advice=advice)
    elif names.humans:
        spec.section("The people who labelled.")
        spec.line(f"humans: {yaml_list(names.humans)}")
    if guess.ignore:
        spec.blank_line()
        note = "no label: these rows are counted and left out"
        spec.line(f"ignore: {yaml_list(guess.ignore)}", note=note)

    columns: dict[str, list[str] | OpenQuestion] = {}
    for name, field in guess.fields.items():
        if isinstance(field, OpenQuestion):
            columns[name] = field
        elif isinstance(field, list):
            columns[name] = headings(field)
        elif name != field.heading or (guess.files.is_plain and name != "split"):
            columns[name] = [field.heading]
    columns.update(names.renames)
    if columns:
        spec.section(
            "What each column is: judgecal's name first, then the name in your file."
        )
        _write_columns(spec, columns)


def _write_criterion(spec: SpecWriter, criterion: CriterionGuess, guess: Guess) -> None:
    with spec.block(yaml_text(criterion.name)):
        _write_description(spec, guess)
        if guess.needs_a_model and any(map(_has_not_applicable, criterion.labels)):
            advice = "Such as: The customer asks for a refund."
            spec.leave_open("applies", _WHEN_IT_APPLIES, advice=advice)
        grading = guess.gradings.get(criterion.name)
        if grading is None:
            advice = (
                "Any other range works, as does a list of categories like"
                " [good, mixed, bad]."
            )
            spec.leave_open("scale", WHICH_SCALE, advice=advice)
        else:
            _write_scale(spec, grading.scale)
            _write_passing(spec, grading)


def _has_not_applicable(column: Column) -> bool:
    return any(map(means_not_applicable, column.counts))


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
        question = OpenQuestion("What should the judge look for?")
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


def _write_judges(
    spec: SpecWriter, guess: Guess, names: RaterNames, *, pass_if: str
) -> None:
    verdicts = guess.criteria[0].verdicts
    spec.section(
        "All judges are measured. The last is the candidate, which the gate decides on."
    )
    with spec.block("judges"):
        if guess.needs_a_model:
            _write_model_judge(spec, guess.unused)
        elif isinstance(verdicts, OpenQuestion):
            advice = (
                f"If there is none, put 'model: {SUGGESTED_MODEL}' in place of the"
                " line, and add a description above."
            )
            with spec.block("current"):
                spec.leave_open("verdicts", verdicts, advice=advice)
        else:
            for name, judge in names.judges.items():
                with spec.block(yaml_text(name)):
                    _write_column_judge(spec, judge)
                    _write_pass_if(spec, judge.scored, guess, pass_if=pass_if)


def _write_model_judge(spec: SpecWriter, unused: Sequence[Column]) -> None:
    note = (
        "with no prompt of its own, it uses judgecal's, built around your description"
    )
    with spec.block("claude", note=note):
        spec.line(f"model: {SUGGESTED_MODEL}")
        if column := next(filter(_is_worth_showing, unused), None):
            spec.comment(
                "It sees the question, context, expected, conversation and answer. To"
                " show it another column:"
            )
            spec.line(f"#show: [{yaml_text(column.heading)}]")


def _is_worth_showing(column: Column) -> bool:
    """Whether it holds text that is not a rater's, and so gives no label away."""
    return not (column.is_empty or column.could_be_labels or column.names_a_rater)


def _write_column_judge(spec: SpecWriter, judge: NamedJudge) -> None:
    note = "where its verdicts are"
    if len(judge.verdicts) > 1:
        note = "one column for each trial"
    spec.line(f"verdicts: {_one_or_list(judge.verdicts)}", note=note)
    if judge.reasons:
        reasons = _one_or_list(judge.reasons)
        spec.line(f"reasons: {reasons}", note="shown beside each disagreement")


def _write_pass_if(
    spec: SpecWriter, scored: Sequence[str], guess: Guess, *, pass_if: str
) -> None:
    if not scored:
        return
    spec.comment(
        f"Which of its scores pass: a cut such as 'at least 0.7', or '{FIND_IT}'."
    )
    if len(scored) == len(guess.criteria):
        spec.setting("pass_if", pass_if)
        return
    with spec.block("pass_if"):
        for criterion in scored:
            spec.setting(yaml_text(criterion), pass_if)
