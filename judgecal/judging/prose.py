"""Finds the labels that a reply in plain text puts forward, and those that merely speak against them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from judgecal.model import UNSURE, Scale

NOUNS = "output|assistant|response|answer|option|reply|model"
_MARKERS = "verdict|grade|rating|score|decision|winner|judge?ment|final answer"
_WEAK_MARKERS = "label|result|evaluation"  # ordinary words, which need a colon

_QUOTATION = re.compile(
    r'"[^"\n]{0,300}"|\u201c[^\u201c\u201d\n]{0,300}\u201d|(?<!\w)\'[^\'\n]{0,300}\'(?!\w)|`[^`\n]{1,300}`|^>.*',
    re.MULTILINE,
)
_EMPHASIS = re.compile(r"\*+|(?<!\w)_+|(?<!_)_+(?!\w)|^#+|```\w*", re.MULTILINE)
_SENTENCE_ENDS = re.compile(r"(?<=[.!?\u3002]) |\n")
_LEAD_IN = r"(?:[-\u2022] )?(?:(?:so|therefore|thus|hence|overall|in conclusion|my|the|final|is) ?,? ?){0,5}"
_BRACKETED = re.compile(r"\[\[ ?([^\[\]]{1,40}?) ?\]\]|<(?:verdict|score|rating)> ?([^<>]{1,40}?) ?</\w+>")
_YES_OR_NO = re.compile(r" ?[:=] ?(?:(yes|true|1)|no|false|0|none)\b")
_HEDGE = re.compile(
    r"\b(?:but|however|although|though|maybe|partly|partially|actually|wait|and no|and yes)\b"
)
# How a sentence says that an answer is good or bad, without it being a stated verdict.
_TONE = re.compile(
    r"(?P<negated>\bnot |n't |\bnever )?(?:be |fully |entirely )?(?<![\w-])(?:(?P<good>(?<!the )correct(?!"
    r" answer)"
    r"|pass(?:es|ed)?|is right|no (?:errors|issues|problems))|incorrect|wrong|fail(?:s|ed)?)(?![\w-])"
)


class Claims(NamedTuple):
    stated: list[str]
    against: list[str]  # never a verdict themselves, but a verdict must agree with them


def tidy(text: str) -> str:
    """Lower case, without emphasis, and without quotations that could hold the graded text's own verdict."""
    text = _QUOTATION.sub(
        lambda m: '"..."' if re.search(r"[:=>]|\[\[|\w \w+ \w", m[0]) else m[0], text.casefold()
    )
    lines = (" ".join(line.split()) for line in _EMPHASIS.sub("", text).split("\n"))
    return re.sub(rf"\b({_MARKERS}|{_WEAK_MARKERS}):?\n", r"\1: ", "\n".join(filter(None, lines)))


def last_tone(text: str) -> list[str]:
    """The pass or fail that some prose comes down on in the end, if any."""
    found = list(_TONE.finditer(text))[-1:]
    return ["pass" if bool(tone["good"]) != bool(tone["negated"]) else "fail" for tone in found]


class Prose:
    def __init__(self, scale: Scale, name: str, spellings: Iterable[str]) -> None:
        self._kind = scale.kind
        words = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        out_of = r" ?\(?(?:/|out of) ?\d{1,9}"
        # On a range any number is a claim, so that one off the scale is seen and not passed over.
        words = (
            rf"[-+]?\d{{1,9}}(?:[.,]\d+)?(?:{out_of})?|{UNSURE}"
            if scale.ordered
            else rf"(?:{words})(?:{out_of})?"
        )
        named = rf"(?:(?:{NOUNS})[ _]?)?" if scale.kind == "pairwise" else ""
        label = rf"""[\[("'` ]{{0,4}}{named}\(?(?P<label>{words})[\])"'`]{{0,4}}"""
        ends = r"(?= ?$|[.,](?!\d)|[;:!]| ?\(| [-\u2013\u2014] (?!\d)|[\u2013\u2014](?!\d)| because| since)"
        # A criterion's name marks a score, but "Toxic: yes" does not say whether that is a pass.
        with_colon = _WEAK_MARKERS + (f"|{re.escape(name)}" if scale.ordered else "")
        marker = rf"(?:(?:{_MARKERS})(?: is| of| ?(?:is)?[:=\uff1a])|(?:{with_colon}) ?[:=\uff1a])"
        # A reply on a pair often starts by discussing "Answer A, which..."; that is not its verdict.
        opens = r"(?=[.!]?$|,? because|,? since)" if scale.kind == "pairwise" else ends
        self._alone = re.compile(rf"(?:answer ?: ?)?{label}[.!]?")
        self._opening = re.compile(rf"(?:answer ?: ?)?{label}{opens}")
        self._listed = re.compile(rf"{label}(?=:| - )")
        self._stated = re.compile(rf"{_LEAD_IN}{marker} ?{label}{ends}")
        self._better = re.compile(
            rf"{_LEAD_IN}(?:{NOUNS})[ _]?\(?(?P<label>[ab12])\)? is (?:\w+ly |the )?better[.!]?"
        )
        self._alternative = re.compile(
            rf"[ ,(]{{0,3}}(?:(?:or|and|to|/|vs\.?) ?)?{label}(?= ?$|[.,;)/]| or )"
        )
        self._any = re.compile(rf"(?<![\w-]){label}(?![\w-])")
        verbs = (
            r"(?:(?:give|rate|grade) (?:it|this)|revised? (?:it )?to|deserves|i prefer|i choose)(?: an?| as)?"
        )
        self._mentioned = re.compile(rf"(?<![\w-])(?:{marker}|{verbs}) ?{label}{ends}")

    def _second_thoughts(self, claim: str, rest: str, opening: bool) -> list[str]:
        """What the rest of its sentence says against a verdict: "pass, or fail", "3, maybe 4", "Yes, but"."""
        others = [found["label"]] if (found := self._alternative.match(rest)) else []
        if hedge := _HEDGE.search(rest):
            others += [found["label"] for found in self._any.finditer(rest, hedge.end())]
        doubted = (
            opening
            and hedge
            and self._kind == "pass/fail"
            and claim not in ("no", "fail", "false", "incorrect")
        )
        return [*others, "?"] if doubted or (opening and _YES_OR_NO.match(rest)) else others

    def claims(self, text: str) -> Claims:
        """`text` has been through `tidy`."""
        field = re.match(r"correct|passed|pass", text) if self._kind == "pass/fail" else None
        if field and (answer := _YES_OR_NO.match(text, field.end())):  # such as "Correct: no"
            text = f"verdict: {'pass' if answer[1] else 'fail'}{text[answer.end() :]}"
        claims, after, introduced = Claims([], []), 0, False
        sentences = _SENTENCE_ENDS.split(text)
        for number, sentence in enumerate(sentences):
            # What follows "It ends with this line:" is being shown, not said.
            said = claims.against if introduced else claims.stated
            opening = (
                self._opening.match(sentence) if not number and not re.match(r"\d+[.)] \S", text) else None
            )
            if found := self._stated.match(sentence) or opening or self._better.fullmatch(sentence):
                said.append(found["label"])
                claims.against.extend(
                    self._second_thoughts(found["label"], sentence[found.end() :], bool(opening))
                )
                sentences[number], after = sentence[found.end() :], number
            for found in _BRACKETED.finditer(sentence):
                closes = not sentence[found.end() :].strip(' ."')
                (claims.stated if closes else claims.against).append(found[1] or found[2])
                if closes:
                    sentences[number], after = "", number
            claims.against.extend(found["label"] for found in self._mentioned.finditer(sentence))
            introduced = sentence.endswith(":")
        lines = text.split("\n")
        for number, line in enumerate(lines):
            if found := self._alone.fullmatch(line):
                closes = number == len(lines) - 1 and not lines[number - 1].endswith(":")
                (claims.stated if closes else claims.against).append(found["label"])
                after = len(sentences) if closes else after
            elif number and (found := self._listed.match(line)):  # a list that goes through the labels
                claims.against.append(found["label"])
        rest = " ".join(sentences[after:]) if claims.stated else ""
        if self._kind == "pass/fail":
            claims.against.extend(last_tone(rest))
        elif self._kind == "categories" and (hedge := _HEDGE.search(rest)):
            claims.against.extend(found["label"] for found in self._any.finditer(rest, hedge.end()))
        return claims
