"""The probes that a spec asks for."""

from collections.abc import Sequence

from judgecal.core.errors import Problems
from judgecal.core.judge import Judge, model_judges
from judgecal.core.text import field_name, suggest
from judgecal.dataset.contents import Dataset
from judgecal.files.located import Map
from judgecal.judges.prompts.checks import check_answers, check_template
from judgecal.spec.gates import PAID_PROBES


def parse_probes(
    document: Map, judges: Sequence[Judge], dataset: Dataset, problems: Problems
) -> dict[str, str | None]:
    probes: dict[str, str | None] = {}
    asked = [judge for member in judges for judge in model_judges(member)]
    for index, entry in enumerate(document.get("probes", ())):
        place = document["probes"].at(index)
        for written, text in (
            entry.items() if isinstance(entry, Map) else [(entry, None)]
        ):
            name = field_name(written)
            if name not in PAID_PROBES:
                hint = suggest(
                    written, [probe.replace("_", " ") for probe in PAID_PROBES]
                )
                problems.add(
                    place,
                    f"'{written}' is not a probe to ask for. {hint} The others always"
                    " run.",
                )
                continue
            probes[name] = text or None
            if name == "rewording" and text:
                check_template(text, place, dataset, problems)
            for judge in asked if name != "rewording" else ():
                for criterion in dataset.criteria:
                    check_answers(
                        judge,
                        criterion,
                        f"the {written} probe",
                        place,
                        dataset,
                        problems,
                    )
    if probes and judges and not asked:
        problems.add(
            document.at("probes"),
            "these probes ask a model, and no judge here has one. Remove this line.",
        )
    return probes
