"""What reports say about "does not apply"."""

from collections.abc import Iterator

from msgspec import UnsetType

from judgecal.analysis.results import Applicability, Result
from judgecal.analysis.scores import Score
from judgecal.core.text import count, listing

RECOGNISED_MEANING = (
    "of the items people marked N/A, the share that the judge called N/A too"
)
_CANNOT_SAY = (
    "People marked some items N/A, but this judge is not told that it may say so, and"
    " grades such answers like any other. Add 'applies' to the criterion."
)


def _recognition(applicability: Applicability) -> str:
    recognised = applicability.recognised
    items = count(recognised.of or 0, "item")
    return (
        f"The judge recognised {recognised.hits:,} of {items} that people marked N/A."
    )


def cautions(result: Result) -> Iterator[str]:
    applicability = result.applicability
    if not applicability:
        return
    if applicability.wrongly_said:
        items = count(applicability.wrongly_said, "item")
        yield (
            f"The judge said N/A of {items} that people gave a label, which counts as"
            " wrong."
        )
    recognised = applicability.recognised
    if not applicability.may_say and not applicability.wrongly_said:
        yield _CANNOT_SAY
    elif recognised.hits != recognised.of:
        yield (
            f"{_recognition(applicability)} The gate leaves those out, but 'score' has"
            " to allow for the misses, so its pass rate is less certain."
        )


def remarks(result: Result) -> Iterator[str]:
    if result.applicability and result.applicability.missed:
        missed = listing(result.applicability.missed)
        yield f"Marked N/A by people, but not by the judge: {missed}."


def _unsupported(answers: int, applicability: Applicability | UnsetType) -> str:
    """Why the judge's N/A on some answers was taken as no verdict."""
    why = "It was not tested on any item that people marked N/A."
    remedy = "calibrate it on more items that people marked N/A"
    if applicability and applicability.recognised.of:
        why = _recognition(applicability)
        remedy = "make it clearer to the judge when the criterion applies"
    elif applicability and not applicability.may_say:
        remedy = "add 'applies' to the criterion"
    return (
        f"The judge said N/A of {count(answers, 'answer')}, which counts as no verdict,"
        f" and so as a fail for --min-pass-rate. {why} If NA stands for a missing"
        f" verdict, fill it in. Otherwise {remedy}."
    )


def in_scores(score: Score) -> str:
    """How many answers are N/A, and how far the judge can be trusted on that."""
    applicability = score.calibration.applicability
    if score.unsupported_not_applicable:
        return _unsupported(score.unsupported_not_applicable, applicability)
    sentences = []
    if score.not_applicable:
        answers = count(score.not_applicable, "answer")
        sentences.append(
            f"Left out: {answers} to which the judge says it does not apply."
        )
    has_range = bool(score.pass_rate and score.pass_rate.interval)
    if applicability and applicability.recognised.of:
        sentences.append(_recognition(applicability))
    elif applicability and not applicability.may_say:
        sentences.append(_CANNOT_SAY)
    if sentences and has_range:
        sentences.append("The range allows for its being wrong about N/A.")
    return " ".join(sentences)
