"""The probes that a spec asks for."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judgecal.core.errors import Place, Problems
from judgecal.core.judge import Judge
from judgecal.core.text import field_name, suggest
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map
from judgecal.judges.prompts.checks import PromptChecker
from judgecal.measures.probes import PAID_PROBES


class _Choice(NamedTuple):
    """One entry under `probes`."""

    written: str
    own_text: str | None
    place: Place


def _choices(document: Map) -> Iterator[_Choice]:
    for index, entry in enumerate(document.get("probes", ())):
        place = document["probes"].place_of(index)
        if isinstance(entry, Map):
            for written, text in entry.items():
                yield _Choice(written, text or None, place)
        else:
            yield _Choice(entry, None, place)


def _report_unknown(choice: _Choice, problems: Problems) -> None:
    known = [name.replace("_", " ") for name in PAID_PROBES]
    hint = suggest(choice.written, known)
    problems.add(
        choice.place,
        f"'{choice.written}' is not a probe to ask for. {hint} The others always run.",
    )


def _probed_judges(judges: Sequence[Judge], dataset: Dataset) -> list[Judge]:
    """The judges that are asked again themselves. A jury only counts their votes."""
    probed = []
    for judge in judges:
        facts = [judge.facts(criterion) for criterion in dataset.criteria]
        if not judge.members and all(fact.can_be_probed for fact in facts):
            probed.append(judge)
    return probed


def _check_edits_are_seen(
    choice: _Choice, judge: Judge, dataset: Dataset, problems: Problems
) -> None:
    for criterion in dataset.criteria:
        PromptChecker(dataset, problems).check_shows_the_answers(
            judge.facts(criterion),
            criterion,
            needed_by=f"the {choice.written} probe",
            place=choice.place,
        )


def parse_probes(
    document: Map, judges: Sequence[Judge], dataset: Dataset, problems: Problems
) -> dict[str, str | None]:
    """By the name of each probe, the author's own text for it."""
    probed = _probed_judges(judges, dataset)
    probes = {}
    for choice in _choices(document):
        probe = PAID_PROBES.get(field_name(choice.written))
        if probe is None:
            _report_unknown(choice, problems)
            continue
        probes[probe.name] = choice.own_text
        if probe.rewords and choice.own_text:
            checker = PromptChecker(dataset, problems)
            checker.check_template(choice.own_text, choice.place)
        if probe.edit:
            for judge in probed:
                _check_edits_are_seen(choice, judge, dataset, problems)
    if probes and judges and not probed:
        problems.add(
            document.place_of("probes"),
            "these probes ask a model, and no judge here has one. Remove this line.",
        )
    return probes
