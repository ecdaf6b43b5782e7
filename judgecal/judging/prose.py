"""Finds where a text states a label, and every sign that it could mean another.

Few places state a label and many are a sign of one, because a sign can only take a verdict away.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator

from judgecal.model import UNSURE, Criterion

NOUNS = "output|assistant|response|answer|option|reply|model"
TICKS = "✅✔✓☑👍"
CROSSES = "❌✗✘✖✕❎👎🚫⛔"
_YES_OR_NO = ("yes", "no", "true", "false", "y", "n", "1", "0")
_MARKERS = "verdict|decision|judge?ment|winner|grade|rating|score|final answer"
_HEADINGS = f"{_MARKERS}|result|label|category|classification|evaluation|assessment|conclusion|overall"
_START = r"(?:^(?:- )?|(?<=[.!?] )|(?<=。)|(?<=, )(?=so ))"
_LEAD_IN = r"(?:(?:so|therefore|thus|hence|overall|in conclusion|here is|my|the|final|total|is),? ){0,5}"
_END = rf"(?= ?(?:$|[.,](?!\d)|[;:!(<。–—{TICKS}{CROSSES}]|- |because|since))"
_BETTER = r" (?:is (?:\w+ly |much |the )?(?:better|best|winner)|wins)\b"
_CUES = rf"(?:{_MARKERS}) (?:is|of|to)|an?|say|should(?: be)?|choose|prefer|(?:it|that)(?: as| to|(?= \d))"
_SUBJECT = rf"\b(?:it|this|that|the (?:{NOUNS}|candidate))(?:'s| is| does)?"
_NEGATION = r"(?: ?\b(?:not?|never|nothing|without)|n't)(?: (?!so|and|but)\w+){0,4}?"
_ANSWER = r" ?[:=?-] ?(?:yes|true|(?P<no>no|false|n|0))(?:$|[.,])"

_NOISE = re.compile(r"(?m)[\u200b-\u200f\u2060\ufeff\u00ad\ufe0f*]|^#+|```\w*|\b_+|(?<!_)_+\b")
_QUOTATION = re.compile(r"""(?m)["“][^"“”\n]{0,300}["”]|(?<!\w)['`][^'`\n]{0,300}['`](?!\w)|^>.*""")
_HEADING = re.compile(rf"(?m)[<\[]({_HEADINGS})[>\]]:?|^((?:my |final ){{0,2}}(?:{_HEADINGS}))$")
# Other measures, and phrases in which "correct" and "fail" do not judge the answer.
_BESIDE_THE_POINT = re.compile(
    r"\b(?:(?:confidence|certainty|probability|hallucination|toxicity|severity|risk|error|count|length|min|max"
    r"|maximum|out of|id|worse|loser)s?(?::? (?:score|rating|level|rate|found))?: "
    r"(?:[\d./]+|[ab]|none|yes|no|true|false)|the correct|correct answer|fails? to)\b"
)
# The top of the scale that the reply says it used.
_TOP = re.compile(
    r"(?:\bmax[a-z ]{0,12}|[\n(,:-] ?out of[a-z ]{0,12}|\bscale[a-z :]{0,9}(?:\d ?(?:-|to))?"
    r"|\(\d-|\b(?=\d+(?:-point)? scale)):? ?(\d+)\b(?!-\d| to| words)"
)
_ODD_VERDICT = re.compile(r"(?m)(?:verdict|decision|winner|result|correct): ((?:\w+ )?[^\W\d]+)\.?$")
_CORRECTION = re.compile(
    r"[\n.,;:(-] ?(?:but |on |upon )?"
    r"(?:actually|wait\b|hmm|correction|reflection|second thought|scratch that|i mean|i retract|revis|edit:)"
)
_HEDGE = re.compile(r"\b(?:but|however|although|though|maybe|partly|partially|unless)\b")
_REFUSAL = re.compile(
    r"\b(?:(?:i|we)(?:'| (?!think|believe|agree))\w+|sorry|thanks?|please|of course|here is|unable|can't"
    r"|cannot|impossible|unclear|not enough|guidelines|this request|evaluat\w+|to (?:assess|judge|grade))\b"
)


def plain(text: str) -> str:
    """Lower case and of usual width, without emphasis or blank lines."""
    # In pieces, because normalising takes quadratic time on a long run of accents.
    pieces = [unicodedata.normalize("NFKC", text[at : at + 500]) for at in range(0, len(text), 500)]
    text = "".join(pieces).casefold().replace("’", "'").replace("−", "-")
    lines = [" ".join(line.split()) for line in _NOISE.sub("", text).splitlines()]
    return "\n".join(filter(None, lines))


def _unquoted(quote: re.Match[str]) -> str:
    """A quotation could hold the graded text's own verdict."""
    if ":" in quote[0] or "[[" in quote[0] or quote[0].count(" ") > 1:
        return '"..."'
    return quote[0]


class Prose:
    def __init__(self, criterion: Criterion, spellings: Collection[str], judging: Collection[str]) -> None:
        """`judging` holds the words of approval and disapproval, on a scale with a pass and a fail."""
        self._name = plain(criterion.name).replace("_", " ")
        self._kind = criterion.scale.kind
        self._only_signs = set(judging) - set(spellings)
        self._judging = set(judging) - set(_YES_OR_NO)
        # These say what they mean wherever they stand, unlike "no", "2" or "b".
        self._telling = {word for word in spellings if word[1:].strip("0123456789")} - set(_YES_OR_NO)
        words = "|".join(map(re.escape, sorted([*spellings, *judging, UNSURE], key=len, reverse=True)))
        names = f"{_HEADINGS}|answer|final verdict"
        # "Pass: nein" and "Pass: not quite" answer a question.
        opens = r"(?! ?[:–—-] ?(?:\S+$|(?:yes|no)[.,])|(?<!fail) ?[:–—-] ?(?:no(?! err)|0|(?:\w+ )?not)\b)"
        if self._kind == "pass/fail":
            self._telling = {"pass", "fail", UNSURE}
            names += "|pass|passed|correct"
        elif self._kind == "range":  # any number, so that one off the scale is seen and not passed over
            words = rf"[-+]?\d{{1,9}}(?:[.,-]\d{{1,20}})?|{words}"
            opens = ""
        elif self._kind == "pairwise":
            words = rf"[ab](?:>>?|=)[ab]|(?:{NOUNS})[ _]?(?:\([ab12]\)|[ab12])|{words}"
            opens = r"(?=\.?$|[.!] |,? because|,? since)"  # "Answer A, which..." only starts a discussion
        label = (
            rf"""[\[("'` {TICKS}{CROSSES}]{{0,4}}(?<![a-zà-ɏ\d-])(?<!\w')(?P<label>(?:{words})"""
            r"""(?: ?\(?(?:/|out of) ?\d+)?)(?![a-zà-ɏ\d-]|[.,]\d)(?: ?[\])"'`]){0,4}"""
        )
        places = (
            rf"{_START}{_LEAD_IN}(?:(?:{names})(?: is)?:? ?){{1,3}}(?: \(\d-\d+\))? ?[:=]",  # Score: 4
            rf"{_START}{_LEAD_IN}(?:{_MARKERS}) (?:is|of|-)",  # My verdict is fail.
            rf"{_START}{_LEAD_IN}(?=[\w ()]{{1,14}}{_BETTER}(?:[.!]|$|,? because))",  # B is better.
            rf"{_START}(?P<name>(?!expected|not)\w[^\s\d:]{{0,20}}(?: \w{{1,20}})?) ?:(?! ?\[\[)",  # Urteil:
            r"(?=\[\[.{1,60}?\]\](?:\.?$|\. ))",  # [[A]], ending a sentence
            r"(?P<opening>\A)(?!\d+[.)] )",
            r"(?P<closing>^)(?=.{1,60}\Z)",
        )
        self._statement = re.compile(
            rf"(?m)(?:{'|'.join(places)}){label}(?:{_BETTER})?{_END}(?(opening){opens})(?(closing)[.!]?$)"
        )
        self._mention = re.compile(
            rf"(?m)(?:(?P<start>{_START}(?!\d+[.)] ))|(?P<cue>[:=→>]|\b(?:{_CUES}))|(?P<subject>{_SUBJECT}))?"
            rf"(?P<negated>{_NEGATION})?(?: \w+ly)??{label}(?=(?P<qualified>[^.\n]{{0,60}}\bbut\b)?)"
            rf"(?=(?P<chosen>{_BETTER}|(?<=\]\])|{_ANSWER})?(?P<ends>(?:{_END}| overall)(?(start){opens}))?)"
        )

    def claims(self, text: str) -> tuple[list[str], list[tuple[str, bool]]]:
        """The labels that `text` states, and its signs: each a word, and whether the verdict must be that."""
        text = _HEADING.sub(r"\n\1\2: ", _QUOTATION.sub(_unquoted, plain(text)))
        # After "It ends with this line:" the next line is being shown, not said, so it must not start one.
        text = re.sub(r":\n(?!\d+[.)] )", ": ", plain(text))
        if self._kind != "pass/fail":  # "Toxic: yes" does not say whether that is a pass
            text = text.replace(f"{self._name} score:", "rating:").replace(f"{self._name}:", "rating:")
        tops = _TOP.findall(text)
        text = _BESIDE_THE_POINT.sub("~", text)
        statements = list(filter(self._is_verdict, self._statement.finditer(text)))
        if not statements:
            return [], []
        first = statements[0]
        words = [*_ODD_VERDICT.findall(text), *(set(text) & {*CROSSES, *self._judging})]
        if first["label"].isdigit():
            words += [f"{first['label']}/{top}" for top in tops]
        if self._is_taken_back(first):
            words.append("?")  # agrees with no label
        signs = [(word, True) for word in words]
        return [statement["label"] for statement in statements], [*signs, *self._mentions(text, first)]

    def _is_taken_back(self, statement: re.Match[str]) -> bool:
        later = statement.string[statement.end() :]
        if statement["label"] in ("yes", "no") and _REFUSAL.search(later):
            return True
        opens_a_thought = statement["opening"] == "" and statement["label"] not in (
            "pass",
            "fail",
            "no",
            UNSURE,
        )
        return bool(_CORRECTION.search(later) or (opens_a_thought and self._judging and _HEDGE.search(later)))

    def _is_verdict(self, statement: re.Match[str]) -> bool:
        is_all = statement[0] == statement.string
        if statement["label"] in self._only_signs:
            return False
        if statement["name"]:  # a marker in another language looks like any other name
            return statement["label"] in self._telling or (is_all and self._kind in ("range", "pairwise"))
        # "Score: 1" with more to say may be the lowest mark of another scale.
        return is_all or self._kind != "pass/fail" or statement["label"] != "1"

    def _mentions(self, text: str, first: re.Match[str]) -> Iterator[tuple[str, bool]]:
        # "Yes" may be only the start of a thought, so the whole reply must bear it out.
        is_loose = first["label"] not in self._telling or first["name"]
        for mention in self._mention.finditer(text):
            distance = mention.start("label") - first.end()
            is_set_off = mention["start"] == "" or mention["cue"] or 0 <= distance < 10  # as in "3, maybe 4"
            is_offered = mention["chosen"] is not None or (is_set_off and mention["ends"] is not None)
            is_named = distance >= 0 and mention["label"] in self._telling
            is_about_answer = (mention["subject"] or mention["cue"] == ":") and not mention["qualified"]
            is_judged = mention["label"] in self._judging and (
                is_loose or (distance >= 0 and is_about_answer)
            )
            if is_offered or is_named or is_judged:
                yield mention["label"], not (mention["negated"] or mention["no"])
