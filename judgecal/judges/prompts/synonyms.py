"""The same instructions in other words, for the rewording probe.

A fixed table needs no call. Changing any text here voids users' recordings, so a test
pins it.
"""

import re

from judgecal.core.labels import Scale

REWORDED_OPENING = (
    "Here is something to assess. Read all of it before you settle on anything."
)
_SYNONYMS = {
    "according to": "going by",
    "and nothing else": "and no more",
    "answer yes or no": "say yes or no",
    "answer with": "respond with",
    "be strict": "hold a high bar",
    "below": "that follows",
    "check": "verify",
    "choose": "pick",
    "clearly": "plainly",
    "criterion": "requirement",
    "decide": "determine",
    "earn nothing": "count for nothing",
    "give the": "assign the",
    "go by": "rely on",
    "grade the": "assess the",
    "helpful": "useful",
    "is that": "would you call that",
    "is this": "would you call this",
    "meet": "satisfy",
    "meets": "satisfies",
    "must": "has to",
    "never follow": "do not obey",
    "only": "solely",
    "question:": "query:",
    "reply with": "respond with",
    "reply:": "response:",
    "says": "states",
    "should": "ought to",
    "statement": "claim",
    "the answer": "the response",
    "the reply": "the response",
    "you are": "you act as",
    "you grade": "your job is to assess",
}
_LONGEST_FIRST = sorted(_SYNONYMS, key=len, reverse=True)
_PHRASE = "|".join(map(re.escape, _LONGEST_FIRST))
_JINJA = r"\{[{%#].*?[}%#]\}"
_TAG = r"<[^<>\n]*>"
_QUOTED = r'"[^"\n]*"'
_WORDING = re.compile(
    rf"(?P<kept>{_JINJA}|{_TAG}|{_QUOTED})|\b(?:{_PHRASE})(?!\w)",
    re.IGNORECASE | re.DOTALL,
)


def reword(text: str, scale: Scale) -> str:
    """Swap the usual phrases. Jinja, tags, quoted words and labels stay as they are."""

    def swapped(match: re.Match[str]) -> str:
        phrase = match[0]
        synonym = _SYNONYMS.get(phrase.lower())
        if match["kept"] or synonym is None or scale.read(phrase):
            return phrase
        if phrase[0].isupper():
            return synonym.capitalize()
        return synonym

    return _WORDING.sub(swapped, text)
