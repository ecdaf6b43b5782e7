"""Each slip in a spec gives one message: its place, what is wrong, and the fix."""

import pytest
from support import SPEC, judgecal, run, write

GOOD = """\
title: Parcels
model: claude-opus-5-5
trials: 3
criteria:
  correct:
    description: The reply is right.
    scale: pass/fail
gate:
  kappa: at least 0.80
  unstable: at most 10%
judges:
  first:
    prompt: |
      Is this right?
      {{ question }} {{ answer }}
cases:
  late-parcel:
    question: Where is my parcel?
items:
  - id: p1
    case: late-parcel
    topic: delivery
    answer: It is on its way.
    human: pass
  - id: p2
    case: late-parcel
    topic: delivery
    answer: No idea.
    human: fail
"""
PROMPT = "prompt: |\n      Is this right?\n      {{ question }} {{ answer }}"
CRITERIA = (
    "criteria:\n  correct:\n    description: The reply is right.\n    scale:"
    " pass/fail\n"
)


def edited(*changes):
    text = GOOD
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return write(SPEC, text)


def added(text):
    """A change that puts new keys on line 1."""
    return "title: Parcels", text


def in_judge(text):
    """A change that puts a key on line 13."""
    return "  first:\n", f"  first:\n    {text}\n"


SLIPS = {
    "unknown key": ("trials:", "trails:", 3, "Did you mean 'trials'?"),
    "misspelt required key": ("criteria:", "critera:", 4, "Did you mean 'criteria'?"),
    "capital in a key": ("judges:", "Judges:", 11, "Did you mean 'judges'?"),
    "misspelt metric": ("kappa:", "kapa:", 9, "Did you mean 'kappa'?"),
    "misspelt prompt key": ("prompt:", "promt:", 13, "Did you mean 'prompt'?"),
    "temperature": (*in_judge("temperature: 0"), 13, "'temperature' is not a key"),
    "top key indented": (*in_judge("trials: 3"), 13, "belongs at the top level"),
    "bar outside the gate": (*added("kappa: 0.8"), 1, "belongs under 'gate'"),
    "repeated key": (*added("trials: 5"), 3, "already on line 1"),
    "missing key": (CRITERIA, "", 1, "'criteria' is missing"),
    "colon in text": ("No idea.", "Note: no idea.", 28, "colon in this text"),
    "colon ending text": ("No idea.", "Try this:", 28, "colon in this text"),
    "tab": ("    scale", "\t\tscale", 7, "tab"),
    "one tab for two levels": ("    scale", "\tscale", 7, "tab"),
    "tab in a prompt": ("      {{ question", "\t{{ question", 15, "tab"),
    "unquoted braces": (PROMPT, "prompt: {{ answer }}", 13, "single quotes"),
    "unquoted braces and text": (PROMPT, "prompt: {{ answer }} is right?", 13, "{{"),
    "text cut at a hash": (
        "No idea.",
        "See issue #42 for more.",
        28,
        "dropping '#42 for more.'",
    ),
    "text that is all comment": (
        "No idea.",
        "#1 is the answer",
        28,
        "dropping '#1 is the answer'",
    ),
    "leading ampersand": ("No idea.", "&co Ltd", 28, "drop '&co'"),
    "leading star": ("No idea.", "*Sorry* no", 28, "single quotes"),
    "leading bang": ("No idea.", "!important news", 28, "drop '!important'"),
    "leading at sign": ("No idea.", "@support knows", 28, "single quotes"),
    "leading bracket": ("No idea.", "[draft] text", 28, "single quotes"),
    "quote then text": ("No idea.", '"Hi" she said', 28, "quotes"),
    "apostrophe in quotes": ("No idea.", "'it's late'", 28, "quotes"),
    "unclosed quote": ("No idea.", '"No idea.', 28, "quote"),
    "backslash that changes text": ("No idea.", r'"C:\new"', 28, "single quotes"),
    "backslash that is no code": ("No idea.", r'"C:\Users"', 28, "single quotes"),
    "control character": ("No idea.", "No\x1b idea.", 28, "control character"),
    "no space after colon": ("trials: 3", "trials:3", 3, "Write 'trials: 3'"),
    "no space in a block": (
        "kappa: at least 0.80",
        "kappa:0.80",
        9,
        "Write 'kappa: 0.80'",
    ),
    "no colon": ("judges:", "judges", 11, "colon"),
    "no-break space": ("trials: 3", "trials:\xa03", 3, "ordinary space"),
    "no-break indent": ("    scale", "\xa0\xa0\xa0\xa0scale", 7, "ordinary space"),
    "indented too little": ("    human: fail", "   human: fail", 29, "Line it up"),
    "indented too much": ("    human: fail", "      human: fail", 29, "Line it up"),
    "unclosed list": (*added("segments: [topic"), 1, "Close each bracket"),
    "code fence": (*added("```yaml"), 1, "Delete this line"),
    "sign for a bar": ("at least 0.80", ">= 0.8", 9, "'at least'"),
    "floor pointing down": (
        "at least 0.80",
        "at most 0.80",
        9,
        "Write 'at least 0.80'",
    ),
    "ceiling pointing up": ("at most 10%", "at least 10%", 10, "Write 'at most 10%'"),
    "percent sign left out": (
        "at most 10%",
        "at most 10",
        10,
        "Did you mean 'at most 10%'?",
    ),
    "kappa as a whole number": (
        "at least 0.80",
        "80",
        9,
        "Did you mean 'at least 0.80'?",
    ),
    "bar that is no number": ("at least 0.80", ".nan", 9, "at least 0.80"),
    "bar for another scale": ("kappa:", "spearman:", 9, "is for a range"),
    "instability with one trial": ("trials: 3", "trials: 1", 10, "one trial"),
    "trials in words": ("trials: 3", "trials: three", 3, "For example: trials: 3"),
    "too many trials": ("trials: 3", "trials: 26", 3, "from 1 to 25"),
    "unknown scale": ("pass/fail", "pass/fial", 7, "Write pass/fail"),
    "backward range": ("pass/fail", "5-1", 7, "low to high"),
    "one category": ("pass/fail", "[good]", 7, "at least 2"),
    "unknown variable": ("{{ answer }}", "{{ anwser }}", 15, "Did you mean 'answer'?"),
    "label in the prompt": (
        "{{ answer }}",
        "{{ answer }} {{ Human }}",
        15,
        "must never see",
    ),
    "label shown": (PROMPT, "show: [human]", 13, "must never see"),
    "unclosed variable": ("{{ answer }}", "{{ answer }", 15, "{{ name }}"),
    "single braces": (
        "{{ question }} {{ answer }}",
        "{question} {answer}",
        15,
        "{{ question }}",
    ),
    "huge number in a prompt": (
        "{{ answer }}",
        "{{ %s }}" % ("9" * 5000),
        14,
        "Simplify",
    ),
    "unknown case": (
        "case: late-parcel",
        "case: late-parcl",
        21,
        "Did you mean 'late-parcel'?",
    ),
    "unknown label": ("human: fail", "human: fial", 29, "Did you mean 'fail'?"),
    "repeated id": ("id: p2", "id: p1", 25, "repeated from specs/demo.yaml:20"),
    "misspelt label key": ("human: fail", "humna: fail", 29, "Did you mean 'human'?"),
    "label on a case": (
        "question: Where",
        "human: pass\n    question: Where",
        17,
        "each item",
    ),
    "case without fields": ("\n    question: Where", " Where", 17, "question:"),
    "unknown candidate": (*added("candidate: frist"), 1, "Did you mean 'first'?"),
    "unknown segment": (*added("segments: [topik]"), 1, "Did you mean 'topic'?"),
    "segments without brackets": (*added("segments: topic, case"), 1, "[topic, case]"),
    "unknown person": (*added("humans: [humna]"), 1, "Did you mean 'human'?"),
    "unknown renamed column": (
        *added("columns: {human: lable}"),
        1,
        "no column or field called 'lable'",
    ),
    "unknown purpose": (
        *added("purpose: release gates"),
        1,
        "Did you mean 'release gate'?",
    ),
    "unknown probe": (*added("probes: [pading]"), 1, "Did you mean 'padding'?"),
    "holdout without percent": (*added("holdout: 40"), 1, "holdout: 40%"),
    "server without scheme": (
        *added("server: localhost:8080"),
        1,
        "http://127.0.0.1:8080",
    ),
    "server that is no address": (
        *added("server: http://[1.2]"),
        1,
        "http://127.0.0.1:8080",
    ),
    "no model": ("model: claude-opus-5-5", "effort: low", 12, "has no model"),
    "empty model": ("model: claude-opus-5-5", "model:", 2, "'model' is empty"),
    "empty description": (" The reply is right.", "", 6, "'description' is empty"),
    "empty prompt": (PROMPT, "prompt:", 13, "'prompt' is empty"),
    "empty verdicts": (PROMPT, "verdicts:", 13, "'verdicts' is empty"),
    "unknown verdict column": (
        PROMPT,
        "verdicts: [id, topics]",
        13,
        "Did you mean 'topic'?",
    ),
    "labels as verdicts": (PROMPT, "verdicts: [id, human]", 13, "people's labels"),
    "unknown example": (*in_judge("examples: [p9]"), 13, "no item with the id 'p9'"),
    "unknown juror": (
        "cases:",
        "  all:\n    jury: [first, secnd]\ncases:",
        17,
        "'secnd' is not a judge",
    ),
    "second document": ("cases:", "---\ncases:", 17, "Remove the ---"),
}


@pytest.mark.parametrize(("old", "new", "line", "words"), SLIPS.values(), ids=SLIPS)
def test_one_slip_gives_one_message_with_its_line_and_fix(old, new, line, words):
    outcome = judgecal("check", edited((old, new)))
    assert (outcome.code, len(outcome.output.splitlines())) == (2, 1), outcome.output
    assert outcome.output.replace("\\demo", "/demo").startswith(f"{SPEC}:{line}: "), (
        outcome.output
    )
    assert words in outcome.output.replace("\\demo", "/demo")


def test_the_spec_without_slips_is_accepted():
    assert "no mistakes. 2 items" in judgecal("check", edited()).output


def test_all_mistakes_come_at_once_in_order_and_before_any_call(api):
    slips = (
        "unknown key",
        "tab",
        "floor pointing down",
        "unknown variable",
        "repeated id",
        "colon in text",
    )
    edited(*(SLIPS[name][:2] for name in slips))
    outcome = run()
    assert [int(line.split(":")[1]) for line in outcome.output.splitlines()] == [
        3,
        7,
        9,
        15,
        25,
        28,
    ]
    assert (outcome.code, api.requests) == (2, [])


def test_text_that_may_have_been_cut_is_pointed_out():
    outcome = judgecal("check", edited(("No idea.", "Press the # key")))
    assert outcome.code == 0
    assert ":28: '# key' was read as a comment" in outcome.output


def test_a_prompt_that_shows_no_field_is_pointed_out():
    outcome = judgecal("check", edited(("{{ question }} {{ answer }}", "Say so.")))
    assert ":13: every item gets the same prompt" in outcome.output


def test_a_password_in_a_server_address_is_not_printed():
    outcome = judgecal(
        "check", edited(added("server: https://me:hunter2@example.test"))
    )
    assert outcome.code == 2
    assert "hunter2" not in outcome.output


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "not a spec"),
        ("- a\n- b", "not a spec"),
        (GOOD.encode("utf-16"), "not UTF-8"),
    ],
    ids=["empty", "a list", "UTF-16"],
)
def test_a_file_that_is_no_spec_is_named_as_such(content, words):
    outcome = judgecal("check", write(SPEC, content))
    assert outcome.code == 2
    assert words in outcome.output


def test_a_mistyped_spec_name_gets_a_suggestion():
    edited()
    assert "Did you mean specs/demo.yaml?" in judgecal("check", "specs/demo.yml").output
    assert "is a folder" in judgecal("check", "specs").output
