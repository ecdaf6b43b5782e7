"""What a reader should know beside the verdict: cautions, and smaller remarks."""

from collections.abc import Iterator

from judgecal.analysis.results import About, Need, Result
from judgecal.core.grades import JudgeKind
from judgecal.core.text import count, excerpt, listing
from judgecal.measures.metrics import AGREEMENT
from judgecal.report import not_applicable
from judgecal.report.figures import figure_in, number, title_of, unit_of
from judgecal.report.probe_lines import what_was_seen
from judgecal.report.section import Section


def cautions_for(section: Section) -> list[str]:
    """What could mislead someone who read only the verdict."""
    return [
        *_same_as_labels(section),
        *_people_differ(section),
        *_worse_segments(section.candidate),
        *_biases(section),
        *_missing_verdicts(section.candidate),
        *not_applicable.cautions(section.candidate),
        *_mixed_models(section.candidate),
        *_keys_not_shown(section.about),
        *_weak_evidence(section.about),
    ]


def _same_as_labels(section: Section) -> Iterator[str]:
    for result in section.results:
        if result.same_as_labels:
            yield (
                f"'{result.judge}' agrees with people on every one of"
                f" {result.same_as_labels:,} items, so the two columns may be the same"
                " thing. Check that neither was copied from the other, and that"
                " people's labels have not overwritten the judge's verdicts."
            )


def _people_differ(section: Section) -> Iterator[str]:
    humans = section.humans
    if humans and humans.too_low:
        kappa = section.candidate.main_kappa
        value = number(humans.metrics[kappa].value or 0, unit_of(kappa))
        yield (
            "People do not agree well enough to judge a judge: their own"
            f" {title_of(kappa)} is {value}, below {humans.bar:.2f}. Sharpen the rubric"
            " first."
        )


def _worse_segments(result: Result) -> Iterator[str]:
    for segment in result.segments:
        if segment.worse:
            agreement = segment.metrics[AGREEMENT.name]
            yield (
                f"The judge is really worse where {segment.field} is '{segment.value}':"
                f" right on {agreement.hits} of {agreement.of}."
            )


def _biases(section: Section) -> Iterator[str]:
    for name, probe in section.candidate.probes.items():
        if not probe.detected:
            continue
        seen = what_was_seen(name, probe, section.about)
        if probe.changes_decision:
            decision = "That changes the decision."
        else:
            decision = "The decision is the same either way."
        yield f"The {title_of(name)} test found a weakness. {seen} {decision}"


def _missing_verdicts(result: Result) -> Iterator[str]:
    if not result.counts.no_verdict:
        return
    items_have = count(result.counts.no_verdict, "item has", "items have")
    text = f"{items_have} no verdict, which counts as wrong."
    answered = result.answered_only
    if answered.n:
        figures = []
        for name in (AGREEMENT.name, result.main_kappa):
            figures.append(f"{title_of(name)} is {figure_in(answered.metrics, name)}")
        text += f" On the {answered.n:,} answered alone, {listing(figures)}."
    yield text


def _mixed_models(result: Result) -> Iterator[str]:
    """If the spec forbids mixing, the verdict already says so."""
    is_mixed = result.kind is JudgeKind.MODEL and len(result.usage.models) > 1
    if is_mixed and Need.ONE_MODEL not in result.needs:
        yield (
            f"More than one model answered ({listing(result.usage.models)}). Run with"
            " --fresh to ask one throughout."
        )


def _keys_not_shown(about: About) -> Iterator[str]:
    if about.keys_not_shown:
        keys = listing([f"'{excerpt(key)}'" for key in about.keys_not_shown])
        yield (
            f"The conversations leave out what their messages hold under {keys}, as it"
            " could be a person's rating. If the judge needs it, move it into the"
            " message's content, or add it to the spec as a column under 'show'."
        )


def _weak_evidence(about: About) -> Iterator[str]:
    if about.corrected:
        labels_were = count(about.corrected, "label was", "labels were")
        yield (
            f"{labels_were} changed after seeing the judge's verdict, which flatters"
            " the judge."
        )
    if about.copies_differ_in:
        yield (
            f"Rows that count as copies differ under '{about.copies_differ_in}'. If"
            " that makes them different items, add this line under 'columns' in the"
            f" spec: other_text: {about.copies_differ_in}"
        )
    elif about.copies and about.copies >= about.used / 2:
        yield (
            "Most rows repeat another's answer. If a column that judgecal does not know"
            " tells them apart, name it in the spec, as in: columns: {other_text:"
            " COLUMN}"
        )
    if about.holdout_worn:
        yield holdout_use(about)


def holdout_use(about: About) -> str:
    """How many judges have been tested on the holdout, and whether that is too many."""
    judges_have = count(about.holdout_looks or 0, "judge has", "different judges have")
    tested = f"{judges_have} been tested on the holdout"
    if not about.holdout_worn:
        return f"{tested}."
    return (
        f"{tested}, so it is worn out: the best may owe its place to luck. Label new"
        " items before you rely on it."
    )


def remarks_on(section: Section) -> list[str]:
    """Smaller things, which only the full reports add."""
    return [
        *_left_out(section),
        *not_applicable.remarks(section.candidate),
        *_holdout_remarks(section),
        *_reviewed_buckets(section.about),
    ]


def _left_out(section: Section) -> Iterator[str]:
    counts = section.candidate.counts
    if unmatched := section.report.rows.unmatched:
        ids_are = count(unmatched, "id is", "ids are")
        yield f"{ids_are} missing from at least one of the joined files."
    if counts.examples:
        items = count(counts.examples, "item")
        yield f"The figures leave out {items} shown to the judge as an example."
    if counts.picked:
        items = count(counts.picked, "item")
        yield f"The figures leave out {items} labelled from the split-votes queue."


def _holdout_remarks(section: Section) -> Iterator[str]:
    about = section.about
    result = section.candidate
    if about.holdout_seen:
        yield (
            "The holdout was added after a run that showed every item. Those items"
            " cannot confirm a prompt that was written since."
        )
    if about.holdout_looks and not about.holdout_worn:  # a worn one is a caution
        yield holdout_use(about)
    if not section.has_holdout and result.ready and result.kind is JudgeKind.MODEL:
        yield (
            "A prompt that is tuned on these same items cannot be confirmed by them."
            " Before you change it, add 'holdout: 40%'."
        )


def _reviewed_buckets(about: About) -> Iterator[str]:
    if about.reviewed:
        buckets = [f"{total} {bucket}" for bucket, total in about.reviewed.items()]
        yield f"People have sorted disagreements as: {listing(buckets)}."
