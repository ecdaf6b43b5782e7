"""The fields of an item that have a meaning of their own."""

from collections.abc import Iterable, Mapping

from judgecal.core.labels import ANSWER_FIELDS

ASKED_FIELDS = ("question", "context")
GRADED_FIELDS = (*ASKED_FIELDS, *ANSWER_FIELDS)  # what a label is about


def texts_to_show(fields: Mapping[str, str], *, also: Iterable[str]) -> dict[str, str]:
    """An item's text for people: what was asked, any other fields, then the answer.

    An empty field is left out, unless it is an answer.
    """
    others = [name for name in also if name not in GRADED_FIELDS]
    texts = {}
    for name in (*ASKED_FIELDS, *others, *ANSWER_FIELDS):
        if name in fields and (fields[name] or name in ANSWER_FIELDS):
            texts[name] = str(fields[name])
    return texts
