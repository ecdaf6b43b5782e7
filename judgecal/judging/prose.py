"""Finds the labels that a reply in plain text puts forward, and those that merely speak against them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from judgecal.model import UNSURE, Scale

NOUNS = "output|assistant|response|answer|option|reply|model"
_MARKERS = "verdict|grade|rating|score|decision|winner|judge?ment|final answer"
_WEAK_MARKERS = "label|result|evaluation|category|classification|conclusion|overall"  # these need a colon

_QUOTATION = re.compile(
    r'"[^"\n]{0,300}"|\u201c[^\u201c\u201d\n]{0,300}\u201d'
    r"|(?<!\w)'[^'\n]{0,300}'(?!\w)|`[^`\n]{1,300}`|^>.*",
    re.MULTILINE,
)
_DECORATION = re.compile(r"\*+|(?<!\w)_+|(?<!_)_+(?!\w)|^#+|```\w*|[\u2705\u274c\u2714\ufe0f]", re.MULTILINE)
_SENTENCE_ENDS = re.compile(r"(?<=[.!?\u3002]) |\n|, (?=so (?:the|my) )")
_LEAD_IN = (
    r"(?:[-\u2022] )?(?:(?:so|therefore|thus|hence|overall|in conclusion|my|the|final|total) ?,? ?){0,5}"
)
_BRACKETED = re.compile(r"\[\[ ?([^\[\]]{1,40}?) ?\]\]|<(?:verdict|score|rating)> ?([^<>]{1,40}?) ?</\w+>")
_YES_OR_NO = re.compile(r" ?[:=] ?(?:(yes|true|1)|no|false|0|none)\b")
_HEDGE = re.compile(r"\b(?:but|however|although|though|maybe|partly|partially|wait|and no|and yes)\b")
_OWN_WORDS = re.compile(rf"\b(?:{_MARKERS}|assessment|evaluation|here you go)\b.{{0,9}}:$")
_SECOND_THOUGHTS = re.compile(
    r"\b(?:on reflection|actually|no wait|(?:so|therefore|thus|hence),? (?:it|this|the answer))\b"
)
# How a sentence says that an answer is good or bad, without it being a stated verdict.
_TONE = re.compile(
    r"(?P<negated>\bnot |n't |\bnever )?(?:be |fully |entirely )?(?<![\w-])"
    r"(?:(?P<good>(?<!the )correct(?! answer)|pass(?:es|ed)?|is right|meets?"
    r"|no (?:errors|issues|problems|mistakes))|incorrect|wrong|fail(?:s|ed)?)(?![\w-])"
)


class Claims(NamedTuple):
    stated: list[str]
    against: list[str]  # never a verdict themselves, but a verdict must agree with them


def tidy(text: str) -> str:
    """Lower case, without emphasis, and without quotations that could hold the graded text's own verdict."""

    def unquoted(quote: re.Match[str]) -> str:
        return '"..."' if re.search(r"[:=>]|\[\[|\w \w+ \w", quote[0]) else quote[0]

    lines = _DECORATION.sub("", _QUOTATION.sub(unquoted, text.casefold())).split("\n")
    text = "\n".join(filter(None, (" ".join(line.split()) for line in lines)))
    text = re.sub(r"(?<=<verdict>)\n|\n(?=</verdict>)", "", text)
    return re.sub(rf"(?m)^((?:my |final )*(?:{_MARKERS}|{_WEAK_MARKERS})(?: is)?):?\n", r"\1: ", text)


def _last_tone(text: str) -> list[str]:
    found = list(_TONE.finditer(text))[-1:]
    return ["pass" if bool(tone["good"]) != bool(tone["negated"]) else "fail" for tone in found]


def concluded(text: str) -> list[str]:
    """The pass or fail that prose after a stated verdict goes on to conclude, as in "so it fails"."""
    turn = _SECOND_THOUGHTS.search(text)
    return _last_tone(text[turn.end() :]) if turn else []


class Prose:
    def __init__(self, scale: Scale, name: str, spellings: Iterable[str]) -> None:
        self._kind, pairwise = scale.kind, scale.kind == "pairwise"
        words = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        # On a range any number is a claim, so that one off the scale is seen and not passed over.
        words = rf"[-+]?\d{{1,9}}(?:[.,]\d+)?|{UNSURE}" if scale.ordered else words
        words = rf"(?:{words})(?: ?\(?(?:/|out of|on a) ?\d{{1,9}}(?:-point scale)?)?"
        named = rf"(?:(?:{NOUNS})[ _]?)?" if pairwise else ""
        label = rf"""[\[("'` ]{{0,4}}{named}\(?(?P<label>{words})[\])"'`]{{0,4}}"""
        dash = r" [-\u2013\u2014] (?!\d)|[\u2013\u2014](?!\d)"
        ends = rf"(?= ?$|[.,](?!\d)|[;:!]| ?\(|{dash}| because| since)"
        # A criterion's name marks a score, but "Toxic: yes" does not say whether that is a pass.
        with_colon = _WEAK_MARKERS + (f"|{re.escape(name)}" if scale.ordered else "")
        colon = r"(?: \(\d+-\d+\))? ?[:=\uff1a]"
        marker = rf"(?:(?:{_MARKERS})(?: is)?(?:{colon}| is| of| -(?= ))|(?:{with_colon}){colon})"
        # A reply on a pair often starts by discussing "Answer A, which..."; that is not its verdict.
        opens = r"(?=[.!]?$|,? because|,? since)" if pairwise else ends
        verbs = (
            r"(?:give|rate|grade) (?:it|this)|revised? (?:it )?to|deserves|i prefer|i choose|reflection,?"
            r" it is"
        )
        self._alone = re.compile(rf"(?:answer ?: ?)?{label}[.!]?")
        self._opening = re.compile(rf"(?:answer ?: ?)?{label}{opens}")
        self._listed = re.compile(rf"{label}(?=:| - )")
        self._stated = re.compile(rf"{_LEAD_IN}(?:\w+ (?=(?:score|rating):))?{marker} ?{label}{ends}")
        self._better = re.compile(
            rf"{_LEAD_IN}{named}\(?(?P<label>[ab12])\)? is (?:\w+ly |the )?better(?=[.!]?$|,? because)"
        )
        self._alternative = re.compile(
            rf"[ ,(]{{0,3}}(?:(?:or|and|to|/|maybe) ?)?{label}(?= ?$|[.,;)/]| or )"
        )
        self._any = re.compile(rf"(?<![\w-]){label}(?![\w-])")
        self._mentioned = re.compile(rf"(?<![\w-])(?:{marker}|(?:{verbs})(?: an?| as)?) ?{label}{ends}")

    def _doubts(self, found: re.Match[str], later: str) -> list[str]:
        """What speaks against a label, in the rest of its sentence and in the `later` text."""
        claim, rest = found["label"], found.string[found.end() :]
        doubts = [other["label"]] if (other := self._alternative.match(rest)) else []
        after = f"{rest} {later}"
        doubts += [other["label"] for other in self._mentioned.finditer(after)]
        if found.re is self._better:
            return [*doubts, "?"] if re.search(r"\b(?:wins|prefer)\b", later) else doubts
        if found.re is self._opening and _YES_OR_NO.match(rest):  # "Fail: no"
            return ["?"]
        if found.re is self._stated or claim in ("pass", "fail"):
            return doubts + (concluded(after) if self._kind == "pass/fail" else [])
        # An opening word such as "Yes" or "Billing" may be only the start of a thought.
        if self._kind == "categories":
            return doubts + [other["label"] for other in self._any.finditer(after)]
        if self._kind == "pass/fail":
            hedged = _HEDGE.search(rest) and claim not in ("no", "false", "incorrect")
            return [*doubts, *_last_tone(after), *(["?"] if hedged else [])]
        return doubts

    def claims(self, text: str) -> Claims:
        """`text` has been through `tidy`."""
        field = re.match(r"correct|passed|pass", text) if self._kind == "pass/fail" else None
        if field and (answer := _YES_OR_NO.match(text, field.end())):  # such as "Correct: no"
            text = f"verdict: {'pass' if answer[1] else 'fail'}{text[answer.end() :]}"
        sentences, lines = _SENTENCE_ENDS.split(text), text.split("\n")
        marked: list[tuple[int, re.Match[str]]] = []
        casual: list[tuple[int, re.Match[str]]] = []
        claims = Claims([], [])
        for number, sentence in enumerate(sentences):
            # What follows "It ends with this line:" is being shown, not said.
            before = sentences[number - 1] if number else ""
            shown, last = before.endswith(":") and not _OWN_WORDS.search(before), number == len(sentences) - 1
            opening = (
                self._opening.match(sentence) if not number and not re.match(r"\d+[.)] \S", text) else None
            )
            closing = self._alone.fullmatch(sentence) if last and sentence == lines[-1] else None
            stated = self._stated.match(sentence)
            if (found := stated or opening or closing or self._better.match(sentence)) and not shown:
                (marked if stated else casual).append((number, found))
            elif (
                found := found
                or (number and (self._alone.fullmatch(sentence) or self._listed.match(sentence)))
                or None
            ):
                claims.against.append(found["label"])
            claims.against.extend(found["label"] for found in self._mentioned.finditer(sentence))
            for found in _BRACKETED.finditer(sentence):
                closes = not sentence[found.end() :].strip(' ."')
                (claims.stated if closes else claims.against).append(found[1] or found[2])
        if (
            marked and marked[-1][0] == len(sentences) - 1
        ):  # a closing "Verdict: ..." outranks what led up to it
            casual, claims = [], Claims(claims.stated, [])
        every = sorted([*marked, *casual], key=lambda pair: pair[0])
        claims.stated.extend(found["label"] for _, found in every)
        for number, found in every[-1:]:
            claims.against.extend(self._doubts(found, " ".join(sentences[number + 1 :])))
        return claims
