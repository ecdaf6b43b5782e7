"""The text of a drafted spec, with comments that teach the format."""

import math
import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

import yaml

from judgecal.core.text import excerpt, listing
from judgecal.spec.criteria import NEITHER
from judgecal.spec.schema import FILL_IN
from judgecal.workflows.init.column import Column, names, quoted
from judgecal.workflows.init.guess import Guess, JudgeColumns
from judgecal.workflows.init.questions import OpenQuestion

MODEL = "claude-opus-5-5"
_PLAIN = re.compile(r"[\w.](?:[\w ./\-]*[\w.])?")
_MEANINGS = {
    "id": "names each row",
    "case": "rows that share this belong together",
    "file_id": "not one for each row, so it cannot be the id",
    "file_split": "'split' is kept for a column of dev and holdout",
    "human": "people's labels",
    "question": "what was asked",
    "context": "what the answer could draw on",
    "expected": "what a good answer holds",
    "answer": "the text that is graded",
    "answer_a": "the first answer of the pair",
    "answer_b": "the second",
}


def _text(text: str) -> str:
    """Text that judgecal and any editor read back as it is, even `no`, `007` or `a: b`."""
    if (
        _PLAIN.fullmatch(text)
        and text.isascii()
        and not text[0].isdigit()
        and yaml.safe_load(text) == text
    ):
        return text
    return yaml.safe_dump(
        text, default_style='"', allow_unicode=True, width=math.inf
    ).strip()


def _list(texts: Sequence[str]) -> str:
    return f"[{', '.join(map(_text, texts))}]"


def _columns(columns: Sequence[Column]) -> str:
    return _list(names(columns)) if len(columns) > 1 else _text(columns[0].written)


def _comment(text: str, indent: str = "") -> list[str]:
    legible = "".join(letter if letter.isprintable() else " " for letter in text)
    return wrap(
        legible,
        100,
        initial_indent=f"{indent}# ",
        subsequent_indent=f"{indent}# ",
        break_on_hyphens=False,
    )


def _open(
    key: str, question: OpenQuestion, indent: str = "", advice: str = ""
) -> Iterator[str]:
    likely = listing(map(excerpt, question.choices), "or", most=20)
    yield from _comment(
        f"{question.text} {f'It could be {likely}. ' if likely else ''}{advice}", indent
    )
    yield f"{indent}{key}: {FILL_IN}"


def _items(guess: Guess, file: str, sheet: str | None) -> Iterator[str]:
    yield "# The file of answers, starting from this spec's folder."
    if sheet is None:
        yield f"items: {_text(file)}"
    else:
        yield from ("items:", f"  file: {_text(file)}", f"  sheet: {_text(sheet)}")
    fields, people = dict(guess.fields), guess.people
    if isinstance(people, OpenQuestion):
        advice = (
            "For several people, write a list like [first, second]. If nobody has,"
            " delete the line."
        )
        yield from ("", *_open("humans", people, advice=advice))
    elif len(people) > 1:
        yield from (
            "",
            "# One column for each person who labelled.",
            f"humans: {_columns(people)}",
        )
    elif people:
        fields["human"] = people[0]
    fields.pop("split", None)
    if fields:
        yield from (
            "",
            "# What each column is: judgecal's name first, then the name in your file.",
            "columns:",
        )
    for field, column in fields.items():
        if isinstance(column, OpenQuestion):
            yield from _open(field, column, "  ")
        else:
            yield f"  {field}: {_text(column.written)}  # {_MEANINGS[field]}"


def usual_description(guess: Guess) -> str | None:
    """Enough for a first verdict, where the scale says which way is better."""
    if isinstance(guess.labels, OpenQuestion):
        return None
    return {
        "pass/fail": "The answer is correct, and gives the person what they asked for.",
        "range": "How correct and helpful the answer is. Higher is better.",
        "pairwise": "The better answer is the more correct and helpful one.",
    }.get(guess.labels.scale.kind)


def _criterion(guess: Guess) -> Iterator[str]:
    yield from (
        "# What is measured.",
        "criteria:",
        "  quality:  # a name of your choice",
    )
    example = "The reply answers the question and keeps to our refund policy."
    if guess.judges == [] and (usual := usual_description(guess)):
        yield (
            "    # This is what the judge looks for. Make it say what your people"
            " looked for, such as:"
        )
        yield from (f"    # {example}", f"    description: {usual}")
    elif guess.judges == []:
        question = OpenQuestion("What should the judge look for?", ())
        yield from _open(
            "description",
            question,
            "    ",
            f"Say it as you would to a colleague, such as: {example}",
        )
    else:
        yield f"    #description: {example}"
    if isinstance(guess.labels, OpenQuestion):
        advice = (
            "Any range of whole numbers works, as does a list of categories like [good,"
            " mixed, bad]."
        )
        yield from _open("scale", guess.labels, "    ", advice)
        return
    written, passing = guess.labels
    if isinstance(written, str):
        yield (
            f"    scale: {written}  # pass/fail, a range such as 1-5, a list of"
            " categories, or pairwise"
        )
    else:
        yield f"    scale: {_list(written)}"
    if isinstance(passing, OpenQuestion):
        advice = f"If one is no better than the other, write {NEITHER}."
        yield from _open("passing", passing, "    ", advice)
    elif passing:
        yield f"    passing: {_list(passing)}  # the labels that count as a pass"
    elif written not in ("pass/fail", "pairwise"):
        best = guess.labels.scale.labels[-1 if isinstance(written, str) else 0]
        yield (
            "    # To see how many fails the judge catches, say which labels count as a"
            " pass:"
        )
        yield f"    #passing: {_list([best])}"


def _column_judges(judges: Sequence[JudgeColumns]) -> Iterator[str]:
    taken: set[str] = set()
    for trials, reasons in judges:
        name = (
            trials[0].name
            if len(trials) == 1
            else re.sub(r"_?\d+(?=\D*$)", "s", trials[0].name, count=1)
        )
        name = (
            "current" if len(judges) == 1 else trials[0].name if name in taken else name
        )
        taken.add(name)
        yield f"  {_text(name)}:"
        what = (
            "one column for each trial"
            if len(trials) > 1
            else "the column with its verdicts"
        )
        yield f"    verdicts: {_columns(trials)}  # {what}"
        if reasons:
            yield f"    reasons: {_columns(reasons)}  # shown beside each disagreement"


def _judges(guess: Guess) -> Iterator[str]:
    yield from (
        (
            "# All judges are measured. The last is the candidate, which the gate"
            " decides on."
        ),
        "judges:",
    )
    if isinstance(guess.judges, OpenQuestion):
        advice = (
            f"If there is none, put 'model: {MODEL}' in place of the line, and add a"
            " description above."
        )
        yield from ("  current:", *_open("verdicts", guess.judges, "    ", advice))
    elif guess.judges:
        yield from _column_judges(guess.judges)
    else:
        yield (
            "  claude:  # with no prompt of its own, it uses judgecal's, built around"
            " your description"
        )
        yield f"    model: {MODEL}"
        if prose := [
            column
            for column in guess.unused
            if column.texts and not column.kind and not column.role
        ]:
            yield (
                "    # It sees the question, context, expected and answer. To show it"
                " another column:"
            )
            yield f"    #show: {_list(names(prose[:1]))}"


def draft(guess: Guess, title: str, file: str, sheet: str | None) -> str:
    segments = [
        (
            f"segments: {_list(names(guess.segments))}  # results are also given for"
            " each value of these"
        )
    ]
    parts = [
        [
            "# yaml-language-server: $schema=../schemas/spec.schema.json",
            "#",
            (
                "# Drafted by `judgecal init` from the names and values of your"
                " columns. Read it over."
            ),
            (
                "# A # starts a comment. `judgecal check` on this file explains any"
                " mistake."
            ),
            f"title: {_text(title)}",
        ],
        _items(guess, file, sheet),
        _criterion(guess),
        segments if guess.segments else [],
        [
            (
                "# This sets the bars that the judge must clear: release gate (the"
                " strictest), regression signal"
            ),
            (
                "# or triage filter. For bars of your own, remove the # from the two"
                " lines below it."
            ),
            "purpose: release gate",
            "#gate:",
            "#  kappa: at least 0.70",
        ],
        [
            (
                "# If you mean to tune a judge, remove this # first. It keeps some"
                " answers unseen, as a fair test."
            ),
            "#holdout: 40%",
        ],
        _comment(f"Columns not used: {quoted(guess.unused)}.") if guess.unused else [],
        _judges(guess),
    ]
    return "\n\n".join(filter(None, map("\n".join, parts))) + "\n"
