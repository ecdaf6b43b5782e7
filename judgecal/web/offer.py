"""The rows that `review --from` offers for labelling."""

from datetime import UTC, datetime
from pathlib import Path

from judgecal.core.errors import Mistake, Place
from judgecal.core.paths import shown
from judgecal.core.spec import Spec
from judgecal.dataset.answers import load_answers
from judgecal.dataset.reviews.ledger import Outsider
from judgecal.files.opening import path_from
from judgecal.store.project import Project
from judgecal.store.review_log import Details, time_text


def read_offer(
    spec: Spec, project: Project, file: Path, sheet: str | None
) -> list[tuple[Place, Outsider]]:
    """The rows must bring what `run` will need to grade them."""
    needed = spec.needed_fields(spec.candidate)
    for judge in spec.judges:
        if spec.models(judge) and not judge.members:
            needed += spec.needed_fields(judge)
    items = load_answers(spec, file, sheet, list(dict.fromkeys(needed)))[1]
    verdicts = [
        name
        for name in spec.needed_fields(spec.candidate)
        if name in spec.layout.verdicts
    ]
    if verdicts and not any(
        item.fields.get(name, "").strip() for item in items for name in verdicts
    ):
        raise Mistake(
            f"{shown(file)}: '{spec.layout.written[verdicts[0]]}' is empty, so these"
            " labels would have no verdict to check. Fill in the judge's verdicts"
            " first, or make a judge that asks a model the candidate."
        )
    now = datetime.now(UTC)
    source = Details(
        {}, path_from(project.spec.parent, file), sheet or "", time_text(now)
    )
    return [
        (item.place, Outsider(source._replace(fields=item.fields), now))
        for item in items
    ]
