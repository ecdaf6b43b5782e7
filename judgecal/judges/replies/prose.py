"""Reads a reply in plain text as phrases. A phrase that is a label can state it, or speak against another.

Few places state a label and many speak against one, because that can only take a verdict away.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from judgecal.core.labels import UNSURE, Criterion, ScaleKind

NOUNS = "output|assistant|response|answer|option|reply|model"
WORDY = "text"  # stands for the value of a JSON field that holds several words

_DOUBT = "?"  # agrees with no label
_VERDICTS = "verdict|decision|judge?ment|winner|grade|rating|score"
_HEADINGS = f"{_VERDICTS}|result|label|category|classification|evaluation|assessment|conclusion|overall"
# Labels that are also everyday words, and can open any thought.
_LOOSE = (
    "yes",
    "no",
    "y",
    "n",
    "true",
    "false",
    "correct",
    "incorrect",
    "passed",
    "failed",
    "good",
)
_PASS_FIELDS = ("pass", "passed", "correct", "is correct")
_OTHER_MEASURES = (
    *(
        "confidence",
        "certainty",
        "probability",
        "hallucination",
        "severity",
        "toxicity",
        "loser",
        "worse",
    ),
    *("errors", "retries", "tokens", "id:"),
)
_NOT_ITS_OWN = (
    "expected",
    "previous",
    "human",
    "should",
    "not",
    "error",
)  # names of another's verdict
_OUTCOMES = (" overall", " result", " grade", " decision", " status", " error")
_ANY = ("",)
_SECOND_THOUGHTS = (
    "wait",
    "actually",
    "correction",
    "on reflection",
    "on second thought",
    "edit:",
)
_DENIALS = ("nope", "not", "not at all", "not really")
_OF_THE_WHOLE = (
    "the answer is",
    "the reply is",
    "the response is",
    "it ",
    "this ",
    "i ",
    "so ",
    "overall",
)
_CROSSES = frozenset("❌✗✘✖✕❎👎🚫⛔")

# Other ways to write "Verdict: X": in a tag, under a heading, in a sentence, as [[X]], or as "X is better".
_MARKED = re.compile(
    rf"(?m)[<\[](?:{_HEADINGS})[>\]]:?\s*|^(?:my |final ){{0,2}}(?:{_HEADINGS})\n"
    rf"|(?:^|(?<=[.,] ))(?:so |my |the |final ){{0,3}}(?:{_VERDICTS}) (?:is|[-=—]):?\s+"
    r'|"?\[\[(?P<bracketed>[^\[\]\n]{1,40})\]\]"?(?=[."]{0,2}$|\. )'
    rf"|(?:^|(?<=[.,] ))(?P<better>(?:(?:{NOUNS}) )?\(?[ab12]\)?) is (?:\w+ly )?better(?=[.!]|$|,? because)"
)
_MARKER = re.compile(
    rf"(?:here is |my |final |\w+ (?=score|rating)){{0,3}}(?:{_HEADINGS}|answer)"
)
_SENTENCE_END = re.compile(r"(?m)(?<!^\d)[.!?] |[.!]?\n|[.!]$|。")
_PHRASE_END = re.compile(
    r"[:;–—✅✔✓👍❌✗]|,(?!\d)| - |\((?![ab]\))|</| (?:because|since|or|maybe) "
)
_TOP = re.compile(
    r"(?:\bmax(?!imum is)|out of|\(of|scale)[a-z :]{0,12}(?:\d ?(?:-|to) ?)?(\d+)|(\d{1,3})-point"
)
_PREFERENCE = re.compile(
    r"(?:prefer|choose|should be) (?:\w+ )?\(?([ab])\b"
    r"|\b([ab12])\)? (?:wins|is (?:\w+ )?better)"
)
_JUDGING = re.compile(
    r"(?P<negated>(?:\bnot?|n't|never|nothing|free of|without|fails to)(?: \w+){0,3} )?(?<!the )\b"
    r"(?:fails?(?! to)|incorrect|wrong|errors(?!:)|violates|contradicts"
    r"|(?P<good>pass(?:es)?|correct(?! answer)|meets?|met))(?![\w-])"
)
_HEDGE = re.compile(r"\b(?:but|however|although|though|maybe|partly|partially)\b")
_REFUSAL = re.compile(
    r"\b(?:i(?:'| (?!think|believe|agree))|sorry|wait|unable|cannot|not enough|evaluate)"
)


class Claims(NamedTuple):
    stated: list[str]
    signs: list[str]  # never a verdict themselves, but a verdict must agree with them


def _as_marked(found: re.Match[str]) -> str:
    return f".\nverdict: {found['bracketed'] or found['better'] or ''}"


def _phrases(text: str) -> list[str]:
    phrases = (
        phrase.strip("\"'`[]. ").removeprefix("- ")
        for phrase in _PHRASE_END.split(text)
    )
    return [
        phrase if "(" in phrase else phrase.rstrip(") ") for phrase in phrases if phrase
    ]


class Prose:
    def __init__(
        self,
        criterion: Criterion,
        read: Callable[[str], str | None],
        sides: Mapping[bool, str],
    ) -> None:
        """`sides` has the label of a pass and of a fail, on a scale of just those two."""
        self._scale = criterion.scale
        self._name = criterion.name.casefold().replace("_", " ")
        self._other_measures = tuple(
            name for name in _OTHER_MEASURES if name not in self._name
        )
        self._pass_fields = (
            _PASS_FIELDS if self._scale.kind is ScaleKind.PASS_FAIL else ()
        )
        self._read = read
        self._sides = sides

    def _is_label(self, phrase: str) -> bool:
        """On a range any number counts, so that one off the scale is seen and not passed over."""
        is_number = (
            self._scale.ordered
            and phrase.lstrip("-")[:1].isdigit()
            and phrase == phrase.upper()
        )
        return is_number or phrase == UNSURE or bool(self._read(phrase))

    def _is_word(self, phrase: str) -> bool:
        """A label that means the same wherever it stands, unlike "yes", "4" or "b"."""
        has_words = (
            self._scale.kind in ("pass/fail", "categories") and not phrase.isdigit()
        )
        return (
            (has_words or phrase == UNSURE)
            and phrase not in _LOOSE
            and self._is_label(phrase)
        )

    def _gives_the_verdict(self, name: str, value: str, *, is_all: bool) -> bool:
        """Whether "name: value" does. A name in another language will do for a word, as in "Urteil: fail"."""
        if name.startswith(_NOT_ITS_OWN) and name != self._name:
            return False
        if (
            self._pass_fields and value == "1"
        ):  # with more to say, it may be a low score on another scale
            return is_all and name in ("score", *self._pass_fields)
        if _MARKER.fullmatch(name) or name in self._pass_fields:
            return True
        if not self._sides and (name == self._name or (is_all and " " not in name)):
            return True
        return self._is_word(value) and len(name.split()) <= 2

    def _stated_in(self, sentence: str, *, opens: bool, closes: bool) -> str | None:
        *names, value = (
            part.strip() for part in sentence.removeprefix("- ").split(":")
        )
        label = "".join(_phrases(value)[:1])
        if names and self._is_label(label):
            is_said = all(
                map(_MARKER.fullmatch, names[:-1])
            )  # not shown, as after "It ends with this:"
            is_all = opens and closes and len(_phrases(value)) == 1
            return (
                label
                if is_said and self._gives_the_verdict(names[-1], label, is_all=is_all)
                else None
            )
        label, *rest = _phrases(sentence) or [""]
        if not self._is_label(label):
            return None
        if not rest:
            return label if opens or closes else None
        is_question = bool(names) and (
            len(value.split()) == 1 or not self._is_word(label)
        )  # "Pass: nein"
        only_begins = (
            self._scale.pairwise and " because " not in sentence
        )  # "Answer A, while..."
        return label if opens and not is_question and not only_begins else None

    def _signs_in(self, sentence: str, verdict_names: tuple[str, ...]) -> Iterator[str]:
        """Each phrase that is a label, and each field that denies one or gives a verdict off the scale."""
        name, _, value = sentence.rpartition(":")
        name = "".join(_phrases(name)[-1:])
        phrases = _phrases(value)
        labels = list(filter(self._is_label, phrases))
        yield from labels
        if (self._is_word(name) or name == "failed") and name not in self._pass_fields:
            yield _DOUBT if phrases[:1] in (["no"], ["false"]) else name
        elif (name, value.strip()) == ("error", "none") or (
            verdict_names == _ANY and phrases == [WORDY]
        ):
            return
        elif (
            f" {name}".endswith(verdict_names)
            and name
            and phrases
            and not labels
            and len(value.split()) < 3
        ):
            yield _DOUBT

    def _last_words(self, text: str) -> Iterator[str]:
        """The labels that sentences end in, as "It should be fail." and "Make that 2." do."""
        for sentence in _SENTENCE_END.split(text):
            words = sentence.split()
            if words and "not" not in words and self._read(words[-1]):
                yield words[-1]

    def _signs_after(self, label: str, later: str) -> Iterator[str]:
        """What the reply goes on to say must bear the label out."""
        is_loose = label in _LOOSE or later.startswith(":")
        is_hedged = self._read(label) == self._sides.get(True) and _HEDGE.search(later)
        if is_loose and (is_hedged or _REFUSAL.search(later)):
            yield _DOUBT
        if any(line.startswith(_SECOND_THOUGHTS) for line in later.split("\n")):
            yield _DOUBT
        if "".join(_phrases(later.partition("\n")[0])) in _DENIALS:
            yield _DOUBT
        if not is_loose and self._read(label) == self._sides.get(
            False
        ):  # praise of a part undoes no fail
            lines = (
                line
                for line in later.split("\n")
                if line.lstrip(" ,-").startswith(_OF_THE_WHOLE)
            )
            later = "\n".join(line for line in lines if not _HEDGE.search(line))
        if self._sides:
            judged = [
                bool(word["good"]) != bool(word["negated"])
                for word in _JUDGING.finditer(later)
            ]
            yield from (
                self._sides[good] for good in (judged if is_loose else judged[-1:])
            )
        if self._scale.ordered:
            yield from self._last_words(later)

    def _is_to_the_point(self, sentence: str) -> bool:
        is_another_measure = ":" in sentence and sentence.startswith(
            self._other_measures
        )
        return bool(sentence.strip(". ")) and not is_another_measure

    def _verdict_names(self, text: str, sentences: Sequence[str]) -> tuple[str, ...]:
        """How the names end of the fields that may hold the verdict. The less plain a reply, the more do."""
        if "verdict:" in text:
            return "verdict", "winner"
        known = (*_HEADINGS.split("|"), "answer", self._name, *self._pass_fields)
        is_bare = any(
            self._is_label("".join(_phrases(sentence)[:1])) for sentence in sentences
        )
        if is_bare or any(f"{name}:" in text for name in known) or not self._sides:
            return "verdict", "winner", *_OUTCOMES
        return _ANY  # in "Format: pass" beside "Facts: poor", neither is the verdict

    def claims(self, text: str) -> Claims:
        """`text` is in lower case, and without quotations."""
        tops = {"".join(top) for top in _TOP.findall(text)}
        text = _MARKED.sub(_as_marked, _TOP.sub("", text)).replace(":\n", ": ")
        sentences = [
            sentence
            for sentence in _SENTENCE_END.split(text)
            if self._is_to_the_point(sentence)
        ]
        claims = Claims([], list(filter(self._is_word, self._last_words(text))))
        verdict_names = self._verdict_names(text, sentences)
        for number, sentence in enumerate(sentences):
            claims.signs.extend(self._signs_in(sentence, verdict_names))
            closes = number == len(sentences) - 1 and (
                number == 0 or f"\n{sentence}" in text
            )
            label = self._stated_in(sentence, opens=number == 0, closes=closes)
            if label and not claims.stated:
                after = re.split(
                    rf"(?<!\w){re.escape(label)}(?!\w)", sentence, maxsplit=1
                )[-1]
                claims.signs.extend(
                    self._signs_after(
                        label, "\n".join([after, *sentences[number + 1 :]])
                    )
                )
            if label:
                claims.stated.append(label)
        if tops - {self._scale.labels[-1]} and any(
            label[0].isdigit() for label in claims.stated
        ):
            claims.signs.append(_DOUBT)  # the score is on another scale
        if self._scale.pairwise:
            claims.signs.extend(map("".join, _PREFERENCE.findall(text)))
        if not _CROSSES.isdisjoint(text):
            claims.signs.append(self._sides.get(False, _DOUBT))
        return claims
