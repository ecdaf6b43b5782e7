"""Splits normalised prose into sentences, and sentences into phrases."""

import re

_SENTENCE_END = re.compile(
    r"(?<!^\d)[.!?] "  # a stop within a line, but not that of "1. " in a list
    r"|[.!]?\n"  # the end of a line
    r"|[.!]$"  # the stop that ends the text
    r"|。",  # the Chinese and Japanese stop
    re.MULTILINE,
)
_PHRASE_END = re.compile(
    r"[:;–—✅✔✓👍❌✗]"  # "verdict: pass ✅"
    r"|,(?!\d)"  # "no, it is wrong", but not "2,5"
    r"| - "  # "4 - good"
    r"|\((?![ab]\))"  # "pass (a bit long)", but not "output (a)"
    r"|</"  # "fail</verdict>"
    r"| (?:because|since|or|maybe) "  # "3 or 4"
)


def split_sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def split_phrases(text: str) -> list[str]:
    """The phrases of a sentence, without quotes, bullets or stray brackets."""
    phrases = []
    for piece in _PHRASE_END.split(text):
        phrase = piece.strip("\"'`[]. ").removeprefix("- ")
        if not phrase:
            continue
        if "(" not in phrase:
            phrase = phrase.rstrip(") ")
        phrases.append(phrase)
    return phrases


def first_phrase(text: str) -> str:
    if phrases := split_phrases(text):
        return phrases[0]
    return ""


def last_phrase(text: str) -> str:
    if phrases := split_phrases(text):
        return phrases[-1]
    return ""
